"""A segmented Doc as a line of JSON."""

import json
import re
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import get_segments, get_subsegments
from .segments import segment_fields

# JSON allows these raw, but they act on terminals, or end the line for some readers.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def to_json(doc: Doc, spans_key: str) -> str:
    text = doc.text
    segments = [_nested(segment, text) for segment in get_segments(doc, spans_key)]
    return document_line(doc, {"segments": segments})


def document_line(doc: Doc, results: dict[str, Any]) -> str:
    """The id, the other fields of the input record, how the document was read, and `results`."""
    record = {"id": doc.user_data["id"]}
    own = record | document_fields(doc) | results
    for field, value in doc.user_data["fields"].items():
        record[f"input_{field}" if own.get(field, value) != value else field] = value
    return dump_line(record | own)


def document_fields(doc: Doc) -> dict[str, Any]:
    return {"lang": doc.lang_, "left_out": list(doc.user_data.get("left_out", ()))}


def dump_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False, default=str)
    return _UNSAFE.sub(lambda char: f"\\u{ord(char[0]):04x}", line) + "\n"


def _nested(segment: Span, text: str) -> dict[str, Any]:
    children = [_nested(child, text) for child in get_subsegments(segment)]
    return segment_fields(segment, text) | ({"subsegments": children} if children else {})

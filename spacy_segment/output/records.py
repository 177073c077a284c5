"""A segmented Doc as a line of JSON."""

import json
import re
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import (
    get_alignment_id,
    get_boundary_strength,
    get_exemplar,
    get_segments,
    get_subsegments,
)
from ..describe.attributes import get_keywords, get_title
from ..describe.sections import end_page_at, headings_at, page_at
from ..timing import get_end_time, get_start_time
from .prose import uninterrupted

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


def segment_fields(segment: Span, text: str) -> dict[str, Any]:
    """What is known of a segment. `text` is its Doc's, which is slow to get."""
    # The whitespace after a segment is part of it, so that the segments add up to the text.
    start, end = segment.start_char, segment.end_char + len(segment[-1].whitespace_)
    fields: dict[str, Any] = {
        "start_char": start,
        "end_char": end,
        "title": get_title(segment),
        "headings": headings_at(segment),
        "text": text[start:end],
        "exemplar": uninterrupted(get_exemplar(segment)),
        "keywords": get_keywords(segment),
        "alignment_id": get_alignment_id(segment),
        "boundary_strength": get_boundary_strength(segment),
    }
    optional = {
        "label": segment.label_ or None,
        "page": page_at(segment),
        "end_page": end_page_at(segment),
        "start_time": get_start_time(segment),
        "end_time": get_end_time(segment),
    }
    return fields | {name: value for name, value in optional.items() if value is not None}


def _nested(segment: Span, text: str) -> dict[str, Any]:
    children = [_nested(child, text) for child in get_subsegments(segment)]
    return segment_fields(segment, text) | ({"subsegments": children} if children else {})

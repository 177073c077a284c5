"""JSON: a record on each line, an array of records, or a speech recognizer's result."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..document import Document
from ..files import DEFAULT_TEXT_FIELD, Source, blame, is_misread, without_surrogates
from ..registry import register_format
from .recognizers import find_recognized

Record = dict[str, Any]

OPENING = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"')
_PLAIN_JSON = re.compile(r"\s*(?:(?:\[\s*){1,2}\{|[\[{]\s*$|\[\s*\]\s*$)")


@register_format("jsonl", [".jsonl", ".ndjson"], is_collection=True)
def read_jsonl(source: Source) -> Iterator[Document]:
    for place, record in read_records(source):
        with blame(place, source.on_error):
            yield to_document(source, record, place)


@register_format("json", [".json"], is_collection=True)
def read_json(source: Source) -> Iterator[Document]:
    # Whoever names fields means records.
    is_plain = source.text_field == DEFAULT_TEXT_FIELD and source.id_field is None
    if is_plain and (transcripts := find_recognized(load_whole(source))):
        for number, one in enumerate(transcripts, start=1):
            yield one._replace(id=f"{source.path}:{number}") if transcripts[1:] else one
    else:
        yield from read_jsonl(source)


def is_json(source: Source) -> bool:
    """Whether the content begins as JSON objects do, whatever the file's name."""
    source.read_bytes()
    return bool(OPENING.match(source.read_opening()))


def load_whole(source: Source) -> Any:
    """The file's one JSON value, or None. It may be JSONL, whose faults are told line by line."""
    source.read_bytes()
    with source.open_text() as file:
        text = file.read()
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if is_misread(text):
        raise source.encoding_error()
    return value


def read_records(source: Source) -> Iterator[tuple[str, Record]]:
    """Each object of JSONL or of a JSON array, after its place as "path:number"."""
    with source.open_text() as file:
        lines = ((number, line) for number, line in enumerate(file, start=1) if line.strip())
        opening = list(islice(lines, 2))
        if not opening:
            return
        first = opening[0][1]
        if first.count("\0") > len(first) / 10 or (len(opening) == 1 and is_misread(first)):
            raise source.encoding_error()
        if _PLAIN_JSON.match(first):
            yield from _array_records(source, list(chain(opening, lines)))
            return
        for number, line in chain(opening, lines):
            with blame(place := f"{source.path}:{number}", source.on_error):
                yield place, _parse_line(source, line)


def _parse_line(source: Source, line: str) -> Record:
    if is_misread(line):
        raise source.encoding_error("this line")
    try:
        # Files that were joined carry a byte order mark where each began.
        record = json.loads(line.lstrip("\ufeff"))
    except (json.JSONDecodeError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deeply")
        raise ValueError(f"this line is not JSON ({cause}). Give one object a line.") from None
    if not isinstance(record, dict):
        raise ValueError("this line is not a JSON object. Give one {...} a line.")
    return record


def _array_records(source: Source, lines: list[tuple[int, str]]) -> Iterator[tuple[str, Record]]:
    text = "".join(line for _, line in lines)
    if is_misread(text):
        raise source.encoding_error()
    # `jq .` writes one indented object after another.
    values, position = [], 0
    try:
        while start := re.compile(r"\S").search(text, position):
            value, position = json.JSONDecoder().raw_decode(text, start.start())
            values += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        number = lines[min(error.lineno, len(lines)) - 1][0]
        raise ValueError(f"this is not JSON ({error.msg}). Mend line {number}.") from None
    except RecursionError:
        raise ValueError("this JSON is nested too deeply. Give an array of objects.") from None
    for number, record in enumerate(values, start=1):
        with blame(place := f"{source.path}:{number}", source.on_error):
            if not isinstance(record, dict):
                raise ValueError("this item is not a JSON object. Give an array of {...}.")
            yield place, record


def to_document(source: Source, record: Record, place: str) -> Document:
    text = _field(record, source.text_field, "--text-field")
    name = record.get("id", place)
    if source.id_field is not None:
        name = _field(record, source.id_field, "--id-field")
    if not isinstance(text, str):
        raise ValueError(f"{source.text_field!r} must be a string, but is {text!r:.40}.")
    fields = {key: value for key, value in record.items() if key != source.text_field}
    return Document(without_surrogates(text), place if name is None else name, fields)


def _field(record: Record, name: str, flag: str) -> Any:
    if name not in record:
        raise ValueError(f"there is no field {name!r}. Choose one of {list(record)} with {flag}.")
    return record[name]

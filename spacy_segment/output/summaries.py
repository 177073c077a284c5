"""A Doc's summary: the titles of its segments, each with its sentences."""

from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import get_title
from ..timing import format_time, get_start_time
from . import markup
from .prose import was_markdown
from .records import json_line, segment_fields
from .strings import printable, wrap

_FIELDS = "start_char", "end_char", "title", "headings", "page", "start_time", "end_time"


class Entry(NamedTuple):
    segment: Span
    summary: str

    @property
    def title(self) -> str:
        time = get_start_time(self.segment)
        return f"{get_title(self.segment)}{'' if time is None else f' ({format_time(time)})'}"


def summary_to_text(doc: Doc, entries: list[Entry], titled: bool) -> str:
    parts = [[str(doc.user_data["id"])]] * titled
    parts += [[entry.title, *wrap(entry.summary, 4, len(entry.summary))] for entry in entries]
    return "\n".join(map(printable, parts))


def summary_to_markdown(doc: Doc, entries: list[Entry], titled: bool) -> str:
    parts = [markup.heading(str(doc.user_data["id"]), 1)] * titled
    paragraph = str if was_markdown(doc) else markup.paragraph
    for entry in entries:
        parts += [markup.heading(entry.title, 2), paragraph(entry.summary)]
    return "\n".join(part + "\n" for part in parts)


def summary_to_json(doc: Doc, entries: list[Entry], titled: bool) -> str:
    text = doc.text
    records = [
        {name: value for name, value in segment_fields(segment, text).items() if name in _FIELDS}
        | {"summary": summary}
        for segment, summary in entries
    ]
    return json_line(doc, "segments", records)

"""Outlines of documents and lists of topics, as plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import get_alignment_id, get_exemplar, get_segments
from ..describe.attributes import get_keywords, get_title
from ..describe.sections import page_at
from ..timing import format_time, get_start_time
from .prose import sentence_text
from .segments import numbered
from .strings import count_of, printable, wrap

_VISIBLE = re.compile(r"\S")


def to_text(doc: Doc, spans_key: str) -> str:
    """Each segment's title and place, its exemplar and its keywords."""
    segments = get_segments(doc, spans_key)
    lines = [f"{doc.user_data['id']}: {count_of(len(segments), 'segment')}"]
    outline = list(numbered(segments))
    starts = places(doc, [segment for _, segment in outline])
    for (numbers, segment), place in zip(outline, starts, strict=True):
        if (topic := get_alignment_id(segment)) is not None:
            place += f", topic {segment.label_ or topic}"
        lead = "   " * (len(numbers) - 1) + ".".join(map(str, numbers)).rjust(3) + "  "
        lines += ["", f"{lead}{get_title(segment)}  [{place}]"]
        lines += _details(sentence_text(get_exemplar(segment)), get_keywords(segment), len(lead))
    return printable(lines)


def topics_to_text(topics: Sequence[Any]) -> str:
    """The legend of an aligned collection."""
    lines = [count_of(len(topics), "topic")]
    for topic in topics:
        lines += ["", f"{topic.id:3}  {topic.title}  [in {topic.share:.0%} of the documents]"]
        lines += _details(topic.exemplar, topic.keywords, 5)
    return printable(lines)


def _details(exemplar: str, keywords: list[str], indent: int) -> list[str]:
    return wrap(exemplar, indent) + wrap(f"({', '.join(keywords)})" if keywords else "", indent)


def places(doc: Doc, segments: Iterable[Span]) -> Iterator[str]:
    """Where a reader finds each Span in the file. They come in order of their starts."""
    text, line_number, line_start, position = doc.text, 1, 0, 0
    for segment in segments:
        line_number += text.count("\n", position, segment.start_char)
        line_start = max(line_start, text.rfind("\n", position, segment.start_char) + 1)
        position = segment.start_char
        if (time := get_start_time(segment)) is not None:
            yield format_time(time)
        elif (page := page_at(segment)) is not None:
            yield f"page {page}"
        elif doc.user_data.get("input_format", "markdown") != "markdown":
            # The lines of the text are not those of the file.
            yield f"{position / len(text):.0%}"
        elif _VISIBLE.search(text, line_start, position):
            yield f"line {line_number}, column {position - line_start + 1}"
        else:
            yield f"line {line_number}"

"""A segmented Doc as an outline, a line of JSON, Markdown or video chapters."""

import json
import re
import textwrap
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import (
    get_alignment_id,
    get_boundary_strength,
    get_exemplar,
    get_keywords,
    get_segments,
    get_subsegments,
)
from ..structure.layout import FRONT_MATTER, find_headings, unify_line_ends
from ..timing import format_time, get_cues, get_end_time, get_start_time

WIDTH = 100
EXEMPLAR_LENGTH = 270
TITLE_KEYWORDS = 3
# YouTube ignores a list with a shorter chapter, or with fewer.
SHORTEST_CHAPTER_SECONDS = 10
FEWEST_CHAPTERS = 3

_VISIBLE = re.compile(r"\S")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"[\\`*_\[\]<>#&|~]")


def to_text(doc: Doc, spans_key: str) -> str:
    """An outline: where each segment starts, its keywords and its exemplar."""
    segments = get_segments(doc, spans_key)
    lines = [f"{doc.user_data['id']}: {count_of(len(segments), 'segment')}"]
    text, line_number, line_start, position = doc.text, 1, 0, 0
    for numbers, segment in _outline(segments):
        line_number += text.count("\n", position, segment.start_char)
        line_start = max(line_start, text.rfind("\n", position, segment.start_char) + 1)
        position = segment.start_char
        time, topic = get_start_time(segment), get_alignment_id(segment)
        place = f"line {line_number}" if time is None else format_time(time)
        if time is None and _VISIBLE.search(text, line_start, position):
            place += f", column {position - line_start + 1}"
        if topic is not None:
            place += f", topic {segment.label_ or topic}"
        lead = "   " * (len(numbers) - 1) + ".".join(map(str, numbers)).rjust(3) + "  "
        keywords = ", ".join(get_keywords(segment)) or "(no keywords)"
        lines += ["", f"{lead}{keywords}  [{place}]"]
        lines += _wrap(str(get_exemplar(segment) or ""), len(lead))
    return _printable(lines)


def topics_to_text(topics: Sequence[Any]) -> str:
    """The legend of an aligned collection."""
    lines = [count_of(len(topics), "topic")]
    for topic in topics:
        name = f"{topic.name}: " if topic.name else ""
        keywords = ", ".join(topic.keywords)
        lines += ["", f"{topic.id:3}  {name}{keywords}  [in {topic.share:.0%} of the documents]"]
        lines += _wrap(topic.exemplar, 5)
    return _printable(lines)


def to_json(doc: Doc, spans_key: str) -> str:
    """One line: the id, the segments, and the other fields of the input record."""
    text = doc.text
    record = {"id": doc.user_data["id"]}
    for name, value in doc.user_data["fields"].items():
        is_taken = name == "segments" or (name == "id" and value != record["id"])
        record[f"input_{name}" if is_taken else name] = value
    record["segments"] = [_describe(segment, text) for segment in get_segments(doc, spans_key)]
    line = json.dumps(record, ensure_ascii=False, default=str)
    # JSON allows these raw, but readers that split lines would break the record at them.
    return re.sub("[\x85\u2028\u2029]", lambda char: f"\\u{ord(char[0]):04x}", line) + "\n"


def to_markdown(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """The text, with a heading before each segment that does not begin with one."""
    text = doc.text
    front_matter = FRONT_MATTER.match(text)
    position = front_matter.end() if front_matter else 0
    blocks = [f"# {_escape(str(doc.user_data['id']))}"] if titled else []
    blocks.append(text[:position])
    own_levels = find_headings(unify_line_ends(text))
    own_starts = list(own_levels)
    for numbers, segment in _outline(get_segments(doc, spans_key)):
        start = max(segment.start_char, position)
        visible_start = segment.end_char - len(text[start : segment.end_char].lstrip())
        if visible_start in own_levels or visible_start == segment.end_char:
            continue
        # Below the writer's own heading, so that the rest of that section stays in it.
        n_above = bisect_right(own_starts, start)
        level = max(len(numbers), own_levels[own_starts[n_above - 1]] if n_above else 0) + 1
        # The indent of a segment's first line is at the end of the segment before.
        before = text[position:start].rstrip(" \t")
        blocks.append(before)
        position = position + len(before) if before.endswith("\n") else start
        time = get_start_time(segment)
        title = _escape(_title(segment)) + ("" if time is None else f" ({format_time(time)})")
        blocks.append(f"{'#' * min(level, 6)} {title}")
    blocks.append(text[position:])
    if get_cues(doc):
        # Markdown would run the speakers' lines together.
        blocks = [turn for block in blocks for turn in block.split("\n")]
    return "\n\n".join(block.lstrip("\n").rstrip() for block in blocks if block.strip()) + "\n"


def to_chapters(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """Lines of `0:00 Title`. A segment too short for a chapter joins its neighbour."""
    cues = get_cues(doc)
    if not cues:
        raise ValueError("chapters need times. Give captions (SRT, WebVTT or SBV) as the input.")
    segments = get_segments(doc, spans_key)
    times = [0, *(int(get_start_time(s) or 0) for s in segments[1:]), int(cues[-1].end_time)]
    chapters: list[tuple[int, str]] = []
    for segment, (start, end) in zip(segments, pairwise(times), strict=True):
        if end - start >= SHORTEST_CHAPTER_SECONDS:
            chapters.append((start if chapters else 0, re.sub("[<>]", "", _title(segment))))
    if len(chapters) < FEWEST_CHAPTERS:
        warnings.warn(
            f"{doc.user_data['id']}: YouTube shows chapters only if there are {FEWEST_CHAPTERS} "
            f"of at least {SHORTEST_CHAPTER_SECONDS} seconds. Ask for more with --segments.",
            stacklevel=2,
        )
    lines = [
        f"{format_time(time)} {title}" for time, title in chapters or [(0, _title(segments[0]))]
    ]
    return _printable([str(doc.user_data["id"])] * titled + lines)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _outline(
    segments: list[Span], parents: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Span]]:
    """Every level in reading order, with section numbers. An only child adds nothing."""
    for number, segment in enumerate(segments, start=1):
        yield (*parents, number), segment
        children = get_subsegments(segment)
        while len(children) == 1:
            children = get_subsegments(children[0])
        yield from _outline(children, (*parents, number))


def _describe(segment: Span, text: str) -> dict[str, Any]:
    # The whitespace after a segment is part of it, so that the segments add up to the text.
    start, end = segment.start_char, segment.end_char + len(segment[-1].whitespace_)
    record: dict[str, Any] = {
        "start_char": start,
        "end_char": end,
        "text": text[start:end],
        "exemplar": str(get_exemplar(segment) or "").strip(),
        "keywords": get_keywords(segment),
        "alignment_id": get_alignment_id(segment),
        "boundary_strength": get_boundary_strength(segment),
    }
    if segment.label_:
        record["label"] = segment.label_
    if (start_time := get_start_time(segment)) is not None:
        record |= {"start_time": start_time, "end_time": get_end_time(segment)}
    if children := get_subsegments(segment):
        record["subsegments"] = [_describe(child, text) for child in children]
    return record


def _title(segment: Span) -> str:
    title = segment.label_ or ", ".join(get_keywords(segment)[:TITLE_KEYWORDS])
    title = title or _shorten(str(get_exemplar(segment) or ""), WIDTH // 2) or "Untitled"
    return title[0].upper() + title[1:]


def _shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else textwrap.wrap(text[: length + 1], length)[0] + "..."


def _wrap(text: str, indent: int) -> list[str]:
    lines = textwrap.wrap(_shorten(text, EXEMPLAR_LENGTH), WIDTH - indent)
    return [" " * indent + line for line in lines]


def _printable(lines: list[str]) -> str:
    # Control characters in a user's text would act on the terminal.
    return "".join(_CONTROL.sub(" ", line) + "\n" for line in lines)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

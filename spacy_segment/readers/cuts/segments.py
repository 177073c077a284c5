"""Cuts from `json` output, where a person may have changed offsets, texts or both."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..files import without_surrogates
from .places import Alignment, Cut, Places


class JsonSegment(NamedTuple):
    start_char: int | None
    end_char: int | None
    text: str
    title: str | None
    parts: Sequence["JsonSegment"]

    @property
    def is_intact(self) -> bool:
        """Whether the offsets still fit the text, as a program wrote them."""
        return self.start_char is not None and self.start_char + len(self.text) == self.end_char


def parse_segments(items: Any, outer: str = "") -> list[JsonSegment]:
    if not isinstance(items, list):
        raise ValueError(
            f'"subsegments" of segment {outer[:-1]} must be a list.'
            if outer
            else 'it has no list of "segments". Give what --format json wrote.'
        )
    return [_segment(item, f"{outer}{number}") for number, item in enumerate(items, start=1)]


def _segment(item: Any, number: str) -> JsonSegment:
    if not isinstance(item, dict) or (item.get("start_char") is None and not item.get("text")):
        raise ValueError(f'segment {number} must be an object with a "start_char" or a "text".')
    if "start" in item and "start_char" not in item:
        raise ValueError(
            "this is a transcript, without cuts. Give what --format json or chapters wrote for it."
        )
    start, end, text, title = values = list(map(item.get, JsonSegment._fields[:-1]))
    for name, value, kind in zip(JsonSegment._fields, values, (int, int, str, str), strict=False):
        if value is not None and (
            type(value) is not kind or (isinstance(value, int) and value < 0)
        ):
            wanted = "a whole number from 0" if kind is int else "a string"
            raise ValueError(
                f'"{name}" of segment {number} must be {wanted}, but is {value!r:.40}.'
            )
    parts = parse_segments(item.get("subsegments") or [], f"{number}.")
    return JsonSegment(start, end, without_surrogates(text or ""), title, parts)


def place_segments(segments: list[JsonSegment], places: Places) -> Iterator[Cut]:
    # A segment's first part starts where the segment does, even if only that has been moved.
    level, outer_tokens = 0, dict[int, int]()
    while segments:
        parts: list[JsonSegment] = []
        first_tokens = {}
        for i, (segment, token) in enumerate(zip(segments, _tokens(segments, places), strict=True)):
            first_tokens[len(parts)] = token = outer_tokens.get(i, token)
            parts += segment.parts or [segment._replace(title=None)]
            yield Cut(token, segment.title, level)
        has_parts = any(segment.parts for segment in segments)
        segments, level, outer_tokens = parts * has_parts, level + 1, first_tokens


def _tokens(segments: list[JsonSegment], places: Places) -> Iterator[int]:
    offsets = [segment.start_char for segment in segments]
    # A segment that was copied to divide it still has the other half's offset.
    are_stale = any(a >= b for a, b in pairwise(o for o in offsets if o is not None))
    are_stale &= all(segment.text.strip() for segment in segments)
    if (starts := _found(segments, places.text)) is None:
        # The offsets too are those of the text that the file holds.
        place = Alignment(places, "".join(segment.text for segment in segments)).place
        edges = accumulate((len(segment.text) for segment in segments[:-1]), initial=0)
        starts = [place(edge, edge) for edge in edges]
        offsets = [offset and place(offset, offset) for offset in offsets]
    ends = {segment.end_char for segment in segments}
    for segment, offset, start in zip(segments, offsets, starts, strict=True):
        has_text = bool(segment.text.strip())
        # An offset that no longer meets the end of another segment is what was edited.
        may_be_old = has_text and (are_stale or segment.start_char in ends)
        if has_text and segment.is_intact:
            yield places.exactly(start) if start == segment.start_char else places.nearest(start)
        elif offset is not None and offset > len(places.text):
            raise ValueError(
                f'a "start_char" of {offset:,} lies past the {len(places.text):,} characters '
                "of the text. Give the file that the cuts were written from."
            )
        elif offset is None or (may_be_old and (are_stale or _moved(places, offset, start))):
            yield places.nearest(start)
        else:
            yield places.nearest(offset)


def _found(segments: list[JsonSegment], text: str) -> list[int] | None:
    """Where each segment's text begins, if all are there, though some segments may be missing."""
    starts, position = [], 0
    for segment in segments:
        start, words = segment.start_char, segment.text.strip()
        if start is None or not text.startswith(segment.text, start):
            # An intact segment was not edited, so it is the Doc that differs.
            start = -1 if segment.is_intact else text.find(words, position)
        if start < 0:
            return None
        starts.append(start)
        position = start + len(words) if words else position
    return starts


def _moved(places: Places, offset: int, found: int) -> bool:
    """Whether it is the text that was moved. What was left alone still has the segmenter's cut."""
    if not places.text[min(offset, found) : max(offset, found)].strip():
        return False
    if (offset in places.current) != (found in places.current):
        return offset in places.current
    if offset in places.tokens and found in places.tokens:
        warnings.warn(
            f'In the cuts for {places.name}, a "start_char" is {offset:,}, but its "text" begins '
            f'at {found:,}. To cut at the text instead, delete that "start_char".',
            stacklevel=2,
        )
    return offset in places.tokens and found not in places.tokens

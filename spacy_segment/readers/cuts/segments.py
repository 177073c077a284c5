"""Cuts from `json` output, where a person may have changed the offsets, the texts or both."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..files import without_surrogates
from .places import PlacedCut, Places

_VISIBLE = re.compile(r"\S")


class JsonSegment(NamedTuple):
    start_char: int | None
    end_char: int | None
    text: str | None
    title: str | None
    parts: Sequence["JsonSegment"] = ()

    @property
    def is_intact(self) -> bool:
        """Whether the offsets still fit the text, as a program wrote them."""
        start, end, text = self[:3]
        return (
            start is not None and end is not None and bool(text) and end - start == len(text or "")
        )


class JsonCuts(NamedTuple):
    segments: list[JsonSegment]
    lang: str | None = None

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "JsonCuts":
        items, lang = record.get("segments"), record.get("lang")
        if not isinstance(items, list):
            raise ValueError('it has no list of "segments". Give what --format json wrote.')
        # Without "left_out", a "lang" is a field of the input record, and may be any name.
        return cls(
            _segments(items), lang if isinstance(lang, str) and "left_out" in record else None
        )

    def place(self, places: Places) -> Iterator[PlacedCut]:
        cuts, level = self, 0
        # A segment's first part starts where the segment does, even if only that has been moved.
        outer_tokens: dict[int, int] = {}
        while cuts.segments:
            placed = zip(cuts.segments, cuts._tokens(places), strict=True)
            parts: list[JsonSegment] = []
            first_tokens = {}
            for i, (segment, token) in enumerate(placed):
                first_tokens[len(parts)] = token = outer_tokens.get(i, token)
                parts += segment.parts or [segment._replace(title=None)]
                yield PlacedCut(token, segment.title, level)
            has_parts = any(segment.parts for segment in cuts.segments)
            cuts, level, outer_tokens = JsonCuts(parts * has_parts), level + 1, first_tokens

    def _tokens(self, places: Places) -> Iterator[int]:
        if (by_text := self._tiling(places) or self._found(places)) is None:
            texts = [f"{segment.text or ''} " for segment in self.segments]
            starts = list(accumulate(map(len, texts[:-1]), initial=0))
            carried = zip(self.segments, places.carry_over("".join(texts), starts), strict=True)
            yield from (at if s.text else places.nearest(s.start_char or 0) for s, at in carried)
            return
        # A segment that was copied to divide it still has the other half's offset.
        given = [segment.start_char for segment in self.segments if segment.start_char is not None]
        are_stale = None not in by_text and any(a >= b for a, b in pairwise(given))
        for segment, found in zip(self.segments, by_text, strict=True):
            offset = segment.start_char
            if found is not None and segment.is_intact:
                yield places.exactly(found)
                continue
            if offset is not None and offset > len(places.text):
                raise ValueError(
                    f'a "start_char" of {offset:,} lies past the {len(places.text):,} characters '
                    "of the text. Give the file that the cuts were written from."
                )
            if found is not None and (offset is None or are_stale or _moved(places, offset, found)):
                offset = found
            yield places.nearest(offset or 0)

    def _tiling(self, places: Places) -> list[int | None] | None:
        """Where each text begins, if together they are the whole text, whitespace aside."""
        texts = ["".join((segment.text or "").split()) for segment in self.segments]
        if "".join(texts) != "".join(places.text.split()):
            return None
        visible = [char.start() for char in _VISIBLE.finditer(places.text)]
        starts = accumulate(map(len, texts), initial=0)
        return [visible[i] if text else None for i, text in zip(starts, texts, strict=False)]

    def _found(self, places: Places) -> list[int | None] | None:
        """Where each text begins, if segments were only deleted or added."""
        found: list[int | None] = []
        text, position = places.text, 0
        for segment in self.segments:
            start, words = segment.start_char, segment.text
            if not words or not words.strip():
                found.append(None)
                continue
            at = start if start is not None and text.startswith(words, start) else -1
            # An intact segment was not edited, so it is the Doc that differs.
            if at < 0 and not segment.is_intact:
                at = text.find(words.strip(), position)
            if at < 0:
                return None
            found.append(position := at)
        return found


def _moved(places: Places, offset: int, found: int) -> bool:
    """Whether it is the text that was moved. What was left alone still has the segmenter's cut."""
    if not places.text[min(offset, found) : max(offset, found)].strip():
        return False
    if (offset in places.current) != (found in places.current):
        return offset in places.current
    return bool(places.between(offset, offset)) and not places.between(found, found)


def _segments(items: list[Any], outer: str = "") -> list[JsonSegment]:
    return [_segment(item, f"{outer}{number}") for number, item in enumerate(items, start=1)]


def _segment(item: Any, number: str) -> JsonSegment:
    if not isinstance(item, dict) or (item.get("start_char") is None and not item.get("text")):
        raise ValueError(f'segment {number} must be an object with a "start_char" or a "text".')
    if "start" in item and "start_char" not in item:
        raise ValueError(
            "this is a transcript, without cuts. Give what --format json or chapters wrote for it."
        )
    values = []
    for name in JsonSegment._fields[:-1]:
        value, is_offset = item.get(name), name.endswith("_char")
        if not (
            value is None
            or (type(value) is int and value >= 0 if is_offset else isinstance(value, str))
        ):
            wanted = "a whole number from 0" if is_offset else "a string"
            raise ValueError(
                f'"{name}" of segment {number} must be {wanted}, but is {value!r:.40}.'
            )
        values.append(without_surrogates(value) if isinstance(value, str) else value)
    if not isinstance(parts := item.get("subsegments") or [], list):
        raise ValueError(f'"subsegments" of segment {number} must be a list.')
    return JsonSegment._make([*values, _segments(parts, f"{number}.")])

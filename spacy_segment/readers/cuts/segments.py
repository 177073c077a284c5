"""Cuts from `json` output, where a person may have changed the offsets, the texts or both."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..files import without_surrogates
from .places import Places, common_length

_VISIBLE = re.compile(r"\S")


class Segment(NamedTuple):
    start_char: int | None
    end_char: int | None
    text: str | None
    title: str | None


class Segments(NamedTuple):
    segments: list[Segment]

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Segments":
        items = record.get("segments")
        if not isinstance(items, list):
            raise ValueError('it has no list of "segments". Give what --format json wrote.')
        return cls([_segment(item, number) for number, item in enumerate(items, start=1)])

    def place(self, places: Places) -> Iterator[tuple[int, str | None]]:
        if not self.segments:
            return
        offsets = [segment.start_char for segment in self.segments]
        by_text = self._tiling(places)
        if by_text is None:
            by_text = self._found(places)
        # A segment that was copied to divide it still has the other half's offset.
        given = [offset for offset in offsets if offset is not None]
        are_stale = None not in by_text and any(a >= b for a, b in pairwise(given))
        for segment, found in zip(self.segments, by_text, strict=True):
            offset = segment.start_char
            if offset is not None and offset > len(places.text):
                raise ValueError(
                    f'a "start_char" of {offset:,} lies past the {len(places.text):,} characters '
                    "of the text. Give the file that the cuts were written from."
                )
            if found is not None and (offset is None or are_stale or _moved(places, offset, found)):
                offset = found
            yield places.nearest(offset or 0), segment.title

    def _tiling(self, places: Places) -> list[int | None] | None:
        """Where each text begins, if together they are the whole text, whitespace aside."""
        texts = ["".join((segment.text or "").split()) for segment in self.segments]
        if "".join(texts) != "".join(places.text.split()):
            return None
        visible = [char.start() for char in _VISIBLE.finditer(places.text)]
        starts = accumulate(map(len, texts), initial=0)
        return [visible[i] if text else None for i, text in zip(starts, texts, strict=False)]

    def _found(self, places: Places) -> list[int | None]:
        """Where each text begins, when some segments were deleted or added."""
        found: list[int | None] = []
        text, position = places.text, 0
        for start, end, words, _ in self.segments:
            if not words or not words.strip():
                found.append(None)
                continue
            # Offsets that still fit their text were not edited, so it is the Doc that differs.
            is_intact = start is not None and end is not None and end - start == len(words)
            at = start if start is not None and text.startswith(words, start) else -1
            if at < 0 and not is_intact:
                at = text.find(words.strip(), position)
            if at < 0:
                start = position if start is None else min(start, len(text))
                same = common_length(text[start : start + len(words)], words)
                same = words.rfind(" ", max(same - 20, 0), same) + 1 or same
                raise places.mismatch(start + same, words[same:])
            found.append(position := at)
        return found


def _moved(places: Places, offset: int, found: int) -> bool:
    """Whether it is the text that was moved. What was left alone still has the segmenter's cut."""
    if not places.text[min(offset, found) : max(offset, found)].strip():
        return False
    if (offset in places.current) != (found in places.current):
        return offset in places.current
    return bool(places.between(offset, offset)) and not places.between(found, found)


def _segment(item: Any, number: int) -> Segment:
    if not isinstance(item, dict) or (item.get("start_char") is None and not item.get("text")):
        raise ValueError(f'segment {number} must be an object with a "start_char" or a "text".')
    if "start" in item and "start_char" not in item:
        raise ValueError(
            "this is a transcript, without cuts. Give what --format json or chapters wrote for it."
        )
    values = []
    for name in Segment._fields:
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
    return Segment._make(values)

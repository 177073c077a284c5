"""Cuts from a list of chapters: lines of `0:00 Title`, or the JSON of a podcast or of yt-dlp."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...timing import Cue, format_time, get_cues, get_start_time, parse_time
from ..files import without_surrogates
from .places import PlacedCut, Places

# Closing music has a chapter but no captions.
SECONDS_PAST_THE_END = 120

_TIME = r"[\[(]?(\d{1,3}:\d\d(?::\d\d)?(?:\.\d+)?)[\])]?"
_TIME_FIRST = re.compile(
    rf"(?:[-*•] *|\d+\. +)?{_TIME}(?: ?[-–] ?\d+:[\d:]+)?(?:\s*[-–—:|]\s+|\s+|$)(.*)"
)
_TIME_LAST = re.compile(rf"(.{{1,150}}?)(?: [-–—|]|:)?\s{_TIME}")


class ChapterCuts(NamedTuple):
    chapters: list[tuple[float, str | None]]

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "ChapterCuts":
        chapters = []
        items = record["chapters"]
        for number, item in enumerate(items if isinstance(items, list) else [items], start=1):
            match item:
                case {"startTime": int(t) | float(t)} | {"start_time": int(t) | float(t)} if (
                    0 <= t < 1e9
                ):
                    title = item.get("title")
                    chapters.append((t, None if title is None else without_surrogates(str(title))))
                case _:
                    raise ValueError(f'chapter {number} must have a "startTime" in seconds.')
        return cls(chapters)

    def place(self, places: Places) -> Iterator[PlacedCut]:
        cues = get_cues(places.doc)
        if not cues:
            raise ValueError(
                f"it lists chapters, but {places.doc.user_data.get('id', 'this text')} has no "
                "times. Give captions or a transcript with time stamps."
            )
        sentences, by_estimate = _timed_sentences(places, cues)
        end = max(cue.end_time for cue in cues)
        unused = set(places.current)
        for time, title in self.chapters:
            if time > end + min(SECONDS_PAST_THE_END, end / 4):
                raise ValueError(
                    f"it does not belong to {places.doc.user_data.get('id', 'this text')}: "
                    f"{title or 'a chapter'!r} is at {format_time(time)}, and the speech ends at "
                    f"{format_time(end)}. Give the chapters of this recording."
                )
            if time > end:
                continue
            # A list gives the whole second in which a sentence or its first cue begins.
            first, stop = (bisect_left(sentences, (t,)) for t in (time, int(time) + 1))
            shown = [char for _, char in sentences[first:stop]]
            after = bisect_left(by_estimate, (time,))
            near = by_estimate[max(after - 1, 0) : after + 1]
            nearest = min(near, key=lambda sentence: abs(sentence[0] - time))[1]
            chars = [char for char in shown if char in unused] or shown or [nearest]
            unused.discard(chars[0])
            yield PlacedCut(places.nearest(chars[0]) if time else 0, title)


def _timed_sentences(
    places: Places, cues: list[Cue]
) -> tuple[list[tuple[float, int]], list[tuple[float, int]]]:
    """Sorted times and characters: the times that a list may give a sentence, and the likeliest."""
    ends, listed, estimated = [cue.end_char for cue in cues], set(), []
    for char, token in zip(places.chars, places.tokens, strict=True):
        cue = cues[min(bisect_right(ends, char), len(cues) - 1)]
        share = max(char - cue.start_char, 0) / max(cue.end_char - cue.start_char, 1)
        estimated.append((cue.start_time + share * (cue.end_time - cue.start_time), char))
        listed |= {(cue.start_time, char), (get_start_time(places.doc[token:]) or 0.0, char)}
    return sorted(listed), sorted(estimated)


def parse_chapters(text: str) -> dict[str | None, ChapterCuts]:
    """The lists in a text. Where there are several, each is under its document's name."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    entries = [(found[1], found[2]) if (found := _TIME_FIRST.fullmatch(x)) else None for x in lines]
    if not any(entries):
        entries = [
            (found[2], found[1]) if (found := _TIME_LAST.fullmatch(x)) else None for x in lines
        ]
    lists: list[tuple[str | None, ChapterCuts]] = []
    name = None
    for line, entry in zip(lines, entries, strict=True):
        if entry is None:
            if lists and re.match(r"\d+[:.]\d+\b", line):
                raise ValueError(f"{line!r:.60} is no chapter. Write its time as 4:05 or 1:04:05.")
            name = line
            continue
        time = parse_time(entry[0])
        if not lists or (name and time == 0):
            lists.append((name, ChapterCuts([])))
        lists[-1][1].chapters.append((time, entry[1] or None))
        name = None
    return {None: lists[0][1]} if len(lists) == 1 else dict(lists)

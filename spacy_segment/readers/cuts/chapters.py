"""Cuts from a list of chapters: lines of `0:00 Title`, or the JSON of a podcast or of yt-dlp."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from ...timing import format_time, get_cues, parse_time, time_at
from ..formats.transcripts import find_transcript
from .places import Cut, Places

Chapters = list[tuple[float, str | None]]

# Closing music has a chapter but no captions.
SECONDS_PAST_THE_END = 120

_TIME = r"[\[(]?(?P<time>\d{1,3}:\d\d(?::\d\d)?(?:\.\d+)?)[\])]?"
_TIME_FIRST = re.compile(
    rf"(?:[-*•] *|\d+\. +)?{_TIME}(?: ?[-–] ?\d+:[\d:]+)?(?:\s*[-–—:|]\s+|\s+|$)(?P<title>.*)"
)
_TIME_LAST = re.compile(rf"(?P<title>.{{1,150}}?)(?: [-–—|]|:)?\s{_TIME}")


def parse_chapters(text: str) -> dict[str | None, Chapters]:
    """The lists in a text. Where there are several, each is under its document's name."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    form = _TIME_FIRST if any(map(_TIME_FIRST.fullmatch, lines)) else _TIME_LAST
    lists: list[tuple[str | None, Chapters]] = []
    name = None
    for line in lines:
        if entry := form.fullmatch(line):
            time = parse_time(entry["time"])
            if not lists or (name and time == 0):
                lists.append((name, []))
            lists[-1][1].append((time, entry["title"] or None))
        elif lists and re.match(r"\d+[:.]\d+\b", line):
            raise ValueError(f"{line!r:.60} is no chapter. Write its time as 4:05 or 1:04:05.")
        name = None if entry else line
    return {None: lists[0][1]} if len(lists) == 1 else dict(lists)


def json_chapters(items: Any) -> Chapters:
    chapters: Chapters = []
    for number, item in enumerate(items if isinstance(items, list) else [items], start=1):
        time = item.get("startTime", item.get("start_time")) if isinstance(item, dict) else None
        if not (isinstance(time, int | float) and 0 <= time < 1e9):
            raise ValueError(f'chapter {number} must have a "startTime" in seconds.')
        chapters.append((time, None if item.get("title") is None else str(item["title"])))
    return chapters


def place_chapters(chapters: Chapters, places: Places) -> Iterator[Cut]:
    cues = get_cues(places.doc)
    # Chapters say that the text's stamps are a timeline, even if they look like clock times.
    if not cues and (transcript := find_transcript(places.text, is_sure=True)):
        cues = list(transcript.cues)
    if not cues:
        raise ValueError(
            f"it lists chapters, but {places.name} has no times. Give captions or a transcript "
            "with time stamps."
        )
    ends, end = [cue.end_char for cue in cues], max(cue.end_time for cue in cues)
    own = {char: cues[min(bisect_right(ends, char), len(cues) - 1)] for char in places.chars}
    spoken = sorted((time_at(cue, char), char) for char, cue in own.items())
    # A list gives the whole second in which a sentence or its first cue begins.
    listed = sorted(
        {(cue.start_time, char) for char, cue in own.items()}
        | {(time, char) for time, char in spoken if own[char].is_long}
    )
    unused = set(places.current)
    for time, title in chapters:
        if time > end + min(SECONDS_PAST_THE_END, end / 4):
            raise ValueError(
                f"it does not belong to {places.name}: {title or 'a chapter'!r} is at "
                f"{format_time(time)}, and the speech ends at {format_time(end)}. Give the "
                "chapters of this recording."
            )
        if time <= end:
            first, stop = (bisect_left(listed, (t,)) for t in (time, int(time) + 1))
            shown = [char for _, char in listed[first:stop]]
            after = bisect_left(spoken, (time,))
            near = spoken[max(after - 1, 0) : after + 1]
            _, nearest = min(near, key=lambda sentence: abs(sentence[0] - time))
            char, *_ = [char for char in shown if char in unused] or shown or [nearest]
            unused.discard(char)
            yield Cut(places.tokens[char] if time else 0, title)

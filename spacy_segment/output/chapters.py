"""The segments of a transcript as the chapters of a video or a podcast."""

import re
import warnings
from copy import copy
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import get_segments
from ..describe.attributes import get_title
from ..timing import format_time, get_cues, get_start_time
from .records import dump_line
from .segments import shown_title
from .strings import printable

# Publishers' chapters last about three to five minutes.
CHAPTER_SECONDS = 240
# YouTube ignores a list with a shorter chapter, or with fewer.
SHORTEST_SECONDS = 10
FEWEST_CHAPTERS = 3


def chapter_settings(doc: Doc, segmenter: Any) -> dict[str, float]:
    """The settings for one call by which a segmenter cuts a transcript into chapters.

    There are none for a Doc without times, or a segmenter that was given a count or a length.
    """
    cues = get_cues(doc)
    given = segmenter.n_segments, segmenter.target_seconds, segmenter.target_tokens
    if not cues or any(given):
        return {}
    duration = max(cue.end_time for cue in cues) - cues[0].start_time
    seconds = min(CHAPTER_SECONDS, duration / FEWEST_CHAPTERS)
    return {"target_seconds": max(seconds, SHORTEST_SECONDS)}


def chapter_starts(doc: Doc, segmenter: Any) -> list[int]:
    """The first token of each chapter that `split` would give. The Doc keeps its own segments."""
    if settings := chapter_settings(doc, segmenter):
        segmenter = copy(segmenter)
        segmenter.titler = None
        doc = segmenter(doc.copy(), **settings)
    return [segment.start for segment in get_segments(doc, segmenter.spans_key)]


def to_chapters(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """Lines of `0:00 Title`. A segment too short for a chapter joins its neighbour.

    Where that would leave too few, the longest stay, and their starts move by some seconds.
    """
    timed = _timed(doc, spans_key)
    lengths, last = [int(end) - int(start) for start, end, _ in timed], timed[-1][1]
    can_stretch = min(len(timed), last / SHORTEST_SECONDS) >= FEWEST_CHAPTERS
    n = max(
        sum(length >= SHORTEST_SECONDS for length in lengths), FEWEST_CHAPTERS if can_stretch else 1
    )
    if n < FEWEST_CHAPTERS:
        warnings.warn(
            f"YouTube shows chapters only if there are {FEWEST_CHAPTERS} of at least "
            f"{SHORTEST_SECONDS} seconds. Ask for more with --segments.",
            stacklevel=2,
        )
    longest = sorted(range(len(timed)), key=lambda i: -lengths[i])[:n]
    lines, time = [str(doc.user_data["id"])] * titled, 0.0
    for i, (start, _, segment) in enumerate(timed[index] for index in sorted(longest)):
        earliest, latest = time + SHORTEST_SECONDS, last - (n - i) * SHORTEST_SECONDS
        time = min(max(int(start), earliest), latest) if i else 0
        # YouTube refuses a description with angle brackets.
        lines.append(f"{format_time(time)} {re.sub('[<>]', '', shown_title(segment))}")
    return printable(lines)


def to_podcast(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """The JSON chapters of the Podcasting 2.0 namespace, on one line."""
    chapters = [
        {"startTime": start, "endTime": end, "title": get_title(segment)}
        for start, end, segment in _timed(doc, spans_key)
    ]
    # Not in the format's `fileName`, which players take for the name of the audio file.
    name = {"id": str(doc.user_data["id"])} if titled else {}
    return dump_line({"version": "1.2.0", **name, "chapters": chapters})


def _timed(doc: Doc, spans_key: str) -> list[tuple[float, float, Span]]:
    """Each chapter's start, end and segment. They ascend, and the first begins the recording."""
    cues, segments = get_cues(doc), get_segments(doc, spans_key)
    if not cues or not segments:
        raise ValueError("chapters need times. Give captions or a transcript with time stamps.")
    starts, end = {0.0: segments[0]}, max(cue.end_time for cue in cues)
    for segment in segments[1:]:
        if next(reversed(starts)) < (start := get_start_time(segment) or 0.0) < end:
            starts[start] = segment
    return [(start, end, starts[start]) for start, end in pairwise([*starts, end])]

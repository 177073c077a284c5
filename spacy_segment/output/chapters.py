"""The segments of a transcript as the chapters of a video or a podcast."""

import re
import warnings
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..annotations import get_segments, get_title
from ..timing import format_time, get_cues, get_start_time
from .records import dump_line
from .strings import printable

# YouTube ignores a list with a shorter chapter, or with fewer.
SHORTEST_CHAPTER_SECONDS = 10
FEWEST_CHAPTERS = 3


def to_chapters(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """Lines of `0:00 Title`. A segment too short for a chapter joins its neighbour."""
    timed = _timed(doc, spans_key)
    kept = [
        (start, segment)
        for start, end, segment in timed
        if int(end) - int(start) >= SHORTEST_CHAPTER_SECONDS
    ]
    if len(kept) < FEWEST_CHAPTERS:
        warnings.warn(
            f"YouTube shows chapters only if there are {FEWEST_CHAPTERS} of at least "
            f"{SHORTEST_CHAPTER_SECONDS} seconds. Ask for more with --segments.",
            stacklevel=2,
        )
    # YouTube refuses a description with angle brackets.
    lines = [
        f"{format_time(start if i else 0)} {re.sub('[<>]', '', get_title(segment) or 'Untitled')}"
        for i, (start, segment) in enumerate(kept or [(0, timed[0][2])])
    ]
    return printable([str(doc.user_data["id"])] * titled + lines)


def to_podcast(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """The JSON chapters of the Podcasting 2.0 namespace, on one line."""
    chapters = [
        {"startTime": start, "endTime": end, "title": get_title(segment)}
        for start, end, segment in _timed(doc, spans_key)
    ]
    name = {"fileName": str(doc.user_data["id"])} if titled else {}
    return dump_line({"version": "1.2.0", **name, "chapters": chapters})


def _timed(doc: Doc, spans_key: str) -> list[tuple[float, float, Span]]:
    """Each segment lasts until the next begins, and the first begins with the recording."""
    cues, segments = get_cues(doc), get_segments(doc, spans_key)
    if not cues or not segments:
        raise ValueError("chapters need times. Give captions or a transcript with time stamps.")
    times = [0.0, *(get_start_time(s) or 0.0 for s in segments[1:]), cues[-1].end_time]
    return [(*bounds, segment) for bounds, segment in zip(pairwise(times), segments, strict=True)]

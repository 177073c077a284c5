"""When each part of a transcript is spoken: the cues of a Doc, and the times of its spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .annotations import register_getter

# A longer cue is a whole turn, whose start says little about the words far inside it.
LONGEST_CAPTION_SECONDS = 7

_CUES_KEY = "spacy_segment.cues"
# `Span.as_doc` copies the cues as they are, but shifts the offset in a key of this form. So the key
# tells where in the cues' text the new Doc begins.
_ORIGIN_KEY: Any = ("._.", "spacy_segment.origin", 0, None)
_start_char, _end_char = itemgetter(0), itemgetter(1)


class Cue(NamedTuple):
    """A stretch of the text, the seconds between which it is spoken, and by whom."""

    start_char: int
    end_char: int
    start_time: float
    end_time: float
    speaker: str | None = None

    @property
    def is_long(self) -> bool:
        return self.end_time - self.start_time > LONGEST_CAPTION_SECONDS


def set_cues(doc: Doc, cues: Iterable[Cue]) -> None:
    """Attach cues, which follow each other in the text, to a Doc."""
    # Plain tuples of plain numbers, so that user_data serializes and loads without this package.
    rows = []
    position, length = 0, _length(doc)
    for cue in cues:
        if not position <= cue.start_char <= cue.end_char <= length:
            raise ValueError(
                f"{cue} overlaps the cue before it or lies outside the {length} characters of "
                "the text. Give cues in the order of the text, with offsets into doc.text."
            )
        position = cue.end_char
        times = float(cue.start_time), float(cue.end_time)
        rows.append((int(cue.start_char), int(cue.end_char), *times, cue.speaker))
    for key in _origin_keys(doc):
        del doc.user_data[key]
    doc.user_data.update({_CUES_KEY: tuple(rows), _ORIGIN_KEY: True})


def get_cues(doc: Doc) -> list[Cue]:
    """The cues of a Doc, in order; none if it is not a transcript."""
    rows, origin = _stored_cues(doc)
    length = _length(doc)
    if not rows or (origin == 0 and _end_char(rows[-1]) <= length):
        return [Cue(*row) for row in rows]
    first = bisect_right(rows, origin, key=_end_char)
    stop = bisect_left(rows, origin + length, key=_start_char)
    return [
        Cue(max(start - origin, 0), min(end - origin, length), *rest)
        for start, end, *rest in rows[first:stop]
    ]


def get_start_time(span: Span) -> float | None:
    """When the first cue that a span touches begins, or the span's place in a long cue."""
    rows, origin = _stored_cues(span.doc)
    if not rows:
        return None
    char = origin + span.start_char
    cue = Cue(*rows[min(bisect_right(rows, char, key=_end_char), len(rows) - 1)])
    return time_at(cue, char) if cue.is_long else cue.start_time


def get_end_time(span: Span) -> float | None:
    """When the last cue that a span touches ends, or the span's place in a long cue."""
    rows, origin = _stored_cues(span.doc)
    if not rows:
        return None
    char = origin + span.end_char
    cue = Cue(*rows[max(bisect_left(rows, char, key=_start_char) - 1, 0)])
    return time_at(cue, char) if cue.is_long else cue.end_time


def time_at(cue: Cue, char: int) -> float:
    """When a character is spoken, if the cue is spoken at an even pace."""
    share = min(max((char - cue.start_char) / max(cue.end_char - cue.start_char, 1), 0), 1)
    return round(cue.start_time + share * (cue.end_time - cue.start_time), 3)


def _stored_cues(doc: Doc) -> tuple[Sequence[tuple], int]:
    """The cues, and the offset in their text at which this Doc begins."""
    rows = doc.user_data.get(_CUES_KEY, ())
    if not rows or _ORIGIN_KEY in doc.user_data:
        return rows, 0
    if keys := _origin_keys(doc):
        return rows, -keys[0][2]
    # Without an origin, cues that overrun the text belong to a Doc of which this is some part.
    return rows if _end_char(rows[-1]) <= _length(doc) else (), 0


def _origin_keys(doc: Doc) -> list[Any]:
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == _ORIGIN_KEY[:2]]


def _length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def parse_time(stamp: str) -> float:
    """The seconds in 4:05, 1:04:05 or 00:04:05,250."""
    seconds = 0.0
    for part in stamp.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return round(seconds, 6)


def format_time(seconds: float) -> str:
    """As players show it: 4:05, or 1:04:05."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


register_getter(Span, "start_time", get_start_time)
register_getter(Span, "end_time", get_end_time)

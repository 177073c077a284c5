"""Segments that the user chooses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations import (
    DEFAULT_SPANS_KEY,
    Level,
    check_spans_key,
    get_alignment_id,
    get_given_title,
    set_title,
    write_levels,
)
from ..features.units import has_sentences, sentence_starts
from ..features.words import Words
from .levels import describe_segments

_WORDS = Words(stem=True, stop_words=True)


def set_segments(
    doc: Doc,
    segments: Iterable[int | Span],
    titles: Sequence[str | None] | None = None,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
) -> list[Span]:
    """Replace the segments of a Doc, describe them afresh, and return them.

    `segments` are Spans, or the tokens at which segments start. Each segment runs up to the next.
    A segment whose title is None gets its heading or a phrase.
    """
    check_spans_key(spans_key)
    given = list(segments)
    starts = [_start_of(segment, doc) for segment in given]
    if any(start >= following for start, following in pairwise(starts)):
        raise ValueError(f"The segments start at {starts!r:.80}. Give each once, and in order.")
    if titles is None:
        titles = [get_given_title(s) if isinstance(s, Span) else None for s in given]
    titles = _check_titles(titles, len(given), has_first=starts[:1] == [0] or not len(doc))
    if len(doc) and starts[:1] != [0]:
        given, starts = [0, *given], [0, *starts]
    level = Level([], [], [], [], [], [])
    if len(doc):
        edges = np.array([*starts, len(doc)])
        sentences = np.union1d(edges, sentence_starts(doc)) if has_sentences(doc) else edges
        level = Level(
            edges.tolist(),
            *describe_segments(doc, _WORDS(doc, sentences), sentences, edges),
            strengths=[1.0] * len(starts),
            alignment_ids=[get_alignment_id(s) if isinstance(s, Span) else None for s in given],
            labels=[s.label_ if isinstance(s, Span) else "" for s in given],
        )
    write_levels(doc, spans_key, [level])
    for segment, title in zip(doc.spans[spans_key], titles, strict=True):
        set_title(segment, title)
    return list(doc.spans[spans_key])


def _start_of(segment: int | Span, doc: Doc) -> int:
    if isinstance(segment, Span) and segment.doc is not doc:
        raise ValueError(
            f"The Span {segment.text!r:.60} is of another Doc. Give Spans of this one."
        )
    start = segment.start if isinstance(segment, Span) else segment
    if isinstance(start, bool) or not isinstance(start, Integral) or not 0 <= start < len(doc):
        raise ValueError(
            f"A segment cannot start at {start!r:.60} in a Doc of {len(doc)} tokens. Give Spans, "
            "or each one's `start`, not its `start_char`."
        )
    return int(start)


def _check_titles(titles: Sequence[str | None], n_given: int, has_first: bool) -> list[str | None]:
    """One for each segment, of which the first may have been left out."""
    if (
        isinstance(titles, str)
        or len(titles) not in (n_given, n_given + (not has_first))
        or not all(isinstance(title, str | None) for title in titles)
    ):
        raise ValueError(
            f"`titles` must be a list with a string or None for each of the {n_given} segments, "
            f"but is {titles!r:.80}."
        )
    return [None] * (n_given + (not has_first) - len(titles)) + list(titles)

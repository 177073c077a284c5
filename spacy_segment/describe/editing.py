"""Segments that the user chooses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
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
    level_keys,
    write_levels,
)
from ..features.units import has_sentences, sentence_starts
from ..features.words import Words
from .attributes import set_title
from .levels import describe_segments

_WORDS = Words(stem=True, stop_words=True)
_IS_GIVEN = "is_given"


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
    level = replace(
        _describe(doc, starts),
        alignment_ids=[get_alignment_id(s) if isinstance(s, Span) else None for s in given],
        labels=[s.label_ if isinstance(s, Span) else "" for s in given],
    )
    _write(doc, spans_key, [level], [titles])
    return list(doc.spans[spans_key])


def set_levels(
    doc: Doc, levels: Sequence[tuple[list[int], list[str | None]]], spans_key: str
) -> None:
    """As `set_segments`, from the starts and titles of nested levels, the outermost first."""
    described = [_describe(doc, starts) for starts, _ in levels]
    _write(doc, spans_key, described, [titles for _, titles in levels])


def has_given_cuts(doc: Doc, spans_key: str) -> bool:
    """Whether the user chose the segments, and not a segmenter."""
    return bool(doc.spans[spans_key].attrs.get(_IS_GIVEN))


def _describe(doc: Doc, starts: list[int]) -> Level:
    if not len(doc):
        return Level([], [], [], [], [], [])
    edges = np.array([*starts, len(doc)])
    sentences = np.union1d(edges, sentence_starts(doc)) if has_sentences(doc) else edges
    return Level(
        edges.tolist(),
        *describe_segments(doc, _WORDS(doc, sentences), sentences, edges),
        strengths=[1.0] * len(starts),
        alignment_ids=[None] * len(starts),
        labels=[""] * len(starts),
    )


def _write(doc: Doc, spans_key: str, levels: list[Level], titles: list[list[str | None]]) -> None:
    write_levels(doc, spans_key, levels)
    doc.spans[spans_key].attrs[_IS_GIVEN] = True
    for group, own_titles in zip(level_keys(doc, spans_key), titles, strict=True):
        for segment, title in zip(doc.spans[group], own_titles, strict=True):
            set_title(segment, title)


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

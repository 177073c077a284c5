"""Segments and sentences as plain values for any page. Offsets are characters."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc, Span

from ...annotations import get_boundary_strength, get_exemplar, get_segments
from ...describe.attributes import get_keywords
from ...describe.sections import end_page_at, page_at
from ...features.units import has_sentences, sentence_starts, without_blanks
from ...timing import get_end_time, get_start_time
from ..segments import characters, parts_of, shown_title, without_none


def visible_segments(doc: Doc, spans_key: str) -> list[Span]:
    return [span for span in get_segments(doc, spans_key) if len(span)]


def sentences_of(doc: Doc, cuts: Iterable[int] = ()) -> list[Span]:
    """The text divided at every place where a reader may cut it."""
    starts = sentence_starts(doc).tolist() if len(doc) and has_sentences(doc) else []
    edges = without_blanks(doc, np.union1d(starts, [0, len(doc)]).astype(int))
    return [doc[start:end] for start, end in pairwise(sorted({*edges.tolist(), *cuts, len(doc)}))]


def digest(values: Any) -> str:
    """A name under which a browser can keep what a reader has made of these values."""
    return sha256(srsly.msgpack_dumps(values)).hexdigest()


def describe_segment(span: Span) -> dict[str, Any]:
    """What a segment lacks, such as times, is left out."""
    exemplar = get_exemplar(span)
    return describe_bounds(span) | without_none(
        title=shown_title(span),
        label=span.label_ or None,
        keywords=", ".join(get_keywords(span)) or None,
        exemplar=exemplar and (exemplar.start_char, _visible_end(exemplar)),
        strength=get_boundary_strength(span) if span.start else None,
        children=list(map(describe_segment, parts_of(span))) or None,
    )


def _visible_end(span: Span) -> int:
    return span.start_char + len(span.text.rstrip())


def describe_bounds(span: Span) -> dict[str, Any]:
    start, end = characters(span)
    bounds: dict[str, Any] = {"start": start, "end": end}
    if (time := get_start_time(span)) is not None:
        bounds["times"] = time, get_end_time(span)
    if (page := page_at(span)) is not None:
        bounds["pages"] = page, end_page_at(span)
    return bounds

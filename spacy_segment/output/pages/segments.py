"""A segment as plain values for either page. Offsets are characters."""

from typing import Any

from spacy.tokens import Span

from ...annotations import get_boundary_strength, get_exemplar, get_keywords, get_subsegments
from ...timing import get_end_time, get_start_time


def get_title(span: Span) -> str:
    return span.label_ or ", ".join(get_keywords(span)[:3]) or "Untitled"


def describe_segment(span: Span) -> dict[str, Any]:
    """What a segment lacks, such as times, is left out."""
    children = get_subsegments(span)
    # A level that does not divide the segment would only repeat it.
    while len(children) == 1:
        children = get_subsegments(children[0])
    exemplar = get_exemplar(span)
    values = describe_extent(span) | {
        "title": get_title(span),
        "label": span.label_ or None,
        "keywords": ", ".join(get_keywords(span)) or None,
        "exemplar": exemplar and (exemplar.start_char, exemplar.end_char),
        "strength": get_boundary_strength(span) if span.start else None,
        "children": list(map(describe_segment, children)) or None,
    }
    return {key: value for key, value in values.items() if value is not None}


def describe_extent(span: Span) -> dict[str, Any]:
    """Where a span is: with the space after it, so that segments add up to the text."""
    extent = {"start": span.start_char, "end": span.end_char + len(span[-1].whitespace_)}
    time = get_start_time(span)
    return extent if time is None else extent | {"times": (time, get_end_time(span))}

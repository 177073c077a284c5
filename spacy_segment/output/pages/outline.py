"""The segments of one document as a tree of plain values for the templates."""

from dataclasses import dataclass

from spacy.tokens import Span

from ...annotations import get_boundary_strength, get_exemplar, get_keywords, get_subsegments
from ...structure.layout import unify_line_ends, unwrap
from ...timing import format_time, get_end_time, get_start_time


@dataclass(frozen=True)
class Passage:
    """A segment's text in three runs, so that its exemplar can be marked."""

    before: str
    exemplar: str
    after: str


@dataclass(frozen=True)
class Section:
    """A segment, with the segments inside it."""

    number: str
    heading: str
    times: str
    strength: float | None
    span: Span
    passage: Passage
    children: list["Section"]


def build_outline(segments: list[Span], prefix: str = "") -> list[Section]:
    return [_build_section(span, f"{prefix}{i}") for i, span in enumerate(segments, start=1)]


def _build_section(span: Span, number: str) -> Section:
    parts = get_subsegments(span)
    # A level that does not divide the segment would only repeat it.
    while len(parts) == 1:
        parts = get_subsegments(parts[0])
    keywords = ", ".join(get_keywords(span))
    return Section(
        number=number,
        heading=": ".join(filter(None, [span.label_, keywords])) or "Untitled",
        times=format_times(span),
        strength=get_boundary_strength(span) if span.start else None,
        span=span,
        passage=split_passage(span),
        children=build_outline(parts, f"{number}."),
    )


def split_passage(span: Span) -> Passage:
    text = span.text_with_ws
    # In a transcript, a line break is a change of speaker.
    shown = text if get_start_time(span) is not None else unwrap(unify_line_ends(text))
    exemplar = get_exemplar(span)
    if exemplar is None or not (sentence := exemplar.text.strip()):
        return Passage(shown.strip(), "", "")
    start = text.index(sentence, exemplar.start_char - span.start_char)
    end = start + len(sentence)
    return Passage(shown[:start].lstrip(), shown[start:end], shown[end:].rstrip())


def format_times(span: Span) -> str:
    """When a segment of a transcript is spoken, or "" for written text."""
    start, end = get_start_time(span), get_end_time(span)
    return "" if start is None or end is None else f"{format_time(start)}–{format_time(end)}"

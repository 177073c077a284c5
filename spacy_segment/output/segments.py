"""What every writer is shown of a segment."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import get_alignment_id, get_boundary_strength, get_exemplar, get_subsegments
from ..describe.attributes import get_keywords, get_title
from ..describe.sections import end_page_at, headings_at, page_at
from ..timing import get_end_time, get_start_time
from .prose import uninterrupted


def segmented_docs(docs: Doc | Iterable[Doc], spans_key: str) -> Iterator[Doc]:
    for doc in [docs] if isinstance(docs, Doc) else docs:
        if not isinstance(doc, Doc) or spans_key not in doc.spans:
            raise ValueError(
                f"`docs` needs Docs with segments in doc.spans[{spans_key!r}]. Run a segmenter on "
                "them first, or pass the `spans_key` it uses."
            )
        yield doc


def parts_of(segment: Span) -> list[Span]:
    """The first level below it that divides it. An only child would repeat it."""
    children = get_subsegments(segment)
    return parts_of(children[0]) if len(children) == 1 else children


def numbered(
    segments: list[Span], parents: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Span]]:
    """The segments of every level in reading order, with section numbers."""
    for number, segment in enumerate(segments, start=1):
        yield (*parents, number), segment
        yield from numbered(parts_of(segment), (*parents, number))


def shown_title(segment: Span) -> str:
    return get_title(segment) or "Untitled"


def characters(span: Span) -> tuple[int, int]:
    """With the whitespace after it, so that segments add up to the text."""
    return span.start_char, span.end_char + len(span[-1].whitespace_)


def segment_fields(segment: Span, text: str) -> dict[str, Any]:
    """`text` is its Doc's, which is slow to get."""
    start, end = characters(segment)
    return {
        "start_char": start,
        "end_char": end,
        "title": get_title(segment),
        "headings": headings_at(segment),
        "text": text[start:end],
        "exemplar": uninterrupted(get_exemplar(segment)),
        "keywords": get_keywords(segment),
        "alignment_id": get_alignment_id(segment),
        "boundary_strength": get_boundary_strength(segment),
    } | without_none(
        label=segment.label_ or None,
        page=page_at(segment),
        end_page=end_page_at(segment),
        start_time=get_start_time(segment),
        end_time=get_end_time(segment),
    )


def without_none(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}

"""The nested segments of a Doc, in reading order."""

from collections.abc import Iterator

from spacy.tokens import Span

from ..annotations import get_subsegments


def numbered(
    segments: list[Span], parents: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Span]]:
    """The segments of every level, with section numbers. An only child adds nothing."""
    for number, segment in enumerate(segments, start=1):
        yield (*parents, number), segment
        children = get_subsegments(segment)
        while len(children) == 1:
            children = get_subsegments(children[0])
        yield from numbered(children, (*parents, number))

"""Where a Span stands among the headings and pages of its document."""

import re
from collections.abc import Iterable

from spacy.tokens import Span

from ..structure import Structure, heading_title, indexed_structure

_BACK_MATTER = re.compile(
    r"(?:[\d.]+ )?(?:references|bibliography|works cited|acknowledge?ments?|literatur"
    r"(?:verzeichnis)?|références|bibliographie|referencias|bibliografía):?",
    re.IGNORECASE,
)


def is_back_matter(span: Span) -> bool:
    """Whether a Span is under a heading of references or thanks."""
    return any(map(_BACK_MATTER.fullmatch, headings_at(span)[-1:]))


def opening_headings(span: Span) -> list[str]:
    """The headings that come before any other content of a Span."""
    structure = indexed_structure(span.doc)
    return list(filter(None, (_text(span, structure, i) for i in _opening(span, structure))))


def headings_at(span: Span) -> list[str]:
    """The headings in force at a Span's first content, outermost first."""
    structure = indexed_structure(span.doc)
    n_before = max(
        structure.headings[:, 0].searchsorted(span.start, side="right"),
        _opening(span, structure).stop,
    )
    depths, path = structure.depths[:n_before], []
    while len(depths):
        path.append(_text(span, structure, len(depths) - 1))
        outer = (depths < depths[-1]).nonzero()[0]
        depths = depths[: outer[-1] + 1 if len(outer) else 0]
    return list(filter(None, reversed(path)))


def page_at(span: Span) -> int | None:
    """The page of a Span's first content, from 1."""
    return _page(span, range(span.start, span.end))


def end_page_at(span: Span) -> int | None:
    """The page of a Span's last content, from 1."""
    return _page(span, reversed(range(span.start, span.end)))


def is_prose(span: Span) -> bool:
    """Whether a Span has content, and is not mostly code, a table or a heading."""
    structure = indexed_structure(span.doc)
    first = _first_content(span, structure, span.start)
    for ranges in (structure.code, structure.tables, structure.headings):
        last = ranges[:, 0].searchsorted(first, side="right") - 1
        # Without `layout_sentencizer`, a heading may begin a sentence of prose.
        if last >= 0 and 2 * (ranges[last, 1] - first) >= span.end - first:
            return False
    return first < span.end


def _opening(span: Span, structure: Structure) -> range:
    first = last = int(structure.headings[:, 1].searchsorted(span.start, side="right"))
    position = span.start
    for start, end in structure.headings[first:]:
        if not start <= _first_content(span, structure, position) < span.end:
            break
        position, last = end, last + 1
    return range(first, last)


def _page(span: Span, tokens: Iterable[int]) -> int | None:
    structure = indexed_structure(span.doc)
    if not len(structure.pages):
        return None
    position = next((i for i in tokens if _is_word(structure, i)), span.start)
    page = max(int(structure.pages[:, 0].searchsorted(position, side="right")), 1)
    # A page without text has no block, so only the name counts it.
    name = structure.page_names[page - 1]
    return int(name) if name.isdecimal() else page


def _first_content(span: Span, structure: Structure, position: int) -> int:
    words = (i for i in range(position, span.end) if _is_word(structure, i))
    return next(words, max(position, span.end))


def _is_word(structure: Structure, i: int) -> bool:
    """It searches the furniture, since a mask of the whole Doc for each Span would be quadratic."""
    token, furniture = structure.doc[i], structure.furniture
    last = furniture[:, 0].searchsorted(i, side="right") - 1
    return not (token.is_space or token.is_punct or (last >= 0 and i < furniture[last, 1]))


def _text(span: Span, structure: Structure, heading: int) -> str:
    text = span.doc[slice(*structure.headings[heading].tolist())].text
    # The readers of other formats leave no markup, so "__init__" and "<div>" are the words.
    has_marks = span.doc.user_data.get("input_format", "markdown") == "markdown"
    return heading_title(text) if has_marks else " ".join(text.split())

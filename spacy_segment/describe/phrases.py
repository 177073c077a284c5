"""Titles made of a segment's own phrases."""

from collections import Counter
from collections.abc import Sequence

from spacy.tokens import Doc


def phrase_titles(
    doc: Doc, bounds: Sequence[tuple[int, int]], known: Sequence[str | None], language: str
) -> list[str]:
    """A title for each (start, end) in tokens: the `known` one, or else a phrase."""
    titles = []
    for (start, end), title in zip(bounds, known, strict=True):
        words = Counter(t.lower_ for t in doc[start:end] if t.is_alpha and not t.is_stop)
        titles.append(title or ", ".join(word for word, _ in words.most_common(3)).capitalize())
    return titles

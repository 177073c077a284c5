"""Words that a typesetter divided at a line end."""

from itertools import compress
from typing import NamedTuple

from spacy.tokens import Doc

from ..core.arrays import Ints
from ..structure import indexed_structure
from ..structure.hyphens import HYPHENS, find_divided
from ..structure.tokens import blank_ranges


class Divided(NamedTuple):
    first: int  # the token with its head
    last: int  # and that with its tail, which page furniture may come before
    head: str
    tail: str


def divided_words(doc: Doc, hyphens: Ints) -> list[Divided]:
    """Of the tokens that end a line with a hyphen, those where the word is written without one."""
    structure = indexed_structure(doc)
    is_visible = structure.is_visible
    visible = is_visible.nonzero()[0]
    hyphens = hyphens[is_visible[hyphens] & (hyphens < visible.max(initial=0))]
    tails = visible[visible.searchsorted(hyphens, side="right")]
    found = [_parts(doc, *pair) for pair in zip(hyphens.tolist(), tails.tolist(), strict=True)]
    candidates = [word for word in found if word]
    furniture = structure.characters("furniture").tolist()
    text = blank_ranges(structure.columns.text, furniture) if candidates else ""
    verdicts = find_divided(text, [word[2:] for word in candidates])
    return list(compress(candidates, verdicts))


def _parts(doc: Doc, hyphen: int, last: int) -> Divided | None:
    first, head, tail = hyphen, doc[hyphen].text.rstrip(HYPHENS), doc[last].text
    if not head and hyphen and not doc[hyphen - 1].whitespace_:
        first, head = hyphen - 1, doc[hyphen - 1].text
    return Divided(first, last, head, tail) if head.isalpha() and tail.isalpha() else None

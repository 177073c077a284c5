"""Words that a typesetter divided at a line end."""

from typing import NamedTuple

import numpy as np
from spacy.attrs import IS_SPACE, LOWER
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..core.arrays import Ints
from ..structure import indexed_structure
from ..structure.tokens import HYPHENS

_HYPHEN = get_string_id("-")
# After these the hyphen stands for a part that two words share: "pre- and post-war".
_CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "en", "of", "och", "og", "eller", "ja"}


class Divided(NamedTuple):
    first: int  # the token with its head
    last: int  # and that with its tail, which page furniture may come before
    head: str
    tail: str


def divided_words(doc: Doc, hyphens: Ints) -> list[Divided]:
    """Of the tokens that end a line with a hyphen, those where the word is written without one."""
    is_visible = indexed_structure(doc).is_content & (doc.to_array(IS_SPACE) == 0)
    visible = is_visible.nonzero()[0]
    hyphens = hyphens[is_visible[hyphens] & (hyphens < visible.max(initial=0))]
    tails = visible[visible.searchsorted(hyphens, side="right")]
    found = [_parts(doc, *pair) for pair in zip(hyphens.tolist(), tails.tolist(), strict=True)]
    candidates = [word for word in found if word]
    if not candidates:
        return []

    # The rest of the text shows how it spells some of them, and those show its habit.
    forms = doc.to_array(LOWER)
    inner = (forms[1:-1] == _HYPHEN).nonzero()[0]
    compounds = set(zip(forms[inner].tolist(), forms[inner + 2].tolist(), strict=True))
    elsewhere = set(np.delete(forms, tails).tolist())
    whole, hyphenated, n_apart = set(), set(), 0
    for word in candidates:
        head, tail = word.head.lower(), word.tail.lower()
        pair = get_string_id(head), get_string_id(tail)
        if pair in compounds or get_string_id(f"{head}-{tail}") in elsewhere:
            hyphenated.add(word)
        elif get_string_id(head + tail) in elsewhere:
            whole.add(word)
        elif tail in _CONJUNCTIONS:
            hyphenated.add(word)
        else:
            n_apart += pair[1] in elsewhere
    divides = len(whole) >= len(hyphenated) + n_apart
    return [word for word in candidates if word in whole or (divides and word not in hyphenated)]


def _parts(doc: Doc, hyphen: int, last: int) -> Divided | None:
    first, head, tail = hyphen, doc[hyphen].text.rstrip(HYPHENS), doc[last].text
    if not head and hyphen and not doc[hyphen - 1].whitespace_:
        first, head = hyphen - 1, doc[hyphen - 1].text
    is_word = head.isalpha() and tail.isalpha() and tail[0].isupper() <= head.isupper()
    return Divided(first, last, head, tail) if is_word else None

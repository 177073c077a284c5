"""The text of a Doc, and changes to it that leave every character where it was."""

import re
import threading
from collections.abc import Iterable

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

from .blocks import Block

_SLOTS = 1 << 18
_LONGEST_KEPT = 40  # characters

HYPHENS = "-\xad\u2010¬"
_DIVISION = re.compile(rf"(?<=[^\W\d_])[{HYPHENS}][ \t]*[\r\n\f]\s*(?=[^\W\d_])")


class _Spellings(threading.local):
    """Tokens with their spaces, each in the slot that the low bits of its key choose."""

    def __init__(self) -> None:
        self.keys = np.zeros(_SLOTS, dtype=np.uint64)
        self.texts = np.full(_SLOTS, "", dtype=object)


_spellings = _Spellings()


def doc_text(doc: Doc) -> str:
    """`doc.text`, which visits every token in Python, from a visit to only the new ones."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T
    keys = orths + orths + spaces
    slots = keys.view(np.int64) & (_SLOTS - 1)
    texts = _spellings.texts[slots]
    new = (_spellings.keys[slots] != keys).nonzero()[0]
    if len(new):
        _, first, inverse = np.unique(keys[new], return_index=True, return_inverse=True)
        first, strings = new[first], doc.vocab.strings
        pairs = zip(orths[first].tolist(), spaces[first].tolist(), strict=True)
        found = np.array([strings[orth] + " " * space for orth, space in pairs], dtype=object)
        texts[new] = found[inverse]
        kept = first[np.fromiter(map(len, found), int) <= _LONGEST_KEPT]
        _spellings.keys[slots[kept]], _spellings.texts[slots[kept]] = keys[kept], texts[kept]
    return "".join(texts.tolist())


def unify_line_ends(text: str) -> str:
    """The text with one kind of line end."""
    text = text.replace("\r\n", " \n")
    for line_end in "\r\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def blank_out(text: str, blocks: Iterable[Block]) -> str:
    """The text with spaces in place of these blocks. Their line ends stay."""
    pieces, position = [], 0
    for start, end in sorted(block[1:3] for block in blocks):
        if end > position:
            start = max(start, position)
            blanks = (" " * len(line) for line in text[start:end].split("\n"))
            pieces += text[position:start], "\n".join(blanks)
            position = end
    return "".join(pieces) + text[position:]


def join_divided(text: str) -> str:
    """A few words on one line, with those that were divided at a line end made whole."""
    return " ".join(_DIVISION.sub("", text).split())

"""The text of a Doc, and changes to it that leave every character where it was."""

import re
from collections.abc import Iterable

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

from .blocks import Block
from .memo import Memo

HYPHENS = "-\xad\u2010¬"
_DIVISION = re.compile(rf"(?<=[^\W\d_])[{HYPHENS}][ \t]*[\r\n\f]\s*(?=[^\W\d_])")

# A token's UTF-8 is padded with zeros to this width, and the last byte is for the space after it.
_WIDTH = 16
_DOES_NOT_FIT = b"\xff"  # which is in no UTF-8
_spellings = Memo(f"S{_WIDTH}")


def doc_text(doc: Doc) -> str:
    """`doc.text`, which visits every token in Python, from a visit to only the new or long ones."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T
    strings = doc.vocab.strings

    def spell(new: list[int]) -> np.ndarray:
        words = (strings[key].encode() for key in new)
        return np.array([w if len(w) < _WIDTH and 0 not in w else _DOES_NOT_FIT for w in words])

    rows = _spellings.get(orths, spell).view(np.uint8).reshape(-1, _WIDTH)
    rows[:, -1] = spaces * ord(" ")
    text = rows.tobytes().translate(None, b"\0")
    if _DOES_NOT_FIT in text:
        long = [strings[key].encode() for key in orths[rows[:, 0] == ord(_DOES_NOT_FIT)].tolist()]
        text = text.replace(b"%", b"%%").replace(_DOES_NOT_FIT, b"%b") % tuple(long)
    return text.decode()


def unify_line_ends(text: str) -> str:
    """The text with one kind of line end."""
    if "\r" in text:
        text = text.replace("\r\n", " \n")
    for line_end in "\r\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def holds(text: str, mark: str) -> bool:
    """`mark in text`, after a far quicker search for its first character."""
    return mark[0] in text and mark in text


def blank_out(text: str, blocks: Iterable[Block]) -> str:
    """The text with spaces in place of these blocks. Their line ends stay."""
    pieces: list[str] = []
    position = 0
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

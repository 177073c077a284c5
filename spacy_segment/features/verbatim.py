"""The exact wording of two versions, without what only their layout or kind of file put there."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Ints
from ..structure import Block, Structure
from ..structure.tokens import blank_out, unify_line_ends

_PUNCTUATION = r"!-/:-@\[-`{-¬®-¿×÷։،؛؟।॥‐-⁞₠-⯿、-〿！-／：-＠"
# Thai, Lao, Burmese, Khmer, kana and ideographs. Without spaces, each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff"
_LETTERS = rf"[^\s{_PUNCTUATION}{_UNSPACED}]+"
_DIVISION = re.compile(r"[-\xad\u2010][ \t]*[\n\f]\s*")
# A number keeps its decimal point, and a compound its hyphens. Other marks are words of their own.
_WORD = re.compile(
    rf"{_LETTERS}(?:(?:(?:(?<=\xad)|[-\u2010])[ \t]*[\n\f]\s*|[-\u2010\u2011'’]|(?<=\d)[.,](?=\d))"
    rf"{_LETTERS})*|\.\.\.|--|\S"
)
_SPELLINGS = str.maketrans(
    dict.fromkeys("‘’‚`", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys(_INVISIBLE, "")
    # Not all of NFKC, which would equate 10² with 102.
    | {letter: unicodedata.normalize("NFKC", letter) for letter in "…ﬀﬁﬂﬃﬄﬅﬆ"}
)
_DECORATION = re.compile(r"[•◦▪‣●■]|(?<!\S)\|(?!\S)|[-=_*~]{3,}")
# A plus may be a bullet too, but to overlook a changed sign would be worse.
_OPENING_MARK = re.compile(r"[>\s]*(?:#{1,6}|[-*–・])\s")
_MARKDOWN = re.compile(r"^[> ]*>|(?<![\w*])[*_`]+(?=\S)|(?<=\S)[*_`]+(?!\w)|\\(?=[^\w\s])", re.M)
_LINK_MARKS = re.compile(r"!?\[(?=[^\[\]]*\]\()|\]\((?:[^()\n]|\([^()\n]*\))*\)")
_AROUND_NAME = re.compile(r"\d+(?::\d\d)+(?:[.,]\d+)?|[^\w\s]")
_NEVER_WORDING: tuple[str, ...] = ("page", "time")
_MARKUP = ("markup", "link", "image", "front_matter")


class Verbatim(NamedTuple):
    """The words and punctuation marks of a text, each in one spelling."""

    words: list[str]
    starts: Ints  # in characters
    ends: Ints


def wordings(structures: Sequence[Structure]) -> list[Verbatim]:
    """The wording of each version. They are read together, so that the same rules apply to all."""
    formats = {structure.doc.user_data.get("input_format") for structure in structures}
    patterns, ignored = [_DECORATION], _NEVER_WORDING
    if "markdown" in formats:
        patterns.append(_MARKDOWN)
        # Link targets and tags are compared, unless the other kind of file cannot show them.
        if len(formats) > 1:
            patterns, ignored = [*patterns, _LINK_MARKS], ignored + _MARKUP
    found = [_read(_bare_text(structure, ignored, patterns)) for structure in structures]
    _join_divided([wording.words for wording in found])
    return found


def without_furniture(structure: Structure, sorts: tuple[str, ...] = _NEVER_WORDING) -> str:
    """The text, with spaces in place of running heads, page numbers and time stamps."""
    furniture = [b for b in structure.blocks if b.kind == "furniture" and b.name in sorts]
    return blank_out(unify_line_ends(structure.doc.text), furniture)


def _bare_text(structure: Structure, ignored: tuple[str, ...], patterns: list[re.Pattern]) -> str:
    """With spaces in place of the `ignored` furniture, of bullets and of what `patterns` find."""
    text = unify_line_ends(structure.doc.text)
    marks = [_OPENING_MARK.match(text, b.start_char) for b in structure.blocks if b.depth]
    marks += [mark for pattern in patterns for mark in pattern.finditer(text)]
    bounds = [mark.span() for mark in marks if mark] + list(_label_marks(structure, text))
    blocks = [Block("furniture", start, end) for start, end in bounds]
    return blank_out(without_furniture(structure, ignored), blocks)


def _label_marks(structure: Structure, text: str) -> Iterator[tuple[int, int]]:
    """Of speakers' labels only the names count, and only where the speaker changes."""
    previous = None
    for kind, start, end, _, sort in structure.blocks:
        if (kind, sort) == ("furniture", "label"):
            name = _AROUND_NAME.sub("", text[start:end]).split()
            marks = (mark.span() for mark in _AROUND_NAME.finditer(text, start, end))
            yield from [(start, end)] if name == previous else marks
            previous = name


def _read(text: str) -> Verbatim:
    matches = [match for match in _WORD.finditer(text) if match[0].strip(_INVISIBLE)]
    spellings = {word: _spell(word) for word in {match[0] for match in matches}}
    bounds = np.array([match.span() for match in matches], dtype=np.int64).reshape(-1, 2)
    return Verbatim([spellings[match[0]] for match in matches], *bounds.T)


def _spell(word: str) -> str:
    """A line break stands for each hyphen at a line's end, which may or may not belong."""
    word = unicodedata.normalize("NFC", _DIVISION.sub("\n", word))
    return "-" if word == "--" else word.translate(_SPELLINGS)


def _join_divided(versions: list[list[str]]) -> None:
    """Spell each divided word as the versions do elsewhere, best after the same word."""
    divided = [(words, i) for words in versions for i, word in enumerate(words) if "\n" in word]
    if not divided:
        return
    alone = Counter(word for words in versions for word in words)
    following = Counter(pair for words in versions for pair in pairwise(words))
    for words, i in divided:
        forms = [words[i].replace("\n", hyphen) for hyphen in ("", "-")]
        # Figures are not hyphenated: "10-\n20" is not 1020.
        forms = forms[1:] if re.search(r"\d\n|\n\d", words[i]) else forms
        words[i] = max(forms, key=lambda form: (following[words[i - 1], form], alone[form]))

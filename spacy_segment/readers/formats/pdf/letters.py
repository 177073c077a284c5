"""From characters to runs of words, mending where PDFium differs from what the page shows.

Places are in points as the text is read, with y growing down the page. Gaps are in font sizes.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from ....core.arrays import Bools, Floats, Ints
from .characters import Characters

NARROWEST_SPACE = 0.16  # beyond the gaps between the word's other letters
WIDEST_KERN = 0.05
WIDEST_TRACKING = 0.22  # Letters further apart are the cells of a table, or a list of choices.
WIDEST_SPACE = 0.7

_ACCENTS = dict(
    zip(map(ord, "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"), [0, 1, 2, 3, 4, 6, 7, 8, 10, 11, 12, 39, 40], strict=True)
)
_IS_ACCENT = np.array([code in _ACCENTS for code in range(0x300)])
_RAISED = dict(zip("0123456789-−", map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"), strict=True))
_UNMAPPED = re.compile("[\x01-\x08\x0e-\x1f\x7f-\x9f\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Run(NamedTuple):
    """Words in one font on one baseline, with no wide gap between them."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    is_monospaced: bool
    first_width: float  # of its first word


def upright(points: Floats, degrees: float) -> Floats:
    """Points of the page, as they lie for a reader of text that is turned so far."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[cos, sin], [sin, -cos]])


def find_runs(characters: Characters) -> list[Run]:
    """Of characters that have one direction."""
    codes, opens, boxes, origins, turns, sizes, is_bold, is_monospaced = characters
    (x0, y0), (x1, y1) = (upright(corner, turns[0]).T for corner in (boxes[:, :2], boxes[:, 2:]))
    left, right, y = np.minimum(x0, x1), np.maximum(x0, x1), upright(origins, turns[0])[:, 1]
    _place_accents(codes, opens, left, right)
    _raise_digits(codes, opens, np.maximum(y0, y1), abs(y1 - y0))
    gaps = np.append(0, left[1:] - right[:-1]) / sizes

    # Ghostscript draws some spaces by moving two letters apart, which PDFium takes for a word.
    closest = np.minimum.reduceat(np.where(opens, np.inf, gaps), np.flatnonzero(opens))
    opens = opens | (gaps > np.maximum(closest, 0)[np.cumsum(opens) - 1] + NARROWEST_SPACE)
    looks = np.column_stack([y, sizes, is_bold, is_monospaced])
    distances = np.maximum(gaps[1:], (left[:-1] - right[1:]) / sizes[1:])
    is_apart = (abs(looks[1:] - looks[:-1]) > 0.3).any(axis=1) | (distances > WIDEST_SPACE)
    opens_run = opens & np.append(True, is_apart)
    firsts = np.flatnonzero(opens_run)
    is_narrow = abs(gaps) < _letter_gaps(codes, opens, gaps, firsts)
    for i in np.flatnonzero(opens & ~opens_run & is_narrow):
        opens[i] = not (chr(codes[i - 1]) + chr(codes[i])).isalpha()

    words = np.flatnonzero(opens)
    widths = np.maximum.reduceat(right, words) - np.minimum.reduceat(left, words)
    spaced = np.insert(codes, words[1:], np.where(opens_run[words[1:]], ord("\n"), ord(" ")))
    columns = (
        np.minimum.reduceat(left, firsts),
        np.maximum.reduceat(right, firsts),
        *(trait[firsts] for trait in (y, sizes, is_bold, is_monospaced)),
        widths[opens_run[words]],
    )
    runs = map(Run, _decode(spaced).split("\n"), *(column.tolist() for column in columns))
    return [run for run in runs if run.text]


def _letter_gaps(codes: Ints, opens: Bools, gaps: Floats, firsts: Ints) -> Floats:
    """At each character, the gap below which a space only kerns or spreads letters."""
    widest = np.full(len(codes), WIDEST_KERN)
    n_words, ends = np.add.reduceat(opens, firsts, dtype=int), np.append(firsts[1:], len(codes))
    for i in np.flatnonzero((n_words >= 4) & (ends - firsts <= 2 * n_words)):
        run = slice(firsts[i] + 1, ends[i])
        usual = np.median(gaps[run][opens[run]])
        if usual < WIDEST_TRACKING and _decode(codes[run]).isupper():
            widest[run] = usual + NARROWEST_SPACE
    return widest


def _place_accents(codes: Ints, opens: Bools, left: Floats, right: Floats) -> None:
    """TeX draws an accent as a character of its own, over the letter beside it."""
    for i in np.flatnonzero(_IS_ACCENT.take(codes, mode="clip")).tolist():
        for first, letter in (i, i + 1), (i - 1, i - 1):
            is_beside = 0 <= first < len(codes) - 1 and not opens[first + 1]
            is_over = is_beside and left[letter] < (left[i] + right[i]) / 2 < right[letter]
            if is_over and codes[i] in _ACCENTS and (base := chr(codes[letter])).isalpha():
                codes[first : first + 2] = ord(base.replace("ı", "i")), 0x300 + _ACCENTS[codes[i]]
                left[i], right[i] = left[letter], right[letter]


def _raise_digits(codes: Ints, opens: Bools, bottoms: Floats, heights: Floats) -> None:
    """Write an exponent or a note's mark as one, or else 10⁶ would read 106."""
    rises = (bottoms[:-1] - bottoms[1:] > 0.25 * heights[:-1]) & (heights[1:] < 0.9 * heights[:-1])
    for first in (np.flatnonzero(rises & ~opens[1:]) + 1).tolist():
        after = slice(first, first + 8)
        is_level = (abs(bottoms[after] - bottoms[first]) < 0.5) & ~opens[after]
        text = "".join(map(chr, codes[first : first + is_level.cumprod().sum()]))
        if number := re.match("[-−]?[0-9]+", text):
            codes[first : first + number.end()] = [_RAISED[digit] for digit in number[0]]


def _decode(codes: Ints) -> str:
    text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = text.replace("\xad\n", "-\n").replace("\xad", "")
    return _UNMAPPED.sub("\ufffd", unicodedata.normalize("NFC", text))

"""Joining lines. The document's other words tell "well-/known" from "or-/chard"."""

import re
from itertools import pairwise

from ...document import gap_between
from .words import DIVISION

_HYPHENS = (DIVISION, "-", "‐")
_PUNCTUATION = '.,;:()"“”'
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)(?:\S*[-./_=?&#~\x02])?$")
_REST_OF_ADDRESS = re.compile(r"\S*[./=_#]\w")


class Hyphens:
    def __init__(self, lines: list[str]) -> None:
        self.words = {
            word.lower().strip(_PUNCTUATION)
            for above, line in pairwise(["", *lines])
            for word in line.split()[above.endswith(_HYPHENS) :]
        }
        halves = [_halves(*pair) for pair in pairwise(lines) if pair[0].endswith(_HYPHENS)]
        n_whole = sum(head + tail in self.words for head, tail in halves)
        n_compound = sum(f"{head}-{tail}" in self.words for head, tail in halves)
        # Browsers and word processors mostly break a line only at a hyphen that was there.
        self.divides_words = n_whole >= n_compound

    def join(self, above: str, below: str) -> str:
        """The line above, as it reads before the one below."""
        if _OPEN_ADDRESS.search(above) and _REST_OF_ADDRESS.match(below):
            return above
        if not above.endswith((*_HYPHENS, "–", "—")) or above[-2:-1] in " ":
            return above + gap_between(above, below)
        head, tail = _halves(above, below)
        if above[-1] in "–—" or f"{head}-{tail}" in self.words:
            return above
        if head + tail in self.words:
            return above[:-1]
        if tail in ("and", "or", "und", "oder"):
            return above + " "
        are_words = min(len(head), len(tail)) > 3 and {head, tail} <= self.words
        is_divided = above[-2].islower() and below[0].islower() and "-" not in head + tail
        return above[:-1] if self.divides_words and is_divided and not are_words else above


def _halves(above: str, below: str) -> tuple[str, str]:
    head, tail = above[:-1].rpartition(" ")[2], below.partition(" ")[0]
    return head.lower().strip(_PUNCTUATION), tail.lower().strip(_PUNCTUATION)

"""The lines of a page, in the order in which they are drawn."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from .characters import Characters, read_characters
from .letters import Run, find_runs, upright

CELL_GAP = 1.8  # font sizes
DROP_CAPITAL = 1.7  # times the size of the text beside it

_INITIAL = re.compile(r"[“‘\"«]?[^\W\d_a-z]")


class PrintedLine:
    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.text, self.left, self.right, self.y, self.size = runs[0][:5]
        self.is_bold, self.is_monospaced = runs[0].is_bold, runs[0].is_monospaced
        self.gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(runs)]
        if self.gaps:
            self.text = " ".join(run.text for run in runs)
            self.left, self.right = min(run.left for run in runs), max(run.right for run in runs)
            self.size = commonest_size(runs)
            self.y = next(run.y for run in runs if run.size == self.size)
            # A line that only begins in bold, or names a function, is ordinary text.
            lettered = [run for run in runs if any(map(str.isalpha, run.text))] or runs
            self.is_monospaced = all(run.is_monospaced for run in lettered)
            self.is_bold = any(run.is_bold for run in lettered) and all(
                run.is_bold or run.is_monospaced for run in lettered
            )
        # The number and edges of its column, once those are known.
        self.column, self.column_left, self.column_right = 0, self.left, self.right

    def divide(self, widest: float) -> list["PrintedLine"]:
        """The parts between gaps of more than so many font sizes."""
        cuts = [i for i, gap in enumerate(self.gaps, start=1) if gap > widest * self.size]
        bounds = pairwise([0, *cuts, None])
        return [PrintedLine(self.runs[a:b]) for a, b in bounds] if cuts else [self]

    @cached_property
    def cells(self) -> list[str]:
        # A justified line with few words has wide gaps too, but all alike.
        is_stretched = len(self.gaps) == self.text.count(" ") > 2 and max(self.gaps) < min(
            1.1 * min(self.gaps), 4 * self.size
        )
        return [self.text] if is_stretched else [cell.text for cell in self.divide(CELL_GAP)]

    def cells_under(self, fullest: "PrintedLine") -> list[str]:
        """Its cells, with an empty one for each column of a fuller row that it skips."""
        if not 1 < len(self.cells) < len(fullest.cells):
            return self.cells
        columns, placed = fullest.divide(CELL_GAP), list[str]()
        for cell in self.divide(CELL_GAP):
            overlaps = [min(cell.right, c.right) - max(cell.left, c.left) for c in columns]
            placed += [""] * (overlaps.index(max(overlaps)) - len(placed)) + [cell.text]
        return placed


class Page(NamedTuple):
    lines: list[PrintedLine]
    top: float
    bottom: float
    across: list[str]  # text in other directions: a stamp, a watermark or a figure's label


def read_page(page: Any, text_page: Any) -> Page:
    characters, corners = read_characters(text_page), np.reshape(page.get_bbox(), (2, 2))
    pages = []
    for turn, _ in Counter(characters.turns[characters.opens_word].tolist()).most_common():
        is_own = characters.turns == turn
        part = characters if is_own.all() else Characters(*(c[is_own] for c in characters))
        box = upright(corners, turn if turn % 90 == 0 else 0)
        (left, top), (right, bottom) = np.sort(box, axis=0).tolist()
        # What lies wholly outside the crop box is not on the page.
        runs = [
            run
            for run in find_runs(part)
            if turn % 90
            or (run.right > left and run.left < right and top < run.y < bottom + run.size)
        ]
        pages.append(Page(to_lines(_with_drop_capitals(runs)), top, bottom, []))
    main, *others = [page for page in pages if page.lines] or [Page([], 0, 0, [])]
    return main._replace(across=[line.text for other in others for line in other.lines])


def to_lines(runs: Iterable[Run]) -> list[PrintedLine]:
    """Without those of nothing but glyphs that have no character."""
    rows: list[list[Run]] = []
    y = size = 0.0  # of the last row's largest type
    for run in runs:
        if not rows or abs(run.y - y) >= 0.6 * max(run.size, size):
            rows.append([])
        if not rows[-1] or run.size >= size:
            y, size = run.y, run.size
        rows[-1].append(run)
    lines = (PrintedLine(_with_bullet(*row)) for row in rows)
    return [line for line in lines if line.text.strip("\ufffd ")]


def _with_bullet(first: Run, *rest: Run) -> list[Run]:
    """Word draws the bullet of a list's second level as an "o" in Courier."""
    is_apart = rest and not rest[0].is_monospaced and rest[0].left - first.right > first.size / 2
    if first.text == "o" and first.is_monospaced and is_apart:
        first = first._replace(text="◦")
    return [first, *rest]


def commonest_size(parts: Iterable[Run | PrintedLine]) -> float:
    sizes: dict[float, int] = defaultdict(int)
    for part in parts:
        # A manual can hold more code than prose.
        sizes[part.size] += 1 if part.is_monospaced else len(part.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _with_drop_capitals(runs: list[Run]) -> list[Run]:
    """Join each large initial to the highest line beside it, wherever the two were drawn."""
    for capital in [run for run in runs if _INITIAL.fullmatch(run.text)]:
        beside = [
            run
            for run in runs
            if capital.size > DROP_CAPITAL * run.size
            and abs(run.left - capital.right) < capital.size / 2
            and -capital.size < run.y - capital.y < run.size / 2
        ]
        first = min(beside, key=lambda run: run.y, default=None)
        if first and (len(tail := first.text.split()[0]) == 1 or not tail.istitle()):
            words = " ".join(run.text for run in runs if run is not first).lower()
            text = capital.text + " " * _is_a_word(capital.text[-1], tail, words) + first.text
            joined = first._replace(text=text, left=capital.left)
            runs = [joined if run is first else run for run in runs if run is not capital]
    return runs


def _is_a_word(capital: str, tail: str, words: str) -> bool:
    """ "A crowded", but "After": the other words of the page show how a word can begin."""
    whole = (capital + tail).lower().strip(",.")
    is_known = whole in STOP_WORDS or f" {whole[:4]}" in words
    return capital in "AI" and not is_known and f" {tail[:2].lower()}" in words

"""The pages of text from a PDF or a printer, with their running heads and numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from .blocks import Block
from .lines import is_finished

_EDGE_LINES = 3  # at the top of a page, and at its foot
_EDGE_CHARS = 1000
_LONGEST_HEAD = 150
# Anything on this share of the pages' edges is furniture, wherever those pages are.
_COMMON = 0.4
_SHORTEST_PAGE = 200  # characters, where only the numbers show the pages

_LINE = re.compile(r"\S(?:.*\S)?")
_NUMBER = re.compile(r"(?<![\d.])\d{1,4}(?!\.?\d)")
_PAGE_WORD = r"(?i:page|seite|p[aá]gina|strona|стр\.?|p\.)"
_DASHES = r"[-–—\[\] ]{0,3}"
_PAGE_NUMBER = rf"{_DASHES}({_PAGE_WORD} )?(\d{{1,4}})(?: ?(?:/|of|von|de|sur) ?\d+)?{_DASHES}"
_NUMBER_ALONE = re.compile(rf"{_PAGE_NUMBER}|[ivx]{{1,5}}")
_NUMBER_LINE = re.compile(rf"\n[ \t]{{0,80}}{_PAGE_NUMBER}[ \t]*(?=\n|\Z)")
_DIVISION = re.compile(r"(?i:chapter|section|part|step|lesson|article) \d+\W?")
_CHAPTER_HEAD = re.compile(r"([^\W\d]{5,}) (?:\d+|[A-Z])([.:]) \S")


class _Edge(NamedTuple):
    """A line at the top or foot of a page."""

    page: int
    side: int
    rank: int  # 0 for the outermost
    start: int
    text: str


def find_pages(text: str) -> list[Block]:
    """The pages, and their furniture. A text without form feeds or page numbers has neither."""
    first, turns = (1, [m.end() for m in re.finditer("\f", text)]) if "\f" in text else _turns(text)
    if not turns:
        return []
    bounds = list(pairwise([0, *turns, len(text)]))
    text = text.replace("\f", "\n")
    edges = [edge for page, pair in enumerate(bounds) for edge in _edges(text, page, *pair)]
    pages = sorted({edge.page for edge in edges})
    return [Block("page", *bounds[page], name=str(first + page)) for page in pages] + [
        Block("furniture", edge.start, edge.start + len(edge.text), name="page")
        for edge in _furniture(edges, len(pages))
    ]


def _turns(text: str) -> tuple[int, list[int]]:
    """The first page's number and where each page ends, from numbers on lines of their own."""
    chains: dict[int, list[re.Match[str]]] = {}
    for line in _NUMBER_LINE.finditer(text):
        number = int(line[2])
        chain = chains.get(number - 1)
        if chain and line.start() - chain[-1].end() >= _SHORTEST_PAGE:
            chains[number] = chains.pop(number - 1)
            chain.append(line)
        else:
            chains.setdefault(number, [line])
    chain = max(chains.values(), key=len, default=[])
    # Chapters are numbered in the same way, but do not begin in mid-sentence.
    interrupting = sum(
        text[max(line.start() - 20, 0) : line.start()].rstrip()[-1:].islower() for line in chain
    )
    if len(chain) < 3 or not (chain[0][1] or 3 * interrupting >= len(chain)):
        return 1, []
    return int(chain[0][2]), [line.end() for line in chain]


def _edges(text: str, page: int, start: int, end: int) -> list[_Edge]:
    top = list(_LINE.finditer(text, start, min(start + _EDGE_CHARS, end)))[:_EDGE_LINES]
    foot = list(_LINE.finditer(text, max(end - _EDGE_CHARS, start), end))[: -_EDGE_LINES - 1 : -1]
    return [
        _Edge(page, side, rank, line.start(), line[0])
        for side, lines in enumerate([top, foot])
        for rank, line in enumerate(lines)
    ]


def _furniture(edges: list[_Edge], n_pages: int) -> list[_Edge]:
    """Lines that return from page to page. Each edge is peeled from the outside."""
    edges = [edge for edge in edges if len(edge.text) <= _LONGEST_HEAD]
    pages_with = defaultdict(set)
    for edge in edges:
        for key in _keys(edge):
            pages_with[key].add(edge.page)
    common = max(_COMMON * n_pages, 2)
    shifts = Counter(shift for edge in edges for shift in _shifts(edge)).most_common(1)
    shift = shifts[0][0] if shifts and shifts[0][1] >= common else None
    numbered = {0} | {e.page for e in edges if e.text.isdecimal() and shift in _shifts(e)}

    found: dict[tuple[int, int, int], _Edge] = {}
    for edge in edges:
        page, side, rank, _, text = edge
        outer = found.get((page, side, rank - 1))
        seen = max((pages_with[key] for key in _keys(edge)), key=len)
        is_nearby = any(page + step in seen for step in (-2, -1, 1, 2))
        if _NUMBER_ALONE.fullmatch(text):
            is_outermost = not rank and (shift is None or is_nearby or not text.isdecimal())
            is_furniture = is_outermost or shift in _shifts(edge) or len(seen) >= common
        elif rank and not outer:
            is_furniture = False
        elif is_finished(text) or text[0].islower():
            is_furniture = len(seen) >= max(2 * _COMMON * n_pages, 3)
        else:
            # A chapter's running head is on a few neighbouring pages, or on one with its number.
            is_numbered = (
                page not in numbered and shift in _shifts(edge) and not _DIVISION.match(text)
            )
            is_outermost = not outer or _NUMBER_ALONE.fullmatch(outer.text) is not None
            is_furniture = len(seen) >= common or (is_outermost and (is_nearby or is_numbered))
        if is_furniture:
            found[page, side, rank] = edge
    # The head of a short chapter is seen once, but has the form of the others.
    forms = {_form(edge) for edge in found.values()} - {None}
    heads = [edge for edge in edges if edge.rank < 2 and _form(edge) in forms]
    return list({edge.start: edge for edge in [*found.values(), *heads]}.values())


def _form(edge: _Edge) -> tuple[int, str, str] | None:
    head = _CHAPTER_HEAD.match(edge.text)
    return (edge.side, head[1], head[2]) if head else None


def _keys(edge: _Edge) -> list[tuple[int, str]]:
    """What stays the same from page to page: the text, or that with a number counted back."""
    text = " ".join(edge.text.split())
    numbers = [] if _DIVISION.fullmatch(text) else list(_NUMBER.finditer(text))
    shifted = (f"{text[: n.start()]}#{int(n[0]) - edge.page}{text[n.end() :]}" for n in numbers[:4])
    return [(edge.side, key) for key in (text, *shifted)]


def _shifts(edge: _Edge) -> list[int]:
    """How far a number at either end of the line is ahead of the page's place."""
    words = edge.text.split()
    ends = {words[0], words[-1]}
    return [int(word) - edge.page for word in ends if word.isdecimal() and len(word) < 5]

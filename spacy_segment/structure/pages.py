"""The pages of text from a PDF or a printer, with their running heads and numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from .blocks import Block
from .numbering import DIVISION
from .patterns import is_finished

EDGE_LINES = 3  # at the top of a page, and at its foot
PROBABLE, CERTAIN = 1, 2  # that a line is furniture

_EDGE_CHARS = 1000
_LONGEST_HEAD = 150
# Anything on this share of the pages' edges is furniture, wherever those pages are.
_COMMON = 0.4
_SHORTEST_PAGE = 200  # characters, where only the numbers show the pages

_LINE = re.compile(r"\S(?:.*\S)?")
_NUMBER = re.compile(r"\d(?<![\d.]\d)\d{0,3}(?!\.?\d)")
_ROMAN = re.compile(r"\b[ivx]{1,5}$|^[ivx]{1,5}\b")
_PAGE_WORD = r"(?i:page|seite|p[aá]gina|strona|стр\.?|p\.)"
_DASHES = r"[-–—\[\] ]{0,3}"
_PAGE_NUMBER = rf"{_DASHES}({_PAGE_WORD} )?(\d{{1,4}})(?: ?(?:/|of|von|de|sur) ?\d+)?{_DASHES}"
_NUMBER_ALONE = re.compile(rf"{_PAGE_NUMBER}|[ivx]{{1,5}}")
_NUMBER_LINE = re.compile(rf"\n[ \t]{{0,80}}(?=\D{{0,11}}\d){_PAGE_NUMBER}[ \t]*(?=\n|\Z)")
_LABELLED = re.compile(r"[^\W\d]+ \d+\W?|\d{1,2}\.? [^\W\d]+ \d{4}|[^\W\d]+ \d{1,2}, \d{4}")
_NAMES_PAGE = re.compile(rf"{_PAGE_WORD} ?\d|\d ?(?:/|of|von|de|sur) ?\d|[-–—|\[] ?\d+ ?[-–—|\]]")
_TOTAL = re.compile(r"(?i)[$€£¥]|\b(?:total|summe|eur|usd|gbp|chf)\b")


class Edge(NamedTuple):
    """A line at the top or foot of a page."""

    page: int
    side: int  # 0 for the top
    rank: int  # 0 for the outermost
    text: str
    interrupts: bool  # whether the next line inwards begins with a small letter


def find_pages(text: str) -> list[Block]:
    """The pages, and their furniture. A text without form feeds or page numbers has neither."""
    first, turns = (1, [m.end() for m in re.finditer("\f", text)]) if "\f" in text else _turns(text)
    if not turns:
        return []
    bounds = list(pairwise([0, *turns, len(text)]))
    text = text.replace("\f", "\n")
    found = [edge for page, pair in enumerate(bounds) for edge in _edges(text, page, *pair)]
    pages = sorted({edge.page for edge, _ in found})
    scores = score_edges([edge for edge, _ in found], len(pages))
    furniture = {span for (_, span), score in zip(found, scores, strict=True) if score}
    return [Block("page", *bounds[page], name=str(first + page)) for page in pages] + [
        Block("furniture", *span, name="page") for span in sorted(furniture)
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


def _edges(text: str, page: int, start: int, end: int) -> Iterator[tuple[Edge, tuple[int, int]]]:
    top = _LINE.finditer(text, start, min(start + _EDGE_CHARS, end))
    foot = reversed(list(_LINE.finditer(text, max(end - _EDGE_CHARS, start), end)))
    for side, inward in enumerate([top, foot]):
        lines = list(islice(inward, EDGE_LINES + 1))
        for rank, line in enumerate(lines[:EDGE_LINES]):
            interrupts = any(inner[0][0].islower() for inner in lines[rank + 1 : rank + 2])
            yield Edge(page, side, rank, line[0], interrupts), line.span()


def score_edges(edges: list[Edge], n_pages: int) -> list[int]:
    """For each line, 0, PROBABLE or CERTAIN, by how it recurs. Each side is peeled from outside."""
    keys = [_keys(edge) for edge in edges]
    pages_with = defaultdict(set)
    for edge, own in zip(edges, keys, strict=True):
        for key in own:
            pages_with[key].add(edge.page)
    # "Article 2" can open page 2, but then no sentence runs on past any line of its series.
    running = {key for e, own in zip(edges, keys, strict=True) if e.interrupts for key in own}
    for edge, own in zip(edges, keys, strict=True):
        for key in own[1:] if _may_open_section(edge) else ():
            if key not in running:
                pages_with[key].clear()
    seen_on = [max((pages_with[key] for key in own), key=len) for own in keys]
    common = max(_COMMON * n_pages, 2)
    shifts = list(map(_shifts, edges))
    shift, count = (Counter(chain(*shifts)).most_common(1) or [(0, 0)])[0]
    have_number = [count >= common and shift in own for own in shifts]
    rows = list(zip(edges, seen_on, have_number, strict=True))
    numbered = {0} | {edge.page for edge, seen, has_number in rows if has_number and len(seen) > 1}

    scores: list[int] = []
    found: dict[tuple[int, int, int], str] = {}
    for edge, seen, has_number in rows:
        page, side, rank, text, _ = edge
        outer = found.get((page, side, rank - 1))
        is_nearby = any(page + step in seen for step in (-2, -1, 1, 2))
        if number := _NUMBER_ALONE.fullmatch(text):
            is_certain = (
                has_number or len(seen) >= common or (not rank and (is_nearby or number[1]))
            )
            is_probable = not rank and (count < common or not text.isdecimal())
        elif (rank and not outer) or len(text) > _LONGEST_HEAD or _TOTAL.search(text):
            is_certain = is_probable = False
        elif is_finished(text) or (text[0].islower() and not has_number):
            is_certain, is_probable = len(seen) >= max(2 * _COMMON * n_pages, 2), False
        else:
            # A chapter's running head is on a few neighbouring pages, or on one with its number.
            is_outermost = not outer or _NUMBER_ALONE.fullmatch(outer) is not None
            is_certain = len(seen) >= common or (is_outermost and is_nearby)
            is_probable = is_outermost and has_number and page not in numbered
        scores.append(CERTAIN if is_certain else int(is_probable and not _may_open_section(edge)))
        if scores[-1]:
            found[page, side, rank] = text
    return scores


def _may_open_section(edge: Edge) -> bool:
    """As "Question 2 (5 marks)" or a diary's date can, whose number counts up like a page's."""
    is_inside = _NUMBER.search(edge.text) and not (_shifts(edge) or _NAMES_PAGE.search(edge.text))
    is_labelled = is_inside or _LABELLED.fullmatch(edge.text) or DIVISION.match(edge.text)
    return bool(is_labelled) and not edge.side and not _NUMBER_ALONE.fullmatch(edge.text)


def _keys(edge: Edge) -> list[tuple[int, str]]:
    """What stays the same from page to page: the text, or that with a number counted back."""
    text = _ROMAN.sub("#", " ".join(edge.text.split()))
    numbers = islice(_NUMBER.finditer(text), 4)
    shifted = (f"{text[: n.start()]}#{int(n[0]) - edge.page}{text[n.end() :]}" for n in numbers)
    return [(edge.side, key) for key in (text, *shifted)]


def _shifts(edge: Edge) -> list[int]:
    """How far a number at either end of the line is ahead of the page's place."""
    ends = {edge.text.split(None, 1)[0], edge.text.rsplit(None, 1)[-1]}
    return [int(word) - edge.page for word in ends if word.isdecimal() and len(word) < 5]

"""Running heads, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .words import Line, Page

# Shares of the page's height: where margins can reach, and where small print is always in one.
MARGIN = 0.2
OUTER_MARGIN = 0.075
MOST_ROWS = 3
# In font sizes, between baselines.
SET_APART = 1.6

_NUMBER = re.compile(r"\d+|^[ivxlc]+\b|\b[ivxlc]+$")
_PAGE_NUMBER = re.compile(r"\W*(?:page|p\.|seite|página|pagina)? ?#(?: ?(?:/|of|von|de) ?#)?\W*")


def body_size(lines: list[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        # A manual can hold more code than prose.
        sizes[line.size] += 1 if line.style.is_monospaced else len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_margins(pages: list[Page]) -> list[list[Line]]:
    """The lines of each page, less those at its edge that repeat or count the pages."""
    size = body_size([line for page in pages for line in page.lines])
    rows: dict[int, list[tuple[Line, set]]] = defaultdict(list)
    dropped = set()
    for index, page in enumerate(pages):
        for line in _edge_lines(page):
            # "Chapter 2" stands where "Chapter 1" did.
            if line.size > 1.15 * size:
                continue
            text = line.text.lower()
            pattern = _NUMBER.sub("#", text)
            offsets = {int(n) - index for n in re.findall(r"^\d{1,5}\b|\b\d{1,5}$", text)}
            rows[round(line.y / 3)].append((line, {pattern, *offsets}))
            edge = min(line.y - page.top, page.bottom - line.y) / (page.bottom - page.top or 1)
            if _PAGE_NUMBER.fullmatch(pattern) or (edge < OUTER_MARGIN and line.size < size - 0.5):
                dropped.add(line)
    at_height = Counter(y for page in pages for y in {round(line.y / 3) for line in page.lines})
    for y, row in rows.items():
        counts = Counter(sign for _, signs in row for sign in signs)
        running = [line for line, signs in row if any(counts[sign] > 1 for sign in signs)]
        # The head of a one-page chapter does not repeat, but stands where the others do.
        if len(running) > at_height[y] / 2:
            dropped.update(line for line, _ in row)
        elif len(running) > len(pages) / 3:
            dropped.update(running)
    return [[line for line in page.lines if line not in dropped] for page in pages]


def _edge_lines(page: Page) -> Iterator[Line]:
    """The first and last few lines, where a gap sets them apart."""
    lines = sorted(page.lines, key=lambda line: line.y)
    reach = MARGIN * (page.bottom - page.top)
    for edge, inward in (page.top, lines), (page.bottom, lines[::-1]):
        first, n_rows = 0, 1
        for i, (line, inner) in enumerate(pairwise([*inward, None]), start=1):
            if line is None or abs(line.y - edge) > reach or n_rows > MOST_ROWS:
                break
            gap = reach if inner is None else abs(inner.y - line.y)
            n_rows += gap > 1
            if gap > SET_APART * line.size:
                yield from inward[first:i]
                first = i

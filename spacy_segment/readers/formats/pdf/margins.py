"""What a page holds besides its text. It is dropped only where several signs agree."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ....structure.pages import CERTAIN, EDGE_LINES, Edge, score_edges
from ....structure.patterns import is_finished
from .letters import Run
from .lines import Page, PrintedLine, commonest_size, to_lines

# Shares of the page's height: where margins can reach, and where small print is likely in one.
MARGIN, OUTER_MARGIN = 0.2, 0.075
SET_APART = 1.6  # font sizes, between baselines
FULL_LINE = 30  # characters

Dropped = list[tuple[str, str]]  # texts, each with the reason


class Body(NamedTuple):
    """A page's lines, and what is probably furniture above and below them."""

    lines: list[PrintedLine]
    above: list[str]
    below: list[str]


def without_line_numbers(pages: list[Page], dropped: Dropped) -> list[Page]:
    """Numbers beside the text that count in even steps, while sentences run on past them."""
    beside = [_numbers_beside(page.lines) for page in pages]
    values = [int(run.text) for runs in beside for run in runs]
    steps = [after - before for before, after in pairwise(values)]
    step, count = (Counter(steps).most_common(1) or [(0, 0)])[0]
    if not 0 < step <= 10 or count < max(2, len(steps) / 2):
        return pages
    is_counted = iter(step in pair for pair in pairwise([0, *steps, 0]))
    cleared = []
    for page, runs in zip(pages, beside, strict=True):
        numbers = [run for run in runs if next(is_counted)]
        others = (run for line in page.lines for run in line.runs if run not in numbers)
        cleared.append((page._replace(lines=to_lines(others)) if numbers else page, numbers))
    n_running_on = sum(
        line.text[0].islower() and len(above.cells) == 1 and len(above.text) >= FULL_LINE
        for page, numbers in cleared
        for above, line in pairwise(page.lines)
        if any(abs(number.y - line.y) < 2 for number in numbers)
    )
    has_sentences = any(is_finished(line.text) for page, _ in cleared for line in page.lines)
    if 5 * n_running_on < count or not has_sentences:
        return pages
    dropped += [(" ".join(n.text for n in numbers), "line numbers") for _, numbers in cleared]
    return [page for page, _ in cleared]


def _numbers_beside(lines: list[PrintedLine]) -> list[Run]:
    runs = [run for line in lines for run in line.runs]
    numbers = [run for run in runs if run.text.isdecimal() and len(run.text) < 6]
    full = [run for run in runs if len(run.text) >= FULL_LINE] or runs
    left, right = min((r.left for r in full), default=0), max((r.right for r in full), default=0)
    beside = [run for run in numbers if not run.is_bold and (run.right < left or run.left > right)]
    return beside if all(a.text != b.text for a, b in pairwise(beside)) else []


def without_margins(pages: list[Page], dropped: Dropped) -> list[Body]:
    """A running head recurs, is set apart, and stands at a height where little else does."""
    size = commonest_size(line for page in pages for line in page.lines)
    steps = [b.y - a.y for page in pages for a, b in pairwise(page.lines) if b.y > a.y + 1]
    leading = median(steps) if len(steps) > 2 * len(pages) else 0
    found = [e for i, page in enumerate(pages) for e in _edges(i, page, size, leading)]
    scores = score_edges([edge for edge, _, _ in found], len(pages))
    # In a heading, a number that happens to be the page's is not far from the words.
    scores = [
        CERTAIN if score and len(line.cells) > 1 and not line.is_bold else score
        for (_, line, _), score in zip(found, scores, strict=True)
    ]
    at_height = Counter(y for page in pages for y in {round(line.y / 3) for line in page.lines})
    running = Counter(round(e[1].y / 3) for e, s in zip(found, scores, strict=True) if s == CERTAIN)
    stamps = Counter(text for page in pages for text in set(page.across))

    bodies = [Body(list(page.lines), [], []) for page in pages]
    for (edge, line, is_apart), score in zip(found, scores, strict=True):
        page, body, height = pages[edge.page], bodies[edge.page], round(line.y / 3)
        is_in_row = running[height] > min(at_height[height] / 2, len(pages) / 3)
        reach = min(line.y - page.top, page.bottom - line.y) / (page.bottom - page.top or 1)
        is_placed = is_in_row or (reach < OUTER_MARGIN and line.size < size - 0.5)
        is_text = score < CERTAIN and (line.is_bold or is_finished(line.text))
        if is_apart and is_in_row and score and not is_text:
            dropped.append((edge.text, "running head or page number"))
        elif is_apart and not is_text and (is_placed or line.text.isdecimal()):
            (body.below if edge.side else body.above).append(line.text)
        else:
            continue
        body.lines.remove(line)
    for page, body in zip(pages, bodies, strict=True):
        for text in page.across:
            if stamps[text] > max(len(pages) / 2, 1):
                dropped.append((text, "watermark"))
            else:
                body.below.append(text)
    return bodies


def _edges(
    index: int, page: Page, size: float, leading: float
) -> Iterator[tuple[Edge, PrintedLine, bool]]:
    """The first and last few lines that are not large, and whether each is set apart."""
    lines = sorted(page.lines, key=lambda line: line.y)
    rows = [list(row) for _, row in groupby(lines, key=lambda line: round(line.y))]
    for side, (limit, inward) in enumerate([(page.top, rows), (page.bottom, rows[::-1])]):
        reach = MARGIN * (page.bottom - page.top)
        outer = [row for row in inward[:EDGE_LINES] if abs(row[0].y - limit) < reach]
        gaps = [abs(b[0].y - a[0].y) for a, b in pairwise(inward[: len(outer) + 1])] + [reach]
        for rank, row in enumerate(outer):
            interrupts = any(below[0].text[0].islower() for below in inward[rank + 1 : rank + 2])
            for line in row:
                least = max(SET_APART * line.size, 1.2 * leading * (line.size >= size))
                if line.size <= 1.15 * size:
                    edge = Edge(index, side, rank, " ".join(line.cells), interrupts)
                    yield edge, line, max(gaps[rank : len(outer)]) > least

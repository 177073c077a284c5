"""Reading order. The order of drawing is kept, except that a column is finished before the next."""

from bisect import bisect
from collections import Counter
from itertools import accumulate, pairwise

from .lines import PrintedLine

# In font sizes. A justified line's spaces are seldom as wide.
NARROWEST_GUTTER = 0.85
# Each column has this many lines of prose, unlike the columns of a table.
FEWEST_LINES = 3
SHORTEST_PROSE = 18


def in_reading_order(lines: list[PrintedLine]) -> list[PrintedLine]:
    ordered = []
    for number, column in enumerate(_columns(lines)):
        left, right = _edges(column)
        for line in column:
            line.column, line.column_left, line.column_right = number, left, right
        ordered += column
    return ordered


def _columns(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    if (gutter := _find_gutter(lines)) is None:
        return [lines] if lines else []
    sides: list[tuple[int, PrintedLine]] = []
    for line in lines:
        pieces = line.divide(NARROWEST_GUTTER)
        if any(piece.left < gutter < piece.right for piece in pieces):
            sides.append((2, line))
            continue
        for side in 0, 1:
            if runs := [run for run in line.runs if (run.left >= gutter) == side]:
                sides.append((side, PrintedLine(runs)))
    # A line across the gutter, such as a title or a wide caption, ends the columns above it.
    across = sorted(line.y for side, line in sides if side == 2)
    groups: dict[tuple[int, int], list[PrintedLine]] = {}
    for side, line in sides:
        band = bisect(across, line.y - 1)
        groups.setdefault((band, side), []).append(line)
    columns: list[list[PrintedLine]] = []
    was_across = False
    for (band, side), group in sorted(groups.items()):
        # The short last line of a wide paragraph is no column.
        is_across = side == 2 or (side == 0 and (band, 1) not in groups)
        if was_across and side == 0 and not is_across and _follows(columns[-1][-1], group[0]):
            columns[-1].append(group.pop(0))
        if is_across and was_across:
            columns[-1] += group
        elif group:
            columns += [group] if is_across else _columns(group)
        was_across = is_across
    return columns


def _follows(above: PrintedLine, line: PrintedLine) -> bool:
    is_alike = (above.size, above.is_bold) == (line.size, line.is_bold)
    return is_alike and 0 < line.y - above.y < 1.4 * line.size


def _find_gutter(lines: list[PrintedLine]) -> float | None:
    """The first x that few lines cross, with full lines of prose side by side around it."""
    pieces = [piece for line in lines for piece in line.divide(NARROWEST_GUTTER)]
    prose = [p for p in pieces if len(p.text) >= SHORTEST_PROSE and not p.is_monospaced]
    if len(prose) < 2 * FEWEST_LINES:
        return None
    left, right = min(p.left for p in prose), max(p.right for p in prose)
    edges = sorted([(p.left, 1) for p in prose] + [(p.right, -1) for p in prose])
    crossing = accumulate(step for _, step in edges)
    width = right - left
    gaps = [
        (count, start - end, end - min(2, (end - start) / 2))
        for count, ((start, _), (end, _)) in zip(crossing, pairwise(edges), strict=False)
        if left + width / 4 < end < left + 0.6 * width and end > start
    ]
    if not gaps:
        return None
    # The middle of the gap, since the numbers of a list hang into it.
    _, negative_width, end = min(gaps)
    gutter = end + max(negative_width / 2, -6) + 1
    first = [p for p in prose if p.right <= gutter and p.right - p.left > 0.7 * (gutter - left)]
    second = [p for p in prose if p.left >= gutter and p.right - p.left > 0.6 * (gutter - left)]
    if len(first) < FEWEST_LINES or len(second) < FEWEST_LINES:
        return None
    tops, bottoms = ([end(p.y for p in side) for side in (first, second)] for end in (min, max))
    return gutter if max(tops) < min(bottoms) else None


def _edges(column: list[PrintedLine]) -> tuple[float, float]:
    """Where most lines end if they are justified, since a few stick out. Or else the furthest."""
    ((common, count),) = Counter(round(line.right) for line in column).most_common(1)
    furthest = max(line.right for line in column)
    is_justified = count >= max(3, len(column) / 4) and furthest - common < 0.15 * furthest
    return min(line.left for line in column), common if is_justified else furthest

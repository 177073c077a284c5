"""What Word and HTML share: lines, tables, bold headings, and the Document made of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...structure import Block
from ...structure.patterns import gap_between
from ..document import CELL_SEPARATOR, Document, Part, count_left_out, join_parts
from .notation import NOTE_MARK, flatten

# Stands for a line break until those of the source have become spaces.
BREAK = "\u2028"
# The kind of a paragraph that is bold throughout, until it is known whether those are headings.
BOLD = "bold"
LONGEST_BOLD_HEADING = 100
LONGEST_HEADING = 250
# A table with more paragraphs than this in one cell only lays out the page.
MOST_IN_CELL = 5
WIDEST_CELL = 100

_SPACES = re.compile(r"[ \t\r\n\f\xa0]{2,}|[\t\r\n\f\xa0]")
_NUMBERED = re.compile(r"\(?\d+[.)] ")
_NOTE_MARK = re.compile(f"{NOTE_MARK[0]}[^{NOTE_MARK}]*{NOTE_MARK[1]}")


class Cell(NamedTuple):
    parts: list[Part]
    n_columns: int = 1
    n_rows: int = 1


def to_paragraphs(text: str) -> list[str]:
    """Text as it is shown: with single spaces, a new line for a `BREAK`, and divided at two."""

    def gap(space: re.Match[str]) -> str:
        start, end = space.span()
        above, below = space.string[start - 1 : start], space.string[end : end + 1]
        return gap_between(above, below) if "\n" in space[0] else " "

    if text.isascii():
        text = " ".join(text.split())
        return [text] if text else []
    lines = "\n".join(map(str.strip, _SPACES.sub(gap, flatten(text)).split(BREAK)))
    return list(filter(None, map(str.strip, lines.split("\n\n"))))


def to_code(text: str) -> str:
    return flatten(text).replace(BREAK, "\n").strip("\n").rstrip()


def one_line(parts: Iterable[Part]) -> str:
    return " ".join(part.text for part in parts).replace("\n", " ")


def to_table(rows: list[list[Cell]]) -> Part | None:
    """A line for each row, with each value under its column. None if it only lays out the page."""
    cells = [cell.parts for row in rows for cell in row]
    has_columns = len(rows) > 1 and any(sum(bool(c.parts) for c in row) > 1 for row in rows)
    has_blocks = any(part.kind in ("heading", "table", "code") for cell in cells for part in cell)
    if not has_columns or has_blocks or max(map(len, cells)) > MOST_IN_CELL:
        return None
    grid: list[dict[int, str]] = []
    free_from: dict[int, int] = {}  # for each column, the first row that no cell above reaches
    for y, row in enumerate(rows):
        grid.append({})
        x = 0
        for parts, n_columns, n_rows in row:
            while free_from.get(x, 0) > y:
                x += 1
            if parts:
                grid[y][x] = one_line(parts)
            end = x + min(max(n_columns, 1), WIDEST_CELL)
            free_from.update(dict.fromkeys(range(x, end), y + n_rows))
            x = end
    columns = sorted({x for values in grid for x in values})
    lines = (
        [row.get(x, "") for x in columns[: columns.index(max(row)) + 1]] for row in grid if row
    )
    return Part("table", "\n".join(CELL_SEPARATOR.join(line).strip() for line in lines))


def to_document(parts: list[Part], dropped: Iterable[tuple[str, str]]) -> Document:
    document = join_parts(_with_bold_headings(parts))
    text = str(document.content)
    marks = [Block("furniture", *mark.span(), name="note") for mark in _NOTE_MARK.finditer(text)]
    return document._replace(
        content=_bracketed(text),
        blocks=[*document.blocks, *marks],
        left_out=count_left_out((_bracketed(text), reason) for text, reason in dropped),
    )


def _bracketed(text: str) -> str:
    return text.replace(NOTE_MARK[0], "[").replace(NOTE_MARK[1], "]")


def _with_bold_headings(parts: list[Part]) -> list[Part]:
    """People who use no heading styles make their headings bold."""
    depths = [part.depth for part in parts if part.kind == "heading"]
    bold = [i for i, part in enumerate(parts) if part.kind == BOLD]
    titles = {i for i in bold if i + 1 < len(parts) and _could_be_heading(parts[i].text)}
    are_headings = len(depths) <= 1 and len(titles) < len(parts) / 2 + 1
    for i in bold:
        _, text, depth, _ = parts[i]
        if are_headings and i in titles:
            parts[i] = Part("heading", text, sum(depths) + max(depth, 1))
        else:
            parts[i] = Part("list_item" if depth else "paragraph", text, depth)
    return parts


def _could_be_heading(text: str) -> bool:
    if "\n" in text or not any(map(str.isalpha, text)):
        return False
    if text[-1] in "?？" or _NUMBERED.match(text):
        return len(text) <= LONGEST_HEADING
    return len(text) <= LONGEST_BOLD_HEADING and text[-1] not in ".,;!"

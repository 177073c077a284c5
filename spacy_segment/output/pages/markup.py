"""Which characters of a block are marks to hide, and which are emphasis, code or links.

The page cuts and marks the text by its offsets, so markup is never turned into HTML. It is
described as runs: (start, end, style).
"""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

Run = tuple[int, int, str]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_PARSER.disable(["entity", "text_join"])
_STYLES = {"strong": "strong", "em": "em", "s": "s", "a": "link", "img": "link", "code": "code"}
_INLINE_MARK = re.compile(r"[*_`\[\\~]")
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]\n]+\]:.+", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^(?: {0,3}>)+", re.MULTILINE)
_LINE = re.compile(".+")
_CELL_EDGE = re.compile(r"(?<!\\)\||\t")
_RULED_ROW = re.compile(r"[-=:+|\s]*")


class Markdown:
    """The inline markup of one text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.links: dict[str, Any] = {}
        _PARSER.parse("\n\n".join(_DEFINITION.findall(text)), self.links)

    def runs(self, start: int, end: int) -> list[Run]:
        quotes = hide(_QUOTE_MARK, self.text, start, end)
        if not _INLINE_MARK.search(self.text, start, end):
            return quotes
        source = self.text[start:end].replace("\n", " ")
        runs, position = [], 0
        # The parser gives no offsets, so each piece that it shows is looked up in the source.
        for piece, styles in _pieces(_PARSER.parseInline(source, self.links)[0].children or []):
            if (found := source.find(piece, position)) < 0:
                return quotes
            runs.append((position, found, "hidden"))
            position = found + len(piece)
            runs += [(found, position, style) for style in styles]
        runs.append((position, len(source), "hidden"))
        return quotes + [(start + i, start + j, style) for i, j, style in runs if i < j]


def _pieces(tokens: list[Any], outer: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str]]]:
    styles = list(outer)
    for token in tokens:
        own = [_STYLES[token.tag]] if token.tag in _STYLES else []
        if token.nesting > 0:
            styles += own
        elif token.nesting < 0:
            styles.pop()
        elif token.children:
            yield from _pieces(token.children, (*styles, *own))
        elif token.content:
            yield token.content, styles + own


def hide(marks: re.Pattern[str], text: str, start: int, end: int) -> list[Run]:
    found = marks.finditer(text[start:end])
    return [(start + mark.start(), start + mark.end(), "hidden") for mark in found]


def split_table(text: str, start: int, end: int) -> list[list[tuple[int, int]]]:
    """The start and end of each cell, by row; none unless bars or tabs divide most rows."""
    rows = []
    for line in _LINE.finditer(text, start, end):
        if _RULED_ROW.fullmatch(line[0]):
            continue
        edges = [edge.start() for edge in _CELL_EDGE.finditer(text, *line.span())]
        cells = list(
            zip([line.start(), *(i + 1 for i in edges)], [*edges, line.end()], strict=True)
        )
        first = line[0].lstrip(" >").startswith("|")
        last = line[0].rstrip(" ").endswith("|") and not text[slice(*cells[-1])].strip()
        rows.append(cells[first : len(cells) - last])
    return rows if 2 * sum(len(row) > 1 for row in rows) > len(rows) else []

"""The lines of a text that hold content, and what lies between them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

_FULL_LINE = 50  # characters


@dataclass(slots=True)
class Line:
    start: int  # both ends include the line's furniture
    end: int
    text: str  # without it
    indent: int
    opens: bool  # a paragraph, as after a blank line
    must_open: bool = False  # as after a heading, even where blank lines mean nothing
    turns_page: bool = False  # which hides whether there was a blank line
    speaker: str = ""  # if it opens a turn


def body_indent(lines: Iterable[Line]) -> int:
    """The indent that nearly all full lines have at least, as in a manual page."""
    indents = sorted([line.indent for line in lines if len(line.text) >= _FULL_LINE])
    return indents[len(indents) // 5] if len(indents) >= 4 else 0


def find_lines(text: str, content: str, openings: list[int], page_turns: list[int]) -> list[Line]:
    """`content` is the text with its furniture blank. A paragraph opens at each of `openings`."""
    lines: list[Line] = []
    offset, opens = 0, True
    wholes = text.split("\n")
    for whole, part in zip(wholes, wholes if content is text else content.split("\n"), strict=True):
        if words := part.strip():
            margin = len(whole) - len(whole.lstrip())
            indent = margin and len(whole[:margin].expandtabs())
            lines.append(Line(offset + margin, offset + len(whole.rstrip()), words, indent, opens))
            opens = False
        elif not whole.strip("> \t\xa0"):
            opens = True
        offset += len(whole) + 1
    for _, line in lines_at(lines, page_turns):
        line.opens, line.turns_page = line is lines[0], True
    for _, line in lines_at(lines, openings):
        line.opens = line.must_open = True
    return lines


def lines_at(lines: list[Line], chars: list[int]) -> list[tuple[int, Line]]:
    """Each character's index, with the line that holds or follows it."""
    ends = [line.end for line in lines] if chars else []
    found = (bisect_right(ends, char) for char in chars)
    return [(i, lines[place]) for i, place in enumerate(found) if place < len(lines)]

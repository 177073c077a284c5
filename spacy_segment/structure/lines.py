"""The lines of a text that hold content, and what lies between them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from .blocks import Block

_FULL_LINE = 50  # characters


class Gap(Enum):
    LINE_END = 0
    BLANK = 1  # a blank line, or anything else after which a block must start
    PAGE_TURN = 2  # which hides whether there was a blank line


@dataclass(slots=True)
class Line:
    start: int  # both ends include the line's furniture
    end: int
    text: str  # without it
    text_start: int
    indent: int
    gap: Gap  # above it
    follows_block: bool  # such as a heading or code
    speaker: str = ""  # if it opens a turn


def body_indent(lines: Iterable[Line]) -> int:
    """The indent that nearly all full lines have at least, as in a manual page."""
    indents = sorted(line.indent for line in lines if len(line.text) >= _FULL_LINE)
    return indents[len(indents) // 5] if len(indents) >= 4 else 0


def find_lines(text: str, content: str, taken: list[Block], page_turns: list[int]) -> list[Line]:
    """In `text` the `taken` blocks are blank, and in `content` the furniture is too."""
    lines: list[Line] = []
    taken_starts = sorted(block.start_char for block in taken)
    offset, gap = 0, Gap.BLANK
    wholes = text.split("\n")
    for whole, part in zip(wholes, wholes if content is text else content.split("\n"), strict=True):
        if opened := part.lstrip("> \t").lstrip():
            start = offset + len(whole) - len(whole.lstrip())
            end = offset + len(whole.rstrip())
            above = lines[-1].start if lines else start
            follows_block = _any_between(taken_starts, above, start)
            if follows_block:
                gap = Gap.BLANK
            elif _any_between(page_turns, above, start):
                gap = Gap.PAGE_TURN
            text_start = offset + len(part) - len(opened)
            indent = len(whole[: start - offset].expandtabs())
            lines.append(Line(start, end, opened.rstrip(), text_start, indent, gap, follows_block))
            gap = Gap.LINE_END
        elif not whole.strip("> \t\xa0"):
            gap = Gap.BLANK
        offset += len(whole) + 1
    return lines


def _any_between(positions: list[int], low: int, high: int) -> bool:
    return bool(positions) and bisect_right(positions, low) < bisect_right(positions, high)

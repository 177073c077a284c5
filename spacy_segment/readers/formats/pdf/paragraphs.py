"""From lines in reading order to paragraphs, list items, code and tables."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from ....structure.patterns import BULLET, CAPTION, gap_between, has_leaders, is_finished
from .columns import SHORTEST_PROSE
from .lines import PrintedLine, commonest_size
from .margins import Body

# In font sizes: an indent, and what a paragraph adds to the leading.
INDENT, PARAGRAPH_GAP = 0.7, 0.2
# How many footnotes, captions and labels can stand between the halves of a paragraph.
MOST_ASIDES = 12

# A symbol font's bullet often has no character. Before a number, a dash is a minus.
PRINTED_BULLET = re.compile(rf"(?![-–+] [\d$€£])(?:{BULLET.pattern}|[·\ufffd] ?|– )(?=.)")
_NUMBERED = re.compile(r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\[\d{1,3}\]) ")
_SECTION = re.compile(r"(?:[A-Z]\.)?\d")


@dataclass
class PrintedBlock:
    kind: str
    is_set_apart: bool
    lines: list[PrintedLine] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)  # the index of each line's page


class Typography:
    """How a document sets its ordinary text."""

    def __init__(self, lines: list[PrintedLine]) -> None:
        self.size = commonest_size(lines)
        steps: dict[float, Counter[float]] = defaultdict(Counter)
        for above, line in pairwise(lines):
            step = round((line.y - above.y) * 2) / 2
            is_next = above.size == line.size and 0.8 < step / line.size < 2.6
            if is_next and not has_room(above, line):
                steps[line.size][step] += 1
        # The closest spacing that is common, since short paragraphs make the wider one common too.
        self.leading = {
            size: min(step for step, n in counts.items() if n >= max(counts.values()) / 3)
            for size, counts in steps.items()
            if counts.total() > 2
        }
        room = [a.column_right - a.right for a, line in pairwise(lines) if line.text[0].islower()]
        self.is_justified = sum(abs(width) < 1.5 for width in room) > 0.7 * len(room)
        self.is_typed = sum(line.is_monospaced for line in lines) > 0.9 * len(lines)
        body = [line.is_bold for line in lines if line.size == self.size]
        self.is_bold = 2 * sum(body) > len(body)

    def kind_of(self, line: PrintedLine) -> str:
        if line.is_monospaced and not self.is_typed:
            return "code"
        if PRINTED_BULLET.match(line.text):
            return "list_item"
        cells = line.cells if line.gaps else ()
        is_numbered = line.text[0].isdigit() or _NUMBERED.match(line.text)
        is_labelled = len(cells) == 2 and len(cells[0]) <= 8 and is_numbered
        is_row = (len(cells) > 1 and not is_labelled) or has_leaders(line.text)
        return "table" if is_row else "paragraph"

    def is_spaced(self, above: PrintedLine, line: PrintedLine) -> bool:
        usual = self.leading.get(self.size, 1.3 * self.size) / self.size
        leading = self.leading.get(line.size, max(usual, 1.35) * line.size)
        return not 0 <= line.y - above.y <= leading + PARAGRAPH_GAP * line.size


def find_printed_blocks(pages: list[Body], typography: Typography) -> list[PrintedBlock]:
    blocks: list[PrintedBlock] = []
    current = None
    for index, page in enumerate(pages):
        for line in page.lines:
            kind, last = typography.kind_of(line), current
            if current is None or not _continues(current, line, kind, index, typography):
                current = _interrupted(blocks, line, kind, index, typography)
            if current is None:
                is_numbered = kind == "paragraph" and _NUMBERED.match(line.text)
                is_set_apart = last is None or typography.is_spaced(last.lines[-1], line)
                current = PrintedBlock("list_item" if is_numbered else kind, is_set_apart)
                blocks.append(current)
            current.lines.append(line)
            current.pages.append(index)
    for block in blocks:
        if block.kind == "table" and len(block.lines) == 1:
            block.kind = "paragraph"
    return blocks


def _continues(
    block: PrintedBlock, line: PrintedLine, kind: str, page: int, typography: Typography
) -> bool:
    above = block.lines[-1]
    is_turn = (page, line.column) != (block.pages[-1], above.column)
    if block.kind == kind and kind in ("code", "table"):
        farthest = 4.5 if len(line.cells) == len(above.cells) > 2 else 2.6
        return is_turn or 0 < line.y - above.y < farthest * line.size
    is_closed = is_finished(above.text)
    is_short = has_room(above, line) and (is_closed or not _is_flush(block.lines))
    runs_on = not is_short and not is_closed
    is_wrapped_dash = runs_on and line.text[0] in "-+–*\ufffd" and block.kind != kind
    if kind == "list_item" and not is_wrapped_dash:
        return False
    if block.kind == "code" or (kind in ("code", "table") and not runs_on):
        return False
    if abs(line.size - above.size) > 0.5 and not (runs_on and kind == "code"):
        return False
    if not is_turn and typography.is_spaced(above, line):
        return False
    if line.is_bold != above.is_bold and (is_turn or not runs_on):
        return False
    is_divided = above.text[-1] == "-" and above.text[-2:-1].isalpha()
    if is_divided or (runs_on and line.text[0].islower()):
        return True
    if _NUMBERED.match(line.text) and (is_short or (is_closed and block.kind != kind)):
        return False
    # A heading is broken where it looks best.
    if line.size > 1.15 * typography.size:
        return not is_turn and not (_SECTION.match(line.text) and is_short)
    indent = (line.left - line.column_left) - (above.left - above.column_left)
    is_hanging = len(block.lines) == 1 and not is_short and not is_turn
    if indent > INDENT * line.size and is_closed and not is_hanging:
        return False
    if indent < -INDENT * line.size and is_closed and len(block.lines) > 1 and not is_turn:
        return False
    if typography.is_justified and is_closed:
        return above.column_right - above.right < 1.5
    return not is_short or (line.text[0].islower() and not is_closed and not is_turn)


def _interrupted(
    blocks: list[PrintedBlock], line: PrintedLine, kind: str, page: int, typography: Typography
) -> PrintedBlock | None:
    """The paragraph that this line takes up again, after footnotes or a figure."""
    is_prose = kind == "paragraph" and line.size == typography.size
    for block in blocks[: -MOST_ASIDES - 2 : -1] if is_prose else ():
        above, caption = block.lines[-1], CAPTION.match(block.lines[0].text)
        if above.size >= typography.size and not (caption and caption["stop"]):
            is_open = block.kind == "paragraph" and not is_finished(above.text)
            is_turn = (page, line.column) != (block.pages[-1], above.column)
            fits = is_open and is_turn and _continues(block, line, "paragraph", page, typography)
            return block if fits else None
    return None


def has_room(above: PrintedLine, line: PrintedLine) -> bool:
    """Whether the line's first word would have fitted on the line above."""
    room = above.column_right - above.right - line.size
    return room > line.runs[0].first_width or (
        room > line.size and not gap_between(above.text, line.text)
    )


def _is_flush(lines: list[PrintedLine]) -> bool:
    """Justified lines show their own edge, where code beside them has hidden the column's."""
    is_long = len(lines[-1].text) >= SHORTEST_PROSE
    return is_long and len(lines) > 1 and abs(lines[-2].right - lines[-1].right) < 1

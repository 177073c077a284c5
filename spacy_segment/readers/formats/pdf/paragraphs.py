"""From lines in reading order to paragraphs, list items, code, tables and pages."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ....structure import Block
from ...document import Document, Part, gap_between, heads_nothing, join_parts
from ..elements import CELL_SEPARATOR
from .columns import SHORTEST_PROSE
from .headings import Bookmark, find_depths
from .hyphens import Hyphens
from .margins import body_size
from .words import DIVISION, Line

# In font sizes: the space between two cells, an indent, and what a paragraph adds to the leading.
CELL_GAP = 1.8
INDENT = 0.7
PARAGRAPH_GAP = 0.2
# How many footnotes, captions and labels can stand between the halves of a paragraph.
MOST_ASIDES = 12

_BULLET = re.compile(r"[•◦▪▫‣●○■□∙·\uf0a7\uf0b7\ufffd] ?|[-–*] ")
_NUMBERED = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|\[\d{1,3}\]) ")
_SECTION = re.compile(r"(?:[A-Z]\.)?\d")
_FINISHED = re.compile(r"[.!?:。！？：][\"'”’)\]]*\d{0,2}$")
_CHAPTER = re.compile(
    r"(?i:chapter|part|appendix|kapitel|chapitre|capítulo) (?:\d+|[A-Z]|[IVXL]+)|ONE|TWO|THREE|FOUR"
    r"|FIVE|(?:SIX|SEVEN|NINE)(?:TEEN)?|EIGHT(?:EEN)?|TEN|ELEVEN|TWELVE|(?:THIR|FOUR|FIF)TEEN"
)
_CAPTION = re.compile(r"(?i:fig(?:ure|\.)|table|listing) [\dIVX]+[.:]")


@dataclass
class _Paragraph:
    kind: str
    lines: list[Line]
    pages: list[int]  # the index of each line's page


def to_document(pages: list[list[Line]], bookmarks: list[Bookmark]) -> Document:
    pages = [[line for line in page if line.text.strip("\ufffd ")] for page in pages]
    habits = _Habits(pages)
    paragraphs = _find_paragraphs(pages, habits)
    depths = find_depths(
        [(p.pages[0], p.kind, p.lines) for p in paragraphs], habits.size, bookmarks
    )
    parts, starts = [], []
    for paragraph, depth in _with_chapter_numbers(paragraphs, depths):
        kind = "heading" if depth else paragraph.kind
        pieces = _pieces(kind, paragraph.lines, habits.hyphens)
        parts.append(Part(kind, "".join(pieces), depth or int(kind == "list_item")))
        starts.append(zip(paragraph.pages, accumulate(map(len, pieces), initial=0), strict=False))
    kept = [i for i in range(len(parts)) if not heads_nothing(parts, i)]
    document = join_parts(parts[i] for i in kept)
    page_starts: dict[int, int] = {}
    for i, block in zip(kept, document.blocks, strict=True):
        for page, offset in starts[i]:
            # A footnote that waited for its paragraph to end does not turn the page back.
            if not page_starts or page > next(reversed(page_starts)):
                page_starts[page] = block.start_char + offset
    bounds = pairwise([*page_starts.values(), len(document.content)])
    numbered = (
        Block("page", *b, name=str(i + 1)) for i, b in zip(page_starts, bounds, strict=True)
    )
    return document._replace(blocks=[*document.blocks, *numbered])


def _with_chapter_numbers(
    paragraphs: list[_Paragraph], depths: list[int]
) -> list[tuple[_Paragraph, int]]:
    """A line such as "Chapter 2" is part of the heading under it."""
    joined: list[tuple[_Paragraph, int]] = []
    for paragraph, depth in zip(paragraphs, depths, strict=True):
        above = joined[-1][0] if joined else paragraph
        is_beside = depth and joined and above.pages == paragraph.pages[:1]
        if is_beside and _CHAPTER.fullmatch(above.lines[0].text):
            lines, pages = above.lines + paragraph.lines, above.pages + paragraph.pages
            paragraph, depth = (
                _Paragraph("heading", lines, pages),
                min(depth, joined.pop()[1] or depth),
            )
        joined.append((paragraph, depth))
    return joined


class _Habits:
    """How this document sets its ordinary text."""

    def __init__(self, pages: list[list[Line]]) -> None:
        lines = [line for page in pages for line in page]
        self.size = body_size(lines)
        steps: dict[float, Counter[float]] = defaultdict(Counter)
        for above, line in pairwise(lines):
            step = round((line.y - above.y) * 2) / 2
            if (
                above.size == line.size
                and 0.8 < step / line.size < 2.6
                and not _has_room(above, line)
            ):
                steps[line.size][step] += 1
        # The closest spacing that is common, since short paragraphs make the wider one common too.
        self.leading = {
            size: min(step for step, n in counts.items() if n >= max(counts.values()) / 3)
            for size, counts in steps.items()
            if counts.total() > 2
        }
        wrapped = [above for above, line in pairwise(lines) if line.text[0].islower()]
        self.is_justified = sum(abs(x.column_right - x.right) < 1.5 for x in wrapped) > 0.7 * len(
            wrapped
        )
        self.is_typed = sum(line.style.is_monospaced for line in lines) > 0.9 * len(lines)
        self.hyphens = Hyphens([line.text for line in lines])

    def kind_of(self, line: Line) -> str:
        if line.style.is_monospaced and not self.is_typed:
            return "code"
        if _BULLET.match(line.text) and len(line.words) > 1:
            return "list_item"
        cells = _cells(line)
        is_labelled = len(cells) == 2 and len(cells[0]) <= 8 and cells[0][0].isdigit()
        return "table" if len(cells) > 1 and not is_labelled else "paragraph"

    def is_spaced(self, above: Line, line: Line) -> bool:
        usual = self.leading.get(self.size, 1.3 * self.size) / self.size
        leading = self.leading.get(line.size, max(usual, 1.35) * line.size)
        return line.y - above.y > leading + PARAGRAPH_GAP * line.size


def _find_paragraphs(pages: list[list[Line]], habits: _Habits) -> list[_Paragraph]:
    paragraphs: list[_Paragraph] = []
    current = None
    for index, page in enumerate(pages):
        for line in page:
            kind = habits.kind_of(line)
            if current is None or not _continues(current, line, kind, index, habits):
                current = (
                    _interrupted(paragraphs, line, index, habits) if kind == "paragraph" else None
                )
            if current is None:
                is_numbered = kind == "paragraph" and _NUMBERED.match(line.text)
                current = _Paragraph("list_item" if is_numbered else kind, [], [])
                paragraphs.append(current)
            current.lines.append(line)
            current.pages.append(index)
    for paragraph in paragraphs:
        if paragraph.kind == "table" and len(paragraph.lines) == 1:
            paragraph.kind = "paragraph"
    return paragraphs


def _continues(paragraph: _Paragraph, line: Line, kind: str, page: int, habits: _Habits) -> bool:
    above = paragraph.lines[-1]
    is_turn = (page, line.column) != (paragraph.pages[-1], above.column)
    if paragraph.kind == kind and kind in ("code", "table"):
        return is_turn or 0 < line.y - above.y < 2.6 * line.size
    is_finished = bool(_FINISHED.search(above.text[-8:]))
    has_room = _has_room(above, line) and (is_finished or not _is_flush(paragraph.lines))
    runs_on = not has_room and not is_finished
    if kind == "list_item" and not (
        runs_on and line.text[0] in "-–*\ufffd" and paragraph.kind != kind
    ):
        return False
    if paragraph.kind == "code" or (kind in ("code", "table") and not runs_on):
        return False
    if abs(line.size - above.size) > 0.5 and not (runs_on and kind == "code"):
        return False
    if not is_turn and (line.y < above.y or habits.is_spaced(above, line)):
        return False
    if line.style.is_bold != above.style.is_bold and (is_turn or not runs_on):
        return False
    if above.text.endswith(DIVISION) or (line.text[0].islower() and runs_on):
        return True
    if _NUMBERED.match(line.text) and (has_room or (is_finished and paragraph.kind != kind)):
        return False
    # A heading is broken where it looks best.
    if line.size > 1.15 * habits.size:
        return not is_turn and not (_SECTION.match(line.text) and has_room)
    indent = (line.left - line.column_left) - (above.left - above.column_left)
    is_hanging = len(paragraph.lines) == 1 and not has_room and not is_turn
    if indent > INDENT * line.size and is_finished and not is_hanging:
        return False
    if indent < -INDENT * line.size and is_finished and len(paragraph.lines) > 1 and not is_turn:
        return False
    if habits.is_justified and is_finished:
        return above.column_right - above.right < 1.5
    return not has_room or (line.text[0].islower() and not is_finished and not is_turn)


def _interrupted(
    paragraphs: list[_Paragraph], line: Line, page: int, habits: _Habits
) -> _Paragraph | None:
    """The paragraph that this line takes up again, after footnotes or a figure."""
    if line.size != habits.size:
        return None
    for skipped, paragraph in enumerate(paragraphs[: -MOST_ASIDES - 2 : -1]):
        above = paragraph.lines[-1]
        if above.size >= habits.size and not _CAPTION.match(paragraph.lines[0].text):
            is_open = (
                skipped and paragraph.kind == "paragraph" and not _FINISHED.search(above.text[-8:])
            )
            is_turn = (page, line.column) != (paragraph.pages[-1], above.column)
            fits = is_open and is_turn and _continues(paragraph, line, "paragraph", page, habits)
            return paragraph if fits else None
    return None


def _has_room(above: Line, line: Line) -> bool:
    """Whether the line's first word would have fitted on the line above."""
    word = line.words[0]
    width = word.right - word.left if gap_between(above.text, line.text) else line.size
    return above.column_right - above.right > width + line.size


def _is_flush(lines: list[Line]) -> bool:
    """Justified lines show their own edge, where code beside them has hidden the column's."""
    is_long = len(lines[-1].text) >= SHORTEST_PROSE
    return is_long and len(lines) > 1 and abs(lines[-2].right - lines[-1].right) < 1


def _cells(line: Line) -> list[str]:
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(line.words)]
    # A justified line with few words has wide gaps too, but all alike.
    is_stretched = len(gaps) > 2 and max(gaps) < min(1.1 * min(gaps), 4 * line.size)
    cuts = [i for i, gap in enumerate(gaps, 1) if gap > CELL_GAP * line.size and not is_stretched]
    return [" ".join(word.text for word in line.words[a:b]) for a, b in pairwise([0, *cuts, None])]


def _wraps_last_cell(above: Line, line: Line) -> bool:
    return len(_cells(line)) == 1 and line.left > above.left - 1 and not _has_room(above, line)


def _pieces(kind: str, lines: list[Line], hyphens: Hyphens) -> list[str]:
    """The text of each line, with whatever joins it to the next."""
    if kind in ("code", "table"):
        left = min(line.left for line in lines)
        texts = [
            CELL_SEPARATOR.join(_cells(line))
            if kind == "table"
            else " " * min(round((line.left - left) / (0.55 * line.size)), 40) + line.text
            for line in lines
        ]
        pieces = [
            hyphens.join(above, text)
            if kind == "table" and _wraps_last_cell(*pair)
            else f"{above}\n"
            for (above, text), pair in zip(pairwise(texts), pairwise(lines), strict=True)
        ] + texts[-1:]
    else:
        texts = [line.text for line in lines]
        if kind == "list_item" and (bullet := _BULLET.match(texts[0])):
            texts[0] = texts[0][bullet.end() :]
        pieces = [hyphens.join(above, below) for above, below in pairwise(texts)] + texts[-1:]
    return [piece.replace(DIVISION, "-") for piece in pieces]

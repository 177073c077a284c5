"""The text of a PDF: its blocks, with their headings, divided words, furniture and pages."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise
from operator import attrgetter

from ....structure import Block
from ....structure.headings import LARGER, PROSE, Styled, find_headings
from ....structure.hyphens import CONJUNCTIONS, HYPHENS, find_divided
from ....structure.patterns import gap_between
from ...document import CELL_SEPARATOR, Document, Part, join_parts
from .contents import title_key
from .margins import Body
from .paragraphs import PRINTED_BULLET, PrintedBlock, Typography, find_printed_blocks, has_room

Bookmark = tuple[int, str, int]  # page index, title, depth

_NOT_IN_WORD = re.compile(r"[^\w-]")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)(?:\S*[-./_=?&#~])?$")
_REST_OF_ADDRESS = re.compile(r"\S*[./=_#]\w")


def to_document(pages: list[Body], bookmarks: list[Bookmark]) -> Document:
    typography = Typography([line for page in pages for line in page.lines])
    blocks = find_printed_blocks(pages, typography)
    depths = [0] * len(blocks)
    for start, stop, depth in reversed(find_headings(_styled(blocks, typography, bookmarks))):
        lines = [line for block in blocks[start:stop] for line in block.lines]
        indexes = [index for block in blocks[start:stop] for index in block.pages]
        blocks[start:stop] = [PrintedBlock("heading", True, lines, indexes)]
        depths[start:stop] = [depth]

    texts = [[line.text for line in block.lines] for block in blocks]
    halves = [
        _halves(*pair) for lines in texts for pair in pairwise(lines) if pair[0][-1] in HYPHENS
    ]
    verdicts = find_divided("\n".join(map("\n".join, texts)), halves) if halves else []
    divided = {pair for pair, is_divided in zip(halves, verdicts, strict=True) if is_divided}
    # Furniture stands before or after the blocks that begin on its page, and so in no sentence.
    placed = [
        ((index, side), Part("furniture", text, name="margin"), [(index, 0)])
        for index, page in enumerate(pages)
        for side, furniture in ((0, page.above), (2, page.below))
        for text in furniture
    ]
    for block, depth in zip(blocks, depths, strict=True):
        pieces = _pieces(block, divided)
        part = Part(block.kind, "".join(pieces), depth or int(block.kind == "list_item"))
        starts = list(zip(block.pages, accumulate(map(len, pieces), initial=0), strict=False))
        placed.append(((block.pages[0], 1), part, starts))
    placed.sort(key=lambda item: item[0])

    document = join_parts(part for _, part, _ in placed)
    page_starts: dict[int, int] = {}
    for (_, _, starts), (_, start, *_) in zip(placed, document.blocks, strict=True):
        for page, offset in starts:
            # A footnote that waited for its paragraph to end does not turn the page back.
            if page > next(reversed(page_starts), -1):
                page_starts[page] = start + offset
    bounds = zip(page_starts, pairwise([*page_starts.values(), len(document.content)]), strict=True)
    numbered = (Block("page", *pair, name=str(index + 1)) for index, pair in bounds)
    return document._replace(blocks=[*document.blocks, *numbered])


def _styled(
    blocks: list[PrintedBlock], typography: Typography, bookmarks: list[Bookmark]
) -> list[Styled]:
    texts = [" ".join([line.text for line in block.lines]) for block in blocks]
    stated = _bookmarked(blocks, texts, bookmarks)
    bylines = _bylines(blocks, texts, first_stated=min(stated, default=0))
    styled = []
    for i, (block, text) in enumerate(zip(blocks, texts, strict=True)):
        size = block.lines[0].size / typography.size
        is_bold = not typography.is_bold and all(line.is_bold for line in block.lines)
        is_text = size >= LARGER or not (block.kind == "code" or PRINTED_BULLET.match(text))
        is_text &= block.kind != "table" and size > 0.8 and i not in bylines
        styled.append(
            Styled(text, is_text, block.is_set_apart, None, size, is_bold, stated.get(i, 0))
        )
    return styled


def _bylines(blocks: list[PrintedBlock], texts: list[str], first_stated: int) -> set[int]:
    """Authors and subtitles: near the title with no text of their own, and unlike any heading."""
    n_on_page = sum(block.pages[0] == 0 for block in blocks)
    n_front = next((max(i - 1, 0) for i in range(n_on_page) if len(texts[i]) >= PROSE), n_on_page)
    front = [block.lines[0] for block in blocks[:n_front]]
    later = {block.lines[0].size for block in blocks[n_front:]}
    title = max(front, key=attrgetter("size"), default=None)
    return {
        i
        for i, line in enumerate(front)
        if line is not title
        and (i < first_stated or line.size not in later or line.left > line.column_left + line.size)
    }


def _bookmarked(
    blocks: list[PrintedBlock], texts: list[str], bookmarks: list[Bookmark]
) -> dict[int, int]:
    """The depth of each block that a bookmark names, unless most of them name none."""
    named = defaultdict(list)
    for i, block in enumerate(blocks if bookmarks else ()):
        if len(texts[i]) <= 4 * PROSE:
            named[block.pages[0], title_key(texts[i])].append(i)
    depths = {}
    for page, title, depth in bookmarks:
        if (key := title_key(title)) and (same := named[page, key]):
            same.sort(key=lambda i: -blocks[i].lines[0].size)
            depths[same.pop(0)] = depth
    return depths if len(depths) >= max(len(bookmarks) / 2, 2) else {}


def _pieces(block: PrintedBlock, divided: set[tuple[str, str]]) -> list[str]:
    """The text of each line, with whatever joins it to the next."""
    lines, texts = block.lines, [line.text for line in block.lines]
    if block.kind == "code":
        left = min(line.left for line in lines)
        texts = [" " * min(round((x.left - left) / (0.55 * x.size)), 40) + x.text for x in lines]
    elif block.kind == "table":
        fullest = max(lines, key=lambda line: len(line.cells))
        texts = [CELL_SEPARATOR.join(line.cells_under(fullest)) for line in lines]
    elif block.kind == "list_item" and (bullet := PRINTED_BULLET.match(texts[0])):
        texts[0] = texts[0][bullet.end() :]
    pieces = []
    for (above, line), (text, below) in zip(pairwise(lines), pairwise(texts), strict=True):
        is_wrapped = block.kind != "code" and (
            block.kind != "table"
            or (len(line.cells) == 1 and line.left > above.left + 1 and not has_room(above, line))
        )
        pieces.append(_joined(text, below, divided) if is_wrapped else f"{text}\n")
    return pieces + texts[-1:]


def _joined(above: str, below: str, divided: set[tuple[str, str]]) -> str:
    """The line above, as it reads before the one below."""
    if _REST_OF_ADDRESS.match(below) and _OPEN_ADDRESS.search(above):
        return above
    if above[-1] not in f"{HYPHENS}–—" or above[-2:-1] in " ":
        return above + gap_between(above, below)
    head, tail = _halves(above, below) if above[-1] in HYPHENS else ("", "")
    return above[:-1] if (head, tail) in divided else above + " " * (tail in CONJUNCTIONS)


def _halves(above: str, below: str) -> tuple[str, str]:
    return _NOT_IN_WORD.split(above[-40:-1])[-1], _NOT_IN_WORD.split(below, 1)[0]

"""The blocks of plain text or Markdown, inferred from the whole of the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container
from itertools import chain, pairwise
from operator import attrgetter

from .blocks import KINDS, Block
from .headings import Styled, find_headings
from .lines import Gap, Line, body_indent, find_lines
from .markdown import is_markdown, markdown_blocks
from .markup import elements, find_markup, formulas, front_matter, rules
from .pages import find_pages
from .paragraphs import find_paragraphs
from .patterns import BULLET, ITEM_NUMBER
from .plain import listings, plain_blocks
from .speech import find_asides, take_labels
from .tokens import blank_out, unify_line_ends

_WHOLE = ("heading", "code", "table")
_FROM_WINDOWS = re.compile(r"\r(?=\n)|\A\ufeff")


def find_blocks(text: str) -> list[Block]:
    """The blocks of a text, in order, with outer ones first."""
    if "\r" not in text and not text.startswith("\ufeff"):
        return _blocks(text)
    # No rule sees a byte order mark or the first half of a line end, so neither can change a block.
    dropped = [mark.start() - i for i, mark in enumerate(_FROM_WINDOWS.finditer(text))]
    return [
        Block(
            kind, start + bisect_left(dropped, start), end + bisect_left(dropped, end), depth, name
        )
        for kind, start, end, depth, name in _blocks(_FROM_WINDOWS.sub("", text))
    ]


def _blocks(text: str) -> list[Block]:
    text = unify_line_ends(text)
    code = listings(text)
    has_markdown = is_markdown(blank_out(text, code))
    text = text.replace("\ufeff", " ")
    pages = [] if has_markdown else find_pages(text)
    outside = front_matter(text) + [block for block in pages if block.kind == "furniture"]
    pages = [block for block in pages if block.kind == "page"]
    text = blank_out(text.replace("\f", "\n"), outside)

    # Each step sees the text with what the earlier ones took made blank.
    parse = markdown_blocks if has_markdown else plain_blocks
    parsed = parse(text)
    if maths := formulas(blank_out(text, _of_kind(parsed, "code"))):
        parsed = maths + parse(blank_out(text, maths))
    parsed = parsed if has_markdown else code + parsed
    items, parsed = _of_kind(parsed, "list_item"), _of_kind(parsed, *_WHOLE)
    parsed = _without_overlaps(parsed + elements(blank_out(text, _of_kind(parsed, "code"))))
    marked, furniture = _of_kind(parsed, *_WHOLE), _of_kind(parsed, "furniture")
    furniture += find_markup(blank_out(text, _of_kind(marked, "code") + furniture), has_markdown)
    text = blank_out(text, marked)
    outside += (dividers := rules(blank_out(text, furniture)))
    text = blank_out(text, dividers)
    furniture += find_asides(text)

    page_turns = [page.start_char for page in pages[1:]]
    lines = find_lines(text, blank_out(text, furniture), marked, page_turns)
    _open_items(lines, items)
    lines, labels = take_labels(lines)
    is_timed = 2 * sum(label.name == "time" for label in furniture + labels) > len(lines)
    paragraphs = find_paragraphs(lines, is_timed)
    headings = _of_kind(marked, "heading")
    body = _label(paragraphs, items, headings, may_have_headings=not (labels or is_timed))
    blocks = pages + outside + marked + furniture + labels + body
    blocks += _turns(paragraphs, headings)
    return sorted(blocks, key=lambda block: (block.start_char, KINDS.index(block.kind)))


def _of_kind(blocks: list[Block], *kinds: str) -> list[Block]:
    return [block for block in blocks if block.kind in kinds]


def _without_overlaps(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in sorted(blocks, key=lambda block: block.start_char):
        if not kept or block.start_char >= kept[-1].end_char:
            kept.append(block)
        elif block.kind == "furniture" and block.end_char <= kept[-1].end_char:
            kept.insert(-1, block)
    return kept


def _open_items(lines: list[Line], items: list[Block]) -> None:
    starts = {item.start_char for item in items}
    for line in lines if starts else ():
        if line.start in starts:
            line.gap = Gap.BLANK


def _label(
    paragraphs: list[list[Line]], items: list[Block], marked: list[Block], may_have_headings: bool
) -> list[Block]:
    """Each group of lines as a heading, a list item or a paragraph."""
    item_depths = {item.start_char: item.depth for item in items}
    blocks = []
    for lines in paragraphs:
        start, end, text = lines[0].start, lines[-1].end, lines[0].text
        if start in item_depths or BULLET.match(text) or ITEM_NUMBER.match(text):
            blocks.append(Block("list_item", start, end, item_depths.get(start, 1)))
        else:
            blocks.append(Block("paragraph", start, end))
    styled = _styled(paragraphs, item_depths) if may_have_headings else []
    for first, stop, depth in reversed(find_headings(styled, len(marked))):
        start, end = blocks[first].start_char, blocks[stop - 1].end_char
        above = bisect_right(marked, start, key=attrgetter("start_char"))
        depth += marked[above - 1].depth if above else 0
        blocks[first:stop] = [Block("heading", start, end, depth)]
    return blocks


def _styled(paragraphs: list[list[Line]], items: Container[int]) -> list[Styled]:
    margin = body_indent(chain(*paragraphs))
    styled = []
    for lines, below in zip(paragraphs, [*paragraphs[1:], *paragraphs[-1:]], strict=True):
        first, text = lines[0], " ".join([line.text for line in lines])
        is_outdented = first.indent + 1 < margin and first.indent < below[0].indent
        may_be_heading = len(lines) <= 2 + first.text.isupper() and first.start not in items
        outdent = first.indent if is_outdented else None
        styled.append(Styled(text, may_be_heading, first.gap is Gap.BLANK, outdent))
    return styled


def _turns(paragraphs: list[list[Line]], headings: list[Block]) -> list[Block]:
    """A turn lasts until the next label or heading."""
    opening = [i for i, lines in enumerate(paragraphs) if lines[0].speaker]
    stops = (
        [heading.start_char for heading in headings] + [paragraphs[-1][-1].end] if opening else []
    )
    turns = []
    for first, after in pairwise([*opening, len(paragraphs)]):
        line = paragraphs[first][0]
        stop = stops[bisect_right(stops, line.start, hi=len(stops) - 1)]
        end = max(p[-1].end for p in paragraphs[first:after] if p[0].start < stop)
        turns.append(Block("turn", line.start, end, name=line.speaker))
    return turns

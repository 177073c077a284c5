"""The blocks of plain text or Markdown, inferred from the whole of the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container
from itertools import chain
from operator import attrgetter

from .blocks import Block
from .headings import Styled, find_headings
from .lines import Line, body_indent, find_lines, lines_at
from .markdown import is_markdown, markdown_blocks
from .markup import elements, find_markup, formulas, front_matter, rules
from .pages import find_pages
from .paragraphs import find_paragraphs
from .patterns import ITEM
from .plain import listings, plain_blocks
from .speech import FEWEST_LABELS, Label, find_asides, find_labels
from .tokens import blank_out, unify_line_ends

_START = attrgetter("start_char")
_WHOLE = ("heading", "code", "table")
_QUOTE_MARKS = re.compile(r"\n[ \t]*>[> \t]*")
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
    content = blank_out(text, furniture)
    if ">" in content:
        content = _QUOTE_MARKS.sub(lambda marks: "\n".ljust(len(marks[0])), f"\n{content}")[1:]
    labels, _ = find_labels(content)
    labels = labels if len(labels) >= FEWEST_LABELS else []
    furniture += (labelled := [label.block() for label in labels])

    openings = [block.start_char for block in marked + items]
    page_turns = [page.start_char for page in pages[1:]]
    lines = find_lines(text, blank_out(content, labelled), openings, page_turns)
    _attach(labels, lines)
    is_timed = 2 * sum(not label.speaker for label in labels) > len(lines)
    paragraphs = find_paragraphs(lines, is_timed)
    headings = _of_kind(marked, "heading")
    body = _label(paragraphs, items, headings, may_have_headings=not labels)
    turns = _turns(paragraphs, headings) if labels else []
    # The sort is stable, and outer blocks come first.
    return sorted(pages + turns + marked + body + outside + furniture, key=_START)


def _of_kind(blocks: list[Block], *kinds: str) -> list[Block]:
    return [block for block in blocks if block.kind in kinds]


def _without_overlaps(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in sorted(blocks, key=_START):
        if not kept or block.start_char >= kept[-1].end_char:
            kept.append(block)
        elif block.kind == "furniture" and block.end_char <= kept[-1].end_char:
            kept.insert(-1, block)
    return kept


def _attach(labels: list[Label], lines: list[Line]) -> None:
    """A label on a line of its own opens the text below it."""
    for i, line in lines_at(lines, [label.start for label in labels]):
        if not line.must_open:
            line.start = min(line.start, labels[i].start)
        if speaker := labels[i].speaker:
            line.speaker, line.opens, line.must_open = speaker, True, True


def _label(
    paragraphs: list[list[Line]], items: list[Block], marked: list[Block], may_have_headings: bool
) -> list[Block]:
    """Each group of lines as a heading, a list item or a paragraph."""
    item_depths = {item.start_char: item.depth for item in items}
    blocks = []
    for lines in paragraphs:
        start, end, text = lines[0].start, lines[-1].end, lines[0].text
        if start in item_depths or ITEM.match(text):
            blocks.append(Block("list_item", start, end, item_depths.get(start, 1)))
        else:
            blocks.append(Block("paragraph", start, end))
    styled = _styled(paragraphs, item_depths) if may_have_headings else []
    for first, stop, depth in reversed(find_headings(styled, len(marked))):
        start, end = blocks[first].start_char, blocks[stop - 1].end_char
        above = bisect_right(marked, start, key=_START)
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
        styled.append(Styled(text, may_be_heading, first.opens, outdent))
    return styled


def _turns(paragraphs: list[list[Line]], headings: list[Block]) -> list[Block]:
    """A turn lasts until the next label or heading."""
    turns: list[Block] = []
    starts, own_section = [heading.start_char for heading in headings], -1
    for lines in paragraphs:
        section = bisect_right(starts, lines[0].start)
        if lines[0].speaker:
            turns.append(Block("turn", lines[0].start, lines[-1].end, 0, lines[0].speaker))
            own_section = section
        elif section == own_section:
            turns[-1] = turns[-1]._replace(end_char=lines[-1].end)
    return turns

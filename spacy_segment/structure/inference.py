"""The blocks of plain text or Markdown."""

from .blocks import Block
from .layout import find_headings, find_layout, unify_line_ends


def find_blocks(text: str) -> list[Block]:
    """The blocks of a text, in order."""
    text = unify_line_ends(text)
    starts, headings = find_layout(text).starts, find_headings(text)
    blocks = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        end = start + len(text[start:end].rstrip())
        depth = headings.get(start, 0)
        blocks.append(Block("heading" if depth else "paragraph", start, end, depth))
    return blocks

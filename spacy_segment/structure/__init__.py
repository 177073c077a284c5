"""The blocks that a document is made of: headings, paragraphs, turns, pages and furniture."""

from .blocks import Block, heading_title
from .inference import find_blocks
from .markdown import is_markdown
from .storage import STRUCTURE_KEY, Structure, get_structure, indexed_structure, set_structure

__all__ = [
    "STRUCTURE_KEY",
    "Block",
    "Structure",
    "find_blocks",
    "get_structure",
    "heading_title",
    "indexed_structure",
    "is_markdown",
    "set_structure",
]

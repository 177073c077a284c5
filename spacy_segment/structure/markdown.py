"""The blocks that Markdown marks, as CommonMark reads them."""

import re
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from .blocks import Block

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A text whose line breaks were lost can begin like a heading.
_LONGEST_HEADING = 200
_LONGEST_UNDERLINED = 100

_MARKDOWN = re.compile(
    rf"\n(?:#{{1,6}}[ \t]+\S.{{0,{_LONGEST_HEADING}}}$| {{0,8}}```"
    r"|~~~\w*$(?<=\n\n~~~)|\|? ?:?-+:? ?\|[-:| ]+$|\[[^\[\]\n]+\]: +https?:)",
    re.MULTILINE,
)
# Headings of one level do not come on three lines running, but comments and quotations do.
_COMMENTS = re.compile(r"\n#(?: .*)?(?:\n#(?: .*)?){2,}(?=\n|\Z)")
_LINK = re.compile(r"\]\((?:https?:|[#./]|[\w/-]+\.[a-z]+[)#])")
_RESTRUCTURED = re.compile(r"\n\.\. +(?:[\w:|-]+ ?[\w-]*::|_.+:)|::\s*\n\n +\S")
_LONG_NUMBER = re.compile(r"(\n[ \t]*)\d{3,9}(?=[.)] \S)")
_KINDS = {"heading_open": "heading", "fence": "code", "code_block": "code", "table_open": "table"}


def is_markdown(text: str) -> bool:
    """Whether a text has Markdown's marks. Printed pages have `#` too, in their code samples."""
    text = "\n" + text.lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "#" in text:
        text = _COMMENTS.sub("", text)
    marks = len(_MARKDOWN.findall(text)) + len(_LINK.findall(text)) // 2
    return marks > 0 and marks > len(_RESTRUCTURED.findall(text)) and text.count("\f") < 2


def markdown_blocks(text: str, longest_heading: int = _LONGEST_HEADING) -> list[Block]:
    """Headings, code, tables, and the paragraphs of list items."""
    offsets = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    blocks, depth = [], 0
    # CommonMark wants the children of "100." indented by five, where writers keep to four.
    for token in _parser().parse(_LONG_NUMBER.sub(r"\g<1>10", f"\n{text}")[1:]):
        depth += token.nesting if token.tag == "li" else 0
        kind = "list_item" if depth and token.type == "paragraph_open" else _KINDS.get(token.type)
        if kind and token.map:
            start, end = offsets[token.map[0]], offsets[token.map[1]]
            source = text[start:end].rstrip()
            start, end = start + len(source) - len(source.lstrip()), start + len(source)
            if kind != "heading":
                blocks.append(Block(kind, start, end, depth if kind == "list_item" else 0))
            elif _is_title(source, token.markup, longest_heading):
                blocks.append(Block(kind, start, end, int(token.tag[1])))
    return blocks


def _is_title(source: str, markup: str, longest: int) -> bool:
    """CommonMark makes a heading of any paragraph that has a rule directly under it."""
    if "#" in markup:
        return len(source) <= longest + 7 and bool(source.strip("#> \t"))
    return len(source.rpartition("\n")[0]) <= _LONGEST_UNDERLINED


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    parser.parse("a")  # It compiles its rules on first use, which two threads must not do at once.
    return parser

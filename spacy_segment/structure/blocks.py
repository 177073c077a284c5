"""One part of a document, in character offsets."""

import re
from typing import NamedTuple

# Outer kinds first. The five between turn and furniture never overlap each other.
KINDS = ("page", "turn", "heading", "paragraph", "list_item", "code", "table", "furniture")

_HEADING_MARKS = re.compile(
    r"""^[> \t]*\#{1,6}(?=\s) | (?<=\s)\#+\s*\Z      # ## Title ##
      | ^[ \t]*([-=~^*+"'`\#_.:])\1+[ \t\r]*$              # a row above or below
      | ^[ \t]*(?:={1,6}|\*{3})(?=[ ]) | (?<=[ ])(?:={1,6}|\*{3})\s*\Z  # == Title ==
      | \{[:\ ]*\#[^{}\n]*\} | ¶\s*\Z                      # anchors
      | (?: </\w[\w.]*> | <\w[^<>\n]*/> | <(?:a|img)[ ][^<>\n]*> | <br>  # tags, but not Vec<T>
          | <(?P<tag>\w[\w.]{0,30})(?:\s[^<>\n]*)?>(?=(?s:.{0,500}?)</(?P=tag)>) )(?![^`]*`\s*\Z)
      | !\[[^\[\]\n]*\]\([^()\s]*\) | \[(?=[^\[\]\n]*\]\() | \]\([^()\n]*\)  # images and links
      | \*\*|`+ | (?<![\w*])[*_]+(?=\w) | (?<=[^\s*_])[*_]+(?![\w*])  # emphasis""",
    re.VERBOSE | re.MULTILINE,
)


class Block(NamedTuple):
    """A stretch of the text, and what it is. Furniture is whatever is not content."""

    kind: str
    start_char: int
    end_char: int
    depth: int = 0  # of a heading or list item, from 1
    name: str = ""  # a turn's speaker, a page's number, or the sort of furniture


def heading_title(text: str) -> str:
    """The words of a heading on one line, without its markup."""
    return " ".join(_HEADING_MARKS.sub("", text.lstrip("\ufeff")).split())

"""One part of a document, in character offsets."""

import html
import re
from typing import NamedTuple

BODY_KINDS = ("heading", "paragraph", "list_item", "code", "table")  # which never overlap
KINDS = ("page", "turn", *BODY_KINDS, "furniture")  # outer kinds first

_HEADING_MARKS = re.compile(
    r"""(?P<ticks>`{1,3}) (?P<code>[^`\n]+) (?P=ticks) | \\(?P<escaped>[][<>*_`\#.()|!~{\\])  # kept
      | (?P<entity>&\#?\w{2,8};)
      | ^[> \t]*\#{1,6}(?=\s) | (?<=\s)\#+\s*\Z      # ## Title ##
      | ^[ \t]*(?P<row>[-=~^*+"'`\#_.:])(?P=row)+[ \t\r]*$  # a row above or below
      | ^[ \t]*(?:={1,6}|\*{1,3})(?=[ ]) | (?<=[ ])(?:={1,6}|\*{3})\s*\Z  # == Title ==
      | \{[:\ ]*\#[^{}\n]*\} | ¶\s*\Z                      # anchors
      | (?: </\w[\w.]*> | <\w[^<>\n]*/> | <(?:a|img)[ ][^<>\n]*> | <br>  # tags, but not Vec<T>
          | <(?P<tag>\w[\w.]{0,30})(?:\s[^<>\n]*)?>(?=(?s:.{0,500}?)</(?P=tag)>) )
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
    bare = _HEADING_MARKS.sub(_kept, text.lstrip("\ufeff"))
    return " ".join(bare.split())


def _kept(mark: re.Match[str]) -> str:
    return mark["code"] or mark["escaped"] or html.unescape(mark["entity"] or "")

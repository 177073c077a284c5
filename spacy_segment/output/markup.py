"""Blocks of text that was not Markdown, written as Markdown that shows the same text."""

import re
import textwrap

MAX_HEADING_LEVEL = 6

_INLINE = re.compile(r"[\\`*\[|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;)")
# The place for a backslash in what would open a heading, quotation, list, rule or table.
_BLOCK_OPENING = re.compile(r"^(?=[#>+=-]|:-)|^\d+(?=[.)](?:\s|$))", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_DIVIDED = re.compile(r"(?<=[^\W\d_])[-\xad]\n(?=([^\W\d_]))")
_BULLET = re.compile(r"\s*(?:(\d{1,9}[.)])|[-*+•◦▪‣·–])\s+")
_FENCED = re.compile(r"(`{3,}|~{3,})\w*\n(.*)\n\1", re.DOTALL)
_CELL_BORDER = re.compile(r"(?<!\S)\|(?!\S)")
_RULE = re.compile(r"[\s|:+=-]*")


def escape(text: str) -> str:
    """For the inside of a line."""
    text = _INLINE.sub(r"\\\g<0>", " ".join(_CONTROL.sub(" ", text).split()))
    # Some dialects of Markdown ignore a backslash before these two.
    return _ENTITY.sub("&amp;", text).replace("<", "&lt;")


def heading(text: str, level: int) -> str:
    title = re.sub(r"(?<!\S)#+$|\{(?=[#.:])", r"\\\g<0>", escape(text))
    return f"{'#' * min(level, MAX_HEADING_LEVEL)} {title}"


def paragraph(text: str, speaker: str = "") -> str:
    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    joined = _DIVIDED.sub(lambda found: "" if found[1].islower() else found[0], lines)
    body = _BLOCK_OPENING.sub(r"\g<0>\\", "\n".join(map(escape, joined.split("\n"))))
    return f"**{escape(speaker)}:** {body}" if speaker else body


def list_item(text: str, depth: int) -> str:
    bullet = _BULLET.match(text)
    marker = (bullet and bullet[1]) or "-"
    body = paragraph(text[bullet.end() if bullet else 0 :]).replace("\n", " ")
    return f"{'    ' * (depth - 1)}{marker} {body}"


def code(text: str, has_marks: bool = False) -> str:
    if has_marks and (fenced := _FENCED.fullmatch(text)):
        text = fenced[2]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = textwrap.dedent(_CONTROL.sub("", text)).strip("\n").rstrip()
    return f"{fence}\n{lines}\n{fence}"


def table(text: str, has_marks: bool) -> str:
    """Rows are lines, with | between cells. A table laid out with spaces keeps them."""
    if not _CELL_BORDER.search(text):
        return code(text)
    lines = [line.strip() for line in text.splitlines() if not _RULE.fullmatch(line)]
    if has_marks and all(line.startswith("|") and line.endswith("|") for line in lines):
        lines = [line[1:-1] for line in lines]
    rows = [list(map(escape, _CELL_BORDER.split(line))) for line in lines]
    header, *body = rows or [[""]]
    # Cells beyond the header's would be dropped.
    header += [""] * (max(map(len, [header, *body])) - len(header))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])

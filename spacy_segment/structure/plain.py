"""The blocks that plain text and reStructuredText draw with rows of marks and with indents."""

import re

from .blocks import Block
from .tokens import holds

# Each pattern begins at the line end above, since a regex finds a literal first character fastest.
_UNDERLINE = re.compile(r"""\n {0,3}(?P<row>([-=~^*+#"'`_])\2+) *(?=\n)""")
_LONGEST_TITLE = 100
_COLUMNS = re.compile(r"\S {3,}\S.* {3}\S")
# As in MediaWiki, and so in Wikipedia's extracts, and in AsciiDoc.
_EQUALS = re.compile(rf"\n((={{1,6}}) \w[^\n=]{{0,{_LONGEST_TITLE}}}(?<![,;])(\2)?) *(?=\n)")
_TABLE = re.compile(r"\n[ \t]*((?:\||\+[-=]{2}|[┌╔]).*(?:\n[ \t]*(?:\||\+[-=]|[├└│╠╚║]).*)+)")
_LITERAL = re.compile(
    r"^([ \t]*)(?:\.\. +(?:code|code-block|sourcecode|math)::.*|(?![ \t]|\.\. ).*::) *\n"
    r"(?:\1 +:\w.*\n)*(?: *\n)+(\1[ \t]+\S.*(?:\n(?: *\n)*\1[ \t]+\S.*)*)",
    re.MULTILINE,
)
_LISTING = re.compile(r"\n ?\n(-{4,}) *\n((?:(?!-{4})[ \t]*\S.*\n){1,40})\1 *(?=\n *\n|\n?\Z)")
_SESSION = re.compile(r"\n[ \t]*(>>> .*(?:\n[ \t]*\S.*)*)")


def plain_blocks(text: str) -> list[Block]:
    """Underlined headings, drawn tables, literal blocks and Python sessions. They may overlap."""
    text = f"\n{text}\n"
    blocks = [Block("table", *table.span(1)) for table in _TABLE.finditer(text)]
    if holds(text, "::"):
        blocks += (Block("code", *code.span(2)) for code in _LITERAL.finditer(text))
    if holds(text, ">>> "):
        blocks += (Block("code", *code.span(1)) for code in _SESSION.finditer(text))
    blocks += _underlined(text) + _after_equals(text)
    return [Block(kind, start - 1, end - 1, depth) for kind, start, end, depth, _ in blocks]


def listings(text: str) -> list[Block]:
    """Code between two rows of dashes, as in AsciiDoc. Around single lines they draw headings."""
    found = list(_LISTING.finditer(text))
    rows = {listing[1] for listing in found if listing[2].count("\n") > 1}
    return [Block("code", m.start(1), m.end()) for m in found if m[1] in rows]


def _after_equals(text: str) -> list[Block]:
    """Titles such as `== History ==`. One without the closing marks stands between blank lines."""
    found = [
        Block("heading", *title.span(1), len(title[2]))
        for title in (_EQUALS.finditer(text) if "=" in text else ())
        if title[3] or _stands_alone(text, *title.span())
    ]
    # The steps of a calculation begin with one sign each.
    return found if len(found) > 1 and any(block.depth > 1 for block in found) else []


def _stands_alone(text: str, start: int, end: int) -> bool:
    above, below = text[max(start - 2, 0) : start], text[end + 1 : end + 3]
    return (not start or "\n" in above) and "\n" in below


def _underlined(text: str) -> list[Block]:
    """Each way of underlining is a level, in the order in which they first appear."""
    headings: list[Block] = []
    depths: dict[tuple[str, bool], int] = {}
    for underline in _UNDERLINE.finditer(text):
        row, start = underline["row"], text.rfind("\n", 0, underline.start()) + 1
        title = text[start : underline.start()].strip()
        above_start = text.rfind("\n", 0, max(start - 1, 0)) + 1
        above = text[above_start : max(start - 1, 0)].strip()
        previous_end = headings[-1].end_char if headings else 0
        has_overline = above == row and above_start >= previous_end
        opens_block = not above or has_overline or above_start < previous_end
        # A rule that is far longer or shorter than the line above it parts two things.
        fits = len(row) >= len(title) - 3 if row[0] not in "=-" else len(row) >= min(len(title), 3)
        if (
            fits
            and (opens_block or abs(len(row) - len(title)) <= 1)
            and len(title) <= _LONGEST_TITLE
            and any(map(str.isalnum, title))
            and not _COLUMNS.search(title)
            and not title.startswith(("* ", "- "))
            and (not title.endswith((".", ",", ";")) or abs(len(row) - len(title)) <= 1)
        ):
            depth = depths.setdefault((row[0], has_overline), len(depths) + 1)
            first = above_start if has_overline else start
            headings.append(Block("heading", first, underline.end("row"), depth))
    return headings

"""What a text holds for programs: front matter, tags, directives, link targets and images."""

import re

from .blocks import Block
from .tokens import holds

_FRONT_MATTER = re.compile(
    r" ?(---|\+\+\+) *\n(?:#.*\n){0,20}[\w\"'-]+ *[:=].*\n(?:.*\n){0,200}?(?:\1|\.\.\.) *$",
    re.MULTILINE,
)
_OPENING = re.compile(r"\n {0,3}(?:<(?:table|pre|script|style|h[1-6])\b|<!--|\{/\*)|<!--")
_FORMULA = re.compile(
    r"\$\$(?:[^$`\n]|\\\$|\n(?!\n\n|#+ )){1,5000}\$\$|\\\[(?=\s)(?:(?!\\\[|\n\n)[^`]){1,5000}?\\\]"
    r"|\\begin\{(equation|align|gather)(?:(?!\\begin\{\1)[^`]){1,5000}?\\end\{\1\*?\}"
)
_MATHS = re.compile(r"[=\\^_]|\A..\s*\n")
# What closes each, its kind and its depth.
_ELEMENTS = {
    "<table": ("</table>", "table", 0),
    "<pre": ("</pre>", "code", 0),
    "<script": ("</script>", "furniture", 0),
    "<style": ("</style>", "furniture", 0),
    "<!--": ("-->", "furniture", 0),
    "{/*": ("*/}", "furniture", 0),
} | {f"<h{depth}": (f"</h{depth}>", "heading", depth) for depth in range(1, 7)}

# Every repeat stops at the character that could open the next match, so a scan is linear.
_TARGET = r"""\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*(?:[ ]+["'][^()\n]*)?\)"""
_IMAGE = rf"!\[[^\[\]]*\](?:{_TARGET}|\[[^\[\]]*\])"
_ATTRIBUTE = r"""\s+[\w:@.-]+(?:=(?:"[^"<]*"|'[^'<]*'|\{[^<>]*\}|[^\s"'<>{]+))?"""
_INLINE = re.compile(
    rf"""(?=[`\[\]!<{{])(?: `[^`\n<]*(?:<(?!https?:)[^`\n<]*)*`
      | (?P<image> \[{_IMAGE}\](?:{_TARGET}|\[[^\[\]]*\]) | {_IMAGE} | <img(?:{_ATTRIBUTE})*\s*/?> )
      | (?P<link> \]{_TARGET} | <(?:https?|mailto):[^\s<>]*> )
      | (?P<markup> </?[A-Za-z][\w.:-]*(?:{_ATTRIBUTE})*\s*/?> | \{{[%{{][^{{}}\n]*[%}}]\}} ))""",
    re.VERBOSE,
)
_IMAGE_DATA = re.compile(r"data:[\w.+-]+/[\w.+-]+;base64,[\w+/=%]+(?:\n[\w+/=]{40,})*")
_RULE = re.compile(r"\n[ \t]*((?:[-*_=~#] {0,8}){3}[-*_=~# ]*)(?=\n)")
_DIRECTIVE = re.compile(r"\n\.\. ")
_WHOLE_LINES = re.compile(
    r"""\n[ ]{0,8}(?:
        (?P<link> \[(?!\^)[^\[\]\n]+\]:[ ]+(?=\S*(?:[/\#]|\.\w))\S+(?:[ ]+["'(].*)? | \.\.[ ]_.* )
      | (?P<image> \.\.[ ](?:\|[^|\n]+\|[ ])?(?:image|figure)::.* (?:\n[ ]+:[\w-]+:.*)* )
      | (?P<markup> \.\.[ ](?!\[)[\w:-]+::(?:[ ]+\S+)? (?:\n[ ]+:[\w-]+:.*)* | :::+[ ]?[\w{}-]*
          | import[ ](?:[^\n{]*|\{[^{}]*\}[ ]from[ ])["'][^"'\s]+["'];?
          | export[ ](?:const|default)[ ].*(?:\n[ ]*\S.*)* )
    )[ ]*(?=\n)""",
    re.VERBOSE,
)


def front_matter(text: str) -> list[Block]:
    found = _FRONT_MATTER.match(text)
    return [Block("furniture", 0, found.end(), name="front_matter")] if found else []


def formulas(text: str) -> list[Block]:
    """Displayed maths, whose lines can look like anything: a lone "=" would underline a heading."""
    found = (m for m in _FORMULA.finditer(text) if "\n" in m[0] and _MATHS.search(m[0]))
    return [Block("code", *m.span()) for m in found] if "$" in text or "\\" in text else []


def elements(text: str) -> list[Block]:
    """Comments, and the HTML elements that are blocks, whatever lines they span."""
    if not ("<" in text or holds(text, "{/*")):
        return []
    text, blocks, position = "\n" + text, [], 0
    # Remembering where each kind is next closed keeps the scan linear.
    closed_at: dict[str, int] = {}
    while opening := _OPENING.search(text, position):
        mark, position = opening[0].strip(), opening.end()
        closing, kind, depth = _ELEMENTS[mark]
        for end in closing, "\n\n":
            if 0 <= closed_at.get(end, 0) < position:
                closed_at[end] = text.find(end, position)
        # A comment that opens in mid-line is within its paragraph, or is only being spoken of.
        is_inline = opening[0][0] != "\n"
        is_spoken_of = (
            text[opening.start() - 1] == "`" or 0 <= closed_at["\n\n"] < closed_at[closing]
        )
        if closed_at[closing] >= 0 and not (is_inline and is_spoken_of):
            start, position = position - len(opening[0].lstrip()), closed_at[closing] + len(closing)
            name = "markup" if kind == "furniture" else ""
            blocks.append(Block(kind, start - 1, position - 1, depth, name))
    return blocks


def rules(text: str) -> list[Block]:
    """Rows of stars or dashes."""
    return [_furniture(rule, 1, "markup", -1) for rule in _RULE.finditer(f"\n{text}\n")]


def find_markup(text: str, is_markdown: bool) -> list[Block]:
    """In plain text, angle brackets are tags only if some of them close others."""
    blocks = []
    if is_markdown or _DIRECTIVE.search(text) or text.startswith(".. "):
        lines = _WHOLE_LINES.finditer(f"\n{text}\n")
        blocks += [_furniture(m, m.lastgroup, m.lastgroup, -1) for m in lines if m.lastgroup]
    has_tags = is_markdown or holds(text, "</")
    if has_tags or holds(text, "](") or holds(text, "<http"):
        blocks += [
            _furniture(match, 0, name)
            for match in _INLINE.finditer(text)
            if (name := match.lastgroup) and (has_tags or name != "markup")
        ]
    if "/" in text and ";base64," in text:
        blocks += [_furniture(data, 0, "image") for data in _IMAGE_DATA.finditer(text)]
    return blocks


def _furniture(match: re.Match[str], group: int | str, name: str, shift: int = 0) -> Block:
    return Block("furniture", match.start(group) + shift, match.end(group) + shift, name=name)

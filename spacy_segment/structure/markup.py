"""What a text holds for programs: front matter, tags, directives, link targets and images."""

import re

from .blocks import Block

_FRONT_MATTER = re.compile(
    r" ?(---|\+\+\+) *\n(?:#.*\n){0,20}[\w\"'-]+ *[:=].*\n(?:.*\n){0,200}?(?:\1|\.\.\.) *$",
    re.MULTILINE,
)
_OPENING = re.compile(
    r"\n {0,3}(?:<(?P<tag>table|pre|script|style|h[1-6])\b|(?P<math>\$\$) *\n)|<!--|\{/\*"
)
_ELEMENTS = {"table": "table", "pre": "code", "script": "furniture", "style": "furniture"}
_CLOSINGS = {"<!--": "-->", "{/*": "*/}"}

# Every repeat stops at the character that could open the next match, so a scan is linear.
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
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
_WHOLE_LINES = re.compile(
    r"""\n[ ]{0,8}(?:
        (?P<link> \[(?!\^)[^\[\]\n]+\]:[ ]+[^\s]*[/.\#]\S*(?:[ ]+["'(].*)? | \.\.[ ]_.* )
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


def elements(text: str) -> list[Block]:
    """Comments, formulas and the HTML elements that are blocks, whatever lines they span."""
    text, blocks, position = "\n" + text, [], 0
    if "<" not in text and "$$" not in text and "{/*" not in text:
        return []
    unclosed = set()  # Remembering these keeps the scan linear.
    while opening := _OPENING.search(text, position):
        tag, position = opening["tag"], opening.end()
        closing = f"</{tag}>" if tag else opening["math"] or _CLOSINGS[opening[0]]
        end = -1 if closing in unclosed else text.find(closing, position)
        if end < 0:
            unclosed.add(closing)
        elif text[opening.start() - 1] != "`" or opening[0][0] == "\n":
            start, position = position - len(opening[0].lstrip()), end + len(closing)
            kind = (
                _ELEMENTS.get(tag, "heading") if tag else "code" if opening["math"] else "furniture"
            )
            depth = int(tag[1]) if kind == "heading" else 0
            blocks.append(
                Block(kind, start - 1, position - 1, depth, "markup" * (kind == "furniture"))
            )
    return blocks


def rules(text: str) -> list[Block]:
    """Rows of stars or dashes."""
    return [_furniture(rule, 1, "markup", -1) for rule in _RULE.finditer(f"\n{text}\n")]


def find_markup(text: str, is_markdown: bool) -> list[Block]:
    """In plain text, angle brackets are tags only if some of them close others."""
    blocks = []
    if is_markdown or "\n.. " in text or text.startswith(".. "):
        lines = _WHOLE_LINES.finditer(f"\n{text}\n")
        blocks += [_furniture(m, m.lastgroup, m.lastgroup, -1) for m in lines if m.lastgroup]
    has_tags = is_markdown or "</" in text
    if has_tags or "](" in text or "<http" in text:
        blocks += [
            _furniture(match, 0, name)
            for match in _INLINE.finditer(text)
            if (name := match.lastgroup) and (has_tags or name != "markup")
        ]
    if ";base64," in text:
        blocks += [_furniture(data, 0, "image") for data in _IMAGE_DATA.finditer(text)]
    return blocks


def _furniture(match: re.Match[str], group: int | str, name: str, shift: int = 0) -> Block:
    return Block("furniture", match.start(group) + shift, match.end(group) + shift, name=name)

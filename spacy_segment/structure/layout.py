"""What the lines of plain text or Markdown mean: paragraphs, headings, fences and wraps."""

import re
from bisect import bisect_right
from typing import NamedTuple

# A line wrapped by a program is not much shorter than its neighbours, and never very long.
SHORT_LINE_SHARE = 0.6
WIDEST_WRAP = 100
LONGEST_WRAPPED_LINE = 200

FRONT_MATTER = re.compile(
    r"\A\ufeff?(---|\+\+\+) *\n(?:#.*\n)*[\w\"'-]+ *[:=].*\n(?:.*\n){0,200}?(?:\1|\.\.\.) *$",
    re.MULTILINE,
)
_ATX_HEADING = re.compile(r"#{1,6}\s")
_MARKDOWN_HEADING = re.compile(r"(#{1,6})\s|(?![-`~|$]).+\n *(?:(={2,})|-{2,}) *$", re.MULTILINE)
_UNDERLINE = re.compile(r"={2,}|-{2,}|~{3,}|\^{3,}")
_RULE = re.compile(r"(?:[-*_=~] *){3,}")
# A long run of tildes is an ornament. Backticks later in the line make it inline code.
_FENCE = re.compile(r"(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,5}(?!.*~)|\$\$$)|<(table|pre)\b")
_TABLE_EDGE = re.compile(r"\||\+[-=]{2}|[┌├└│╔╠╚║]")
_TABLE_DELIMITER = re.compile(r"(?=.*\|)(?=.*-)[-:| ]+")
_BULLET = re.compile(r"[-*+]\s|[•◦▪‣●■・]")
_LABEL = re.compile(
    r"""(?:[A-Z]\w+\ )?(?:\d{1,3}\.)*(?:\d{1,3}|[IVXLC]{1,7})[.)]\s+  # 2.1.  CHAPTER IV.
      | \(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)\s+                          # (a)
      | [A-Z][\w.'-]*(?:\ [A-Z\d][\w.'-]*){0,2}:\s                    # Speaker 2:
      | \[?\d\d?:\d\d(?::\d\d)?\]?(?:\s|$)                            # [12:30]""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"(?:[,;，、(&-]|\b[a-z]{1,3})$")
_FINISHED = re.compile(r"[.!?:。！？：][\"'”’)]*$")


class Layout(NamedTuple):
    """Character offsets: where blocks begin, and (start, end) ranges that are never cut."""

    starts: list[int]
    sealed: list[tuple[int, int]]


def unify_line_ends(text: str) -> str:
    """The text with one kind of line end, and every character where it was."""
    text = text.replace("\r\n", " \n")
    for line_end in "\r\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def find_layout(text: str) -> Layout:
    """Find the paragraphs, headings, list items, fences and tables of a text with \\n line ends."""
    lines = _Lines(text)
    layout = Layout([], [])
    in_paragraph = in_list = False
    i = 0
    while i < len(lines.content):
        line, offset = lines.content[i], lines.offsets[i]
        height = lines.sealed_height(i, in_paragraph) if line else 0
        if height:
            layout.starts.append(offset)
            layout.sealed.append((lines.content_start(i), lines.offsets[i + height] - 1))
            in_paragraph = False
        elif not line or _RULE.fullmatch(line):
            in_paragraph = in_paragraph and lines.is_page_turn(i)
        else:
            marker = _BULLET.match(line) or _LABEL.match(line)
            if not in_paragraph or lines.is_new_block(i, marker, in_list):
                layout.starts.append(offset)
                in_list = marker is not None
                if marker:
                    start = lines.content_start(i)
                    layout.sealed.append((start, start + marker.end()))
            in_paragraph = True
        i += height or 1
    return layout


def find_headings(text: str) -> dict[int, int]:
    """The offset and the level of each Markdown heading, in a text with \\n line ends."""
    headings = {}
    for start, _ in find_layout(text).sealed:
        is_indented_code = text.endswith(("    ", "\t"), 0, start)
        if not is_indented_code and (heading := _MARKDOWN_HEADING.match(text, start)):
            hashes, equals = heading.groups()
            headings[start] = len(hashes) if hashes else 1 if equals else 2
    return headings


def unwrap(text: str) -> str:
    """The text with a space for each line break that only wraps a paragraph."""
    layout = find_layout(text)
    starts, sealed_edges = set(layout.starts), [edge for pair in layout.sealed for edge in pair]

    def join(gap: re.Match[str]) -> str:
        is_sealed = bisect_right(sealed_edges, gap.start()) % 2
        return "\n" if is_sealed or gap.end() in starts else " "

    return re.sub(r"(?<=.)\n(?=[^\s>])", join, text)


class _Lines:
    """The lines of a text without their indents and quote marks."""

    def __init__(self, text: str) -> None:
        self.raw = text.split("\n")
        self.content = [line.lstrip("\ufeff> \t").strip() for line in self.raw]
        self.offsets = [0]
        for line in self.raw:
            self.offsets.append(self.offsets[-1] + len(line) + 1)
        front_matter = FRONT_MATTER.match(text)
        self.front_matter_height = front_matter[0].count("\n") + 1 if front_matter else 0
        self.unclosed: set[str] = set()

    def at(self, i: int) -> str:
        return self.content[i] if 0 <= i < len(self.content) else ""

    def content_start(self, i: int) -> int:
        return self.offsets[i] + self.raw[i].find(self.content[i])

    def sealed_height(self, i: int, in_paragraph: bool) -> int:
        """The lines of the front matter, fence, table or heading that begins here, or 0."""
        line, below = self.content[i], self.at(i + 1)
        if i == 0 and self.front_matter_height:
            return self.front_matter_height
        if (fence := _FENCE.match(line)) and (height := self._fence_height(i, fence)):
            return height
        # A text whose line breaks were lost can begin like a heading or a table.
        if _ATX_HEADING.match(line) and len(line) <= LONGEST_WRAPPED_LINE:
            return 1
        if _TABLE_EDGE.match(line) or ("|" in line and _TABLE_DELIMITER.fullmatch(below)):
            end = i + 1
            while "|" in self.at(end) or _TABLE_EDGE.match(self.at(end)):
                end += 1
            return end - i if end > i + 1 else 0
        if in_paragraph or not below:
            return 0
        if _UNDERLINE.fullmatch(line):
            return 3 if self.at(i + 2) == line and len(below) <= len(line) else 0
        return 2 if _UNDERLINE.fullmatch(below) and len(line) <= WIDEST_WRAP else 0

    def _fence_height(self, i: int, fence: re.Match[str]) -> int:
        mark, tag = fence.groups()
        # Remembering what is never closed keeps the scan linear.
        if (mark or tag) in self.unclosed:
            return 0
        closing = re.compile(f"{re.escape(mark)}+$" if mark else f".*</{tag}>")
        for end in range(i + 1 if mark else i, len(self.content)):
            if closing.match(self.content[end]):
                return end - i + 1
        self.unclosed.add(mark or tag)
        return 0

    def is_page_turn(self, i: int) -> bool:
        """Whether this blank line is one of a few around a form feed, in mid-sentence."""
        gap = ""
        for j in range(i, min(i + 8, len(self.raw))):
            if self.content[j]:
                before = "".join(self.raw[k] for k in range(max(i - 8, 0), i) if not self.at(k))
                return "\f" in before + gap + self.raw[j] and self.content[j][0].islower()
            gap += self.raw[j]
        return False

    def is_new_block(self, i: int, marker: re.Match[str] | None, in_list: bool) -> bool:
        """Whether the break between this line and the one above is the writer's, not a wrap."""
        line, above = self.content[i], self.at(i - 1)
        # A wrap can put a number or a name at the start of a line, too.
        if marker and (
            marker.re is _BULLET or in_list or line[:2] == "1." or _FINISHED.search(above[-8:])
        ):
            return True
        if line[0].islower() or _UNFINISHED.search(above[-8:]) or _LABEL.fullmatch(above + " "):
            return False
        width = min(max(len(self.at(i - 2)), len(line), len(self.at(i + 1))), WIDEST_WRAP)
        return not SHORT_LINE_SHARE * width <= len(above) <= LONGEST_WRAPPED_LINE

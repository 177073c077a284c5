"""From HTML elements to headings, paragraphs, list items, code and tables."""

import re
from collections.abc import Iterable
from typing import Any

from ..document import Part, gap_between

HEADINGS = {f"h{depth}": depth for depth in range(1, 7)}
CELL_SEPARATOR = " | "
LONGEST_BOLD_HEADING = 100
LONGEST_QUESTION = 250

_BLOCKS = {
    *HEADINGS, "address", "article", "aside", "blockquote", "body", "caption", "center", "dd",
    "details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header",
    "hr", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td",
    "th", "tr", "ul",
}  # fmt: skip
_NOTE_MARK = re.compile(r"\[\d*\]|\(\d+\)")
_NUMBERED = re.compile(r"\(?\d+[.)] ")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_INVISIBLE = re.compile("[\xad\u200b\ufeff]")
# Stands for <br> until the other line breaks have become spaces.
_BREAK = "\u2028"
_EMPTY_LINE = re.compile(rf"{_BREAK}\s*{_BREAK}")


def parse_html(text: str) -> Any:
    from lxml import html

    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # Browsers show what follows the end tags too.
    text = re.sub(
        r"</(?:body|html)\s*>|[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text, flags=re.IGNORECASE
    )
    root = html.etree.fromstring(text.encode() + b"<p>", parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("this HTML is nested too deeply to be read. Close its tags.")
    return parser.makeelement("html") if root is None else root


def drop(root: Any, elements: Iterable[Any]) -> None:
    """Take elements out, and keep the text after them. One by one, that takes quadratic time."""
    from lxml import etree

    for element in list(elements):
        element.tag = "dropped"
    etree.strip_elements(root, "dropped", with_tail=False)


def find_parts(root: Any) -> list[Part]:
    from lxml import etree

    walker = _Walker()
    events = etree.iterwalk(root, events=("start", "end"))
    for event, element in events:
        if event == "end":
            walker.leave(element, tail="" if element is root else element.tail)
        elif not walker.enter(element):
            events.skip_subtree()
    walker.flush()
    parts = walker.parts
    # People who use no heading styles make their headings bold.
    if sum(part.kind == "heading" for part in parts) <= 1 and len(walker.bold) < len(parts) / 2 + 1:
        depth = max((part.depth for part in parts if part.kind == "heading"), default=0) + 1
        for i in walker.bold:
            if i + 1 < len(parts):
                parts[i] = Part("heading", parts[i].text, depth)
    return parts


class _Walker:
    """Gathers inline text, and makes a part of it wherever a block begins or ends."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.bold: list[int] = []  # the paragraphs that look like headings
        self.pieces: list[str] = []
        self.is_all_bold = True
        self.n_bold = self.n_items = 0

    def enter(self, element: Any) -> bool:
        """Whether the element's children are still to be read."""
        tag = element.tag
        if tag in _BLOCKS:
            self.flush()
        self.n_items += tag == "li"
        self.n_bold += tag in ("b", "strong")
        if tag in HEADINGS and element.find(".//p") is None:
            self.add("heading", _one_line(element), HEADINGS[tag])
        elif tag == "pre":
            self.add("code", _inner_text(element, "\n").replace(_BREAK, "\n").strip("\n").rstrip())
        elif tag == "table" and (rows := _data_rows(element)):
            for caption in element.findall("caption"):
                self.add("paragraph", _one_line(caption))
            lines = (CELL_SEPARATOR.join(map(_one_line, row)) for row in rows)
            self.add("table", "\n".join(line.strip() for line in lines if line.strip(" |")))
        else:
            self.write(_BREAK if tag == "br" else element.text)
            return True
        return False

    def leave(self, element: Any, tail: str | None) -> None:
        if element.tag in _BLOCKS:
            self.flush()
        self.n_items -= element.tag == "li"
        self.n_bold -= element.tag in ("b", "strong")
        self.write(tail)

    def write(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)
            self.is_all_bold &= self.n_bold > 0 or text.isspace()

    def flush(self) -> None:
        for paragraph in _EMPTY_LINE.split("".join(self.pieces)):
            text = "\n".join(filter(None, map(_collapse, paragraph.split(_BREAK))))
            if self.is_all_bold and not self.n_items and _could_be_heading(text):
                self.bold.append(len(self.parts))
            self.add("list_item" if self.n_items else "paragraph", text, self.n_items)
        self.pieces, self.is_all_bold = [], True

    def add(self, kind: str, text: str, depth: int = 0) -> None:
        # What is left of a footnote's mark, once its link is gone.
        if text and not _NOTE_MARK.fullmatch(text):
            self.parts.append(Part(kind, text, depth))


def _could_be_heading(text: str) -> bool:
    if "\n" in text or not any(map(str.isalpha, text)):
        return False
    if text[-1] == "?" or _NUMBERED.match(text):
        return len(text) <= LONGEST_QUESTION
    return len(text) <= LONGEST_BOLD_HEADING and text[-1] not in ".,;!"


def _data_rows(table: Any) -> list[list[Any]]:
    """The cells of each row; none if the table only lays out the page."""
    if table.get("role") == "presentation":
        return []
    if next(table.iterdescendants("table", "pre", *HEADINGS), None) is not None:
        return []
    rows = [list(row.iterchildren("td", "th")) for row in table.iter("tr")]
    has_columns = len(rows) > 1 and any(
        sum(bool(cell.text_content().strip()) for cell in row) > 1 for row in rows
    )
    is_prose = any(len(cell.findall(".//p")) > 5 for row in rows for cell in row)
    return rows if has_columns and not is_prose else []


def _inner_text(element: Any, between_blocks: str) -> str:
    from lxml import etree

    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            pieces += [_BREAK * (inner.tag == "br"), inner.text or ""]
        elif inner is not element:
            pieces += [between_blocks * (inner.tag in _BLOCKS), inner.tail or ""]
        if event == "start" and inner.tag in _BLOCKS and between_blocks == " ":
            pieces.insert(-1, " ")
    return "".join(pieces)


def _one_line(element: Any) -> str:
    return _collapse(_inner_text(element, " ").replace(_BREAK, " "))


def _collapse(text: str) -> str:
    def gap(space: re.Match[str]) -> str:
        start, end = space.span()
        return (
            gap_between(text[start - 1 : start], text[end : end + 1]) if "\n" in space[0] else " "
        )

    if text.isascii():
        return " ".join(text.split())
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return _SPACES.sub(gap, text).strip()

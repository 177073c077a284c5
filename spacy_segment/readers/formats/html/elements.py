"""From HTML elements to headings, paragraphs, list items, code and tables."""

import re
from typing import Any, NamedTuple

from ...document import Part
from ..notation import LOWERED, RAISED, format_number, formula, note_mark
from ..richtext import (
    BOLD,
    BREAK,
    LONGEST_HEADING,
    Cell,
    one_line,
    to_code,
    to_paragraphs,
    to_table,
)

# The names of a part with more than `LINK_SHARE` of its characters in a link, or in several.
LINKS, MENU = "links", "menu"
LINK_SHARE = 0.7
SHORTEST_MENU = 3  # links
PAGER_LABEL = len("Previous: ")

_HEADINGS = {f"h{depth}": depth for depth in range(1, 7)}
_BLOCKS = {
    *_HEADINGS, "address", "article", "aside", "blockquote", "body", "caption", "center", "dd",
    "details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form",
    "header", "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary",
    "table", "td", "textarea", "th", "tr", "ul",
}  # fmt: skip
_BOLD = {"b", "strong", "button", "summary"}
_WRAPPERS = {"sup": RAISED, "sub": LOWERED, "br": (BREAK, ""), "button": "  ", "label": "  "}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LIST_STYLES |= {
    f"{case}-{name}": case + ("Roman" if name == "roman" else "Letter")
    for case in ("lower", "upper")
    for name in ("alpha", "latin", "roman")
}
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([\w-]+)")
_NOTE_LINK = "sup:has(a[href]), a[href*='#'] sup"


class Box(NamedTuple):
    """A block element, and the parts that it holds."""

    element: Any
    start: int
    end: int


class Walker:
    """Gathers inline text, and makes a part of it wherever a block begins or ends."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.boxes: list[Box] = []
        self.pieces: list[str] = []
        self.n_plain = self.n_linked = 0  # characters of `pieces` that are not bold, or in links
        self.n_links = 0
        self.rows: list[list[Cell]] = []
        self.item_depth = self.number = 0
        self.label = ""  # the number of a list item that has no text yet
        self.is_code = False

    def visit(self, element: Any, is_bold: bool = False, is_link: bool = False) -> None:
        """The parser limits the depth of nesting."""
        tag = element.tag
        if tag == "math":
            return self._write(element.attr("alttext") or _formula(element), is_bold, is_link)
        if tag == "sup" and len(element.text) < 20 and element.matches(_NOTE_LINK):
            return self.pieces.append(note_mark(element.text))
        is_block = tag in _BLOCKS and not self.is_code
        outer = self._open(element, tag) if is_block else ()
        is_bold = is_bold or tag in _BOLD
        if tag == "a" and element.attr("href") is not None:
            # The words around a link to the next page, such as "Next:", belong to it.
            is_link, self.n_links = True, self.n_links + 1
            self.n_linked += PAGER_LABEL * (element.attr("rel") in ("next", "prev", "up"))
        opening, closing = _WRAPPERS.get(tag, ("", ""))
        self.pieces.append(opening)
        for child in element.children:
            if (kind := type(child).__name__) == "Text":
                self._write(child.data, is_bold, is_link)
            elif kind == "Element":
                self.visit(child, is_bold, is_link)
        self.pieces.append(BREAK if self.is_code and tag in ("div", "p", "li") else closing)
        return self._close(element, tag, *outer) if is_block else None

    def _write(self, text: str, is_bold: bool, is_link: bool) -> None:
        self.pieces.append(text)
        self.n_plain += 0 if is_bold else len(text.strip())
        self.n_linked += len(text.strip()) if is_link else 0

    def _open(self, element: Any, tag: str) -> tuple[Any, ...]:
        self._flush()
        outer = len(self.parts), len(self.boxes), self.rows, self.number
        self.is_code = tag == "pre"
        if tag == "table":
            self.rows = []
        elif tag == "tr":
            self.rows.append([])
        elif tag == "ol":
            is_reversed = element.attr("reversed") is not None
            first = len(element.select(":scope > li")) if is_reversed else 1
            self.number = _integer(element, "start", first)
        elif tag == "li":
            self.item_depth += 1
            if (parent := element.parent).tag == "ol":
                number = _integer(element, "value", self.number)
                styled = _LIST_STYLE.search(parent.attr("style") or "")
                style = styled[1] if styled else parent.attr("type")
                if style != "none":
                    self.label = format_number(number, _LIST_STYLES.get(style, "")) + ". "
                self.number = number + (1 if parent.attr("reversed") is None else -1)
        return outer

    def _close(self, element: Any, tag: str, *outer: Any) -> None:
        self._flush()
        start, n_boxes, rows, number = outer
        inside, merged = self.parts[start:], None
        if tag == "li":
            self.item_depth, self.label = self.item_depth - 1, ""
        elif tag == "ol":
            self.number = number
        elif tag in ("td", "th") and self.rows:
            spans = _integer(element, "colspan", 1), _integer(element, "rowspan", 1)
            self.rows[-1].append(Cell(inside, *spans))
        elif tag == "table":
            merged = None if element.attr("role") == "presentation" else to_table(self.rows)
            # What is in no cell is the caption.
            in_cells = {id(part) for row in self.rows for cell in row for part in cell.parts}
            captions, self.rows = [part for part in inside if id(part) not in in_cells], rows
            if merged:
                is_links = sum(bool(part.name) for part in inside) > len(inside) / 2
                self.parts[start:] = [*captions, merged._replace(name=LINKS * is_links)]
        elif tag in _HEADINGS and inside:
            # A heading that is never closed holds the text below it.
            is_whole = len(one_line(inside)) <= LONGEST_HEADING
            merged = Part("heading", one_line(inside if is_whole else inside[:1]), _HEADINGS[tag])
            self.parts[start : None if is_whole else start + 1] = [merged]
        if merged:
            del self.boxes[n_boxes:]
        if inside:
            self.boxes.append(Box(element, start, len(self.parts)))

    def _flush(self) -> None:
        text = "".join(self.pieces)
        if self.is_code and (code := to_code(text)):
            self.parts.append(Part("code", self.label + code))
        elif text and not text.isspace():
            kind = "list_item" if self.item_depth else "paragraph" if self.n_plain else BOLD
            paragraphs = to_paragraphs(text)
            name = LINKS * (self.n_linked > LINK_SHARE * sum(map(len, paragraphs)))
            name = MENU if name and self.n_links >= SHORTEST_MENU else name
            for paragraph in paragraphs:
                self.parts.append(Part(kind, self.label + paragraph, self.item_depth, name))
                self.label = ""
        self.pieces, self.is_code = [], False
        self.n_plain = self.n_linked = self.n_links = 0


def _integer(element: Any, attribute: str, default: int) -> int:
    digits = re.match(r"\s*-?[0-9]{1,9}", element.attr(attribute) or "")
    return int(digits[0]) if digits else default


def _formula(element: Any) -> str:
    children = [child for child in element.children if hasattr(child, "tag")]
    if not children:
        return formula(element.tag, [element.text.strip()])
    shown = (child for child in children if not child.tag.startswith("annotation"))
    is_stack = element.attr("linethickness") in ("0", "0px", "0pt", "0em")  # as in a binomial
    return formula("mtable" if is_stack else element.tag, list(map(_formula, shown)))

"""From WordprocessingML to headings, paragraphs, list items, code and tables."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...document import Part
from ..notation import LOWERED, RAISED, format_number, formula, note_mark, operand
from ..richtext import BOLD, BREAK, LONGEST_HEADING, Cell, to_code, to_paragraphs, to_table
from .package import M, Package, W, integer, value
from .styles import N_LEVELS, Numbering, Properties, Styles, properties

_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_DELETED = (f"{W}del", f"{W}moveFrom")
_DROP_CAPITAL = f"{W}pPr/{W}framePr[@{W}dropCap]"
_UNSEEN = {*_DELETED, *(W + tag for tag in ("pPr", "rPr", "sdtPr", "instrText", "delText"))}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": BREAK, "cr": BREAK, "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_NOTES = {"footnoteReference": "decimal", "endnoteReference": "lowerRoman"}
# The Symbol font, from which Word's "Insert Symbol" takes Greek letters and signs.
_SYMBOLS = dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x41))
_SYMBOLS |= dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA2)) | {0x2D: "−", 0xD2: "®"}
_WINGDINGS = {0x6F: "☐", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0x20: " "}
_WINGDINGS |= dict(enumerate("←→↑↓", 0xDF)) | dict(enumerate("☺😐☹", 0x4A)) | {0xE8: "→"}
_FONTS = {
    "Symbol": {code: chr(code) for code in range(32, 127)} | _SYMBOLS,
    "Wingdings": _WINGDINGS,
}
_CODE_STYLES = ("code", "source code", "html preformatted", "preformatted text")
_CONTENTS = "Table of Contents"
_CONTENTS_STYLE = re.compile(r"toc ?(?:\d|heading)|table of figures")
_LIST_STYLE = re.compile(r"list (?:bullet|number) ?(\d?)")


class BodyReader:
    """A paragraph is followed by its text boxes and the notes that it cites."""

    def __init__(self, package: Package) -> None:
        self.styles = Styles(package)
        self.numbering = Numbering(package, self.styles)
        self.notes = {
            (f"{kind}Reference", note.get(f"{W}id")): note
            for kind in ("footnote", "endnote")
            for root in package.related(f"{kind}s")
            for note in root
        }
        # Entries need no style of their own. Text typed into their control by accident is no link.
        self.contents = {
            entry
            for control in package.document.iter(f"{W}sdt")
            if value(control.find(f"{W}sdtPr/{W}docPartObj"), "docPartGallery") == _CONTENTS
            for entry in control.iterfind(f".//{W}p/{W}hyperlink[@{W}anchor]/..")
        }
        self.n_notes = dict.fromkeys(_NOTES, 0)
        self.dropped: list[tuple[str, str]] = []
        self.fields: list[bool] = []  # for each open field, whether its result has begun
        self.attached: list[Part] = []
        self.is_bold = True

    def read(self, container: Element) -> list[Part]:
        outer, self.attached = (self.attached, self.fields, self.is_bold), []
        parts: list[Part] = []
        carried = ""
        for block in _find(container, "p", "tbl", "altChunk"):
            if block.tag == f"{W}altChunk":
                raise ValueError("this Word file holds imported text. Open it and save it again.")
            if block.tag == f"{W}tbl":
                parts += self._paragraph({}, carried) + self._table(block)
                carried = ""
                continue
            # A field that is never closed must not hide the next paragraph.
            settings, self.fields, self.is_bold = block.find(f"{W}pPr"), [], True
            own = properties(settings) | ({"name": "toc 1"} if block in self.contents else {})
            paragraph = self.styles[own.get("style", "Normal")] | own
            text, carried = carried + self._text(block, paragraph), ""
            mark = None if settings is None else settings.find(f"{W}rPr")
            is_deleted = mark is not None and any(child.tag in _DELETED for child in mark)
            if is_deleted or block.find(_DROP_CAPITAL) is not None:
                carried = text
            elif text or not (paragraph | properties(mark)).get("vanish"):
                parts += self._paragraph(paragraph, text)
            if not carried:
                parts += self.attached
                self.attached = []
        parts += self._paragraph({}, carried) + self.attached
        self.attached, self.fields, self.is_bold = outer
        return parts

    def _paragraph(self, paragraph: Properties, text: str) -> list[Part]:
        label, depth = self.numbering.next_label(paragraph)
        style = paragraph.get("name", "")
        if style in _CODE_STYLES and to_code(text):
            return [Part("code", to_code(text))]
        texts = to_paragraphs(f"{label} {text.lstrip()}") if text.strip() else []
        line = " ".join(texts).replace("\n", " ")
        if not texts or _CONTENTS_STYLE.fullmatch(style):
            self.dropped.append((line, "contents"))
            return []
        # The title stands above Heading 1. Contracts give whole clauses a heading's style.
        level = -1 if style == "title" else integer(paragraph.get("outlineLvl", ""), N_LEVELS)
        if level < N_LEVELS and len(line) <= LONGEST_HEADING:
            return [Part("heading", line, level + 2)]
        if listed := _LIST_STYLE.fullmatch(style):
            depth = max(depth, integer(listed[1], 1))
        is_bold = self.is_bold and (label or not depth)
        kind = BOLD if is_bold else "list_item" if depth else "paragraph"
        return [Part(kind, text, depth) for text in texts]

    def _table(self, table: Element) -> list[Part]:
        rows = []
        for row in _find(table, "tr"):
            settings = row.find(f"{W}trPr")
            if value(settings, "del"):
                continue
            n_before = integer(value(settings, "gridBefore"))
            rows.append([Cell([], n_before)] if n_before else [])
            for cell in _find(row, "tc"):
                n_columns = integer(value(cell.find(f"{W}tcPr"), "gridSpan"), 1)
                rows[-1].append(Cell(self.read(cell), n_columns))
        merged = to_table(rows)
        return [merged] if merged else [part for row in rows for cell in row for part in cell.parts]

    def _text(self, element: Element, inherited: Properties) -> str:
        """The text under a paragraph, or under anything in one, such as a link or a field."""
        pieces = []
        for child in _shown_children(element):
            tag = child.tag.removeprefix(W)
            if tag == "fldChar":
                if not inherited.get("vanish") and all(self.fields):
                    pieces.append(_form_value(child))
                self._follow_field(child.get(f"{W}fldCharType"))
            elif tag in ("r", f"{M}r"):
                pieces.append(self._run(child, inherited))
            elif tag.startswith(M) and tag != f"{M}t":
                pieces.append(self._formula(child, inherited))
            elif len(child) and tag != "txbxContent" and tag != "rt":
                pieces.append(self._text(child, inherited))
            elif not inherited.get("vanish") and all(self.fields):
                pieces.append(self._leaf(child, tag, inherited))
        return "".join(pieces)

    def _run(self, run: Element, inherited: Properties) -> str:
        own = properties(run.find(f"{W}rPr"))
        settings = inherited | self.styles[own.get("style", "")] | own if own else inherited
        text = self._text(run, settings)
        if text.strip() and (settings.get("strike") or settings.get("dstrike")):
            self.dropped.append((text, "struck text"))
            return ""
        if text.strip() and not settings.get("b"):
            self.is_bold = False
        wrapper = _SCRIPTS.get(settings.get("vertAlign", ""))
        return text.join(wrapper) if wrapper and text else text

    def _leaf(self, element: Element, tag: str, settings: Properties) -> str:
        if tag in ("t", f"{M}t"):
            text, font = element.text or "", settings.get("rFonts", "")
            return _in_font(text, font) if font in _FONTS else text
        if tag == "sym":
            code = int(re.sub("[^0-9A-Fa-f]", "", element.get(f"{W}char", ""))[-2:] or "0", 16)
            return _FONTS.get(element.get(f"{W}font", ""), {}).get(code, "□")
        if tag == "txbxContent":
            boxed = self.read(element)
            self.attached += boxed
        elif tag == "rt":
            self.dropped.append((self._text(element, settings), "ruby reading"))
        elif (note := self.notes.pop((tag, element.get(f"{W}id")), None)) is not None:
            is_custom = element.get(f"{W}customMarkFollows") in ("1", "true")
            self.n_notes[tag] += not is_custom
            mark = "" if is_custom else note_mark(format_number(self.n_notes[tag], _NOTES[tag]))
            first, *rest = self.read(note) or [Part("paragraph", "")]
            if first.text:
                self.attached += [Part("paragraph", f"{mark} {first.text}".lstrip()), *rest]
            return mark
        return _CHARACTERS.get(tag, "")

    def _follow_field(self, event: str | None) -> None:
        """A field shows its result, but not those of the fields within its instruction."""
        if event == "begin":
            self.fields.append(False)
        else:
            self.fields[-1:] = [True] if event == "separate" else []

    def _formula(self, element: Element, inherited: Properties) -> str:
        tag, settings = element.tag.removeprefix(M), element.find(f"{element.tag}Pr")
        if tag.endswith("Pr"):
            return ""
        if tag in ("oMath", "e", "num", "den", "sub", "sup", "deg", "lim", "fName"):
            return self._text(element, inherited)
        children = [self._formula(e, inherited) for e in element if not e.tag.endswith("Pr")]
        if not "".join(children):
            return ""
        if tag == "d":
            opening, between, closing = (
                value(settings, name, default, M)
                for name, default in (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
            )
            return opening + between.join(children) + closing
        if tag == "f" and value(settings, "type", "", M) == "noBar":
            return "; ".join(children)
        if tag == "nary":
            limits = (sign + operand(c) for sign, c in zip("_^", children[:-1], strict=False) if c)
            return f"{value(settings, 'chr', '∫', M)}{''.join(limits)} {children[-1]}"
        accent = {"acc": value(settings, "chr", "\u0302", M), "bar": "\u0305"}.get(tag, "")
        return BREAK.join(children) if tag == "oMathPara" else formula(tag, children) + accent


def _in_font(text: str, font: str) -> str:
    """What a font of symbols shows for these characters, which may be in the private range."""
    codes = (ord(c) & 0xFF if "\uf000" <= c <= "\uf0ff" else ord(c) for c in text)
    return "".join(_FONTS[font].get(code, "□") if code < 256 else chr(code) for code in codes)


def _form_value(field: Element) -> str:
    """A check box or a drop-down list keeps what it shows in its settings."""
    if (box := field.find(f"{W}ffData/{W}checkBox")) is not None:
        state = value(box, "checked") or value(box, "default")
        return "☒" if state in ("1", "true", "on") else "☐"
    menu = field.find(f"{W}ffData/{W}ddList")
    entries = [] if menu is None else menu.findall(f"{W}listEntry")
    chosen = entries[integer(value(menu, "result") or value(menu, "default")) :][:1]
    return "".join(entry.get(f"{W}val", "") for entry in chosen)


def _shown_children(element: Element) -> list[Element]:
    if element.tag == _CHOICE:
        # One drawing or character in several forms, of which the last is the plainest.
        return [form for form in element if form.find(f".//{W}t") is not None][-1:]
    return [child for child in element if child.tag not in _UNSEEN]


def _find(container: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, also within content controls and insertions."""
    for child in _shown_children(container):
        if child.tag.removeprefix(W) in tags:
            yield child
        else:
            yield from _find(child, *tags)

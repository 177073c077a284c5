"""What a Word file's styles and lists say of a paragraph: its properties and its number."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from ..notation import format_number
from .package import Package, W, integer, value

Properties = dict[str, str]

N_LEVELS = 9

_SWITCHES = "b", "vanish", "strike", "dstrike"
_READ = {W + tag: tag for tag in (*_SWITCHES, "vertAlign", "outlineLvl", "numId", "ilvl", "rFonts")}
_READ |= {W + "pStyle": "style", W + "rStyle": "style"}
_OFF = ("0", "false", "off")
_HEADING = re.compile(r"heading ?([1-9])")


def properties(*settings: Element | None) -> Properties:
    """Those that we read of a `pPr` or `rPr`. A switch that is off is an empty string."""
    found: Properties = {}
    for child in (child for element in settings if element is not None for child in element):
        if child.tag == f"{W}numPr":
            found |= properties(child)
        elif name := _READ.get(child.tag):
            setting = child.get(f"{W}ascii" if name == "rFonts" else f"{W}val", "1")
            found[name] = "" if name in _SWITCHES and setting in _OFF else setting
    return found


class Styles(dict[str, Properties]):
    """Each style's properties by its id, with those that it inherits, and its `name`."""

    def __init__(self, package: Package) -> None:
        styles = [style for root in package.related("styles") for style in root.iter(f"{W}style")]
        self.elements = {style.get(f"{W}styleId", ""): style for style in styles}

    def __missing__(self, key: str) -> Properties:
        style = self.elements.get(key)
        name = value(style, "name", key).lower()
        own = self[key] = {"name": name}  # stored at once, since styles can be based on each other
        if heading := _HEADING.fullmatch(name):
            own["outlineLvl"] = str(int(heading[1]) - 1)
        if style is not None:
            own |= properties(style.find(f"{W}pPr"), style.find(f"{W}rPr"))
        if parent := value(style, "basedOn"):
            self[key] = self[parent] | own
        return self[key]


class Numbering:
    """Counts paragraphs as Word does: lists with one abstract definition share their counters."""

    def __init__(self, package: Package, styles: Styles) -> None:
        root = next(iter(package.related("numbering")), Element(""))
        self.lists = {e.get(f"{W}numId"): e for e in root.iter(f"{W}num")}
        self.definitions = {e.get(f"{W}abstractNumId"): e for e in root.iter(f"{W}abstractNum")}
        self.styles = styles
        self.levels: dict[str, tuple[list[Element | None], dict[int, int]]] = {}
        self.counters: dict[str, dict[int, int]] = defaultdict(dict)

    def next_label(self, paragraph: Properties) -> tuple[str, int]:
        """The number that Word shows, or none for a bullet, and the depth, or 0 outside lists."""
        if (key := paragraph.get("numId", "0")) == "0" or key not in self.lists:
            return "", 0
        shared = value(self.lists[key], "abstractNumId")
        if style := value(self.definitions.get(shared), "numStyleLink"):
            shared = value(self.lists.get(self.styles[style].get("numId")), "abstractNumId")
        if key not in self.levels:
            self.levels[key] = _levels(self.definitions.get(shared, Element("")), self.lists[key])
        (levels, restarts), counters = self.levels[key], self.counters[shared]
        linked = [value(level, "pStyle") for level in levels]
        at = linked.index(paragraph["style"]) if paragraph.get("style", "-") in linked else 0
        at = min(integer(paragraph.get("ilvl", ""), at), N_LEVELS - 1)
        for i, level in enumerate(levels):
            start = integer(value(level, "start"))
            if i < at:
                counters.setdefault(i, start)
            elif i == at:
                counters[i] = restarts.pop(i, counters.get(i, start - 1) + 1)
            elif at < integer(value(level, "lvlRestart"), i):
                counters.pop(i, None)

        def number(placeholder: re.Match[str]) -> str:
            i = int(placeholder[1]) - 1
            is_legal = value(levels[at], "isLgl", "0") not in _OFF
            style = "decimal" if is_legal else value(levels[i], "numFmt")
            return "" if style == "none" else format_number(counters.get(i, 1), style)

        is_bullet = value(levels[at], "numFmt") == "bullet"
        return "" if is_bullet else re.sub("%([1-9])", number, value(levels[at], "lvlText")), at + 1


def _levels(definition: Element, instance: Element) -> tuple[list[Element | None], dict[int, int]]:
    """A list's levels, and the numbers at which it restarts them when it is first used."""
    levels = {e.get(f"{W}ilvl"): e for part in (definition, instance) for e in part.iter(f"{W}lvl")}
    restarts = {
        integer(override.get(f"{W}ilvl", "")): integer(start)
        for override in instance.iter(f"{W}lvlOverride")
        if (start := value(override, "startOverride"))
    }
    return [levels.get(str(i)) for i in range(N_LEVELS)], restarts

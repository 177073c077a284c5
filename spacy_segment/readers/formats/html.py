"""A web page's main text, without its navigation. Nothing that it links to is fetched."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..document import Document, Part, heads_nothing, join_parts
from ..files import DEFAULT_ENCODING, Source
from ..registry import register_format
from .elements import HEADINGS, drop, find_parts, parse_html
from .extra import import_extra

MAX_MEGABYTES = 50
# A page's own mark of its main text is believed if that holds this share of the prose.
MAIN_SHARE = 0.4
# An element is never dropped for its name alone if it holds more of the prose than this.
CLUTTER_SHARE = 0.4
# A list or box with more of its text in links than this is a menu.
LINK_SHARE = 0.7
# In characters. Text above a page's title is a banner or a label, unless it is longer.
LONGEST_BANNER = 400
# The characters outside the links of "Next: ..., Previous: ..., Up: ...".
LONGEST_PAGER = 40

_CHARSET = re.compile(rb"""<(?:meta[^<>]+charset|\?xml[^<>]+encoding) *= *["']?([\w-]+)""", re.I)
_UNSEEN = (
    "title", "script", "style", "template", "noscript", "svg", "canvas", "iframe", "object",
    "video", "audio", "select", "button", "textarea", "dialog", "rt", "rp", "annotation",
    "annotation-xml",
)  # fmt: skip
_HIDDEN_STYLE = re.compile(r"display: *none|visibility: *hidden")
_CLUTTER_TAGS = {"nav", "footer", "form", "menu"}
_CLUTTER_ROLES = {
    "navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "toolbar",
    "dialog", "alertdialog", "doc-toc", "doc-backlink", "doc-noteref",
}  # fmt: skip
_CLUTTER_NAMES = re.compile(
    r"""(?:^|[ _-])(nav(?:bar|box|igation|header|footer)?|menu|breadcrumbs?|(?:sphinx)?sidebar
    |footer|toc|pagination|pager|cookies?|consent|share|sharing|social|related|newsletter|subscribe
    |ads?|advert(?:isement)?|promo|comments|skip|noprint|editsection|headerlink|catlinks
    |printfooter|hatnote|sr-only|visually-hidden|screen-reader-text)(?:$|[ _-])""",
    re.VERBOSE | re.IGNORECASE,
)
_STATES = re.compile(r"\b(?:has|with|no|category|tag)[-_]\S+")
_BOXES = {"div", "ul", "ol", "dl", "table", "section", "header", "aside", "center"}


@register_format("html", [".html", ".htm", ".xhtml"])
def read_html(source: Source) -> Iterator[Document]:
    import_extra("lxml", "HTML")
    data = source.read_bytes(MAX_MEGABYTES)
    if source.encoding == DEFAULT_ENCODING:
        source = replace(source, encoding=_declared_encoding(data) or source.encoding)
    root = parse_html(source.read_text())
    has_scripts = root.find(".//script") is not None
    parts = _without_banner(find_parts(_main_text(root)))
    if not parts and has_scripts:
        raise ValueError(
            "this page has no text until its scripts have run. Save it from a browser as a "
            "complete web page."
        )
    yield join_parts(part for i, part in enumerate(parts) if not heads_nothing(parts, i))


def _declared_encoding(data: bytes) -> str | None:
    if not data.startswith(codecs.BOM_UTF8) and (declared := _CHARSET.search(data, 0, 4096)):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            # As browsers read them. A declaration that could be read as ASCII is not in UTF-16.
            same = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gbk", "utf-16": "utf-8"}
            b"a".decode(same.get(name, name), "ignore")
            return same.get(name, name)
    return None


def _main_text(root: Any) -> Any:
    drop(root, filter(_is_unseen, root.iterdescendants()))
    sizes = _Sizes(root)
    main = root
    for path in ("//main|//*[@role='main']", "//article"):
        inner = [e for e in root.xpath(path) if sizes.prose(e) >= MAIN_SHARE * sizes.prose(root)]
        # Several articles side by side are all the page's text.
        if inner and (path != "//article" or sizes.prose(inner[0]) > 0.8 * sizes.prose(main)):
            main = inner[0]
    titles = main.findall(".//h1") or root.findall(".//h1")
    most = CLUTTER_SHARE * sizes.prose(main)
    small = (element for element in main.iterdescendants() if sizes.prose(element) <= most)
    drop(main, (element for element in small if _is_clutter(element, sizes, main is not root)))
    # A page's title often stands just outside its main text, or in one box with a menu.
    is_lost = len(titles) == 1 and main is not root and main.find(".//h1") is None
    if is_lost and sizes.prose(title := titles[0]) and main not in title.iter():
        title.tail, main.text = main.text, None
        main.insert(0, title)
    return main


def _without_banner(parts: list[Part]) -> list[Part]:
    headings = [i for i, part in enumerate(parts) if part.kind == "heading"]
    titles = [i for i in headings if parts[i].depth == 1]
    if len(titles) != 1 or titles[0] != headings[0] or len(headings) == 1:
        return parts
    above = sum(len(part.text) for part in parts[: titles[0]])
    is_banner = above <= min(LONGEST_BANNER, sum(len(part.text) for part in parts) / 10)
    return parts[titles[0] :] if is_banner else parts


class _Sizes:
    """The characters under each element, and how many of them are in links."""

    def __init__(self, root: Any) -> None:
        self.all: dict[Any, int] = {}
        self.linked: dict[Any, int] = {}
        for element in reversed(list(root.iter())):
            children = list(element)
            own = "".join([element.text or "", *(child.tail or "" for child in children)])
            self.all[element] = len("".join(own.split())) + sum(map(self.all.__getitem__, children))
            is_link = element.tag == "a" and "href" in element.attrib
            self.linked[element] = (
                self.all[element] if is_link else sum(map(self.linked.__getitem__, children))
            )
            # A heading often links to itself, or back to the contents.
            if element.tag in HEADINGS:
                self.linked[element] = 0

    def prose(self, element: Any) -> int:
        return self.all[element] - self.linked[element]


def _is_unseen(element: Any) -> bool:
    return (
        element.tag in _UNSEEN
        and not (element.tag == "button" and element.getparent().tag in HEADINGS)
    ) or (
        element.tag != "body"
        and (
            element.get("hidden") not in (None, "until-found")
            or bool(_HIDDEN_STYLE.search(element.get("style", "")))
        )
    )


def _is_clutter(element: Any, sizes: _Sizes, is_marked: bool) -> bool:
    tag, classes = element.tag, element.get("class", "")
    if tag in _CLUTTER_TAGS or element.get("role") in _CLUTTER_ROLES:
        return True
    if tag in ("header", "aside") and not is_marked:
        return element.find(".//h1") is None or not sizes.prose(element)
    if tag == "sup" and sizes.all[element] and not sizes.prose(element):
        return True
    if tag == "a" and element.text_content().strip() in ("¶", "#", "§", "↑", "^", "↩", "🔗"):
        return True
    if tag in HEADINGS or tag in ("body", "code", "pre"):
        return False
    if tag in ("div", "p") and sizes.prose(element) <= LONGEST_PAGER and _is_pager(element):
        return True
    names = [*_STATES.sub("", classes).split(), element.get("id", "") if tag in _BOXES else ""]
    if found := _CLUTTER_NAMES.search(" ".join(names)):
        # A section of prose is named after its heading, which may be "Cookies" or "Related work".
        heading = next(element.iterdescendants(*HEADINGS), None)
        is_named = heading is not None and found[1].lower() in heading.text_content().lower()
        if not is_named or found[1].lower() == "comments" or _is_menu(element, sizes):
            return True
    return _is_menu(element, sizes)


def _is_pager(element: Any) -> bool:
    return any(link.get("rel") in ("next", "prev", "up") for link in element.iterchildren("a"))


def _is_menu(element: Any, sizes: _Sizes) -> bool:
    return (
        element.tag in _BOXES
        and sizes.linked[element] > LINK_SHARE * sizes.all[element]
        and element.getparent().tag not in ("li", "td", "dd")
        and len(element.findall(".//a")) > 1
    )

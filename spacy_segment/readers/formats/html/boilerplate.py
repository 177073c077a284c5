"""Telling a page's own text from its site's menus, banners and footers.

There are four signs: the markup declares it, a class or id names it, it is nearly all links, and it
lies outside `<main>`. It is dropped only if it is links or brief, and is declared or has two signs.
Otherwise it stays in the text as furniture.
"""

import re
from itertools import accumulate, groupby
from typing import Any

from ....structure.patterns import CONTENTS
from ...document import Part
from .elements import MENU, SHORTEST_MENU, Box

# An element with more of the page's prose than this holds the content, whatever it is called.
CONTENT_SHARE = 0.4
LONGEST_BRIEF = 200  # characters outside links

_MAIN = "main, [role=main]"
_OF_THE_PAGE = ":not(:is(article, section, main, [role=main]) *)"
_ROLES = "navigation banner contentinfo search menu menubar toolbar dialog alertdialog doc-toc"
_DECLARED = f"nav, :is(header:not(:has(h1)), footer){_OF_THE_PAGE}"
_DECLARED += "".join(f", [role={role}]" for role in _ROLES.split())
_QUOTED = "blockquote *, figure *"  # where a footer is an attribution
_SUSPECT = f":is(aside, [role=complementary]){_OF_THE_PAGE}"
# The last word of a name says what the thing is: site-footer is a footer, share-capital no share.
_NAME = re.compile(
    r"""(?:\b|_)(nav(?:bar|box|igation|header|footer)?|menu|breadcrumbs?|[a-z]*sidebar|footer|toc
    |masthead|pagination|pager|cookies?|consent|share|sharing|social|related|newsletter|subscribe
    |ads?|advert(?:isement)?|promo|comments|noprint|catlinks|printfooter|hatnote|sr-only)
    (?:[-_]*(?:area|banner|bar|box|buttons|container|links|list|notice|posts|wrap|wrapper))?(?!\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_STATES = re.compile(r"\b(?:has|with|no|category|tag)[-_]\S+")


def sort_parts(
    page: Any, parts: list[Part], boxes: list[Box]
) -> tuple[list[Part], list[tuple[str, str]]]:
    """The parts to keep, some as furniture, and each dropped text with the reason."""
    is_furniture, reasons = _judge(page, parts, boxes)
    for is_links, run in groupby(range(len(parts)), lambda i: bool(parts[i].name)):
        first, *_ = indices = list(run)
        if is_links and first and CONTENTS.fullmatch(parts[first - 1].text):
            reasons |= dict.fromkeys([first - 1, *indices], "contents")
        elif is_links and (len(indices) >= SHORTEST_MENU or parts[first].name == MENU):
            is_furniture |= {i for i in indices if parts[i].kind != "table"}
    # A page's title can stand in any box, and an index is nothing but links.
    titles = {i for i, part in enumerate(parts) if part.kind == "heading" and part.depth == 1}
    unwanted = (is_furniture | reasons.keys()) - (titles if len(titles) == 1 else set())
    if len(unwanted | titles) == len(parts):
        unwanted.clear()
    kept = [
        Part("furniture", part.text, name="boilerplate")
        if i in unwanted
        else part._replace(name="")
        for i, part in enumerate(parts)
        if i not in unwanted or i not in reasons
    ]
    return kept, [(parts[i].text, reasons[i]) for i in sorted(unwanted & reasons.keys())]


def _judge(page: Any, parts: list[Part], boxes: list[Box]) -> tuple[set[int], dict[int, str]]:
    """The parts that have a sign, and those that have two."""
    mains, declared, suspect = (set(page.select(css)) for css in (_MAIN, _DECLARED, _SUSPECT))
    content = mains | set(page.select(_QUOTED))
    inside = {i for box in boxes if box.element in mains for i in range(box.start, box.end)}
    outside = set(range(len(parts))) - inside if inside else set()
    links = {i for i, part in enumerate(parts) if part.name}
    prose = [0, *accumulate(0 if i in links else len(p.text) for i, p in enumerate(parts))]
    marked: set[int] = set()
    brief: set[int] = set()
    for element, start, end in boxes:
        size = prose[end] - prose[start]
        if size > CONTENT_SHARE * prose[-1] or element in content:
            continue
        is_sure = element in declared
        is_named = not is_sure and _is_named(element, parts[start], start in outside)
        if is_sure or is_named or element in suspect:
            marked.update(range(start, end))
        if size <= LONGEST_BRIEF and (is_sure or (is_named and start in outside)):
            brief.update(range(start, end))
    dropped = brief | (links & marked) | {i for i in links & outside if parts[i].kind != "table"}
    return marked, {i: "navigation" if i in links else "boilerplate" for i in dropped}


def _is_named(element: Any, first: Part, is_outside: bool) -> bool:
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    if len(names) < 3 or not (found := _NAME.search(_STATES.sub("", names))):
        return False
    # A section is named after its subject, which may well be cookies or navigation.
    is_section = first.kind == "heading" and (
        element.tag not in ("div", "ul", "aside") or found[1].lower() in first.text.lower()
    )
    return is_outside or not is_section

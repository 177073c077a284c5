"""Taking out what a page does not show, and what it shows beside its text."""

import re
from collections import Counter
from typing import Any

LONGEST_BUTTON_LABEL = 30

_NEVER_SHOWN = (
    "head, title, script:not([type^='math/tex']), style, template, noscript, noframes, canvas, "
    "iframe, video, audio, rp, datalist, dialog:not([open]), svg desc, svg metadata, "
    ".katex-mathml + .katex-html"
)
_BESIDE_TEXT = {
    "select": "control",
    ".headerlink, .mw-editsection, [role=doc-backlink]": "link symbol",
    "del, s, strike": "struck text",
    "svg": "figure",
    "rt": "ruby reading",
}
_LINK_SYMBOLS = {"¶", "#", "§", "↑", "^", "↩", "↩\ufe0e", "🔗"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CLASS = re.compile(r"[a-z]{0,10}\.([A-Za-z_][\w-]*)")
_FOLD_NAME = re.compile(
    r"(?i)tab-?(?:pane|content)|(?<![\w-])panel(?![\w-])|collaps|accordion|answer|\btab\b|fold"
    r"|toggle|spoiler|faq|slide"
)
_TARGETS = ("aria-controls", "data-target", "data-bs-target")
_OPENER = "button, [aria-expanded], [onclick]"


def prune(page: Any) -> list[tuple[str, str]]:
    """Returns the visible texts that went, with the reasons. Hidden text is never quoted."""
    hidden, has_scripts = _hidden_by_class(page), bool(page.select("script"))
    for element in page.select(_NEVER_SHOWN):
        element.extract()
    if has_scripts and hidden:
        # Most of a page is hidden only until a script has loaded and shows it.
        size = sum(map(_size, page.select("body")))
        hidden = [element for element in hidden if 2 * _size(element) <= size]
    opened = {
        name.lstrip("#")
        for attribute in _TARGETS
        for element in page.select(f"[{attribute}]")
        for name in element.attr(attribute).split()
    }
    hidden += page.select("body [hidden]:not([hidden=until-found])")
    hidden += [
        e for e in page.select("body [style]") if _HIDDEN_STYLE.search(e.attr("style") or "")
    ]
    for element in hidden:
        # Wikipedia hides its formulas, and shows pictures of them.
        if not _is_folded(element, opened) and not element.matches(":has(> math)"):
            element.extract()
    beside = [(e, reason) for css, reason in _BESIDE_TEXT.items() for e in page.select(css)]
    links = page.select("a[href*='#']:not(.headerlink, [role=doc-backlink])")
    beside += [(link, "link symbol") for link in links if link.text.strip() in _LINK_SYMBOLS]
    beside += [(button, "control") for button in page.select("button") if _is_command(button)]
    for element, _ in beside:
        element.extract()
    return [(" ".join(element.strings), reason) for element, reason in beside]


def _size(element: Any) -> int:
    return len("".join(element.text.split()))


def _hidden_by_class(page: Any) -> list[Any]:
    """By a rule of the page's own styles, for a class that no other rule could show again."""
    from turbohtml.cssom import StyleSheet, computed_style

    css = "\n".join(e.text for e in page.select("style:not([media*=print], noscript *)"))
    counts = Counter(_CLASS.findall(css))
    selectors = [
        f"body {found[0]}"
        for rule in StyleSheet(css).rules
        if _HIDDEN_STYLE.search(rule.style.text)
        for selector in rule.selector_text.split(",")
        if (found := _CLASS.fullmatch(selector.strip())) and counts[found[1]] == 1
    ]
    styles = ((e, computed_style(e)) for selector in selectors for e in page.select(selector))
    return [e for e, own in styles if own["display"] == "none" or own["visibility"] == "hidden"]


def _is_folded(element: Any, opened: set[str]) -> bool:
    """Whether a click shows it."""
    above = _neighbour(element.previous_siblings)
    follows_opener = above is not None and above.matches(f"{_OPENER}, :has(> :is({_OPENER}))")
    if follows_opener and above.tag == "button" and _is_command(above):
        follows_opener = False
    return follows_opener or element.attr("id") in opened or _is_named_fold(element)


def _is_command(button: Any) -> bool:
    """Such as "Print this page", and unlike a question above its answer or a word in a sentence."""
    label, below = button.text.strip(), _neighbour(button.next_siblings)
    around = (button.previous_sibling, button.next_sibling)
    return not (
        len(label) > LONGEST_BUTTON_LABEL
        or label.endswith(("?", "？"))
        or button.matches(":is(h1, h2, h3, h4, h5, h6, dt, th) *, [aria-expanded], [aria-controls]")
        or _is_named_fold(button)
        or (below is not None and _is_named_fold(below) and below.find("button") is None)
        or any(type(node).__name__ == "Text" and node.data.strip() for node in around)
    )


def _is_named_fold(element: Any) -> bool:
    return bool(_FOLD_NAME.search(f"{element.attr('class')} {element.attr('role')}"))


def _neighbour(siblings: Any) -> Any:
    return next((node for node in siblings if hasattr(node, "tag")), None)

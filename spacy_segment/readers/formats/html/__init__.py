"""A web page as a browser shows it. Nothing that it links to is fetched."""

import warnings
from collections.abc import Iterator
from typing import Any

from ...document import Document, Part
from ...files import DEFAULT_ENCODING, Source
from ...registry import register_format
from ..extra import import_extra
from ..richtext import to_document
from .boilerplate import sort_parts
from .elements import Walker
from .visibility import prune

MAX_MEGABYTES = 50
# A guess cannot tell these from the default of browsers by a few signs such as "£".
_LIKE_WESTERN = "windows-1250", "iso-8859-2", "windows-1254", "windows-1257", "windows-1258"


@register_format("html", [".html", ".htm", ".xhtml"])
def read_html(source: Source) -> Iterator[Document]:
    data = source.read_bytes(MAX_MEGABYTES)
    page = parse(data if source.encoding == DEFAULT_ENCODING else source.read_text())
    if (
        str(page.encoding).lower() in _LIKE_WESTERN
        and (plain := parse(data, False)).encoding != page.encoding
    ):
        page = plain
        warnings.warn(
            f"{source.path}: the page names no encoding, so it is read as {page.encoding}. If its "
            "letters are wrong, give --encoding.",
            stacklevel=2,
        )
    if page.encoding == "UTF-8":
        source.read_text()  # refuses the bytes that a browser would show as U+FFFD
    has_scripts = page.find("script") is not None
    parts, dropped = read_page(page)
    if not parts and has_scripts:
        raise ValueError(
            "this page has no text until its scripts have run. Save it from a browser as a "
            "complete web page."
        )
    yield to_document(parts, dropped)


def parse(markup: str | bytes, may_guess: bool = True) -> Any:
    return import_extra("turbohtml", "HTML").parse(
        markup, detect_encoding=may_guess, positions=False
    )


def read_page(page: Any) -> tuple[list[Part], list[tuple[str, str]]]:
    """The parts to keep, and each dropped text with the reason."""
    dropped, walker = prune(page), Walker()
    walker.visit(page.find("html"))
    parts, boilerplate = sort_parts(page, walker.parts, walker.boxes)
    return parts, dropped + boilerplate

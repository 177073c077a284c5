"""The blocks of a Doc from spacy-layout, which labels its spans as Docling does."""

from itertools import groupby
from typing import Any

from spacy.tokens import Doc, Span

from .blocks import Block

_GROUP = "layout"
_PARAGRAPH = ("paragraph", 0, "")
_LABELS = {
    "title": ("heading", 1, ""),
    "section_header": ("heading", 2, ""),
    "text": _PARAGRAPH,
    "list_item": ("list_item", 1, ""),
    "code": ("code", 0, ""),
    "formula": ("code", 0, ""),
    "table": ("table", 0, ""),
    "document_index": ("table", 0, ""),
    "page_header": ("furniture", 0, "page"),
    "page_footer": ("furniture", 0, "page"),
}


def docling_blocks(doc: Doc) -> list[Block]:
    """There are none if the Doc is not from spacy-layout."""
    spans = list(doc.spans.get(_GROUP, ()))
    if not any(span.label_ in _LABELS for span in spans):
        return []
    blocks = []
    for span in spans:
        kind, depth, name = _LABELS.get(span.label_, _PARAGRAPH)
        blocks.append(Block(kind, span.start_char, span.end_char, depth, name))
    pages = [(number, next(run).start_char) for number, run in groupby(spans, _page) if number]
    ends = [start for _, start in pages[1:]] + [spans[-1].end_char]
    return blocks + [
        Block("page", start, end, name=str(number))
        for (number, start), end in zip(pages, ends, strict=False)
    ]


def _page(span: Span) -> int | None:
    """From `span._.layout`, where spaCy keeps it: the extension may not be registered."""
    user_data: dict[Any, Any] = span.doc.user_data
    layout = user_data.get(("._.", _GROUP, span.start_char, span.end_char))
    return getattr(layout, "page_no", None)

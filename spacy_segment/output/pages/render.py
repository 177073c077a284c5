"""Choose a page, fill its template and show it in a notebook."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ...annotations import DEFAULT_SPANS_KEY, get_segments
from .band import draw_band
from .collection import describe_collection
from .outline import build_outline


def render(
    docs: Doc | Iterable[Doc],
    *,
    segmenter: Any = None,
    titles: str | Sequence[str] | None = None,
    spans_key: str | None = None,
    jupyter: bool | None = None,
) -> str:
    """Return a whole HTML page for one segmented Doc, or for several side by side.

    segmenter: The component that made the segments. It supplies the similarities of one
        document, the topics of a collection, and the `spans_key` if that is not given.
    titles: A name for each Doc. By default, its `user_data["id"]` or its number.
    jupyter: Whether to display the page as well. By default, only in a notebook.
    """
    docs = [docs] if isinstance(docs, Doc) else list(docs)
    spans_key = spans_key or (segmenter.spans_key if segmenter else DEFAULT_SPANS_KEY)
    if not all(isinstance(doc, Doc) and spans_key in doc.spans for doc in docs):
        raise ValueError(
            f"render needs Docs with segments in doc.spans[{spans_key!r}]. Run a segmenter on "
            "them first, or pass the `spans_key` it uses."
        )
    segments = [get_segments(doc, spans_key) for doc in docs]
    titles = _check_titles(titles, docs)
    if len(docs) == 1:
        outline = build_outline(segments[0])
        band = draw_band(docs[0], outline, segmenter)
        page = _fill("document.html", title=titles[0], outline=outline, band=band)
    else:
        topics = getattr(segmenter, "topics", None) or []
        page = _fill("collection.html", **describe_collection(segments, titles, topics))
    return _display(page) if jupyter or (jupyter is None and is_in_jupyter()) else page


def _check_titles(titles: str | Sequence[str] | None, docs: list[Doc]) -> list[str]:
    if titles is None:
        return [str(doc.user_data.get("id", f"Document {i}")) for i, doc in enumerate(docs, 1)]
    titles = [titles] if isinstance(titles, str) else [str(title) for title in titles]
    if len(titles) != len(docs):
        raise ValueError(
            f"`titles` holds {len(titles)} names for {len(docs)} documents. Give one for each."
        )
    return titles


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _fill(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


class _DisplayedPage(str):
    """A page that a notebook has shown, and should not print again as the cell's value."""

    def _ipython_display_(self) -> None:
        pass


def _display(page: str) -> str:
    from IPython.display import display

    # A frame keeps the page's styles and script apart from the notebook's.
    frame = (
        f'<iframe srcdoc="{escape(page)}" title="Topic segments" sandbox="allow-scripts" '
        'style="width: 100%; height: 720px; border: 0"></iframe>'
    )
    display({"text/html": frame}, raw=True)
    return _DisplayedPage(page)

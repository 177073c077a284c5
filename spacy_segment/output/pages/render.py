"""Choose a page, fill its template and show it in a notebook."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ...annotations import DEFAULT_SPANS_KEY
from ...topics.matches import get_findings
from ..segments import segmented_docs
from .collection import describe_found, describe_segmented
from .document import describe_document
from .names import number_repeats, shorten_ids


def render(
    docs: Doc | Iterable[Doc],
    *,
    segmenter: Any = None,
    titles: str | Sequence[str] | None = None,
    spans_key: str | None = None,
    jupyter: bool | None = None,
) -> str:
    """Return a whole HTML page for one segmented Doc, for several, or for found passages.

    segmenter: The component that made the segments. It supplies the similarities of one
        document, the topics of a collection, and the `spans_key` if that is not given.
    titles: A name for each Doc. By default, its `user_data["id"]` or its number.
    jupyter: Whether to display the page as well. By default, only in a notebook.
    """
    spans_key = spans_key or (segmenter.spans_key if segmenter else DEFAULT_SPANS_KEY)
    docs = list(segmented_docs(docs, spans_key))
    folder, names = _name(docs, titles)
    if any(get_findings(doc, spans_key) for doc in docs):
        page = fill_page("find.html", folder=folder, data=describe_found(docs, spans_key, names))
    elif len(docs) == 1:
        values = describe_document(docs[0], spans_key, names[0], segmenter)
        page = fill_page("document.html", **values)
    else:
        data = describe_segmented(docs, spans_key, names, getattr(segmenter, "topics", None) or [])
        page = fill_page("collection.html", folder=folder, data=data)
    return _display(page) if jupyter or (jupyter is None and is_in_jupyter()) else page


def _name(docs: list[Doc], titles: str | Sequence[str] | None) -> tuple[str, list[str]]:
    """The folder of the documents, if they share one, and a name for each."""
    if titles is None:
        ids = [str(doc.user_data.get("id", f"Document {i}")) for i, doc in enumerate(docs, 1)]
        folder, names = shorten_ids(ids)
        return folder, number_repeats(names)
    titles = [titles] if isinstance(titles, str) else [str(title) for title in titles]
    if len(titles) != len(docs):
        raise ValueError(
            f"`titles` holds {len(titles)} names for {len(docs)} documents. Give one for each."
        )
    return "", number_repeats(titles)


@cache
def _templates() -> Environment:
    loader = PackageLoader(__package__)
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
        "default": str,
    }
    # Scripts and styles are not templates, so they may hold any braces.
    templates.globals["files"] = lambda *names: Markup(
        "\n".join(loader.get_source(templates, name)[0] for name in names)
    )
    return templates


def fill_page(template: str, **values: Any) -> str:
    page = _templates().get_template(template).render(values)
    # A file's name can hold lone surrogates, which could not be saved.
    return page.encode(errors="replace").decode()


class _DisplayedPage(str):
    """A page that a notebook has shown, and should not print again as the cell's value."""

    def _ipython_display_(self) -> None:
        pass


def _display(page: str) -> str:
    from IPython.display import display

    # A frame keeps the page's styles and script apart from the notebook's.
    frame = (
        f'<iframe srcdoc="{escape(page)}" title="Topic segments" '
        'sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
        'style="width: 100%; height: 720px; border: 0"></iframe>'
    )
    display({"text/html": frame}, raw=True)
    return _DisplayedPage(page)

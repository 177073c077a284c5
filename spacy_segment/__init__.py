"""Topic segmentation and cross-document alignment for spaCy."""

from importlib import import_module
from typing import Any

from . import extensions  # noqa: F401  (it registers the `._` attributes)

# Each public name and its module, imported on first use to keep `spacy.blank()` light.
_PUBLIC = {
    "Terms": ".features.words",
    "compare": ".comparison",
    "find_passages": ".components.finder",
    "get_findings": ".topics.matches",
    "get_segments": ".annotations",
    "read_docs": ".readers",
    "read_gold": ".readers",
    "render": ".output.pages",
    "segment_rows": ".output.rows",
    "set_segments": ".describe.editing",
    "summarize": ".describe.summaries",
    "topic_rows": ".output.rows",
    "topic_table": ".topics.table",
    "write_summaries": ".describe.generation",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

"""Self-contained HTML pages that show the segments of a document or a collection."""

from .render import render

__all__ = ["render"]

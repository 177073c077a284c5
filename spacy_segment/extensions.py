"""The `._` attributes of segments, which importing the package registers."""

from spacy.tokens import Doc, Span

from . import annotations, timing  # noqa: F401  (`timing` registers the times)
from .annotations import register_getter
from .describe.attributes import get_keywords, get_title, set_title
from .describe.sections import end_page_at, headings_at, page_at

register_getter(Doc, "segments", annotations.get_segments)
register_getter(Doc, "exemplars", annotations.get_exemplars)
register_getter(Doc, "alignment_ids", annotations.get_alignment_ids)
register_getter(Span, "exemplar", annotations.get_exemplar)
register_getter(Span, "alignment_id", annotations.get_alignment_id)
register_getter(Span, "boundary_strength", annotations.get_boundary_strength)
register_getter(Span, "subsegments", annotations.get_subsegments)
register_getter(Span, "keywords", get_keywords)
register_getter(Span, "title", get_title, set_title)
register_getter(Span, "headings", headings_at)
register_getter(Span, "page", page_at)
register_getter(Span, "end_page", end_page_at)

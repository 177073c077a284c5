"""Segments as the rows of a table."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from ..annotations import DEFAULT_SPANS_KEY, get_alignment_id, get_segments
from .segments import numbered, segment_fields, segmented_docs

Row = dict[str, Any]

SEGMENT_COLUMNS = (
    *("id", "segment", "level", "title", "headings", "page", "start_time", "end_time"),
    *("start_char", "end_char", "alignment_id", "label", "boundary_strength", "keywords"),
    *("exemplar", "text", "end_page"),
)


def segment_rows(docs: Doc | Iterable[Doc], *, spans_key: str = DEFAULT_SPANS_KEY) -> list[Row]:
    """A row for each segment, as `--format csv` has them and `pandas.DataFrame` takes them."""
    rows = []
    for name, doc in _named(docs, spans_key):
        text = doc.text
        for numbers, segment in numbered(get_segments(doc, spans_key)):
            fields = segment_fields(segment, text)
            fields |= {
                "id": name,
                "segment": numbers[0],
                "level": len(numbers),
                "headings": " > ".join(fields["headings"]),
                "keywords": ", ".join(fields["keywords"]),
            }
            rows.append({column: fields.get(column) for column in SEGMENT_COLUMNS})
    return rows


def topic_rows(
    docs: Doc | Iterable[Doc], topics: Sequence[Any] = (), *, spans_key: str = DEFAULT_SPANS_KEY
) -> list[Row]:
    """A row for each aligned Doc, with its text on each topic or None, as `--format table` has.

    topics: A fitted segmenter's `topics`, whose titles name the columns. Otherwise ids do.
    """
    found = [(name, _passages(doc, spans_key)) for name, doc in _named(docs, spans_key)]
    columns = {topic: str(topic) for _, passages in found for topic in passages}
    columns = dict(sorted((columns | topic_columns(topics)).items()))
    return [
        {"id": name} | {column: passages.get(topic) for topic, column in columns.items()}
        for name, passages in found
    ]


def topic_columns(topics: Sequence[Any]) -> dict[int, str]:
    return {topic.id: f"{topic.id}: {topic.title}" for topic in topics}


def _passages(doc: Doc, spans_key: str) -> dict[int, str]:
    passages: dict[int, list[str]] = {}
    for segment in get_segments(doc, spans_key):
        if (topic := get_alignment_id(segment)) is not None:
            passages.setdefault(topic, []).append(segment.text.strip())
    return {topic: "\n\n".join(texts) for topic, texts in passages.items()}


def _named(docs: Doc | Iterable[Doc], spans_key: str) -> Iterable[tuple[Any, Doc]]:
    for number, doc in enumerate(segmented_docs(docs, spans_key)):
        yield doc.user_data.get("id", number), doc

"""What users see of the topics."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..annotations import DEFAULT_SPANS_KEY, get_alignment_id, get_segments


@dataclass(frozen=True)
class Topic:
    id: int
    name: str | None
    keywords: list[str]
    exemplar: str
    share: float  # of the fitted documents that have the topic
    title: str = ""  # by default, the name or the first keywords

    def __post_init__(self) -> None:
        keywords = ", ".join(self.keywords[:3])
        title = self.title or self.name or keywords[:1].upper() + keywords[1:]
        object.__setattr__(self, "title", title or f"Topic {self.id}")


def topic_table(
    docs: Iterable[Doc], spans_key: str = DEFAULT_SPANS_KEY
) -> list[dict[int, list[Span]]]:
    """For each document, its segments by topic id. A topic that it lacks is absent."""
    table = []
    for doc in docs:
        if not isinstance(doc, Doc) or spans_key not in doc.spans:
            raise ValueError(
                f"`docs` must be Docs that have doc.spans[{spans_key!r}]. Run them through "
                "wmi_segmenter first, or correct `spans_key`."
            )
        row: dict[int, list[Span]] = {}
        for segment in get_segments(doc, spans_key):
            if (topic := get_alignment_id(segment)) is not None:
                row.setdefault(topic, []).append(segment)
        table.append(row)
    return table

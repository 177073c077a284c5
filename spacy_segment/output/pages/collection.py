"""The segments of many documents as plain values for the collection's page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from spacy.tokens import Span

from ...annotations import get_alignment_id, get_keywords
from .outline import format_times, split_passage

N_KEYWORDS = 4


def describe_collection(
    segments: list[list[Span]], titles: list[str], fitted_topics: Sequence[Any]
) -> dict[str, Any]:
    """`segments` holds a list for each document; `fitted_topics` may be empty."""
    documents = [
        {"title": title, "segments": [_describe_segment(span) for span in spans]}
        for title, spans in zip(titles, segments, strict=True)
    ]
    members: defaultdict[int | None, list[Span]] = defaultdict(list)
    n_documents: Counter[int | None] = Counter()
    for spans in segments:
        n_documents.update({get_alignment_id(span) for span in spans})
        for span in spans:
            members[get_alignment_id(span)].append(span)
    keywords = {topic.id: topic.keywords for topic in fitted_topics}
    topics = [
        _describe_topic(topic_id, members[topic_id], keywords.get(topic_id))
        for topic_id in sorted(key for key in members if key is not None)
    ]
    if topics and None in members:
        topics.append(_describe_topic(None, members[None], []) | {"name": "No shared topic"})
    for topic in topics:
        topic["n_documents"] = n_documents[topic["id"]]
    return {"title": f"{len(documents):,} documents", "documents": documents, "topics": topics}


def _describe_segment(span: Span) -> dict[str, Any]:
    return {
        "topic": get_alignment_id(span),
        "size": len(span),
        "keywords": ", ".join(get_keywords(span)),
        "times": format_times(span),
        "passage": astuple(split_passage(span)),
    }


def _describe_topic(
    topic_id: int | None, spans: list[Span], keywords: Sequence[str] | None
) -> dict[str, Any]:
    if keywords is None:
        counts = Counter(word.lower() for span in spans for word in get_keywords(span))
        keywords = [word for word, _ in counts.most_common(N_KEYWORDS)]
    return {
        "id": topic_id,
        "name": spans[0].label_ or f"Topic {topic_id}",
        "keywords": ", ".join(keywords[:N_KEYWORDS]),
    }

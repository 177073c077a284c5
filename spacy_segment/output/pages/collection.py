"""Many documents as plain values for their page: segments by topic, or matches by label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from spacy.tokens import Doc, Span

from ...annotations import get_alignment_id, get_headings, get_keywords
from ...describe.titles import topic_title
from ...topics.matches import get_best_scores, get_match_score, is_doubtful
from .segments import describe_bounds, describe_segment, visible_segments
from .text import describe_text

N_KEYWORDS = 4
# A topic that was not fitted is titled by about this many of its segments.
N_TITLING_SEGMENTS = 30
# The id, in the page's addresses, of the segments that have no shared topic.
NO_TOPIC = "none"


def describe_segmented(
    docs: list[Doc], spans_key: str, names: list[str], fitted_topics: Sequence[Any]
) -> dict[str, Any]:
    """`fitted_topics` may be empty."""
    members: defaultdict[int | None, list[Span]] = defaultdict(list)
    documents = []
    for doc, name in zip(docs, names, strict=True):
        passages = []
        for span in visible_segments(doc, spans_key):
            members[topic := get_alignment_id(span)].append(span)
            passages.append(
                describe_segment(span) | {"topic": NO_TOPIC if topic is None else str(topic)}
            )
        documents.append(describe_text(doc) | {"name": name, "passages": passages})
    fitted = {topic.id: topic for topic in fitted_topics}
    topics = [
        _describe_topic(topic, members[topic], fitted.get(topic))
        for topic in sorted(key for key in members if key is not None)
    ]
    if topics and None in members:
        topics.append({"id": NO_TOPIC, "name": "No shared topic", "badge": "–", "colour": None})
    return {"isFind": False, "documents": documents, "topics": topics}


def _describe_topic(topic: int, spans: list[Span], fitted: Any) -> dict[str, Any]:
    if fitted is None:
        counts = Counter(word.lower() for span in spans for word in get_keywords(span))
        keywords = [word for word, _ in counts.most_common(N_KEYWORDS)]
        title = spans[0].label_ or topic_title(spans[:: ceil(len(spans) / N_TITLING_SEGMENTS)])
    else:
        keywords, title = fitted.keywords, fitted.title
    return {
        "id": str(topic),
        "name": title or f"Topic {topic}",
        "keywords": ", ".join(keywords[:N_KEYWORDS]),
        "badge": str(topic),
        "colour": topic,
    }


def describe_found(docs: list[Doc], spans_key: str, names: list[str]) -> dict[str, Any]:
    documents = []
    labels: dict[str, None] = {}
    for doc, name in zip(docs, names, strict=True):
        best = get_best_scores(doc, spans_key)
        matches = list(doc.spans[spans_key])
        labels |= dict.fromkeys([*best, *(match.label_ for match in matches)])
        documents.append(
            describe_text(doc)
            | {
                "name": name,
                "passages": list(map(_describe_match, matches)),
                "best": [_describe_score(label, score) for label, score in best.items()],
            }
        )
    topics = [
        {"id": label, "name": label, "badge": "", "colour": i} for i, label in enumerate(labels)
    ]
    return {"isFind": True, "documents": documents, "topics": topics}


def _describe_match(match: Span) -> dict[str, Any]:
    score = get_match_score(match)
    # A match that the user has added has no score, and is sure.
    found = describe_bounds(match) | _describe_score(match.label_, 1.0 if score is None else score)
    headings = get_headings(match)
    return found | {"title": headings[-1]} if headings else found


def _describe_score(label: str, score: float) -> dict[str, Any]:
    return {"topic": label, "score": score, "isDoubtful": is_doubtful(score)}

"""Many documents as plain values for their page: segments by topic, or matches by label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from spacy.tokens import Doc, Span

from ...annotations import get_alignment_id
from ...describe.attributes import get_keywords
from ...describe.sections import headings_at
from ...describe.titles import topic_title
from ...topics.matches import Query, get_findings, get_match_score, get_threshold, verdict_of
from ..spreadsheet import MAX_CELL_LENGTH
from .text import describe_text
from .values import describe_bounds, describe_segment, digest, sentences_of, visible_segments

N_KEYWORDS = 10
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
        topics.append({"id": NO_TOPIC, "name": "No shared topic", "badge": "–", "isRest": True})
    return {"isFind": False, "documents": documents, "topics": topics}


def _describe_topic(topic: int, spans: list[Span], fitted: Any) -> dict[str, Any]:
    if fitted is None:
        counts = Counter(word.lower() for span in spans for word in get_keywords(span))
        keywords = [word for word, _ in counts.most_common(N_KEYWORDS)]
        title = spans[0].label_ or topic_title(spans[:: ceil(len(spans) / N_TITLING_SEGMENTS)])
    else:
        keywords, title = fitted.keywords, fitted.title
    name = title or f"Topic {topic}"
    return {"id": str(topic), "name": name, "keywords": keywords, "badge": str(topic)}


def describe_found(docs: list[Doc], spans_key: str, names: list[str]) -> dict[str, Any]:
    documents, queries = [], dict[str, Query]()
    for doc, name in zip(docs, names, strict=True):
        findings, matches = get_findings(doc, spans_key), list(doc.spans[spans_key])
        queries |= {label: finding.query for label, finding in findings.items()}
        queries |= {match.label_: Query() for match in matches if match.label_ not in queries}
        others = [f.best for f in findings.values() if f.best and f.best not in matches]
        threshold = get_threshold(doc, spans_key)
        documents.append(
            describe_text(doc)
            | {
                "id": doc.user_data.get("id", name),
                "name": name,
                "sentences": [sentence.start_char for sentence in sentences_of(doc)],
                "candidates": [_describe_candidate(span, threshold) for span in matches + others],
            }
        )
    return {
        "isFind": True,
        "documents": documents,
        "topics": [
            {"id": label, "name": label, "words": query.words, "nExamples": query.n_examples}
            for label, query in queries.items()
        ],
        "threshold": threshold,
        "longestCell": MAX_CELL_LENGTH,
        # Decisions are about the texts, so they outlast a run that has learned from them.
        "key": digest([document["text"] for document in documents]),
    }


def _describe_candidate(span: Span, threshold: float) -> dict[str, Any]:
    # A match that the user has added has no score, and is sure.
    score = 1.0 if (stored := get_match_score(span)) is None else stored
    return describe_bounds(span) | {
        "topic": span.label_,
        "title": "".join(headings_at(span)[-1:]),
        "score": score,
        "verdict": verdict_of(score, threshold),
        "isMatch": score >= threshold,
    }

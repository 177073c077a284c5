"""How found passages are stored on a Doc, and the verdicts that follow from them.

A match is a Span with its label, and its score in `kb_id`, which all of spaCy's formats keep. The
group's `attrs` hold the `threshold` and, for each label that was asked for, its best score under
`labels`, that passage's tokens under `best`, and what was asked under `queries`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations import register_getter

Verdict = Literal["found", "doubtful", "absent"]

MATCHES_KEY = "matches"
THRESHOLD = 0.5
_SURE_ODDS = 3  # a score is doubtful while its odds are within this factor of the threshold's


class Query(NamedTuple):
    """What the user gave for a label."""

    words: str = ""
    n_examples: int = 0


class Finding(NamedTuple):
    """The answer for one label in one document."""

    verdict: Verdict
    score: float  # of `best`
    best: Span | None  # the likeliest passage, even one below the threshold; None without text
    query: Query


def write_candidates(
    doc: Doc,
    spans_key: str,
    candidates: Iterable[tuple[int, int, str, float]],
    queries: Mapping[str, Query],
    threshold: float = THRESHOLD,
) -> None:
    """`candidates` hold token bounds, a label and a score. Those that reach `threshold` match."""
    ranked = sorted(
        (-round(score, 3), start, end, label) for start, end, label, score in candidates
    )
    matches = sorted((a, b, label, -score) for score, a, b, label in ranked if -score >= threshold)
    best = {label: (-score, [start, end]) for score, start, end, label in reversed(ranked)}
    doc.spans[spans_key] = [_scored_span(doc, *match) for match in matches]
    doc.spans[spans_key].attrs |= {
        "threshold": threshold,
        "labels": {label: best[label][0] if label in best else 0.0 for label in queries},
        "best": {label: tokens for label, (_, tokens) in best.items()},
        "queries": {label: list(query) for label, query in queries.items()},
    }


def get_findings(doc: Doc, spans_key: str = MATCHES_KEY) -> dict[str, Finding]:
    """For each label that was asked for. It is empty if the group does not hold matches."""
    if spans_key not in doc.spans:
        return {}
    group, findings = doc.spans[spans_key], {}
    for label, score in group.attrs.get("labels", {}).items():
        best = next((m for m in group if (m.label_, get_match_score(m)) == (label, score)), None)
        if best is None and (tokens := group.attrs.get("best", {}).get(label)):
            best = _scored_span(doc, tokens[0], tokens[1], label, score)
        query = Query(*group.attrs.get("queries", {}).get(label, ()))
        verdict = verdict_of(score, get_threshold(doc, spans_key))
        findings[label] = Finding(verdict, score, best, query)
    return findings


def get_threshold(doc: Doc, spans_key: str = MATCHES_KEY) -> float:
    return doc.spans[spans_key].attrs.get("threshold", THRESHOLD)


def get_match_score(span: Span) -> float | None:
    return float(span.kb_id_) if re.fullmatch(r"[01]\.\d{3}", span.kb_id_) else None


def verdict_of(score: float, threshold: float) -> Verdict:
    """At a threshold of 0.5, scores from 0.25 up to 0.75 are doubtful."""
    above, below = score * (1 - threshold), (1 - score) * threshold
    if above >= _SURE_ODDS * below:
        return "found"
    return "doubtful" if _SURE_ODDS * above >= below else "absent"


def _scored_span(doc: Doc, start: int, end: int, label: str, score: float) -> Span:
    return Span(doc, start, end, label, kb_id=f"{score:.3f}")


register_getter(Span, "match_score", get_match_score)

"""How found passages are stored on a Doc.

A match is a Span with its label, and its score in `kb_id`, which all of spaCy's formats keep. The
group's `attrs["labels"]` has every label that was asked for, with its best score in the document.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from spacy.tokens import Doc, Span

from ..annotations import register_getter
from ..structure.storage import recall_structure

MATCHES_KEY = "matches"
THRESHOLD = 0.5
# Between these scores, neither a match nor the lack of one is sure.
_DOUBTFUL = 0.25, 0.75


def write_matches(
    doc: Doc,
    spans_key: str,
    matches: Iterable[tuple[int, int, str, float]],
    best_scores: Mapping[str, float],
) -> None:
    """`matches` holds the token bounds, label and score of each."""
    doc.spans[spans_key] = [
        Span(doc, start, end, label, kb_id=f"{score:.3f}")
        for start, end, label, score in sorted(matches)
    ]
    doc.spans[spans_key].attrs["labels"] = {k: round(v, 3) for k, v in best_scores.items()}


def write_candidates(
    doc: Doc,
    spans_key: str,
    candidates: Iterable[tuple[int, int, int, float]],
    labels: Sequence[str],
    threshold: float,
) -> None:
    """Those that reach `threshold` become matches. A candidate has the number of its label."""
    matches, best_scores = [], dict.fromkeys(labels, 0.0)
    for start, end, number, exact in candidates:
        label, score = labels[number], round(exact, 3)
        best_scores[label] = max(best_scores[label], score)
        if score < threshold:
            continue
        is_content = recall_structure(doc).is_content
        while end - start > 1 and (doc[end - 1].is_space or not is_content[end - 1]):
            end -= 1
        while end - start > 1 and doc[start].is_space:
            start += 1
        matches.append((start, end, label, score))
    write_matches(doc, spans_key, matches, best_scores)


def get_match_score(span: Span) -> float | None:
    return float(span.kb_id_) if re.fullmatch(r"[01]\.\d{3}", span.kb_id_) else None


def get_best_scores(doc: Doc, spans_key: str = MATCHES_KEY) -> dict[str, float]:
    """For each label that was asked for, the score of its best passage, even one too low to match.

    It is empty if the group does not hold matches.
    """
    return dict(doc.spans[spans_key].attrs.get("labels", {})) if spans_key in doc.spans else {}


def is_doubtful(score: float) -> bool:
    return _DOUBTFUL[0] <= score < _DOUBTFUL[1]


register_getter(Span, "match_score", get_match_score)

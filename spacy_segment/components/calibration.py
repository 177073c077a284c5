"""From Docs with the right segments to the arrays that calibration learns from."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Ints
from ..core.calibration import Gold
from ..features.context import context_keys
from ..features.extractor import Extractor, Features, Request

# Calibration holds its documents in memory, and reads no further than this.
MAX_TOKENS = 2_000_000


def to_golds(docs: Iterable[Doc], extractor: Extractor, spans_key: str) -> list[Gold]:
    golds = [
        Gold(f.problem.without_sizes(), context_keys(f.doc, f.edges), gold_edges(f, spans_key))
        for f in extractor(_take(docs, spans_key), Request())
        if f is not None and f.problem.n_units > 1
    ]
    if not golds:
        raise ValueError(
            "There is nothing to calibrate on. Give at least one Doc that has several "
            f"sentences, and its segments in doc.spans[{spans_key!r}]."
        )
    return golds


def _take(docs: Iterable[Doc], spans_key: str) -> list[Doc]:
    """The first Docs, up to MAX_TOKENS. Each must have its segments."""
    taken: list[Doc] = []
    n_tokens = 0
    for doc in docs:
        if not isinstance(doc, Doc) or (len(doc) and not doc.spans.get(spans_key)):
            raise ValueError(
                f"Calibration needs Docs with the right segments in doc.spans[{spans_key!r}], but "
                f"item {len(taken)} has none. `spacy_segment.read_gold` reads such Docs."
            )
        taken.append(doc)
        if (n_tokens := n_tokens + len(doc)) >= MAX_TOKENS:
            break
    return taken


def gold_edges(features: Features, spans_key: str) -> Ints:
    """A segment that starts inside a unit counts from the nearer edge."""
    edges, starts = features.edges, [span.start for span in features.doc.spans[spans_key]]
    return np.union1d(np.searchsorted((edges[:-1] + edges[1:]) / 2, starts), [0, len(edges) - 1])

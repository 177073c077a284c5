"""Calibration: from Docs with the right segments to lessons, which are applied and saved."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..checks import check_number
from ..core.arrays import Ints
from ..core.boundary.logistic import Weights
from ..core.boundary.tuning import Gold, Lessons, learn
from ..core.partition.problem import Tuning
from ..features.context import context_keys
from ..features.extractor import Features

# Calibration holds its documents in memory, and reads no further than this.
MAX_TOKENS = 2_000_000


@dataclass(frozen=True)
class Calibration:
    lessons: Lessons

    @classmethod
    def learn(cls, batch: Iterable[Features | None], spans_key: str) -> "Calibration":
        golds = [
            Gold(r.problem.without_sizes(), context_keys(r.doc, r.edges), _gold_edges(r, spans_key))
            for r in batch
            if r is not None and r.problem.n_units > 1
        ]
        if not golds:
            raise ValueError(
                "There is nothing to calibrate on. Give at least one Doc that has several "
                f"sentences, and its segments in doc.spans[{spans_key!r}]."
            )
        return cls(learn(golds))

    def apply(self, features: Features) -> Features:
        context = context_keys(features.doc, features.edges)
        return replace(features, problem=self.lessons.apply(features.problem, context))

    def to_state(self) -> dict[str, Any]:
        tuning, weights, bias = self.lessons
        return {
            "tuning": tuning._asdict(),
            "keys": weights.keys.tolist(),
            "values": weights.values.tolist(),
            "bias": bias,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Calibration":
        tuning = Tuning(*(check_number(name, state["tuning"][name]) for name in Tuning._fields))
        keys, values = np.array(state["keys"], np.uint64), np.array(state["values"], np.float64)
        is_whole = len(keys) == len(values) > 0 and np.isfinite(values).all()
        if not is_whole or (keys[1:] <= keys[:-1]).any():
            raise ValueError("the calibration's weights do not match its features")
        return cls(Lessons(tuning, Weights(keys, values), check_number("bias", state["bias"])))


def take_gold(docs: Iterable[Doc], spans_key: str) -> list[Doc]:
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


def _gold_edges(features: Features, spans_key: str) -> Ints:
    """A segment that starts inside a unit counts from the nearer edge."""
    edges, starts = features.edges, [span.start for span in features.doc.spans[spans_key]]
    return np.union1d(np.searchsorted((edges[:-1] + edges[1:]) / 2, starts), [0, len(edges) - 1])

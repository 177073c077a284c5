"""A fitted finder: for each label, a query and a linear classifier of passages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..text.collection import DocumentArrays
from .passages import PassageTable

# A score of 0 is usual, and one of 1 is the label's. Its log odds are slope x (score - midpoint).
SLOPE, MIDPOINT = 5.0, 0.5
SURE = np.log(3)  # the log odds from which a passage is found, and not doubtful
# A passage loses its distance from its document's best, times the first number over the sum of the
# second and the document's passages. So a long document can have more matches.
_COMPETITION = 20, 3
# Some window is centred on every passing mention of the query, so the query alone proves less.
_WINDOW_SLOPE = 4.0


@dataclass(frozen=True)
class Finder:
    """For F features, L labels and vectors of D numbers. Threads can share it."""

    labels: list[str]
    terms: list[str]
    pairs: Ints  # the keys of the features that are two terms, in order
    queries: Matrix  # F x L
    query_weights: Matrix  # L; of the overlap with the query, in the classifier
    weights: Matrix  # (F + D + 1) x L; the classifiers that self-training gave
    corrections: Matrix  # the same; what the user's examples add

    def to_state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def log_odds(self, documents: Sequence[DocumentArrays]) -> tuple[PassageTable, Floats]:
        """The passages, and each one's log odds for each label. Other documents do not matter."""
        table = PassageTable(documents, self.columns, self.pairs)
        overlap, corrections = table.counts @ self.queries, table.scores(self.corrections)
        slopes = np.where(table.is_divided, _WINDOW_SLOPE, SLOPE)[:, None]
        learned = np.minimum(self.query_weights, slopes) * overlap + table.scores(self.weights)
        plain = floor(overlap) + np.minimum(corrections, 0)
        log_odds = np.maximum(compete(table, learned + corrections), compete(table, plain))
        # Passages without any sign of a label are many, so the odds fall twice as fast there.
        return table, log_odds + np.minimum(log_odds + SURE, 0)


def floor(overlap: Floats) -> Floats:
    """The least log odds of a passage: what the query surely finds stays a match."""
    return SLOPE * (overlap - MIDPOINT) - SURE


def compete(table: PassageTable, log_odds: Floats) -> Floats:
    """A passage that mentions a subject is seldom meant if another treats it more fully."""
    strength = _COMPETITION[0] / (_COMPETITION[1] + np.diff(table.offsets))[table.documents]
    distances = table.best(log_odds)[table.documents] - log_odds
    return log_odds - (strength * distances.T).T

"""How fitted topics are given to a new document."""

from functools import cached_property

import numpy as np
from scipy.special import xlogy

from ..arrays import Floats, Ints, Matrix
from ..text.collection import UNALIGNED, Collection, entropies, relative
from ..text.whitening import whiten, whitening
from . import evidence
from .decoding import Familiarity, decode
from .paths import Lattice, transition_probabilities
from .statistics import Statistics


class Model:
    """Gives topics to documents, each by itself. It never changes, so threads can share it."""

    def __init__(self, statistics: Statistics) -> None:
        self.statistics = statistics
        self._rows = {term: row for row, term in enumerate(statistics.terms)}
        self._totals = statistics.counts.sum(axis=1, dtype=np.float64)
        self._sizes = statistics.counts.sum(axis=0)
        self._entropies = entropies(self._totals, statistics.count_logs.astype(np.float64))
        # The document at hand counts as one more that has the term.
        self._weights = relative(np.logaddexp(0, self._entropies))
        spread = statistics.spread[statistics.is_content].astype(np.float64)
        self._familiarity = Familiarity(spread, statistics.n_dropped)

    @cached_property
    def _transitions(self) -> Floats:
        return transition_probabilities(self.statistics.transitions.astype(np.float64))

    @cached_property
    def _vector_space(self) -> tuple[Matrix, Matrix, Matrix]:
        """The mean, the whitening projection, and the topics' whitened sums."""
        counts, sums = self.statistics.vector_counts, self.statistics.vector_sums
        products = self.statistics.vector_products.astype(np.float64)
        moments = float(counts.sum()), sums.sum(axis=0), products
        mean, projection = whitening(*moments)
        return mean, projection, (sums - np.outer(counts, mean)) @ projection

    def assign(
        self, collection: Collection, hints: Matrix, *, weighted: bool, repeats: bool
    ) -> Ints:
        """Each unit's topic, or UNALIGNED. `hints` are added to the scores."""
        if not self.statistics.n_topics:
            return np.full(collection.n_units, UNALIGNED)
        rows = np.array([self._rows.get(name, -1) for name in collection.names], dtype=np.int64)
        rows = rows[collection.entry_terms]
        elsewhere = np.zeros(len(rows))
        elsewhere[rows >= 0] = self.statistics.spread[rows[rows >= 0]]
        foreign = self._familiarity.foreignness(collection, elsewhere)
        scores = self._scores(collection, rows, weighted) + hints
        lattice = Lattice(scores, self._transitions, collection.cut_scores, collection.offsets)
        return decode(lattice, foreign, repeats=repeats)

    def term_weights(self) -> Floats:
        """The paper's weight of each term: high if it is in many documents but few topics."""
        counts = self.statistics.counts.astype(np.float64)
        # As rates, or a word that is everywhere would seem to favour the longest topic.
        rates = counts / np.maximum(counts.sum(axis=0), 1)
        over_topics = entropies(rates.sum(axis=1), xlogy(rates, rates).sum(axis=1))
        return relative(self._entropies) * (1 - relative(over_topics))

    def _scores(self, collection: Collection, rows: Ints, weighted: bool) -> Matrix:
        """The log odds of each topic for each unit, from the row of each entry's term or -1."""
        statistics, is_known = self.statistics, rows >= 0
        entries = np.flatnonzero(is_known)
        rows = rows[entries]
        weights = self._weights[rows] if weighted else np.ones(len(rows))
        frequencies = self._totals[rows] / self._sizes.sum()
        words = evidence.WordEvidence(collection, entries, frequencies, weights)
        scores = words.scores(statistics.counts[rows], self._sizes, float(self._sizes.mean()))
        scores += evidence.place_scores(collection.places, statistics.places)
        width, fitted_width = collection.embeddings.shape[1], len(statistics.vector_products)
        if width and fitted_width:
            if width != fitted_width:
                raise ValueError(
                    f"The topics were fitted with vectors of {fitted_width} numbers, but "
                    f"`embeddings` now gives {width}. Use the same vectors, or fit again."
                )
            mean, projection, sums = self._vector_space
            vectors = whiten(collection.embeddings, mean, projection)
            closeness = evidence.vector_scores(vectors, sums, statistics.vector_counts)
            scores += evidence.vector_weights(collection, is_known) * closeness
        return scores

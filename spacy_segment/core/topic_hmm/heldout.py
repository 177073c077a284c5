"""The objective of the search: how well the other documents' topics predict each document."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import Collection, entropies, indicator, one_hot, relative
from ..text.whitening import whiten, whitening
from . import evidence
from .decoding import Familiarity, decode
from .paths import Lattice, best_paths, count_transitions, transition_probabilities

# All documents are updated at once. With a full step, two could swap their topics for ever.
_STEP = np.float32(0.5)
_ROUNDS = 3  # after a start, a merge or the vote


class Estimate(NamedTuple):
    """A point of the search."""

    posteriors: Matrix  # units x topics
    transitions: Floats  # counts
    score: float = -np.inf  # of the best paths

    @property
    def n_topics(self) -> int:
        return self.posteriors.shape[1]

    @property
    def n_cuts(self) -> float:
        return float(self.transitions[:-1, :-1].sum() - np.trace(self.transitions))

    @property
    def is_used(self) -> Bools:
        """For each topic, whether some document has it."""
        return np.asarray(self.transitions[:, :-1].any(axis=0))


class HeldOut:
    """Scores and improves estimates at the topics of one collection."""

    def __init__(
        self, collection: Collection, hints: Matrix, *, weighted: bool, repeats: bool
    ) -> None:
        """`hints` has a column for each of the first topics, and is added to their scores."""
        self.collection, self.hints, self.repeats = collection, hints, repeats
        terms, documents = collection.entry_terms, collection.entry_documents
        own = collection.entry_counts
        totals = collection.sum_by_term(own)
        is_shared = totals[terms] > own
        entries = np.flatnonzero(is_shared)
        over_documents = entropies(totals, collection.sum_by_term(xlogy(own, own)))
        weights = relative(over_documents) if weighted else np.ones(len(totals))
        own, terms, self._documents = own[entries], terms[entries], documents[entries]
        elsewhere = own.sum() - np.bincount(self._documents, own)[self._documents]
        frequencies = (totals[terms] - own) / elsewhere
        self._words = evidence.WordEvidence(collection, entries, frequencies, weights[terms])
        shared, self._terms = np.unique(terms, return_inverse=True)
        self._by_term = indicator(self._terms, len(shared))
        self._by_document = indicator(self._documents, collection.n_documents)
        self._by_entry = collection.counts[:, entries].T.tocsr()

        self._vectors = vectors = collection.embeddings
        self._has_vector = np.asarray(vectors.any(axis=1))
        self._vector_weights = evidence.vector_weights(collection, is_shared)
        if vectors.size:
            moments = vectors.sum(axis=0), (vectors.T @ vectors).astype(np.float64)
            space = whitening(self._has_vector.sum(), *moments)
            self._vectors = whiten(vectors, *space)
        shares_content = not collection.entry_is_stop[entries].all()
        self.has_evidence = shares_content or self._vectors.any() or hints.any()

    def scores(self, posteriors: Matrix) -> Matrix:
        """The log odds of each topic for each unit, by the other documents' `posteriors`."""
        own = self._by_entry @ posteriors
        counts = self._by_term @ own
        sizes = counts.sum(axis=0)
        others = np.subtract(counts[self._terms], own)
        other_sizes = np.maximum(sizes - self._by_document @ own, 0)[self._documents]
        scores = self._words.scores(np.maximum(others, 0, out=others), other_sizes, sizes.mean())
        places = self.collection.places
        scores += evidence.place_scores(places, places.T @ posteriors)
        if self._vectors.size:
            self._add_vector_scores(scores, posteriors * self._has_vector[:, None])
        scores[:, : self.hints.shape[1]] += self.hints
        return scores

    def _add_vector_scores(self, scores: Matrix, posteriors: Matrix) -> None:
        sums, sizes = posteriors.T @ self._vectors, posteriors.sum(axis=0)
        for start, end in pairwise(self.collection.offsets.tolist()):
            own, vectors = posteriors[start:end], self._vectors[start:end]
            other_sizes = np.maximum(sizes - own.sum(axis=0), 0)
            scores[start:end] += self._vector_weights[start:end] * evidence.vector_scores(
                vectors, sums - own.T @ vectors, other_sizes
            )

    def improve(self, estimate: Estimate) -> Estimate:
        """Each round takes every document's best path, by the other documents' topics."""
        posteriors, transitions, score = estimate
        for _ in range(_ROUNDS):
            lattice = self._lattice(posteriors, transitions)
            path, score = best_paths(lattice, repeats=self.repeats)
            transitions = count_transitions(path, self.collection.unit_documents, estimate.n_topics)
            posteriors = posteriors + _STEP * (one_hot(path, estimate.n_topics) - posteriors)
        return Estimate(posteriors, transitions, score)

    def decode(self, estimate: Estimate) -> Ints:
        """Each unit's topic, or UNALIGNED where no other document has anything like it."""
        collection = self.collection
        spread = collection.sum_by_term(np.ones(len(collection.entry_terms)))
        familiarity = Familiarity(collection.sum_by_term(~collection.entry_is_stop))
        foreign = familiarity.foreignness(collection, spread[collection.entry_terms] - 1)
        lattice = self._lattice(estimate.posteriors, estimate.transitions)
        return decode(lattice, foreign, repeats=self.repeats)

    def _lattice(self, posteriors: Matrix, transitions: Floats) -> Lattice:
        cut_scores, offsets = self.collection.cut_scores, self.collection.offsets
        transitions = transition_probabilities(transitions)
        return Lattice(self.scores(posteriors), transitions, cut_scores, offsets)

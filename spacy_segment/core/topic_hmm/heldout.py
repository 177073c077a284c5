"""The objective of the search: how well the other documents' topics predict each document."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import Collection, indicator, one_hot
from . import evidence
from .decoding import Familiarity, decode
from .paths import Lattice, best_paths, count_moves, move_probabilities, posteriors

# All documents move at once. With a full step, two of them could swap their topics for ever.
_STEP = 0.7


class Guess(NamedTuple):
    """A point of the search."""

    shares: Matrix  # units x topics
    moves: Floats  # counts
    score: float = -np.inf  # of the best paths

    @property
    def n_topics(self) -> int:
        return self.shares.shape[1]

    @property
    def n_cuts(self) -> float:
        return float(self.moves[:-1, :-1].sum() - np.trace(self.moves))

    @property
    def is_used(self) -> Bools:
        """For each topic, whether some document is likely to have it."""
        return self.moves[:, :-1].sum(axis=0) - np.diag(self.moves)[:-1] > 0.5


class HeldOut:
    """Scores and improves guesses at the topics of one collection."""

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
        entropies = evidence.entropies(totals, collection.sum_by_term(xlogy(own, own)))
        weights = evidence.relative(entropies) if weighted else np.ones(len(totals))
        own, terms, self._documents = own[entries], terms[entries], documents[entries]
        elsewhere = own.sum() - np.bincount(self._documents, own)[self._documents]
        frequencies = (totals[terms] - own) / elsewhere
        self.words = evidence.WordEvidence(collection, entries, frequencies, weights[terms])
        shared, self._terms = np.unique(terms, return_inverse=True)
        self.by_term = indicator(self._terms, len(shared))
        self._by_document = indicator(self._documents, collection.n_documents)
        self._by_entry = collection.counts[:, entries].T.tocsr()
        self.shares_content = bool((~collection.entry_is_stop[entries]).any())

        self.vectors = vectors = collection.embeddings
        self._has_vector = np.asarray(vectors.any(axis=1))
        self._vector_weights = evidence.vector_weights(collection, is_shared)
        if vectors.size:
            moments = vectors.sum(axis=0), (vectors.T @ vectors).astype(np.float64)
            space = evidence.whitening(self._has_vector.sum(), *moments)
            self.vectors = evidence.whiten(vectors, *space)

    def scores(self, shares: Matrix) -> Matrix:
        """The log odds of each topic for each unit, by the other documents' `shares`."""
        own = self._by_entry @ shares
        counts = self.by_term @ own
        sizes = counts.sum(axis=0)
        others = np.subtract(counts[self._terms], own)
        other_sizes = np.maximum(sizes - self._by_document @ own, 0)[self._documents]
        scores = self.words.scores(np.maximum(others, 0, out=others), other_sizes, sizes.mean())
        places = self.collection.places
        scores += evidence.place_scores(places, places.T @ shares)
        if self.vectors.size:
            self._add_vector_scores(scores, shares * self._has_vector[:, None])
        scores[:, : self.hints.shape[1]] += self.hints
        return scores

    def _add_vector_scores(self, scores: Matrix, shares: Matrix) -> None:
        sums, sizes = shares.T @ self.vectors, shares.sum(axis=0)
        for start, end in pairwise(self.collection.offsets.tolist()):
            own, vectors = shares[start:end], self.vectors[start:end]
            other_sizes = np.maximum(sizes - own.sum(axis=0), 0)
            scores[start:end] += self._vector_weights[start:end] * evidence.vector_scores(
                vectors, sums - own.T @ vectors, other_sizes
            )

    def start(self, path: Ints, n_topics: int) -> Guess:
        """A guess that knows no order yet, and gives each topic an equal part of a document."""
        moves = np.zeros((n_topics + 1, n_topics + 1))
        mean_length = self.collection.n_units / self.collection.n_documents
        np.fill_diagonal(moves[:-1], mean_length / n_topics)
        moves[:-1, -1] = 1
        return Guess(one_hot(path, n_topics), moves)

    def soften(self, guess: Guess, rounds: int) -> Guess:
        """Rounds that weigh every path. They leave a poor start more easily than `improve`."""
        shares, moves, _ = guess
        for _ in range(rounds):
            found, moves = posteriors(self._lattice(shares, moves))
            shares = shares + np.float32(_STEP) * (found - shares)
        return Guess(shares, moves)

    def improve(self, guess: Guess, rounds: int) -> Guess:
        """Rounds that take each document's best path."""
        shares, moves, score = guess
        for _ in range(rounds):
            path, score = best_paths(self._lattice(shares, moves), repeats=self.repeats)
            moves = count_moves(path, self.collection.unit_documents, guess.n_topics)
            shares = shares + np.float32(_STEP) * (one_hot(path, guess.n_topics) - shares)
        return Guess(shares, moves, score)

    def decode(self, guess: Guess) -> Ints:
        """Each unit's topic, or UNALIGNED where no other document has anything like it."""
        collection = self.collection
        spread = collection.sum_by_term(np.ones(len(collection.entry_terms)))
        familiarity = Familiarity(collection.sum_by_term(~collection.entry_is_stop))
        foreign = familiarity.foreignness(collection, spread[collection.entry_terms] - 1)
        return decode(self._lattice(guess.shares, guess.moves), foreign, repeats=self.repeats)

    def _lattice(self, shares: Matrix, moves: Floats) -> Lattice:
        cut_scores, offsets = self.collection.cut_scores, self.collection.offsets
        return Lattice(self.scores(shares), move_probabilities(moves), cut_scores, offsets)

"""From a few words or examples to a finder, by self-training on the collection.

The query and the examples give each passage its prior log odds. Each round builds a Rocchio
classifier from the likely passages, and scores them anew. Every label is fitted by itself.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from ..arrays import Bools, Floats, Matrix
from ..text.collection import DocumentArrays
from ..text.whitening import whitening
from .model import MIDPOINT, SLOPE, Finder, compete, floor
from .passages import PLACES, PassageTable, adjacent_pairs, words_and_units

FIT_SIZE = 500_000  # tokens; of a larger collection, a random sample is enough

# In a query, beside 1 for other words and pairs: a stop word, and a pair that has one.
_STOP_WEIGHT, _STOP_PAIR_WEIGHT = 0.1, 0.6
_IDF_EXPONENT = 1.3
# Similarity to the examples is 0 for a usual passage, and 1 for the best passage of the document
# at this quantile. It speaks for the label from the midpoint up.
_QUANTILE, _EXAMPLE_MIDPOINT = 0.75, 0.3
# Few documents may all lack the label, so 1 is at least this share of the examples' own similarity,
# over the root of the number of documents.
_LEAST_SIMILARITY = 0.25
_ROUNDS = 3
_SHARPNESS = 3  # times the log odds, so that many faint passages do not outweigh the clear ones
# Standard deviations between a classifier's 0 and 1, or chance would be blown up into matches.
_LEAST_GAP = 2
_PRIOR_SHARE = 0.3  # what the prior keeps beside the classifier, so that a label does not drift
_SUPPORT = 2  # with so many documents to learn from, the classifier gets half of its weight
# How far the examples may move the log odds: the prior variances for all passages, and for a copy.
_COMMON_VARIANCE, _OWN_VARIANCE = 3.0, 30.0
_MOST_CORRECTIONS = 1_000  # examples of a label; the time grows with their cube
_NEWTON_STEPS = 15  # half steps, since whole ones can swing
_TINY = 1e-9


class Seed(NamedTuple):
    label: str
    kind: Literal["query", "name", "example", "counterexample"]  # a name stands in for a query
    document: DocumentArrays  # a query has a unit for each phrase, and an example has one

    @property
    def content_terms(self) -> list[str]:
        """Its terms without the stop words, unless it has no others."""
        is_stop = self.document.is_stop
        return list(compress(self.document.names, ~is_stop | is_stop.all()))


def fit_finder(documents: Sequence[DocumentArrays], seeds: Sequence[Seed]) -> Finder:
    training = _Training(documents, [seed.document for seed in seeds])
    labels = list(dict.fromkeys(seed.label for seed in seeds))
    fitted = [training.fit([seed for seed in seeds if seed.label == label]) for label in labels]
    arrays = (np.stack(parts, axis=-1) for parts in zip(*fitted, strict=True))
    return Finder(labels, list(training.columns), training.pairs, *arrays)


class _Training:
    """What the labels share: the features, the collection's passages, and what is usual in them."""

    def __init__(self, documents: Sequence[DocumentArrays], seeds: list[DocumentArrays]) -> None:
        names = [name for document in [*documents, *seeds] for name in document.names]
        self.columns = {term: column for column, term in enumerate(dict.fromkeys(PLACES + names))}
        # A pair that the collection has only once could get no weight, unless a seed has it.
        _, keys = adjacent_pairs(*words_and_units([*documents, *seeds, *seeds], self.columns))
        keys, uses = np.unique(keys, return_counts=True)
        self.pairs = keys[uses > 1]
        self.n_features = len(self.columns) + len(self.pairs)
        self.table = table = self.table_of(documents)
        self.weights = table.originality()
        self.usual = self.weights @ table.features / self.weights.sum()
        frequencies = self.weights @ (table.counts > 0) + 1
        self.idf = np.log1p(self.weights.sum() / frequencies) ** _IDF_EXPONENT

        self.vector_share = max(document.embedding_weight for document in documents)
        vectors = table.vectors
        self.usual_vector, projection = whitening(
            len(vectors), vectors.sum(axis=0), vectors.T @ vectors
        )
        self.precision = projection @ projection.T

    def table_of(self, documents: Sequence[DocumentArrays]) -> PassageTable:
        return PassageTable(documents, self.columns, self.pairs)

    def fit(self, seeds: Sequence[Seed]) -> list[Matrix]:
        """One label's query, the weight of the overlap with it, its classifier and correction."""
        table, weights = self.table, self.weights
        queries, names, examples, wrong = (
            [seed.document for seed in seeds if seed.kind == kind]
            for kind in ("query", "name", "example", "counterexample")
        )
        query = self.query(queries or names)
        overlap = table.counts @ query
        first = self.likeness(queries or examples, by_words=not queries)
        first[-1] -= MIDPOINT
        prior = log_odds = SLOPE * (overlap + table.scores(first))
        # Rejected boilerplate must not be learned from, however well it fits the query.
        is_rejected = self.copies_of(wrong) & (weights < 0.5)
        for _ in range(_ROUNDS):
            posteriors = expit(_SHARPNESS * compete(table, np.where(is_rejected, -SLOPE, log_odds)))
            inside, outside = weights * posteriors * expit(prior), weights * (1 - posteriors)
            presence = table.best(weights * posteriors)
            support = presence.sum() - presence.max()
            reliance = support / (support + _SUPPORT)
            query_weight = SLOPE * (1 - reliance * (1 - _PRIOR_SHARE))
            classifier, mean = query_weight * first, self.shared_mean(inside)
            if queries:
                # Its words chose these passages. If they counted again, none could do without them.
                mean[query.nonzero()] = 0
            for share, direction in self.directions(mean):
                scores = table.scores(direction)
                low, high = (w @ scores / (w.sum() + _TINY) for w in (outside, inside))
                high = max(high, low + _LEAST_GAP * scores.std())
                classifier += reliance * SLOPE * share * _scaled(direction, low, high, MIDPOINT)
            log_odds = query_weight * overlap + table.scores(classifier)

        correction = 0 * classifier
        if decided := [seed for seed in seeds if "example" in seed.kind][-_MOST_CORRECTIONS:]:
            given = self.table_of([seed.document for seed in decided])
            overlap = given.counts @ query
            log_odds = np.maximum(query_weight * overlap + given.scores(classifier), floor(overlap))
            is_right = np.array([seed.kind == "example" for seed in decided])
            correction = self.correction(given, log_odds, is_right)
        parts = query, query_weight, classifier, correction
        return [np.asarray(part, dtype=np.float32) for part in parts]

    def query(self, documents: Sequence[DocumentArrays]) -> Floats:
        """A vector of length 1. Stop words count little alone, and much in their phrase."""
        query = np.zeros(self.n_features)
        for document in documents:
            words, units = words_and_units([document], self.columns)
            is_stop, (firsts, keys) = document.is_stop[document.ids], adjacent_pairs(words, units)
            query[words] = np.where(is_stop, _STOP_WEIGHT, 1)
            pairs = len(self.columns) + self.pairs.searchsorted(keys)
            query[pairs] = np.where(is_stop[firsts] | is_stop[firsts + 1], _STOP_PAIR_WEIGHT, 1)
        return query / (np.linalg.norm(query) + _TINY)

    def likeness(self, seeds: Sequence[DocumentArrays], *, by_words: bool) -> Floats:
        """The classifier of similarity to the `seeds`."""
        table, given = self.table, self.table_of(seeds)
        vector = given.vectors.mean(axis=0) if given.vectors.size else 0 * self.usual_vector
        mean = np.append(by_words * given.features.mean(axis=0), vector[: len(self.usual_vector)])
        classifier = np.zeros(len(mean) + 1)
        for share, direction in self.directions(mean):
            scores = table.scores(direction)
            bests, low = table.best(scores), np.average(scores, weights=self.weights)
            # A document that an example was taken from would set too high a standard.
            is_source = table.best(np.where(self.copies_of(seeds), scores, -np.inf)) == bests
            bests = np.append(bests[~is_source], low)
            least = _LEAST_SIMILARITY / np.sqrt(len(bests)) * (mean @ direction[:-1] - low)
            high = max(np.quantile(bests, _QUANTILE), low + least)
            classifier += share * _scaled(direction, low, high, _EXAMPLE_MIDPOINT)
        return classifier

    def copies_of(self, examples: Sequence[DocumentArrays]) -> Bools:
        """For each passage, whether most of its runs of words are in the examples."""
        shingles = self.table_of(examples).shingles if examples else ()
        return self.table.mean(np.isin(self.table.shingles, shingles)) > 0.5

    def correction(self, given: PassageTable, log_odds: Floats, is_right: Bools) -> Floats:
        """Kernel logistic regression on what the classifier gets wrong of the `given` passages.

        Each moves the intercept a little, and the passages that resemble it more.
        """
        rows = given.features.copy()
        rows.data = np.maximum(rows.data - self.usual[rows.indices], 0) * self.idf[rows.indices]
        lows = rows @ self.usual
        similarities = (given.features @ rows.T).toarray() - lows
        scales = _OWN_VARIANCE / np.maximum(similarities.diagonal(), _TINY)
        kernel, errors = _COMMON_VARIANCE + scales * similarities, np.zeros(len(lows))
        for _ in range(_NEWTON_STEPS):
            posteriors = expit(log_odds + kernel @ errors)
            slopes = np.eye(len(lows)) + (posteriors * (1 - posteriors))[:, None] * kernel
            errors += np.linalg.solve(slopes, is_right - posteriors - errors) / 2
        intercept = errors @ (_COMMON_VARIANCE - scales * lows)
        return np.concatenate([(scales * errors) @ rows, 0 * self.usual_vector, [intercept]])

    def shared_mean(self, weights: Floats) -> Floats:
        """The weighted mean of the passages, each feature without the document that has most of it.

        So no document is found by words that only it has supplied, and new ones score alike.
        """
        weights = weights / (weights.sum() + _TINY)
        table, rows = self.table, np.flatnonzero(weights > 1e-3 * weights.max())  # for speed
        shape = len(table.offsets) - 1, len(weights)
        by_document = csr_array((weights[rows], (table.documents[rows], rows)), shape=shape)
        sums, most = by_document @ table.features, np.zeros(self.n_features)
        np.maximum.at(most, sums.indices, sums.data)
        return np.append(sums.sum(axis=0) - most, weights @ table.vectors)

    def directions(self, mean: Floats) -> Iterator[tuple[float, Floats]]:
        """Towards a `mean` passage by words and by vectors, each with its share of the evidence."""
        words, vector = np.split(mean, [self.n_features])
        share = self.vector_share if vector.any() else 0.0
        if words.any():
            weights = self.idf * np.maximum(words - self.usual, 0)
            yield 1 - share, np.concatenate([weights, 0 * vector, [0]])
        if share:
            weights = self.precision @ (vector - self.usual_vector)
            yield share, np.concatenate([0 * words, weights, [0]])


def _scaled(direction: Floats, low: float, high: float, midpoint: float) -> Floats:
    """The classifier that gives `-midpoint` at the score `low`, and 1 more at `high`."""
    gap = high - low
    return np.append(direction[:-1], -low - midpoint * gap) / gap if gap > _TINY else 0 * direction

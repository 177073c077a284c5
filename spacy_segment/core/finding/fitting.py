"""From a few words or examples to a finder, by self-training on the collection.

The seeds give the first passages. Each round then learns the words, the surroundings and the place
of those passages, and finds them anew. The seeds keep a share of every score, and a passage teaches
as much as it resembles them, which keeps a label from drifting to a neighbouring subject.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Matrix
from ..text.collection import N_PLACES, Collection, DocumentArrays, indicator, one_hot
from ..topic_hmm.evidence import whitening
from .layout import Layout
from .model import (
    AFTER,
    BEFORE,
    LEARNED,
    LEARNED_VECTOR,
    N_SOURCES,
    N_WORD_SOURCES,
    SEEDED,
    SEEDED_VECTOR,
    Finder,
    Sources,
)
from .parameters import LATEST, FinderParameters

FIT_SIZE = 1_000_000  # tokens; of a larger collection, a random sample is enough
_TINY = 1e-9
_USUAL_WORDS = 60  # of a passage that has all the words of a query


class Seed(NamedTuple):
    label: str
    kind: str  # "query", "example", or "name" for the label's own words
    document: DocumentArrays  # of one unit

    def shares_content(self, terms: set[str]) -> bool:
        is_stop = self.document.is_stop
        return not terms.isdisjoint(compress(self.document.names, ~is_stop | is_stop.all()))


def fit_finder(
    documents: Sequence[DocumentArrays],
    seeds: Sequence[Seed],
    parameters: FinderParameters = LATEST,
) -> Finder:
    training = _Training(Layout(documents, parameters), seeds, parameters)
    for _ in range(parameters.rounds if len(documents) > 1 else 0):
        training.improve()
    return training.finder


class _Training:
    """It fills in the arrays of a finder that nobody else has yet."""

    def __init__(self, layout: Layout, seeds: Sequence[Seed], parameters: FinderParameters) -> None:
        self.layout, self.parameters, collection = layout, parameters, layout.collection
        labels = list(dict.fromkeys(seed.label for seed in seeds))
        given = Collection([seed.document for seed in seeds])
        terms = list(dict.fromkeys(collection.names + given.names))
        totals = np.bincount(collection.entry_terms, collection.entry_counts, len(terms)) + 0.5
        vectors, n_labels = collection.embeddings, len(labels)
        self.finder = finder = Finder(
            parameters,
            labels,
            terms,
            frequencies=(totals / totals.sum()).astype(np.float32),
            counts=np.zeros((N_WORD_SOURCES, len(terms), n_labels), np.float32),
            directions=np.zeros((2, vectors.shape[1], n_labels), np.float32),
            baselines=np.zeros((N_SOURCES, n_labels), np.float32),
            slopes=np.zeros((N_SOURCES, n_labels), np.float32),
            intercepts=np.zeros(n_labels, np.float32),
            places=np.ones((N_PLACES, n_labels), np.float32),
            lengths=np.ones(n_labels, np.float32),
        )
        self.sources = Sources(layout, finder)
        self.vector_share = collection.embedding_weight if vectors.size else 0.0
        self.floors = self._seed_words(seeds, given)
        seeded = {SEEDED: 1 - self.vector_share}
        if vectors.size:
            products = (vectors.T @ vectors).astype(float)
            moments = vectors.any(axis=1).sum(), vectors.sum(axis=0), products
            self.mean, projection = whitening(*moments, parameters.evidence)
            self.precision = projection @ projection.T
            if given.embeddings.size:
                weights = one_hot(np.array([labels.index(s.label) for s in seeds]), n_labels)
                weights *= np.array([[seed.kind != "name"] for seed in seeds])
                self._aim(SEEDED_VECTOR, given.embeddings, weights)
            seeded[SEEDED_VECTOR] = self.vector_share

        self.seeded, scores = {}, np.zeros((collection.n_units, n_labels))
        for source, share in seeded.items():
            self.seeded[source] = evidence = self._centred(source)
            best = np.quantile(layout.best_passages(evidence), parameters.quantile, axis=0)
            scale = share / np.maximum(best, self.floors if source == SEEDED else _TINY)
            finder.slopes[source] = parameters.slope * scale
            scores += scale * evidence
        finder.intercepts[:] = -parameters.slope * parameters.first_midpoint
        self.resemblance = np.clip(layout.density(scores), *parameters.resemblance_range) ** 3

    def improve(self) -> None:
        finder, layout, parameters = self.finder, self.layout, self.parameters
        inside = expit(finder.log_odds(layout, finder.scores(self.sources), training=True))
        mass, outside = inside * layout.mass, 1 - inside

        def contrast(evidence: Floats) -> tuple[Floats, Floats]:
            """The mean for a passage outside, and how much higher it is inside."""
            low = (outside * evidence).sum(axis=0) / ((outside * layout.mass).sum(axis=0) + _TINY)
            return low, (inside * evidence).sum(axis=0) / (mass.sum(axis=0) + _TINY) - low

        teaching = inside * self.resemblance
        # A document with many such passages must not outvote the others.
        totals = np.add.reduceat(teaching * layout.mass, layout.collection.offsets[:-1])
        teaching /= np.sqrt(np.maximum(totals, 1))[layout.collection.unit_documents]
        learned = {LEARNED: self._learn_words(LEARNED, teaching)}
        if self.vector_share:
            self._aim(LEARNED_VECTOR, layout.collection.embeddings, teaching * layout.mass)
            learned[LEARNED_VECTOR] = self._centred(LEARNED_VECTOR)
        # What is learned counts less if few documents teach it, or if they hardly fit the seeds.
        presence = np.maximum.reduceat(inside, layout.collection.offsets[:-1])
        n_teachers = presence.sum(axis=0) - presence.max(axis=0)
        trust = n_teachers / (n_teachers + parameters.support)
        trust *= np.clip(contrast(self.seeded[SEEDED])[1] / self.floors, 0, 1)

        finder.intercepts[:] = -parameters.slope * parameters.midpoint
        least_gap = parameters.later_floor * self.floors
        for source, evidence in (self.seeded | learned).items():
            low, gap = contrast(evidence)
            share = parameters.learned_share * trust
            share = share if source in learned else 1 - share
            share *= 1 - self.vector_share if source < N_WORD_SOURCES else self.vector_share
            gap = np.maximum(gap, least_gap if source == SEEDED else _TINY)
            finder.slopes[source] = parameters.slope * share * (gap > _TINY) / gap
            finder.intercepts[:] -= finder.slopes[source] * low
        for source, neighbours in (BEFORE, layout.before), (AFTER, layout.after):
            # A linear discriminant, so surroundings count only as far as they are regular.
            evidence = self._learn_words(source, neighbours.spread(mass) * outside)
            low, gap = contrast(evidence)
            variance = (evidence**2 / layout.mass).sum(axis=0) / layout.mass.sum() + _TINY
            finder.slopes[source] = (
                parameters.context_weight * trust * np.maximum(gap, 0) / variance
            )
            finder.intercepts[:] -= finder.slopes[source] * (low + gap / 2)

        places = layout.collection.places
        here = places.T @ mass + parameters.place_prior * (mass.sum(axis=0) / N_PLACES + 1)
        anywhere = places.T @ layout.mass + 1
        finder.places[:] = (here / here.sum(axis=0) / (anywhere / anywhere.sum())) ** trust
        n_matches = np.maximum(np.diff(inside, axis=0, prepend=0), 0).sum(axis=0)
        finder.lengths[:] = (mass.sum(axis=0) + 1) / (n_matches + 1)

    def _seed_words(self, seeds: Sequence[Seed], given: Collection) -> Floats:
        """Count the seeds' words. Returns the least evidence that a usual match may have."""
        finder, parameters = self.finder, self.parameters
        rows = np.array([finder.rows[name] for name in given.names], np.int64)[given.entry_terms]
        labels = one_hot(
            np.array([finder.labels.index(s.label) for s in seeds]), len(finder.labels)
        )
        kinds = np.array([seed.kind for seed in seeds])
        uses = given.occurrences.sum(axis=0)
        n_words = np.bincount(given.entry_documents, uses, len(seeds))

        def count(kind: str, values: Floats) -> Floats:
            own = (labels * (kinds == kind)[:, None])[given.entry_documents]
            return indicator(rows, len(finder.terms)) @ (own * values[:, None])

        amounts = np.sqrt(uses / (n_words + 1)[given.entry_documents])
        # What several examples share counts more. A label's name counts if they use its words.
        n_examples = count("example", np.ones(len(rows)))
        finder.counts[SEEDED] = (
            _shares(count("query", amounts)) / parameters.query_smoothing
            + _shares(count("example", amounts) * n_examples) / parameters.example_smoothing
            + _shares(count("name", amounts) * (n_examples > 0)) * parameters.name_weight
        )
        # Stop words only support the others: "the zebra" must not find every "the".
        is_stop = np.isin(np.arange(len(finder.terms)), rows[given.entry_is_stop])
        content = finder.counts[SEEDED] * ~is_stop[:, None]
        is_seen = content[: len(self.layout.collection.names)].any(axis=0)
        finder.counts[SEEDED, is_stop] *= is_seen | ~content.any(axis=0)
        gains = np.log1p(finder.counts[SEEDED] / finder.frequencies[:, None])[rows]
        gains *= np.where(given.entry_is_stop, parameters.evidence.stop_weight, 1)[:, None]
        ideals = indicator(given.entry_documents, len(seeds)) @ gains
        ideals /= np.sqrt(np.maximum(n_words, _USUAL_WORDS) + parameters.padding)[:, None]
        ideals *= np.where(kinds == "query", parameters.query_floor, parameters.example_floor)[
            :, None
        ]
        labels *= (kinds != "name")[:, None]
        return np.maximum((ideals * labels).sum(axis=0) / labels.sum(axis=0), _TINY)

    def _learn_words(self, source: int, weights: Floats) -> Floats:
        """Count the words of units by their `weights`. Returns the source's new evidence."""
        collection = self.layout.collection
        own = collection.counts.T @ (weights * self.layout.weights).astype(np.float32)
        # Without the document that has most of it: a cue word is one that many documents use
        # there, and no document should be found by the words that only it has taught.
        most = np.zeros_like(self.finder.counts[source])
        np.maximum.at(most, collection.entry_terms, own)
        counts = np.maximum(indicator(collection.entry_terms, len(most)) @ own - most, 0)
        if source == LEARNED:  # only what the passages use more than the collection does
            counts = np.maximum(_shares(counts) - self.finder.frequencies[:, None], 0)
        self.finder.counts[source] = _shares(counts) / self.parameters.learned_smoothing
        return self._centred(source)

    def _aim(self, source: int, vectors: Matrix, weights: Floats | Matrix) -> None:
        """Point a source at the weighted mean of `vectors`, as a linear discriminant does."""
        deviations = (vectors - self.mean) * vectors.any(axis=1, keepdims=True)
        self.finder.directions[source % 2] = self.precision @ deviations.T @ _shares(weights)

    def _centred(self, source: int) -> Floats:
        evidence, amounts = self.sources.raw(self.finder, source)
        self.finder.baselines[source] = evidence.sum(axis=0) / (amounts.sum() + _TINY)
        return self.sources.pooled(self.finder, source)


def _shares(counts: Floats | Matrix) -> Floats:
    return counts / (counts.sum(axis=0) + _TINY)

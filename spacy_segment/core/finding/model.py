"""A fitted finder: for each label, a hidden Markov chain of the states before, inside and after.

The log odds of being inside are a weighted sum over the sources of evidence, and the unit's place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints, Matrix
from ..text.collection import DocumentArrays
from ..topic_hmm.evidence import WordEvidence
from ..topic_hmm.paths import Lattice, forward_backward
from .layout import Layout
from .parameters import VERSIONS, FinderParameters

# The sources: the words that the user gave, those learned for the passage and for the passages
# around it, and a vector for each of the first two.
SEEDED, LEARNED, BEFORE, AFTER, SEEDED_VECTOR, LEARNED_VECTOR = range(6)
N_WORD_SOURCES, N_SOURCES = 4, 6
_FAINTEST = 1e-4  # posteriors below this make no candidate
_MAX_LOG_ODDS = 30
_NUMBER = "<f4"


class Match(NamedTuple):
    start: int  # in units
    end: int
    label: int
    score: float


@dataclass(frozen=True)
class Finder:
    """For V terms, L labels and vectors of D numbers. It never changes, so threads can share it."""

    parameters: FinderParameters
    labels: list[str]
    terms: list[str]
    frequencies: Matrix  # V; each term's share of the collection
    counts: Matrix  # N_WORD_SOURCES x V x L, beside a weight of 1 for the frequencies
    directions: Matrix  # 2 x D x L
    baselines: Matrix  # N_SOURCES x L; the mean evidence of a word or a vector
    slopes: Matrix  # N_SOURCES x L
    intercepts: Matrix  # L
    places: Matrix  # N_PLACES x L; the odds at each place, against those anywhere
    lengths: Matrix  # L; of a usual match, in passages

    def to_state(self) -> dict[str, Any]:
        arrays = {
            name: {"shape": value.shape, "data": value.astype(_NUMBER).tobytes()}
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        version = self.parameters.version
        return {"version": version, "labels": self.labels, "terms": self.terms, "arrays": arrays}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Finder":
        arrays: dict[str, Any] = {
            name: np.frombuffer(saved["data"], _NUMBER).astype(np.float32).reshape(saved["shape"])
            for name, saved in state["arrays"].items()
        }
        return cls(VERSIONS[state["version"]], state["labels"], state["terms"], **arrays)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    def find(self, documents: Sequence[DocumentArrays]) -> list[list[Match]]:
        """Every candidate of each document, however faint."""
        layout = Layout(documents, self.parameters)
        scores = self.scores(Sources(layout, self))
        log_odds = self.log_odds(layout, scores)

        def match(first: int, label: int, start: int, end: int) -> Match:
            run, parameters = slice(first + start, first + end), self.parameters
            posterior = expit(log_odds[run, label].mean() / parameters.temperature)
            density = scores[run, label].sum() / layout.mass[run].sum()
            score = posterior * expit(density + parameters.density_slack)
            return Match(start, end, label, float(score))

        return [
            [
                match(first, label, *run)
                for label, posteriors in enumerate(expit(log_odds[first:last]).T)
                for run in _candidates(posteriors)
            ]
            for first, last in pairwise(layout.collection.offsets.tolist())
        ]

    def scores(self, sources: "Sources") -> Floats:
        """Units by labels: the log odds for the label that the unit's own evidence gives."""
        layout = sources.layout
        scores = layout.mass * (self.intercepts + np.log(layout.collection.places @ self.places))
        for source in np.flatnonzero(self.slopes.any(axis=1)).tolist():
            scores += self.slopes[source] * sources.pooled(self, source)
        return scores

    def log_odds(self, layout: Layout, scores: Floats, *, training: bool = False) -> Floats:
        """Of the posterior that each unit is in a passage of each label."""
        parameters, log_odds = self.parameters, np.zeros(scores.shape)
        # Outside, another label may explain the unit better than the collection does.
        odds = np.exp(np.clip(layout.density(scores), -_MAX_LOG_ODDS, _MAX_LOG_ODDS))
        rivals = np.maximum(odds.sum(axis=1, keepdims=True) - odds, 0)
        outside = layout.mass * (np.log1p(rivals) - np.log1p(parameters.overlap * rivals))

        entry = parameters.training_entry if training else parameters.entry
        transitions = np.array(
            [[1, entry, 0, 1], [0, 1, 1, 1], [0, parameters.reentry, 1, 1], [1, entry, 0, 0]]
        )
        # A label whose matches are long seldom starts or ends inside a paragraph.
        inner = parameters.inner_cut / np.maximum(self.lengths, 0.5) ** 3
        inner = np.full(len(inner), parameters.training_cut) if training else inner
        for label, (inside, other) in enumerate(zip(scores.T, outside.T, strict=True)):
            cut_scores = np.where(layout.is_inner, np.log(inner[label]), layout.cut_scores)
            states = np.column_stack([other, inside, other])
            lattice = Lattice(states, transitions, cut_scores, layout.collection.offsets)
            before, within, after = forward_backward(lattice)[0].T + np.float32(1e-30)
            log_odds[:, label] = np.log(within) - np.log(before + after)
        return log_odds


class Sources:
    """The evidence of the units of some documents."""

    def __init__(self, layout: Layout, finder: Finder) -> None:
        self.layout, collection = layout, layout.collection
        rows = np.array([finder.rows.get(name, -1) for name in collection.names], dtype=np.int64)
        rows = rows[collection.entry_terms]
        entries = np.flatnonzero(rows >= 0)
        self._rows, parameters = rows[entries], finder.parameters.evidence
        frequencies, weights = finder.frequencies[self._rows].astype(float), np.ones(len(entries))
        self._words = WordEvidence(collection, entries, frequencies, weights, parameters)
        # The aligner discounts long units. That is undone, since passages are discounted instead.
        totals = self._words.matrix.sum(axis=1)[:, None]
        self._scales = totals / parameters.plain_length
        self._n_words = totals * self._scales

    def raw(self, finder: Finder, source: int) -> tuple[Floats, Floats]:
        """Each unit's evidence for each label, and how many words or vectors that rests on."""
        if source < N_WORD_SOURCES:
            counts = finder.counts[source]
            scores = self._words.scores(counts[self._rows], counts.sum(axis=0), 1)
            return self._scales * scores, self._n_words
        vectors, directions = self.layout.collection.embeddings, finder.directions[source % 2]
        if not vectors.size:
            vectors = np.zeros((len(vectors), len(directions)), dtype=np.float32)
        if vectors.shape[1] != len(directions):
            raise ValueError(
                f"The finder was fitted with vectors of {len(directions)} numbers, but "
                f"`embeddings` now gives {vectors.shape[1]}. Use the same vectors, or fit again."
            )
        amounts = self.layout.mass / self.layout.weights * vectors.any(axis=1, keepdims=True)
        return amounts * (vectors @ directions), amounts

    def pooled(self, finder: Finder, source: int) -> Floats:
        """Each unit's part of the evidence for its passage."""
        layout, (evidence, amounts) = self.layout, self.raw(finder, source)
        evidence = evidence - amounts * finder.baselines[source]
        if source in (BEFORE, AFTER):
            neighbours = layout.before if source == BEFORE else layout.after
            return layout.mass * neighbours.sum(layout.weights * evidence)
        return layout.pool(evidence)


def _candidates(posteriors: Floats) -> Iterator[list[int]]:
    """The runs of likely units, and where there is none, those around a fainter peak."""
    for first, last in _runs(posteriors > _FAINTEST):
        part = posteriors[first:last]
        yield from (first + _runs(part > min(0.5, 0.7 * part.max()))).tolist()


def _runs(mask: np.ndarray) -> Ints:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)

"""The default search for shared topics.

Each start has too many topics, and merges the most alike. The starts then vote, with their topics
matched to those of the one that scores best.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Ints
from ..text.collection import UNALIGNED, one_hot
from .heldout import Estimate, HeldOut

# Units x topics^2, which is the work of one round. At this limit a search takes some minutes.
MAX_WORK = 1_000_000_000
_SURPLUS = 2  # a start has this many times the topics that are wanted
# The documents of a random start share so many orders. With one each, its topics would be alike.
_N_ORDERS = 4
_MERGE_SHARE = 0.15  # of the topics, at one step
# The more documents, the more surely a long topic divides into parts that always follow each other.
# So each cut has a penalty: this, times the log of the documents.
_CUT_PENALTY = 3.2
# The choice of a count starts from a topic for every few words of a document, up to a limit.
_FEWEST_WORDS = 30
MOST_CHOSEN = 60
_TOPIC_PENALTY = 0.08  # for each unit of the collection


class Search:
    def __init__(self, objective: HeldOut, seed: int) -> None:
        self.objective, self.collection = objective, objective.collection
        self.random = np.random.default_rng(seed)
        self.n_named = objective.hints.shape[1]
        self.cut_penalty = _CUT_PENALTY * np.log(self.collection.n_documents)
        self.affordable_topics = int((MAX_WORK / self.collection.n_units) ** 0.5 / _SURPLUS)

    def find_topics(self, n_topics: int | None, n_starts: int, n_cuts: int | None) -> Ints:
        """Each unit's topic, or UNALIGNED. The first topics are those that have hints.

        Without `n_topics`, the count is chosen: to give about `n_cuts` in all, if that is known.
        """
        if n_topics is not None and n_topics > self.affordable_topics:
            raise ValueError(
                f"`n_topics` is {n_topics}, but with documents this long the search allows at most "
                f"{self.affordable_topics}. Lower it, split the documents, or take larger "
                "`units`, such as paragraphs."
            )
        if not self.objective.has_evidence:
            return np.full(self.collection.n_units, UNALIGNED)
        estimates = [] if n_topics else [self._choose_count(n_cuts)]
        n_topics = n_topics or estimates[0].n_topics
        for start in range(n_starts):
            *_, last = self._descend(_SURPLUS * n_topics, n_topics, in_order=start == 0)
            estimates.append(self.objective.improve(last))
        # Leaving a topic unused is no way to save cuts.
        best = max(estimates, key=lambda e: (e.is_used.sum(), self._merit(e)))
        return self.objective.decode(self.objective.improve(_vote(estimates, best)))

    def _merit(self, estimate: Estimate) -> float:
        return estimate.score - self.cut_penalty * estimate.n_cuts

    def _choose_count(self, n_cuts: int | None) -> Estimate:
        """The estimate of one long descent that is best for its number of cuts and topics."""
        collection = self.collection
        n_units = np.quantile(np.diff(collection.offsets), 0.75)
        n_words = np.quantile(np.diff(collection.occurrences.indptr[collection.offsets]), 0.75)
        room = np.clip(n_words / _FEWEST_WORDS, n_units / 2, 2 * n_units)
        fewest = max(2, self.n_named)
        most = max(int(min(room, MOST_CHOSEN, self.affordable_topics)), fewest + 2)
        estimates = list(self._descend(most, fewest, in_order=True))  # so no seed changes the count
        if n_cuts is not None:
            return min(reversed(estimates), key=lambda estimate: abs(estimate.n_cuts - n_cuts))
        # Where spare topics fall out of use by themselves, the text has a count of its own.
        penalty = self.cut_penalty * max(estimate.is_used.sum() for estimate in estimates) / most
        topic_penalty = _TOPIC_PENALTY * collection.n_units
        return max(
            estimates, key=lambda e: e.score - penalty * e.n_cuts - topic_penalty * e.n_topics
        )

    def _descend(self, most: int, fewest: int, *, in_order: bool) -> Iterator[Estimate]:
        """Estimates with ever fewer topics."""
        estimate = self.objective.improve(self._start(most, in_order))
        while estimate.n_topics > fewest:
            targets = np.arange(estimate.n_topics + 1)
            for kept, gone in self._merges(estimate, estimate.n_topics - fewest):
                targets[gone] = kept
            left, targets = np.unique(targets, return_inverse=True)
            join = one_hot(targets, len(left))
            merged = estimate.posteriors @ join[:-1, :-1], join.T @ estimate.transitions @ join
            estimate = self.objective.improve(Estimate(*merged))
            yield estimate

    def _start(self, n_topics: int, in_order: bool) -> Estimate:
        """Each topic has an equal part of every document: the same one, or one at random."""
        collection = self.collection
        orders = np.tile(np.arange(n_topics), (_N_ORDERS, 1))
        orders = orders if in_order else self.random.permuted(orders, axis=1)
        parts = (collection.progress * n_topics).astype(np.int64)
        posteriors = one_hot(orders[collection.unit_documents % _N_ORDERS, parts], n_topics)
        # Each of the first topics should have much of its column of hints.
        named = linear_sum_assignment(self.objective.hints.T @ posteriors, maximize=True)[1]
        posteriors = posteriors[:, np.append(named, np.setdiff1d(np.arange(n_topics), named))]
        transitions = np.zeros((n_topics + 1, n_topics + 1))
        np.fill_diagonal(transitions[:-1], collection.n_units / collection.n_documents / n_topics)
        transitions[:-1, -1] = 1
        return Estimate(posteriors, transitions)

    def _merges(self, estimate: Estimate, most: int) -> Iterator[tuple[int, int]]:
        """Pairs of a topic and one without a name to join it: unused, or else those most alike."""
        unused = np.flatnonzero(~estimate.is_used[self.n_named :])[:most] + self.n_named
        if len(unused):
            yield from ((int(estimate.is_used.argmax()), topic) for topic in unused)
            return
        posteriors = estimate.posteriors
        fits = posteriors.T @ self.objective.scores(posteriors)
        sizes = posteriors.sum(axis=0) + 1e-6
        # The merged topic lies between the two, nearer the larger, and the loss is quadratic.
        distances = sizes / (sizes + sizes[:, None])
        losses = np.maximum(np.diag(fits)[:, None] - fits, 0) * distances**2
        losses = losses - self.cut_penalty * estimate.transitions[:-1, :-1]
        pairs = np.column_stack(np.triu_indices(estimate.n_topics, 1))
        pairs = pairs[pairs[:, 1] >= self.n_named]
        order = np.argsort((losses + losses.T)[tuple(pairs.T)], kind="stable")
        n_merges = max(int(min(_MERGE_SHARE * estimate.n_topics, most / 2)), 1)
        merged: set[int] = set()
        for kept, gone in pairs[order[: 2 * n_merges]].tolist():
            if len(merged) < 2 * n_merges and merged.isdisjoint((kept, gone)):
                merged |= {kept, gone}
                yield kept, gone


def _vote(estimates: Sequence[Estimate], best: Estimate) -> Estimate:
    """The mean of the estimates, in the topics of the best."""
    posteriors, transitions = np.zeros_like(best.posteriors), np.zeros_like(best.transitions)
    for estimate in estimates:
        order = linear_sum_assignment(best.posteriors.T @ estimate.posteriors, maximize=True)[1]
        with_ends = np.append(order, len(order))
        posteriors += estimate.posteriors[:, order] / len(estimates)
        transitions += estimate.transitions[np.ix_(with_ends, with_ends)] / len(estimates)
    return Estimate(posteriors, transitions)

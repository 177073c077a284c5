"""The default search for shared topics.

Each start has too many topics, and merges the most alike. The starts then vote, with their topics
matched to those of the one that scores best.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Ints
from ..text.collection import UNALIGNED, indicator, one_hot
from .heldout import Estimate, HeldOut

# Units x topics^2, which is the work of one round. At this limit a search takes some minutes.
MAX_WORK = 1_000_000_000
_SURPLUS = 2  # a start has this many times the topics that are wanted
_ROUNDS = 3  # of improving, after a start, a merge or the vote
_MERGE_TRIALS = 3
_MERGE_SHARE = 0.15  # of the topics, at one step
# The more documents, the more surely a long topic divides into parts that always follow each other.
# So each cut has a penalty: this, times the log of the documents.
_CUT_PENALTY = 3.2
# The choice of a count starts from a topic for every few words of a document, up to a limit.
_FEWEST_WORDS = 30
MOST_CHOSEN = 60
_TOPIC_PENALTY = 0.08  # for each unit of the collection


def find_topics(
    objective: HeldOut, n_topics: int | None, *, n_starts: int, seed: int, n_cuts: int | None
) -> Ints:
    """Each unit's topic, or UNALIGNED. The first topics are those that have hints.

    Without `n_topics`, the count is chosen: to give about `n_cuts` in all, if that is known.
    """
    search = _Search(objective, np.random.default_rng(seed))
    if n_topics is not None and n_topics > search.affordable_topics:
        raise ValueError(
            f"`n_topics` is {n_topics}, but with documents this long the search allows at most "
            f"{search.affordable_topics}. Lower it, split the documents, or take larger "
            "`units`, such as paragraphs."
        )
    if not objective.shares_content and not objective.vectors.any() and not objective.hints.any():
        return np.full(objective.collection.n_units, UNALIGNED)
    estimates = [] if n_topics else [search.choose_count(n_cuts)]
    n_topics = n_topics or estimates[0].n_topics
    estimates += [search.run(n_topics, start) for start in range(n_starts)]
    mean = _vote(estimates, best=max(estimates, key=search.merit))
    return objective.decode(objective.improve(mean, _ROUNDS))


def _vote(estimates: Sequence[Estimate], best: Estimate) -> Estimate:
    """The mean of the estimates, in the topics of the best."""
    posteriors, transitions = np.zeros_like(best.posteriors), np.zeros_like(best.transitions)
    for estimate in estimates:
        order = linear_sum_assignment(best.posteriors.T @ estimate.posteriors, maximize=True)[1]
        with_ends = np.append(order, len(order))
        posteriors += estimate.posteriors[:, order] / len(estimates)
        transitions += estimate.transitions[np.ix_(with_ends, with_ends)] / len(estimates)
    return Estimate(posteriors, transitions)


@dataclass(frozen=True)
class _Search:
    objective: HeldOut
    random: np.random.Generator

    @property
    def affordable_topics(self) -> int:
        return int((MAX_WORK / self.objective.collection.n_units) ** 0.5 / _SURPLUS)

    @property
    def n_named(self) -> int:
        return self.objective.hints.shape[1]

    @property
    def cut_penalty(self) -> float:
        return _CUT_PENALTY * np.log(self.objective.collection.n_documents)

    def merit(self, estimate: Estimate) -> tuple[int, float]:
        """Among estimates with one count. Leaving a topic unused is no way to save cuts."""
        return int(estimate.is_used.sum()), estimate.score - self.cut_penalty * estimate.n_cuts

    def run(self, n_topics: int, start: int) -> Estimate:
        *_, estimate = self.descend(_SURPLUS * n_topics, n_topics, by_place=start == 0)
        return self.objective.improve(estimate, _ROUNDS)

    def choose_count(self, n_cuts: int | None) -> Estimate:
        """The estimate of one long descent that is best for its number of cuts and topics."""
        collection = self.objective.collection
        n_units = np.quantile(np.diff(collection.offsets), 0.75)
        n_words = np.quantile(np.diff(collection.occurrences.indptr[collection.offsets]), 0.75)
        room = np.clip(n_words / _FEWEST_WORDS, n_units / 2, 2 * n_units)
        fewest = max(2, self.n_named)
        most = max(int(min(room, MOST_CHOSEN, self.affordable_topics)), fewest + 2)
        estimates = list(self.descend(most, fewest, by_place=False))
        if n_cuts is not None:
            return min(reversed(estimates), key=lambda estimate: abs(estimate.n_cuts - n_cuts))
        # Where spare topics fall out of use by themselves, the text has a count of its own.
        penalty = self.cut_penalty * max(estimate.is_used.sum() for estimate in estimates) / most
        topic_penalty = _TOPIC_PENALTY * collection.n_units
        return max(
            estimates, key=lambda e: e.score - penalty * e.n_cuts - topic_penalty * e.n_topics
        )

    def descend(self, most: int, fewest: int, *, by_place: bool) -> Iterator[Estimate]:
        """Estimates with ever fewer topics."""
        objective = self.objective
        if by_place:
            path = (objective.collection.progress * most).astype(np.int64)
        else:
            path = self.cluster(most)
        start = objective.start(self.named_first(path, most), most)
        estimate = objective.improve(start, _ROUNDS)
        while estimate.n_topics > fewest:
            merged = self.merge(estimate, fewest)
            estimate = objective.improve(merged, _ROUNDS)
            yield estimate

    def cluster(self, n_topics: int) -> Ints:
        """Short runs of units, each with the nearest of some random runs."""
        objective, collection = self.objective, self.objective.collection
        length = max(1, round(collection.n_units / collection.n_documents / n_topics))
        is_first = np.arange(collection.n_units) % length == self.random.integers(length)
        is_first[collection.offsets[:-1]] = True
        runs = np.cumsum(is_first) - 1
        n_runs = int(runs[-1]) + 1
        by_run = indicator(runs, n_runs)
        terms = (by_run @ objective.words.matrix @ objective.by_term.T).sqrt()
        spread = np.bincount(terms.indices, minlength=terms.shape[1])
        terms = terms * np.log((n_runs + 1) / (spread + 0.5))
        terms = (terms / np.sqrt((terms * terms).sum(axis=1) + 1e-9)[:, None]).tocsr()
        vectors = by_run @ objective.vectors
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        centres = self.random.permutation(n_runs)[:n_topics]
        closeness = (terms @ terms[centres].T).toarray() + vectors @ vectors[centres].T
        lengths = np.sqrt(np.maximum(closeness[centres].diagonal(), 1e-9))
        return (closeness / lengths).argmax(axis=1)[runs]

    def named_first(self, path: Ints, n_topics: int) -> Ints:
        """Renumber the topics so that each of the first has much of its column of hints."""
        overlap = self.objective.hints.T @ one_hot(path, n_topics)
        named = linear_sum_assignment(overlap, maximize=True)[1]
        return np.argsort(np.concatenate([named, np.setdiff1d(np.arange(n_topics), named)]))[path]

    def merge(self, estimate: Estimate, fewest: int) -> Estimate:
        """Drop unused topics; or else merge the best pair, or several while there are many."""
        is_used, largest = estimate.is_used, int(estimate.posteriors.sum(axis=0).argmax())
        unused = [
            t for t in range(self.n_named, estimate.n_topics) if not is_used[t] and t != largest
        ]
        if unused:
            return _merged(estimate, [(largest, t) for t in unused[: estimate.n_topics - fewest]])
        pairs = self.rank_pairs(estimate)
        n_merges = min(int(_MERGE_SHARE * estimate.n_topics), (estimate.n_topics - fewest) // 2)
        if n_merges <= 1:
            trials = (_merged(estimate, [pair]) for pair in pairs[:_MERGE_TRIALS])
            return max((self.objective.improve(t, 1) for t in trials), key=self.merit)
        chosen: list[tuple[int, int]] = []
        for pair in pairs[: 2 * n_merges]:
            if len(chosen) < n_merges and not any(set(pair) & set(other) for other in chosen):
                chosen.append(pair)
        return _merged(estimate, chosen)

    def rank_pairs(self, estimate: Estimate) -> list[tuple[int, int]]:
        """By roughly what merging them loses. The second of a pair has no name."""
        posteriors = estimate.posteriors
        fits = posteriors.T @ self.objective.scores(posteriors)
        sizes = posteriors.sum(axis=0) + 1e-6
        # The merged topic lies between the two, nearer the larger, and the loss is quadratic.
        distances = sizes / (sizes + sizes[:, None])
        losses = np.maximum(np.diag(fits)[:, None] - fits, 0) * distances**2
        losses = losses - self.cut_penalty * estimate.transitions[:-1, :-1]
        first, second = np.triu_indices(estimate.n_topics, 1)
        order = np.argsort((losses + losses.T)[first, second], kind="stable")
        order = order[second[order] >= self.n_named]
        return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def _merged(estimate: Estimate, pairs: list[tuple[int, int]]) -> Estimate:
    targets = np.arange(estimate.n_topics + 1)
    for kept, gone in pairs:
        targets[gone] = kept
    join = one_hot(np.unique(targets, return_inverse=True)[1], len(targets) - len(pairs))
    return Estimate(estimate.posteriors @ join[:-1, :-1], join.T @ estimate.transitions @ join)

"""The default search for shared topics.

Each start has too many topics, and merges the most alike. The starts then vote, with their topics
matched to those of the one that scores best.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Ints, Matrix
from ..text.collection import UNALIGNED, Collection, indicator, one_hot
from .heldout import Guess, HeldOut

_SURPLUS = 2.0  # a start has this many times the topics that are wanted
_SOFT_ROUNDS = 8
_ROUNDS_AFTER_MERGE = 2
_FINAL_ROUNDS = 5
_ROUNDS_AFTER_VOTE = 3
_MERGE_TRIALS = 3
_MERGE_SHARE = 0.15  # of the topics, at one step
_BORDER_COST = 2.0  # about what a change of topic costs, which a merge saves
# The more documents, the more surely a long topic divides into parts that always follow each other.
# So guesses are compared with a charge for each cut: this, times the log of the documents.
_CUT_CHARGE = 3.2
_CLUSTER_ROUNDS = 10
_VECTOR_LENGTH = 0.7  # when clustering, beside a length of 1 for a run's terms
# The choice of a count starts from a topic for every few words of a document, up to a limit.
_FEWEST_WORDS = 30
_MOST_CHOSEN = 60
_TOPIC_PRICE = 0.08  # what a topic must add to the score, for each unit of the collection
# Units x topics^2, which is the work of one round. At this limit a search takes some minutes.
MAX_WORK = 1_000_000_000


def find_topics(
    collection: Collection,
    hints: Matrix,
    n_topics: int | None,
    *,
    n_starts: int,
    weighted: bool,
    repeats: bool,
    seed: int,
) -> Ints:
    """Each unit's topic, or UNALIGNED. The first topics are those that `hints` has columns for."""
    if n_topics is not None and n_topics > _affordable_topics(collection):
        raise ValueError(
            f"`n_topics` is {n_topics}, but with documents this long the search allows at most "
            f"{_affordable_topics(collection)}. Lower it, split the documents, or take larger "
            "`units`, such as paragraphs."
        )
    objective = HeldOut(collection, hints, weighted=weighted, repeats=repeats)
    if not objective.shares_content and not objective.vectors.any() and not hints.any():
        return np.full(collection.n_units, UNALIGNED)
    search = _Search(objective, np.random.default_rng(seed))
    guesses = [] if n_topics else [search.choose_count()]
    n_topics = n_topics or guesses[0].n_topics
    guesses += [search.run(n_topics, start) for start in range(n_starts)]
    verdict = _vote(guesses, best=max(guesses, key=search.merit))
    return objective.decode(objective.improve(verdict, _ROUNDS_AFTER_VOTE))


def _vote(guesses: Sequence[Guess], best: Guess) -> Guess:
    """The mean of the guesses, in the topics of the best."""
    shares, moves = np.zeros_like(best.shares), np.zeros_like(best.moves)
    for guess in guesses:
        order = linear_sum_assignment(best.shares.T @ guess.shares, maximize=True)[1]
        with_ends = np.append(order, len(order))
        shares += guess.shares[:, order] / len(guesses)
        moves += guess.moves[np.ix_(with_ends, with_ends)] / len(guesses)
    return Guess(shares, moves)


def _affordable_topics(collection: Collection) -> int:
    return int((MAX_WORK / collection.n_units) ** 0.5 / _SURPLUS)


@dataclass(frozen=True)
class _Search:
    objective: HeldOut
    random: np.random.Generator

    @property
    def n_named(self) -> int:
        return self.objective.hints.shape[1]

    @property
    def cut_charge(self) -> float:
        return _CUT_CHARGE * np.log(self.objective.collection.n_documents)

    def merit(self, guess: Guess) -> tuple[int, float]:
        """Among guesses with one count. Leaving a topic unused is no way to save cuts."""
        return int(guess.is_used.sum()), guess.score - self.cut_charge * guess.n_cuts

    def run(self, n_topics: int, start: int) -> Guess:
        *_, guess = self.descend(int(_SURPLUS * n_topics), n_topics, by_place=start == 0)
        return self.objective.improve(guess, _FINAL_ROUNDS)

    def choose_count(self) -> Guess:
        """The guess of one long descent that is best for its number of cuts and topics."""
        collection = self.objective.collection
        n_units = np.quantile(np.diff(collection.offsets), 0.75)
        n_words = np.quantile(np.diff(collection.occurrences.indptr[collection.offsets]), 0.75)
        room = np.clip(n_words / _FEWEST_WORDS, n_units / 2, 2 * n_units)
        fewest = max(2, self.n_named)
        most = max(int(min(room, _MOST_CHOSEN, _affordable_topics(collection))), fewest + 2)
        guesses = list(self.descend(most, fewest, by_place=False))
        # Where spare topics fall out of use by themselves, the text has a count of its own.
        charge = self.cut_charge * max(guess.is_used.sum() for guess in guesses) / most
        price = _TOPIC_PRICE * collection.n_units
        return max(guesses, key=lambda g: g.score - charge * g.n_cuts - price * g.n_topics)

    def descend(self, most: int, fewest: int, *, by_place: bool) -> Iterator[Guess]:
        """Guesses with ever fewer topics."""
        objective = self.objective
        if by_place:
            path = (objective.collection.progress * most).astype(np.int64)
        else:
            path = self.cluster(most)
        guess = objective.soften(objective.start(self.named_first(path, most), most), _SOFT_ROUNDS)
        while guess.n_topics > fewest:
            guess = objective.improve(self.merge(guess, fewest), _ROUNDS_AFTER_MERGE)
            yield guess

    def cluster(self, n_topics: int) -> Ints:
        """Spherical k-means on short runs of units, from random runs."""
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
        vectors *= _VECTOR_LENGTH / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
        members = np.zeros((n_runs, n_topics), dtype=np.float32)
        firsts = self.random.permutation(n_runs)[:n_topics]
        members[firsts, np.arange(len(firsts))] = 1
        for _ in range(_CLUSTER_ROUNDS):
            closeness = terms @ (terms.T @ members) + vectors @ (vectors.T @ members)
            lengths = np.sqrt(np.maximum((members * closeness).sum(axis=0), 1e-9))
            clusters = (closeness / lengths).argmax(axis=1)
            members = one_hot(clusters, n_topics)
        return clusters[runs]

    def named_first(self, path: Ints, n_topics: int) -> Ints:
        """Renumber the topics so that each of the first has much of its column of hints."""
        overlap = self.objective.hints.T @ one_hot(path, n_topics)
        named = linear_sum_assignment(overlap, maximize=True)[1]
        return np.argsort(np.concatenate([named, np.setdiff1d(np.arange(n_topics), named)]))[path]

    def merge(self, guess: Guess, fewest: int) -> Guess:
        """Drop unused topics; or else merge the best pair, or several while there are many."""
        is_used, largest = guess.is_used, int(guess.shares.sum(axis=0).argmax())
        unused = [t for t in range(self.n_named, guess.n_topics) if not is_used[t] and t != largest]
        if unused:
            return _merged(guess, [(largest, t) for t in unused[: guess.n_topics - fewest]])
        pairs = self.rank_pairs(guess)
        n_merges = min(int(_MERGE_SHARE * guess.n_topics), (guess.n_topics - fewest) // 2)
        if n_merges <= 1:
            trials = (_merged(guess, [pair]) for pair in pairs[:_MERGE_TRIALS])
            return max((self.objective.improve(t, 1) for t in trials), key=self.merit)
        chosen: list[tuple[int, int]] = []
        for pair in pairs[: 2 * n_merges]:
            if len(chosen) < n_merges and not any(set(pair) & set(other) for other in chosen):
                chosen.append(pair)
        return _merged(guess, chosen)

    def rank_pairs(self, guess: Guess) -> list[tuple[int, int]]:
        """By an estimate of what merging them loses. The second of a pair has no name."""
        shares = guess.shares
        fits = shares.T @ self.objective.scores(shares)
        sizes = shares.sum(axis=0) + 1e-6
        # The merged topic lies between the two, nearer the larger, and the loss is quadratic.
        distances = sizes / (sizes + sizes[:, None])
        losses = np.maximum(np.diag(fits)[:, None] - fits, 0) * distances**2
        losses = losses - (_BORDER_COST + self.cut_charge) * guess.moves[:-1, :-1]
        first, second = np.triu_indices(guess.n_topics, 1)
        order = np.argsort((losses + losses.T)[first, second], kind="stable")
        order = order[second[order] >= self.n_named]
        return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def _merged(guess: Guess, pairs: list[tuple[int, int]]) -> Guess:
    targets = np.arange(guess.n_topics + 1)
    for kept, gone in pairs:
        targets[gone] = kept
    join = one_hot(np.unique(targets, return_inverse=True)[1], len(targets) - len(pairs))
    return Guess(guess.shares @ join[:-1, :-1], join.T @ guess.moves @ join)

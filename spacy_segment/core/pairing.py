"""Which passages of an old version became which of a new one.

Both versions are rows of units. The most similar units are paired first, wherever they stand. A
weaker likeness is enough right beside another pair. Last, a pair takes in the units around it that
make its sides more alike, which follows splits and merges.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from .arrays import Bools, Floats, Matrix

# The least similarity for a pair that may stand anywhere, and for one beside another.
_ANYWHERE, _BESIDE = 0.25, 0.2
_SHARED_WORDS = 0.4  # this share also pairs units beside a pair, which may be too short for terms
# So many units on either side are a unit's context, which has this share of its similarity.
_CONTEXT_UNITS, _CONTEXT_WEIGHT = 3, 0.3
_SHRINKAGE = 2.0  # added to squared lengths, since unrelated documents share a word or two too
_LEAST_GAIN = 0.03  # in similarity, for which a pair takes in another paragraph
_CANDIDATES = 5  # for each unit
_CELLS = 1_000_000  # of the matrix of all similarities, at a time


class Units(NamedTuple):
    """One version."""

    words: Sequence[tuple[str, ...]]  # of each unit
    terms: csr_array  # a row of tf-idf weights for each unit
    vectors: Matrix  # a centred row for each unit, perhaps with no columns
    continues: Bools  # whether each is in one paragraph with the unit before

    def sums(self, runs: Sequence[range]) -> tuple[csr_array, Matrix]:
        """The terms and the vector of each run of units, as rows of length 1."""
        runs = [range(max(run.start, 0), min(run.stop, len(self.words))) for run in runs]
        members, offsets = [i for run in runs for i in run], np.cumsum([0, *map(len, runs)])
        shape = len(runs), len(self.words)
        summing = csr_array((np.ones(len(members), np.float32), members, offsets), shape)
        terms, vectors = summing @ self.terms, summing @ self.vectors
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        return diags_array(1 / np.sqrt(terms.power(2).sum(axis=1) + 1e-9)) @ terms, vectors


class Link(NamedTuple):
    """Units of each version that correspond."""

    old: range
    new: range


def pair_units(old: Units, new: Units) -> list[Link]:
    """The links, in the new version's order. No unit is in two. Memory is linear in the units."""
    pairing, ends = _Pairing(old, new), [(-1, -1), (len(old.words), len(new.words))]
    # Most units are unchanged, and those that occur once need no search.
    counts, places = Counter([*old.words, *new.words]), {w: i for i, w in enumerate(old.words)}
    pairing.pair_best(
        [(places[w], j) for j, w in enumerate(new.words) if counts[w] == 2 and w in places]
    )
    for end in ends:
        pairing.follow(*end, pairing.are_equal)
    pairing.pair_best(list(pairing.likeliest()))
    for pair in [*pairing.pairs, *ends]:
        pairing.follow(*pair, pairing.are_alike)
    return [pairing.grow(i, j) for i, j in sorted(pairing.pairs, key=lambda pair: pair[1])]


def have_moved(links: list[Link], weights: Sequence[int]) -> Bools:
    """Whether each link is outside the heaviest subsequence that has one order in both versions."""
    ranks = np.argsort(np.argsort([link.old.start for link in links])) + 1
    best, previous = np.zeros(len(links) + 1), np.zeros(len(links) + 1, dtype=int)
    for rank, weight in zip(ranks, weights, strict=True):
        previous[rank] = best[:rank].argmax()
        best[rank] = best[previous[rank]] + weight
    stays, rank = np.zeros(len(best), dtype=bool), best.argmax()
    while rank:
        stays[rank], rank = True, previous[rank]
    return ~stays[ranks]


class _Pairing:
    """The pairs so far, of an old unit i and a new unit j, and the units that are still free."""

    def __init__(self, old: Units, new: Units) -> None:
        self.old, self.new = old, new
        self.free_old, self.free_new = set(range(len(old.words))), set(range(len(new.words)))
        self.pairs: list[tuple[int, int]] = []

    def similarities(self, links: Sequence[Link]) -> Floats:
        old_terms, old_vectors = self.old.sums([link.old for link in links])
        new_terms, new_vectors = self.new.sums([link.new for link in links])
        return _mix((old_terms * new_terms).sum(axis=1), (old_vectors * new_vectors).sum(axis=1))

    def are_equal(self, i: int, j: int) -> bool:
        return self.old.words[i] == self.new.words[j]

    def are_alike(self, i: int, j: int) -> bool:
        shared = SequenceMatcher(None, self.old.words[i], self.new.words[j]).ratio()
        return shared >= _SHARED_WORDS or self.similarities([_around(i, j)])[0] >= _BESIDE

    def likeliest(self) -> Iterator[tuple[int, int]]:
        """For each free new unit, the free old ones that are most like it."""
        old, new = sorted(self.free_old), sorted(self.free_new)
        if not old:
            return
        old_terms, old_vectors = self.old.sums([range(i, i + 1) for i in old])
        for block in np.array_split(new, len(old) * len(new) // _CELLS + 1):
            terms, vectors = self.new.sums([range(j, j + 1) for j in block])
            table = _mix((terms @ old_terms.T).toarray(), vectors @ old_vectors.T)
            ranks = np.argpartition(-table, min(_CANDIDATES, len(old) - 1))[:, :_CANDIDATES]
            yield from (
                (old[k], j)
                for j, row in zip(block.tolist(), ranks, strict=True)
                for k in np.sort(row)
            )

    def pair_best(self, candidates: list[tuple[int, int]]) -> None:
        """Pair the candidates, most similar first, as long as both units are free."""
        own = self.similarities([_around(i, j) for i, j in candidates])
        context = self.similarities([_around(i, j, _CONTEXT_UNITS) for i, j in candidates])
        old, new = (units.terms.power(2).sum(axis=1) for units in (self.old, self.new))
        squares = np.array([(old[i], new[j]) for i, j in candidates]).reshape(-1, 2)
        shrunk = own * np.sqrt(squares / (squares + _SHRINKAGE)).prod(axis=1)
        scores = (1 - _CONTEXT_WEIGHT) * shrunk + _CONTEXT_WEIGHT * context
        for k in np.argsort(-scores, kind="stable"):
            i, j = candidates[k]
            if scores[k] >= _ANYWHERE and own[k] >= _BESIDE and self._are_free(i, j):
                self._pair(i, j)
                self.follow(i, j, self.are_equal)

    def follow(self, i: int, j: int, fits: Callable[[int, int], bool]) -> None:
        """Pair the units after these two, and those before them, for as long as they fit."""
        for step in 1, -1:
            a, b = i + step, j + step
            while self._are_free(a, b) and fits(a, b):
                self._pair(a, b)
                a, b = a + step, b + step

    def grow(self, i: int, j: int) -> Link:
        """Take in the rest of each paragraph, and other free neighbours while they help."""
        link = _around(i, j)
        while wider := next(self._widenings(link), None):
            link = wider
            self.free_old.difference_update(link.old)
            self.free_new.difference_update(link.new)
        return link

    def _widenings(self, link: Link) -> Iterator[Link]:
        sides = ("old", self.old, self.free_old), ("new", self.new, self.free_new)
        for (name, version, free), run in zip(sides, link, strict=True):
            for unit, edge in (run.start - 1, run.start), (run.stop, run.stop):
                if unit in free:
                    longer = range(min(run.start, unit), max(run.stop, unit + 1))
                    wider = link._replace(**{name: longer})
                    if version.continues[edge] or self._is_closer(wider, link):
                        yield wider

    def _is_closer(self, wider: Link, link: Link) -> bool:
        after, before = self.similarities([wider, link])
        return bool(after > before + _LEAST_GAIN)

    def _are_free(self, i: int, j: int) -> bool:
        return i in self.free_old and j in self.free_new

    def _pair(self, i: int, j: int) -> None:
        self.pairs.append((i, j))
        self.free_old.remove(i)
        self.free_new.remove(j)


def _around(i: int, j: int, reach: int = 0) -> Link:
    return Link(range(i - reach, i + reach + 1), range(j - reach, j + reach + 1))


def _mix(of_terms: np.ndarray, of_vectors: np.ndarray) -> Floats:
    """Vectors find paraphrases. Squared, since any two passages on one subject are fairly close."""
    return np.maximum(of_terms, of_vectors * abs(of_vectors))

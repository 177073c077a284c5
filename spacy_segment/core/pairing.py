"""Which passages of an old version became which of a new one.

Both versions are rows of units. Equal units are paired first, then the most similar, wherever they
stand. A weaker likeness counts only close to another pair. Last, a pair takes in the units beside
it that make its sides more alike, which follows splits and merges.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from .arrays import Bools, Floats, Ints, Matrix

# The least similarity for a pair that may stand anywhere, and for one that is close to another.
ANYWHERE, NEARBY = 0.25, 0.2
REACH = 3  # how many units away is close
CONTEXT_WEIGHT = 0.3  # the share of a similarity that comes from the units close by
# Added to squared lengths for ANYWHERE, since unrelated documents share a word or a heading too.
SHRINKAGE = 2.0
# The share of words in common that pairs two units in one place, which may be too short for terms.
IN_PLACE = 0.4
_LEAST_GAIN = 0.1  # in similarity, times the share of a link that a unit would be
_CANDIDATES = 5  # for each unit
_CELLS = 1_000_000  # of the matrix of all similarities, at a time


class Units(NamedTuple):
    """One version."""

    words: Sequence[tuple[str, ...]]  # of each unit
    terms: csr_array  # a row of tf-idf weights for each unit
    vectors: Matrix  # a centred row for each unit, perhaps with no columns
    continues: Bools  # whether each is in one paragraph with the unit before


class Link(NamedTuple):
    """Units of each version that correspond."""

    old: range
    new: range


def pair_units(old: Units, new: Units) -> list[Link]:
    """The links, in the new version's order. No unit is in two. Memory is linear in the units."""
    pairing = _Pairing(old, new)
    pairing.pair_equal()
    pairing.pair_best(pairing.likeliest(), ANYWHERE)
    n_tried = 0
    while recent := pairing.pairs[n_tried:]:
        n_tried = len(pairing.pairs)
        pairing.pair_best(pairing.close_to(recent), 0)
    pairing.pair_in_place()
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


class _Rows(NamedTuple):
    """Passages, scaled so that their dot products are cosines."""

    terms: csr_array
    vectors: Matrix

    def take(self, rows: Ints) -> "_Rows":
        return _Rows(self.terms[rows], self.vectors[rows])


class _Side:
    def __init__(self, units: Units) -> None:
        self.units, n = units, len(units.words)
        self.is_free = np.ones(n, dtype=bool)
        squares = units.terms.power(2).sum(axis=1)
        self.shrinking = np.sqrt(squares / (squares + SHRINKAGE))
        self.own = self.sums([range(i, i + 1) for i in range(n)])
        self.context = self.sums(
            [range(max(i - REACH, 0), min(i + REACH + 1, n)) for i in range(n)]
        )

    def can_pair(self, i: int) -> bool:
        return 0 <= i < len(self.is_free) and bool(self.is_free[i])

    def size(self, run: range) -> int:
        return sum(len(self.units.words[i]) for i in run)

    def sums(self, runs: list[range]) -> _Rows:
        members = [i for run in runs for i in run]
        offsets = np.cumsum([0, *map(len, runs)])
        shape = len(runs), len(self.is_free)
        summing = csr_array((np.ones(len(members), np.float32), members, offsets), shape)
        terms, vectors = summing @ self.units.terms, summing @ self.units.vectors
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        return _Rows(diags_array(1 / np.sqrt(terms.power(2).sum(axis=1) + 1e-9)) @ terms, vectors)


def _mix(of_terms: np.ndarray, of_vectors: np.ndarray) -> Floats:
    """Vectors find paraphrases. Squared, since any two passages on one subject are fairly close."""
    return np.maximum(of_terms, of_vectors * abs(of_vectors))


def _cosines(old: _Rows, new: _Rows) -> Floats:
    """Of each row with its counterpart."""
    return _mix((old.terms * new.terms).sum(axis=1), (old.vectors * new.vectors).sum(axis=1))


class _Pairing:
    def __init__(self, old: Units, new: Units) -> None:
        self.old, self.new = _Side(old), _Side(new)
        self.pairs: list[tuple[int, int]] = []

    def pair_equal(self) -> None:
        """From each unit that is once in either version, and from both ends."""
        old, new = self.old.units.words, self.new.units.words
        counts, places = Counter([*old, *new]), {key: i for i, key in enumerate(old)}
        single = [(places[k], j) for j, k in enumerate(new) if counts[k] == 2 and k in places]
        self.pair_best(single, ANYWHERE)
        self._extend(-1, -1)
        self._extend(len(old), len(new))

    def pair_in_place(self) -> None:
        """Where both versions have the same number of free units after a pair."""
        old, new = self.old.units.words, self.new.units.words
        for i, j in [(-1, -1), *self.pairs]:
            gap = []
            while self._can_pair(i := i + 1, j := j + 1):
                gap.append((i, j))
            for a, b in () if self.old.can_pair(i) or self.new.can_pair(j) else gap:
                if SequenceMatcher(None, old[a], new[b]).ratio() >= IN_PLACE:
                    self._pair(a, b)

    def pair_best(self, candidates: Iterable[tuple[int, int]], least: float) -> None:
        """Pair the candidates, most similar first, as long as both units are free."""
        old, new = np.array(sorted(set(candidates)), dtype=np.int64).reshape(-1, 2).T
        own = _cosines(self.old.own.take(old), self.new.own.take(new))
        context = _cosines(self.old.context.take(old), self.new.context.take(new))
        shrunk = own * self.old.shrinking[old] * self.new.shrinking[new]
        scores = (1 - CONTEXT_WEIGHT) * shrunk + CONTEXT_WEIGHT * context
        for k in np.argsort(-scores, kind="stable"):
            i, j = int(old[k]), int(new[k])
            if scores[k] >= least and own[k] >= NEARBY and self._can_pair(i, j):
                self._pair(i, j)
                self._extend(i, j)

    def likeliest(self) -> Iterator[tuple[int, int]]:
        """For each free new unit, the free old ones that are most like it."""
        old, new = self.old.is_free.nonzero()[0], self.new.is_free.nonzero()[0]
        columns, n_kept = self.old.own.take(old), min(_CANDIDATES, len(old))
        for block in np.array_split(new, len(old) * len(new) // _CELLS + 1) if n_kept else ():
            rows = self.new.own.take(block)
            table = _mix((rows.terms @ columns.terms.T).toarray(), rows.vectors @ columns.vectors.T)
            best = old[np.argpartition(-table, n_kept - 1, axis=1)[:, :n_kept]]
            yield from zip(best.ravel().tolist(), block.repeat(n_kept).tolist(), strict=True)

    def close_to(self, pairs: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The free units that come shortly after a pair in both versions, or shortly before."""
        steps = range(1, REACH + 1)
        for (i, j), sign, a, b in product(pairs, (1, -1), steps, steps):
            if self._can_pair(i + sign * a, j + sign * b):
                yield i + sign * a, j + sign * b

    def grow(self, i: int, j: int) -> Link:
        """Take in the rest of each paragraph, and other free neighbours while they help."""
        link = Link(range(i, i + 1), range(j, j + 1))
        while options := list(self._widenings(link)):
            links = [link, *(wider for wider, _ in options)]
            scores = _cosines(
                self.old.sums([link.old for link in links]),
                self.new.sums([link.new for link in links]),
            )
            sizes = np.array([self.old.size(old) + self.new.size(new) for old, new in links])
            scores -= _LEAST_GAIN * (1 - sizes[0] / sizes)
            scores[1:] += [is_same_paragraph for _, is_same_paragraph in options]
            if not (best := scores.argmax()):
                break
            link = links[best]
            self.old.is_free[link.old], self.new.is_free[link.new] = False, False
        return link

    def _widenings(self, link: Link) -> Iterator[tuple[Link, bool]]:
        """Each link with one more unit, and whether that is more of the same paragraph."""
        is_equal = [self.old.units.words[i] for i in link.old] == [
            self.new.units.words[j] for j in link.new
        ]
        for name, version, run in ("old", self.old, link.old), ("new", self.new, link.new):
            for unit, edge in (run.start - 1, run.start), (run.stop, run.stop):
                if version.can_pair(unit) and (version.units.continues[edge] or not is_equal):
                    wider = range(min(run.start, unit), max(run.stop, unit + 1))
                    yield link._replace(**{name: wider}), version.units.continues[edge]

    def _can_pair(self, i: int, j: int) -> bool:
        return self.old.can_pair(i) and self.new.can_pair(j)

    def _pair(self, i: int, j: int) -> None:
        self.pairs.append((i, j))
        self.old.is_free[i] = self.new.is_free[j] = False

    def _extend(self, i: int, j: int) -> None:
        """Pair the equal units that follow these two, and those that lead up to them."""
        old, new = self.old.units.words, self.new.units.words
        for step in 1, -1:
            a, b = i + step, j + step
            while self._can_pair(a, b) and old[a] == new[b]:
                self._pair(a, b)
                a, b = a + step, b + step

"""The sequence of topics through each document, given a score for every unit and topic.

With K topics, `transitions` is (K + 1) x (K + 1): row j holds what may follow topic j. The last
row is the start of a document, and the last column its end.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix

# How much of a topic's lead in later units counts against using it up early. The whole lead
# overstates the loss, since those units can also join a neighbour and save a change of topic.
_REGRET = 0.6
# Added to each topic's counts: changes to other topics, spread evenly, and segments of mean length.
_PRIOR_COUNT = 4.0
_MOST_MOVES = 200_000  # documents x topics^2 that are searched side by side, which bounds memory


class Lattice(NamedTuple):
    """The score of every path through some documents."""

    scores: Matrix  # units x topics
    transitions: Floats  # probabilities
    cut_scores: Floats  # added wherever the topic changes before a unit
    offsets: Ints  # document d has the units offsets[d]:offsets[d + 1]

    def only(self, units: Ints) -> "Lattice":
        offsets = np.unique(np.searchsorted(units, self.offsets))
        return Lattice(self.scores[units], self.transitions, self.cut_scores[units], offsets)


def best_paths(lattice: Lattice, *, repeats: bool) -> tuple[Ints, float]:
    """Each unit's topic and the total log score, by Viterbi's search in O(units x topics^2).

    It is exact with `repeats`. Without, the path that survives in each topic remembers the topics
    that it has used, and is ranked by its score less what they could still gain in later units.
    """
    size = max(_MOST_MOVES // lattice.transitions.size, 1)
    batches = np.split(np.arange(len(lattice.scores)), lattice.offsets[size:-1:size])
    paths, totals = zip(*(_search(lattice.only(units), repeats) for units in batches), strict=True)
    return np.concatenate(paths), sum(totals)


def _search(lattice: Lattice, repeats: bool) -> tuple[Ints, float]:
    """Each step takes one unit of every document. `used[d, j]` are the topics on the path to j."""
    scores, transitions, cut_scores, offsets = lattice
    logs, topics = np.log(np.maximum(transitions, 1e-300)), np.arange(scores.shape[1])
    firsts, steps = _steps(offsets)
    rows, stays = np.arange(len(firsts))[:, None], np.diag(logs)[:-1]
    # `ahead` is what each topic leads by in the rest of each document.
    leads = _REGRET * _leads(scores) * (not repeats)
    ahead = np.add.reduceat(leads, offsets[:-1])[offsets.searchsorted(firsts)] - leads[firsts]
    totals = logs[-1, :-1] + scores[firsts]
    used = np.tile(np.eye(len(topics), dtype=bool), (len(firsts), 1, 1))
    parents = np.zeros(scores.shape, dtype=np.int64)
    for units in steps:
        n, cuts = len(units), cut_scores[units, None]
        ahead, used = ahead[:n] - leads[units], used[:n]
        ranks = totals[:n] - np.einsum("djk,dk->dj", used, ahead)
        moves = np.where(used, -np.inf, (ranks + cuts)[:, :, None] + logs[:-1, :-1])
        moves[:, topics, topics] = ranks + stays + ahead
        parents[units] = last = moves.argmax(axis=1)
        gains = logs[last, topics] + cuts * (last != topics) + scores[units]
        totals[:n] = totals[rows[:n], last] + gains
        if not repeats:
            used = used[rows[:n], last]
            used[:, topics, topics] = True

    totals += logs[:-1, -1]
    path, current = np.zeros(len(scores), dtype=np.int64), totals.argmax(axis=1)
    for units in reversed(steps):
        path[units] = current[: len(units)]
        current[: len(units)] = parents[units, path[units]]
    path[firsts] = current
    return path, float(totals.max(axis=1).sum())


def _steps(offsets: Ints) -> tuple[Ints, list[Ints]]:
    """The documents' first units, longest first; then their second units, and so on."""
    lengths = np.diff(offsets)
    firsts = offsets[np.argsort(-lengths, kind="stable")]
    counts = len(lengths) - np.bincount(lengths).cumsum()[1:-1]
    return firsts, [firsts[:count] + step for step, count in enumerate(counts.tolist(), 1)]


def _leads(scores: Matrix) -> Floats:
    """How far each unit's best topic is ahead of its second; 0 for the other topics."""
    second = np.sort(scores, axis=1)[:, -min(2, scores.shape[1]), None]
    return np.maximum(scores - second, 0, dtype=np.float64)


def count_transitions(path: Ints, documents: Ints, n_topics: int) -> Floats:
    """How often each topic follows each other. `documents` holds each unit's document."""
    is_first = np.diff(documents, prepend=-1) != 0
    counts = np.zeros((n_topics + 1, n_topics + 1))
    np.add.at(counts, (np.where(is_first, n_topics, np.roll(path, 1)), path), 1)
    np.add.at(counts, (path[np.roll(is_first, -1)], n_topics), 1)
    return counts


def transition_probabilities(counts: Floats) -> Floats:
    """Smooth the counts. How long a topic lasts and what follows it are learned apart."""
    n_topics = len(counts) - 1
    stays = np.diag(counts)[:-1]
    transitions = counts + _PRIOR_COUNT / n_topics
    np.fill_diagonal(transitions, 0)
    transitions /= transitions.sum(axis=1, keepdims=True)
    leaves = counts[:-1].sum(axis=1) - stays
    mean_length = (leaves.sum() + stays.sum() + 2) / (leaves.sum() + 1)
    leaving = (leaves + _PRIOR_COUNT) / (leaves + stays + _PRIOR_COUNT * mean_length)
    transitions[:-1] *= leaving[:, None]
    np.fill_diagonal(transitions[:-1], 1 - leaving)
    return transitions

"""The sequence of topics through each document, given a score for every unit and topic.

With K topics, `transitions` is (K + 1) x (K + 1): row j holds what may follow topic j. The last
row is the start of a document, and the last column its end.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel

# These keep products of probabilities within the range of a float.
_MAX_CUT_SCORE = 30.0
_MAX_DEFICIT = 60.0
_BEAM_WIDTH = 16
# How much of a later passage's lead counts against using its topic early. The whole lead overstates
# the loss, since the passage can also join a neighbour and save a change of topic.
_REGRET = 0.6
# Added to each topic's counts: changes to other topics, spread evenly, and segments of mean length.
_PRIOR_COUNT = 4.0


class Lattice(NamedTuple):
    """The score of every path through some documents."""

    scores: Matrix  # units x topics
    transitions: Floats  # probabilities
    cut_scores: Floats  # added wherever the topic changes before a unit
    offsets: Ints  # document d has the units offsets[d]:offsets[d + 1]

    def only(self, units: Ints) -> "Lattice":
        offsets = np.unique(np.searchsorted(units, self.offsets))
        return Lattice(self.scores[units], self.transitions, self.cut_scores[units], offsets)


def best_paths(lattice: Lattice, *, repeats: bool, width: int = _BEAM_WIDTH) -> tuple[Ints, float]:
    """Each unit's topic, and the total log score.

    The search is exact if `repeats` is set, or if the best path brings no topic back anyway.
    """
    scores, transitions, cut_scores, offsets = lattice
    log_transitions = np.log(np.maximum(transitions, 1e-300))
    path, total = np.zeros(len(scores), dtype=np.int64), 0.0
    for start, end in pairwise(offsets.tolist()):
        units = scores[start:end].astype(np.float64)
        cuts, topics = cut_scores[start:end], path[start:end]
        ahead = np.zeros(units.shape)
        score, comes_back = _free_path(units, log_transitions, cuts, ahead, topics)
        if comes_back and not repeats:
            score = _path_without_repeats(units, log_transitions, cuts, ahead, topics, width)
        total += score
    return path, total


def forward_backward(lattice: Lattice) -> Matrix:
    """The posterior of each topic at each unit. Topics may come back."""
    scores, transitions, cut_scores, offsets = lattice
    deficits = np.minimum(scores.max(axis=1, keepdims=True) - scores, _MAX_DEFICIT)
    likelihoods, lengths = np.exp(-deficits, dtype=np.float64), np.diff(offsets)
    odds = np.exp(np.clip(cut_scores, -_MAX_CUT_SCORE, _MAX_CUT_SCORE))[:, None]
    stays = np.diag(transitions)[:-1]
    changes = transitions[:-1, :-1] - np.diag(stays)
    forward, backward = (
        likelihoods * transitions[-1, :-1],
        np.ones(scores.shape) * transitions[:-1, -1],
    )
    # One step takes a unit of every document that is so long.
    for step in range(1, lengths.max(initial=0)):
        units = offsets[:-1][lengths > step] + step
        last = _normalized(forward[units - 1])
        forward[units] = likelihoods[units] * (stays * last + odds[units] * (last @ changes))
        units = offsets[1:][lengths > step] - step
        following = _normalized(likelihoods[units] * backward[units])
        backward[units - 1] = stays * following + odds[units] * (following @ changes.T)
    return _normalized(forward * backward).astype(np.float32)


def _normalized(rows: Floats) -> Floats:
    return rows / rows.sum(axis=1, keepdims=True)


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


@kernel
def _free_path(
    scores: Floats, transitions: Floats, cut_scores: Floats, ahead: Floats, path: Ints
) -> tuple[float, bool]:
    """Viterbi's search, backwards. Returns the score, and whether a topic comes back. O(N K^2).

    `ahead[i, k]` gets the best score of all that follows unit i, if that has topic k.
    """
    n_units, n_topics = scores.shape
    for topic in range(n_topics):
        ahead[n_units - 1, topic] = transitions[topic, n_topics]
    for unit in range(n_units - 1, 0, -1):
        for last in range(n_topics):
            best = -np.inf
            for topic in range(n_topics):
                score = transitions[last, topic] + scores[unit, topic] + ahead[unit, topic]
                best = max(best, score if topic == last else score + cut_scores[unit])
            ahead[unit - 1, last] = best
    visits = np.zeros(n_topics)
    total, comes_back, last = 0.0, False, n_topics
    for unit in range(n_units):
        best = -np.inf
        for topic in range(n_topics):
            score = transitions[last, topic] + scores[unit, topic] + ahead[unit, topic]
            if unit and topic != last:
                score += cut_scores[unit]
            if score > best:
                best, path[unit] = score, topic
        if unit == 0:
            total = best
        if path[unit] != last:
            last = path[unit]
            visits[last] += 1
            comes_back = comes_back or visits[last] > 1
    return total, comes_back


@kernel
def _path_without_repeats(
    scores: Floats, transitions: Floats, cut_scores: Floats, ahead: Floats, path: Ints, width: int
) -> float:
    """Replace the free `path` by a beam search over (topic, topics used). O(N K width^2).

    A candidate is ranked by its score, plus the best that could follow, less the regret for the
    topics that it has used up. Exact when the beam holds all K 2^(K - 1) states.
    """
    n_units, n_topics = scores.shape
    regrets = np.zeros((n_units + 1, n_topics))
    lead = 0.0
    for unit in range(n_units - 1, -1, -1):
        runner_up = -np.inf
        for topic in range(n_topics):
            regrets[unit, topic] = regrets[unit + 1, topic]
            if topic != path[unit]:
                runner_up = max(runner_up, scores[unit, topic])
        if unit + 1 < n_units and path[unit + 1] != path[unit]:
            lead = 0.0
        lead += scores[unit, path[unit]] - runner_up
        regrets[unit, path[unit]] = max(regrets[unit, path[unit]], _REGRET * lead)

    # Row `now` describes the beam before the unit, and row `1 - now` the beam after it.
    totals, used = np.zeros((2, width)), np.zeros((2 * width, n_topics))
    signatures = np.zeros((2, width), dtype=np.int64)
    topics = np.zeros((n_units, width), dtype=np.int64)
    parents = np.zeros((n_units, width), dtype=np.int64)
    ranks = np.zeros(width)
    size = 1
    for unit in range(n_units):
        now, filled, worst = unit % 2, 0, 0
        for parent in range(size):
            last = topics[unit - 1, parent] if unit else n_topics
            spent = used[now * width + parent]
            regret = 0.0
            for topic in range(n_topics):
                regret += spent[topic] * regrets[unit + 1, topic]
            for topic in range(n_topics):
                total = totals[now, parent] + transitions[last, topic] + scores[unit, topic]
                signature = signatures[now, parent]
                if topic == last:
                    rank = total + ahead[unit, topic] - regret + regrets[unit + 1, topic]
                elif spent[topic]:
                    continue
                else:
                    total += cut_scores[unit] if unit else 0.0
                    rank = total + ahead[unit, topic] - regret
                    # Past 64 topics two sets can share a signature, which only narrows the beam.
                    signature ^= 1 << topic % 64
                if filled == width and rank <= ranks[worst]:
                    continue
                slot = filled if filled < width else worst
                for other in range(filled):
                    if topics[unit, other] == topic and signatures[1 - now, other] == signature:
                        slot = other
                if slot == filled:
                    filled += 1
                elif rank <= ranks[slot]:
                    continue
                ranks[slot], topics[unit, slot], parents[unit, slot] = rank, topic, parent
                totals[1 - now, slot], signatures[1 - now, slot] = total, signature
                for other in range(filled):
                    if ranks[other] < ranks[worst]:
                        worst = other
        size = filled
        for slot in range(size):
            for topic in range(n_topics):
                used[(1 - now) * width + slot, topic] = used[
                    now * width + parents[unit, slot], topic
                ]
            used[(1 - now) * width + slot, topics[unit, slot]] = 1

    best, winner = -np.inf, 0
    for slot in range(size):
        total = totals[n_units % 2, slot] + transitions[topics[n_units - 1, slot], n_topics]
        if total > best:
            best, winner = total, slot
    for unit in range(n_units - 1, -1, -1):
        path[unit], winner = topics[unit, winner], parents[unit, winner]
    return best

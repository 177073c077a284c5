"""The sequence of topics through each document, given a score for every unit and topic.

With K topics, `moves` is (K + 1) x (K + 1): row j holds what may follow topic j. The last row is
the start of a document, and the last column its end.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel

BEAM_WIDTH = 16
# How much of a later passage's lead counts against using its topic early. The whole lead
# overstates the loss, since the passage can also join a neighbour and save a change of topic.
_REGRET = 0.6
# These keep products of probabilities within the range of a float.
_MAX_CUT_SCORE = 30.0
_MAX_DEFICIT = 60.0
_MOVE_PRIOR = 4.0  # changes of topic that are added after each topic, spread evenly
_LENGTH_PRIOR = 5.0  # segments of average length that are added to each topic


class Lattice(NamedTuple):
    """The score of every path through some documents."""

    scores: Matrix  # units x topics
    moves: Floats  # probabilities
    cut_scores: Floats  # added wherever the topic changes before a unit
    offsets: Ints  # document d has the units offsets[d]:offsets[d + 1]

    def only(self, units: Ints) -> "Lattice":
        offsets = np.unique(np.searchsorted(units, self.offsets))
        return Lattice(self.scores[units], self.moves, self.cut_scores[units], offsets)


def best_paths(lattice: Lattice, *, repeats: bool, width: int = BEAM_WIDTH) -> tuple[Ints, float]:
    """Each unit's topic, and the total log score.

    The search is exact if `repeats` is set, or if the best path brings no topic back anyway.
    """
    scores, moves, cut_scores, offsets = lattice
    log_moves = np.log(np.maximum(moves, 1e-300))
    path, total = np.zeros(len(scores), dtype=np.int64), 0.0
    for start, end in pairwise(offsets.tolist()):
        units, cuts, topics = scores[start:end], cut_scores[start:end], path[start:end]
        ahead = np.zeros(units.shape)
        score, comes_back = _free_path(units, log_moves, cuts, ahead, topics)
        if comes_back and not repeats:
            score = _path_without_repeats(units, log_moves, cuts, ahead, topics, width)
        total += score
    return path, total


def posteriors(lattice: Lattice) -> tuple[Matrix, Floats]:
    """The chance of each topic at each unit, and the expected count of each move.

    Topics may come back.
    """
    scores, moves, cut_scores, offsets = lattice
    likelihoods = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_MAX_DEFICIT))
    odds = np.exp(np.clip(cut_scores, -_MAX_CUT_SCORE, _MAX_CUT_SCORE))
    shares, counts = np.zeros(scores.shape), np.zeros(moves.shape)
    _forward_backward(likelihoods, moves, odds, offsets, shares, counts)
    return shares.astype(np.float32), counts


def count_moves(path: Ints, documents: Ints, n_topics: int) -> Floats:
    """How often each topic follows each other. `documents` holds each unit's document."""
    is_first = np.diff(documents, prepend=-1) != 0
    counts = np.zeros((n_topics + 1, n_topics + 1))
    np.add.at(counts, (np.where(is_first, n_topics, np.roll(path, 1)), path), 1)
    np.add.at(counts, (path[np.roll(is_first, -1)], n_topics), 1)
    return counts


def move_probabilities(counts: Floats) -> Floats:
    """Smooth counts of moves. How long a topic lasts and what follows it are learned apart."""
    n_topics = len(counts) - 1
    stays = np.diag(counts)[:-1]
    moves = counts + _MOVE_PRIOR / n_topics
    np.fill_diagonal(moves, 0)
    moves /= moves.sum(axis=1, keepdims=True)
    leaves = counts[:-1].sum(axis=1) - stays
    mean_length = (leaves.sum() + stays.sum() + 2) / (leaves.sum() + 1)
    leaving = (leaves + _LENGTH_PRIOR) / (leaves + stays + _LENGTH_PRIOR * mean_length)
    moves[:-1] *= leaving[:, None]
    np.fill_diagonal(moves[:-1], 1 - leaving)
    return moves


@kernel
def _free_path(
    scores: Matrix, moves: Floats, cut_scores: Floats, ahead: Floats, path: Ints
) -> tuple[float, bool]:
    """Viterbi's search, backwards. Returns the score, and whether a topic comes back. O(N K^2).

    `ahead[i, k]` gets the best score of all that follows unit i, if that has topic k.
    """
    n_units, n_topics = scores.shape
    for topic in range(n_topics):
        ahead[n_units - 1, topic] = moves[topic, n_topics]
    for unit in range(n_units - 1, 0, -1):
        for last in range(n_topics):
            best = -np.inf
            for topic in range(n_topics):
                score = moves[last, topic] + scores[unit, topic] + ahead[unit, topic]
                best = max(best, score if topic == last else score + cut_scores[unit])
            ahead[unit - 1, last] = best
    visits = np.zeros(n_topics)
    total, comes_back, last = 0.0, False, n_topics
    for unit in range(n_units):
        best = -np.inf
        for topic in range(n_topics):
            score = moves[last, topic] + scores[unit, topic] + ahead[unit, topic]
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
    scores: Matrix, moves: Floats, cut_scores: Floats, ahead: Floats, path: Ints, width: int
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
                total = totals[now, parent] + moves[last, topic] + scores[unit, topic]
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
        total = totals[n_units % 2, slot] + moves[topics[n_units - 1, slot], n_topics]
        if total > best:
            best, winner = total, slot
    for unit in range(n_units - 1, -1, -1):
        path[unit], winner = topics[unit, winner], parents[unit, winner]
    return best


@kernel
def _forward_backward(
    likelihoods: Matrix, moves: Floats, odds: Floats, offsets: Ints, shares: Floats, counts: Floats
) -> None:
    """Fill `shares`, which holds the forward pass meanwhile, and add to `counts`. O(N K^2)."""
    n_topics = likelihoods.shape[1]
    norms, behind, onward = np.zeros(len(odds)), np.zeros(n_topics), np.zeros(n_topics)
    for document in range(len(offsets) - 1):
        first, final = offsets[document], offsets[document + 1] - 1
        for unit in range(first, final + 1):
            if unit > first:
                for last in range(n_topics):
                    share = shares[unit - 1, last] * odds[unit]
                    kept = shares[unit, last] + shares[unit - 1, last] * moves[last, last]
                    for topic in range(n_topics):
                        shares[unit, topic] += share * moves[last, topic]
                    shares[unit, last] = kept
            for topic in range(n_topics):
                if unit == first:
                    shares[unit, topic] = moves[n_topics, topic]
                shares[unit, topic] *= likelihoods[unit, topic]
                norms[unit] += shares[unit, topic]
            for topic in range(n_topics):
                shares[unit, topic] /= norms[unit]
        ending = 0.0
        for topic in range(n_topics):
            ending += shares[final, topic] * moves[topic, n_topics]
        for topic in range(n_topics):
            behind[topic] = moves[topic, n_topics] / ending
            counts[topic, n_topics] += shares[final, topic] * behind[topic]
        for unit in range(final, first - 1, -1):
            for topic in range(n_topics):
                shares[unit, topic] *= behind[topic]
                onward[topic] = likelihoods[unit, topic] * behind[topic] / norms[unit]
            for last in range(n_topics):
                if unit == first:
                    counts[n_topics, last] += shares[unit, last]
                    continue
                total = 0.0
                for topic in range(n_topics):
                    flow = moves[last, topic] * onward[topic] * (1 if topic == last else odds[unit])
                    counts[last, topic] += shares[unit - 1, last] * flow
                    total += flow
                behind[last] = total

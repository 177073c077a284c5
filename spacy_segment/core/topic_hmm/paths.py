"""The sequence of topics through each document, given a score for every unit and topic.

With K topics, `transitions` is (K + 1) x (K + 1): row j holds what may follow topic j. The last
row is the start of a document, and the last column its end.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel
from .parameters import Parameters

# These keep products of probabilities within the range of a float.
_MAX_CUT_SCORE = 30.0
_MAX_DEFICIT = 60.0


class Lattice(NamedTuple):
    """The score of every path through some documents."""

    scores: Matrix  # units x topics
    transitions: Floats  # probabilities
    cut_scores: Floats  # added wherever the topic changes before a unit
    offsets: Ints  # document d has the units offsets[d]:offsets[d + 1]

    def only(self, units: Ints) -> "Lattice":
        offsets = np.unique(np.searchsorted(units, self.offsets))
        return Lattice(self.scores[units], self.transitions, self.cut_scores[units], offsets)


def best_paths(lattice: Lattice, parameters: Parameters, *, repeats: bool) -> tuple[Ints, float]:
    """Each unit's topic, and the total log score.

    The search is exact if `repeats` is set, or if the best path brings no topic back anyway.
    """
    scores, transitions, cut_scores, offsets = lattice
    log_transitions = np.log(np.maximum(transitions, 1e-300))
    beam = parameters.beam_width, parameters.regret
    path, total = np.zeros(len(scores), dtype=np.int64), 0.0
    for start, end in pairwise(offsets.tolist()):
        units, cuts, topics = scores[start:end], cut_scores[start:end], path[start:end]
        ahead = np.zeros(units.shape)
        score, comes_back = _free_path(units, log_transitions, cuts, ahead, topics)
        if comes_back and not repeats:
            score = _path_without_repeats(units, log_transitions, cuts, ahead, topics, *beam)
        total += score
    return path, total


def forward_backward(lattice: Lattice) -> tuple[Matrix, Floats]:
    """The posterior of each topic at each unit, and the expected count of each transition.

    Topics may come back.
    """
    scores, transitions, cut_scores, offsets = lattice
    likelihoods = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_MAX_DEFICIT))
    odds = np.exp(np.clip(cut_scores, -_MAX_CUT_SCORE, _MAX_CUT_SCORE))
    posteriors, counts = np.zeros(scores.shape), np.zeros(transitions.shape)
    _forward_backward(likelihoods, transitions, odds, offsets, posteriors, counts)
    return posteriors.astype(np.float32), counts


def count_transitions(path: Ints, documents: Ints, n_topics: int) -> Floats:
    """How often each topic follows each other. `documents` holds each unit's document."""
    is_first = np.diff(documents, prepend=-1) != 0
    counts = np.zeros((n_topics + 1, n_topics + 1))
    np.add.at(counts, (np.where(is_first, n_topics, np.roll(path, 1)), path), 1)
    np.add.at(counts, (path[np.roll(is_first, -1)], n_topics), 1)
    return counts


def transition_probabilities(counts: Floats, parameters: Parameters) -> Floats:
    """Smooth the counts. How long a topic lasts and what follows it are learned apart."""
    n_topics = len(counts) - 1
    stays = np.diag(counts)[:-1]
    transitions = counts + parameters.transition_prior / n_topics
    np.fill_diagonal(transitions, 0)
    transitions /= transitions.sum(axis=1, keepdims=True)
    leaves = counts[:-1].sum(axis=1) - stays
    mean_length = (leaves.sum() + stays.sum() + 2) / (leaves.sum() + 1)
    prior = parameters.length_prior
    leaving = (leaves + prior) / (leaves + stays + prior * mean_length)
    transitions[:-1] *= leaving[:, None]
    np.fill_diagonal(transitions[:-1], 1 - leaving)
    return transitions


@kernel
def _free_path(
    scores: Matrix, transitions: Floats, cut_scores: Floats, ahead: Floats, path: Ints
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
    scores: Matrix,
    transitions: Floats,
    cut_scores: Floats,
    ahead: Floats,
    path: Ints,
    width: int,
    regret_share: float,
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
        regrets[unit, path[unit]] = max(regrets[unit, path[unit]], regret_share * lead)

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


@kernel
def _forward_backward(
    likelihoods: Matrix,
    transitions: Floats,
    odds: Floats,
    offsets: Ints,
    posteriors: Floats,
    counts: Floats,
) -> None:
    """Fill `posteriors`, which holds the forward pass meanwhile, and add to `counts`. O(N K^2)."""
    n_topics = likelihoods.shape[1]
    norms, behind, onward = np.zeros(len(odds)), np.zeros(n_topics), np.zeros(n_topics)
    for document in range(len(offsets) - 1):
        first, final = offsets[document], offsets[document + 1] - 1
        for unit in range(first, final + 1):
            if unit > first:
                for last in range(n_topics):
                    share = posteriors[unit - 1, last] * odds[unit]
                    kept = (
                        posteriors[unit, last]
                        + posteriors[unit - 1, last] * transitions[last, last]
                    )
                    for topic in range(n_topics):
                        posteriors[unit, topic] += share * transitions[last, topic]
                    posteriors[unit, last] = kept
            for topic in range(n_topics):
                if unit == first:
                    posteriors[unit, topic] = transitions[n_topics, topic]
                posteriors[unit, topic] *= likelihoods[unit, topic]
                norms[unit] += posteriors[unit, topic]
            for topic in range(n_topics):
                posteriors[unit, topic] /= norms[unit]
        ending = 0.0
        for topic in range(n_topics):
            ending += posteriors[final, topic] * transitions[topic, n_topics]
        for topic in range(n_topics):
            behind[topic] = transitions[topic, n_topics] / ending
            counts[topic, n_topics] += posteriors[final, topic] * behind[topic]
        for unit in range(final, first - 1, -1):
            for topic in range(n_topics):
                posteriors[unit, topic] *= behind[topic]
                onward[topic] = likelihoods[unit, topic] * behind[topic] / norms[unit]
            for last in range(n_topics):
                if unit == first:
                    counts[n_topics, last] += posteriors[unit, last]
                    continue
                total = 0.0
                for topic in range(n_topics):
                    flow = (
                        transitions[last, topic]
                        * onward[topic]
                        * (1 if topic == last else odds[unit])
                    )
                    counts[last, topic] += posteriors[unit - 1, last] * flow
                    total += flow
                behind[last] = total

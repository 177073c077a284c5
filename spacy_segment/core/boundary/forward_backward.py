"""How likely a cut is at each place, summed over all segmentations and not only the best."""

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel

# A segment this many nats below the best from the same start adds nothing that matters.
_NEGLIGIBLE = 12.0
_UNLIKELY = 1e-7
# What a cut one unit away is worth, against one at the very place.
_NEAR_MISS = 0.83
_MOST_GAIN = 100.0


@kernel
def cut_posterior(
    band: Matrix,
    length_scores: Floats,
    cut_scores: Floats,
    earliest: Ints,
    latest: Ints,
    violation: float,
) -> Floats:
    """The probability of a segment edge at each of N + 1 places, in O(N x width).

    A segmentation's probability goes with the exponential of its summed scores. The backward pass
    sums over all that can follow each place, which makes the forward pass a plain Markov chain.
    """
    n_units, width = band.shape
    rest = np.zeros(n_units + 1, dtype=np.float64)  # log total over the units from here on
    posterior, weights = np.zeros(n_units + 1, dtype=np.float64), np.zeros(width, dtype=np.float64)
    rules = length_scores, earliest, latest, violation
    for start in range(n_units - 1, -1, -1):
        n_ends, best, total = _weigh_ends(weights, start, band, rest, rules)
        rest[start] = cut_scores[start] + best + np.log(total)
    posterior[0] = 1.0
    for start in range(n_units):
        if posterior[start] > _UNLIKELY:
            n_ends, best, total = _weigh_ends(weights, start, band, rest, rules)
            for i in range(n_ends):
                posterior[start + 1 + i] += weights[i] * (posterior[start] / total)
    return posterior


@kernel
def _weigh_ends(
    weights: Floats, start: int, band: Matrix, rest: Floats, rules: tuple[Floats, Ints, Ints, float]
) -> tuple[int, float, float]:
    """Fill in how likely each end is against the best. Returns their number, its score, the sum."""
    length_scores, earliest, latest, violation = rules
    n_ends, best, total = 0, -np.inf, 0.0
    for i in range(min(len(weights), len(band) - start)):
        if start < earliest[start + i + 1]:
            break
        weights[i] = band[start, i] + length_scores[i] + rest[start + i + 1]
        if start > latest[start + i + 1]:
            weights[i] -= violation
        n_ends, best = i + 1, max(best, weights[i])
    for i in range(n_ends):
        weights[i] = (
            np.exp(np.float32(weights[i] - best)) if weights[i] > best - _NEGLIGIBLE else 0.0
        )
        total += weights[i]
    return n_ends, best, total


def peaks(posterior: Floats, radius: float) -> Floats:
    """The probability of a cut at or near each place, with each cut counted only once.

    A gradual change of topic spreads its probability over several places. It is moved to the most
    probable of them, up to one whole cut.
    The document's ends are not cuts.
    """
    return _claim(posterior, radius, np.argsort(-_sum_nearby(posterior, radius), kind="stable"))


@kernel
def posterior_near(posterior: Floats, radius: float, edges: Ints) -> Floats:
    """For each edge but the last, the probability of the places that are nearest to it."""
    sums = np.ones(len(edges) - 1, dtype=np.float64)
    for i in range(1, len(sums)):
        edge = edges[i]
        first = max(edge - int(radius), (edges[i - 1] + edge) // 2 + 1 if i > 1 else 1)
        halfway = (edge + edges[i + 1]) // 2 if i < len(sums) - 1 else edges[-1] - 1
        last = min(edge + int(radius), halfway)
        total = posterior[edge]
        for place in range(first, last + 1):
            if place != edge:
                total += _closeness(place - edge, radius) * posterior[place]
        sums[i] = min(total, 1.0)
    return sums


@kernel
def _closeness(distance: int, radius: float) -> float:
    return _NEAR_MISS * (1 - abs(distance) / (radius + 1))


@kernel
def _sum_nearby(posterior: Floats, radius: float) -> Floats:
    nearby = np.zeros(len(posterior), dtype=np.float64)
    for place in range(1, len(posterior) - 1):
        others = 0.0
        for i in range(
            max(1, place - int(radius)), min(len(posterior) - 1, place + int(radius) + 1)
        ):
            if i != place:
                others += _closeness(i - place, radius) * posterior[i]
        # A place that is all but ruled out must not collect its neighbours' posterior.
        nearby[place] = posterior[place] + min(others, _MOST_GAIN * posterior[place])
    return nearby


@kernel
def _claim(posterior: Floats, radius: float, order: Ints) -> Floats:
    claimed, left = np.zeros(len(posterior), dtype=np.float64), posterior.copy()
    for place in order:
        if 0 < place < len(posterior) - 1 and left[place] > 0:
            own, left[place] = left[place], 0.0
            first, end = max(1, place - int(radius)), min(len(left) - 1, place + int(radius) + 1)
            worth = 0.0
            for i in range(first, end):
                worth += _closeness(i - place, radius) * left[i]
            share = min(1.0, max(1 - own, 0.0) / (worth + 1e-12))
            claimed[place] = own + min(share * worth, _MOST_GAIN * own)
            for i in range(first, end):
                left[i] *= 1 - share
    return claimed

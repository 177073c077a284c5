"""How likely a cut is at each place, summed over all segmentations and not only the best."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel, summing_kernel
from ..partition.limits import VIOLATION, Limits

# A segment this many nats below the best from the same start adds nothing that matters.
_NEGLIGIBLE = 12.0
_UNLIKELY = 1e-7
# The weight of a cut one unit away, against one at the very place.
_NEAR_MISS = 0.83
_MOST_GAIN = 100.0


class Marginals(NamedTuple):
    cuts: Floats  # N + 1; the probability of a segment edge at each place
    segments: Matrix  # that of each segment, [start, length - 1]; empty unless it was asked for
    log_total: float  # of the summed exponentials of all segmentations' scores

    @property
    def n_segments(self) -> float:
        """The expected number of segments."""
        return float(self.cuts.sum()) - 1


def marginals(
    band: Matrix, cut_scores: Floats, limits: Limits | None = None, *, of_segments: bool = False
) -> Marginals:
    """A segmentation's probability goes with the exponential of its summed scores. O(N x width)."""
    n_units, width = band.shape
    limits = limits or Limits.none(n_units)
    cuts, rest = np.zeros((2, n_units + 1))
    segments = np.zeros((n_units * of_segments, width), dtype=np.float32)
    rules = limits.earliest, limits.latest, VIOLATION
    _forward_backward(band, cut_scores, *rules, rest, np.empty(width), cuts, segments)
    return Marginals(cuts, segments, float(rest[0]))


@summing_kernel
def _forward_backward(
    band: Matrix,
    cut_scores: Floats,
    earliest: Ints,
    latest: Ints,
    violation: float,
    rest: Floats,
    weights: Floats,
    cuts: Floats,
    segments: Matrix,
) -> None:
    """The backward pass sums in `rest` all that can follow each place, as a logarithm.

    That makes the forward pass a plain Markov chain. Both weigh each end against the best.
    """
    n_units, width = band.shape
    cuts[0] = 1.0
    for visit in range(-n_units, n_units):
        start = visit if visit >= 0 else -visit - 1
        if visit >= 0 and cuts[start] < _UNLIKELY:
            continue
        n_ends, best, total = min(width, n_units - start), -np.inf, 0.0
        while start < earliest[start + n_ends]:
            n_ends -= 1
        row, later = band[start], rest[start + 1 :]
        for i in range(n_ends):
            weights[i] = row[i] + later[i]
        for i in range(n_ends):
            if start <= latest[start + i + 1]:
                break
            weights[i] -= violation
        for i in range(n_ends):
            if weights[i] > best:
                best = weights[i]
        while weights[n_ends - 1] < best - _NEGLIGIBLE:
            n_ends -= 1
        for i in range(n_ends):
            # The exponential, to 1 in 10,000, as a series that vector instructions can evaluate.
            x = max(weights[i] - best, -_NEGLIGIBLE) / 32
            y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))
            y = (y * y) * (y * y)
            y = (y * y) * (y * y)
            weights[i] = y * y if weights[i] > best - _NEGLIGIBLE else 0.0
            total += weights[i]
        if visit < 0:
            rest[start] = cut_scores[start] + best + math.log(total)
            continue
        share, reached = cuts[start] / total, cuts[start + 1 :]
        for i in range(n_ends):
            reached[i] += share * weights[i]
        for i in range(n_ends if len(segments) else 0):
            segments[start, i] = share * weights[i]


def peaks(posterior: Floats, radius: float) -> Floats:
    """The probability of a cut at or near each place, with each cut counted only once.

    A gradual change of topic spreads its probability over several places. It is moved to the most
    probable of them, up to one whole cut. The document's ends are not cuts.
    """
    closeness, inner = _closeness(radius, len(posterior)), posterior.copy()
    inner[0] = inner[-1] = 0
    reach = len(closeness) // 2
    others = np.convolve(inner, closeness)[reach : reach + len(inner)]
    # A place that is all but ruled out must not collect its neighbours' posterior.
    order = np.argsort(-inner - np.minimum(others, _MOST_GAIN * inner), kind="stable")
    claimed = np.zeros(len(inner))
    _claim(inner, closeness, order, claimed)
    return claimed


def posterior_near(posterior: Floats, radius: float, edges: Ints) -> Floats:
    """For each edge but the last, the probability of the places that are nearest to it."""
    near = np.ones(len(edges) - 1)
    _sum_near(posterior, _closeness(radius, len(posterior)), edges, near)
    return near


@kernel
def _sum_near(posterior: Floats, closeness: Floats, edges: Ints, near: Floats) -> None:
    reach = len(closeness) // 2
    for i in range(1, len(near)):
        edge, total = edges[i], posterior[edges[i]]
        first = (edges[i - 1] + edge) // 2 + 1 if i > 1 else 1
        last = (edge + edges[i + 1]) // 2 if i < len(near) - 1 else edges[-1] - 1
        for place in range(max(first, edge - reach), min(last, edge + reach) + 1):
            total += closeness[place - edge + reach] * posterior[place]
        near[i] = min(total, 1.0)


def _closeness(radius: float, n_places: int) -> Floats:
    """The weight of each place within `radius` of the middle one, which has none."""
    reach = min(int(radius), n_places)
    weights = _NEAR_MISS - np.abs(np.arange(-reach, reach + 1)) * (_NEAR_MISS / (radius + 1))
    weights[reach] = 0
    return weights


@kernel
def _claim(left: Floats, closeness: Floats, order: Ints, claimed: Floats) -> None:
    reach = len(closeness) // 2
    for place in order:
        if left[place] > 0:
            own, left[place] = left[place], 0.0
            first, end = max(0, place - reach), min(len(left), place + reach + 1)
            nearby = 0.0
            for i in range(first, end):
                nearby += closeness[i - place + reach] * left[i]
            share = min(1.0, max(1 - own, 0.0) / (nearby + 1e-12))
            claimed[place] = own + min(share * nearby, _MOST_GAIN * own)
            for i in range(first, end):
                left[i] *= 1 - share

"""The best partition under any objective that adds up over segments, with or without a count."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ids, Ints, Matrix
from ..jit import kernel
from .limits import VIOLATION, Limits

# `step(before, after, starts, cut_scores)` adds one segment. `before[a]` is the best score of the
# first a units; `after[e]` gets the best score with a last segment that ends at e, and `starts[e]`
# that segment's start. Given one array as both, it adds any number of segments.
Step = Callable[[Floats, Floats, Ids, Floats], None]

# A count is solved by one pass a segment while segments x units x width stays below this.
EXACT_WORK = 200_000_000
_MAX_TRIALS = 40


def best_partition(step: Step, cut_scores: Floats, n_segments: int | None, width: int) -> Ints:
    """The edges of the best partition, into `n_segments` if given, which the limits must allow.

    With a count it is exact up to EXACT_WORK. Past it, time does not grow with the count, which is
    still met.
    """
    if n_segments is None:
        return _solve(step, cut_scores)[0]
    if n_segments * len(cut_scores) * width > EXACT_WORK:
        coarse, fine, _ = search_penalty(n_segments, step, cut_scores)
        return _splice(coarse, fine, n_segments)
    starts = np.zeros((n_segments, len(cut_scores)), dtype=np.int32)
    scores = _nothing_covered(len(cut_scores))
    for layer in starts:
        before, scores = scores, np.full(len(scores), -np.inf)
        step(before, scores, layer, cut_scores)
    edges = [len(cut_scores) - 1]
    for layer in starts[::-1]:
        edges.append(layer[edges[-1]])
    return np.array(edges[::-1], dtype=np.int64)


def _nothing_covered(length: int) -> Floats:
    scores = np.full(length, -np.inf)
    scores[0] = 0.0
    return scores


def _solve(step: Step, cut_scores: Floats, penalty: float = 0.0) -> tuple[Ints, float]:
    """The best edges when each segment costs `penalty`, and their score without that cost."""
    scores = _nothing_covered(len(cut_scores))
    starts = np.zeros(len(scores), dtype=np.int32)
    step(scores, scores, starts, cut_scores - penalty)
    edges = [len(scores) - 1]
    while edges[-1]:
        edges.append(starts[edges[-1]])
    return np.array(edges[::-1], dtype=np.int64), scores[-1] + penalty * (len(edges) - 1)


def search_penalty(n_segments: int, step: Step, cut_scores: Floats) -> tuple[Ints, Ints, float]:
    """The nearest partitions below and above the count that some penalty a segment makes the best.

    Also returns the last penalty tried. One that gives the count proves its partition optimal.
    """
    tie = 0.0
    coarse, coarse_score = _solve(step, cut_scores, 10 * VIOLATION)
    fine, fine_score = _solve(step, cut_scores, -10 * VIOLATION)
    for _ in range(_MAX_TRIALS):
        if not len(coarse) < n_segments + 1 < len(fine):
            break
        tie = (fine_score - coarse_score) / (len(fine) - len(coarse))
        edges, score = _solve(step, cut_scores, tie)
        if not len(coarse) < len(edges) < len(fine):
            break
        if len(edges) <= n_segments + 1:
            coarse, coarse_score = edges, score
        else:
            fine, fine_score = edges, score
    return coarse, fine, tie


def _splice(coarse: Ints, fine: Ints, n_segments: int) -> Ints:
    """The head of `fine` and the tail of `coarse`, joined where that gives `n_segments`.

    The joint is at a fine segment that lies inside a coarse one. The segment made there is no
    shorter than the first and no longer than the second, so it keeps any limit that they keep.
    """
    extra = n_segments + 1 - len(coarse)
    if extra <= 0 or len(fine) <= n_segments + 1:
        return coarse if extra <= 0 else fine
    inner = fine[extra : extra + len(coarse)]
    joint = np.flatnonzero((inner[:-1] >= coarse[:-1]) & (inner[1:] <= coarse[1:]))[0]
    return np.concatenate([fine[: joint + extra + 1], coarse[joint + 1 :]])


def band_step(band: Matrix, limits: Limits) -> Step:
    """The step for segments whose scores are `band[start, length - 1]`."""
    return lambda *arrays: _add_segment(band, limits.earliest, limits.latest, VIOLATION, *arrays)


@kernel
def _add_segment(
    band: Matrix,
    earliest: Ints,
    latest: Ints,
    violation: float,
    before: Floats,
    after: Floats,
    starts: Ids,
    cut_scores: Floats,
) -> None:
    """A `Step` in O(N x width). Of equal scores, the longest last segment wins."""
    n_units, width = band.shape
    for start in range(n_units):
        opening = before[start] + cut_scores[start]
        if opening == -np.inf:
            continue
        for end in range(start + 1, min(start + width, n_units) + 1):
            if start < earliest[end]:
                break
            score = opening + np.float64(band[start, end - start - 1])
            if start > latest[end]:
                score -= violation
            if score > after[end]:
                after[end] = score
                starts[end] = start

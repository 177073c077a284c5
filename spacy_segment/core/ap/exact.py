"""The exact optimum of the objective of affinity propagation for segmentation.

`affinities[j, window + i - j]` is s(i, j): how well exemplar j stands for unit i. The middle column
is added to j's preference. Entries past the document's ends are never read.
"""

import numpy as np

from ..arrays import Floats, Ids, Ints, Matrix
from ..jit import kernel
from ..partition.limits import VIOLATION, Limits
from ..partition.solver import Step


def exemplar_step(affinities: Matrix, preferences: Floats, limits: Limits) -> Step:
    """The step for segments that score their members' affinities to their best exemplar."""
    return lambda *arrays: _add_segment(
        affinities, preferences, limits.earliest, limits.latest, VIOLATION, *arrays
    )


@kernel
def _add_segment(
    affinities: Matrix,
    preferences: Floats,
    earliest: Ints,
    latest: Ints,
    violation: float,
    before: Floats,
    after: Floats,
    starts: Ids,
    cut_scores: Floats,
) -> None:
    """A `Step` in O(N x window): given its exemplar, a segment's two halves are independent.

    Only an end so near the exemplar that the minimum size restricts the start costs O(window).
    """
    n_units, window = len(affinities), affinities.shape[1] // 2
    # By distance from the exemplar: the score with the start there, and the best start up to there.
    lefts = np.zeros(window + 1, dtype=np.float64)
    best_within = np.zeros(window + 1, dtype=np.int64)
    for exemplar in range(n_units):
        row, reach = affinities[exemplar], min(window, exemplar - earliest[exemplar + 1])
        total, best, highest = preferences[exemplar], 0, -np.inf
        for d in range(reach + 1):
            total += row[window - d]
            lefts[d] = before[exemplar - d] + cut_scores[exemplar - d] + total
            if lefts[d] >= highest:
                best, highest = d, lefts[d]
            best_within[d] = best
        if highest == -np.inf:
            continue
        total = 0.0
        for end in range(exemplar + 1, min(exemplar + window + 1, n_units) + 1):
            if earliest[end] > exemplar:
                break
            if end > exemplar + 1:
                total += row[window + end - 1 - exemplar]
            farthest = min(reach, exemplar - earliest[end])
            best = best_within[farthest]
            score = lefts[best]
            if exemplar - best > latest[end]:
                score -= violation
                for d in range(exemplar - latest[end], farthest + 1):
                    if lefts[d] >= score:
                        best, score = d, lefts[d]
            if score + total > after[end]:
                after[end], starts[end] = score + total, exemplar - best


@kernel
def best_exemplars(affinities: Matrix, preferences: Floats, edges: Ints) -> Ints:
    """Each segment's best exemplar among those whose window covers most of it. O(N x window)."""
    window = affinities.shape[1] // 2
    exemplars = np.zeros(len(edges) - 1, dtype=np.int64)
    for segment in range(len(exemplars)):
        best = (0, -np.inf)
        for unit in range(edges[segment], edges[segment + 1]):
            first = max(edges[segment], unit - window)
            end = min(edges[segment + 1], unit + window + 1)
            score = preferences[unit]
            for i in range(first, end):
                score += affinities[unit, window + i - unit]
            if (end - first, score) > best:
                best, exemplars[segment] = (end - first, score), unit
    return exemplars

"""Damped message passing for segmentation, after Kazantseva and Szpakowicz (2011).

Affinities s, responsibilities r and availabilities a all hold the value for unit i and exemplar j
at `[j, window + i - j]`. A segment also gains the cut score of the unit at which it starts.
"""

import numpy as np

from ..arrays import Bools, Floats, Matrix
from ..jit import kernel

# The exemplars have converged when they have stood for this many iterations.
PATIENCE = 100
# Two units that would serve each other equally well otherwise take turns for ever.
_TIE_BREAK = 1e-6


def pass_messages(
    affinities: Matrix, preferences: Floats, cut_scores: Floats, damping: float, max_iterations: int
) -> tuple[Bools, bool]:
    """Which units are exemplars, and whether that converged. An iteration is O(N x window)."""
    window = affinities.shape[1] // 2
    scores = affinities.astype(np.float64)
    scores[:, window] += preferences - _TIE_BREAK * np.arange(len(scores))
    responsibilities, availabilities = np.zeros_like(scores), np.zeros_like(scores)
    exemplars, unchanged = np.zeros(len(scores), dtype=bool), 0
    for _ in range(max_iterations):
        update_responsibilities(responsibilities, scores, availabilities, damping)
        update_availabilities(availabilities, responsibilities, cut_scores, damping)
        previous, exemplars = exemplars, responsibilities[:, window] + availabilities[:, window] > 0
        unchanged = unchanged + 1 if exemplars.any() and (exemplars == previous).all() else 0
        if unchanged == PATIENCE:
            return exemplars, True
    return exemplars, False


@kernel
def update_responsibilities(
    responsibilities: Floats, scores: Floats, availabilities: Floats, damping: float
) -> None:
    """r(i, j) = s(i, j) - the highest s(i, k) + a(i, k) of any other k."""
    n_units, window = len(scores), scores.shape[1] // 2
    highest, second = np.full(n_units, -np.inf), np.full(n_units, -np.inf)
    for j in range(n_units):
        for i in range(max(0, j - window), min(n_units, j + window + 1)):
            offer = scores[j, window + i - j] + availabilities[j, window + i - j]
            second[i] = max(second[i], min(offer, highest[i]))
            highest[i] = max(highest[i], offer)
    for j in range(n_units):
        for i in range(max(0, j - window), min(n_units, j + window + 1)):
            at = window + i - j
            is_highest = scores[j, at] + availabilities[j, at] == highest[i]
            message = scores[j, at] - (second[i] if is_highest else highest[i])
            responsibilities[j, at] += (1 - damping) * (message - responsibilities[j, at])


@kernel
def update_availabilities(
    availabilities: Floats, responsibilities: Floats, cut_scores: Floats, damping: float
) -> None:
    """a(i, j): j's best segment with i in it, less its best without i or no segment at all."""
    n_units, window = len(responsibilities), responsibilities.shape[1] // 2
    # On j's left, the best way to start at or before i; on its right, to end at or after i.
    lefts, rights = np.zeros(2 * window + 1), np.zeros(2 * window + 1)
    messages = np.zeros(2 * window + 1)
    for j in range(n_units):
        r, shift = responsibilities[j], j - window
        first, last = max(0, -shift), min(2 * window, n_units - 1 - shift)
        lefts[first], rights[last] = cut_scores[first + shift], 0.0
        for at in range(first + 1, window + 1):
            lefts[at] = max(cut_scores[at + shift], lefts[at - 1] + r[at - 1])
        for at in range(last - 1, window - 1, -1):
            rights[at] = max(0.0, rights[at + 1] + r[at + 1])
        messages[window] = lefts[window] + rights[window]

        between, without = r[window] + rights[window], 0.0
        for at in range(window - 1, first - 1, -1):
            without = max(without, between + cut_scores[at + 1 + shift])
            messages[at] = lefts[at] + between - without
            between += r[at]
        between, without = r[window] + lefts[window], 0.0
        for at in range(window + 1, last + 1):
            without = max(without, between)
            messages[at] = rights[at] + between - without
            between += r[at]
        for at in range(first, last + 1):
            availabilities[j, at] += (1 - damping) * (messages[at] - availabilities[j, at])

"""Names for the array types. Kernels are compiled for exactly these, C-contiguous and writable."""

import math

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ids = NDArray[np.int32]
Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]
Floats = NDArray[np.float64]
Matrix = NDArray[np.float32]


def log_mean_exp(log_odds: Floats) -> float:
    """Subtract it to give the odds a mean of 1, so that they say where to cut, not how often."""
    return float(np.logaddexp.reduce(log_odds)) - math.log(len(log_odds)) if len(log_odds) else 0.0


def best_of_each(scores: Floats, edges: Ints) -> Ints:
    """The index of the first highest score between each pair of neighbouring `edges`."""
    highest = np.repeat(np.maximum.reduceat(scores, edges[:-1]), np.diff(edges))
    winners = np.flatnonzero(scores == highest)
    return winners[np.searchsorted(winners, edges[:-1])]

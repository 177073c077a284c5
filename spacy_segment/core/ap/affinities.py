"""From similarities to the affinities of units for exemplars, laid out as in `exact`.

The right half of a row comes with the unit's similarities to those after it. Each function makes
the affinities in their place, and returns the similarities' standard deviation.
"""

import numpy as np

from ..arrays import Matrix
from ..jit import kernel, summing_kernel


def plain_affinities(affinities: Matrix) -> float:
    """The similarities themselves."""
    means, deviation = _statistics(affinities)
    _mirror(affinities, np.zeros_like(means))
    return deviation


def neighbourhood_affinities(affinities: Matrix, spread: float) -> float:
    """Each unit's mean similarity to the units around the exemplar.

    One sentence shares too few words with another to stand for a segment alone. A neighbour at
    `spread` units counts 1/e. Similarities are centred, so that a unit which is like everything
    attracts nothing, and no unit is compared with itself.
    """
    means, deviation = _statistics(affinities)
    _mirror(affinities, means - np.float32(means.sum() / len(means) / 2))
    _blur(affinities, np.float32(np.exp(-1 / spread)))
    return deviation


@summing_kernel
def _statistics(affinities: Matrix) -> tuple[Matrix, float]:
    """Each unit's mean similarity within the window, and the standard deviation of them all."""
    n_units, window = len(affinities), affinities.shape[1] // 2
    sums, squares = np.zeros(window, dtype=np.float64), np.zeros(window, dtype=np.float64)
    means = np.zeros(n_units, dtype=np.float32)
    n_pairs = 0
    for unit in range(n_units):
        row, later = affinities[unit, window + 1 :], means[unit + 1 : unit + 1 + window]
        own = np.float32(0)
        for d in range(len(later)):
            later[d] += row[d]
            sums[d] += row[d]
            squares[d] += row[d] * row[d]
            own += row[d]
        means[unit] = (means[unit] + own) / max(len(later) + min(unit, window), 1)
        n_pairs += len(later)
    total = square = 0.0
    for d in range(window):
        total, square = total + sums[d] / n_pairs, square + squares[d] / n_pairs
    return means, np.sqrt(max(square - total * total, 0.0))


@kernel
def _mirror(affinities: Matrix, baselines: Matrix) -> None:
    n_units, window = len(affinities), affinities.shape[1] // 2
    for unit in range(n_units):
        for d in range(1, min(window, n_units - 1 - unit) + 1):
            value = affinities[unit, window + d] - baselines[unit] - baselines[unit + d]
            affinities[unit, window + d] = affinities[unit + d, window - d] = value


@kernel
def _blur(affinities: Matrix, decay: np.float32) -> None:
    """In place, over exemplars: a decaying mean forwards and then backwards is a two-sided one."""
    n_units, size = affinities.shape
    keep = np.float32(1) - decay
    for j in range(n_units):
        row, above = affinities[j], affinities[max(j - 1, 0), 1:]
        carried = decay if j else np.float32(0)
        for at in range(size - 1):
            row[at] = keep * row[at] + carried * above[at]
        row[size - 1] *= keep
    for j in range(n_units - 1, -1, -1):
        row, below = affinities[j, 1:], affinities[min(j + 1, n_units - 1)]
        carried = decay if j < n_units - 1 else np.float32(0)
        for at in range(size - 1):
            row[at] = keep * row[at] + carried * below[at]
        affinities[j, 0] *= keep

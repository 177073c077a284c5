"""How much the terms of a segment say about it: mutual information, plain or smoothed.

Both functions score every segment of up to `width` units, as a band `[start, length - 1]`.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel
from .bags import Bags

# A frequent term gets more of the prior, so that its return is less of a surprise.
_PRIOR_POWER = 0.6


def smoothed_band(bags: Bags, width: int, smoothing: float) -> Matrix:
    """The Dirichlet-multinomial log evidence, with a mean prior of `smoothing` a term.

    A term counts once in a unit: repeating it there is no evidence about the next unit.
    """
    totals = np.bincount(bags.terms, minlength=1)
    mass = smoothing * max(int(np.count_nonzero(totals)), 1)
    priors = np.float_power(totals, _PRIOR_POWER)
    priors *= mass / max(priors.sum(), 1)
    longest = min(len(bags.terms), width * int((bags.offsets[1:] - bags.offsets[:-1]).max()))
    size_costs = np.log1p(np.maximum(np.arange(-1, longest), 0) / mass).cumsum()
    firsts, gains = np.empty(len(totals), np.int64), np.zeros(len(totals) + len(bags.terms))
    _smoothed_gains(totals, priors, firsts, gains)
    return _band(bags._replace(counts=np.ones(len(bags.terms))), firsts, gains, size_costs, width)


@kernel
def _smoothed_gains(totals: Ints, priors: Floats, firsts: Ints, gains: Floats) -> None:
    """For each term, from `firsts[term]`: the log evidence of each count up to its total."""
    row = 0
    for term in range(len(totals)):
        firsts[term] = row
        for count in range(2, totals[term] + 1):
            gains[row + count] = gains[row + count - 1] + math.log1p((count - 1) / priors[term])
        row += totals[term] + 1


def plain_band(bags: Bags, width: int, weights: Floats) -> Matrix:
    """Each segment's part of the weighted mutual information, up to a constant and a factor."""
    totals = np.bincount(bags.terms, bags.counts, minlength=len(weights)).astype(np.int64)
    # A row for each count, from 0 to its total, of each term.
    firsts = np.cumsum(totals + 1) - totals - 1
    owners = np.repeat(np.arange(len(totals)), totals + 1)
    seen = np.arange(len(owners)) - firsts[owners]
    # Against the whole document's frequencies, which keeps the numbers small enough for float32.
    shares = np.maximum(totals, 1) / max(weights @ totals, 1e-12)
    gains = weights[owners] * seen * np.log(np.maximum(seen, 1) / shares[owners])
    band = _band(bags, firsts, gains, np.zeros(len(bags.terms) + 1), width)
    sizes = np.append(0, np.cumsum(weights[bags.terms] * bags.counts))[bags.offsets]
    for length in range(1, min(width, len(band)) + 1):
        size = sizes[length:] - sizes[:-length]
        band[: len(size), length - 1] -= size * np.log(np.maximum(size, 1e-12))
    return band


def _band(bags: Bags, firsts: Ints, gains: Floats, size_costs: Floats, width: int) -> Matrix:
    band = np.zeros((len(bags.offsets) - 1, width), dtype=np.float32)
    _fill_band(*bags, firsts, gains, size_costs, band, np.zeros(len(band)), np.zeros(width))
    return band


@kernel
def _fill_band(
    offsets: Ints,
    units: Ints,
    terms: Ints,
    counts: Floats,
    following: Ints,
    firsts: Ints,
    gains: Floats,
    size_costs: Floats,
    band: Matrix,
    totals: Floats,
    changes: Floats,
) -> None:
    """The sum of `gains[firsts[term] + count]` over a segment's terms, less its size's cost.

    Each row is the next row with one more unit in front, so only that unit's terms are followed:
    O(N x width), plus one step for each pair of nearby units that share a term. `totals`, by
    last unit, and `changes`, by length, are zeros to work in.
    """
    n_units, width = band.shape
    for start in range(n_units - 1, -1, -1):
        for entry in range(offsets[start], offsets[start + 1]):
            added, row, before, other = int(counts[entry]), firsts[terms[entry]], 0.0, entry
            while other >= 0 and units[other] - start < width:
                if other != entry:
                    row += int(counts[other])
                gain = gains[row + added] - gains[row]
                changes[units[other] - start] += gain - before
                before, other = gain, following[other]
        change = 0.0
        for i in range(min(width, n_units - start)):
            change += changes[i]
            changes[i] = 0.0
            totals[start + i] += change
            band[start, i] = totals[start + i] - size_costs[offsets[start + i + 1] - offsets[start]]

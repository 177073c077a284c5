"""How much the terms of a segment say about it: mutual information, plain or smoothed.

Both functions score every segment of up to `width` units, as a band `[start, length - 1]`.
"""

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
    # Terms with equal totals have equal priors, so they share their rows.
    distinct = np.bincount(totals).nonzero()[0]
    firsts, owners, seen = _count_tables(distinct)
    priors = mass / max((totals**_PRIOR_POWER).sum(), 1) * np.maximum(distinct, 1) ** _PRIOR_POWER
    gains = np.log1p(np.maximum(seen - 1, 0) / priors[owners]).cumsum()
    longest = min(len(bags.terms), width * int(np.diff(bags.offsets).max()))
    size_costs = np.log1p(np.maximum(np.arange(-1, longest), 0) / mass).cumsum()
    present = bags._replace(counts=np.ones(len(bags.terms)))
    return _band(*present, firsts[distinct.searchsorted(totals)], gains, size_costs, width)


def plain_band(bags: Bags, width: int, weights: Floats) -> Matrix:
    """Each segment's part of the weighted mutual information, up to a constant and a factor."""
    totals = np.bincount(bags.terms, bags.counts, minlength=len(weights)).astype(np.int64)
    firsts, owners, seen = _count_tables(totals)
    # Against the whole document's frequencies, which keeps the numbers small enough for float32.
    shares = np.maximum(totals, 1) / max(weights @ totals, 1e-12)
    gains = weights[owners] * seen * np.log(np.maximum(seen, 1) / shares[owners])
    band = _band(*bags, firsts, gains, np.zeros(len(bags.terms) + 1), width)
    sizes = np.append(0, np.cumsum(weights[bags.terms] * bags.counts))[bags.offsets]
    for length in range(1, min(width, len(band)) + 1):
        size = sizes[length:] - sizes[:-length]
        band[: len(size), length - 1] -= size * np.log(np.maximum(size, 1e-12))
    return band


def _count_tables(totals: Ints) -> tuple[Ints, Ints, Ints]:
    """A row for each count from 0 to its total of each term: first rows, terms and counts."""
    firsts = np.cumsum(totals + 1) - totals - 1
    owners = np.repeat(np.arange(len(totals)), totals + 1)
    return firsts, owners, np.arange(len(owners)) - firsts[owners]


@kernel
def _band(
    offsets: Ints,
    units: Ints,
    terms: Ints,
    counts: Floats,
    following: Ints,
    firsts: Ints,
    gains: Floats,
    size_costs: Floats,
    width: int,
) -> Matrix:
    """The sum of `gains[firsts[term] + count]` over a segment's terms, less its size's cost.

    Each row is the next row with one more unit in front, so only that unit's terms are followed:
    O(N x width), plus one step for each pair of nearby units that share a term.
    """
    n_units = len(offsets) - 1
    band = np.zeros((n_units, width), dtype=np.float32)
    totals = np.zeros(n_units, dtype=np.float64)  # by last unit, for the current start
    changes = np.zeros(width, dtype=np.float64)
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
    return band

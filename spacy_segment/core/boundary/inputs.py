"""The inputs of the learned boundary model: statistics of the document around each unit's start."""

import numpy as np

from ..arrays import Floats, Ints, Keys, Matrix
from ..jit import kernel
from ..partition.problem import SIGNALS, Signals
from .model import Evidence
from .posterior import WIDTH

# A link joins two successive uses of a term. These are the longest of each scale, in units.
_LINK_LENGTHS = np.array([1, 3, 8, 24, 72, 1 << 30])
# The sizes of the two blocks that are compared across a place, in units.
_BLOCK_SIZES = np.array([1, 2, 4, 8, 16, 32, 64])
N_INPUTS = 3 * len(_LINK_LENGTHS) + len(_BLOCK_SIZES) + len(SIGNALS) + 12
_MIX = np.uint64(0x9E3779B97F4A7C15)


def network_inputs(evidence: Evidence, signals: Signals) -> Matrix:
    """N x N_INPUTS, from the evidence of the hand-set model. None depends on the language."""
    offsets, units, _, values, following = evidence.vectors
    n_units = len(offsets) - 1
    inputs = np.zeros((N_INPUTS, n_units), dtype=np.float32)
    links, splits, given, rest = np.split(
        inputs, np.cumsum([3 * len(_LINK_LENGTHS), len(_BLOCK_SIZES), len(SIGNALS)])
    )
    _links(links, units, values, following, _LINK_LENGTHS)
    _splits(splits, evidence.segment_scores(min(n_units, WIDTH)), _BLOCK_SIZES)
    given[:] = signals.values.T
    length, paragraph, speaker = given[:3].mean(axis=1)
    given[0] -= length
    places = np.arange(n_units)
    rest[0] = evidence.cut_scores[:-1]
    rest[1] = np.log1p(np.diff(offsets)) - np.log1p(offsets[-1] / n_units)
    rest[2] = 2 / (1 + places / 2)
    rest[3] = rest[2, ::-1]
    rest[4] = 1 / (1 + places * (10 / evidence.n_units))
    rest[5] = rest[4, ::-1]
    rest[6:] = np.array(
        [
            np.log(evidence.n_units / 100),
            length - 3,
            np.sqrt(paragraph),
            np.sqrt(speaker),
            signals.words.any(),
            np.log1p(offsets[-1] / n_units) - 2,
        ]
    )[:, None]
    return np.ascontiguousarray(inputs.T)


@kernel
def _links(rows: Matrix, units: Ints, values: Floats, following: Ints, lengths: Ints) -> None:
    """For each scale: the links that cross a unit's start, that leave it, and that arrive at it."""
    n_scales, n_units = len(lengths), rows.shape[1]
    for entry in range(len(units)):
        other = following[entry]
        if other >= 0:
            first, last = units[entry], units[other]
            for scale in range(n_scales):
                if last - first <= lengths[scale]:
                    rows[scale, first + 1] += values[entry] * values[other]
                    if last + 1 < n_units:
                        rows[scale, last + 1] -= values[entry] * values[other]
                    rows[n_scales + scale, first] += values[entry] ** 2
                    rows[2 * n_scales + scale, last] += values[other] ** 2
    for row in range(len(rows)):
        running = mean = 0.0
        for unit in range(n_units):
            running = running + rows[row, unit] if row < n_scales else rows[row, unit]
            rows[row, unit] = np.sqrt(max(running, 0.0))
            mean += rows[row, unit] / n_units
        for unit in range(n_units):
            rows[row, unit] = min((rows[row, unit] - mean) / (0.5 * mean + 0.1), 4.0)


@kernel
def _splits(rows: Matrix, band: Matrix, sizes: Ints) -> None:
    """For each size: how much better the blocks on both sides score apart than as one segment."""
    n_units = len(band)
    for row in range(len(sizes)):
        mean = square = 0.0
        for unit in range(1, n_units):
            left, right = min(sizes[row], unit), min(sizes[row], n_units - unit)
            gain = band[unit - left, left - 1] + band[unit, right - 1]
            gain -= band[unit - left, left + right - 1]
            rows[row, unit] = gain
            mean += gain / (n_units - 1)
            square += gain * gain / (n_units - 1)
        deviation = np.sqrt(max(square - mean * mean, 0.0)) + 0.2
        for unit in range(1, n_units):
            rows[row, unit] = min(max((rows[row, unit] - mean) / deviation, -4.0), 4.0)


def word_keys(words: Keys) -> Keys:
    """For each unit: its opening words and pairs, and its first word, first pair and last word."""
    opening = words[:, :-1]
    pairs = np.where(opening[:, 1:], opening[:, :-1] * _MIX + opening[:, 1:], 0)
    placed = np.column_stack([words[:, 0], pairs[:, 0], words[:, -1]])
    return np.column_stack([opening, pairs, placed * (_MIX + np.arange(2, 8, 2, dtype=np.uint64))])

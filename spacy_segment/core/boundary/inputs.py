"""What the boundary model observes of a document, before any learned weight is applied."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel
from ..partition.problem import SIGNALS, Problem
from ..text.bags import Bags, bags_of
from ..text.information import smoothed_band
from ..text.similarity import add_agreement, centred, embedding_band, tf_idf
from .context import context_slots
from .network import Inputs

# A longer document gets longer segments, up to this many terms. Past it, it gets more of them.
_FULL_SIZE = 7000
# Words are not independent draws, so their evidence is tempered, more in a longer document.
_TEMPERATURE, _TEMPERATURE_POWER = 5.2, 0.38
# The weight of embeddings at 100 units, its fall with their number, and the fewest that count.
_AGREEMENT, _AGREEMENT_POWER, _AGREEMENT_UNITS = 4.2, 0.6, 30
# Keeps a pair of similar units from passing for a segment.
_AGREEMENT_SLACK = 3.0

# A link joins two successive uses of a term. These are the longest of each scale, in units.
_LINK_LENGTHS = np.array([1, 3, 8, 24, 72, 1 << 30])
# The sizes of the two blocks that are compared across a place, in units.
_BLOCK_SIZES = np.array([1, 2, 4, 8, 16, 32, 64])
_N_LINKS = 3 * len(_LINK_LENGTHS) + 2
_N_UNIT_INPUTS = _N_LINKS + len(_BLOCK_SIZES) + len(SIGNALS) + 6
N_INPUTS = _N_UNIT_INPUTS + 11


class Observations(NamedTuple):
    inputs: Inputs
    band: Matrix  # the lexical score of each segment, [start, length - 1]
    share: float  # of the document that a full-sized part makes; at most 1
    vectors: Bags  # the units' tf-idf vectors


def observe(problem: Problem, width: int) -> Observations:
    """`width` is the longest segment to score, and at least 128 or the number of units."""
    bags = bags_of(problem)
    vectors, band = tf_idf(bags, problem.term_weights), lexical_band(problem, bags, width)
    size, share = _size(problem, bags)
    values = _unit_inputs(problem, vectors, band, share, size)
    return Observations(Inputs(values, context_slots(problem.signals)), band, share, vectors)


def _size(problem: Problem, bags: Bags) -> tuple[float, float]:
    """The document's size in terms, and the share of it that a full-sized part makes."""
    size = max(len(bags.terms) / problem.redundancy, 1)
    return size, min(_FULL_SIZE / size, 1.0)


def lexical_band(problem: Problem, bags: Bags, width: int) -> Matrix:
    """The smoothed mutual information of terms, mixed with the agreement of any embeddings."""
    size, share = _size(problem, bags)
    size, n_units = share * size, share * problem.n_units
    band, mixed = smoothed_band(bags, width, problem.smoothing), problem.embedding_weight
    band *= (1 - mixed) * (size / 1000) ** -_TEMPERATURE_POWER / _TEMPERATURE / problem.redundancy
    if problem.embeddings is not None:
        weight = _AGREEMENT * (max(n_units, _AGREEMENT_UNITS) / 100) ** -_AGREEMENT_POWER
        cosines = embedding_band(centred(problem.embeddings), width)
        add_agreement(band, cosines, mixed * weight, _AGREEMENT_SLACK)
    return band


def _unit_inputs(
    problem: Problem, vectors: Bags, band: Matrix, share: float, size: float
) -> Matrix:
    """N x N_INPUTS, each of a size near 1. None depends on the language."""
    n_units, signals = problem.n_units, problem.signals
    inputs = np.zeros((n_units, N_INPUTS))
    _links(inputs, *vectors[1:], np.zeros((2, problem.n_terms)), _LINK_LENGTHS)
    splits = _splits(inputs, _N_LINKS, band, _BLOCK_SIZES)
    given = _N_LINKS + len(_BLOCK_SIZES)
    inputs[:, given : given + len(SIGNALS)] = signals.values
    length = _places(inputs, given + len(SIGNALS), signals.bounds, vectors.offsets, share)
    n_paragraphs, n_turns = signals.values[:, :2].sum(axis=0).tolist()
    n_words = max(int(signals.bounds[-1] - signals.bounds[0]), 1)
    n_first_uses = np.count_nonzero(vectors.following < 0)
    inputs[:, _N_UNIT_INPUTS:] = (
        math.log(share * n_units / 100),
        math.log(share * size / 1000),
        length - 3,
        2 * math.sqrt(n_paragraphs / n_units),
        2 * math.sqrt(n_turns / n_units),
        math.log1p(share * n_paragraphs) / 2,
        math.log1p(share * n_turns) / 2,
        5 * size / n_words - 2,
        4 * n_first_uses / max(len(vectors.terms), 1) - 2,
        problem.redundancy - 1,
        math.log(splits),
    )
    return inputs.astype(np.float32)


@kernel
def _links(
    inputs: Floats,
    units: Ints,
    terms: Ints,
    values: Floats,
    following: Ints,
    sums: Floats,
    lengths: Ints,
) -> None:
    """For each scale, the links that cross a unit's start, that leave it and that arrive at it.

    Then the unit's similarity to all others, and to the first. O(entries x scales).
    """
    n_scales, n_units = len(lengths), len(inputs)
    for entry in range(len(units)):
        sums[0, terms[entry]] += values[entry]
        sums[1, terms[entry]] += values[entry] * (units[entry] == 0)
    for entry in range(len(units)):
        first, value, other = units[entry], values[entry], following[entry]
        inputs[first, 3 * n_scales] += value * (sums[0, terms[entry]] - value) / n_units * 10
        inputs[first, 3 * n_scales + 1] += value * sums[1, terms[entry]]
        if other >= 0:
            last = units[other]
            for scale in range(n_scales):
                if last - first <= lengths[scale]:
                    inputs[first + 1, scale] += value * values[other]
                    if last + 1 < n_units:
                        inputs[last + 1, scale] -= value * values[other]
                    inputs[first, n_scales + scale] += value * value
                    inputs[last, 2 * n_scales + scale] += values[other] * values[other]
    for column in range(3 * n_scales + 2):
        running = mean = 0.0
        for unit in range(n_units):
            running = running * (column < n_scales) + inputs[unit, column]
            inputs[unit, column] = math.sqrt(max(running, 0.0))
            mean += inputs[unit, column] / n_units
        for unit in range(n_units):
            inputs[unit, column] = min((inputs[unit, column] - mean) / (0.5 * mean + 0.1), 4.0)


@kernel
def _splits(inputs: Floats, first_column: int, band: Matrix, sizes: Ints) -> float:
    """For each size: how much better the blocks on both sides score apart than as one segment.

    The gains are standardised. Returns their mean standard deviation.
    """
    n_units, deviations = len(band), 0.0
    for i in range(len(sizes)):
        column, mean, square = first_column + i, 0.0, 0.0
        for unit in range(1, n_units):
            left, right = min(sizes[i], unit), min(sizes[i], n_units - unit)
            gain = np.float64(band[unit - left, left - 1]) + band[unit, right - 1]
            gain -= band[unit - left, left + right - 1]
            inputs[unit, column] = gain
            mean += gain / (n_units - 1)
            square += gain * gain / (n_units - 1)
        deviation = math.sqrt(max(square - mean * mean, 0.0)) + 0.2
        deviations += deviation / len(sizes)
        for unit in range(1, n_units):
            inputs[unit, column] = min(max((inputs[unit, column] - mean) / deviation, -4.0), 4.0)
    return deviations


@kernel
def _places(inputs: Floats, column: int, bounds: Ints, offsets: Ints, share: float) -> float:
    """Each unit's length in words and terms, and how near the two ends are at two scales.

    Returns the mean log length in words.
    """
    n_units, mean = len(inputs), 0.0
    for unit in range(n_units):
        inputs[unit, column] = math.log(bounds[unit + 1] - bounds[unit] + 2)
        mean += inputs[unit, column] / n_units
    usual_terms, tenth = math.log1p(offsets[n_units] / n_units), share * n_units / 10
    for unit in range(n_units):
        inputs[unit, column] -= mean
        inputs[unit, column + 1] = math.log1p(offsets[unit + 1] - offsets[unit]) - usual_terms
        inputs[unit, column + 2] = 2 / (1 + unit / 2)
        inputs[unit, column + 3] = 2 / (1 + (n_units - 1 - unit) / 2)
        inputs[unit, column + 4] = 1 / (1 + unit / tenth)
        inputs[unit, column + 5] = 1 / (1 + (n_units - 1 - unit) / tenth)
    return mean

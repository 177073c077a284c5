"""Similarities of nearby units, as a band: `[i, d]` compares unit i with unit i + d + 1."""

import numpy as np
from thinc.api import NumpyOps

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel, summing_kernel
from ..partition.problem import Problem
from .bags import Bags, bags_of, make_bags

# The weights of a unit and the two after it in the smoothing of Kazantseva and Szpakowicz.
_SMOOTHING = np.exp(-1.45 * np.arange(3))
_BLOCK = 64  # units whose embeddings are compared in one product


def fill_similarities(band: Matrix, problem: Problem, vectors: Bags) -> None:
    """Into zeros: the square root of the tf-idf cosine, mixed with the cosine of the embeddings."""
    _add_cosines(band, vectors.units, vectors.counts, vectors.following)
    _mix_in_embeddings(np.sqrt(band, out=band), problem)


def fill_smoothed_cosines(band: Matrix, problem: Problem) -> None:
    """The paper's measure: each unit's counts take in a share of the next two units' counts."""
    bags = bags_of(problem)
    bags = bags._replace(counts=bags.counts * _idf(bags, problem.term_weights))
    receivers = (bags.units - np.arange(len(_SMOOTHING))[:, None]).ravel()
    order = np.argsort(receivers, kind="stable")[np.count_nonzero(receivers < 0) :]
    smoothed = make_bags(
        np.searchsorted(receivers[order], np.arange(problem.n_units + 1)),
        np.tile(bags.terms, len(_SMOOTHING))[order].astype(np.int32),
        problem.n_terms,
        np.outer(_SMOOTHING, bags.counts).ravel()[order],
    )
    vectors = _normalised(smoothed, smoothed.counts)
    _add_cosines(band, vectors.units, vectors.counts, vectors.following)
    _mix_in_embeddings(band, problem)


def tf_idf(bags: Bags, term_weights: Floats | None) -> Bags:
    """The bags as vectors of length 1. Without `term_weights`, each unit counts as a document."""
    return _normalised(bags, (1 + np.log(bags.counts)) * _idf(bags, term_weights))


def _idf(bags: Bags, term_weights: Floats | None) -> Floats:
    if term_weights is None:
        term_weights = np.log(len(bags.offsets) / (np.bincount(bags.terms) + 0.5))
    return term_weights[bags.terms]


def _normalised(bags: Bags, values: Floats) -> Bags:
    return bags._replace(counts=values / np.sqrt(np.bincount(bags.units, values**2))[bags.units])


def centred(embeddings: Matrix) -> Matrix:
    """Rows of length 1 without what the whole document shares. Zero rows stay zero."""
    is_known = embeddings.any(axis=1, keepdims=True)
    rows = (embeddings - embeddings.sum(axis=0) / np.float32(max(is_known.sum(), 1))) * is_known
    # The floor keeps the rounding noise between equal rows from being scaled up.
    return rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-2)[:, None]


def _mix_in_embeddings(band: Matrix, problem: Problem) -> None:
    if problem.embeddings is not None:
        # Dense cosines vary far more than sparse ones, and would outweigh a share of their own.
        share = problem.embedding_weight**2
        others = embedding_band(centred(problem.embeddings), band.shape[1])
        others *= share
        band *= 1 - share
        band += others


@kernel
def _add_cosines(band: Matrix, units: Ints, values: Floats, following: Ints) -> None:
    """One step for each pair of units within the band and each term that they share."""
    width = band.shape[1]
    for entry in range(len(units)):
        other = following[entry]
        while other >= 0 and units[other] - units[entry] <= width:
            band[units[entry], units[other] - units[entry] - 1] += values[entry] * values[other]
            other = following[other]


def embedding_band(rows: Matrix, width: int) -> Matrix:
    """O(N x width x dimensions). Thinc's product starts no threads, unlike NumPy's."""
    band = np.zeros((len(rows), width), dtype=np.float32)
    ops = NumpyOps()
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        products = np.zeros((len(block), len(block) + width + 1), dtype=np.float32)
        later = rows[first : first + len(block) + width]
        products[:, : len(later)] = ops.gemm(block, later, trans2=True)
        lines = np.arange(len(block))[:, None]
        band[first : first + _BLOCK] = products[lines, lines + np.arange(1, width + 1)]
    return band


@summing_kernel
def sum_directions(table: Matrix, rows: Ints, weights: Floats, offsets: Ints) -> Matrix:
    """For each unit, the weighted sum of its words' `rows`, each scaled to length 1."""
    sums = np.zeros((len(offsets) - 1, table.shape[1]), dtype=np.float32)
    for unit in range(len(sums)):
        for word in range(offsets[unit], offsets[unit + 1]):
            square = np.float32(0)
            for i in range(table.shape[1]):
                square += table[rows[word], i] * table[rows[word], i]
            if 0 < square < np.inf:
                scale = np.float32(weights[word] / np.sqrt(square))
                for i in range(table.shape[1]):
                    sums[unit, i] += scale * table[rows[word], i]
    return sums


@kernel
def add_agreement(band: Matrix, cosines: Matrix, weight: float, slack: float) -> None:
    """Add each segment's summed pairwise cosines, standardised, over its length plus `slack`."""
    n_units, width = band.shape
    n_pairs, total, square = 0, 0.0, 0.0
    for start in range(n_units):
        for value in cosines[start, : n_units - start - 1]:
            cosine = np.float64(value)
            n_pairs, total, square = n_pairs + 1, total + cosine, square + cosine * cosine
    mean = total / max(n_pairs, 1)
    weight /= np.sqrt(max(square / max(n_pairs, 1) - mean * mean, 0.0)) + 0.01
    sums = np.zeros(n_units, dtype=np.float64)  # by last unit, for the current start
    for start in range(n_units - 1, -1, -1):
        added = 0.0
        for i in range(1, min(width, n_units - start)):
            added += np.float64(cosines[start, i - 1]) - mean
            sums[start + i] += added
            band[start, i] += weight * sums[start + i] / (i + 1 + slack)

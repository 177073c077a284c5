"""Slow twins of the single-document kernels, written from the definitions alone."""

import math
from collections import Counter
from itertools import combinations, pairwise

import numpy as np


def partitions(n_units, n_segments=None):
    for n_cuts in range(n_units) if n_segments is None else [n_segments - 1]:
        for cuts in combinations(range(1, n_units), n_cuts):
            yield (0, *cuts, n_units)


def total(edges, segment_score, cut_scores):
    return sum(segment_score(start, end) + cut_scores[start] for start, end in pairwise(edges))


def best_total(n_units, segment_score, cut_scores, n_segments=None):
    return max(total(e, segment_score, cut_scores) for e in partitions(n_units, n_segments))


def limited(segment_score, least, most):
    return lambda a, b: segment_score(a, b) if least <= b - a <= most else -math.inf


def exemplar_scores(similarities, preferences, window, start, end):
    """The score of the segment under each exemplar that reaches all of it."""
    return {
        j: preferences[j] + sum(similarities[i, j] for i in range(start, end))
        for j in range(start, end)
        if j - start <= window and end - 1 - j <= window
    }


def banded(matrix, window):
    """`matrix[i, j]` at `[j, window + i - j]`."""
    band = np.zeros((len(matrix), 2 * window + 1))
    for (i, j), value in np.ndenumerate(matrix):
        if abs(i - j) <= window:
            band[j, window + i - j] = value
    return band


def responsibilities(similarities, availabilities, window):
    n = len(similarities)
    offers, result = similarities + availabilities, np.zeros((n, n))
    for i, j in np.ndindex(n, n):
        rivals = [offers[i, k] for k in range(n) if k != j and abs(i - k) <= window]
        result[i, j] = similarities[i, j] - max(rivals)
    return result


def availabilities(responsibilities, cut_scores, window):
    """Enumerates every segment that exemplar j could have."""
    n = len(responsibilities)
    result = np.zeros((n, n))
    for i, j in np.ndindex(n, n):
        inside, outside = [-math.inf], [0.0]
        for first in range(max(0, j - window), j + 1):
            for last in range(j, min(n, j + window + 1)):
                others = sum(responsibilities[k, j] for k in range(first, last + 1) if k != i)
                (inside if first <= i <= last else outside).append(others + cut_scores[first])
        result[i, j] = max(inside) - max(outside)
    return result


def cut_posterior(n_units, segment_score, cut_scores):
    weights = np.zeros(n_units + 1)
    for edges in partitions(n_units):
        weights[list(edges)] += math.exp(total(edges, segment_score, cut_scores))
    return weights / weights[0]


def dirichlet_evidence(units, priors):
    """The log probability of the units' distinct terms under one Dirichlet-multinomial."""
    counts, mass = Counter(term for unit in units for term in set(unit)), sum(priors.values())
    gain = sum(math.lgamma(priors[t] + n) - math.lgamma(priors[t]) for t, n in counts.items())
    return gain + math.lgamma(mass) - math.lgamma(mass + counts.total())


def term_segment_table(units, edges, n_terms):
    table = np.zeros((n_terms, len(edges) - 1))
    for segment, (start, end) in enumerate(pairwise(edges)):
        for unit in units[start:end]:
            for term in unit:
                table[term, segment] += 1
    return table


def mutual_information(table):
    joint = table / table.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return sum(p * math.log(p / q) for p, q in zip(joint.flat, independent.flat, strict=True) if p)


def cosines(rows):
    rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return rows @ rows.T


def upper_band(matrix, width):
    n = len(matrix)
    return np.array(
        [[matrix[i, j] if j < n else 0 for j in range(i + 1, i + 1 + width)] for i in range(n)]
    )

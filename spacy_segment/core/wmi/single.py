"""Cutting one document by mutual information, as in Sun et al. (2006)."""

import numpy as np

from ..arrays import Floats, Ints
from ..boundary.posterior import Posterior, decode_posterior
from ..partition.solver import band_step, best_partition
from ..text.bags import Bags, bags_of
from ..text.information import plain_band

_MAX_ROUNDS = 20


def maximise_information(
    posterior: Posterior, n_segments: int | None, *, weighted: bool
) -> tuple[Ints, None]:
    """MI, or WMI if `weighted`. Both gain from every cut, so the boundary model gives the count."""
    problem, width = posterior.problem, posterior.width
    n_segments = n_segments or len(decode_posterior(posterior, None)[0]) - 1
    bags = bags_of(problem)
    weights, edges = np.ones(problem.n_terms), np.zeros(0, dtype=np.int64)
    for _ in range(_MAX_ROUNDS):
        step = band_step(plain_band(bags, width, weights), problem.limits)
        previous, edges = edges, best_partition(step, problem.cut_scores, n_segments, width)
        if not weighted or np.array_equal(edges, previous):
            break
        weights = entropy_weights(bags, edges, problem.n_terms)
    return edges, None


def entropy_weights(bags: Bags, edges: Ints, n_terms: int) -> Floats:
    """1 for a term that keeps to one segment, down to 0 for the most evenly spread."""
    segments = np.searchsorted(edges, bags.units, side="right")
    cells, cell_of_entry = np.unique(segments * n_terms + bags.terms, return_inverse=True)
    terms = cells % max(n_terms, 1)
    shares = np.bincount(cell_of_entry, bags.counts) / np.bincount(bags.terms, bags.counts)[terms]
    entropies = np.bincount(terms, -shares * np.log(shares), minlength=n_terms)
    return 1 - entropies / max(entropies.max(initial=0), 1e-12)

"""Cutting one document by mutual information: smoothed, or plain as in Sun et al. (2006)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..boundary.survey import Survey
from ..partition.solver import band_step, best_partition
from ..text.bags import Bags
from ..text.information import plain_band

_MAX_ROUNDS = 20
# What a certain cut is worth, in nats, when the count is given.
_CERTAIN_CUT = 4.0


class SmoothedInformation:
    """The survey's own evidence."""

    def solve(self, survey: Survey, n_segments: int | None) -> tuple[Ints, None]:
        step = band_step(survey.band, survey.problem.limits)
        scores = survey.verdicts(n_segments, _CERTAIN_CUT) if n_segments else survey.verdicts()
        return best_partition(step, scores, n_segments, survey.width), None


@dataclass(frozen=True)
class PlainInformation:
    """MI, or WMI if `weighted`. Both gain from every cut, so the smoothed form gives the count."""

    weighted: bool

    def solve(self, survey: Survey, n_segments: int | None) -> tuple[Ints, None]:
        problem, width = survey.problem, survey.width
        n_segments = n_segments or len(SmoothedInformation().solve(survey, None)[0]) - 1
        weights, edges = np.ones(problem.n_terms), np.zeros(0, dtype=np.int64)
        for _ in range(_MAX_ROUNDS):
            step = band_step(plain_band(survey.bags, width, weights), problem.limits)
            previous, edges = edges, best_partition(step, problem.cut_scores, n_segments, width)
            if not self.weighted or np.array_equal(edges, previous):
                break
            weights = entropy_weights(survey.bags, edges, problem.n_terms)
        return edges, None


def entropy_weights(bags: Bags, edges: Ints, n_terms: int) -> Floats:
    """1 for a term that keeps to one segment, down to 0 for the most evenly spread."""
    segments = np.searchsorted(edges, bags.units, side="right")
    cells, cell_of_entry = np.unique(segments * n_terms + bags.terms, return_inverse=True)
    terms = cells % max(n_terms, 1)
    shares = np.bincount(cell_of_entry, bags.counts) / np.bincount(bags.terms, bags.counts)[terms]
    entropies = np.bincount(terms, -shares * np.log(shares), minlength=n_terms)
    return 1 - entropies / max(entropies.max(initial=0), 1e-12)

"""Inference: from a boundary model's evidence to the probability of each cut."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..partition.problem import Problem
from ..partition.solver import band_step, best_partition
from .forward_backward import marginals, peaks, posterior_near
from .model import WIDTH, Evidence, marginals_with_count

# A cut is nearby within this share of the expected length of a segment.
_RADIUS = 0.25
# The same for the strength of a cut, and the line from those log odds to those of a right cut.
_STRENGTH_RADIUS, _STRENGTH_SLOPE, _STRENGTH_BIAS = 0.1, 0.42, -0.1
# The shape of the gamma prior around a target length. At 3, half or twice it costs under one nat.
_TARGET_SHAPE = 3.0
# The gain of a certain cut in nats, without and with a count. Without one, the posterior decides
# and the score of a single segmentation only settles close cuts.
_CERTAIN_CUT, _CERTAIN_CUT_WITH_COUNT = 100.0, 16.0


class Posterior:
    """The distribution over segmentations, with segments of up to `width` units.

    Nothing is computed until it is asked for.
    """

    def __init__(self, problem: Problem, evidence: Evidence, width: int | None = None) -> None:
        self.problem = problem
        self.evidence = evidence
        self.width = width or min(problem.limits.longest(), WIDTH)
        self.cut_scores = problem.cut_scores + evidence.cut_scores

    @cached_property
    def segment_scores(self) -> Matrix:
        """The band [start, length - 1]."""
        band = self.evidence.segment_scores(self.width)
        if (offsets := self.problem.target_offsets) is not None:
            offsets = np.pad(offsets, (0, band.shape[1]), mode="edge").astype(np.float32)
            windows = np.lib.stride_tricks.sliding_window_view(offsets, band.shape[1] + 1)
            sizes = np.maximum(windows[: len(band), 1:] - windows[: len(band), :1], 1e-3)
            band = band + _TARGET_SHAPE * (np.log(sizes) - sizes + 1)
        return band

    @cached_property
    def marginals(self) -> Floats:
        """The probability of a cut at exactly each place, when no count is given."""
        scores = self.cut_scores - self.evidence.penalty
        return marginals(self.segment_scores, scores, self.problem.limits).cuts

    def strengths(self, edges: Ints) -> Floats:
        """The probability of a cut at or near each segment's start, whatever count was asked."""
        near = posterior_near(self.marginals, _STRENGTH_RADIUS * self._mean_length(), edges)
        odds = math.exp(_STRENGTH_BIAS) * near**_STRENGTH_SLOPE
        return odds / (odds + (1 - near) ** _STRENGTH_SLOPE)

    def gains(self, n_segments: int | None) -> Floats:
        """Cut scores for a solver, which favour the places that are probable.

        Without a count, an improbable cut loses, which sets the count.
        """
        scores = self.cut_scores - self.evidence.penalty
        if n_segments is None:
            nearby = peaks(self.marginals, _RADIUS * self._mean_length())
            return scores + _CERTAIN_CUT * (nearby - self.evidence.threshold)
        # The prior leaves the count open. Given one, lengths near the mean are more often right.
        band = self.segment_scores + np.log(
            np.arange(1, self.segment_scores.shape[1] + 1), dtype="f"
        )
        length = self.problem.n_units / n_segments
        given, _ = marginals_with_count(
            band, scores - math.log(length), n_segments, self.problem.limits
        )
        return scores + _CERTAIN_CUT_WITH_COUNT * peaks(given.cuts, _RADIUS * length)

    def _mean_length(self) -> float:
        return self.problem.n_units / (self.marginals.sum() - 1)


def decode_posterior(posterior: Posterior, n_segments: int | None) -> tuple[Ints, None]:
    """The method that follows the boundary model alone."""
    gains = posterior.gains(n_segments)
    step = band_step(posterior.segment_scores, posterior.problem.limits)
    return best_partition(step, gains, n_segments, posterior.width), None

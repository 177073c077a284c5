"""Inference: from a boundary model's evidence to the probability of each cut."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..partition.limits import VIOLATION
from ..partition.problem import Problem
from ..partition.solver import band_step, best_partition
from .forward_backward import cut_posterior, peaks, posterior_near
from .model import Evidence

# The longest segment that is considered, in units, unless the count or limits need more.
WIDTH = 256
# The length prior is neutral at this count.
_USUAL_COUNT = 6
# Rounds of moving the penalty towards one under which a given count is the expected one.
_PENALTY_ROUNDS = 4
# The shape of the gamma prior around a target length. At 3, half or twice it costs under one nat.
_TARGET_SHAPE = 3.0
# What a certain cut is worth in nats, without and with a count. Without one, the posterior decides
# and the score of a single segmentation only breaks ties.
CERTAIN_CUT = 500.0
_CERTAIN_CUT_WITH_COUNT = 4.0


class Posterior:
    """The distribution over segmentations, with segments of up to `width` units.

    Nothing is computed until it is asked for.
    """

    def __init__(self, problem: Problem, evidence: Evidence, width: int | None = None) -> None:
        self.problem = problem
        self.evidence = evidence
        self.width = width or min(problem.limits.longest(), WIDTH)
        self.cut_scores = problem.cut_scores + problem.tuning.trust * evidence.cut_scores
        self.penalty = evidence.penalty + problem.tuning.penalty

    @cached_property
    def segment_scores(self) -> Matrix:
        """The band [start, length - 1]."""
        band, trust = self.evidence.segment_scores(self.width), self.problem.tuning.trust
        if trust != 1:
            band = band * np.float32(trust)
        if (extent := self.problem.extent) is not None:
            extent = np.pad(extent, (0, self.width), mode="edge").astype(np.float32)
            windows = np.lib.stride_tricks.sliding_window_view(extent, self.width + 1)[: len(band)]
            sizes = np.maximum(windows[:, 1:] - windows[:, :1], np.float32(1e-3))
            band = band + np.float32(_TARGET_SHAPE) * (np.log(sizes) - sizes + 1)
        return band

    @cached_property
    def marginals(self) -> Floats:
        """The probability of a cut at exactly each place, when no count is given."""
        log_lengths = np.log(np.arange(1, self.width + 1) * (_USUAL_COUNT / self.evidence.n_units))
        power = self.problem.tuning.regularity - self.evidence.decoding.length_power
        return self.marginals_under(self.penalty, power * log_lengths)

    def marginals_under(self, penalty: float, length_scores: Floats | None = None) -> Floats:
        limits = self.problem.limits
        return cut_posterior(
            self.segment_scores,
            np.zeros(self.width) if length_scores is None else length_scores,
            self.cut_scores - penalty,
            limits.earliest,
            limits.latest,
            VIOLATION,
        )

    def strengths(self, edges: Ints) -> Floats:
        """The probability of a cut at or near each segment's start, whatever count was asked."""
        d = self.evidence.decoding
        radius = d.strength_radius * self.problem.n_units / self.marginals[1:].sum()
        near = posterior_near(self.marginals, radius, edges)
        odds = np.exp(d.strength_bias) * near**d.strength_slope
        return odds / (odds + (1 - near) ** d.strength_slope)

    def gains(self, n_segments: int | None, worth: float) -> Floats:
        """Cut scores for a solver, which favour the places that are probable.

        A certain cut gains `worth`. Without a count, an improbable one loses, which sets the count.
        """
        if n_segments is None:
            nearby = peaks(self.marginals, self._radius(self.marginals[1:].sum()))
            margins = nearby - self.evidence.decoding.threshold - self.problem.tuning.threshold
            return self.cut_scores - self.penalty + worth * margins
        penalty = self.penalty
        for _ in range(_PENALTY_ROUNDS):
            marginals = self.marginals_under(penalty)
            penalty += np.clip(2.5 * np.log(marginals[1:].sum() / n_segments), -4, 4)
        return self.cut_scores + worth * peaks(marginals, self._radius(n_segments))

    def _radius(self, n_segments: float) -> float:
        return self.evidence.decoding.radius * self.problem.n_units / n_segments


def decode_posterior(posterior: Posterior, n_segments: int | None) -> tuple[Ints, None]:
    """The method that follows the boundary model alone."""
    gains = posterior.gains(n_segments, _CERTAIN_CUT_WITH_COUNT if n_segments else CERTAIN_CUT)
    step = band_step(posterior.segment_scores, posterior.problem.limits)
    return best_partition(step, gains, n_segments, posterior.width), None

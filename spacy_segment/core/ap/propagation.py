"""Cutting one document by affinity propagation: every segment gathers around an exemplar."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..boundary.survey import Survey
from ..partition.limits import VIOLATION
from ..partition.problem import MAX_CELLS
from ..partition.solver import best_partition, search_charge
from ..text.similarity import smoothed_cosine_band
from .affinities import neighbourhood_affinities, plain_affinities
from .exact import best_exemplars, exemplar_step
from .messages import pass_messages

_WINDOW = 128
# Units x (2 x window + 1). Messages take seven times the memory of a band, and many passes.
MAX_MESSAGE_CELLS = 10_000_000
# An exemplar's neighbourhood, in units, is the square root of their number times this.
_SPREAD = 0.2
# The nats that one standard deviation of similarity is worth, and the least deviation.
_WORTH = 0.7
_LEAST_DEVIATION = 0.01
# What a cut that the survey is certain of is worth, in nats, without and with a count.
_CERTAIN_CUT = 100.0
_CERTAIN_CUT_WITH_COUNT = 16.0
# Holds the read-out to the exemplars that the messages chose, unless a limit forbids it.
_CHOSEN = 2000.0


@dataclass(frozen=True)
class AffinityPropagation:
    """With the problem's own preferences, these decide the count. Otherwise the survey does."""

    solver: str
    similarity: str
    window: int | None
    damping: float
    max_iterations: int

    def solve(self, survey: Survey, n_segments: int | None) -> tuple[Ints, Ints | None]:
        problem = survey.problem
        cut_scores = problem.cut_scores
        if problem.preferences is None:
            worth = _CERTAIN_CUT_WITH_COUNT if n_segments else _CERTAIN_CUT
            cut_scores = survey.verdicts(n_segments, worth)
        affinities, preferences = self._scores(survey, n_segments)
        step = exemplar_step(affinities, preferences, problem.limits)
        if self.solver == "messages":
            charge = 0.0 if n_segments is None else search_charge(n_segments, step, cut_scores)[2]
            votes = self._vote(affinities, preferences - charge, cut_scores)
            step = exemplar_step(affinities, preferences + votes, problem.limits)
        edges = best_partition(step, cut_scores, n_segments, affinities.shape[1])
        # The centre of a neighbourhood is a place, and not yet the best sentence to quote.
        if problem.preferences is None and self.similarity == "neighbourhood":
            return edges, None
        return edges, best_exemplars(affinities, preferences, edges)

    def _vote(self, affinities: Matrix, preferences: Floats, cut_scores: Floats) -> Floats:
        chosen, converged = pass_messages(
            affinities, preferences, cut_scores, self.damping, self.max_iterations
        )
        if not converged:
            warnings.warn(
                f"Message passing did not converge in {self.max_iterations} iterations, so the "
                "segments may not be the best. Raise `max_iterations` or `damping`, or set "
                "`solver` to 'exact'.",
                RuntimeWarning,
                stacklevel=1,
            )
        return np.where(chosen, _CHOSEN, -_CHOSEN) * chosen.any()

    def _scores(self, survey: Survey, n_segments: int | None) -> tuple[Matrix, Floats]:
        """Affinities and preferences in nats, like the cut scores."""
        problem, window = survey.problem, self._window(survey, n_segments)
        if self.similarity == "cosine":
            affinities, deviation = plain_affinities(smoothed_cosine_band(problem, window))
        else:
            spread = _SPREAD * np.sqrt(survey.scale.n_units)
            affinities, deviation = neighbourhood_affinities(survey.similarities(window), spread)
        scale = _WORTH / max(deviation, _LEAST_DEVIATION)
        affinities *= scale
        if problem.preferences is None:
            return affinities, np.zeros(problem.n_units)
        # No preference may outweigh a limit.
        most = VIOLATION / 10 / scale
        return affinities, np.clip(problem.preferences, -most, most) * scale

    def _window(self, survey: Survey, n_segments: int | None) -> int:
        """The window asked for, unless the count or the limits need a wider one."""
        problem = survey.problem
        window = min(survey.width, max(_WINDOW, survey.width // 2))
        if self.window is not None:
            window = self.window
            while not problem.fits(2 * window + 1, n_segments):
                window *= 2
        window = min(window, problem.n_units - 1)
        most = MAX_MESSAGE_CELLS if self.solver == "messages" else MAX_CELLS
        if problem.n_units * (2 * window + 1) > most:
            raise ValueError(
                f"{problem.n_units:,} units with a window of {window:,} need more than the "
                f"{most:,} similarities that the solver {self.solver!r} may hold. Lower `window`, "
                "use paragraphs as units, or split the document."
            )
        return window

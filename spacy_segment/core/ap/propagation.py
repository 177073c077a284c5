"""Cutting one document by affinity propagation: every segment gathers around an exemplar."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..boundary.posterior import Posterior
from ..partition.limits import DECISIVE, VIOLATION
from ..partition.problem import MAX_CELLS
from ..partition.solver import best_partition, search_penalty
from ..text.similarity import fill_similarities, fill_smoothed_cosines
from .affinities import neighbourhood_affinities, plain_affinities
from .exact import best_exemplars, exemplar_step
from .messages import pass_messages

# Units x (2 x window + 1). Messages take seven times the memory of a band, and many passes.
MAX_MESSAGE_CELLS = 10_000_000
_WINDOW = 128
# An exemplar's neighbourhood is the root of the number of units times this.
_SPREAD = 0.2
# The weight in nats of one standard deviation of similarity, and the least deviation.
_SIMILARITY_WEIGHT, _LEAST_DEVIATION = 0.7, 0.01


@dataclass(frozen=True)
class AffinityPropagation:
    """The settings of two methods, `pure` and `guided`."""

    solver: str
    similarity: str
    window: int | None
    damping: float
    max_iterations: int

    def pure(self, posterior: Posterior, n_segments: int | None) -> tuple[Ints, Ints]:
        """The paper's objective. The preferences set the count, and the posterior is not used."""
        problem = posterior.problem
        affinities, scale = self._affinities(posterior, n_segments)
        # No preference may outweigh a limit.
        most = VIOLATION / 10 / scale
        preferences = np.clip(np.asarray(problem.preferences), -most, most) * scale
        edges = self._solve(posterior, affinities, preferences, problem.cut_scores, n_segments)
        return edges, best_exemplars(affinities, preferences, edges)

    def guided(self, posterior: Posterior, n_segments: int | None) -> tuple[Ints, Ints | None]:
        """The posterior sets the count and the clear cuts, and affinities settle the close ones."""
        gains = posterior.gains(n_segments)
        affinities, _ = self._affinities(posterior, n_segments)
        preferences = np.zeros(len(affinities))
        edges = self._solve(posterior, affinities, preferences, gains, n_segments)
        # The centre of a neighbourhood is a place, and not yet the best sentence to quote.
        if self.similarity == "neighbourhood":
            return edges, None
        return edges, best_exemplars(affinities, preferences, edges)

    def _solve(
        self,
        posterior: Posterior,
        affinities: Matrix,
        preferences: Floats,
        cut_scores: Floats,
        n_segments: int | None,
    ) -> Ints:
        limits = posterior.problem.limits
        step = exemplar_step(affinities, preferences, limits)
        if self.solver == "messages":
            penalty = 0.0 if n_segments is None else search_penalty(n_segments, step, cut_scores)[2]
            votes = self._vote(affinities, preferences - penalty, cut_scores)
            step = exemplar_step(affinities, preferences + votes, limits)
        return best_partition(step, cut_scores, n_segments, affinities.shape[1])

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
        return np.where(chosen, DECISIVE, -DECISIVE) * chosen.any()

    def _affinities(self, posterior: Posterior, n_segments: int | None) -> tuple[Matrix, float]:
        """In nats, like the cut scores; and the nats for a similarity of 1."""
        problem, evidence = posterior.problem, posterior.evidence
        window = self._window(posterior, n_segments)
        affinities = np.zeros((problem.n_units, 2 * window + 1), dtype=np.float32)
        if self.similarity == "cosine":
            fill_smoothed_cosines(affinities[:, window + 1 :], problem)
            deviation = plain_affinities(affinities)
        else:
            fill_similarities(affinities[:, window + 1 :], problem, evidence.vectors)
            deviation = neighbourhood_affinities(
                affinities, _SPREAD * np.sqrt(evidence.effective_units)
            )
        scale = _SIMILARITY_WEIGHT / max(deviation, _LEAST_DEVIATION)
        affinities *= scale
        return affinities, scale

    def _window(self, posterior: Posterior, n_segments: int | None) -> int:
        """The window asked for, unless the count or the limits need a wider one."""
        problem = posterior.problem
        window = min(posterior.width, max(_WINDOW, posterior.width // 2))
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

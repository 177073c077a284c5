"""The boundary model: from documents to the scores of their segmentations.

A segmentation's log probability is, up to a constant, the sum over its segments of a segment score
and of the score of the cut before it, less a penalty. The segment score is lexical evidence plus a
prior on the length. The network sets that prior, the cut scores and the penalty.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Matrix, log_mean_exp
from ..jit import kernel
from ..partition.limits import Limits
from ..partition.problem import SIGNALS, Problem
from ..text.bags import Bags, bags_of
from ..text.similarity import centred
from .cohesion import cohesion_scores
from .forward_backward import Marginals, marginals
from .inputs import Observations, lexical_band, observe
from .network import SETTINGS, USUAL, Network, Weights, get_weights

# The longest segment that is considered, in units, unless the count or limits need more.
WIDTH = 256
# The nats by which the penalty rises if the expected count is e times the predicted one.
_PRIOR_WEIGHT = 1.0
# About the rise in the penalty that divides the expected count by e.
_COUNT_SLOPE = 2.5
_PENALTY_ROUNDS, _COUNT_TOLERANCE = 4, 0.05
# In words: the length at which the length prior is neutral, and that of a short segment.
_USUAL_LENGTH, _SHORT_LENGTH = 200, 20
# A segment of so few words, as a lone "Yeah.", loses this many nats.
_FRAGMENT_LENGTH, _FRAGMENT_COST = 3, 20.0
# The probability that a cut needs, in bare text of 100 and of 2,000 terms. Where paragraphs or
# turns narrow the choice of places, the lower one holds at any length.
_THRESHOLDS, _THRESHOLD_SIZES = (0.38, 0.6), (100, 2000)
# The score of a paragraph break where most of the text is one paragraph.
_STRAY_BREAK = 5.5
_PARAGRAPH = SIGNALS.index("paragraph")


class Evidence(NamedTuple):
    """The terms that add up to the log probability of a segmentation of N units."""

    cut_scores: Floats  # N + 1; for a cut before each unit
    penalty: float  # for every cut
    band: Matrix  # the score of each segment, [start, length - 1]
    widen: Callable[[int], Matrix]  # makes a wider band
    level: int
    threshold: float  # cut where a cut nearby is more probable than this
    effective_units: float  # N, or that of a full-sized part of a longer document
    vectors: Bags  # the units' tf-idf vectors, which affinity propagation reuses

    def segment_scores(self, width: int) -> Matrix:
        """A band that is at least this wide."""
        return self.band if width <= self.band.shape[1] else self.widen(width)


@dataclass(frozen=True)
class BoundaryModel:
    network: Network
    penalty_shift: float = 0.0  # from calibration; a higher one gives fewer segments

    def __call__(self, problems: Sequence[Problem], level: int = USUAL) -> list[Evidence]:
        """The network reads all the documents at once."""
        if not problems:
            return []
        strays = [_stray_breaks(problem) for problem in problems]
        problems = list(map(_without_breaks, problems, strays))
        observed = [observe(problem, min(problem.n_units, WIDTH)) for problem in problems]
        outputs = self.network.predict([observations.inputs for observations in observed])
        return [
            self._weigh(problem, observations, cuts[:, level], settings[level], breaks, level)
            for problem, observations, (cuts, settings), breaks in zip(
                problems, observed, outputs, strays, strict=True
            )
        ]

    def shifted_weights(self) -> Weights:
        """The network's weights with the shift in them, as a higher penalty and a lower count."""
        weights = get_weights(self.network)
        biases = weights["settings"][-1].reshape(-1, len(SETTINGS))
        biases[:, SETTINGS.index("penalty")] += self.penalty_shift
        biases[:, SETTINGS.index("log_count")] -= self.penalty_shift / _COUNT_SLOPE
        return weights

    def _weigh(
        self,
        problem: Problem,
        observations: Observations,
        cuts: Matrix,
        settings: Matrix,
        strays: Ints,
        level: int,
    ) -> Evidence:
        penalty, *_, log_count = settings.tolist()
        scores = cut_scores(problem, cuts)
        band = add_length_prior(observations.band, problem.signals.bounds, *settings[1:3].tolist())
        # One step towards the predicted count. It moves few cuts where the evidence is clear.
        expected = observations.share * marginals(band, scores - penalty).n_segments
        penalty += _PRIOR_WEIGHT * (math.log(expected) - max(log_count, 0)) + self.penalty_shift
        # Other scores are log odds against an ordinary place, so these are brought to that scale.
        usual = log_mean_exp(scores[1:-1])
        scores[1:-1] -= usual
        penalty -= usual
        if len(strays):
            strays = strays[strays < problem.n_units - 1]  # a closing line goes with its text
            scores[strays] = np.maximum(scores[strays], 0) + _STRAY_BREAK
        widen, n_units = partial(_wider_band, problem, settings), observations.share * len(band)
        threshold = _threshold(problem)
        return Evidence(
            scores, penalty, band, widen, level, threshold, n_units, observations.vectors
        )


def cut_scores(problem: Problem, cuts: Matrix) -> Floats:
    """At each edge: the network's scores, and those of any embeddings."""
    scores = np.zeros(problem.n_units + 1)
    scores[1:-1] = cuts[1:]
    if problem.embeddings is not None and problem.n_units > 1:
        cohesion = cohesion_scores(problem.embeddings, centred(problem.embeddings))
        scores[1:-1] += problem.embedding_weight * cohesion
    return scores


def length_features(lengths: Ints) -> Floats:
    """For segments of these many words: what `length_power` and `short_segment` multiply."""
    return np.array([np.log((lengths + 1) / _USUAL_LENGTH), -5 / (1 + lengths / _SHORT_LENGTH)])


_LENGTH_FEATURES = length_features(np.arange(10_000))  # enough for most documents


def add_length_prior(
    band: Matrix, bounds: Ints, length_power: float, short_segment: float
) -> Matrix:
    """Turn lexical scores into segment scores, in place."""
    longest = (bounds[band.shape[1] :] - bounds[: -band.shape[1]]).max()
    features = _LENGTH_FEATURES[:, : longest + 1]
    if longest >= features.shape[1]:
        features = length_features(np.arange(longest + 1))
    length_scores = length_power * features[0] + short_segment * features[1]
    length_scores[: _FRAGMENT_LENGTH + 1] -= _FRAGMENT_COST
    _add_by_length(band, bounds, length_scores)
    return band


@kernel
def _add_by_length(band: Matrix, bounds: Ints, length_scores: Floats) -> None:
    n_units, width = band.shape
    for start in range(n_units):
        for i in range(min(width, n_units - start)):
            length = bounds[start + i + 1] - bounds[start]
            band[start, i] += length_scores[length]


def _wider_band(problem: Problem, settings: Matrix, width: int) -> Matrix:
    band = lexical_band(problem, bags_of(problem), min(width, problem.n_units))
    return add_length_prior(band, problem.signals.bounds, *settings[1:3].tolist())


def marginals_with_count(
    band: Matrix, scores: Floats, count: int, limits: Limits | None = None
) -> tuple[Marginals, float]:
    """Under the further penalty at which about `count` segments are expected; and that penalty.

    It is found by the secant method.
    """
    found, penalty, slope = marginals(band, scores, limits), 0.0, _COUNT_SLOPE
    for _ in range(_PENALTY_ROUNDS):
        if abs(excess := math.log(found.n_segments / count)) < _COUNT_TOLERANCE:
            break
        step = min(max(slope * excess, -5), 5)
        penalty += step
        found = marginals(band, scores - penalty, limits)
        slope = 1 / min(max((excess - math.log(found.n_segments / count)) / step, 0.1), 1)
    return found, penalty


def _threshold(problem: Problem) -> float:
    """A cut that just misses the right place is two errors, and in long bare text many do."""
    if problem.signals.values[:, _PARAGRAPH].any():
        return _THRESHOLDS[0]
    (low, high), (short, long) = _THRESHOLDS, _THRESHOLD_SIZES
    size = min(max(len(problem.ids) / problem.redundancy, short), long)
    return low + (high - low) * math.log(size / short, long / short)


def _stray_breaks(problem: Problem) -> Ints:
    """Those of a title or a footer around a wall of text, which would draw every cut to them."""
    breaks = problem.signals.values[:, _PARAGRAPH].nonzero()[0]
    is_wall = len(breaks) and 2 * np.diff([0, *breaks, problem.n_units]).max() > problem.n_units
    return breaks if is_wall else breaks[:0]


def _without_breaks(problem: Problem, breaks: Ints) -> Problem:
    if not len(breaks):
        return problem
    values = problem.signals.values.copy()
    values[breaks, _PARAGRAPH] = 0
    return replace(problem, signals=problem.signals._replace(values=values))

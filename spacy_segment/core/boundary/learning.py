"""The one learner of the boundary model: its loss, and a loop that lowers it.

`nlp.update`, calibration and the recipe for the shipped weights all go through `accumulate`.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Adam

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel
from ..partition.problem import MAX_CELLS, Problem
from .forward_backward import marginals
from .inputs import Observations, observe
from .model import WIDTH, add_length_prior, cut_scores, length_features, marginals_with_count
from .network import WORD_GAIN, Network, Outputs, get_weights

# The share of the loss in which the network places the cuts alone, with the count given. Beside
# the lexical evidence only, it would learn to undo it, which fits exact places and finds fewer.
_ALONE = 0.65
# The length prior of that part, near the mean of what the network predicts.
_LENGTH_PRIOR = -1.6, 2.5
_COUNT_WEIGHT = 0.5
# Damps Adam's steps for the weights of rare words.
_WORD_EPSILON = 0.08


class Gold(NamedTuple):
    """A document with its right segments."""

    problem: Problem
    levels: Sequence[Ints]  # the edges at the usual level, and perhaps those at the top one


class Case(NamedTuple):
    """The same, ready for the network."""

    problem: Problem
    levels: Sequence[Ints]
    observations: Observations

    @classmethod
    def of(cls, gold: Gold) -> "Case":
        n_units = gold.problem.n_units
        width = min(n_units, max(WIDTH, *(int(np.diff(edges).max()) for edges in gold.levels)))
        if n_units * width > MAX_CELLS:
            raise ValueError(
                f"A right segment has {width:,} of a document's {n_units:,} units, which is too "
                "many to learn from. Split the document."
            )
        return cls(*gold, observe(gold.problem, width))


def accumulate(network: Network, cases: Sequence[Case]) -> float:
    """Add the gradient of the documents' mean loss to the network, and return that loss."""
    outputs, backprop = network.begin_update([case.observations.inputs for case in cases])
    loss, gradients = get_loss(cases, outputs)
    backprop(gradients)
    return loss


def get_loss(cases: Sequence[Case], outputs: Sequence[Outputs]) -> tuple[float, list[Outputs]]:
    """The documents' mean loss, and its gradient for the network's outputs."""
    total, gradients = 0.0, []
    for case, (cuts, settings) in zip(cases, outputs, strict=True):
        d_cuts, d_settings = np.zeros_like(cuts), np.zeros_like(settings)
        for level, edges in enumerate(case.levels):
            loss, d_cuts[:, level], d_settings[level] = _level_loss(
                case, edges, cuts[:, level], settings[level]
            )
            total += loss
        d_cuts /= len(cases)
        d_settings /= len(cases)
        gradients.append(Outputs(d_cuts, d_settings))
    return total / len(cases), gradients


def _level_loss(
    case: Case, edges: Ints, cuts: Matrix, settings: Matrix
) -> tuple[float, Floats, Floats]:
    """Two negative log likelihoods of the right segments, and the error of the log count.

    The gradient of a likelihood is, for each feature, its expected sum less that of the right
    segments. It is divided by the root of the count, so that no one document rules a batch.
    """
    lexical, bounds, count = case.observations.band, case.problem.signals.bounds, len(edges) - 1
    penalty, length_power, short_segment, log_count = settings.tolist()
    scores, starts, lasts = cut_scores(case.problem, cuts), edges[:-1], np.diff(edges) - 1
    whole, alone = (1 - _ALONE) / math.sqrt(count), _ALONE / math.sqrt(count)

    band = add_length_prior(lexical.copy(), bounds, length_power, short_segment)
    free = marginals(band, scores - penalty, of_segments=True)
    loss = whole * (free.log_total - (band[starts, lasts] + scores[starts] - penalty).sum())
    by_length = np.zeros(bounds[-1] - bounds[0] + 1)
    np.subtract.at(by_length, np.diff(bounds[edges]), 1)
    _count_lengths(free.segments, bounds, by_length)
    lengths = by_length.nonzero()[0]
    d_prior = whole * (length_features(lengths) * by_length[lengths]).sum(axis=1)
    d_cuts = whole * free.cuts[:-1]
    d_cuts[starts] -= whole

    if count > 1:
        band = add_length_prior(np.zeros_like(lexical), bounds, *_LENGTH_PRIOR)
        scores[1:-1] -= np.logaddexp.reduce(scores[1:-1]) - math.log(count) + 2  # a first guess
        given, more = marginals_with_count(band, scores, count)
        loss += alone * (given.log_total - (band[starts, lasts] + scores[starts] - more).sum())
        d_cuts += alone * given.cuts[:-1] * (count - 1) / max(given.n_segments - 1, 1e-6)
        d_cuts[starts] -= alone
    d_cuts[0] = 0

    error = log_count - math.log(case.observations.share * count)
    d_settings = np.array([whole * (count - free.n_segments), *d_prior, _COUNT_WEIGHT * error])
    return float(loss) + _COUNT_WEIGHT * error**2 / 2, d_cuts, d_settings


@kernel
def _count_lengths(segments: Matrix, bounds: Ints, by_length: Floats) -> None:
    """Add the expected number of segments of each length in words."""
    for start in range(len(segments)):
        for i in range(min(segments.shape[1], len(segments) - start)):
            by_length[bounds[start + i + 1] - bounds[start]] += segments[start, i]


def fit(
    network: Network,
    batches: Iterable[Sequence[Case]],
    n_steps: int,
    *,
    rate: float,
    word_rate: float,
    word_decay: float,
    decay: float = 0.0,
) -> list[float]:
    """Train by Adam, at rates that fall to zero. Returns each batch's loss.

    `word_decay` draws the words' weights back to those that they started from.
    """
    start = get_weights(network)["words"]
    dense, words = Adam(L2=decay, grad_clip=1.0), Adam(eps=_WORD_EPSILON, L2=0.0, grad_clip=0.0)
    dense.averages = words.averages = None

    def optimizer(key: tuple[int, str], weights: Any, gradient: Any) -> Any:
        if key[1] != "words":
            return dense(key, weights, gradient)
        gradient += word_decay * WORD_GAIN**2 * (weights - start)
        return words(key, weights, gradient)

    losses = []
    for step, cases in zip(range(n_steps), batches, strict=False):
        share = min(10 * (step + 1) / n_steps, (n_steps - step) / n_steps / 0.9)
        dense.learn_rate, words.learn_rate = share * rate, share * word_rate
        losses.append(accumulate(network, cases))
        network.finish_update(optimizer)  # type: ignore[arg-type]
    return losses

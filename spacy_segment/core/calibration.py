"""Adapting a boundary model to documents whose cuts are known."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from ..checks import check_number
from ..metrics import boundary_f1, window_diff
from .arrays import Floats, Ints, Keys
from .boundary.model import BoundaryModel, Evidence
from .boundary.posterior import Posterior, decode_posterior
from .logistic import Weights, fit_weights
from .partition.problem import Problem, Tuning

_FOLDS = 4
_REGULARISATION = 3.0
# The weights of WindowDiff and F1. The first alone rewards cutting too seldom.
_LOSS = np.array([1.0, -0.5])
# The candidates: a weight for the words around a cut, and changes to the penalty and threshold.
_CANDIDATES = list(
    product((0.0, 1.0, 1.6), (0, -0.6, 0.6, -1.2, 1.2, -2, 2, -3, 3, -4.5, 5, -7, 9), (0.0, 0.15))
)
# The loss that a candidate must save for each unit of its distance from the default, over the
# root of the number of documents.
_DISTANCE_COST = 0.04
# The held-out gain must be this many standard errors.
_CONFIDENCE = 1.5


class Gold(NamedTuple):
    problem: Problem
    context: Keys  # a row of features for each place between two units
    edges: Ints


class Scores(NamedTuple):
    window_diff: float
    f1: float


class Report(NamedTuple):
    """How calibration went. Each document is scored as calibrated on any others."""

    n_documents: int
    before: Scores
    after: Scores
    kept_default: bool  # whether the gain was too small, so that cuts stay as they were


class Calibration(NamedTuple):
    """What is added to a boundary model: a change of its tuning, and weights for context."""

    tuning: Tuning
    weights: Weights
    bias: float

    def apply(self, problem: Problem, context: Keys) -> Problem:
        scores = self.weights.scores(context) + self.bias
        return _adjusted(problem, scores, self.tuning)

    def to_state(self) -> dict[str, Any]:
        return {
            "tuning": self.tuning._asdict(),
            "keys": self.weights.keys.tolist(),
            "values": self.weights.values.tolist(),
            "bias": self.bias,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Calibration":
        tuning = Tuning(*(check_number(name, state["tuning"][name]) for name in Tuning._fields))
        keys, values = np.array(state["keys"], np.uint64), np.array(state["values"], np.float64)
        is_whole = len(keys) == len(values) > 0 and np.isfinite(values).all()
        if not is_whole or (keys[1:] <= keys[:-1]).any():
            raise ValueError("the calibration's weights do not match its features")
        return cls(tuning, Weights(keys, values), check_number("bias", state["bias"]))


def learn(golds: Sequence[Gold], model: BoundaryModel) -> tuple[Calibration, Report]:
    """Weigh the context of cuts, and choose the candidate that does best on held-out places."""
    evidence = model([gold.problem for gold in golds])
    weights, bias, held_out = _weigh_contexts(golds, evidence)
    right = [np.diff(gold.edges) for gold in golds]
    found = [_try_candidates(*parts) for parts in zip(golds, evidence, held_out, strict=True)]
    scores = np.array(
        [[_scores([g], [f]) for f in row] for g, row in zip(right, found, strict=True)]
    )
    losses = scores @ _LOSS

    n = len(golds)
    others = [np.delete(scores, i, axis=0) if n > 1 else scores for i in range(n)]
    choices = list(map(_best_candidate, others))
    gains = losses[:, 0] - losses[np.arange(n), choices]
    before = _scores(right, [row[0] for row in found])
    after = _scores(right, [row[i] for row, i in zip(found, choices, strict=True)])
    is_better = gains.mean() > _CONFIDENCE * gains.std() / np.sqrt(n)
    best = _best_candidate(scores) if is_better and after.window_diff <= before.window_diff else 0

    context, penalty, threshold = _CANDIDATES[best]
    weights = weights._replace(values=context * weights.values)
    if not context:
        weights = Weights(weights.keys[:1], weights.values[:1])
    tuning = Tuning(penalty=float(penalty), threshold=threshold)
    return Calibration(tuning, weights, context * bias), Report(n, before, after, best == 0)


def _try_candidates(gold: Gold, evidence: Evidence, context_scores: Floats) -> list[Ints]:
    """The masses that each candidate finds."""
    found = []
    for context, penalty, threshold in _CANDIDATES:
        tuning = Tuning(penalty=penalty, threshold=threshold)
        posterior = Posterior(_adjusted(gold.problem, context * context_scores, tuning), evidence)
        found.append(np.diff(decode_posterior(posterior, None)[0]))
    return found


def _best_candidate(scores: Floats) -> int:
    """Every document has one vote. Pooled, one with very many segments would decide for all."""
    distances = np.sqrt(np.abs(_CANDIDATES)) @ [1.0, 1.0, 2.0]
    means = scores.mean(axis=0)
    losses = means @ _LOSS + _DISTANCE_COST * distances / np.sqrt(len(scores))
    return int(np.where(means[:, 0] <= means[0, 0], losses, np.inf).argmin())


def _scores(golds: Sequence[Ints], founds: Sequence[Ints]) -> Scores:
    return Scores(
        float(np.mean(list(map(window_diff, golds, founds)))), boundary_f1(golds, founds).f1
    )


def _log_odds(posterior: Posterior) -> Floats:
    marginals = np.clip(posterior.marginals[1:-1], 1e-4, 0.99)
    return np.log(marginals / (1 - marginals))


def _adjusted(problem: Problem, scores: Floats, tuning: Tuning) -> Problem:
    return replace(
        problem,
        cut_scores=problem.cut_scores + np.concatenate([[0], scores, [0]]),
        tuning=tuning,
        embedding_weight=min(problem.embedding_weight * tuning.embeddings, 1),
    )


def _weigh_contexts(
    golds: Sequence[Gold], evidence: Sequence[Evidence]
) -> tuple[Weights, float, list[Floats]]:
    """The weights; a bias that keeps them from changing the count; and held-out scores."""
    rows = np.vstack([gold.context for gold in golds])
    posteriors = map(Posterior, (gold.problem for gold in golds), evidence)
    known = np.concatenate(list(map(_log_odds, posteriors)))
    labels = np.concatenate([np.isin(np.arange(1, g.problem.n_units), g.edges) for g in golds])
    folds, held_out = np.arange(len(rows)) * _FOLDS // len(rows), np.zeros(len(rows))
    for fold in range(_FOLDS):
        if (seen := folds != fold).any():
            scores = fit_weights(rows[seen], known[seen], labels[seen], _REGULARISATION).scores(
                rows
            )
            held_out[~seen] = scores[~seen] - scores[seen].mean()
    excess = np.log(np.exp(held_out).mean())
    weights = fit_weights(rows, known, labels, _REGULARISATION)
    bounds = np.cumsum([0, *(len(gold.context) for gold in golds)])
    parts = [held_out[start:end] - excess for start, end in pairwise(bounds)]
    return weights, float(-weights.scores(rows).mean() - excess), parts

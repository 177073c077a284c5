"""Fitting the weights of the evidence to documents whose cuts are known."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..checks import check_number
from ..metrics import boundary_f1, window_diff
from .arrays import Floats, Ints, Keys
from .boundary.model import BoundaryModel
from .boundary.posterior import Posterior, decode_posterior
from .cutting import Cutter
from .logistic import Weights, fit_weights
from .partition.problem import Problem, Tuning

_FOLDS = 4
_PENALTY = 3.0
# WindowDiff alone rewards cutting too seldom.
_F1_SHARE = 0.25
# The loss that a move of one step must save, times the number of documents; more with a few.
_MOVE_COST = 0.03
_FEW_DOCUMENTS = 7
# Found over gold segments in the median document. The search starts inside this range.
_COUNT_RATIOS = 0.55, 1.2
_MAX_COUNT_STEPS = 20
# The moves tried in each round, in steps.
_MOVES = (-3, -1.5, 1.5, 3), (-1, 1), (-1, 1)


class Gold(NamedTuple):
    problem: Problem
    context: Keys  # a row of features for each place between two units
    edges: Ints


class _Knobs(NamedTuple):
    penalty: float
    trust: float
    context: float  # multiplies the learned weights
    threshold: float
    regularity: float
    embeddings: float

    @property
    def tuning(self) -> Tuning:
        return Tuning(*(getattr(self, name) for name in Tuning._fields))


_STEP = _Knobs(1.0, 0.2, 0.3, 0.08, 0.5, 0.3)
_LEAST = _Knobs(-np.inf, 0.2, 0.0, -0.4, -np.inf, 0.0)
_MOST = _Knobs(np.inf, 3.0, 3.0, 0.25, np.inf, 4.0)


class Calibration(NamedTuple):
    """What was learned."""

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


def learn(golds: Sequence[Gold], model: BoundaryModel) -> Calibration:
    """Weigh the context of cuts, then tune the rest on predictions for held-out places."""
    weights, bias, held_out = _weigh_contexts(golds, model)
    gold_masses = [np.diff(gold.edges) for gold in golds]

    def masses(knobs: _Knobs) -> list[Ints]:
        problems = (
            _adjusted(gold.problem, knobs.context * scores, knobs.tuning)
            for gold, scores in zip(golds, held_out, strict=True)
        )
        return [
            np.diff(Cutter(model, decode_posterior).cut(problem, *model([problem])).edges)
            for problem in problems
        ]

    # Every document has one vote. Pooled, one with very many segments would decide for all.
    def loss(knobs: _Knobs) -> float:
        return float(np.mean(list(map(_loss, gold_masses, masses(knobs)))))

    def count_ratio(knobs: _Knobs) -> float:
        pairs = zip(masses(knobs), gold_masses, strict=True)
        return float(np.median([len(found) / len(gold) for found, gold in pairs]))

    start = _match_count(_Knobs(**Tuning()._asdict(), context=1), count_ratio)
    knobs = _descend(start, loss, _MOVE_COST * (1 + _FEW_DOCUMENTS / len(golds)) / len(golds))
    weights = weights._replace(values=knobs.context * weights.values)
    return Calibration(knobs.tuning, weights, knobs.context * bias)


def _log_odds(posterior: Posterior) -> Floats:
    marginals = np.clip(posterior.marginals_under(posterior.penalty), 1e-4, 0.99)
    return 0.6 * np.log(marginals / (1 - marginals))


def _loss(gold: Ints, found: Ints) -> float:
    return window_diff(gold, found) - _F1_SHARE * boundary_f1([gold], [found]).f1


def _adjusted(problem: Problem, scores: Floats, tuning: Tuning) -> Problem:
    return replace(
        problem,
        cut_scores=problem.cut_scores + np.concatenate([[0], scores, [0]]),
        tuning=tuning,
        embedding_weight=min(problem.embedding_weight * tuning.embeddings, 1),
    )


def _weigh_contexts(
    golds: Sequence[Gold], model: BoundaryModel
) -> tuple[Weights, float, list[Floats]]:
    """The weights; a bias that keeps them from changing the count; and held-out scores."""
    rows = np.vstack([gold.context for gold in golds])
    known = np.concatenate(
        [_log_odds(Posterior(gold.problem, *model([gold.problem])))[1:-1] for gold in golds]
    )
    labels = np.concatenate([np.isin(np.arange(1, g.problem.n_units), g.edges) for g in golds])
    folds, held_out = np.arange(len(rows)) * _FOLDS // len(rows), np.zeros(len(rows))
    for fold in range(_FOLDS):
        if (seen := folds != fold).any():
            scores = fit_weights(rows[seen], known[seen], labels[seen], _PENALTY).scores(rows)
            held_out[~seen] = scores[~seen] - scores[seen].mean()
    excess = np.log(np.exp(held_out).mean())
    weights = fit_weights(rows, known, labels, _PENALTY)
    bounds = np.cumsum([0, *(len(gold.context) for gold in golds)])
    parts = [held_out[start:end] - excess for start, end in pairwise(bounds)]
    return weights, float(-weights.scores(rows).mean() - excess), parts


def _match_count(start: _Knobs, count_ratio: Callable[[_Knobs], float]) -> _Knobs:
    """Move the penalty until the count is about right. Forced or forbidden cuts can prevent it."""
    knobs, ratio = start, count_ratio(start)
    is_coarse = ratio < 1
    for step in range(_MAX_COUNT_STEPS):
        if ratio >= _COUNT_RATIOS[0] if is_coarse else ratio <= _COUNT_RATIOS[1]:
            return knobs
        knobs = knobs._replace(penalty=knobs.penalty + (-1 if is_coarse else 1) * 1.2**step)
        ratio = count_ratio(knobs)
    return start


def _descend(start: _Knobs, loss: Callable[[_Knobs], float], move_cost: float) -> _Knobs:
    """Move one knob at a time, paying for the squared distance from `start`."""
    best, lowest = np.array(start), loss(start)
    for moves in _MOVES:
        for step in np.diag(_STEP):
            for trial in np.clip(best + np.outer(moves, step), _LEAST, _MOST):
                cost = move_cost * (((trial - start) / _STEP) ** 2).sum()
                if (total := cost + loss(_Knobs(*trial.tolist()))) < lowest:
                    best, lowest = trial, total
    return _Knobs(*best.tolist())

"""Adapting a boundary model to a few documents whose cuts are known, if that does better."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from thinc.api import set_dropout_rate

from ..metrics import boundary_f1, window_diff
from .arrays import Floats, Ints
from .boundary.learning import Case, Gold, fit
from .boundary.model import BoundaryModel
from .boundary.posterior import Posterior
from .cutting import Method

_FOLDS = 3
_N_STEPS, _BATCH_SIZE = 60, 8
_RATE, _WORD_RATE = 5e-4, 0.03
# The pull of the words' weights towards the shipped ones, for one document.
_WORD_DECAY = 1.5
# The candidates are the model as it is and as trained further, each under these shifts.
_PENALTY_SHIFTS = 0, -0.6, 0.6, -1.2, 1.2, -2, 2, -3, 3, -4.5, 5, -7, 9
# The weights of WindowDiff and F1. The first alone rewards cutting too seldom.
_LOSS = np.array([1.0, -0.5])
# The loss that a candidate must save for each unit of its distance from the default, over the
# root of the number of documents.
_DISTANCE_COST = 0.04
# The held-out gain must be this many standard errors.
_CONFIDENCE = 1.5


class Scores(NamedTuple):
    window_diff: float
    f1: float


class Report(NamedTuple):
    """How calibration went. Each document is scored as calibrated on any others."""

    n_documents: int
    before: Scores
    after: Scores
    kept_default: bool  # whether the gain was too small, so that cuts stay as they were


def calibrate(
    golds: Sequence[Gold], model: BoundaryModel, method: Method
) -> tuple[BoundaryModel, Report]:
    """The candidate that does best on held-out documents. `model` is left as it is."""
    cases, n = list(map(Case.of, golds)), len(golds)
    found = [_try_shifts(gold, model, method) for gold in golds]
    # One document leaves none to hold out, so only its fineness is learned.
    for fold in range(min(n, _FOLDS) if n > 1 else 0):
        trained = _trained(model, [case for i, case in enumerate(cases) if i % _FOLDS != fold])
        for i in range(fold, n, _FOLDS):
            found[i] += _try_shifts(golds[i], trained, method)
    right = [np.diff(gold.levels[0]) for gold in golds]
    scores = np.array(
        [[_scores([g], [f]) for f in row] for g, row in zip(right, found, strict=True)]
    )

    others = [np.delete(scores, i, axis=0) if n > 1 else scores for i in range(n)]
    choices = list(map(_best_candidate, others))
    # In the loss, and in WindowDiff alone, which varies less from one document to the next.
    gains = (scores[:, 0] - scores[np.arange(n), choices]) @ np.array([_LOSS, [1, 0]]).T
    before = _scores(right, [row[0] for row in found])
    after = _scores(right, [row[i] for row, i in zip(found, choices, strict=True)])
    means, errors = gains.mean(axis=0), gains.std(axis=0) / np.sqrt(n)
    is_better = (means >= 0).all() and (means > _CONFIDENCE * errors).any()
    best = _best_candidate(scores) if is_better else 0

    is_trained, shift = divmod(best, len(_PENALTY_SHIFTS))
    chosen = _trained(model, cases) if is_trained else model
    report = Report(n, before, after, best == 0)
    return replace(chosen, penalty_shift=float(_PENALTY_SHIFTS[shift])), report


def _trained(model: BoundaryModel, cases: Sequence[Case]) -> BoundaryModel:
    network, random = model.network.copy(), np.random.default_rng(0)
    set_dropout_rate(network, 0.0)  # training may have left one
    size = min(_BATCH_SIZE, len(cases))
    batches = ([cases[i] for i in random.permutation(len(cases))[:size]] for _ in range(_N_STEPS))
    decay = _WORD_DECAY / len(cases)
    fit(network, batches, _N_STEPS, rate=_RATE, word_rate=_WORD_RATE, word_decay=decay)
    return BoundaryModel(network)


def _try_shifts(gold: Gold, model: BoundaryModel, method: Method) -> list[Ints]:
    """The masses that are found under each shift of the penalty."""
    (evidence,) = model([gold.problem])
    shifted = (evidence._replace(penalty=evidence.penalty + shift) for shift in _PENALTY_SHIFTS)
    return [np.diff(method(Posterior(gold.problem, e), None)[0]) for e in shifted]


def _best_candidate(scores: Floats) -> int:
    """Every document has one vote. Pooled, one with very many segments would decide for all."""
    means = scores.mean(axis=0)
    distances = np.add.outer([0, 1], np.sqrt(np.abs(_PENALTY_SHIFTS))).ravel()[: len(means)]
    losses = means @ _LOSS + _DISTANCE_COST * distances / np.sqrt(len(scores))
    return int(np.where(means[:, 0] <= means[0, 0], losses, np.inf).argmin())


def _scores(golds: Sequence[Ints], founds: Sequence[Ints]) -> Scores:
    return Scores(
        float(np.mean(list(map(window_diff, golds, founds)))), boundary_f1(golds, founds).f1
    )

"""A small convolutional network over a document's units, as a Thinc model.

For each level, the usual and the top, it scores a cut before each unit, and says what lengths the
document's segments have and how many to expect.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, NumpyOps

from ..arrays import Floats, Ids, Matrix, log_mean_exp
from .context import SLOT_BITS

USUAL, TOP = LEVELS = 0, 1
# What the network says of a whole document.
SETTINGS = "penalty", "length_power", "short_segment", "log_count"

_HIDDEN = 32
_DILATIONS = 1, 2, 4, 8
# The layer in which every unit also sees the mean of its document.
_GLOBAL_LAYER = 1
# A word is met far less often than the other inputs, so its weight moves further in a step.
WORD_GAIN = 4.0
# Rows in one product. For a larger one BLAS starts threads, which cost more than they save.
_BLOCK = 32

Weights = dict[str, np.ndarray]


class Inputs(NamedTuple):
    values: Matrix  # N x inputs
    slots: Ids  # N x features; the places of the surrounding words in the table of weights


class Outputs(NamedTuple):
    cuts: Matrix  # N x LEVELS
    settings: Matrix  # LEVELS x SETTINGS


Network = Model[list[Inputs], list[Outputs]]


def weight_shapes(n_inputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "words": (1 << SLOT_BITS,),
        "input": (n_inputs + 1, _HIDDEN),
        "convolutions": (len(_DILATIONS), 3, _HIDDEN, _HIDDEN),
        "document": (_HIDDEN, _HIDDEN),
        "biases": (1 + len(_DILATIONS), _HIDDEN),
        "cuts": (_HIDDEN, len(LEVELS)),
        "settings": (n_inputs + 1 + _HIDDEN + 1, len(LEVELS) * len(SETTINGS)),
    }


def random_weights(n_inputs: int, random: np.random.Generator) -> Weights:
    """To train from. The outputs start at zero."""
    return {
        name: random.normal(0, 0.1 * (name in ("input", "convolutions", "document")), shape)
        for name, shape in weight_shapes(n_inputs).items()
    }


def build_network(load: Callable[[], Weights]) -> Network:
    """`load` gives the weights when the network is initialized."""
    return Model(
        "boundary_network",
        _forward,
        init=_initialize,
        params=dict.fromkeys(weight_shapes(0)),
        attrs={"load": load, "dropout_rate": 0.0},
        ops=NumpyOps(),
    )


def get_weights(network: Network) -> Weights:
    return {name: np.array(network.get_param(name)) for name in network.param_names}


def set_weights(network: Network, weights: Weights) -> None:
    # The words go last, since other threads take them as the sign that the weights are there.
    for name in sorted(network.param_names, key="words".__eq__):
        array: Any = np.array(weights[name], dtype=np.float32)
        network.set_param(name, array)


def word_scores(network: Network, slots: Ids) -> Floats:
    """What the words around each unit's start add to the log odds of a cut there."""
    table: Any = network.get_param("words")
    scores = WORD_GAIN * table.take(slots).sum(axis=1, dtype=np.float64)
    scores[1:] -= log_mean_exp(scores[1:])
    scores[0] = 0
    return scores


def _initialize(network: Network, X: Any = None, Y: Any = None) -> None:
    if not network.has_param("words"):
        set_weights(network, network.attrs["load"]())


def _d_word_sums(scores: Matrix, gradient: Matrix) -> Matrix:
    shares = np.exp(scores) / max(len(scores) - 1, 1)
    return WORD_GAIN * (gradient - gradient[1:].sum() * shares) * (np.arange(len(scores)) > 0)


def _product(rows: Matrix, weights: Matrix) -> Matrix:
    """`rows @ weights`, block by block."""
    return (rows.reshape(-1, _BLOCK, rows.shape[1]) @ weights).reshape(len(rows), -1)


class _Batch:
    """Documents one after the other, each followed by empty rows that no convolution crosses."""

    def __init__(self, lengths: list[int]) -> None:
        self.sizes = [-(-(n + max(_DILATIONS)) // _BLOCK) * _BLOCK for n in lengths]
        ends = accumulate(self.sizes)
        self.own = [
            slice(end - size, end - size + n)
            for end, size, n in zip(ends, self.sizes, lengths, strict=True)
        ]
        self.is_unit = np.zeros((sum(self.sizes), _HIDDEN), dtype=np.float32)
        for own in self.own:
            self.is_unit[own] = 1
        self.shares = [np.full(n, 1 / n, dtype=np.float32) for n in lengths]

    def means(self, values: Matrix) -> Matrix:
        return np.array([s @ values[own] for s, own in zip(self.shares, self.own, strict=True)])

    def d_means(self, gradient: Matrix) -> Matrix:
        return (gradient * np.array([shares[:1] for shares in self.shares])).repeat(self.sizes, 0)


def _forward(
    network: Network, batch: list[Inputs], is_train: bool
) -> tuple[list[Outputs], Callable]:
    w: dict[str, Any] = {name: network.get_param(name) for name in network.param_names}
    wording = [word_scores(network, inputs.slots) for inputs in batch]
    rows = _Batch([len(inputs.values) for inputs in batch])
    x = np.zeros((len(rows.is_unit), len(w["input"])), dtype=np.float32)
    for inputs, scores, own in zip(batch, wording, rows.own, strict=True):
        x[own, :-1], x[own, -1] = inputs.values, scores
    states: list[Matrix] = []  # what each convolution read, and the slope of each rectifier
    slopes: list[Matrix] = []

    def rectify(update: Matrix) -> Matrix:
        kept: Any = rows.is_unit
        if is_train:
            kept = kept * network.ops.get_dropout_mask(kept.shape, network.attrs["dropout_rate"])
            slopes.append(kept * (update > 0))
        return np.multiply(np.maximum(update, 0, out=update), kept, out=update)

    state = rectify(_product(x, w["input"]) + w["biases"][0])
    for layer, step in enumerate(_DILATIONS):
        centre, before, after = w["convolutions"][layer]
        here = _product(state, centre)
        here += w["biases"][layer + 1]
        here[step:] += _product(state, before)[:-step]
        here[:-step] += _product(state, after)[step:]
        if layer == _GLOBAL_LAYER:
            for own, shared in zip(rows.own, rows.means(state) @ w["document"], strict=True):
                here[own] += shared
        states += [state] * is_train
        state = np.add(state, rectify(here), out=here)
    cuts = _product(state, w["cuts"]) + x[:, -1:]
    ones = np.ones((len(batch), 1), dtype=np.float32)
    summaries = np.concatenate([rows.means(x), rows.means(state), ones], axis=1)
    settings = (summaries @ w["settings"]).reshape(len(batch), len(LEVELS), len(SETTINGS))

    def backprop(d_outputs: list[Outputs]) -> list[Inputs]:
        d = {name: np.zeros_like(weights) for name, weights in w.items()}
        d_cuts = np.zeros_like(cuts)
        for outputs, own in zip(d_outputs, rows.own, strict=True):
            d_cuts[own] = outputs.cuts
        d_settings = np.array([outputs.settings.ravel() for outputs in d_outputs], np.float32)
        d["cuts"], d["settings"] = state.T @ d_cuts, summaries.T @ d_settings
        d_summaries = rows.d_means(d_settings @ w["settings"].T)
        d_state = d_cuts @ w["cuts"].T + d_summaries[:, x.shape[1] : -1]
        for layer, step in reversed(list(enumerate(_DILATIONS))):
            d_here = d_state * slopes[layer + 1]
            d["biases"][layer + 1] = d_here.sum(axis=0)
            # What rolls round from one end to the other is an empty row.
            for tap, shift in enumerate((0, -step, step)):
                d_tap = np.roll(d_here, shift, axis=0)
                d["convolutions"][layer, tap] = states[layer].T @ d_tap
                d_state += d_tap @ w["convolutions"][layer, tap].T
            if layer == _GLOBAL_LAYER:
                d_sums = np.array([d_here[own].sum(axis=0) for own in rows.own])
                d["document"] = rows.means(states[layer]).T @ d_sums
                d_state += rows.d_means(d_sums @ w["document"].T)
        d_state *= slopes[0]
        d["biases"][0], d["input"] = d_state.sum(axis=0), x.T @ d_state
        d_words = d_state @ w["input"][-1] + d_cuts.sum(axis=1) + d_summaries[:, x.shape[1] - 1]
        slots = np.concatenate([inputs.slots for inputs in batch])
        amounts = np.concatenate([_d_word_sums(x[own, -1], d_words[own]) for own in rows.own])
        totals = np.bincount(slots.ravel(), amounts.repeat(slots.shape[1]), len(w["words"]))
        d["words"][1:] = totals[1:]
        for name, gradient in d.items():
            network.inc_grad(name, gradient)
        return []  # The inputs are counted, not learned.

    return [Outputs(cuts[own], row) for own, row in zip(rows.own, settings, strict=True)], backprop

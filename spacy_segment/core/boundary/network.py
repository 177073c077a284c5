"""A small convolutional network over a document's units, as a Thinc model.

For each level, the usual and the top, it scores a cut before each unit, and says what lengths the
document's segments have and how many to expect.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, NumpyOps

from ..arrays import Ids, Matrix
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
        "convolutions": (len(_DILATIONS), _HIDDEN, 3 * _HIDDEN),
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
    for name in network.param_names:
        network.set_param(name, np.array(weights[name], dtype=np.float32))


def _initialize(network: Network, X: Any = None, Y: Any = None) -> None:
    if not network.has_param("words"):
        set_weights(network, network.attrs["load"]())


def _centred(scores: Matrix) -> Matrix:
    """Words say where to cut, and not how often. No cut comes before the first unit."""
    scores = WORD_GAIN * (scores - scores[1:].sum() / max(len(scores) - 1, 1))
    scores[0] = 0
    return scores


def _forward(
    network: Network, batch: list[Inputs], is_train: bool
) -> tuple[list[Outputs], Callable]:
    """The documents stand one after the other, with empty rows that no convolution crosses."""
    w: Weights = {name: network.get_param(name) for name in network.param_names}  # type: ignore[misc]
    gemm: Any = network.ops.gemm
    lengths = np.array([len(inputs.values) for inputs in batch])
    starts = np.append(0, (lengths + max(_DILATIONS)).cumsum())
    rows = [
        slice(start, start + n) for start, n in zip(starts.tolist(), lengths.tolist(), strict=False)
    ]
    x = np.zeros((starts[-1], len(w["input"])), dtype=np.float32)
    is_unit = np.zeros((len(x), 1), dtype=np.float32)
    for inputs, own in zip(batch, rows, strict=True):
        x[own, :-1], is_unit[own] = inputs.values, 1
        x[own, -1] = _centred(w["words"].take(inputs.slots).sum(axis=1))
    counts = lengths[:, None].astype(np.float32)

    def means(values: Matrix) -> Matrix:
        return np.add.reduceat(values, starts[:-1]) / counts

    def spread(values: Matrix) -> Matrix:
        return values.repeat(starts[1:] - starts[:-1], axis=0)

    def gate(update: Matrix) -> Matrix:
        """A rectifier, as a factor that also keeps the empty rows empty and drops out."""
        factor = (update > 0) * is_unit
        if is_train and (rate := network.attrs["dropout_rate"]):
            factor *= network.ops.get_dropout_mask(update.shape, rate)
        return factor

    update = gemm(x, w["input"]) + w["biases"][0]
    gates = [gate(update)]
    states = [update * gates[0]]
    for layer, step in enumerate(_DILATIONS):
        taps = gemm(states[-1], w["convolutions"][layer])
        update = taps[:, :_HIDDEN] + w["biases"][layer + 1]
        update[step:] += taps[:-step, _HIDDEN:-_HIDDEN]
        update[:-step] += taps[step:, -_HIDDEN:]
        if layer == _GLOBAL_LAYER:
            update += spread(gemm(means(states[-1]), w["document"]))
        gates.append(gate(update))
        states.append(states[-1] + update * gates[-1])
        if not is_train:
            del gates[0], states[0]
    cuts = gemm(states[-1], w["cuts"]) + x[:, -1:]
    summaries = np.concatenate([means(x), means(states[-1]), counts / counts], axis=1)
    settings = gemm(summaries, w["settings"]).reshape(len(batch), len(LEVELS), len(SETTINGS))

    def backprop(d_outputs: list[Outputs]) -> list[Inputs]:
        d = {name: np.zeros_like(weights) for name, weights in w.items()}
        d_cuts = np.zeros_like(cuts)
        for outputs, own in zip(d_outputs, rows, strict=True):
            d_cuts[own] = outputs.cuts
        d_settings = np.array([outputs.settings.ravel() for outputs in d_outputs], np.float32)
        d["cuts"] = gemm(states[-1], d_cuts, trans1=True)
        d["settings"] = gemm(summaries, d_settings, trans1=True)
        d_summaries = spread(gemm(d_settings, w["settings"], trans2=True) / counts)
        d_state = gemm(d_cuts, w["cuts"], trans2=True) + d_summaries[:, x.shape[1] : -1]
        for layer, step in reversed(list(enumerate(_DILATIONS))):
            d_update = d_state * gates[layer + 1]
            d_taps = np.zeros((len(x), 3 * _HIDDEN), dtype=np.float32)
            d_taps[:, :_HIDDEN] = d_update
            d_taps[:-step, _HIDDEN:-_HIDDEN] = d_update[step:]
            d_taps[step:, -_HIDDEN:] = d_update[:-step]
            d["biases"][layer + 1] = d_update.sum(axis=0)
            d["convolutions"][layer] = gemm(states[layer], d_taps, trans1=True)
            d_state += gemm(d_taps, w["convolutions"][layer], trans2=True)
            if layer == _GLOBAL_LAYER:
                d_sums = np.add.reduceat(d_update, starts[:-1])
                d["document"] = gemm(means(states[layer]), d_sums, trans1=True)
                d_state += spread(gemm(d_sums, w["document"], trans2=True) / counts)
        d_update = d_state * gates[0]
        d["biases"][0], d["input"] = d_update.sum(axis=0), gemm(x, d_update, trans1=True)
        d_words = (d_update * w["input"][-1]).sum(axis=1) + d_cuts.sum(axis=1)
        slots = np.concatenate([inputs.slots for inputs in batch])
        amounts = np.concatenate([_centred(d_words[own]) for own in rows]).repeat(slots.shape[1])
        d["words"][1:] = np.bincount(slots.ravel(), amounts, len(w["words"]))[1:]
        for name, gradient in d.items():
            network.inc_grad(name, gradient)
        return []  # The inputs are counted, not learned.

    return [Outputs(cuts[own], row) for own, row in zip(rows, settings, strict=True)], backprop

"""A small convolutional network over a document's units, which scores a cut before each."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..arrays import Ints, Keys, Matrix

HIDDEN = 24
DILATIONS = 1, 2, 4, 8
# The layer after which every unit also sees the mean of the document.
GLOBAL_LAYER = 1
# A word's vector: what it says for a cut before its unit, and for one after it.
WORD_WIDTH = 2
_NAMES = (
    *("keys", "words", "input", "input_bias", "convolutions", "convolution_biases"),
    *("document", "output", "output_bias"),
)
_SLOT_BITS = 16
# For a larger product BLAS starts threads, which cost more than they save.
_BLOCK = 128


def slots(keys: Keys) -> Ints:
    """Where keys are in the table of words. Training keeps one word for each slot."""
    return (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


class Vocabulary:
    """From word keys to rows, with row 0 for all unknown ones."""

    def __init__(self, keys: Keys) -> None:
        self.keys = np.append(np.uint64(0), keys)
        self._rows = np.zeros(1 << _SLOT_BITS, dtype=np.int16)
        self._rows[slots(keys)] = np.arange(1, len(self.keys))

    def rows(self, keys: Keys) -> Ints:
        rows = self._rows.take(slots(keys))
        return rows * (self.keys.take(rows) == keys)


class Network:
    """The forward pass in numpy. `training.network` has its twin, which learns the weights."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.vocabulary = Vocabulary(weights["keys"])
        # As one number for each row, so that one lookup and one sum serve both columns.
        self._words = np.ascontiguousarray(weights["words"]).view(np.complex64)[:, 0]

    def __call__(self, inputs: Matrix, keys: Keys) -> Matrix:
        w = self.weights
        words = self._words.take(self.vocabulary.rows(keys)).sum(axis=1)
        vectors = words.view(np.float32).reshape(-1, WORD_WIDTH)
        hidden = _product(np.hstack([inputs, vectors]), w["input"]) + w["input_bias"]
        np.maximum(hidden, 0, out=hidden)
        for layer, step in enumerate(DILATIONS):
            before, here, after = w["convolutions"][layer]
            update = _product(hidden, here) + w["convolution_biases"][layer]
            update[step:] += _product(hidden[:-step], before)
            update[:-step] += _product(hidden[step:], after)
            if layer == GLOBAL_LAYER:
                update += hidden.mean(axis=0) @ w["document"]
            hidden += np.maximum(update, 0, out=update)
        scores = _product(hidden, w["output"])[:, 0] + w["output_bias"] + words.real
        scores[1:] += words.imag[:-1]
        return scores


def read_network(path: Path) -> Network:
    try:
        with np.load(path) as arrays:
            return Network({name: arrays[name] for name in _NAMES})
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(
            f"{str(path)!r} holds no weights of the boundary model ({error}). Give `weights` a "
            "file that `python -m spacy_segment.training` wrote."
        ) from error


@cache
def packaged_network() -> Network:
    return read_network(Path(__file__).with_name("weights.npz"))


def _product(rows: Matrix, weights: Matrix) -> Matrix:
    if len(rows) <= _BLOCK:
        return rows @ weights
    return np.concatenate([rows[i : i + _BLOCK] @ weights for i in range(0, len(rows), _BLOCK)])

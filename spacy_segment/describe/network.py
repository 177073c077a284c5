"""The title model: a convolutional network that reads excerpts.

`spacy_segment.training.titles` makes the weights.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Linear, Model, NumpyOps, Relu, chain, expand_window, residual

from ..core.arrays import Ints, Matrix
from .excerpts import N_STATISTICS, Excerpts

WEIGHTS = Path(__file__).with_name("titles.npz")
EMBEDDING_WIDTH, _WIDTH = 32, 48
_WINDOWS = 2, 1, 1  # words on each side, for each convolution
EMBEDDING_STEP = 1 / 16  # embeddings are stored as whole multiples of this

# The network's outputs for each word: that the passage's heading has its stem; that a noun phrase
# can begin with it, can end with it, and can hold both it and the word before.
IN_HEADING, BEGINS, ENDS, CONTINUES = OUTPUTS = range(4)

OPS = NumpyOps(use_blis=False)  # whatever device spaCy is on; NumPy's own products are the quicker


class TitleModel(NamedTuple):
    keys: np.ndarray  # of the embeddings, sorted
    embeddings: np.ndarray  # with a last row of zeros, for unknown keys
    reader: Model

    def rows(self, keys: np.ndarray) -> Ints:
        rows = self.keys.searchsorted(keys) % len(self.keys)
        return np.where(self.keys[rows] == keys, rows, len(self.keys))

    def predict(self, excerpts: Excerpts) -> Matrix:
        """The probabilities of the `OUTPUTS`, with a column for each word."""
        vectors = self.embeddings[self.rows(excerpts.keys.T)].sum(axis=0, dtype=np.float32)
        inputs = np.hstack([(vectors * EMBEDDING_STEP)[excerpts.form_ids], excerpts.statistics])
        return OPS.sigmoid(self.reader.predict((inputs, excerpts.terms)).T)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"keys": self.keys, "embeddings": self.embeddings}
        arrays |= {key: layer.get_param(name) for key, layer, name in self.parameters()}
        np.savez_compressed(path, **arrays)

    def parameters(self) -> Iterator[tuple[str, Model, str]]:
        """The name under which each array is stored, its layer, and its name there."""
        for i, layer in enumerate(node for node in self.reader.walk() if node.param_names):
            yield from ((f"reader_{i}_{name}", layer, name) for name in layer.param_names)


@cache
def load_model(path: Path = WEIGHTS) -> TitleModel:
    with np.load(path) as arrays:
        model = TitleModel(arrays["keys"], arrays["embeddings"], build_reader())
        for key, layer, name in model.parameters():
            layer.set_param(name, arrays[key])
    return model


def build_reader() -> Model:
    convolutions = (
        residual(chain(expand_window(n), Relu(_WIDTH, (2 * n + 1) * _WIDTH))) for n in _WINDOWS
    )
    layers: list[Model] = [
        chain(Relu(_WIDTH, EMBEDDING_WIDTH + N_STATISTICS), *convolutions),
        chain(Relu(_WIDTH, 2 * _WIDTH), Linear(1, _WIDTH)),
        Linear(len(OUTPUTS) - 1, _WIDTH),
    ]
    return _on_cpu(Model("title_reader", _read, layers=layers))


def _read(model: Model, batch: tuple[Matrix, Ints], is_train: bool) -> tuple[Matrix, Callable]:
    """Encode each word in its context. A term is judged by its occurrences' maximum and mean."""
    (encode, judge_terms, judge_words), (inputs, terms) = model.layers, batch
    order, counts = np.argsort(terms, kind="stable"), np.bincount(terms).astype(np.int32)
    encoded, back_encode = encode(inputs, is_train)
    grouped = encoded[order]
    maxima, winners = OPS.reduce_max(grouped, counts)
    pooled = np.hstack([maxima, OPS.reduce_mean(grouped, counts)])
    of_terms, back_terms = judge_terms(pooled, is_train)
    of_words, back_words = judge_words(encoded, is_train)

    def backprop(gradient: Matrix) -> Any:
        d_terms = np.bincount(terms, gradient[:, IN_HEADING]).astype(np.float32)[:, None]
        d_encoded = back_words(np.ascontiguousarray(gradient[:, IN_HEADING + 1 :]))
        d_maxima, d_means = map(np.ascontiguousarray, np.hsplit(back_terms(d_terms), 2))
        d_encoded[order] += OPS.backprop_reduce_max(d_maxima, winners, counts)
        d_encoded[order] += OPS.backprop_reduce_mean(d_means, counts)
        return back_encode(d_encoded)

    return np.hstack([of_terms[terms], of_words]), backprop


def _on_cpu(model: Model) -> Model:
    for layer in model.walk():
        layer.ops = OPS
    return model

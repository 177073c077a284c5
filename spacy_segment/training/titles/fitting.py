"""Fitting the title model to examples."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Adam

from ...core.arrays import Matrix
from ...describe.excerpts import N_STATISTICS
from ...describe.network import (
    EMBEDDING_STEP,
    EMBEDDING_WIDTH,
    IN_HEADING,
    OPS,
    TitleModel,
    build_reader,
)
from ...describe.wording import word_key
from .examples import Example

_LEAST_EXAMPLES = 12  # that have a key, for it to get an embedding of its own
_BATCH_SIZE, _RATE, _EMBEDDING_RATE = 4, 0.007, 0.1
_EMBEDDING_DAMPING = 0.5  # keeps a rare word's embedding from memorizing its few headings
_LOSS_WEIGHTS = np.array([1, 0.3, 0.3, 0.3], dtype=np.float32)
_LANGUAGE_DROPOUT = 0.05  # how often all words are hidden, as in a language that no set has


def fit_model(
    examples: Sequence[Example], teacher: Vocab, epochs: int, random: Generator
) -> TitleModel:
    keys, table = _first_embeddings(examples, teacher)
    model = TitleModel(keys, table, build_reader())
    for layer in model.reader.layers:
        layer.initialize()
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    batches = list(minibatch(order, _BATCH_SIZE))
    optimizer = Adam(L2=1e-4, grad_clip=0, use_averages=False)
    squares = np.full(len(table), _EMBEDDING_DAMPING)
    for step, batch in enumerate(batches):
        excerpts = [examples[i].excerpts for i in batch]
        rows = np.vstack([model.rows(e.keys) for e in excerpts])
        if random.random() < _LANGUAGE_DROPOUT:
            rows[:, :-1] = len(keys)  # all but the shape
        forms = _joined([e.form_ids for e in excerpts])
        terms = _joined([e.terms for e in excerpts])
        statistics = np.vstack([e.statistics for e in excerpts])
        inputs = np.hstack([table[rows.T].sum(axis=0)[forms], statistics])
        log_odds, backprop = model.reader.begin_update((inputs, terms))

        labels = np.vstack([examples[i].labels for i in batch])
        errors = np.nan_to_num(OPS.sigmoid(log_odds) - labels) * _LOSS_WEIGHTS
        errors[:, IN_HEADING] *= np.concatenate([examples[i].weights for i in batch])
        d_inputs = backprop(errors)[:, :-N_STATISTICS]
        decay = min(1, step / 100 + 0.01, 1.5 * (1 - step / len(batches)))
        optimizer.learn_rate = _RATE * decay
        model.reader.finish_update(optimizer)

        # Adagrad, which need not visit the rows that a batch lacks.
        d_forms = _sum_by(forms, d_inputs)
        used, places = np.unique(rows.ravel(), return_inverse=True)
        gradient = _sum_by(places, d_forms.repeat(rows.shape[1], axis=0))
        squares[used] += np.einsum("ij,ij->i", gradient, gradient) / EMBEDDING_WIDTH
        table[used] -= gradient * (_EMBEDDING_RATE / np.sqrt(squares[used]))[:, None].astype("f")
        table[-1] = 0
    return model._replace(embeddings=np.rint(table / EMBEDDING_STEP).clip(-127, 127).astype("i1"))


def _first_embeddings(examples: Sequence[Example], teacher: Vocab) -> tuple[np.ndarray, Matrix]:
    """Zeros, but English words start from the principal components of the teacher's vectors."""
    seen = np.concatenate([np.unique(example.excerpts.keys) for example in examples])
    keys, counts = np.unique(seen, return_counts=True)
    texts = [teacher.strings.as_string(key) for key in teacher.vectors.key2row]
    word_of = {word_key(text, "en"): text for text in texts if text.islower()}
    word_keys = np.array([key for key in keys.tolist() if key in word_of], dtype=np.uint32)
    words = [word_of[key] for key in word_keys.tolist()]
    keys = np.union1d(keys[counts >= _LEAST_EXAMPLES], word_keys)
    table = np.zeros((len(keys) + 1, EMBEDDING_WIDTH), dtype=np.float32)
    if words:
        known = np.array([teacher.get_vector(word) for word in words])
        known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-6
        known -= known.mean(axis=0)
        known = known @ np.linalg.eigh(known.T @ known)[1][:, -EMBEDDING_WIDTH:]
        table[keys.searchsorted(word_keys), : known.shape[1]] = known * (0.4 / known.std())
    return keys, table


def _joined(numberings: list[np.ndarray]) -> np.ndarray:
    """Several numberings from 0 as one."""
    offsets = np.cumsum([0] + [ids.max() + 1 for ids in numberings[:-1]])
    return np.concatenate([ids + offset for ids, offset in zip(numberings, offsets, strict=True)])


def _sum_by(ids: np.ndarray, rows: Matrix) -> Matrix:
    sums = np.zeros((ids.max() + 1, rows.shape[1]), dtype=np.float32)
    OPS.scatter_add(sums, ids.astype(np.int32), np.ascontiguousarray(rows))
    return sums

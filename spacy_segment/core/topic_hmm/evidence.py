"""How well each unit fits each topic, in log odds against the collection as a whole.

Every figure that describes a topic comes from *other* documents: those that a model was fitted on
or, during the search, the rest of the collection.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import Collection

# A word is explained by its own document this often, so a repeated name is no sign of a topic.
_DOCUMENT_SHARE = 0.4
# Each topic is smoothed with the collection's words: this share of an average topic's worth.
_SMOOTHING = 0.35
# A unit's words are not independent, so its evidence grows as the root of their number. A unit of
# this many counts in full.
_PLAIN_LENGTH = 15
# Any word can turn up in any topic, so none counts against one by more than this.
_LEAST_WORD_SCORE = -1.0
# Stop words tell a style, such as a prediction or an instruction, but less than content words do.
_STOP_WEIGHT = 0.7
_PLACE_WEIGHT = 0.2
# A small topic is smoothed more, and so would collect the units that fit no topic well.
_SIZE_WEIGHT = 0.1
_VECTOR_WEIGHT = 2.0
# Vectors speak for the words that no other document has, so their weight grows with that share.
_NEW_WORDS_GAIN = 4.0
_VECTORS_NEEDED = 2  # for each dimension
_VECTOR_PRIOR = 5.0  # units at the collection's mean that are added to each topic


class WordEvidence:
    """The evidence of a collection's words. Only the `entries` that occur elsewhere count."""

    def __init__(
        self, collection: Collection, entries: Ints, frequencies: Floats, weights: Floats
    ) -> None:
        """For each of `entries`: its term's share of all the words elsewhere, and its weight."""
        counts = collection.counts[:, entries]
        in_document = collection.entry_counts[entries]
        documents = collection.entry_documents[entries]
        sizes = np.bincount(documents, in_document)[documents]
        own = _DOCUMENT_SHARE * (in_document - 1) / np.maximum(sizes - 1, 1)
        plain = own + (1 - _DOCUMENT_SHARE) * frequencies
        self._frequencies = frequencies.astype(np.float32)[:, None]
        self._own = (own / plain).astype(np.float32)[:, None]
        self._scale = ((1 - _DOCUMENT_SHARE) / plain).astype(np.float32)[:, None]
        weights = weights * np.where(collection.entry_is_stop[entries], _STOP_WEIGHT, 1)
        lengths = np.maximum(counts @ weights, 1)
        values = weights[counts.indices] * np.repeat(
            np.sqrt(_PLAIN_LENGTH / lengths), np.diff(counts.indptr)
        )
        self.matrix = csr_array(
            (values.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape
        )

    def scores(self, counts: Matrix, sizes: Matrix, mean_size: float) -> Matrix:
        """From each entry's `counts` by topic, which are overwritten, and the topics' sizes."""
        prior = np.float32(_SMOOTHING * mean_size)
        counts += prior * self._frequencies
        counts /= sizes + prior
        counts *= self._scale
        counts += self._own
        return self.matrix @ np.maximum(np.log(counts, out=counts), _LEAST_WORD_SCORE, out=counts)


def entropies(totals: Floats, sums_of_xlogx: Floats) -> Floats:
    """The entropy of sets of counts, from each set's total and its sum of count x log(count)."""
    return np.maximum((xlogy(totals, totals) - sums_of_xlogx) / np.maximum(totals, 1e-12), 0)


def relative(values: Floats) -> Floats:
    """As shares of the largest."""
    return values / max(values.max(initial=0), 1e-12)


def place_scores(places: Matrix, counts: Matrix) -> Matrix:
    """What is known before a unit is read, from the topics' `counts` at each place."""
    counts = counts + 1
    here = places @ (counts / counts.sum(axis=1, keepdims=True))
    anywhere = counts.sum(axis=0) / counts.sum()
    sizes = anywhere / anywhere.mean()
    return _PLACE_WEIGHT * np.log(here / anywhere) + _SIZE_WEIGHT * np.log(sizes)


def whitening(n_vectors: float, total: Floats, products: Floats) -> tuple[Matrix, Matrix]:
    """The mean of some vectors, and a projection that evens out the spread around it."""
    mean = total / max(n_vectors, 1)
    variances, axes = np.linalg.eigh(products / max(n_vectors, 1) - np.outer(mean, mean))
    ridge = max(variances.sum(), 1e-3) / max(len(variances), 1)
    # Correlations can be trusted only when there are many more vectors than dimensions.
    ridge *= 1 + _VECTORS_NEEDED * len(variances) / max(n_vectors, 1)
    projection = axes / np.sqrt(np.maximum(variances, 0) + ridge)
    return mean.astype(np.float32), projection.astype(np.float32)


def whiten(vectors: Matrix, mean: Matrix, projection: Matrix) -> Matrix:
    """Units without a vector stay at zero."""
    return (vectors - mean) @ projection * vectors.any(axis=1, keepdims=True)


def vector_weights(collection: Collection, is_known: Bools) -> Matrix:
    """A column with the weight of each unit's vector, given which entries occur elsewhere."""
    is_content = (~collection.entry_is_stop).astype(np.float32)
    n_new, n_all = collection.counts @ (is_content * ~is_known), collection.counts @ is_content
    weights = 1 + _NEW_WORDS_GAIN * n_new / np.maximum(n_all, 1)
    weights *= _VECTOR_WEIGHT * collection.embedding_weight * collection.embeddings.any(axis=1)
    return weights[:, None]


def vector_scores(vectors: Matrix, sums: Matrix, sizes: Matrix) -> Matrix:
    """The evidence of whitened vectors, from each topic's sum of them and its number of units."""
    centres = sums / (sizes + np.float32(_VECTOR_PRIOR))[:, None]
    return vectors @ centres.T - (centres * centres).sum(axis=1) / 2

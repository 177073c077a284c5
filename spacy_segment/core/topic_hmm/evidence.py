"""How well each unit fits each topic, in log odds against the collection as a whole.

Every figure that describes a topic comes from *other* documents: those that a model was fitted on
or, during the search, the rest of the collection.
"""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import Collection
from .parameters import Parameters


class WordEvidence:
    """The evidence of a collection's words. Only the `entries` that occur elsewhere count."""

    def __init__(
        self,
        collection: Collection,
        entries: Ints,
        frequencies: Floats,
        weights: Floats,
        parameters: Parameters,
    ) -> None:
        """For each of `entries`: its term's share of all the words elsewhere, and its weight."""
        self._parameters = parameters
        counts = collection.counts[:, entries]
        in_document = collection.entry_counts[entries]
        documents = collection.entry_documents[entries]
        sizes = np.bincount(documents, in_document)[documents]
        own = parameters.document_share * (in_document - 1) / np.maximum(sizes - 1, 1)
        plain = own + (1 - parameters.document_share) * frequencies
        self._frequencies = frequencies.astype(np.float32)[:, None]
        self._own = (own / plain).astype(np.float32)[:, None]
        self._scale = ((1 - parameters.document_share) / plain).astype(np.float32)[:, None]
        weights = weights * np.where(collection.entry_is_stop[entries], parameters.stop_weight, 1)
        lengths = np.maximum(counts @ weights, 1)
        values = weights[counts.indices] * np.repeat(
            np.sqrt(parameters.plain_length / lengths), np.diff(counts.indptr)
        )
        self.matrix = csr_array(
            (values.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape
        )

    def scores(self, counts: Matrix, sizes: Matrix, mean_size: float) -> Matrix:
        """From each entry's `counts` by topic, which are overwritten, and the topics' sizes."""
        prior = np.float32(self._parameters.smoothing * mean_size)
        counts += prior * self._frequencies
        counts /= sizes + prior
        counts *= self._scale
        counts += self._own
        np.maximum(np.log(counts, out=counts), self._parameters.least_word_score, out=counts)
        return self.matrix @ counts


def place_scores(places: Matrix, counts: Matrix, parameters: Parameters) -> Matrix:
    """What is known before a unit is read, from the topics' `counts` at each place."""
    counts = counts + 1
    here = places @ (counts / counts.sum(axis=1, keepdims=True))
    anywhere = counts.sum(axis=0) / counts.sum()
    sizes = anywhere / anywhere.mean()
    return parameters.place_weight * np.log(here / anywhere) + parameters.size_weight * np.log(
        sizes
    )


def whitening(
    n_vectors: float, total: Floats, products: Floats, parameters: Parameters
) -> tuple[Matrix, Matrix]:
    """The mean of some vectors, and a projection that evens out the spread around it."""
    mean = total / max(n_vectors, 1)
    variances, axes = np.linalg.eigh(products / max(n_vectors, 1) - np.outer(mean, mean))
    ridge = max(variances.sum(), 1e-3) / max(len(variances), 1)
    ridge *= 1 + parameters.vectors_needed * len(variances) / max(n_vectors, 1)
    projection = axes / np.sqrt(np.maximum(variances, 0) + ridge)
    return mean.astype(np.float32), projection.astype(np.float32)


def whiten(vectors: Matrix, mean: Matrix, projection: Matrix) -> Matrix:
    """Units without a vector stay at zero."""
    return (vectors - mean) @ projection * vectors.any(axis=1, keepdims=True)


def vector_weights(collection: Collection, is_known: Bools, parameters: Parameters) -> Matrix:
    """A column with the weight of each unit's vector, given which entries occur elsewhere."""
    is_content = (~collection.entry_is_stop).astype(np.float32)
    n_new, n_all = collection.counts @ (is_content * ~is_known), collection.counts @ is_content
    weights = 1 + parameters.new_words_gain * n_new / np.maximum(n_all, 1)
    weights *= (
        parameters.vector_weight * collection.embedding_weight * collection.embeddings.any(axis=1)
    )
    return weights[:, None]


def vector_scores(vectors: Matrix, sums: Matrix, sizes: Matrix, parameters: Parameters) -> Matrix:
    """The evidence of whitened vectors, from each topic's sum of them and its number of units."""
    centres = sums / (sizes + np.float32(parameters.vector_prior))[:, None]
    return vectors @ centres.T - (centres * centres).sum(axis=1) / 2

"""How well each unit fits each topic, in log odds against the collection as a whole.

Every figure that describes a topic comes from *other* documents: those that a model was fitted on
or, during the search, the rest of the collection.
"""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import Collection

# A word is explained by its own document this often, so a repeated name is no sign of a topic.
_DOCUMENT_SHARE = 0.4
_SMOOTHING = 0.35  # the collection's words added to each topic, in average topics
# A unit's words are not independent, so its evidence grows as the root of their number. A unit of
# this many counts in full.
_PLAIN_LENGTH = 15
_LEAST_WORD_SCORE = -1.0  # any word can turn up in any topic
_STOP_WEIGHT = 0.7  # stop words tell a style, such as an instruction, but little more
_PLACE_WEIGHT = 0.2
_SIZE_WEIGHT = 0.1  # a small topic is smoothed more, and would collect what fits none
VECTOR_CENTRING = 0.5  # a document's subject shifts all of its vectors
_VECTOR_WEIGHT = 2.0
_NEW_WORDS_GAIN = 4.0  # vectors speak for the words that no other document has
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
        np.maximum(np.log(counts, out=counts), _LEAST_WORD_SCORE, out=counts)
        return self.matrix @ counts


def place_scores(places: Matrix, counts: Matrix) -> Matrix:
    """What is known before a unit is read, from the topics' `counts` at each place."""
    counts = counts + 1
    here = places @ (counts / counts.sum(axis=1, keepdims=True))
    anywhere = counts.sum(axis=0) / counts.sum()
    sizes = anywhere / anywhere.mean()
    return _PLACE_WEIGHT * np.log(here / anywhere) + _SIZE_WEIGHT * np.log(sizes)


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

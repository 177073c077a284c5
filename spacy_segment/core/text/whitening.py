"""Whitening, which lets every direction of the units' vectors count alike."""

import numpy as np

from ..arrays import Floats, Matrix

_VECTORS_NEEDED = 2  # for each dimension, to rely on their correlations


def whitening(n_vectors: float, total: Floats, products: Floats) -> tuple[Matrix, Matrix]:
    """The mean of some vectors, and a projection that evens out the spread around it."""
    mean = total / max(n_vectors, 1)
    variances, axes = np.linalg.eigh(products / max(n_vectors, 1) - np.outer(mean, mean))
    ridge = max(variances.sum(), 1e-3) / max(len(variances), 1)
    ridge *= 1 + _VECTORS_NEEDED * len(variances) / max(n_vectors, 1)
    projection = axes / np.sqrt(np.maximum(variances, 0) + ridge)
    return mean.astype(np.float32), projection.astype(np.float32)


def whiten(vectors: Matrix, mean: Matrix, projection: Matrix) -> Matrix:
    """Units without a vector stay at zero."""
    return (vectors - mean) @ projection * vectors.any(axis=1, keepdims=True)

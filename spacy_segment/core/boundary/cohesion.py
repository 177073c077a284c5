"""How much each unit looks like the start of a topic, from its ties to the rest of the text."""

import numpy as np

from ..arrays import Floats, Matrix
from ..jit import kernel
from ..text.bags import Bags

# A tie to a unit this far away counts 1/e as much as one to a neighbour.
_DECAY_LENGTH = 4.0
REACH = 12
_CLIP = 3.0


def cohesion_scores(
    band: Matrix, typicality: Floats, echoes: Floats, weights: tuple[float, ...]
) -> Floats:
    """The log odds of a cut before each unit, and 0 for the end, from a band of similarities.

    The six `weights` are for one standard deviation in how much: the unit is tied to what follows,
    and to what went before; the same for the unit before it; it speaks of the document's subject
    in general; it resembles the document's first unit.
    """
    decay = np.exp(-np.arange(1, min(REACH, band.shape[1]) + 1) / _DECAY_LENGTH)
    return _combine(band, decay, typicality, echoes, np.array(weights))


def lexical_signs(vectors: Bags) -> tuple[Floats, Floats]:
    """Each unit's similarity to all the others, and to the first."""
    offsets, units, terms, values, _ = vectors
    n_units = len(offsets) - 1
    others = np.bincount(terms, values)[terms] - values
    in_first = np.bincount(terms, values * (units == 0))[terms]
    typicality = np.bincount(units, values * others, minlength=n_units)
    return np.sqrt(typicality), np.sqrt(np.bincount(units, values * in_first, minlength=n_units))


def embedding_signs(embeddings: Matrix) -> tuple[Floats, Floats]:
    """The same as `lexical_signs`, for rows of length 1."""
    typicality = np.einsum("ij,j->i", embeddings, embeddings.mean(axis=0))
    return typicality.astype(float), np.einsum("ij,j->i", embeddings, embeddings[0]).astype(float)


@kernel
def _combine(
    band: Matrix, decay: Floats, typicality: Floats, echoes: Floats, weights: Floats
) -> Floats:
    n_units = len(band)
    signs = np.zeros((len(weights), n_units), dtype=np.float64)
    for unit in range(n_units):
        for d in range(min(len(decay), n_units - unit - 1)):
            signs[0, unit] += decay[d] * band[unit, d]
            signs[1, unit + d + 1] += decay[d] * band[unit, d]
    for unit in range(1, n_units):
        signs[2, unit], signs[3, unit] = signs[0, unit - 1], signs[1, unit - 1]
        signs[4, unit], signs[5, unit] = typicality[unit], echoes[unit]
    scores = np.zeros(n_units + 1, dtype=np.float64)
    for sign in range(len(weights)):
        mean = square = 0.0
        for value in signs[sign, 1:]:
            mean += value / (n_units - 1)
            square += value * value / (n_units - 1)
        deviation = np.sqrt(max(square - mean * mean, 0.0)) + 0.01
        for unit in range(1, n_units):
            standard = (signs[sign, unit] - mean) / deviation
            scores[unit] += weights[sign] * min(max(standard, -_CLIP), _CLIP)
    return scores

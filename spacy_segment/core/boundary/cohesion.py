"""How much each unit looks like the start of a topic, by its embedding.

The network is trained without embeddings, so that it serves any. These weights are set by hand.
"""

import numpy as np

from ..arrays import Floats, Matrix
from ..text.similarity import embedding_band

# The weight of a similarity to each of the next units.
_DECAY = np.exp(-np.arange(1, 13) / 4)
# In nats, for one standard deviation in how much: a unit is tied to what follows, and to what went
# before; the same for the unit before it; it resembles the whole document, and the first unit.
_WEIGHTS = np.array([0.3, -0.55, -0.45, 0.15, 0.3, 0.25])
# In a document of this many units, the scores count half.
_FEW_UNITS = 9.5


def cohesion_scores(embeddings: Matrix, centred: Matrix) -> Floats:
    """The log odds of a cut before each unit but the first."""
    n_units = len(embeddings)
    ties = embedding_band(centred, len(_DECAY)) * _DECAY
    targets = np.arange(n_units)[:, None] + np.arange(1, len(_DECAY) + 1)
    forward, backward = ties.sum(axis=1), np.bincount(targets.ravel(), ties.ravel())[:n_units]
    whole, first = np.einsum("ij,kj->ki", embeddings[1:], [embeddings.mean(axis=0), embeddings[0]])
    signs = np.array([forward[1:], backward[1:], forward[:-1], backward[:-1], whole, first])
    standard = (signs - signs.mean(axis=1)[:, None]) / (signs.std(axis=1)[:, None] + 0.01)
    return _WEIGHTS @ standard.clip(-3, 3) / (1 + (_FEW_UNITS / n_units) ** 2)

"""What a document's own headings say about its cuts."""

import numpy as np

from ..arrays import Floats, Ints
from .limits import DECISIVE

_DEEPEST = 6
# In nats, against a cut by topic inside a section of usual length.
_INSIDE_SECTION = 8.0
# A section is long from twice the median length, kept within these bounds, in units.
_LONG_SECTION = 40, 150
# The log odds of a change of shared topic at a heading.
_HINT = 6.0


def heading_scores(depths: Ints, *, top_only: bool = False) -> Floats:
    """Cut scores under which each heading starts a segment, and the deepest are given up first."""
    if not depths.any():
        return np.zeros(len(depths))
    if top_only:
        depths = depths * (depths == depths[depths > 0].min())
    edges = np.concatenate([[0], depths.nonzero()[0], [len(depths) - 1]])
    lengths = np.diff(edges)
    long = np.clip(2 * np.median(lengths), *_LONG_SECTION)
    # One heading says nothing about how the rest is divided.
    penalties = _INSIDE_SECTION * np.clip(2 - lengths / long, 0, 1) * (len(lengths) > 2)
    scores = np.append(-np.repeat(penalties, lengths), 0)
    scores[edges[1:-1]] = DECISIVE * (2 + _DEEPEST - np.minimum(depths[edges[1:-1]], _DEEPEST))
    scores[0] = 0
    return scores


def chapter_edges(depths: Ints) -> Ints | None:
    """The edges of the highest headings, if there are deeper ones for the next level."""
    levels = np.unique(depths[depths > 0])
    if len(levels) < 2:
        return None
    return np.concatenate([[0], np.flatnonzero(depths == levels[0]), [len(depths) - 1]])


def heading_hints(depths: Ints | None) -> Floats | float:
    """Milder scores, for an aligner, which may find that two sections share a topic."""
    return 0.0 if depths is None else np.where(depths > 0, _HINT, 0.0)

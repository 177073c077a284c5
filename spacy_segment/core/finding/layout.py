"""How the units of documents add up to passages.

A unit's *mass* is its share of a passage. Evidence is summed over a passage and divided by the
root of its length, so that short and long passages are scored on one scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints
from ..text.collection import Collection, DocumentArrays, indicator
from .parameters import FinderParameters

_FEWEST_PARAGRAPHS = 3  # fewer say nothing of where a passage ends
_UNIT_WORDS = 3  # added to each unit, so that one without words has some mass
_TITLE_SHARE = 0.8  # a heading over this much of a document is its title


class Layout:
    def __init__(self, documents: Sequence[DocumentArrays], parameters: FinderParameters) -> None:
        self.collection = collection = Collection(documents)
        depths = np.concatenate([document.heading_depths for document in documents])
        is_first = np.diff(collection.unit_documents, prepend=-1) > 0
        is_headed = np.roll(depths > 0, 1) & ~is_first
        is_start = np.concatenate([document.starts_paragraph for document in documents])
        is_start = (is_start | (depths > 0)) & ~is_headed | is_first
        self.paragraphs = np.cumsum(is_start) - 1
        counts = np.bincount(collection.unit_documents, is_start)
        is_flat = (counts < _FEWEST_PARAGRAPHS)[collection.unit_documents]

        words = np.diff(collection.counts.indptr) + float(_UNIT_WORDS)
        longest = np.where(is_flat, parameters.window, parameters.longest_paragraph)
        sizes = np.minimum(np.bincount(self.paragraphs, words)[self.paragraphs], longest)
        self.mass = (words / sizes)[:, None]
        self.weights = (sizes + parameters.padding)[:, None] ** -0.5
        self._heading_weights = parameters.heading_weight / np.sqrt(words + parameters.padding)
        self._headings = _headings_over(depths, collection)

        odds = np.where(is_flat & ~is_start, self.mass[:, 0], 1)
        self.cut_scores = np.log(np.where(depths > 0, parameters.heading_cut, odds))
        self.is_inner = ~is_start & ~is_flat | is_headed

        # The passages around each unit: beside its paragraph, or beside itself if there are none.
        units = np.arange(collection.n_units)
        first = np.where(is_flat, units, self.paragraphs.searchsorted(self.paragraphs))
        end = np.where(is_flat, units + 1, self.paragraphs.searchsorted(self.paragraphs, "right"))
        self._paragraph_ends = self.paragraphs.searchsorted(self.paragraphs, "right")
        self._masses = masses = np.append(0, np.cumsum(self.mass))
        starts, ends = (collection.offsets[collection.unit_documents + i] for i in (0, 1))
        self.before = Ranges(np.maximum(masses.searchsorted(masses[first] - 1.001), starts), first)
        self.after = Ranges(end, np.minimum(masses.searchsorted(masses[end] + 0.999), ends))

    def pool(self, evidence: Floats) -> Floats:
        """Each unit's part of its passage's evidence, from that of its words and its headings."""
        # A heading about something else does not rule a passage out.
        headed = self._headings @ (self._heading_weights[:, None] * np.maximum(evidence, 0))
        return self.weights * evidence + self.mass * headed

    def density(self, values: Floats) -> Floats:
        """For each unit, the sum over its paragraph for each passage that this holds."""
        by_paragraph = indicator(self.paragraphs, self.paragraphs[-1] + 1)
        return (by_paragraph @ values / (by_paragraph @ self.mass))[self.paragraphs]

    def best_passages(self, values: Floats) -> Floats:
        """For each document, the highest sum over one passage."""
        ends = np.minimum(
            self._masses.searchsorted(self._masses[:-1] + 0.999), self._paragraph_ends
        )
        sums = Ranges(np.arange(len(ends)), ends).sum(values)
        return np.maximum.reduceat(sums, self.collection.offsets[:-1])


@dataclass(frozen=True)
class Ranges:
    """A range of units for each unit."""

    starts: Ints
    ends: Ints

    def sum(self, values: Floats) -> Floats:
        totals = np.pad(np.cumsum(values, axis=0, dtype=np.float64), ((1, 0), (0, 0)))
        return totals[self.ends] - totals[self.starts]

    def spread(self, values: Floats) -> Floats:
        """Add each unit's values to all the units of its range."""
        n_edges = len(values) + 1
        steps = (indicator(self.starts, n_edges) - indicator(self.ends, n_edges)) @ values
        return np.maximum(np.cumsum(steps, axis=0)[:-1], 0)


def _headings_over(depths: Ints, collection: Collection) -> csr_array:
    """Units by units: 1 where the second is a heading of a section that the first is in."""
    headings = np.flatnonzero(depths)
    documents = collection.unit_documents[headings]
    ends = collection.offsets[documents + 1]
    for depth in np.unique(depths[headings]):
        higher = np.append(headings[depths[headings] <= depth], len(depths))
        following = higher[higher.searchsorted(headings, "right")]
        ends = np.where(depths[headings] == depth, np.minimum(ends, following), ends)
    lengths = ends - headings
    lengths *= lengths < _TITLE_SHARE * np.diff(collection.offsets)[documents]
    columns = np.repeat(headings, lengths)
    rows = columns + np.arange(len(columns)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(depths), len(depths)))

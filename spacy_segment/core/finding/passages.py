"""Documents as a table of passages by features. A feature is a term, or two terms in a row."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array, diags_array

from ..arrays import Bools, Floats, Ints, Matrix
from ..text.collection import DocumentArrays, indicator, stack_embeddings

# A paragraph's first word counts this much more than a late one, and the gain fades over so many.
_LEAD_GAIN, _LEAD_WORDS = 3.0, 15
_HEADING_WEIGHT = 4.0  # of a heading's words, in every passage under it
# A heading over this share of a document is its title. A paragraph of that size says nothing of
# where a passage ends, so it is divided into its units.
_WHOLE_SHARE = 0.7
# Such a unit is read together with its neighbours, which have these weights.
_WINDOW = np.array([1, 2, 4, 8, 4, 2, 1]) / 8
_WINDOW_GAIN = 3.0  # in place of the gain of a paragraph's first words, which a window lacks
_SATURATION = 0.17  # the count that earns half of a feature's weight, over the root of the length
_PADDING = 20  # words added to each passage's length, so that a short one is not too sure
_LENGTH_EXPONENT = 0.4  # a classifier's features are divided by this power of the length
# A passage's place in its document is a feature too, shared between the nearest two of these terms.
PLACES = [f"<place {number}>" for number in range(6)]
_PLACE_WEIGHT = 1.25
_SHINGLE = 5  # words in a row by which copies are recognized
_PAIR_BASE = 1 << 32


class PassageTable:
    """The passages of some documents: their paragraphs, or else a window around each unit.

    The columns are `terms`, then `pairs`, which are keys in order.
    """

    def __init__(
        self, documents: Sequence[DocumentArrays], terms: Mapping[str, int], pairs: Ints
    ) -> None:
        self._documents = documents
        unit_offsets = np.cumsum([0, *(document.n_units for document in documents)])
        sizes = np.concatenate([np.diff(document.offsets) for document in documents])
        depths = np.concatenate([document.heading_depths for document in documents])
        is_start = np.concatenate([document.starts_paragraph for document in documents])
        is_start, paragraphs = _passage_starts(is_start, depths, sizes, unit_offsets)
        self.starts = np.flatnonzero(is_start)  # in units, through all the documents
        self.offsets = self.starts.searchsorted(unit_offsets)  # of each document's passages
        self.documents = np.repeat(np.arange(len(documents)), np.diff(self.offsets))
        self.unit_passages = np.cumsum(is_start) - 1
        self._windows = _windows(paragraphs[self.starts])
        self.is_divided = np.diff(self._windows.indptr) > 1
        self._n_words = np.add.reduceat(sizes, self.starts)
        lengths = self._windows @ self._n_words + _PADDING
        self._scales = lengths**-_LENGTH_EXPONENT

        self._words, units = words_and_units(documents, terms)
        positions, columns = _occurrences(self._words, units, len(terms), pairs)
        units, n_columns = units[positions], len(terms) + len(pairs)
        rows = self.unit_passages[units]
        distances = positions - (np.cumsum(self._n_words) - self._n_words)[rows]
        amounts = 1 + _LEAD_GAIN * np.exp(-distances / _LEAD_WORDS)
        amounts[self.is_divided[rows]] = _WINDOW_GAIN
        # A heading counts alike in every passage of its section, so that the section comes whole.
        sections = self._sections(depths, unit_offsets)
        in_heading = sections.sum(axis=0)[units] > 0
        amounts[in_heading] = 0
        counts = csr_array((amounts, (rows, columns)), shape=(len(self.starts), n_columns))
        cells = np.ones(in_heading.sum()), (units[in_heading], columns[in_heading])
        headings = csr_array(cells, shape=(len(sizes), n_columns))
        counts = self._windows @ counts + _HEADING_WEIGHT * sections @ headings
        # As in BM25, each further use adds less, and a use says less in a longer passage.
        halves = _SATURATION * np.sqrt(lengths)
        counts.data /= counts.data + np.repeat(halves, np.diff(counts.indptr))
        self.counts = counts + self._places(terms, n_columns)

    @cached_property
    def features(self) -> csr_array:
        """The counts, on one scale for short and long passages."""
        return diags_array(self._scales) @ self.counts

    @cached_property
    def vectors(self) -> Floats:
        """The mean of each passage's vectors. It has no columns if the documents have none."""
        vectors = stack_embeddings(self._documents)
        members = self._windows @ indicator(self.unit_passages, len(self.starts))
        return members @ vectors / np.maximum(members @ vectors.any(axis=1), 1)[:, None]

    @cached_property
    def shingles(self) -> Ints:
        """A hash of the run of words that starts at each word."""
        hashes = self._words
        for shift in range(1, _SHINGLE):
            hashes = hashes * 1_000_003 + np.roll(self._words, -shift)
        return hashes

    def originality(self) -> Floats:
        """About 1 / n for a passage of which there are n near-copies."""
        _, inverse, copies = np.unique(self.shingles, return_inverse=True, return_counts=True)
        return np.exp(-self.mean(np.log(copies[inverse])))

    def mean(self, values: Floats | Bools) -> Floats:
        """For each passage, from a value for each word."""
        passages = np.repeat(np.arange(len(self.starts)), self._n_words)
        return np.bincount(passages, values, len(self.starts)) / np.maximum(self._n_words, 1)

    def best(self, values: Floats) -> Floats:
        """The highest of each document's values."""
        return np.maximum.reduceat(values, self.offsets[:-1])

    def scores(self, classifiers: Floats | Matrix) -> Floats:
        """A classifier has a weight for each feature and each number of a vector, then a bias."""
        n_features = self.counts.shape[1]
        weights, vector_weights = classifiers[:n_features], classifiers[n_features:-1]
        scores = diags_array(self._scales) @ (self.counts @ weights) + classifiers[-1]
        if len(vector_weights) and (width := self.vectors.shape[1]):
            if width != len(vector_weights):
                raise ValueError(
                    f"The finder was fitted with vectors of {len(vector_weights)} numbers, but "
                    f"`embeddings` now gives {width}. Use the same vectors, or fit again."
                )
            scores += self.vectors @ vector_weights
        return scores

    def _places(self, terms: Mapping[str, int], n_columns: int) -> csr_array:
        """Passages by features. An only passage, such as an example, has no place."""
        totals = np.diff(self.offsets)[self.documents]
        progress = (np.arange(len(totals)) - self.offsets[self.documents] + 0.5) / totals
        distances = abs(progress[:, None] * (len(PLACES) - 1) - np.arange(len(PLACES)))
        shares = _PLACE_WEIGHT * np.maximum(1 - distances, 0) * (totals > 1)[:, None]
        columns = np.array([terms.get(place, -1) for place in PLACES])
        return csr_array(shares) @ indicator(columns, n_columns).T

    def _sections(self, depths: Ints, unit_offsets: Ints) -> csr_array:
        """Passages by units: 1 where the unit is the heading of a section around the passage."""
        headings = np.flatnonzero(depths)
        documents = self.documents[self.unit_passages[headings]]
        ends = unit_offsets[documents + 1]
        for depth in np.unique(depths[headings]):
            higher = np.append(headings[depths[headings] <= depth], len(depths))
            following = higher[higher.searchsorted(headings, "right")]
            ends = np.where(depths[headings] == depth, np.minimum(ends, following), ends)
        firsts = self.unit_passages[headings]
        counts = self.unit_passages[ends - 1] + 1 - firsts
        counts *= ends - headings < _WHOLE_SHARE * np.diff(unit_offsets)[documents]
        rows = np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)
        cells = np.ones(len(rows)), (rows, np.repeat(headings, counts))
        return csr_array(cells, shape=(len(self.starts), len(depths)))


def words_and_units(
    documents: Sequence[DocumentArrays], terms: Mapping[str, int]
) -> tuple[Ints, Ints]:
    """For each word of the documents, its column or -1, and the number of its unit."""
    words = [np.fromiter(map(terms.get, d.names, repeat(-1)), np.int64)[d.ids] for d in documents]
    sizes = np.concatenate([np.diff(document.offsets) for document in documents])
    return np.concatenate(words), np.repeat(np.arange(len(sizes)), sizes)


def adjacent_pairs(words: Ints, units: Ints) -> tuple[Ints, Ints]:
    """Where two known words follow each other in a unit, and a key for the two."""
    firsts = np.flatnonzero((units[1:] == units[:-1]) & (words[1:] >= 0) & (words[:-1] >= 0))
    return firsts, words[firsts] * _PAIR_BASE + words[firsts + 1]


def _occurrences(words: Ints, units: Ints, n_terms: int, pairs: Ints) -> tuple[Ints, Ints]:
    """Where each known feature starts among the words, and its column."""
    firsts, keys = adjacent_pairs(words, units)
    found = pairs.searchsorted(keys)
    is_known = np.append(pairs, -1)[found] == keys
    positions = np.concatenate([np.flatnonzero(words >= 0), firsts[is_known]])
    return positions, np.concatenate([words[words >= 0], n_terms + found[is_known]])


def _passage_starts(
    starts_paragraph: Bools, depths: Ints, sizes: Ints, offsets: Ints
) -> tuple[Bools, Ints]:
    """For each unit, whether it starts a passage, and the number of its paragraph."""
    is_headed = np.roll(depths > 0, 1)
    is_headed[offsets[:-1]] = False
    is_start = (starts_paragraph | (depths > 0)) & ~is_headed
    is_start[offsets[:-1]] = True
    paragraphs = np.cumsum(is_start) - 1
    whole = np.repeat(np.add.reduceat(sizes, offsets[:-1]), np.diff(offsets))
    is_divided = np.bincount(paragraphs, sizes)[paragraphs] > _WHOLE_SHARE * whole
    return is_start | is_divided & ~is_headed, paragraphs


def _windows(paragraphs: Ints) -> csr_array:
    """Passages by passages: the weights of each one's neighbours within its paragraph."""
    reach = len(_WINDOW) // 2
    around = sliding_window_view(np.pad(paragraphs, reach, constant_values=-1), len(_WINDOW))
    rows, steps = np.nonzero(around == paragraphs[:, None])
    return csr_array((_WINDOW[steps], (rows, rows + steps - reach)))

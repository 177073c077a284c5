"""Documents to align, as arrays, and the entropies of their terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from ..arrays import Bools, Floats, Ids, Ints, Matrix

UNALIGNED = -1  # the topic of a unit that has none
N_PLACES = 6  # a unit's place in its document is shared between the nearest two of these


@dataclass(frozen=True)
class DocumentArrays:
    """One document of N units."""

    names: list[str]  # of each term
    is_stop: Bools  # of each term
    ids: Ids  # the term of each occurrence
    offsets: Ints  # N + 1; unit i has the occurrences offsets[i]:offsets[i + 1]
    cut_scores: Floats  # N; the log odds for a cut before each unit
    embeddings: Matrix | None = None  # N rows
    embedding_weight: float = 0.0  # from 0 to 1
    starts_paragraph: Bools | Sequence[bool] = ()  # N, for finding
    heading_depths: Ints | Sequence[int] = ()  # N, for finding; 0 for a unit that is no heading

    @property
    def n_units(self) -> int:
        return len(self.cut_scores)

    @property
    def size(self) -> int:
        """In words. A unit takes about the memory and time of ten more."""
        return len(self.ids) + 10 * self.n_units


class Collection:
    """Documents side by side. An *entry* is one term in one document."""

    def __init__(self, documents: Sequence[DocumentArrays], centring: float = 0.0) -> None:
        """`centring` is the share of a document's mean vector that its vectors lose."""
        lengths = np.array([document.n_units for document in documents])
        sizes = np.array([len(document.names) for document in documents])
        self.n_documents, self.n_units = len(documents), int(lengths.sum())
        self.offsets = np.concatenate([[0], np.cumsum(lengths)])
        self.unit_documents = np.repeat(np.arange(len(documents)), lengths)
        self.cut_scores = np.concatenate([document.cut_scores for document in documents])

        numbers: dict[str, int] = {}
        terms = [numbers.setdefault(name, len(numbers)) for d in documents for name in d.names]
        self.names = list(numbers)
        self.entry_terms = np.array(terms, dtype=np.int64)
        self.entry_documents = np.repeat(np.arange(len(documents)), sizes)
        self.entry_is_stop = np.concatenate([document.is_stop for document in documents])
        firsts = np.cumsum(sizes) - sizes
        entries = np.concatenate([d.ids + n for d, n in zip(documents, firsts, strict=True)])
        ends = np.cumsum(np.concatenate([[0], *(np.diff(d.offsets) for d in documents)]))
        # Units by entries. A word that is said twice in a unit is no more evidence than once.
        self.occurrences = csr_array(
            (np.ones(len(entries), dtype=np.float32), entries, ends),
            shape=(self.n_units, len(terms)),
        )
        self.counts = self.occurrences.copy()
        self.counts.sum_duplicates()
        self.counts.data[:] = 1
        self.entry_counts = np.bincount(self.counts.indices, minlength=len(terms)).astype(
            np.float64
        )

        indices = np.arange(self.n_units) - self.offsets[self.unit_documents]
        self.progress = (indices + 0.5) / lengths[self.unit_documents]
        distances = np.abs(self.progress[:, None] * (N_PLACES - 1) - np.arange(N_PLACES))
        self.places = np.maximum(1 - distances, 0).astype(np.float32)
        self.embeddings = stack_embeddings(documents, centring)
        self.embedding_weight = max(document.embedding_weight for document in documents)

    def sum_by_term(self, values: Floats | Bools) -> Floats:
        """Add up a value of each entry."""
        return np.bincount(self.entry_terms, values, len(self.names)).astype(np.float64)


def stack_embeddings(documents: Sequence[DocumentArrays], centring: float = 0.0) -> Matrix:
    """A row for each unit, zero where it has no vector; no columns if none has."""
    width = max((d.embeddings.shape[1] for d in documents if d.embeddings is not None), default=0)
    blocks = []
    for document in documents:
        block = np.zeros((document.n_units, width), dtype=np.float32)
        if document.embeddings is not None and (known := document.embeddings.any(axis=1)).any():
            vectors = document.embeddings[known].astype(np.float32)
            block[known] = vectors - centring * vectors.mean(axis=0)
        blocks.append(block)
    return np.concatenate(blocks)


def indicator(groups: Ints, n_groups: int) -> csr_array:
    """The matrix that adds up the rows of each group. Rows of a negative group are left out."""
    rows = np.flatnonzero(groups >= 0)
    ones = np.ones(len(rows), dtype=np.float32)
    return csr_array((ones, (groups[rows], rows)), shape=(n_groups, len(groups)))


def one_hot(path: Ints, n_topics: int) -> Matrix:
    """Units by topics."""
    return (path[:, None] == np.arange(n_topics)).astype(np.float32)


def entropies(totals: Floats, sums_of_xlogx: Floats) -> Floats:
    """The entropy of sets of counts, from each set's total and its sum of count x log(count)."""
    return np.maximum((xlogy(totals, totals) - sums_of_xlogx) / np.maximum(totals, 1e-12), 0)


def relative(values: Floats) -> Floats:
    """As shares of the largest."""
    return values / max(values.max(initial=0), 1e-12)

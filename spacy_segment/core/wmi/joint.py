"""Joint segmentation and alignment as published by Sun, Zhou, Zha and Yen (CIKM 2006).

It maximises I_w, the weighted mutual information of terms and topics, one document at a time.
The paper's E_D and E_S are a term's entropies over documents and over topics, a and b their
exponents, p the number of topics and k the number of term clusters.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from ..arrays import Floats, Ints
from ..text.collection import Collection, entropies, indicator, one_hot, relative
from .steps import best_segments, move_terms

MAX_ROUNDS = 100
# Steps of the dynamic programme in one round over all documents, and its states for one document.
MAX_WORK = 5_000_000_000
MAX_STATES = 20_000_000


@dataclass(frozen=True)
class JointModel:
    """Where the search ended. Its step gives topics to any document, against this table."""

    terms: list[str]
    columns: Ints  # of each term: its own, or its cluster's
    weights: Floats  # of each term
    table: Floats  # topics x columns, of weighted counts

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    def assign(self, collection: Collection) -> Ints:
        """Each unit's topic. Unknown terms are left out."""
        rows = np.array([self._rows.get(name, -1) for name in collection.names], dtype=np.int64)
        rows = rows[collection.entry_terms]
        join = indicator(np.where(rows < 0, -1, self.columns[rows]), self.table.shape[1]).T
        counts = (collection.occurrences * self.weights[rows] @ join).tocsr()
        terms, starts = counts.indices.astype(np.int64), counts.indptr.astype(np.int64)
        path, sizes = np.zeros(collection.n_units, dtype=np.int64), self.table.sum(axis=1)
        for first, end in pairwise(collection.offsets):
            _check_work(collection, np.array([first, end]), len(sizes))
            units = starts[first : end + 1]
            best_segments(units, terms, counts.data, self.table, sizes, path[first:end])
        return path


def align_as_published(
    collection: Collection,
    n_topics: int,
    *,
    start: str,
    exponents: tuple[float, float] | None,
    n_clusters: int | None,
    seed: int,
) -> tuple[Ints, JointModel]:
    """Each unit's topic, and the model. Without `exponents`, terms are not weighted."""
    _check_work(collection, collection.offsets, n_topics)
    counts = csr_array(
        collection.occurrences @ indicator(collection.entry_terms, len(collection.names)).T,
        dtype=np.float64,
    )
    n_terms = counts.shape[1]
    weights = np.ones(n_terms) if exponents is None else first_weights(collection, exponents)
    path = (collection.progress * n_topics).astype(np.int64)
    if start == "alone":
        for a, b in pairwise(collection.offsets):
            topics = _realign(counts[a:b] * weights, np.array([0, b - a]), n_topics, path[a:b])
            path[a:b] = np.cumsum(np.diff(topics, prepend=topics[0]) != 0)

    n_clusters = min(n_clusters or n_terms, n_terms)
    clustering = n_clusters < n_terms
    clusters = np.arange(n_terms)
    if clustering:
        clusters = np.random.default_rng(seed).integers(n_clusters, size=n_terms)
    for _ in range(MAX_ROUNDS):  # steps 3 to 5
        moved = False
        if clustering:
            by_topic = counts.T @ one_hot(path, n_topics) * weights[:, None]
            moved = move_terms(by_topic, clusters, n_clusters)
        join = indicator(clusters, n_terms).T
        before, path = path, _realign(counts * weights @ join, collection.offsets, n_topics, path)
        if not moved and np.array_equal(before, path):
            break
    else:
        _warn_unsettled()

    counts = counts @ join
    by_document = indicator(collection.unit_documents, collection.n_documents) @ counts
    seen: set[bytes] = set()
    weights = np.ones(n_terms)
    while exponents and path.tobytes() not in seen:  # steps 6 to 8; new weights can cycle
        if len(seen) == MAX_ROUNDS:
            _warn_unsettled()
            break
        seen.add(path.tobytes())
        by_topic = indicator(path, n_topics) @ counts
        weights = term_weights(by_document, by_topic, exponents)
        path = _realign(counts * weights, collection.offsets, n_topics, path)
    table = (indicator(path, n_topics) @ counts).toarray() * weights
    return path, JointModel(collection.names, clusters, weights[clusters], table)


def term_weights(
    by_document: csr_array, by_topic: csr_array, exponents: tuple[float, float]
) -> Floats:
    """(E_D / max E_D)^a x (1 - E_S / max E_S)^b, from counts with a column for each term."""
    return _weigh(_column_entropies(by_document), _column_entropies(by_topic), exponents)


def first_weights(collection: Collection, exponents: tuple[float, float]) -> Floats:
    """Before there are topics, E_S is a term's mean entropy over the units of a document."""
    occurrences = collection.occurrences.astype(np.float64)
    occurrences.sum_duplicates()
    lengths = np.diff(collection.offsets)[collection.entry_documents]
    over_units = _column_entropies(occurrences) / np.log(np.maximum(lengths, 2))
    spread = collection.sum_by_term(np.ones(len(over_units)))
    own = occurrences.sum(axis=0)
    over_documents = entropies(collection.sum_by_term(own), collection.sum_by_term(xlogy(own, own)))
    return _weigh(over_documents, collection.sum_by_term(over_units) / spread, exponents)


def _weigh(over_documents: Floats, over_topics: Floats, exponents: tuple[float, float]) -> Floats:
    spread = relative(over_documents) if over_documents.any() else np.ones(len(over_documents))
    return spread ** exponents[0] * (1 - relative(over_topics)) ** exponents[1]


def _column_entropies(counts: csr_array) -> Floats:
    logs = np.bincount(counts.indices, xlogy(counts.data, counts.data), counts.shape[1])
    return entropies(counts.sum(axis=0), logs.astype(np.float64))


def _realign(counts: csr_array, offsets: Ints, n_topics: int, path: Ints) -> Ints:
    """Give each document in turn its best topics, from weighted `counts` of units by terms."""
    counts, path = counts.tocsr(), path.copy()
    terms, starts = counts.indices.astype(np.int64), counts.indptr.astype(np.int64)
    units = np.repeat(np.arange(len(path)), np.diff(starts))
    table, sizes = np.zeros((n_topics, counts.shape[1])), np.zeros(n_topics)

    def add(sign: int, own: slice) -> None:
        np.add.at(table, (path[units[own]], terms[own]), sign * counts.data[own])
        np.add.at(sizes, path[units[own]], sign * counts.data[own])

    add(1, slice(None))
    for first, end in pairwise(offsets):
        add(-1, slice(starts[first], starts[end]))
        best_segments(starts[first : end + 1], terms, counts.data, table, sizes, path[first:end])
        add(1, slice(starts[first], starts[end]))
    return path


def _check_work(collection: Collection, offsets: Ints, n_topics: int) -> None:
    lengths = np.diff(offsets).astype(np.float64)
    words = np.diff(collection.occurrences.indptr[offsets])
    work = n_topics * float(lengths @ (2.0**n_topics * lengths / 4 + 10 * words))
    if work > MAX_WORK or 2.0**n_topics * lengths.max() > MAX_STATES:
        raise ValueError(
            f"The paper's search tries every set of the {n_topics} topics at every unit of "
            f"documents of up to {lengths.max():,.0f} units, which is past its limit of "
            f"{MAX_WORK:,} steps a round or {MAX_STATES:,} states. Lower `n_topics`, or use the "
            "default `search`."
        )


def _warn_unsettled() -> None:
    warnings.warn(
        f"The paper's search had not settled after {MAX_ROUNDS} rounds. Its result is valid, but "
        "may not be a local optimum.",
        stacklevel=2,
    )

"""The sufficient statistics of a set of topics."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import xlogy

from ..arrays import Bools, Ints, Matrix
from ..text.collection import UNALIGNED, Collection, indicator, one_hot
from ..wmi.steps import move_terms
from .paths import count_transitions

MAX_TERMS = 50_000  # those in the fewest documents are dropped
_CLUSTER_ROUNDS = 5
_BY_TERM = ("counts", "count_logs", "spread", "stop_spread")


@dataclass(frozen=True)
class Statistics:
    """Counts over aligned units, for V terms, K topics and vectors of D numbers.

    Those of a collection's parts add up to those of the whole.
    """

    terms: list[str]
    counts: Matrix  # V x K
    count_logs: Matrix  # V; the sum over documents of count x log(count)
    spread: Matrix  # V; the documents that have the term
    stop_spread: Matrix  # V; those of them in which it is a stop word
    transitions: Matrix  # (K + 1) x (K + 1), as in `paths`
    places: Matrix  # N_PLACES x K
    presence: Matrix  # K; the documents that have each topic
    vector_counts: Matrix  # K
    vector_sums: Matrix  # K x D
    vector_products: Matrix  # D x D
    n_documents: int
    n_dropped: int = 0  # entries of the content terms that were dropped

    @classmethod
    def of(cls, collection: Collection, path: Ints, n_topics: int) -> "Statistics":
        is_aligned, documents = path != UNALIGNED, collection.unit_documents
        members, vectors = one_hot(path, n_topics), collection.embeddings[is_aligned]
        by_entry = collection.counts.T @ members
        totals = by_entry.sum(axis=1)
        in_documents = indicator(documents, collection.n_documents) @ members
        arrays = {
            "counts": indicator(collection.entry_terms, len(collection.names)) @ by_entry,
            "count_logs": collection.sum_by_term(xlogy(totals, totals)),
            "spread": collection.sum_by_term(totals > 0),
            "stop_spread": collection.sum_by_term((totals > 0) & collection.entry_is_stop),
            "transitions": count_transitions(path[is_aligned], documents[is_aligned], n_topics),
            "places": collection.places.T @ members,
            "presence": (in_documents > 0).sum(axis=0),
            "vector_counts": collection.embeddings.any(axis=1) @ members,
            "vector_sums": members.T @ collection.embeddings,
            "vector_products": vectors.T @ vectors,
        }
        arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(collection.names, n_documents=collection.n_documents, **arrays)

    @classmethod
    def sum(cls, given: Iterable["Statistics | None"]) -> "Statistics | None":
        """Of bounded size, but with spare terms, which a later part may show to be common."""
        if not (parts := list(filter(None, given))):
            return None
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(term, len(numbers)) for t in parts for term in t.terms]
        join = indicator(np.array(rows, dtype=np.int64), len(numbers))
        totals = {}
        for field in fields(cls)[1:]:
            values = [getattr(part, field.name) for part in parts]
            if field.name in _BY_TERM:
                totals[field.name] = join @ np.concatenate(values)
            else:
                # A part without any vectors has empty arrays for them.
                totals[field.name] = sum([v for v in values if np.size(v)] or values[:1])
        return cls(list(numbers), **totals).pruned(spare=4)

    @property
    def n_topics(self) -> int:
        return len(self.presence)

    @property
    def is_content(self) -> Bools:
        return 2 * self.stop_spread <= self.spread

    def pruned(self, spare: int = 1) -> "Statistics":
        """With at most `spare` times MAX_TERMS terms."""
        most = spare * MAX_TERMS
        order = np.argsort(-self.spread, kind="stable")
        kept = np.sort(order[: min(most, np.count_nonzero(self.spread))])
        return replace(
            self,
            terms=[self.terms[i] for i in kept.tolist()],
            n_dropped=self.n_dropped + int((self.spread * self.is_content)[order[most:]].sum()),
            **{name: getattr(self, name)[kept] for name in _BY_TERM},
        )

    def clustered(self, n_clusters: int, seed: int) -> "Statistics":
        """With each term spread over the topics as its cluster of like terms is."""
        if n_clusters >= len(self.terms):
            return self
        counts = self.counts.astype(np.float64)
        clusters = np.random.default_rng(seed).integers(n_clusters, size=len(counts))
        for _ in range(_CLUSTER_ROUNDS):
            move_terms(counts, clusters, n_clusters)
        pooled = (indicator(clusters, n_clusters) @ counts)[clusters]
        pooled *= (counts.sum(axis=1) / pooled.sum(axis=1))[:, None]
        return replace(self, counts=pooled.astype(np.float32))

"""The two steps that raise the mutual information of a table of weighted counts.

With f(x) = x log x, the information times the table's total is the sum of f over the cells, less
that over the row sums and the column sums, plus f of the total.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..jit import kernel

_TIE = 1e-9  # gains closer than this are equal; rounding must not keep a search going


@kernel
def _growth(amount: float, extra: float) -> float:
    """f(amount + extra) - f(amount)."""
    grown = amount + extra
    return (grown * np.log(grown) if grown > 0 else 0) - (
        amount * np.log(amount) if amount > 0 else 0
    )


@kernel
def best_segments(
    offsets: Ints, terms: Ints, values: Floats, table: Floats, sizes: Floats, path: Ints
) -> float:
    """Write the topics that add most information to the other documents' `table` into `path`.

    Unit i has `terms` and `values` at offsets[i]:offsets[i + 1]. `table` is topics x terms, and
    `sizes` its row sums. Topics come at most once, in any order. Returns the gain in the sum of f
    over cells less that over rows. For N units, W words and K topics: O(K N W + 2^K K N^2).
    """
    n_units, n_topics = len(path), len(sizes)
    best = np.zeros((1 << n_topics, n_units + 1))
    # The last segment of the best way to cover some units by a set of topics; 0 if there is none.
    lengths = np.zeros((1 << n_topics, n_units + 1), dtype=np.int64)
    topics = np.zeros((1 << n_topics, n_units + 1), dtype=np.int64)
    gains, added = np.zeros(n_units + 1), np.zeros(table.shape[1])
    for start in range(n_units):
        for topic in range(n_topics):
            cells, size = 0.0, 0.0
            for end in range(start + 1, n_units + 1):
                for i in range(offsets[end - 1], offsets[end]):
                    cells += _growth(table[topic, terms[i]] + added[terms[i]], values[i])
                    added[terms[i]] += values[i]
                    size += values[i]
                gains[end] = cells - _growth(sizes[topic], size)
            for i in range(offsets[start], offsets[n_units]):
                added[terms[i]] = 0
            for used in range(1 << n_topics):
                is_reached = lengths[used, start] > 0 if start else used == 0
                if not is_reached or used >> topic & 1:
                    continue
                after = used | 1 << topic
                for end in range(start + 1, n_units + 1):
                    score = best[used, start] + gains[end]
                    if lengths[after, end] == 0 or score > best[after, end] + _TIE:
                        best[after, end] = score
                        lengths[after, end], topics[after, end] = end - start, topic
    winner = 1
    for used in range(2, 1 << n_topics):
        if lengths[used, n_units] and best[used, n_units] > best[winner, n_units] + _TIE:
            winner = used
    gain, end = best[winner, n_units], n_units
    while end:
        topic, start = topics[winner, end], end - lengths[winner, end]
        for unit in range(start, end):
            path[unit] = topic
        winner, end = winner ^ 1 << topic, start
    return gain


@kernel
def move_terms(counts: Floats, clusters: Ints, n_clusters: int) -> bool:
    """Move each term in turn to the cluster where it keeps most information; say if any moved.

    `counts` is terms x topics. O(terms x clusters x topics).
    """
    n_terms, n_topics = counts.shape
    table, sizes = np.zeros((n_clusters, n_topics)), np.zeros(n_clusters)
    for term in range(n_terms):
        for topic in range(n_topics):
            table[clusters[term], topic] += counts[term, topic]
            sizes[clusters[term]] += counts[term, topic]
    moved = False
    for term in range(n_terms):
        home, size = clusters[term], 0.0
        for topic in range(n_topics):
            table[home, topic] -= counts[term, topic]
            size += counts[term, topic]
        sizes[home] -= size
        best = -np.inf
        for step in range(n_clusters):
            cluster = (home + step) % n_clusters
            gain = -_growth(sizes[cluster], size)
            for topic in range(n_topics):
                if counts[term, topic]:
                    gain += _growth(table[cluster, topic], counts[term, topic])
            if gain > best + _TIE * (1 + sizes[cluster]):
                best, clusters[term] = gain, cluster
        for topic in range(n_topics):
            table[clusters[term], topic] += counts[term, topic]
        sizes[clusters[term]] += size
        moved = moved or clusters[term] != home
    return moved

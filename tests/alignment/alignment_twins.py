"""Slow and plain versions of the alignment kernels. They share no code with the package."""

from itertools import groupby, pairwise, product
from math import log

import numpy as np


def all_paths(n_units, n_topics, repeats):
    for path in product(range(n_topics), repeat=n_units):
        runs = [topic for topic, _ in groupby(path)]
        if repeats or len(runs) == len(set(runs)):
            yield path


def path_score(path, scores, transitions, cut_scores):
    edge = len(transitions) - 1
    total = sum(log(transitions[a, b]) for a, b in pairwise([edge, *path, edge]))
    total += sum(float(scores[unit, topic]) for unit, topic in enumerate(path))
    return total + sum(cut_scores[i] for i in range(1, len(path)) if path[i] != path[i - 1])


def best_path(scores, transitions, cut_scores):
    paths = all_paths(*scores.shape, repeats=True)
    return max((path_score(path, scores, transitions, cut_scores), path) for path in paths)


def mutual_information(table):
    joint = table / table.sum()
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    return sum(p * log(p / (rows[i] * columns[j])) for (i, j), p in np.ndenumerate(joint) if p)


def sum_by_group(counts, groups, n_groups):
    table = np.zeros((n_groups, counts.shape[1]))
    for row, group in zip(counts, groups, strict=True):
        table[group] += row
    return table


def weighted_information(counts, weights, path, n_topics):
    """The paper's I_w, from counts of units by terms."""
    return mutual_information(sum_by_group(counts, path, n_topics) * weights)


def term_weights(by_document, by_topic, a, b):
    def relative_entropies(table):
        values = [-sum(p * log(p) for p in column / column.sum() if p) for column in table.T]
        return np.array(values) / max(values)

    return relative_entropies(by_document) ** a * (1 - relative_entropies(by_topic)) ** b

"""Each unit as a bag of terms, linked to the next unit that has the same term."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ids, Ints
from ..jit import kernel
from ..partition.problem import Problem


class Bags(NamedTuple):
    """One entry for each distinct term of each unit."""

    offsets: Ints  # unit i has the entries offsets[i]:offsets[i + 1]
    units: Ints
    terms: Ints
    counts: Floats
    following: Ints  # the term's next entry, or -1


def bags_of(problem: Problem) -> Bags:
    return make_bags(problem.offsets, problem.ids, problem.n_terms)


def make_bags(offsets: Ints, ids: Ids, n_terms: int, amounts: Floats | None = None) -> Bags:
    """Sum the occurrences of each unit, which count 1 each unless `amounts` says otherwise."""
    units, terms, following = np.empty((3, len(ids)), dtype=np.int64)
    bags = Bags(np.zeros(len(offsets), np.int64), units, terms, np.empty(len(ids)), following)
    amounts = np.ones(len(ids)) if amounts is None else amounts
    size = _link(offsets, ids, amounts, np.zeros(n_terms, np.int64), *bags)
    return Bags(bags.offsets, units[:size], terms[:size], bags.counts[:size], following[:size])


@kernel
def _link(
    offsets: Ints,
    ids: Ids,
    amounts: Floats,
    seen_up_to: Ints,
    bag_offsets: Ints,
    units: Ints,
    terms: Ints,
    counts: Floats,
    following: Ints,
) -> int:
    """Fill in the bags, and return how many entries they have."""
    size = 0
    for unit in range(len(offsets) - 1):
        for i in range(offsets[unit], offsets[unit + 1]):
            last = seen_up_to[ids[i]] - 1
            if last >= bag_offsets[unit]:
                counts[last] += amounts[i]
                continue
            if last >= 0:
                following[last] = size
            units[size], terms[size], counts[size], following[size] = unit, ids[i], amounts[i], -1
            size += 1
            seen_up_to[ids[i]] = size
        bag_offsets[unit + 1] = size
    return size

"""Numbering the distinct values of an array in linear time, which sorting does not."""

import numpy as np

from ..arrays import Ints, Keys
from ..jit import kernel


@kernel
def number_keys(keys: Keys) -> tuple[Ints, Ints]:
    """Where each distinct key first occurs, and each occurrence's number in that order.

    The keys are hashes already, so their low bits choose a slot of an open-addressing table.
    """
    firsts, numbers = np.zeros(len(keys), dtype=np.int64), np.zeros(len(keys), dtype=np.int64)
    slots, count = np.zeros(0, dtype=np.int64), 0  # a slot holds a number plus one
    for i in range(len(keys)):
        if 2 * count >= len(slots):
            slots = np.zeros(max(4 * len(slots), 2048), dtype=np.int64)
            for number in range(count):
                slots[_find(slots, keys, firsts, keys[firsts[number]])] = number + 1
        slot = _find(slots, keys, firsts, keys[i])
        if not slots[slot]:
            firsts[count], slots[slot] = i, count + 1
            count += 1
        numbers[i] = slots[slot] - 1
    return firsts[:count], numbers


@kernel
def _find(slots: Ints, keys: Keys, firsts: Ints, key: np.uint64) -> int:
    slot = int(np.int64(key) & (len(slots) - 1))
    while slots[slot] and keys[firsts[slots[slot] - 1]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot

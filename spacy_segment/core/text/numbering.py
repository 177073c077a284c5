"""Numbering the distinct values of an array in linear time, which sorting does not."""

import numpy as np

from ..arrays import Ids, Ints, Keys
from ..jit import kernel


def number_keys(keys: Keys) -> tuple[Ints, Ints]:
    """Where each distinct key first occurs, and each occurrence's number in that order."""
    # Allocated here, since each NumPy function in a kernel takes long to compile.
    firsts, numbers = np.empty((2, len(keys)), dtype=np.int64)
    slots = np.zeros(2 << len(keys).bit_length(), dtype=np.int32)
    count = _number(np.ascontiguousarray(keys).view(np.int64), slots, firsts, numbers)
    return firsts[:count], numbers


@kernel
def _number(keys: Ints, slots: Ids, firsts: Ints, numbers: Ints) -> int:
    """The keys are hashes already, so their low bits choose a slot. It holds a number plus one."""
    count, mask = 0, len(slots) - 1
    for i in range(len(keys)):
        slot = keys[i] & mask
        while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[i]:
            slot = (slot + 1) & mask
        if not slots[slot]:
            firsts[count] = i
            count += 1
            slots[slot] = count
        numbers[i] = slots[slot] - 1
    return count

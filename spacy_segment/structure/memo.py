"""Remembering a function of spaCy's string ids, so that a Doc's are looked up without a loop."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from ..core.arrays import Keys

_SLOTS = 1 << 17


class Memo(threading.local):
    """A two-way cache, one for each thread. The ids are hashes, so low bits choose a slot."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.keys = np.zeros(_SLOTS, dtype=np.uint64)
        self.values = np.zeros(_SLOTS, dtype=dtype)

    def get(self, keys: Keys, compute: Callable[[list[int]], np.ndarray]) -> np.ndarray:
        """The value of each key, none of which is 0. `compute` is given those not at hand."""
        slots = keys.view(np.int64) & (_SLOTS - 1)
        missing = (self.keys.take(slots) != keys).nonzero()[0]
        # A key whose slot is taken has the neighbouring one.
        slots[missing] ^= self.keys[slots[missing]] != 0
        missing = missing[self.keys[slots[missing]] != keys[missing]]
        values = self.values.take(slots)
        if len(missing):
            keys, slots = keys[missing], slots[missing]
            self.values[slots] = values[missing] = compute(keys.tolist())
            self.keys[slots] = keys
        return values

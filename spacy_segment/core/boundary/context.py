"""The words around each possible cut, as hashed features that index a table of weights.

Stored weights depend on every detail here.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Ids, Ints
from ..jit import kernel
from ..partition.problem import Signals

SLOT_BITS = 18
_OPENING, _CLOSING = 20, 10  # the words that are read at each end of a unit
_N_FEATURES = 2 * _OPENING + _CLOSING + 13
# An odd number with no pattern in its bits. Products wrap around.
_MIX = np.uint64(0x9E3779B97F4A7C15).view(np.int64)


def context_slots(signals: Signals) -> Ids:
    """A row of slots for the cut before each unit. Slot 0 stands for no feature."""
    slots = np.zeros((len(signals.values), _N_FEATURES), dtype=np.int32)
    if signals.words.any():
        _fill_slots(signals.words.view(np.int64), signals.bounds, slots)
    return slots


@kernel
def _slot(key: np.int64, kind: int) -> int:
    """Where the weight is of a key in one kind of place."""
    return mixed_slots(key * _MIX + kind) if key else 0


@kernel
def mixed_slots(features: Any) -> Any:
    """The slot of a feature, or of each in an array: the top bits of a product."""
    return (features * _MIX >> (64 - SLOT_BITS)) & ((1 << SLOT_BITS) - 1)


@kernel
def _word(words: Ints, place: int, start: int, end: int) -> np.int64:
    return words[place] if start <= place < end else np.int64(0)


@kernel
def _half_octaves(size: int) -> np.int64:
    return np.int64(2 * math.log2(size + 1) + 1)


@kernel
def _fill_slots(words: Ints, bounds: Ints, slots: Ids) -> None:
    n_units = len(slots)
    for unit in range(1, n_units):
        row, before, start, end = slots[unit], bounds[unit - 1], bounds[unit], bounds[unit + 1]
        for i in range(min(_OPENING, end - start)):
            row[i] = _slot(words[start + i], 0)
        for i in range(min(_CLOSING, start - before)):
            row[_OPENING + i] = _slot(words[start - 1 - i], 1)
        for i in range(min(_OPENING, start - before)):
            row[_OPENING + _CLOSING + i] = _slot(words[before + i], 2)
        first, second = _word(words, start, start, end), _word(words, start + 1, start, end)
        third = _word(words, start + 2, start, end)
        opener, last = _word(words, before, before, start), _word(words, start - 1, before, start)
        keys = (
            first * _MIX + second,
            second * _MIX + third,
            first,
            (first * _MIX + second) * _MIX + third,
            opener,
            opener * _MIX + _word(words, before + 1, before, start),
            last,
            last * _MIX + _word(words, start - 2, before, start),
            _half_octaves(end - start),
            _half_octaves(start - before),
            _half_octaves(unit),
            _half_octaves(n_units - unit),
            np.int64(10 * unit // n_units + 1),
        )
        for i in range(len(keys)):
            # The two pairs are of one kind.
            row[2 * _OPENING + _CLOSING + i] = _slot(keys[i], max(i + 2, 3))

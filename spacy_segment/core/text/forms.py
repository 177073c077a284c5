"""What is known of each word form, in arrays that a whole document can index at once."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from ..arrays import Ints, Keys

# A stream keeps bringing new forms, so a table starts afresh when it has this many.
MAX_FORMS = 1 << 17
_SLOTS = 1 << 19

Describe = Callable[[int], tuple[Any, ...]]


class FormTable:
    """A cache with a column of each of `dtypes`, and a row for each hash that has been met."""

    def __init__(self, **dtypes: Any) -> None:
        self.dtypes = dtypes
        self._rows: _Rows | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_rows": None}

    def look_up(self, keys: Keys, describe: Describe) -> tuple[Ints, dict[str, np.ndarray]]:
        """The row of each key, and the columns. `describe(i)` makes the row of a new `keys[i]`."""
        table = self._rows
        while table is None or (rows := table.find(keys, describe)) is None:
            # Replaced, not cleared: another thread may be reading the old one.
            needed = len(np.unique(keys)) + 1
            table = self._rows = _Rows(self.dtypes, max(MAX_FORMS, needed))
        return rows, table.columns


class _Rows:
    """A row is never changed once it can be found, so threads need no lock."""

    def __init__(self, dtypes: dict[str, Any], capacity: int) -> None:
        self.columns = {name: np.zeros(capacity, dtype) for name, dtype in dtypes.items()}
        self.keys = np.zeros(capacity, np.int64)
        self.by_key: dict[int, int] = {}
        # The row of the last key with these low bits, which spares most keys the dictionary.
        self.by_slot = np.zeros(_SLOTS, np.int32)
        self.free = count(1)

    def find(self, hashes: Keys, describe: Describe) -> Ints | None:
        """None if the new keys do not fit."""
        keys = hashes.view(np.int64)
        rows = self.by_slot.take(keys & (_SLOTS - 1)).astype(np.int64)
        missed = (self.keys.take(rows) != keys).nonzero()[0]
        if not len(missed):
            return rows
        sought = keys[missed].tolist()
        for key, i in dict(zip(sought, missed.tolist(), strict=True)).items():
            if (row := self.by_key.get(key)) is None:
                if (row := next(self.free)) >= len(self.keys):
                    return None
                for column, value in zip(self.columns.values(), describe(i), strict=True):
                    column[row] = value
                self.keys[row], self.by_key[key] = key, row
            self.by_slot[key & (_SLOTS - 1)] = row
        rows[missed] = list(map(self.by_key.__getitem__, sought))
        return rows

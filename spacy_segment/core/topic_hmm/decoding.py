"""From the scores of units to their topics, with none for passages about something else."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.collection import UNALIGNED, Collection
from .paths import Lattice, best_paths

_FOREIGN_OVERLAP = 0.5  # a foreign passage's share of known terms, against a usual one's
_FOREIGN_WEIGHT = 0.65
# The odds of going into or out of a foreign passage: inside a document, and at its ends.
_SWITCH, _END = 0.002, 0.2


def decode(lattice: Lattice, foreign: Floats, *, repeats: bool) -> Ints:
    """Each unit's topic, or UNALIGNED. `foreign` holds the log odds that it has none."""
    path = best_paths(lattice, repeats=repeats)[0]
    fits = np.take_along_axis(lattice.scores, path[:, None], axis=1)
    choices = np.column_stack([fits, foreign]).astype(np.float32)
    transitions = np.array([[1, _SWITCH, 1], [_SWITCH, 1, _END], [1, _END, 1]])
    sides = lattice._replace(scores=choices, transitions=transitions)
    is_foreign: Bools = best_paths(sides, repeats=True)[0] == 1
    if 0 < len(rest := np.flatnonzero(~is_foreign)) < len(path):
        # A foreign passage should not use up a topic, nor end the one that it interrupts.
        path[rest] = best_paths(lattice.only(rest), repeats=repeats)[0]
    return np.where(is_foreign, UNALIGNED, path)


class Familiarity:
    """Tells passages of a collection from foreign ones, whose content terms are new or rare."""

    def __init__(self, spread: Floats, n_dropped: int = 0) -> None:
        """`spread` counts the documents of each content term; `n_dropped` those not listed."""
        n_new = np.count_nonzero(spread == 1) + n_dropped
        # The share of a usual document's content terms that no other has.
        novelty = np.clip(n_new / max(spread.sum() + n_dropped, 1), 0.01, 0.99)
        self._if_new = np.log((1 - _FOREIGN_OVERLAP * (1 - novelty)) / novelty)
        # A foreign passage draws the known terms more evenly: by the root of their spread.
        self._if_known = np.log(_FOREIGN_OVERLAP * (spread.sum() + 1) / (np.sqrt(spread).sum() + 1))

    def foreignness(self, collection: Collection, elsewhere: Floats) -> Floats:
        """The log odds for each unit, from the other documents that have each entry's term."""
        if_known = self._if_known - np.log(np.maximum(elsewhere, 1)) / 2
        odds = np.where(elsewhere > 0, if_known, self._if_new) * ~collection.entry_is_stop
        return _FOREIGN_WEIGHT * (
            collection.counts @ (odds / np.maximum(collection.entry_counts, 1))
        )

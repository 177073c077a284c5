"""What earlier releases stored, in today's form.

Formats 1 and 2 had other boundary models, so a pipeline that they saved cuts with today's.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.util import registry
from thinc.api import Model

from ..checks import check_number
from ..core.boundary.context import mixed_slots
from ..core.boundary.network import WORD_GAIN
from ..features.architecture import make_boundary_network, shipped_weights
from .topics import migrate_finder, migrate_topics

State = dict[str, Any]

_FORMAT_1_KEYS = {"calibration", "corpus", "topics"}
# An estimate: asking 0.1 more probability of a cut stands for 0.6 more penalty.
_PENALTY_FOR_THRESHOLD = 6.0


def has_checksum(number: int) -> bool:
    return number != 1


def migrate_state(state: State, number: int) -> State:
    """A component's state of format `number`, as today's code would have saved it."""
    if number < 1 or (number == 1 and not set(state) <= _FORMAT_1_KEYS):
        raise ValueError(f"it is not of format {number}")
    state = dict(state)
    if state.pop("boundary_model", {}).get("state"):
        warnings.warn(
            "This pipeline has retrained weights of an earlier boundary model, and now cuts with "
            "the shipped one. Train again with `python -m spacy_segment.training`.",
            stacklevel=2,
        )
        state["weights"] = shipped_weights()
    if "calibration" in state:
        state["calibration"] = _migrate_calibration(state["calibration"], number)
    if "topics" in state:
        state["topics"] = migrate_topics(state["topics"], number)
    return migrate_finder(state, number) if "finder" in state else state


def _migrate_calibration(old: State, number: int) -> State | None:
    """Its fineness shifts the penalty, and its words' weights are added to the network's own."""
    names = ("charge", "caution") if number == 1 else ("penalty", "threshold")
    penalty, threshold = (check_number(name, old["tuning"][name]) for name in names)
    keys, values = np.array(old["keys"], np.uint64).view(np.int64), np.array(old["values"], float)
    shift = penalty + _PENALTY_FOR_THRESHOLD * threshold
    if not (shift or values.any()):
        return None
    weights = {name: array.copy() for name, array in shipped_weights().items()}
    np.add.at(weights["words"], mixed_slots(keys), values / WORD_GAIN)
    weights["words"][0] = 0
    if values.any():
        # They are added to the network's output. As its input, they would be far out of range.
        weights["input"][-1] = weights["settings"][len(weights["input"]) - 1] = 0
    return {"weights": weights, "penalty_shift": shift}


def keyword_title(keywords: Sequence[str]) -> str:
    """The title of a segment of format 1, which stored keywords and no titles."""
    title = ", ".join(keywords[:3])
    return title[:1].upper() + title[1:]


@registry.misc("spacy_segment.BoundaryModel.v1")
def make_model_of_format_1() -> Model:
    return make_boundary_network()


# Saved configs of format 2 name this.
registry.misc.register("spacy_segment.BoundaryModel.v2", func=make_boundary_network)

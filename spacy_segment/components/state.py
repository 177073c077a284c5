"""What a component has learned, as bytes with a format number and a checksum."""

import zlib
from collections.abc import Callable
from typing import Any

import srsly

STATE_FORMAT = 2
_FORMAT_1_KEYS = {"calibration", "corpus", "topics"}
# Format 1 does not name its boundary model, since there was only one.
_FORMAT_1_MODEL = {"name": "spacy_segment.BoundaryModel.v1"}

State = dict[str, Any]


def dump_state(state: State) -> bytes:
    return srsly.msgpack_dumps({"format": STATE_FORMAT, "checksum": _checksum(state)} | state)


def load_state(data: bytes, name: str, restore: Callable[[State], None]) -> None:
    """Give `restore` the state in today's format. Any error of its own counts as damage."""
    try:
        state = srsly.msgpack_loads(data)
        number = state.pop("format")
        if number == 1 and set(state) <= _FORMAT_1_KEYS:
            restore(_from_format_1(state))
        elif number <= STATE_FORMAT:
            if number != STATE_FORMAT or state.pop("checksum") != _checksum(state):
                raise ValueError("it does not match its checksum")
            restore(state)
    except Exception as error:
        raise ValueError(
            f"The saved state of {name!r} is damaged ({error}). Restore it from a copy, or fit and "
            "save the pipeline again."
        ) from error
    if number > STATE_FORMAT:
        raise ValueError(
            f"The saved state of {name!r} has format {number}, and this version reads formats up "
            f"to {STATE_FORMAT}. Upgrade spacy-segment."
        )


def _from_format_1(state: State) -> State:
    if "calibration" in state:
        tuning = state["calibration"]["tuning"]
        tuning["penalty"], tuning["threshold"] = tuning.pop("charge"), tuning.pop("caution")
    return state | {"boundary_model": _FORMAT_1_MODEL}


def _checksum(state: State) -> int:
    return zlib.crc32(srsly.msgpack_dumps(state))

"""What a component has learned, as bytes with a format number and a checksum."""

import zlib
from collections.abc import Callable
from typing import Any

import srsly

from ..migration import has_checksum, migrate_state

STATE_FORMAT = 3

State = dict[str, Any]


def dump_state(state: State) -> bytes:
    return srsly.msgpack_dumps({"format": STATE_FORMAT, "checksum": _checksum(state)} | state)


def load_state(data: bytes, name: str, restore: Callable[[State], None]) -> None:
    """Give `restore` the state in today's format. Any error of its own counts as damage."""
    try:
        state = srsly.msgpack_loads(data)
        number = state.pop("format")
        if number <= STATE_FORMAT:
            if has_checksum(number):
                _verify(state.pop("checksum"), state)
            restore(migrate_state(state, number) if number < STATE_FORMAT else state)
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


def _verify(checksum: int, state: State) -> None:
    if checksum != _checksum(state):
        raise ValueError("it does not match its checksum")


def _checksum(state: State) -> int:
    return zlib.crc32(srsly.msgpack_dumps(state))

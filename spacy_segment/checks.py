"""Checks on settings. spaCy's config validation lets "3" pass as an int and ignores ranges."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, *, least: int = 1, most: float = math.inf) -> int:
    """Return `value` if it is a whole number within the range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"`{name}` must be a whole number, {allowed}, but is {value!r}.")
    return int(value)


def check_optional_count(name: str, value: Any) -> int | None:
    """Return `value` if it is None or a positive whole number."""
    return None if value is None else check_count(name, value)


def check_number(
    name: str, value: Any, *, least: float = -math.inf, most: float = math.inf
) -> float:
    """Return `value` if it is a finite number within the range."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or not least <= value <= most:
        allowed = "" if (least, most) == (-math.inf, math.inf) else f" from {least:g} to {most:g}"
        raise ValueError(f"`{name}` must be a finite number{allowed}, but is {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {list(choices)}, but is {value!r}.")
    return str(value)


def check_flag(name: str, value: Any) -> bool:
    """Return `value` if it is true or false. The string "false" would count as true."""
    if not isinstance(value, bool):
        raise ValueError(f"`{name}` must be true or false, but is {value!r}.")
    return value


def refuse_own_code(error: Exception, model: str, remedy: str) -> None:
    """Say why, if `error` is Hugging Face's for a model that needs its own code."""
    if "trust_remote_code" in str(error):
        raise ValueError(
            f"{model} comes with its own Python code. spacy-segment never runs such code, since "
            f"it could do anything on this computer. {remedy}"
        ) from None

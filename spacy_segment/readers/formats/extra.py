"""The libraries of the `documents` extra."""

from importlib import import_module
from typing import Any


def import_extra(module: str, what: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        raise ValueError(
            f"reading {what} needs the library {library}. Run `pip install {library}`."
        ) from None

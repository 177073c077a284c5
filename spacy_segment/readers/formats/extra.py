"""The libraries of the `documents` extra."""

from importlib import import_module
from typing import Any


def import_extra(module: str, what: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(
            f'reading {what} needs an extra: pip install "spacy-segment[documents]"'
        ) from None

"""The formats that are read, by name and by suffix."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import catalogue

from .document import Document
from .files import Source, suffix_of

Read = Callable[[Source], Iterable[Document]]

formats = catalogue.create("spacy_segment", "formats")


class Format(NamedTuple):
    read: Read
    suffixes: tuple[str, ...]
    is_collection: bool


def register_format(
    name: str, suffixes: Sequence[str] = (), *, is_collection: bool = False
) -> Callable[[Read], Read]:
    """Decorate a function from a `Source` to its `Document`s. The latest claim to a suffix wins.

    `is_collection` says that a file may hold more than one document.
    """
    if isinstance(suffixes, str) or not all(suffix.startswith(".") for suffix in suffixes):
        raise ValueError(f"`suffixes` must be a list such as ['.rtf'], but is {suffixes!r}.")

    def register(read: Read) -> Read:
        formats.register(name, func=Format(read, tuple(map(str.lower, suffixes)), is_collection))
        return read

    return register


def format_of(path: Path) -> str | None:
    suffix = suffix_of(path)
    names = [name for name, known in formats.get_all().items() if suffix in known.suffixes]
    return names[-1] if names else None

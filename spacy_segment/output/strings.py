"""Users' text, made fit for a line of a terminal."""

import re
import textwrap
from collections.abc import Iterable

WIDTH = 100
EXEMPLAR_LENGTH = 270

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else textwrap.wrap(text[: length + 1], length)[0] + "..."


def wrap(text: str, indent: int, length: int = EXEMPLAR_LENGTH) -> list[str]:
    return [" " * indent + line for line in textwrap.wrap(shorten(text, length), WIDTH - indent)]


def columns(rows: list[list[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def one_line(value: object) -> str:
    """Without control characters, which would act on a terminal."""
    return _CONTROL.sub(" ", str(value))


def printable(lines: Iterable[str]) -> str:
    return "".join(one_line(line) + "\n" for line in lines)

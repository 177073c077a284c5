"""Rows as CSV that a spreadsheet shows as it was written."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from typing import Any

# In UTF-16 units. Excel spills the rest of a longer cell into rows of its own.
MAX_CELL_LENGTH = 32_767

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def to_csv(rows: Iterable[Iterable[Any]]) -> str:
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return lines.getvalue()


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = _CONTROL.sub(" ", str(value))
    if _FORMULA.match(text):
        text = "'" + text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    warnings.warn(
        f"A cell was cut short at {MAX_CELL_LENGTH:,} characters, which is all that Excel holds. "
        "--format json has the whole text.",
        stacklevel=2,
    )
    return units[: 2 * (MAX_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"

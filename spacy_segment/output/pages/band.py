"""The picture of a document's similarities, with its segments on it.

The text runs from left to right. The similarity of two places is a cell above their midpoint, at a
height that grows with their distance, so all the pairs inside a segment fill a triangle.
"""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from ...components.base import MAX_BAND_WIDTH
from .outline import Section

N_SHADES = 8
# Longer documents are pooled, several units to a column, so that the page stays light.
USUAL_COLUMNS, MAX_COLUMNS = 140, 2000
COLUMNS_PER_SEGMENT = 8
MIN_DEPTH, MAX_DEPTH = 8, 56
MAX_PAIRS = 20_000_000


@dataclass(frozen=True)
class Band:
    """A picture `columns` wide that shows pairs up to `depth` columns apart."""

    n_units: int
    columns: float
    depth: int
    shades: list[str]  # SVG paths from light to dark; cell (x, y) compares columns x and y
    extents: dict[str, tuple[float, float]]  # first and last x of each section, by its number


def draw_band(doc: Doc, outline: list[Section], segmenter: Any = None) -> Band | None:
    """Lay out the picture, or return None if the document has no two units to compare."""
    if not outline:
        return None
    if segmenter is None:
        if not doc.has_annotation("SENT_START"):
            return None
        segmenter = _default_segmenter(doc)
    units, _ = segmenter.similarity_band(doc, 1)
    n_units = len(units)
    if n_units < 2:
        return None

    wanted_columns = min(max(USUAL_COLUMNS, COLUMNS_PER_SEGMENT * len(outline)), MAX_COLUMNS)
    pool = ceil(n_units / wanted_columns)
    extents = _extents(outline, np.array([unit.start for unit in units]), pool)
    long_segment = np.quantile([np.diff(extents[section.number]) for section in outline], 0.9)
    depth = int(np.clip(1.3 * long_segment, MIN_DEPTH, MAX_DEPTH))
    width = min(depth * pool, MAX_PAIRS // n_units, MAX_BAND_WIDTH)
    # The picture ends where the similarities do: a blank top would claim that nothing is alike.
    depth = ceil(width / pool)
    _, similarities = segmenter.similarity_band(doc, width)
    return Band(n_units, n_units / pool, depth, _shade(pool_band(similarities, pool)), extents)


def _default_segmenter(doc: Doc) -> Any:
    return Language(doc.vocab).create_pipe("ap_segmenter")


def _extents(
    outline: list[Section], unit_starts: NDArray[np.integer], pool: int
) -> dict[str, tuple[float, float]]:
    extents = {}
    for section in outline:
        start, end = np.searchsorted(unit_starts, [section.span.start, section.span.end]) / pool
        extents[section.number] = (round(float(start), 2), round(float(end), 2))
        extents |= _extents(section.children, unit_starts, pool)
    return extents


def pool_band(similarities: NDArray[np.floating], pool: int) -> NDArray[np.float64]:
    """Average over columns of `pool` units: [c, d] compares columns c and c + d, or is NaN."""
    n_units, width = similarities.shape
    shape = ceil(n_units / pool), ceil(width / pool) + 1
    sums, counts = np.zeros(shape), np.zeros(shape)
    for distance in range(1, min(width + 1, n_units)):
        first = np.arange(n_units - distance)
        cells = first // pool, (first + distance) // pool - first // pool
        np.add.at(sums, cells, similarities[first, distance - 1])
        np.add.at(counts, cells, 1)
    return np.divide(sums, counts, out=np.full(shape, np.nan), where=counts > 0)


def _shade(cells: NDArray[np.float64]) -> list[str]:
    # Words and encoders use different parts of the 0 to 1 range, so stretch to the values present.
    low, high = np.nanquantile(cells, [0.25, 0.98])
    if high == low:
        low, high = 0.0, np.nanmax(cells) or 1.0
    shades = np.ceil(np.clip((cells - low) / (high - low), 0, 1) * N_SHADES)
    return [
        "".join(f"M{x} {x + distance}h1" for x, distance in np.argwhere(shades == shade))
        for shade in range(1, N_SHADES + 1)
    ]

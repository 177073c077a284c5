"""The picture of a document's similarities, on which band.js draws the segments.

The text runs from left to right. The similarity of two places is a cell above their midpoint, at a
height that grows with their distance, so all the pairs inside a segment fill a triangle.
"""

from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ...components.base import MAX_BAND_WIDTH

N_SHADES = 8
# Longer documents are pooled, several units to a column, so that the page stays light.
USUAL_COLUMNS, MAX_COLUMNS = 140, 2000
COLUMNS_PER_SEGMENT = 8
MIN_DEPTH, MAX_DEPTH = 8, 56
MAX_PAIRS = 20_000_000


def draw_band(doc: Doc, segments: list[Span], segmenter: Any) -> dict[str, Any] | None:
    """Units, `pool` to a column, with pairs up to `depth` columns apart. None with no pair."""
    units, _ = segmenter.similarity_band(doc, 1)
    n_units = len(units)
    if n_units < 2:
        return None

    wanted_columns = min(max(USUAL_COLUMNS, COLUMNS_PER_SEGMENT * len(segments)), MAX_COLUMNS)
    pool = ceil(n_units / wanted_columns)
    bounds = np.searchsorted([u.start for u in units], [(s.start, s.end) for s in segments])
    long_segment = np.quantile(np.diff(bounds), 0.9) / pool
    depth = int(np.clip(1.3 * long_segment, MIN_DEPTH, MAX_DEPTH))
    width = min(depth * pool, MAX_PAIRS // n_units, MAX_BAND_WIDTH)
    _, similarities = segmenter.similarity_band(doc, width)
    # The picture ends where the similarities do: a blank top would claim that nothing is alike.
    depth = ceil(width / pool)
    layout = {"unitStarts": [unit.start_char for unit in units], "pool": pool, "depth": depth}
    return {"layout": layout, "shades": _shade(pool_band(similarities, pool))}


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
    """SVG paths from light to dark. Cell (x, y) compares columns x and y."""
    # Words and encoders use different parts of the 0 to 1 range, so stretch to the values present.
    low, high = np.nanquantile(cells, [0.25, 0.98])
    if high == low:
        low, high = 0.0, np.nanmax(cells) or 1.0
    shades = np.ceil(np.clip((cells - low) / (high - low), 0, 1) * N_SHADES)
    return [
        "".join(f"M{x} {x + distance}h1" for x, distance in np.argwhere(shades == shade))
        for shade in range(1, N_SHADES + 1)
    ]

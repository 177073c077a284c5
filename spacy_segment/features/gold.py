"""Docs whose segments are right, as arrays to learn from."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations import level_key
from ..core.arrays import Ints
from ..core.boundary.learning import Gold
from ..structure import Block, get_structure, set_structure
from .extractor import Extractor, Request


def to_golds(
    docs: Sequence[Doc], extractor: Extractor, spans_key: str, *, is_nested: bool
) -> list[Gold]:
    """One for each Doc with several units. If `is_nested`, a second level has the usual cuts."""
    golds = []
    for encoded in extractor.encode([doc for doc in docs if len(doc)], Request()):
        spans = encoded.doc.spans
        keys = [level_key(spans_key, 2), spans_key] if is_nested else [spans_key]
        groups = [spans[key] for key in keys if spans.get(key)]
        levels = [nearest_edges(encoded.edges, [span.start for span in group]) for group in groups]
        if encoded.problem.n_units > 1:
            golds.append(Gold(encoded.problem.without_sizes(), levels))
    return golds


def nearest_edges(edges: Ints, starts: Sequence[int]) -> Ints:
    """In units. A segment that starts inside a unit counts from the nearer edge."""
    return np.union1d(np.searchsorted((edges[:-1] + edges[1:]) / 2, starts), [0, len(edges) - 1])


def hide_layout(doc: Doc) -> Doc:
    """A copy that is one paragraph, with no headings or turns. Its furniture stays furniture."""
    furniture = [block for block in get_structure(doc).blocks if block.kind == "furniture"]
    hidden = doc.copy()
    set_structure(hidden, [Block("paragraph", 0, len(doc.text)), *furniture])
    return hidden

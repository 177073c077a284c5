"""Everything that a segmenter reads from one Doc."""

from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Ints, Matrix
from ..core.partition.problem import Problem
from .words import Terms


@dataclass(frozen=True)
class Features:
    doc: Doc
    edges: Ints  # the token at which each unit starts, then the length of the Doc
    sentences: Ints  # the same for sentences; every unit edge is among them
    terms: Terms  # stop words included
    problem: Problem  # content terms, cut scores and limits

    @property
    def embeddings(self) -> Matrix | None:
        """A row for each unit, of length 1 or all zeros."""
        return self.problem.embeddings


def unit_rows(vectors: Matrix) -> Matrix | None:
    """Rows of length 1. One that is zero or not finite becomes zero; None if they all do."""
    with np.errstate(over="ignore", invalid="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        is_usable = np.isfinite(norms) & (norms > 0)
        rows = vectors / np.where(is_usable, norms, 1)[:, None]
    rows[~is_usable] = 0
    return np.ascontiguousarray(rows, dtype=np.float32) if is_usable.any() else None

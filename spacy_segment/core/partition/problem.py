"""One document to cut, as arrays."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ids, Ints, Keys, Matrix
from .limits import VIOLATION, Limits

MAX_UNITS = 500_000
# The scores that one band may hold, at four bytes each.
MAX_CELLS = 130_000_000
# The mean prior count of a term in a segment.
SMOOTHING = 0.5

SIGNALS = "paragraph", "speaker", "tie", "announcement", "open_end"


class Signals(NamedTuple):
    """The layout and wording of N units."""

    values: Matrix  # N x SIGNALS
    words: Keys  # the hash of each visible token in lower case; all 0 if wording is switched off
    bounds: Ints  # N + 1; unit i has words[bounds[i] : bounds[i + 1]]

    def between(self, edges: Ints) -> "Signals":
        """Of the units that start at `edges`, each up to the next."""
        return Signals(self.values[edges[:-1]], self.words, self.bounds[edges])


@dataclass(frozen=True)
class Problem:
    """The evidence about N units, and the rules for cutting between them."""

    offsets: Ints  # N + 1; unit i has the terms ids[offsets[i] : offsets[i + 1]]
    ids: Ids  # content terms, in text order
    n_terms: int
    cut_scores: Floats  # N + 1; the log odds for a cut before each unit, -VIOLATION if forbidden
    limits: Limits
    signals: Signals
    embeddings: Matrix | None = None  # N rows
    embedding_weight: float = 0.0  # their share of the evidence, from 0 to 1
    term_weights: Floats | None = None  # inverse document frequencies from a corpus
    preferences: Floats | None = None  # N; how much each unit wants to be an exemplar
    smoothing: float = SMOOTHING
    redundancy: float = 1.0  # how many terms repeat the evidence of one word
    heading_depths: Ints | None = None  # N + 1; of the heading that opens each unit, or 0
    target_offsets: Floats | None = None  # N + 1; the text before each unit, in target lengths

    @property
    def n_units(self) -> int:
        return len(self.offsets) - 1

    @property
    def allowed(self) -> Bools:
        """Where a cut is not forbidden."""
        return self.cut_scores > -VIOLATION / 2

    def with_scores(self, scores: Floats) -> "Problem":
        """With `scores` added to the cut scores."""
        return replace(self, cut_scores=self.cut_scores + scores)

    def without_sizes(self) -> "Problem":
        """Without size limits and target length. It is `self` if there are none."""
        limits = self.limits.without_sizes()
        is_same = limits is self.limits and self.target_offsets is None
        return self if is_same else replace(self, limits=limits, target_offsets=None)

    def permits(self, edges: Ints) -> bool:
        """Whether these segments keep every limit."""
        keeps_maxima = (edges[:-1] >= self.limits.earliest[edges[1:]]).all()
        return bool(keeps_maxima and not self.limits.count_violations(edges, self.allowed))

    def least_width(self) -> int:
        """Segments this long can always keep the minimum size and avoid the forbidden cuts."""
        starts = self.limits.last_good_starts(self.allowed)
        return 2 * int((np.arange(len(starts)) - starts).max()) - 1

    def fits(self, width: int, n_segments: int | None) -> bool:
        """Whether a search among segments of up to `width` units can meet the count and limits."""
        if width >= self.n_units:
            return True
        fewest = len(self.limits.capped(width).fewest_edges()) - 1
        return width >= self.least_width() and (n_segments is None or fewest <= n_segments)

    def part(self, start: int, end: int) -> "Problem":
        """Units `start` to `end` as a document of their own."""
        terms, ids = np.unique(
            self.ids[self.offsets[start] : self.offsets[end]], return_inverse=True
        )
        depths = self.heading_depths
        return replace(
            self,
            offsets=self.offsets[start : end + 1] - self.offsets[start],
            ids=ids.astype(np.int32),
            n_terms=len(terms),
            cut_scores=np.concatenate([[0.0], self.cut_scores[start + 1 : end], [0.0]]),
            limits=self.limits.between(np.arange(start, end + 1)),
            embeddings=None if self.embeddings is None else self.embeddings[start:end],
            term_weights=None if self.term_weights is None else self.term_weights[terms],
            preferences=None if self.preferences is None else self.preferences[start:end],
            signals=self.signals.between(np.arange(start, end + 1)),
            heading_depths=None if depths is None else np.pad(depths[start + 1 : end], 1),
            target_offsets=None,
        )

    def merged(self, edges: Ints) -> "Problem":
        """The same document, with the units between neighbouring `edges` joined into one."""
        embeddings, preferences, starts = self.embeddings, self.preferences, edges[:-1]
        return replace(
            self,
            offsets=self.offsets[edges],
            cut_scores=self.cut_scores[edges],
            limits=self.limits.between(edges),
            embeddings=None if embeddings is None else np.add.reduceat(embeddings, starts),
            preferences=None if preferences is None else np.maximum.reduceat(preferences, starts),
            signals=self.signals.between(edges),
            heading_depths=None if self.heading_depths is None else self.heading_depths[edges],
            target_offsets=None if self.target_offsets is None else self.target_offsets[edges],
        )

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

SIGNALS = "length", "paragraph", "speaker", "tie", "announcement", "open_end"
N_OPENING_WORDS = 12


class Signals(NamedTuple):
    """The layout and wording of each unit."""

    values: Matrix  # N x SIGNALS
    words: Keys  # N x (N_OPENING_WORDS + 1); hashes of the first words and the last, or 0

    def of(self, units: slice | Ints) -> "Signals":
        return Signals(self.values[units], self.words[units])


class Tuning(NamedTuple):
    """What calibration can change about the way that evidence is weighed."""

    penalty: float = 0.0  # added to the cost of a cut, in nats
    trust: float = 1.0  # multiplies the evidence of words and embeddings
    threshold: float = 0.0  # added to the probability that a cut needs
    regularity: float = 0.0  # above 0, segments of one document are more alike in length
    embeddings: float = 1.0  # multiplies their weight


@dataclass(frozen=True)
class Problem:
    """The evidence about N units, and the rules for cutting between them."""

    offsets: Ints  # N + 1; unit i has the terms ids[offsets[i] : offsets[i + 1]]
    ids: Ids  # content terms, in text order
    n_terms: int
    cut_scores: Floats  # N + 1; the log odds for a cut before each unit, -VIOLATION if forbidden
    limits: Limits
    embeddings: Matrix | None = None  # N rows
    embedding_weight: float = 0.0  # their share of the evidence, from 0 to 1
    term_weights: Floats | None = None  # inverse document frequencies from a corpus
    preferences: Floats | None = None  # N; how much each unit wants to be an exemplar
    smoothing: float = SMOOTHING
    redundancy: float = 1.0  # how many terms repeat the evidence of one word
    tuning: Tuning = Tuning()  # noqa: RUF009  (it is immutable)
    signals: Signals | None = None  # for a learned boundary model
    heading_depths: Ints | None = None  # N + 1; of the heading that opens each unit, or 0
    extent: Floats | None = None  # N + 1; the text before each unit, in target lengths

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
        is_same = limits is self.limits and self.extent is None
        return self if is_same else replace(self, limits=limits, extent=None)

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
            signals=None if self.signals is None else self.signals.of(slice(start, end)),
            heading_depths=None if depths is None else np.pad(depths[start + 1 : end], 1),
            extent=None,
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
            signals=None if self.signals is None else self.signals.of(starts),
            heading_depths=None if self.heading_depths is None else self.heading_depths[edges],
            extent=None if self.extent is None else self.extent[edges],
        )

"""What the boundary model reads of each unit besides its terms: layout and wording."""

from collections.abc import Collection

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Bools, Floats, Ints, Keys
from ..core.partition.limits import LAST_RESORT
from ..core.partition.problem import SIGNALS, Signals
from ..structure import Structure
from ..structure.storage import covered
from .openers import opener_scores

# A line of a few tokens goes with the text after it, since it may be a heading. In nats.
_SHORT_LINE, _AFTER_SHORT_LINE = 3, 16.0


class UnitLayout:
    """The structure of a Doc, in terms of its units."""

    def __init__(self, doc: Doc, edges: Ints, structure: Structure) -> None:
        self.doc, self.structure = doc, structure
        self.visible = structure.is_visible.nonzero()[0]
        # Counted in visible tokens, so that no label or line break comes between block and unit.
        self.bounds = self.visible.searchsorted(edges)

    def signals(self, kinds: Collection[str]) -> Signals:
        """With zeros for the kinds of evidence that are switched off."""
        values = np.zeros((len(self.bounds) - 1, len(SIGNALS)), dtype=np.float32)
        words = np.zeros(len(self.visible), dtype=np.uint64)
        if "paragraphs" in kinds:
            values[:, SIGNALS.index("paragraph")] = self.paragraphs()
        if "speakers" in kinds and len(self.structure.turns):
            values[:, SIGNALS.index("speaker")] = self.speaker_changes()
        if "openers" in kinds and len(words):
            words = self.words()
            values[:, SIGNALS.index("tie") :] = opener_scores(words, self.bounds, self.doc.lang_)
        return Signals(values, words, self.bounds)

    def scores(self, kind: str) -> Floats:
        """How much one kind of evidence speaks for a cut before each unit, at a weight of 1."""
        if kind == "openers" and len(self.visible):
            return opener_scores(self.words(), self.bounds, self.doc.lang_).sum(axis=1)
        if kind == "headings" and (depths := self.heading_depths()) is not None:
            return np.where(depths[:-1] > 0, 1.0, 0.0)
        if kind == "paragraphs":
            return np.where(self.paragraphs(), 1.0, 0.0)
        return np.where(self.speaker_changes(), float(kind == "speakers"), 0.0)

    def words(self) -> Keys:
        return self.structure.columns.lower.take(self.visible)

    def paragraphs(self) -> Bools:
        """Whether each unit opens a paragraph or a turn."""
        s = self.structure
        return self._opens(np.concatenate([s.paragraphs[:, 0], s.turns[:, 0], s.headings[:, 0]]))

    def speaker_changes(self) -> Bools:
        names = self.structure.speakers
        changes = [i for i in range(1, len(names)) if names[i] != names[i - 1]]
        return self._opens(self.structure.turns[changes, 0])

    def heading_depths(self) -> Ints | None:
        """At each edge. A heading under another has none, nor has one that ends the text."""
        if not len(self.structure.headings):
            return None
        starts, ends = self.visible.searchsorted(self.structure.headings).T
        firsts = np.append(True, starts[1:] > ends[:-1]).nonzero()[0]
        has_text = np.maximum.reduceat(ends, firsts) < len(self.visible)
        # A sentencizer that knows no headings leaves one at the end of the sentence before.
        units = self.bounds.searchsorted(starts[firsts], side="right") - 1
        depths = np.zeros(len(self.bounds), dtype=np.int64)
        depths[units[has_text]] = np.minimum.reduceat(self.structure.depths, firsts)[has_text]
        depths[[0, -1]] = 0
        return depths if depths.any() else None

    def block_scores(self, kinds: Collection[str]) -> Floats:
        """At each edge: against a cut that parts a heading from its text, or splits off no text."""
        s, bounds = self.structure, self.bounds
        is_bad = bounds == 0
        is_bad[:-1] |= bounds[1:] == bounds[:-1]
        if "headings" in kinds and len(s.headings):
            is_bad |= covered(self.visible.searchsorted(s.headings) + 1, bounds[-1] + 1)[bounds]
        scores = -LAST_RESORT * is_bad
        if "headings" in kinds and not len(s.turns):
            starts, ends = self.visible.searchsorted(s.paragraphs).T
            if len(short := ends[ends - starts <= _SHORT_LINE]):
                scores -= _AFTER_SHORT_LINE * np.isin(bounds, short)
        scores[0] = scores[-1] = 0
        return scores

    def _opens(self, tokens: Ints) -> Bools:
        is_start = np.zeros(len(self.visible) + 1, dtype=bool)
        is_start[self.visible.searchsorted(tokens)] = True
        is_start[0] = False
        return is_start[self.bounds[:-1]]

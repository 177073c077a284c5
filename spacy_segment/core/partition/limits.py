"""Size limits, as the range of starts that each segment end allows."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Ints

# Scores that rank the rules. Each outweighs those after it, and all outweigh any evidence.
# A segment is too short or starts at a forbidden place, which only a maximum can bring about.
VIOLATION = 1e7
# A cut that is made only if a count or a limit demands it.
LAST_RESORT = 1e4
# A choice made outside the solver: a heading, a change of shared topic, or a chosen exemplar.
DECISIVE = 1e3


@dataclass(frozen=True)
class Limits:
    """A segment that ends before unit e starts no earlier than `earliest[e]`.

    If it starts after `latest[e]`, it is too short. The arrays have one entry more than there are
    units, and these two never fall.
    """

    earliest: Ints
    latest: Ints
    forced: Bools  # the cuts that must be made, which `earliest` already demands

    @classmethod
    def none(cls, n_units: int) -> "Limits":
        size = n_units + 1
        return cls(np.zeros(size, np.int64), np.arange(-1, n_units), np.zeros(size, bool))

    @classmethod
    def of(
        cls,
        sentences_before: Ints,
        *,
        min_sentences: int = 1,
        max_sentences: int | None = None,
        tokens_before: Ints | None = None,
        max_tokens: int | None = None,
        forced: Bools | None = None,
    ) -> "Limits":
        """From running totals of the units' sizes, and a mask of the cuts that must be made."""
        is_forced = forced is not None and forced.any()
        if min_sentences == 1 and not (max_sentences or max_tokens or is_forced):
            return cls.none(len(sentences_before) - 1)
        places = np.arange(len(sentences_before))
        earliest = np.zeros_like(places)
        for totals, most in ((sentences_before, max_sentences), (tokens_before, max_tokens)):
            if most is not None and totals is not None and most < int(totals[-1]):
                earliest = np.maximum(earliest, np.searchsorted(totals, totals - most))
        if forced is None:
            forced = np.zeros(len(places), dtype=bool)
        earliest[1:] = np.maximum(earliest[1:], np.maximum.accumulate(places * forced)[:-1])
        # One unit is never cut, however large.
        earliest[1:] = np.minimum(earliest[1:], places[:-1])
        least = min(min_sentences, int(sentences_before[-1]))
        latest = np.searchsorted(sentences_before, sentences_before - least, side="right") - 1
        return cls(earliest, np.minimum(latest, places - 1), forced)

    def between(self, places: Ints) -> "Limits":
        """The limits when only `places` can be segment edges, and the rest is left out."""
        earliest = np.searchsorted(places, self.earliest[places])
        latest = np.searchsorted(places, self.latest[places], side="right") - 1
        return Limits(earliest, latest, self.forced[places])

    def longest(self) -> int:
        """The most units that any segment can have."""
        return int((np.arange(len(self.earliest)) - self.earliest).max())

    def capped(self, width: int) -> "Limits":
        """The same limits, with no segment longer than `width` units."""
        earliest = np.maximum(self.earliest, np.arange(len(self.earliest)) - width)
        return replace(self, earliest=earliest)

    def without_sizes(self) -> "Limits":
        """The forced cuts alone. It is `self` if that changes nothing."""
        if not self.earliest[-1] and (self.latest[1:] - self.latest[:-1] == 1).all():
            return self
        return Limits.of(np.arange(len(self.forced)), forced=self.forced)

    def fewest_edges(self) -> Ints:
        """A partition into as few segments as the maxima allow."""
        edges = [len(self.earliest) - 1]
        while edges[-1]:
            edges.append(self.earliest[edges[-1]])
        return np.array(edges[::-1])

    def most_edges(self, allowed: Bools) -> Ints:
        """A partition into as many segments as the minimum and the `allowed` cuts permit."""
        previous = self.last_good_starts(allowed)
        edges = [len(previous) - 1]
        while edges[-1]:
            start = previous[edges[-1]]
            edges.append(start if start > 0 and previous[start] >= 0 else 0)
        return np.array(edges[::-1])

    def last_good_starts(self, allowed: Bools) -> Ints:
        """For each end, the last start that breaks no rule; -1 if there is none."""
        last_allowed = np.maximum.accumulate(np.arange(len(allowed)) * allowed)
        return np.where(self.latest < 0, -1, last_allowed[self.latest])

    def count_violations(self, edges: Ints, allowed: Bools) -> int:
        return int((edges[:-1] > self.latest[edges[1:]]).sum() + (~allowed[edges[1:-1]]).sum())

"""From a method to edges: the count, the limits, the levels and the width that the search needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, best_of_each
from .boundary.model import WIDTH, BoundaryModel, Evidence
from .boundary.network import TOP
from .boundary.posterior import Posterior
from .partition.headings import chapter_edges, heading_hints, heading_scores
from .partition.limits import DECISIVE, LAST_RESORT
from .partition.problem import MAX_CELLS, Problem

# Under a given count, a segment can be this many times the mean length.
_HEADROOM = 4
# A wider search takes every place into account up to this many units x width.
_EXACT_CELLS = 4_000_000
# The log odds that a change from one shared topic to another adds to the strength of a cut.
_TOPIC_CHANGE = 4.0
# A document's usual cuts make a level if they multiply the count of the one above by this much.
_LEAST_BRANCHING = 1.5
# Fewer usual segments than this would not fill two groups, so they are the top level.
_FEWEST_GROUPED = 4
# Under a size limit, the gain in nats of a cut that is certain without one.
_NATURAL_CUT = 4.0

# Edges, and each segment's exemplar unit if the method has a view on that.
Solution = tuple[Ints, Ints | None]
# Finds the best partition, into the given number of segments if there is one.
Method = Callable[[Posterior, int | None], Solution]


class Cuts(NamedTuple):
    edges: Ints  # from 0 to the number of units
    strengths: Floats  # of the cut before each segment
    exemplars: Ints | None = None


@dataclass(frozen=True)
class Cutter:
    """Cuts documents by one method, under one boundary model."""

    model: BoundaryModel
    method: Method

    def cut(
        self,
        problem: Problem,
        evidence: Evidence,
        n_segments: int | None = None,
        granularity: float = 1.0,
        has_lower_levels: bool = False,
    ) -> Cuts:
        """The best segments. Deeper headings are left to any lower levels."""
        if problem.n_units == 1:
            return Cuts(np.array([0, 1]), np.ones(1))
        chapters, counts = None, None
        if has_lower_levels and _is_grouped(problem):
            n_usual = len(self.cut(problem, evidence).strengths)
            if n_usual >= _FEWEST_GROUPED:
                (evidence,) = self.model([problem], TOP)
                counts = 2, int(n_usual / _LEAST_BRANCHING)
        if (depths := problem.heading_depths) is not None:
            problem = problem.with_scores(heading_scores(depths, top_only=has_lower_levels))
            chapters = chapter_edges(depths) if has_lower_levels else None
        posterior = unlimited = Posterior(problem.without_sizes(), evidence)
        if unlimited.problem is not problem:
            if problem.preferences is None:
                # Otherwise a limit gives up a clear change of topic to save one segment.
                problem = problem.with_scores(np.pad(_NATURAL_CUT * unlimited.marginals[1:-1], 1))
            posterior = Posterior(problem, evidence)
        is_free = granularity == 1 and problem.target_offsets is None
        if n_segments is not None:
            edges, exemplars = self._cut_into(n_segments, posterior)
        elif chapters is not None and is_free and problem.permits(chapters):
            edges, exemplars = chapters, None
        else:
            edges, exemplars = self._cut_freely(granularity, posterior, counts)
        # A cut that only a size demands is no surer for that.
        return Cuts(edges, unlimited.strengths(edges), exemplars)

    def follow(
        self,
        path: Ints,
        problem: Problem,
        evidence: Evidence,
        n_segments: int | None = None,
        granularity: float = 1.0,
    ) -> tuple[Cuts, Ints]:
        """The segments of `path`, as far as the count and limits allow, and the topic of each.

        `path` has each unit's shared topic, or -1. Passages without one are cut as usual.
        """
        edges = np.concatenate([[0], np.flatnonzero(np.diff(path)) + 1, [len(path)]])
        is_free = granularity == 1 and problem.target_offsets is None
        is_wanted = is_free and n_segments in (None, len(edges) - 1)
        if path.min() < 0 or not is_wanted or not problem.permits(edges):
            signs = np.append(np.where(path >= 0, -1, 0), 0)
            signs[edges] = 1
            signs[[0, -1]] = 0
            drawn = problem.with_scores(DECISIVE * signs)
            if drawn.heading_depths is not None:
                drawn = replace(drawn, heading_depths=drawn.heading_depths * (signs == 0))
            edges = self.cut(drawn, evidence, n_segments, granularity).edges
        topics = np.array([np.bincount(path[a:b] + 1).argmax() - 1 for a, b in pairwise(edges)])
        if len(edges) == 2:
            return Cuts(edges, np.ones(1)), topics
        changes = np.zeros(len(path) + 1)
        changes[edges[1:-1]] = _TOPIC_CHANGE * (np.diff(topics) != 0)
        changes += heading_hints(problem.heading_depths)
        posterior = Posterior(problem.without_sizes().with_scores(changes), evidence)
        return Cuts(edges, posterior.strengths(edges)), topics

    def subdivide(
        self, problem: Problem, evidence: Evidence, cuts: Cuts, has_lower_levels: bool
    ) -> Cuts:
        """The next level: the document's usual cuts, or finer ones if `cuts` has most of those."""
        if _is_grouped(problem):
            scores = np.zeros(problem.n_units + 1)
            scores[cuts.edges[1:-1]] = DECISIVE
            usual = self.cut(problem.with_scores(scores), evidence)
            is_old = np.isin(usual.edges[:-1], cuts.edges)
            n_above = len(cuts.strengths)
            if is_old.sum() == n_above and len(is_old) >= _LEAST_BRANCHING * n_above:
                usual.strengths[is_old] = cuts.strengths
                return usual
        return self._cut_each(problem, cuts, has_lower_levels)

    def _cut_each(self, problem: Problem, cuts: Cuts, has_lower_levels: bool) -> Cuts:
        """Each segment, as a document of its own."""
        parts = [problem.part(start, end) for start, end in pairwise(cuts.edges)]
        edges, strengths, exemplars = [], [], []
        for i, evidence in enumerate(self.model(parts)):
            start = cuts.edges[i]
            part = self.cut(parts[i], evidence, has_lower_levels=has_lower_levels)
            edges.extend(start + part.edges[:-1])
            strengths.extend([cuts.strengths[i], *part.strengths[1:]])
            exemplars.extend(
                start + (part.edges[:-1] if part.exemplars is None else part.exemplars)
            )
        own_exemplars = None if cuts.exemplars is None else np.array(exemplars)
        return Cuts(np.array([*edges, problem.n_units]), np.array(strengths), own_exemplars)

    def _cut_freely(
        self, granularity: float, posterior: Posterior, counts: tuple[int, int] | None
    ) -> Solution:
        """`counts` are the fewest and the most segments to decide on, before `granularity`."""
        problem = posterior.problem
        solution = self._solve(posterior, None)
        found = len(solution[0]) - 1
        usual: float = found if counts is None else min(max(found, counts[0]), counts[1])
        if granularity == 1 and usual == found and problem.target_offsets is None:
            return solution
        limits, allowed = problem.limits, problem.cut_scores > -LAST_RESORT / 2
        violations = limits.count_violations(solution[0], allowed)
        fewest = min(found, len(limits.fewest_edges()) - 1)
        most = max(found, len(limits.most_edges(allowed)) - 1)
        if problem.target_offsets is not None:
            usual = float(problem.target_offsets[-1])
        wanted = round(min(max(usual * granularity, fewest), most))
        # Granularity and target length are wishes, and yield to limits and to cuts of last resort.
        while wanted != found:
            scaled = self._solve(posterior, wanted)
            if limits.count_violations(scaled[0], allowed) <= violations:
                return scaled
            wanted = found + int((wanted - found) / 2)
        return solution

    def _cut_into(self, n_segments: int, posterior: Posterior) -> Solution:
        problem = posterior.problem
        n_units, limits, allowed = problem.n_units, problem.limits, problem.allowed
        fewest = len(limits.fewest_edges()) - 1
        if n_segments < fewest:
            raise ValueError(
                f"`n_segments` is {n_segments}, but `max_sentences`, `max_tokens` or forced cuts "
                f"make at least {fewest} segments of this document. Raise the count or the "
                "maximum, or set `granularity` instead of a count."
            )
        solution = self._solve(posterior, min(n_segments, n_units))
        if violations := limits.count_violations(solution[0], allowed):
            unavoidable = limits.count_violations(self._solve(posterior, None)[0], allowed)
            if violations > unavoidable:
                raise ValueError(
                    f"`n_segments` is {n_segments}, but `min_sentences` or forbidden cuts do "
                    f"not allow that in this document of {n_units} units. Change the count or "
                    "lower the minimum, or set `granularity` instead of a count."
                )
        return solution

    def _solve(self, posterior: Posterior, n_segments: int | None) -> Solution:
        problem = posterior.problem
        width = WIDTH if posterior.width < WIDTH else _needed_width(problem, n_segments)
        if width <= WIDTH:
            return self.method(posterior, n_segments)
        if problem.n_units * width <= _EXACT_CELLS:
            return self.method(Posterior(problem, posterior.evidence, width), n_segments)
        return self._solve_coarsely(posterior, n_segments, stride=-(-width // WIDTH))

    def _solve_coarsely(
        self, posterior: Posterior, n_segments: int | None, stride: int
    ) -> Solution:
        """Time would grow with the width, so cut only at the best place of each few units."""
        problem, limits = posterior.problem, posterior.problem.limits
        stride = max(1, min(stride, problem.n_units // (2 * (n_segments or 1))))
        blocks = np.append(np.arange(0, problem.n_units, stride), problem.n_units)
        gains = posterior.gains(None)
        places = np.union1d(best_of_each(gains[:-1], blocks), limits.fewest_edges())
        if problem.least_width() > stride:
            finest = limits.most_edges(problem.allowed)
            places = np.union1d(places, finest) if len(finest) <= len(places) else places
        merged = problem.merged(places)
        width = _needed_width(merged, n_segments)
        if merged.n_units * width > MAX_CELLS:
            raise ValueError(
                f"The count and limits need segments of up to {width:,} among {merged.n_units:,} "
                f"units, more than the {MAX_CELLS:,} that a search may hold. Ask for fewer "
                "segments, forbid fewer cuts, or split the document."
            )
        (evidence,) = self.model([merged], posterior.evidence.level)
        edges, exemplars = self.method(Posterior(merged, evidence, width), n_segments)
        if exemplars is None or problem.preferences is None:
            return places[edges], None
        return places[edges], best_of_each(problem.preferences, places)[exemplars]


def _is_grouped(problem: Problem) -> bool:
    """Whether the model chooses the top level, and not headings or preferences."""
    has_headings = problem.heading_depths is not None and problem.heading_depths.any()
    return not has_headings and problem.preferences is None


def _needed_width(problem: Problem, n_segments: int | None) -> int:
    width = max(WIDTH, _HEADROOM * problem.n_units // n_segments if n_segments else 0)
    while not problem.fits(width, n_segments):
        width *= 2
    return min(width, problem.limits.longest())

"""From an objective to edges: the count, the limits, and the width that the search needs."""

from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Floats, Ints, best_of_each
from .boundary.survey import Survey
from .partition.problem import MAX_CELLS, Problem

# The longest segment that the search considers, in units, unless the count or limits need more.
WIDTH = 256
# Under a given count, a segment can be this many times the mean length.
_HEADROOM = 4
# A wider search takes every place into account up to this many units x width.
_EXACT_CELLS = 4_000_000

# Edges, and each segment's exemplar unit if the objective has a view on that.
Solution = tuple[Ints, Ints | None]


class Objective(Protocol):
    def solve(self, survey: Survey, n_segments: int | None) -> Solution: ...


class Cuts(NamedTuple):
    edges: Ints  # from 0 to the number of units
    strengths: Floats  # of the cut before each segment
    exemplars: Ints | None = None


def cut(
    problem: Problem,
    objective: Objective,
    n_segments: int | None = None,
    granularity: float = 1.0,
) -> Cuts:
    """The best segments."""
    if problem.n_units == 1:
        return Cuts(np.array([0, 1]), np.ones(1))
    survey = usual_survey(problem)
    if n_segments is not None:
        edges, exemplars = _cut_into(n_segments, survey, objective)
    else:
        edges, exemplars = _cut_freely(granularity, survey, objective)
    # A cut that only a size limit demands is no surer for that.
    if (unlimited := problem.without_sizes()) is not problem:
        survey = usual_survey(unlimited)
    return Cuts(edges, survey.strengths(edges), exemplars)


def usual_survey(problem: Problem) -> Survey:
    return Survey(problem, min(problem.limits.longest(), WIDTH))


def _cut_freely(granularity: float, survey: Survey, objective: Objective) -> Solution:
    solution = _solve(survey, objective, None)
    if granularity == 1:
        return solution
    limits, allowed = survey.problem.limits, survey.problem.allowed
    found, violations = len(solution[0]) - 1, limits.count_violations(solution[0], allowed)
    fewest = min(found, len(limits.fewest_edges()) - 1)
    most = max(found, len(limits.most_edges(allowed)) - 1)
    wanted = round(min(max(found * granularity, fewest), most))
    # Granularity is a wish, and yields to the limits.
    while wanted != found:
        scaled = _solve(survey, objective, wanted)
        if limits.count_violations(scaled[0], allowed) <= violations:
            return scaled
        wanted = found + int((wanted - found) / 2)
    return solution


def _cut_into(n_segments: int, survey: Survey, objective: Objective) -> Solution:
    n_units, limits, allowed = survey.problem.n_units, survey.problem.limits, survey.problem.allowed
    fewest = len(limits.fewest_edges()) - 1
    if n_segments < fewest:
        raise ValueError(
            f"`n_segments` is {n_segments}, but `max_sentences`, `max_tokens` or forced cuts make "
            f"at least {fewest} segments of this document. Raise the count or the maximum, or set "
            "`granularity` instead of a count."
        )
    solution = _solve(survey, objective, min(n_segments, n_units))
    if violations := limits.count_violations(solution[0], allowed):
        unavoidable = limits.count_violations(_solve(survey, objective, None)[0], allowed)
        if violations > unavoidable:
            raise ValueError(
                f"`n_segments` is {n_segments}, but `min_sentences` or forbidden cuts do not allow "
                f"that in this document of {n_units} units. Change the count or lower the minimum, "
                "or set `granularity` instead of a count."
            )
    return solution


def _solve(survey: Survey, objective: Objective, n_segments: int | None) -> Solution:
    problem = survey.problem
    width = WIDTH if survey.width < WIDTH else _needed_width(problem, n_segments)
    if width <= WIDTH:
        return objective.solve(survey, n_segments)
    if problem.n_units * width <= _EXACT_CELLS:
        return objective.solve(Survey(problem, width), n_segments)
    return _solve_coarsely(survey, objective, n_segments, stride=-(-width // WIDTH))


def _needed_width(problem: Problem, n_segments: int | None) -> int:
    width = max(WIDTH, _HEADROOM * problem.n_units // n_segments if n_segments else 0)
    while not problem.fits(width, n_segments):
        width *= 2
    return min(width, problem.limits.longest())


def _solve_coarsely(
    survey: Survey, objective: Objective, n_segments: int | None, stride: int
) -> Solution:
    """Time would grow with the width, so cut only at the likeliest place of each few units."""
    problem, limits = survey.problem, survey.problem.limits
    stride = max(1, min(stride, problem.n_units // (2 * (n_segments or 1))))
    blocks = np.append(np.arange(0, problem.n_units, stride), problem.n_units)
    places = np.union1d(best_of_each(survey.verdicts()[:-1], blocks), limits.fewest_edges())
    if problem.least_width() > stride:
        finest = limits.most_edges(problem.allowed)
        places = np.union1d(places, finest) if len(finest) <= len(places) else places
    merged = problem.merged(places)
    width = _needed_width(merged, n_segments)
    if merged.n_units * width > MAX_CELLS:
        raise ValueError(
            f"The count and limits need segments of up to {width:,} among {merged.n_units:,} "
            f"units, more than the {MAX_CELLS:,} that a search may hold. Ask for fewer segments, "
            "forbid fewer cuts, or split the document."
        )
    edges, exemplars = objective.solve(Survey(merged, width), n_segments)
    if exemplars is None or problem.preferences is None:
        return places[edges], None
    return places[edges], best_of_each(problem.preferences, places)[exemplars]

"""From cuts to described levels: subsegments, exemplars, keywords and boundary strengths."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..annotations import Level
from ..core.arrays import Bools, Floats, Ints, best_of_each
from ..core.cutting import Cuts, Objective, cut, usual_survey
from ..core.partition.problem import Problem
from ..features.extractor import Features
from ..features.words import Terms
from .salience import (
    keyword_scores,
    pick_keywords,
    sentence_scores,
    term_salience,
)

N_KEYWORDS = 5
# The log odds that a change from one fitted topic to another adds to a cut.
_TOPIC_CHANGE = 4.0


def describe_levels(
    features: Features,
    cuts: Cuts,
    objective: Objective,
    n_levels: int,
    alignment_ids: Sequence[int | None] | None = None,
    labels: Sequence[str] | None = None,
) -> list[Level]:
    """Describe `cuts`, then cut each segment as a document of its own. Parts keep its topic."""
    alignment_ids = alignment_ids or [None] * len(cuts.strengths)
    labels = labels or [""] * len(cuts.strengths)
    levels = [describe_level(features, *cuts, alignment_ids, labels)]
    if n_levels == 1:
        return levels
    finer = _subdivide(features.problem, cuts, objective)
    parents = np.searchsorted(cuts.edges, finer.edges[:-1], side="right") - 1
    inherited = [alignment_ids[i] for i in parents], [labels[i] for i in parents]
    return levels + describe_levels(features, finer, objective, n_levels - 1, *inherited)


def aligned_cuts(problem: Problem, edges: Ints, alignment_ids: Sequence[int | None]) -> Cuts:
    """Give strengths to cuts that the topics of a collection have placed."""
    if len(edges) == 2:
        return Cuts(edges, np.ones(1))
    cut_scores = problem.cut_scores.copy()
    cut_scores[edges[1:-1]] += [_TOPIC_CHANGE * (a != b) for a, b in pairwise(alignment_ids)]
    return Cuts(
        edges,
        usual_survey(replace(problem.without_sizes(), cut_scores=cut_scores)).strengths(edges),
    )


def _subdivide(problem: Problem, cuts: Cuts, objective: Objective) -> Cuts:
    edges, strengths, exemplars = [], [], []
    for (start, end), strength in zip(pairwise(cuts.edges), cuts.strengths, strict=True):
        part = cut(problem.part(start, end), objective)
        edges.extend(start + part.edges[:-1])
        strengths.extend([strength, *part.strengths[1:]])
        exemplars.extend(start + (part.edges[:-1] if part.exemplars is None else part.exemplars))
    own_exemplars = None if cuts.exemplars is None else np.array(exemplars)
    return Cuts(np.array([*edges, problem.n_units]), np.array(strengths), own_exemplars)


def describe_level(
    features: Features,
    edges: Ints,
    strengths: Floats,
    exemplar_units: Ints | None = None,
    alignment_ids: Sequence[int | None] | None = None,
    labels: Sequence[str] | None = None,
) -> Level:
    """Describe the segments between these unit edges."""
    sentences, token_edges, allowed = features.sentences, features.edges[edges], None
    if exemplar_units is not None:
        allowed = np.isin(features.edges.searchsorted(sentences[:-1], "right") - 1, exemplar_units)
    return Level(
        token_edges.tolist(),
        *describe_segments(features.doc, features.terms, sentences, token_edges, allowed),
        strengths=strengths.tolist(),
        alignment_ids=alignment_ids or [None] * len(strengths),
        labels=labels or [""] * len(strengths),
    )


def describe_segments(
    doc: Doc, terms: Terms, sentences: Ints, edges: Ints, allowed: Bools | None = None
) -> tuple[list[list[int]], list[list[int]]]:
    """The token bounds of the exemplars, which are `allowed` sentences, and of the keywords."""
    is_content = ~terms.is_stop[terms.ids]
    positions, lengths = terms.positions[is_content], terms.keyword_lengths[is_content]
    ids, n_terms, offsets = terms.ids[is_content], len(terms.names), positions.searchsorted(edges)
    counts, contrasts = term_salience(offsets, ids, n_terms)
    scores = keyword_scores(counts, contrasts) * terms.keyword_priors[is_content]
    picked = pick_keywords(offsets, ids, scores, positions, lengths, n_terms, N_KEYWORDS)
    n_words = np.diff(terms.positions.searchsorted(sentences))
    scores = sentence_scores(
        positions.searchsorted(sentences), n_words, ids, n_terms, counts, contrasts
    )
    if allowed is not None:
        scores[~allowed] = -np.inf
    best = best_of_each(scores, sentences.searchsorted(edges))
    return (
        np.column_stack([sentences[best], sentences[best + 1]]).tolist(),
        np.column_stack([positions[picked], positions[picked] + lengths[picked]]).tolist(),
    )

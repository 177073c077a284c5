"""Version 1 of the boundary model, whose parameters were set by hand. Saved state depends on them.

A segment scores the smoothed mutual information of its terms and the agreement of its embeddings,
and a cut scores the cohesion around it. Words are not independent draws, so their evidence is
tempered.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Matrix
from ..partition.problem import Problem
from ..text.bags import make_bags
from ..text.information import smoothed_band
from ..text.similarity import add_agreement, centred, cosine_band, embedding_band, tf_idf
from .cohesion import REACH, cohesion_scores, embedding_signs, lexical_signs
from .model import Decoding, Evidence


@dataclass(frozen=True)
class Parameters:
    # A longer document gets longer segments, up to this many terms. Past it, it gets more of them.
    full_size: float
    temperature: float  # of the words, at 1,000 terms
    temperature_power: float
    agreement: float  # the weight of the embeddings, at 100 units
    agreement_power: float
    agreement_units: float  # below this, the weight grows no more
    agreement_slack: float  # keeps a pair of similar units from passing for a segment
    penalty: float  # at 100 units
    penalty_slope: float  # against the log of their number
    # A few short sentences are seldom about two things, and their statistics are mostly noise.
    few_units: float
    few_terms: float
    short_text_penalty: float
    cohesion: tuple[float, ...]  # the weights of `cohesion_scores`
    decoding: Decoding


V1 = Parameters(
    full_size=7000,
    temperature=3.0,
    temperature_power=0.38,
    agreement=3.0,
    agreement_power=0.6,
    agreement_units=30,
    agreement_slack=3.0,
    penalty=5.1,
    penalty_slope=0.5,
    few_units=9.5,
    few_terms=400,
    short_text_penalty=11.0,
    cohesion=(0.3, -0.55, -0.45, 0.15, 0.3, 0.25),
    decoding=Decoding(threshold=0.68, radius=0.25, length_power=0.6, strength_radius=0.25),
)


def weigh(problem: Problem, p: Parameters = V1) -> Evidence:
    """The evidence of a document's words and embeddings."""
    bags = make_bags(problem.offsets, problem.ids, problem.n_terms)
    vectors = tf_idf(bags, problem.term_weights)
    n_units, n_terms = float(problem.n_units), max(len(bags.terms) / problem.redundancy, 1)
    reliability = 1 / (1 + (p.few_units / n_units) ** 2)
    shortness = math.exp(-((n_units / p.few_units) ** 2) - n_terms / p.few_terms)
    if n_terms > p.full_size:
        n_units, n_terms = n_units * p.full_size / n_terms, p.full_size
    share = 0.0 if problem.embeddings is None else problem.embedding_weight
    rows = None if problem.embeddings is None else centred(problem.embeddings)

    @lru_cache(maxsize=1)
    def segment_scores(width: int) -> Matrix:
        band = smoothed_band(bags, width, problem.smoothing)
        words = (n_terms / 1000) ** -p.temperature_power / p.temperature
        band *= (1 - share) * words / problem.redundancy
        if rows is not None:
            weight = p.agreement * (max(n_units, p.agreement_units) / 100) ** -p.agreement_power
            add_agreement(band, embedding_band(rows, width), share * weight, p.agreement_slack)
        return band

    ties = np.sqrt(cosine_band(vectors, REACH))
    cohesion: Floats = (1 - share) * cohesion_scores(ties, *lexical_signs(vectors), p.cohesion)
    if rows is not None and problem.embeddings is not None:
        cosines = embedding_band(rows, min(REACH, problem.limits.longest()))
        cohesion += share * cohesion_scores(
            cosines, *embedding_signs(problem.embeddings), p.cohesion
        )
    penalty = p.penalty + p.penalty_slope * math.log(n_units / 100)
    penalty += p.short_text_penalty * shortness
    return Evidence(reliability * cohesion, penalty, segment_scores, n_units, p.decoding, vectors)

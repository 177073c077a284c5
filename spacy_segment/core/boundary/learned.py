"""Version 2 of the boundary model: a network's correction to the evidence of version 1.

Saved state depends on these parameters and on the weights. Changing either makes a version 3.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Matrix
from ..partition.problem import Problem
from . import hand_set
from .inputs import network_inputs, word_keys
from .model import Decoding, Evidence
from .network import Network


@dataclass(frozen=True)
class Parameters:
    segment_weight: float  # of version 1's segment scores
    # The share of the network's view on the count that is dropped, since it is the training sets'.
    centring: float
    penalty: float  # added to version 1's
    decoding: Decoding


V2 = Parameters(
    segment_weight=0.8,
    centring=1.0,
    penalty=-1.2,
    decoding=Decoding(threshold=0.66, radius=0.35, length_power=0.0),
)


def weigh(problem: Problem, network: Network, p: Parameters = V2) -> Evidence:
    """The evidence of a document's words, embeddings, layout and wording."""
    evidence = hand_set.weigh(problem)
    if problem.signals is None or problem.n_units == 1:
        return evidence
    inputs = network_inputs(evidence, problem.signals)
    scores = evidence.cut_scores.copy()
    scores[1:-1] += network(inputs, word_keys(problem.signals.words))[1:]
    scores[1:-1] -= p.centring * np.log(np.exp(scores[1:-1]).mean())

    @lru_cache(maxsize=1)
    def segment_scores(width: int) -> Matrix:
        return np.float32(p.segment_weight) * evidence.segment_scores(width)

    return evidence._replace(
        cut_scores=scores,
        penalty=evidence.penalty + p.penalty,
        segment_scores=segment_scores,
        decoding=p.decoding,
    )

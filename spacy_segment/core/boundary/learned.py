"""Version 2 of the boundary model: a network's correction to the evidence of version 1.

Saved state depends on these parameters and on the weights. Changing either makes a version 3.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..arrays import Ints, Matrix
from ..partition.problem import SIGNALS, Problem
from . import hand_set
from .inputs import network_inputs, word_keys
from .model import Decoding, Evidence
from .network import Network


@dataclass(frozen=True)
class Parameters:
    base: hand_set.Parameters
    segment_weight: float  # of version 1's segment scores
    # The network reads statistics of the document, which are noisy in a short one.
    least_network_weight: float
    reliable_terms: float
    paragraph: float  # on top of the network's weight for the start of one
    stray_paragraph: float  # in place of both, where most of the text is one paragraph
    penalty: float  # added to version 1's
    # A few sentences share few words, so that any of them looks like a new topic.
    few_terms: float
    short_text_penalty: float
    # Turns gather the probability in few places, so that more of them pass the threshold.
    dialogue_penalty: float
    decoding: Decoding


V2 = Parameters(
    base=replace(hand_set.V1, agreement=5.3),
    segment_weight=0.8,
    least_network_weight=0.4,
    reliable_terms=2000,
    paragraph=2.0,
    stray_paragraph=5.5,
    penalty=-1.4,
    few_terms=200,
    short_text_penalty=2.0,
    dialogue_penalty=1.3,
    decoding=Decoding(
        threshold=0.68,
        radius=0.35,
        length_power=0.0,
        strength_radius=0.1,
        strength_slope=0.42,
        strength_bias=-0.1,
        natural_cut=4.0,
        upper_level=0.5,
    ),
)


def weigh(problem: Problem, network: Network, p: Parameters = V2) -> Evidence:
    """The evidence of a document's words, embeddings, layout and wording."""
    evidence = hand_set.weigh(problem, p.base)
    if problem.signals is None or problem.n_units == 1:
        return evidence
    values = problem.signals.values.copy()
    signals = dict(zip(SIGNALS, values.T, strict=True))
    strays = _stray_breaks(signals["paragraph"])
    signals["paragraph"][strays] = 0
    inputs = network_inputs(evidence, problem.signals._replace(values=values))
    share = 0.0 if problem.embeddings is None else problem.embedding_weight
    doubt = (1 - p.least_network_weight) * math.exp(-len(problem.ids) / p.reliable_terms)
    learned = (1 - share) * (1 - doubt) * network(inputs, word_keys(problem.signals.words))
    scores = evidence.cut_scores.copy()
    scores[1:-1] += learned[1:] + p.paragraph * signals["paragraph"][1:]
    # The network says where to cut. How often it would cut is the taste of its training sets.
    scores[1:-1] -= np.log(np.exp(scores[1:-1]).mean())
    strays = strays[strays < problem.n_units - 1]  # a closing line goes with its text
    scores[strays] = np.maximum(scores[strays], 0) + p.stray_paragraph
    penalty = p.penalty + p.dialogue_penalty * math.sqrt(signals["speaker"].mean())
    penalty += p.short_text_penalty * math.exp(-len(problem.ids) / p.few_terms)

    @lru_cache(maxsize=1)
    def segment_scores(width: int) -> Matrix:
        return np.float32(p.segment_weight) * evidence.segment_scores(width)

    return evidence._replace(
        cut_scores=scores,
        penalty=evidence.penalty + penalty,
        segment_scores=segment_scores,
        decoding=p.decoding,
    )


def _stray_breaks(opens_paragraph: Matrix) -> Ints:
    """Those of a title or a footer around a wall of text, which would draw every cut to them."""
    breaks = opens_paragraph.nonzero()[0]
    longest = np.diff(breaks, prepend=0, append=len(opens_paragraph)).max()
    return breaks if 2 * longest > len(opens_paragraph) else breaks[:0]

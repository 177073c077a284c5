"""A boundary score from a regular expression."""

import re
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry

from ..checks import check_number
from ..core.arrays import Ints
from .boundaries import MAX_WEIGHT, Boundary

_FIXED_SCORES = {"force": np.inf, "forbid": -np.inf}


def pattern_scores(doc: Doc, edges: Ints, *, pattern: re.Pattern[str], score: float) -> list[float]:
    texts = (doc[start:end].text.lstrip() for start, end in pairwise(edges))
    return [score if pattern.match(text) else 0.0 for text in texts]


@registry.misc("spacy_segment.Pattern.v1")
def make_pattern(pattern: str, score: float | Literal["force", "forbid"]) -> Boundary:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"`pattern` is not a regular expression: {pattern!r} ({error}).") from None
    if score in _FIXED_SCORES:
        return partial(pattern_scores, pattern=compiled, score=_FIXED_SCORES[str(score)])
    value = check_number("score", score, least=-MAX_WEIGHT, most=MAX_WEIGHT)
    return partial(pattern_scores, pattern=compiled, score=value)

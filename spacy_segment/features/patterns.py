"""A boundary score from a regular expression."""

import re
import warnings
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


def _as_written(pattern: str) -> str:
    """Undo what spaCy's config format does to a pattern, or warn where that is unsafe."""
    if re.fullmatch(r'"[^"]*\\.*"', pattern, re.DOTALL):
        # A config file keeps the quotes of a string that is not JSON, but they may be meant.
        corrected = pattern.replace("\\", "\\\\")
        warnings.warn(
            f"`pattern` is {pattern}, so it matches only quoted text. In a config file, "
            f'double each backslash: pattern = {corrected}. If you mean quotes, write them ["].',
            stacklevel=2,
        )
    # Every `nlp.to_disk` doubles each dollar sign, and loading does not halve it.
    while "$" in pattern and "$" not in pattern.replace("$$", ""):
        pattern = pattern.replace("$$", "$")
    # In JSON, \b is a backspace.
    return pattern.replace("\b", r"\b")


@registry.misc("spacy_segment.Pattern.v1")
def make_pattern(pattern: str, score: float | Literal["force", "forbid"]) -> Boundary:
    try:
        compiled = re.compile(_as_written(pattern))
    except re.error as error:
        raise ValueError(f"`pattern` is not a regular expression: {pattern!r} ({error}).") from None
    if score in _FIXED_SCORES:
        return partial(pattern_scores, pattern=compiled, score=_FIXED_SCORES[str(score)])
    value = check_number("score", score, least=-MAX_WEIGHT, most=MAX_WEIGHT)
    return partial(pattern_scores, pattern=compiled, score=value)

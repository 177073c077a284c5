"""How the size of a document sets the weight of its evidence and the charge for a cut.

The constants were chosen once for all kinds of text; docs/quality.md says on what.
"""

import math
from typing import NamedTuple

# A longer document gets longer segments, up to this many terms. Past it, it gets more of them.
_FULL_SIZE = 7000
# The temperature of the words at 1,000 terms, and the power with which it grows.
_TEMPERATURE = 3.0
_TEMPERATURE_POWER = 0.38
# The weight of the embeddings at 100 units, the power with which it falls, and from where.
_AGREEMENT = 3.0
_AGREEMENT_POWER = 0.6
_AGREEMENT_UNITS = 30
# The charge for a cut at 100 units, and its slope against the log of their number.
_CHARGE = 5.1
_CHARGE_SLOPE = 0.5
# A few short sentences are seldom about two things, and their statistics are mostly noise.
_FEW_UNITS = 9.5
_FEW_TERMS = 400
_SHORT_TEXT_CHARGE = 11.0


class Scale(NamedTuple):
    n_units: float  # of the document, or of a full-sized part of a longer one
    words: float  # the weight of each kind of evidence
    embeddings: float
    cohesion: float
    charge: float

    @classmethod
    def of(cls, n_units: float, n_terms: float) -> "Scale":
        n_terms = max(n_terms, 1)
        cohesion = 1 / (1 + (_FEW_UNITS / n_units) ** 2)
        shortness = math.exp(-((n_units / _FEW_UNITS) ** 2) - n_terms / _FEW_TERMS)
        if n_terms > _FULL_SIZE:
            n_units, n_terms = n_units * _FULL_SIZE / n_terms, _FULL_SIZE
        return cls(
            n_units,
            words=(n_terms / 1000) ** -_TEMPERATURE_POWER / _TEMPERATURE,
            embeddings=_AGREEMENT * (max(n_units, _AGREEMENT_UNITS) / 100) ** -_AGREEMENT_POWER,
            cohesion=cohesion,
            charge=_CHARGE
            + _CHARGE_SLOPE * math.log(n_units / 100)
            + _SHORT_TEXT_CHARGE * shortness,
        )

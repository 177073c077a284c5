"""All the evidence about one document on one scale, and the cuts that it makes likely.

The score of a segmentation is a log probability: for each segment, the smoothed mutual
information of its terms and the agreement of its embeddings; for each cut, its boundary scores and
cohesion, less a charge. Words are not independent draws, so their evidence is tempered.
"""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..jit import kernel
from ..partition.limits import VIOLATION
from ..partition.problem import Problem
from ..text.bags import make_bags
from ..text.information import smoothed_band
from ..text.similarity import centred, cosine_band, embedding_band, similarity_band, tf_idf
from .cohesion import REACH, cohesion_scores, embedding_signs, lexical_signs
from .posterior import chances_near, cut_probabilities, peaks
from .scale import Scale

# The prior of a segment's length falls with this power of it, and is neutral at this count.
_LENGTH_POWER = 0.6
_USUAL_COUNT = 6
# Keeps a pair of similar units from passing for a segment.
_AGREEMENT_SLACK = 3.0
# A near miss is within this share of the expected segment length.
_RADIUS = 0.25
# Cut where a cut is likelier than this.
_THRESHOLD = 0.68
# Lets the likely cuts outweigh the score of any one segmentation, which then breaks ties.
_DECISIVE = 500.0
# Rounds of moving the charge towards one under which a given count is the expected one.
_CHARGE_ROUNDS = 4
_RELIABILITY = 0.6


class Survey:
    """Scores of the segments of up to `width` units, and of the cuts between them."""

    def __init__(self, problem: Problem, width: int) -> None:
        self.problem = problem
        self.width = width
        self.bags = make_bags(problem.offsets, problem.ids, problem.n_terms)
        self.vectors = tf_idf(self.bags, problem.term_weights)
        self.scale = scale = Scale.of(problem.n_units, len(self.bags.terms) / problem.redundancy)
        share = 0.0 if problem.embeddings is None else problem.embedding_weight
        trust = problem.tuning.trust

        self.band = smoothed_band(self.bags, width, problem.smoothing)
        self.band *= trust * (1 - share) * scale.words / problem.redundancy
        ties = np.sqrt(cosine_band(self.vectors, REACH))
        cohesion = (1 - share) * cohesion_scores(ties, *lexical_signs(self.vectors))
        if problem.embeddings is not None:
            cosines = embedding_band(centred(problem.embeddings), width)
            cohesion += share * cohesion_scores(cosines, *embedding_signs(problem.embeddings))
            _add_agreement(self.band, cosines, trust * share * scale.embeddings, _AGREEMENT_SLACK)
        self.cut_scores = problem.cut_scores + trust * scale.cohesion * cohesion
        self.charge = scale.charge + problem.tuning.charge

    def strengths(self, edges: Ints) -> Floats:
        """The chance of a cut at or near the start of each segment, whatever count was asked."""
        return chances_near(*self._free_chances, edges)

    def log_odds(self) -> Floats:
        """For a cut at exactly each place, drawn towards 0 because the model is too sure."""
        chances = np.clip(self._chances(np.zeros(self.width), self.charge), 1e-4, 0.99)
        return _RELIABILITY * np.log(chances / (1 - chances))

    def similarities(self, width: int) -> Matrix:
        return similarity_band(self.problem, width, self.vectors)

    def verdicts(self, n_segments: int | None = None, worth: float = _DECISIVE) -> Floats:
        """Cut scores that favour the places which are likely over all segmentations.

        A certain cut gains `worth`. Without a count, an unlikely one loses, which sets the count.
        """
        if n_segments is None:
            margins = peaks(*self._free_chances) - _THRESHOLD - self.problem.tuning.caution
            return self.cut_scores - self.charge + worth * margins
        charge, no_prior = self.charge, np.zeros(self.width)
        for _ in range(_CHARGE_ROUNDS):
            chances = self._chances(no_prior, charge)
            charge += np.clip(2.5 * np.log(chances[1:].sum() / n_segments), -4, 4)
        return self.cut_scores + worth * peaks(chances, _RADIUS * self.problem.n_units / n_segments)

    @cached_property
    def _free_chances(self) -> tuple[Floats, float]:
        """The chance of a cut at each place when no count is given, and the radius of a miss."""
        log_lengths = np.log(np.arange(1, self.width + 1) * (_USUAL_COUNT / self.scale.n_units))
        prior = (self.problem.tuning.regularity - _LENGTH_POWER) * log_lengths
        chances = self._chances(prior, self.charge)
        return chances, _RADIUS * self.problem.n_units / chances[1:].sum()

    def _chances(self, length_scores: Floats, charge: float) -> Floats:
        limits, cut_scores = self.problem.limits, self.cut_scores - charge
        return cut_probabilities(
            self.band, length_scores, cut_scores, limits.earliest, limits.latest, VIOLATION
        )


@kernel
def _add_agreement(band: Matrix, cosines: Matrix, weight: float, slack: float) -> None:
    """Add each segment's summed pairwise cosines, standardised, over its length plus `slack`."""
    n_units, width = band.shape
    n_pairs, total, square = 0, 0.0, 0.0
    for start in range(n_units):
        for cosine in cosines[start, : n_units - start - 1]:
            n_pairs, total, square = n_pairs + 1, total + cosine, square + cosine * cosine
    mean = total / max(n_pairs, 1)
    weight /= np.sqrt(max(square / max(n_pairs, 1) - mean * mean, 0.0)) + 0.01
    sums = np.zeros(n_units, dtype=np.float64)  # by last unit, for the current start
    for start in range(n_units - 1, -1, -1):
        added = 0.0
        for i in range(1, min(width, n_units - start)):
            added += cosines[start, i - 1] - mean
            sums[start + i] += added
            band[start, i] += weight * sums[start + i] / (i + 1 + slack)

"""The keywords and the exemplar of each segment."""

import numpy as np

from ..core.arrays import Floats, Ids, Ints
from ..core.jit import kernel

# In words. A shorter sentence gains nothing by being short, and a fragment loses.
_SHORT_SENTENCE = 16
_FRAGMENT = 11
_LENGTH_POWER = 0.8


@kernel
def term_salience(offsets: Ints, ids: Ids, n_terms: int) -> tuple[Floats, Floats]:
    """For each occurrence: its term's count in the segment, and how much that sets it apart.

    Segment s has the occurrences offsets[s]:offsets[s + 1]. O(occurrences).
    """
    totals, inside = np.zeros(n_terms), np.zeros(n_terms)
    counts, contrasts = np.zeros(len(ids)), np.zeros(len(ids))
    for term in ids:
        totals[term] += 1
    for segment in range(len(offsets) - 1):
        first, last = offsets[segment], offsets[segment + 1]
        for i in range(first, last):
            inside[ids[i]] += 1
        size_ratio = (len(ids) - (last - first) + n_terms) / max(last - first, 1)
        for i in range(first, last):
            counts[i] = count = inside[ids[i]]
            contrasts[i] = np.log1p(size_ratio * count / (totals[ids[i]] - count + 2))
        for i in range(first, last):
            inside[ids[i]] = 0
    return counts, contrasts


@kernel
def pick_keywords(
    offsets: Ints, ids: Ids, scores: Floats, positions: Ints, lengths: Ints, n_terms: int, most: int
) -> Ints:
    """The best occurrences of up to `most` distinct terms a segment, which overlap no other.

    Occurrences of length 0 are passed over, and ties go to the earlier. O(occurrences x most).
    """
    picked = np.zeros((len(offsets) - 1) * most, dtype=np.int64)
    used_in = np.zeros(n_terms, dtype=np.int64)
    n_picked = 0
    for segment in range(1, len(offsets)):
        first_pick = n_picked
        for _ in range(most):
            best = -1
            for i in range(offsets[segment - 1], offsets[segment]):
                if (
                    lengths[i]
                    and used_in[ids[i]] != segment
                    and (best < 0 or scores[i] > scores[best])
                ):
                    is_free = True
                    for j in picked[first_pick:n_picked]:
                        if -lengths[i] < positions[i] - positions[j] < lengths[j]:
                            is_free = False
                    if is_free:
                        best = i
            if best >= 0:
                used_in[ids[best]] = segment
                picked[n_picked] = best
                n_picked += 1
    return picked[:n_picked]


def keyword_scores(counts: Floats, contrasts: Floats) -> Floats:
    """Being frequent in the segment counts for less than being rare outside it."""
    return (counts - 0.5) ** 0.7 * contrasts**1.5


@kernel
def sentence_scores(
    offsets: Ints, lengths: Ints, ids: Ids, n_terms: int, counts: Floats, contrasts: Floats
) -> Floats:
    """How well each sentence stands for its segment: its density of the segment's own terms."""
    scores, seen_in = np.zeros(len(lengths)), np.zeros(n_terms, dtype=np.int64)
    for sentence in range(len(lengths)):
        total = 1e-6  # so that a blank sentence is the last choice
        for i in range(offsets[sentence], offsets[sentence + 1]):
            # Saying a word twice makes a sentence no more typical.
            if seen_in[ids[i]] != sentence + 1:
                seen_in[ids[i]] = sentence + 1
                total += np.log(counts[i] + 0.1) * contrasts[i]
        density = total / max(lengths[sentence], _SHORT_SENTENCE) ** _LENGTH_POWER
        scores[sentence] = density * min(lengths[sentence] / _FRAGMENT, 1.0)
    return scores

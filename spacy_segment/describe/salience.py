"""How well each term and each sentence stands for its segment."""

import math

from ..core.arrays import Bools, Floats, Ids, Ints
from ..core.jit import kernel

# In words. A shorter sentence gains nothing by being short, and a fragment loses.
_SHORT_SENTENCE, _FRAGMENT = 16, 11
_LONG_SENTENCE = 60  # beyond which it is likely a list, a formula or several sentences
_LENGTH_POWER = 0.8
# References, lists of names and tables have less than this much of the text's share of stop words.
_FEW_STOP_WORDS = 0.4
_NOT_PROSE = 0.05


@kernel
def score_terms_and_sentences(
    segments: Ints,
    sentences: Ints,
    ids: Ids,
    is_stop: Bools,
    priors: Floats,
    scratch: Floats,
    best_terms: Ints,
    sentence_scores: Floats,
) -> None:
    """Fill in each segment's best occurrences of distinct terms, and each sentence's score.

    Segment s has the sentences segments[s]:segments[s + 1], and sentence i the occurrences
    sentences[i]:sentences[i + 1]. The caller allocates, which shortens compiling: `scratch` is
    zeros of shape (5, terms), and `best_terms` has a row of -1 for each segment. Ties go to the
    earlier. O(occurrences x the length of a row).
    """
    totals, counts, weights, last_seen = scratch[0], scratch[1], scratch[2], scratch[3]
    top_priors, n_content = scratch[4], 0
    for i in range(len(ids)):
        totals[ids[i]] += 1
        n_content += not is_stop[ids[i]]
    few_stop_words = _FEW_STOP_WORDS * (1 - n_content / (len(ids) + 1e-9))
    for segment in range(len(segments) - 1):
        size = 1e-9
        for i in range(sentences[segments[segment]], sentences[segments[segment + 1]]):
            counts[ids[i]] += 1
            top_priors[ids[i]] = max(top_priors[ids[i]], priors[i])
            size += not is_stop[ids[i]]
        size_ratio = (n_content - size + len(totals)) / size
        best = best_terms[segment]
        for sentence in range(segments[segment], segments[segment + 1]):
            total, n_stop_words = 1e-6, 0  # so that a blank sentence is the last choice
            for i in range(sentences[sentence], sentences[sentence + 1]):
                term = ids[i]
                if is_stop[term]:
                    n_stop_words += 1
                    continue
                count = counts[term]
                if count > 0:  # its first occurrence in the segment
                    contrast = math.log(1 + size_ratio * count / (totals[term] - count + 2))
                    weights[term], counts[term] = math.log(count + 0.1) * contrast, 0
                if priors[i] > 0 and priors[i] == top_priors[term]:  # its best occurrence
                    top_priors[term] = 0
                    _insert(best, i, ids, weights, priors)
                # Saying a word twice makes a sentence no more typical.
                if last_seen[term] != sentence + 1:
                    last_seen[term] = sentence + 1
                    total += weights[term]
            length = sentences[sentence + 1] - sentences[sentence]
            total *= min(length / _FRAGMENT, 1, (_LONG_SENTENCE / max(length, 1)) ** 2)
            total /= max(length, _SHORT_SENTENCE) ** _LENGTH_POWER
            is_prose = n_stop_words >= few_stop_words * length
            sentence_scores[sentence] = total if is_prose else total * _NOT_PROSE


@kernel
def _insert(best: Ints, new: int, ids: Ids, weights: Floats, priors: Floats) -> None:
    """Put an occurrence in its place among the `best`, and drop the last of them."""
    score = weights[ids[new]] * priors[new]
    for slot in range(len(best) - 1, -1, -1):
        old = best[slot]
        if old >= 0 and weights[ids[old]] * priors[old] >= score:
            break
        best[slot] = new
        if slot + 1 < len(best):
            best[slot + 1] = old

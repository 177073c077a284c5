"""How well each term and each sentence stands for its segment."""

import math

from ..core.arrays import Bools, Floats, Ids, Ints
from ..core.jit import kernel

# In words. A shorter sentence gains nothing by being short, and a fragment loses.
_SHORT_SENTENCE = 16
_FRAGMENT = 11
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
    counts, as_keyword, in_sentence, last_seen = scratch[0], scratch[1], scratch[2], scratch[3]
    totals, n_content = scratch[4], 0
    for i in range(len(ids)):
        totals[ids[i]] += 1
        n_content += not is_stop[ids[i]]
    few_stop_words = _FEW_STOP_WORDS * (1 - n_content / (len(ids) + 1e-9))
    for segment in range(len(segments) - 1):
        first, last = sentences[segments[segment]], sentences[segments[segment + 1]]
        best, size = best_terms[segment], 1e-9
        for i in range(first, last):
            counts[ids[i]] += 1
            size += not is_stop[ids[i]]
        size_ratio = (n_content - size + len(totals)) / size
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
                    # Being frequent in the segment counts for less than being rare outside it.
                    as_keyword[term] = (count - 0.5) ** 0.7 * contrast * math.sqrt(contrast)
                    in_sentence[term] = math.log(count + 0.1) * contrast
                    counts[term] = 0
                # An insertion sort, in which a better occurrence displaces its term's earlier one.
                score, slot, is_placed = as_keyword[term] * priors[i], len(best) - 1, False
                worst = best[slot]
                if score > (as_keyword[ids[worst]] * priors[worst] if worst >= 0 else 0.0):
                    for j in range(slot):
                        if best[j] < 0 or ids[best[j]] == term:
                            slot = j
                            break
                    while slot >= 0 and (
                        best[slot] < 0 or score > as_keyword[ids[best[slot]]] * priors[best[slot]]
                    ):
                        displaced = best[slot]
                        best[slot] = i
                        if is_placed:
                            best[slot + 1] = displaced
                        is_placed, slot = True, slot - 1
                # Saying a word twice makes a sentence no more typical.
                if last_seen[term] != sentence + 1:
                    last_seen[term] = sentence + 1
                    total += in_sentence[term]
            length = sentences[sentence + 1] - sentences[sentence]
            if length < _FRAGMENT:
                total *= length / _FRAGMENT
            elif length > _LONG_SENTENCE:
                total *= (_LONG_SENTENCE / length) ** 2
            if n_stop_words < few_stop_words * length:
                total *= _NOT_PROSE
            padded = length if length > _SHORT_SENTENCE else _SHORT_SENTENCE
            sentence_scores[sentence] = total / padded**_LENGTH_POWER

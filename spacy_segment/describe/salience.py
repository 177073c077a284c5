"""How well each term and each sentence stands for its segment."""

import math

from ..core.arrays import Bools, Floats, Ids, Ints
from ..core.jit import kernel

# In words. A shorter sentence gains nothing by being short, and a fragment loses.
_SHORT_SENTENCE = 16
_FRAGMENT = 11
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
    totals: Ints,
    scratch: Floats,
    term_scores: Floats,
    sentence_scores: Floats,
) -> None:
    """Fill in a score for each occurrence of a term, and for each sentence. O(occurrences).

    Segment s has the sentences segments[s]:segments[s + 1], and sentence i the occurrences
    sentences[i]:sentences[i + 1]. `totals` counts each term. The caller allocates, which halves the
    time to compile: `scratch` is zeros of shape (4, terms).
    """
    counts, as_keyword, in_sentence, last_seen = scratch[0], scratch[1], scratch[2], scratch[3]
    n_content = 0
    for term in range(len(totals)):
        if not is_stop[term]:
            n_content += totals[term]
    few_stop_words = _FEW_STOP_WORDS * (1 - n_content / (len(ids) + 1e-9))
    for segment in range(len(segments) - 1):
        first, last = sentences[segments[segment]], sentences[segments[segment + 1]]
        size = 1e-9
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
                term_scores[i] = as_keyword[term]
                # Saying a word twice makes a sentence no more typical.
                if last_seen[term] != sentence + 1:
                    last_seen[term] = sentence + 1
                    total += in_sentence[term]
            length = sentences[sentence + 1] - sentences[sentence]
            if length < _FRAGMENT:
                total *= length / _FRAGMENT
            if n_stop_words < few_stop_words * length:
                total *= _NOT_PROSE
            padded = length if length > _SHORT_SENTENCE else _SHORT_SENTENCE
            sentence_scores[sentence] = total / padded**_LENGTH_POWER

"""The sentence that stands for a segment, and can stand alone."""

import re
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..core.arrays import Floats, Ints
from .grammars import grammar_of

# What is left of the score of a sentence that has no end, is a question, is a caption or a
# footnote, leans on the sentence before, or begins without a capital.
_UNFINISHED, _QUESTION, _CAPTION, _DEPENDENT, _LOWER_CASE = 0.05, 0.4, 0.02, 0.4, 0.5
_ENDS = dict.fromkeys(".!。！।۔։።", 1.0) | dict.fromkeys("?？؟", _QUESTION)
_ENDED = re.compile(rf"[{''.join(_ENDS)}](?:\W|\[[\d,–-]+\]|</\w+>)*$")
_CAPTIONS = re.compile(
    r"fig\.?|figu(?:re|ra|ur)|tab\.?|tabl(?:e|a|eau)|tabel(?:l?a|le)?|listing|exhibit|abb\.?"
    r"|abbildung|рис\.?|рисунок|таблица"
)
_FOOTNOTE = re.compile(r"\d{1,2}[A-Z][a-z]+")  # its number, run into its first word
_LONGEST_TAIL = 4  # tokens from the last word on, among which the full stop is


def pick_exemplars(
    doc: Doc, positions: Ints, sentences: Ints, offsets: Ints, segments: list[int], scores: Floats
) -> list[tuple[int, int]]:
    """The token bounds of each segment's best sentence, once its form is taken into account.

    Sentence i has the words at the tokens positions[offsets[i]:offsets[i + 1]].
    """
    dependent = grammar_of(doc.lang_).dependent
    values, edges, words = scores.tolist(), sentences.tolist(), offsets.tolist()
    exemplars = []
    for first, last in pairwise(segments):
        ranked = sorted(range(first, last), key=values.__getitem__, reverse=True)
        best, best_score = ranked[0], 0.0
        for i in ranked:
            # Form only lowers a score, so the tokens of few sentences are looked at.
            if values[i] <= best_score:
                break
            start, final = positions.item(words[i]), positions.item(words[i + 1] - 1)
            score = values[i] * _standing(doc, start, final, edges[i + 1], dependent)
            if score > best_score:
                best, best_score = i, score
        exemplars.append((edges[best], edges[best + 1]))
    return exemplars


def is_finished(sentence: Span) -> bool:
    """Whether it has the end of a sentence, which an author block or a formula lacks."""
    return _ENDED.search(sentence.text) is not None


def _standing(doc: Doc, first: int, last: int, end: int, dependent: frozenset[str]) -> float:
    """From 0 to 1: how well the sentence with this first and last word reads by itself."""
    standing = _UNFINISHED
    for i in range(min(last + _LONGEST_TAIL, end) - 1, last - 1, -1):
        if (mark := doc[i].text[-1]) in _ENDS:
            standing = _ENDS[mark]
            break
    opening = doc[first].text
    lower = opening.lower()
    is_caption = _CAPTIONS.fullmatch(lower) and any(
        token.shape_[0] == "d" for token in doc[first + 1 : first + 3]
    )
    if is_caption or _FOOTNOTE.fullmatch(opening):
        return standing * _CAPTION
    # A reference begins with its number.
    standing *= _DEPENDENT if lower in dependent or (len(lower) < 4 and lower.isdecimal()) else 1
    return standing * (_LOWER_CASE if opening.islower() else 1)

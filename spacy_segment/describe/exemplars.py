"""The sentence that stands for a segment, and can stand alone."""

import re
from functools import lru_cache
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..core.arrays import Floats, Ints
from ..structure import patterns

# What is left of the score of a sentence that has no end, is a question, is a caption or a
# footnote, leans on the sentence before, or begins without a capital.
_UNFINISHED, _QUESTION, _CAPTION, _DEPENDENT, _LOWER_CASE = 0.05, 0.4, 0.02, 0.4, 0.5
_ENDS = dict.fromkeys(patterns.STOPS, 1.0) | dict.fromkeys("?？؟", _QUESTION) | {"…": _UNFINISHED}
_FOOTNOTE = re.compile(r"\d{1,2}[A-Z][a-z]+")  # its number, run into its first word
_LEANING = re.compile(  # English words that open a sentence which leans on the one before
    "it|its|this|these|that|those|they|their|he|his|she|her|such|but|and|or|also|however|thus"
    "|therefore|hence|then|because|instead|otherwise|similarly|likewise|conversely|moreover"
    "|furthermore|additionally|consequently|finally|another|both|here|which|yet|uh|um|yeah"
)
_LONGEST_TAIL = 4  # tokens from the last word on, among which the full stop is


def pick_exemplars(
    doc: Doc, positions: Ints, sentences: Ints, offsets: Ints, segments: list[int], scores: Floats
) -> list[tuple[int, int]]:
    """The token bounds of each segment's best sentence, once its form is taken into account.

    Sentence i has the words at the tokens positions[offsets[i]:offsets[i + 1]].
    """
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
            score = values[i] * _standing(doc, start, final, edges[i + 1])
            if score > best_score:
                best, best_score = i, score
        exemplars.append((edges[best], edges[best + 1]))
    return exemplars


def is_finished(sentence: Span) -> bool:
    """Whether it has the end of a sentence, which an author block or a formula lacks."""
    text = sentence.text.rstrip()
    return patterns.is_finished(text) and not text.endswith((":", "："))


def _standing(doc: Doc, first: int, last: int, end: int) -> float:
    """From 0 to 1: how well the sentence with this first and last word reads by itself."""
    standing = _UNFINISHED
    for i in range(min(last + _LONGEST_TAIL, end) - 1, last - 1, -1):
        if (mark := doc[i].text[-1]) in _ENDS:
            standing = _ENDS[mark]
            break
    opening = doc[first].text
    # Few words can open a caption, and the text of a Span is slow to make.
    if _may_open_caption(opening) and patterns.CAPTION.match(doc[first : first + 3].text):
        return standing * _CAPTION
    return standing * _opening_factor(opening, doc.lang_)


@lru_cache(maxsize=4096)
def _may_open_caption(word: str) -> bool:
    return any(patterns.CAPTION.match(f"{word}{dot} 1") for dot in ("", "."))


@lru_cache(maxsize=4096)
def _opening_factor(word: str, lang: str) -> float:
    if _FOOTNOTE.fullmatch(word):
        return _CAPTION
    is_leaning = lang == "en" and _LEANING.fullmatch(word.lower())
    return (_DEPENDENT if is_leaning else 1) * (_LOWER_CASE if word.islower() else 1)

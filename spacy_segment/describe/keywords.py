"""The words that set a segment apart."""

import re
from collections.abc import Sequence

from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..features.words import Terms

N_KEYWORDS = 5
_HYPHEN = get_string_id("-")
_LONGEST_COMPOUND = 7  # tokens


def pick_keywords(
    doc: Doc, terms: Terms, candidates: list[list[int]], speakers: Sequence[str]
) -> list[tuple[int, int]]:
    """The token bounds of each segment's best words, best first, each of a different term.

    `candidates` are each segment's best occurrences, padded with -1.
    """
    names = set(re.findall(r"\w\w+", " ".join(set(speakers)).title())) if speakers else ()
    keywords: list[tuple[int, int]] = []
    for ranked in candidates:
        used: set[int | str] = set()
        last = len(keywords) + N_KEYWORDS
        for i in ranked:
            if i < 0 or len(keywords) == last:
                break
            start, length = terms.positions.item(i), terms.keyword_lengths.item(i)
            if not length or (names and doc[start].text.title() in names):
                continue
            start, end = _whole_word(doc, start, start + length)
            if end > start + 1:  # A compound's other parts may come up next, here or elsewhere.
                parts: list[int | str] = [*range(start, end), doc[start:end].text.lower()]
                if not used.isdisjoint(parts):
                    continue
                used.update(parts)
            keywords.append((start, end))
    return keywords


def _whole_word(doc: Doc, start: int, end: int) -> tuple[int, int]:
    """With the other parts of a compound that the tokenizer has parted at its hyphens."""
    while start > 1 and doc[start - 1].orth == _HYPHEN and _joins(doc, start - 1, end - start):
        start -= 2
    while end + 1 < len(doc) and doc[end].orth == _HYPHEN and _joins(doc, end, end - start):
        end += 2
    return start, end


def _joins(doc: Doc, at: int, length: int) -> bool:
    before, hyphen, after = doc[at - 1 : at + 2]
    is_inside = not (hyphen.is_sent_start or after.is_sent_start)
    is_tight = (before.text_with_ws + hyphen.whitespace_ + after.text).isalnum()
    return is_inside and is_tight and length < _LONGEST_COMPOUND

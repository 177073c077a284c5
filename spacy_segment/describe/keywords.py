"""The words that set a segment apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

from spacy.strings import hash_string
from spacy.tokens import Doc

from ..core.arrays import Floats
from ..features.words import Terms

N_KEYWORDS = 5
_HYPHEN = hash_string("-")
_LONGEST_COMPOUND = 7  # tokens
_SHORT_STEM = 5


def pick_keywords(
    doc: Doc, terms: Terms, offsets: list[int], scores: Floats, speakers: Sequence[str]
) -> list[tuple[int, int]]:
    """The token bounds of each segment's best words, best first, each of a different term.

    Segment s has the occurrences offsets[s]:offsets[s + 1]. Ties go to the earlier.
    """
    names = set(re.findall(r"\w\w+", " ".join(set(speakers)).title())) if speakers else ()
    losses = -scores
    keywords: list[tuple[int, int]] = []
    for first, last in pairwise(offsets):
        ranked = losses[first:last].argsort(kind="stable")[: scores[first:last].nonzero()[0].size]
        ranked += first
        seen, roots, used, n_wanted = set(), set(), set(), len(keywords) + N_KEYWORDS
        for rank, term in enumerate(terms.ids[ranked].tolist()):
            if term in seen:
                continue
            seen.add(term)
            i, name = ranked[rank], terms.names[term]
            # The stemmer leaves "bacteria" and "bacterial" two terms.
            root = name if len(name) <= _SHORT_STEM else name.rstrip("aeiouys")
            start, length = terms.positions.item(i), terms.keyword_lengths.item(i)
            if root in roots or not length or (names and doc[start].text.title() in names):
                continue
            start, end = _whole_word(doc, start, start + length)
            # A compound's other parts may come up next, at another of its occurrences.
            tokens = [start] if end == start + 1 else _parts(doc, start, end)
            if used.isdisjoint(tokens):
                roots.add(root)
                used.update(tokens)
                keywords.append((start, end))
                if len(keywords) == n_wanted:
                    break
    return keywords


def _parts(doc: Doc, start: int, end: int) -> list[int | str]:
    return [*range(start, end), doc[start:end].text.lower()]


def _whole_word(doc: Doc, start: int, end: int) -> tuple[int, int]:
    """With the other parts of a compound that the tokenizer has parted at its hyphens."""
    while start > 1 and doc[start - 1].orth == _HYPHEN and _joins(doc, start - 1, end - start):
        start -= 2
    while end + 1 < len(doc) and doc[end].orth == _HYPHEN and _joins(doc, end, end - start):
        end += 2
    return start, end


def _joins(doc: Doc, hyphen: int, length: int) -> bool:
    before, after = doc[hyphen - 1], doc[hyphen + 1]
    is_tight = not before.whitespace_ and not doc[hyphen].whitespace_
    is_inside = not after.is_sent_start and not doc[hyphen].is_sent_start
    return (
        is_tight
        and is_inside
        and length < _LONGEST_COMPOUND
        and (before.text + after.text).isalnum()
    )

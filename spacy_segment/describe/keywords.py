"""The words that set a segment apart."""

import re
from collections.abc import Sequence

from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..features.words import Terms

N_KEYWORDS = 5
_HYPHEN = get_string_id("-")
_LONGEST_COMPOUND = 7  # tokens
_SHORT_STEM = 5


def pick_keywords(
    doc: Doc, terms: Terms, candidates: list[list[int]], speakers: Sequence[str]
) -> list[tuple[int, int]]:
    """The token bounds of each segment's best words, best first, each of a different term.

    `candidates` are each segment's best occurrences, padded with -1.
    """
    names = set(re.findall(r"\w\w+", " ".join(set(speakers)).title())) if speakers else ()
    keywords: list[tuple[int, int]] = []
    for ranked in candidates:
        roots: set[str] = set()
        used: set[int | str] = set()
        for i in ranked:
            if i < 0 or len(roots) == N_KEYWORDS:
                break
            name = terms.names[terms.ids.item(i)]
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

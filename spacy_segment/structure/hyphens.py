"""Words that a typesetter divided at a line end."""

import re
from collections.abc import Sequence

HYPHENS = "-\xad\u2010¬"
_LINE_END = re.compile(rf"[{HYPHENS}](?<=[^\W\d_].)[ \t]*[\r\n\f]\s*")
_DIVISION = re.compile(rf"{_LINE_END.pattern}(?=[^\W\d_])")
_TAIL = re.compile(rf"{_LINE_END.pattern}\w+")
_WORD = re.compile(r"[\w-]+")
# After these the hyphen stands for a part that two words share: "pre- and post-war".
CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "en", "of", "och", "og", "eller", "ja"}


def find_divided(text: str, halves: Sequence[tuple[str, str]]) -> list[bool]:
    """For the letters around each hyphen that ends a line: whether the word is written without it.

    The rest of the text shows how it spells some of them, as "orchard" or "well-known". Those show
    whether its program divides words, or breaks a line only at a hyphen that was there.
    """
    words = set(_WORD.findall(" ".join(set(_TAIL.sub("-", text).lower().split()))))
    verdicts: list[bool | None] = []
    n_known_tails = 0
    for head, tail in halves:
        letters = head + tail
        is_one_word = letters.isalpha() and (letters.isupper() or not tail[:1].isupper())
        head, tail = head.lower(), tail.lower()
        if len(head) < 2 or not tail or f"{head}-{tail}" in words:
            verdicts.append(False)
        elif head + tail in words or not is_one_word:
            verdicts.append(head + tail in words)
        else:
            are_words = min(len(head), len(tail)) > 3 and {head, tail} <= words
            verdicts.append(False if are_words or tail in CONJUNCTIONS else None)
            n_known_tails += tail in words
    n_compounds = sum(f"{head}-{tail}".lower() in words for head, tail in halves)
    divides = verdicts.count(True) >= n_compounds + n_known_tails
    return [divides if verdict is None else verdict for verdict in verdicts]


def join_divided(text: str) -> str:
    """A few words on one line, with those that were divided at a line end made whole."""
    return " ".join(_DIVISION.sub("", text).split())

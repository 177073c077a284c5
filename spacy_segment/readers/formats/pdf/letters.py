"""Where the characters that PDFium reports differ from what the page shows.

Each character's edges are its left and right, in points. Gaps are in font sizes.
"""

import unicodedata
from itertools import pairwise

# Beyond the gaps between the word's other letters.
NARROWEST_SPACE = 0.16
WIDEST_KERN = 0.05
# Letters further apart are the cells of a table, or a list of choices.
WIDEST_TRACKING = 0.22
FEWEST_TRACKED = 4

Edges = list[tuple[float, float]]

_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


def hidden_spaces(edges: Edges, size: float) -> list[int]:
    """Ghostscript draws some spaces by moving two letters apart, which PDFium takes for a word."""
    gaps = [left - right for (_, right), (left, _) in pairwise(edges)]
    if not gaps or max(gaps) < NARROWEST_SPACE * size:
        return []
    widest = max(min(gaps), 0) + NARROWEST_SPACE * size
    return [i for i, gap in enumerate(gaps, start=1) if gap > widest]


def widest_letter_gap(words: list[str], gaps: list[float]) -> float:
    """The gap below which two of a line's words are one."""
    n_short = sum(len(word) <= 2 and word.isalpha() for word in words)
    is_tracked = n_short >= max(FEWEST_TRACKED, 0.75 * len(words)) and "".join(words).isupper()
    if is_tracked and (usual := sorted(gaps)[len(gaps) // 2]) < WIDEST_TRACKING:
        return usual + NARROWEST_SPACE
    return WIDEST_KERN


def with_accents(word: str, edges: Edges) -> str:
    """TeX draws an accent as a character of its own, over the letter beside it."""
    if word.isascii() and "`" not in word:
        return word
    letters = list(word)
    for i, accent in enumerate(word):
        if accent in _ACCENTS:
            middle = sum(edges[i]) / 2
            beside = (j for j in (i + 1, i - 1) if 0 <= j < len(word) and word[j] not in _ACCENTS)
            j = next((j for j in beside if edges[j][0] < middle < edges[j][1]), None)
            if j is not None and word[j].isalpha():
                marked = letters[j].replace("ı", "i") + _ACCENTS[accent]
                letters[i], letters[j] = "", unicodedata.normalize("NFC", marked)
    return "".join(letters)

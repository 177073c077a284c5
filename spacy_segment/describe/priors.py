"""How good a keyword a word makes by itself, whatever segment it is in."""

import re

import numpy as np
from spacy.attrs import POS
from spacy.parts_of_speech import NOUN, PROPN
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..core.arrays import Floats, Ids, Ints, Keys

# Is no number or address, and has no punctuation that the tokenizer left on. "3D" is a word.
_KEYWORD = re.compile(
    r"(?!www\.)(?:[^\W\d_]|\d(?=[A-Z]))(?:(?!--|://|@)\S){1,29}(?<![-_*`'\"’”,;:!?)\]])"
)
# Words that the stop lists lack, but that say nothing about a subject.
_VAGUE = {
    "en": re.compile(
        r"\w{4,}(?<![fip])ly|(?:every|some|any)body|whatsoever|chapter|said|says|lets?|gets|got"
        r"|getting|goes|going|gonna|went|comes?|came|knows?|thinks?|like|wants?|needs?|looks?"
        r"|things?|stuff|lots?|kind|sort|ways?|little|good|yeah|yes|okay|ok|oh|uh|um|mm|hmm"
    )
}
_DISCOUNT = 0.4
# A longer stem is a better keyword, up to this length.
_LONG_STEM = 6
_COLON = get_string_id(":")
_LONGEST_NAME = 6  # tokens
_LEAST_TURNS = 3


def form_prior(text: str, term: str, lang: str) -> float:
    """From 0, for no keyword at all, to 1."""
    if not _KEYWORD.fullmatch(text):
        return 0.0
    is_vague = lang in _VAGUE and _VAGUE[lang].fullmatch(text.lower())
    return min(len(term) / _LONG_STEM, 1) ** 0.3 * (_DISCOUNT if is_vague else 1)


def context_priors(doc: Doc, keys: Keys, edges: Ints, positions: Ints, ids: Ids) -> Floats:
    """For each occurrence of a term: nouns are better, and a speaker's name is none."""
    priors = np.ones(len(ids))
    if doc[0].pos:
        priors[~np.isin(doc.to_array(POS)[positions], (NOUN, PROPN))] = _DISCOUNT
    colons = (keys == _COLON).nonzero()[0]
    if len(colons) >= _LEAST_TURNS and len(ids):
        starts = edges[edges.searchsorted(colons, side="right") - 1]
        is_label = colons - starts <= _LONGEST_NAME
        inside = np.append(starts[is_label], -1)[colons[is_label].searchsorted(positions)]
        turns = np.bincount(ids, weights=(inside >= 0) & (inside <= positions))
        is_name = (turns >= _LEAST_TURNS) & (2 * turns > np.bincount(ids))
        # It takes two to talk. One label that keeps returning is the subject.
        if np.count_nonzero(is_name) > 1:
            priors[is_name[ids]] = 0
    return priors

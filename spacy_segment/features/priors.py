"""How good a keyword a word makes by itself, whatever segment it is in."""

import re
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from spacy.attrs import POS
from spacy.parts_of_speech import NOUN, PROPN
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..core.arrays import Floats, Ids, Ints, Keys

PRIORS = Path(__file__).with_name("priors.npz")

# Is no number or address, and has no punctuation that the tokenizer left on. "3D" is a word.
_KEYWORD = re.compile(
    r"(?!www\.)(?:[^\W\d_]|\d(?=[A-Z]))(?:(?!--)[^\s<>\[\](){}=|\\*`\"“”@,;:!?]){1,29}"
    r"(?<![-_'’/\xad])"
)
# An initial, or a contraction that a dash before it kept the tokenizer from parting.
_NO_KEYWORD = re.compile(r"\w\.|\w+(?:n['’]t|['’](?:ll|re|ve|m|d))")
NOT_NOUN = 0.3
# A longer stem is a better keyword, up to this length.
_LONG_STEM = 6
_COLON = np.uint64(get_string_id(":"))
_LONGEST_NAME = 6  # tokens
_LEAST_TURNS = 3
_VERB_OR_ADVERB = re.compile(r"[a-z]{3,}(?:(?<![fip])ly|(?<!e)ed)")
_FILLERS = {  # that spaCy's stop lists lack
    "en": "uh um er erm eh ah oh mm hm hmm mhm huh yeah yep okay ok kay alright kinda sorta gonna "
    "wanna hello hi hey thanks bye mr mrs et al etc e.g i.e fig figs",
    "de": "beispiel ding dinge halt okay sache sachen äh ähm",
    "es": "cosa cosas eh ejemplo vale",
    "fr": "ben chose choses euh exemple truc trucs",
    "it": "cose ehm esempio",
    "nl": "eh uh",
    "pt": "coisa coisas exemplo né",
}


def is_word(text: str) -> bool:
    """Whether a token is a word of two or more letters, with no markup or punctuation on it."""
    return bool(_KEYWORD.fullmatch(text))


def is_filler(lower: str, lang: str) -> bool:
    return lower.rstrip(".") in _FILLERS.get(lang, "").split()


def form_prior(text: str, term: str, lang: str) -> float:
    """From 0, for no keyword at all, to 1."""
    word = text.lower().rstrip(".")
    if not is_word(text) or _NO_KEYWORD.fullmatch(text) or is_filler(word, lang):
        return 0.0
    prior = min(len(term) / _LONG_STEM, 1) ** 0.3
    if lang != "en":
        return prior
    unknown = NOT_NOUN if _VERB_OR_ADVERB.fullmatch(word) else 1.0
    return prior * _english_priors().get(crc32(word.encode()), unknown)


@cache
def _english_priors() -> dict[int, float]:
    """By each word's checksum. Nouns that headings often use have the highest."""
    with np.load(PRIORS) as arrays:
        return dict(zip(arrays["keys"].tolist(), arrays["priors"].tolist(), strict=True))


def context_priors(doc: Doc, keys: Keys, edges: Ints, positions: Ints, ids: Ids) -> Floats | float:
    """For each occurrence of a term: nouns are better, and a speaker's name is none."""
    priors: Floats | float = 1.0
    if doc[0].pos:
        priors = np.where(np.isin(doc.to_array(POS)[positions], (NOUN, PROPN)), 1.0, NOT_NOUN)
    # The structure has the labels that begin lines. These are the ones in running text.
    colons = (keys == _COLON).nonzero()[0]
    if len(colons) >= _LEAST_TURNS and len(ids):
        starts = edges[edges.searchsorted(colons, side="right") - 1]
        is_label = colons - starts <= _LONGEST_NAME
        if np.count_nonzero(is_label) < 2 * _LEAST_TURNS:
            return priors
        inside = np.append(starts[is_label], -1)[colons[is_label].searchsorted(positions)]
        turns = np.bincount(ids, weights=(inside >= 0) & (inside <= positions))
        is_name = (turns >= _LEAST_TURNS) & (2 * turns > np.bincount(ids))
        # It takes two to talk. One label that keeps returning is the subject.
        if np.count_nonzero(is_name) > 1:
            priors = np.where(is_name[ids], 0.0, priors)
    return priors

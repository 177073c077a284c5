"""Terms for languages whose tokens are not words: Chinese, Japanese, Korean and Vietnamese."""

import re
from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, IS_ALPHA, IS_STOP, LENGTH, LOWER
from spacy.tokens import Doc

from ..core.arrays import Bools, Floats, Ints

_HIRAGANA = (0x3041, 0x309F)
_HANGUL = (0xAC00, 0xD7A3)
_RANGES = (
    _HIRAGANA,
    (0x30A1, 0x30FA),  # katakana
    (0x30FC, 0x30FF),
    (0x3400, 0x9FFF),  # ideographs
    _HANGUL,
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
UNSPACED = re.compile("[" + "".join(f"{chr(low)}-{chr(high)}" for low, high in _RANGES) + "]")
_RANGE_EDGES = np.array([(low, high + 1) for low, high in _RANGES]).ravel()
_CODE_BITS = 21
_MAX_KEYWORD_LENGTH = 12


class Ngrams(NamedTuple):
    """Like `Terms`, but not in text order."""

    names: list[str]
    is_stop: Bools
    ids: Ints
    positions: Ints
    keyword_lengths: Ints
    keyword_priors: Floats


def character_ngrams(doc: Doc) -> Ngrams:
    """Every single character and every pair of neighbours, whatever the tokenizer made of them."""
    codes = np.frombuffer(doc.text.encode("utf-32-le"), dtype=np.uint32).astype(np.int64)
    in_script = np.searchsorted(_RANGE_EDGES, codes, side="right") % 2 == 1
    singles = np.flatnonzero(in_script)
    pairs = np.flatnonzero(in_script[:-1] & in_script[1:])
    keys = np.concatenate([codes[singles], codes[pairs] << _CODE_BITS | codes[pairs + 1]])
    distinct, ids, counts = np.unique(keys, return_inverse=True, return_counts=True)
    heads, tails = divmod(distinct, 1 << _CODE_BITS)
    names = [(chr(h) if h else "") + chr(t) for h, t in zip(heads, tails, strict=True)]

    is_stop = _on_stop_list(doc, names)
    is_stop |= _is_hiragana(tails) & (_is_hiragana(heads) | (heads == 0))  # endings, particles

    starts, widths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    first, last = (np.searchsorted(starts, at, side="right") - 1 for at in (pairs, pairs + 1))
    pair_ids = ids[len(singles) :]
    is_short = starts[last] + widths[last] - starts[first] <= _MAX_KEYWORD_LENGTH
    has_particle = (first < last) & (_is_hiragana(codes[pairs]) | _is_hiragana(codes[pairs + 1]))
    if not doc.has_annotation("POS"):
        # Korean's particles follow their word without a space, and a sentence ends in a verb.
        is_last = np.append(codes, 0)[starts + widths] == ord(".")
        is_hangul = (codes[starts] >= _HANGUL[0]) & (codes[starts] <= _HANGUL[1])
        has_particle |= (is_hangul & (np.isin(starts - 1, singles) | is_last))[last]
    straddles = _straddles(pairs, counts[pair_ids] * ~has_particle)
    is_keyword = is_short & ~straddles & ~is_stop[pair_ids] & ~has_particle
    # A token with several pairs would be a keyword once for each, so its commonest stands for it.
    inner = np.flatnonzero(is_keyword & (first == last))
    inner = inner[np.lexsort((-counts[pair_ids[inner]], first[inner]))]
    is_keyword[inner[1:][np.diff(first[inner]) == 0]] = False
    # A pair with a character that is a stop word by itself is more often a chance meeting.
    is_stop_character = np.zeros(len(codes), dtype=bool)
    is_stop_character[singles] = is_stop[ids[: len(singles)]]
    priors = np.where(is_stop_character[pairs] | is_stop_character[pairs + 1], 0.5, 1.0)
    return Ngrams(
        names,
        is_stop,
        ids,
        np.concatenate([np.searchsorted(starts, singles, side="right") - 1, first]),
        np.concatenate([np.zeros_like(singles), is_keyword * (last - first + 1)]),
        np.concatenate([np.zeros(len(singles)), priors]),
    )


def syllable_pairs(doc: Doc) -> Ngrams:
    """Most Vietnamese words are two syllables, with a space between them."""
    keys, is_alpha, is_stop_token = doc.to_array([LOWER, IS_ALPHA, IS_STOP]).T
    forms, codes = np.unique(keys, return_inverse=True)
    words = [doc.vocab.strings[form] for form in forms.tolist()]
    has_whole_words = any(" " in word.strip() for word in words)
    pairs = np.flatnonzero(is_alpha[:-1] & is_alpha[1:] & (not has_whole_words))
    numbers = codes[pairs] * len(forms) + codes[pairs + 1]
    distinct, ids, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    # Joined as on spaCy's stop list.
    names = [f"{words[a]}_{words[b]}" for a, b in zip(*divmod(distinct, len(forms)), strict=True)]
    is_stop = _on_stop_list(doc, names)
    is_keyword = ~is_stop[ids] & ~_straddles(pairs, counts[ids]) & (counts[ids] > 1)
    # A pair goes before its own syllables, unless those are stop words.
    priors = 3.0 / (1 + 2 * (is_stop_token[pairs] + is_stop_token[pairs + 1]))
    return Ngrams(names, is_stop, ids, pairs, 2 * is_keyword, priors)


def _on_stop_list(doc: Doc, names: list[str]) -> Bools:
    is_stop_word = getattr(doc.vocab, "lex_attr_getters", {}).get(IS_STOP, lambda _: False)
    return np.array([is_stop_word(name) for name in names], dtype=bool)


def _straddles(pairs: Ints, counts: Ints) -> Bools:
    """A pair that is rarer than one that overlaps it lies across two words."""
    frequency = np.zeros(pairs.max(initial=0) + 2, dtype=np.int64)
    frequency[pairs] = counts
    return counts < np.maximum(frequency[pairs - 1], frequency[pairs + 1])


def _is_hiragana(codes: Ints) -> Bools:
    return (codes >= _HIRAGANA[0]) & (codes <= _HIRAGANA[1])

"""The words of a Doc as terms: folded, stemmed and numbered."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IS_STOP, LEMMA, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import registry

from ..checks import check_flag
from ..core.arrays import Bools, Floats, Ids, Ints
from ..describe.priors import context_priors, form_prior
from .ngrams import UNSPACED, character_ngrams

_WORD = re.compile(r"[^\W_]")
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}
# Stands in for a stemmer: most inflection is at the end of a word.
_PREFIX_LENGTH = 6
MAX_CACHED_FORMS = 100_000


@dataclass(frozen=True)
class Terms:
    """Every occurrence of a term in a Doc, in text order."""

    names: list[str]  # of each term
    is_stop: Bools  # of each term
    ids: Ids  # the term of each occurrence
    positions: Ints  # the token where each occurrence starts
    keyword_lengths: Ints  # the tokens that spell each occurrence; 0 if it makes no keyword
    keyword_priors: Floats  # how good a keyword each occurrence makes, whatever its segment
    offsets: Ints  # unit i has the occurrences offsets[i]:offsets[i + 1]
    redundancy: float = 1.0  # how many terms repeat the evidence of one word

    @classmethod
    def from_tokens(cls, terms: Sequence[str | None], edges: Ints) -> "Terms":
        """From each token's term, or None for a token that is to be ignored."""
        if len(terms) != edges[-1]:
            raise ValueError(
                f"There are {len(terms)} terms for {edges[-1]} tokens. Give one for each token, "
                "and None for those to ignore."
            )
        numbers: dict[str, int] = {}
        ids = np.array([numbers.setdefault(t, len(numbers)) for t in terms if t], dtype=np.int32)
        positions = np.flatnonzero([bool(term) for term in terms])
        return cls(
            names=list(numbers),
            is_stop=np.zeros(len(numbers), dtype=bool),
            ids=ids,
            positions=positions,
            keyword_lengths=np.ones(len(ids), dtype=np.int64),
            keyword_priors=np.ones(len(ids)),
            offsets=positions.searchsorted(edges),
        )


# What is known of a form. Packed, so that a Doc's forms become one array without a Python loop.
_TRAITS = np.dtype([("term", np.uint64), ("keyword_prior", np.float32), ("is_unspaced", np.bool_)])


class _Form(NamedTuple):
    term: str  # empty for punctuation and space
    traits: bytes


class Words:
    """Finds the terms of a Doc. The work is done once for each distinct form, not each token."""

    def __init__(self, stem: bool, stop_words: bool) -> None:
        self.stem = check_flag("stem", stem)
        self.stop_words = check_flag("stop_words", stop_words)
        self._forms: dict[str, dict[int, _Form]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_forms": {}}

    def __call__(self, doc: Doc, edges: Ints) -> Terms:
        from ..core.text.numbering import number_keys

        keys = np.asarray(doc.to_array(ORTH), dtype=np.uint64)
        if self.stem and doc.has_annotation("LEMMA"):
            lemmas = doc.to_array(LEMMA)
            keys = np.where(lemmas, lemmas, keys)
        first_tokens, form_of_token = number_keys(keys)
        forms = self._look_up(doc, keys[first_tokens].tolist())
        traits = np.frombuffer(b"".join(map(itemgetter(1), forms)), dtype=_TRAITS)
        words = traits["term"].nonzero()[0]
        first_words, term_of_word = number_keys(traits["term"][words])
        names = [forms[i].term for i in words[first_words].tolist()]
        term_of_form = np.full(len(forms), -1, dtype=np.int32)
        term_of_form[words] = term_of_word
        term_of_token = term_of_form[form_of_token]
        positions = (term_of_token >= 0).nonzero()[0]
        ids = term_of_token[positions]
        stops = doc.to_array(IS_STOP)[positions].astype(bool)
        # A stem can stand for both kinds of word ("us", "used"), so the majority decides.
        is_stop = np.bincount(ids, weights=stops - 0.5, minlength=len(names)) > 0
        # The slight gain from its count lets a term's commonest spelling stand for it.
        form_priors = traits["keyword_prior"] * np.bincount(form_of_token) ** 0.001
        priors = form_priors[form_of_token[positions]] * ~stops
        priors *= context_priors(doc, keys, edges, positions, ids)
        lengths = (priors > 0).astype(np.int64)

        redundancy = 1.0
        if traits["is_unspaced"].any():
            ngrams = character_ngrams(doc)
            redundancy += len(ngrams.ids) / (len(ngrams.ids) + len(ids))
            positions = np.concatenate([positions, ngrams.positions])
            order = np.argsort(positions, kind="stable")
            positions = positions[order]
            ids = np.concatenate([ids, ngrams.ids + len(names)]).astype(np.int32)[order]
            lengths = np.concatenate([lengths, ngrams.keyword_lengths])[order]
            priors = np.concatenate([priors, ngrams.keyword_priors])[order]
            is_stop = np.concatenate([is_stop, ngrams.is_stop])
            names += ngrams.names
        is_stop &= self.stop_words
        offsets = np.searchsorted(positions, edges)
        return Terms(names, is_stop, ids, positions, lengths, priors, offsets, redundancy)

    def _look_up(self, doc: Doc, keys: list[int]) -> list[_Form]:
        known = self._forms.get(doc.lang_)
        if known is None or len(known) > MAX_CACHED_FORMS:
            # Replaced, not cleared: another thread may be reading the old one.
            known = self._forms[doc.lang_] = {}
        forms: list[Any] = list(map(known.get, keys))
        if None in forms:
            stem = _stemmer(doc.lang_) if self.stem else str
            for i, key in enumerate(keys):
                if forms[i] is None:
                    forms[i] = known[key] = _analyse(doc.vocab.strings[key], stem, doc.lang_)
        return forms


def _analyse(text: str, stem: Callable[[str], str], lang: str) -> _Form:
    word = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    term, prior, is_unspaced = "", 0.0, bool(UNSPACED.search(text))
    if _WORD.search(word) and not is_unspaced:
        word = word.strip("_*`'\"‘“”-").rstrip(".")  # what the tokenizer left on
        term = stem(word) or word
        prior = form_prior(unicodedata.normalize("NFC", text), term, lang)
    return _Form(term, np.array((get_string_id(term), prior, is_unspaced), _TRAITS).tobytes())


def _stemmer(lang: str) -> Callable[[str], str]:
    """A new one for each caller, since a Snowball stemmer must not be shared between threads."""
    import Stemmer

    try:
        return Stemmer.Stemmer(_SNOWBALL_CODES.get(lang, lang), 0).stemWord
    except KeyError:
        return lambda word: word[:_PREFIX_LENGTH]


@registry.misc("spacy_segment.Words.v1")
def make_words(stem: bool = True, stop_words: bool = True) -> Callable[[Doc, Ints], Terms]:
    return Words(stem, stop_words)

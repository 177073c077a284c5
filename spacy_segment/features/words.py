"""The words of a Doc as terms: folded, stemmed and numbered."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.attrs import IS_STOP, LEMMA, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import registry

from ..checks import check_flag
from ..core.arrays import Bools, Floats, Ids, Ints, Keys
from ..core.text.forms import FormTable
from ..core.text.numbering import number_keys
from ..languages import LanguageCheck
from ..structure.hyphens import HYPHENS
from .divided import divided_words
from .ngrams import UNSPACED, Ngrams, character_ngrams, syllable_pairs
from .priors import context_priors, form_prior

_WORD = re.compile(r"[^\W_]")
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}
# Stands in for a stemmer: most inflection is at the end of a word.
_PREFIX_LENGTH = 6
_DOTLESS_I = ("tr", "az")
# The end of a tag, a link's target or a closing tag, where the tokenizer left it on a word.
_MARKUP = re.compile(r"""^[^<>]*["']>|^(?:[abipu]|em|strong|code|li|t[dh])>|\]\(.*|</[a-z].*""")


@dataclass(frozen=True)
class Terms:
    """Every occurrence of a term in a Doc, in text order."""

    names: list[str]  # of each term
    is_stop: Bools  # of each term
    ids: Ids  # the term of each occurrence
    positions: Ints  # the token where each occurrence starts
    keyword_lengths: np.ndarray  # the tokens that spell each occurrence; 0 if it makes no keyword
    keyword_priors: Floats  # how good a keyword each occurrence makes, whatever its segment
    offsets: Ints  # unit i has the occurrences offsets[i]:offsets[i + 1]
    redundancy: float = 1.0  # how many terms repeat the evidence of one word

    def only(self, is_kept: Bools) -> "Terms":
        """The occurrences that start at the tokens that are kept."""
        kept = is_kept[self.positions].nonzero()[0]
        return replace(
            self,
            ids=self.ids[kept],
            positions=self.positions[kept],
            keyword_lengths=self.keyword_lengths[kept],
            keyword_priors=self.keyword_priors[kept],
            offsets=kept.searchsorted(self.offsets),
        )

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


_UNSPACED, _STOP, _HYPHENATED, _LINE_END = (1 << bit for bit in range(4))


class Words:
    """Finds the terms of a Doc. The work is done once for each distinct form, not each token."""

    def __init__(self, stem: bool, stop_words: bool) -> None:
        self.stem = check_flag("stem", stem)
        self.stop_words = check_flag("stop_words", stop_words)
        self._forms: dict[str, FormTable] = {}  # by language
        self._check_language = LanguageCheck()

    def __call__(self, doc: Doc, edges: Ints) -> Terms:
        keys: Any = doc.to_array(ORTH)
        if self.stem and doc.has_annotation("LEMMA"):
            lemmas = doc.to_array(LEMMA)
            keys = np.where(lemmas, lemmas, keys)
        stops = doc.to_array(IS_STOP).astype(bool)
        rows, forms = self._look_up(doc, keys)
        present = int(np.bitwise_or.reduce(forms["flags"].take(rows)))
        widths = None
        if present & _HYPHENATED and present & _LINE_END:
            widths = _join_divided(doc, keys, stops, forms["flags"].take(rows))
            rows, forms = self._look_up(doc, keys)
        if present & _STOP:
            stops |= forms["flags"].take(rows) & _STOP > 0
        self._check_language(doc, stops)

        hashes = forms["hash"].take(rows)
        positions = hashes.nonzero()[0]
        rows, stops = rows.take(positions), stops.take(positions)
        firsts, numbers = number_keys(hashes.take(positions))
        names, ids = forms["term"].take(rows.take(firsts)).tolist(), numbers.astype(np.int32)
        # A stem can stand for both kinds of word ("us", "used"), so the majority decides.
        is_stop = np.bincount(numbers, weights=stops - 0.5) > 0
        # The slight gain from its count lets a term's commonest spelling stand for it.
        spellings = number_keys(keys.take(positions))[1]
        priors: Any = (np.bincount(spellings) ** 0.001).take(spellings)
        priors *= forms["prior"].take(rows) * ~stops
        priors *= context_priors(doc, keys, edges, positions, ids)
        lengths = (priors > 0).astype(np.int8)
        if widths is not None:
            lengths *= widths[positions]
            priors *= lengths > 0

        offsets = positions.searchsorted(edges)
        terms = Terms(names, is_stop, ids, positions, lengths, priors, offsets)
        if present & _UNSPACED or doc.lang_ == "vi":
            ngrams = syllable_pairs(doc) if doc.lang_ == "vi" else character_ngrams(doc)
            terms = _with_ngrams(terms, ngrams, edges)
        return terms if self.stop_words else replace(terms, is_stop=np.zeros_like(terms.is_stop))

    def _look_up(self, doc: Doc, keys: Keys) -> tuple[Ints, dict[str, np.ndarray]]:
        def describe(i: int) -> tuple[str, int, float, int]:
            stem = stemmer(doc.lang_) if self.stem else str
            term, prior, flags = _analyse(doc.vocab.strings[keys.item(i)], stem, doc)
            return term, get_string_id(term), prior, flags

        if doc.lang_ not in self._forms:
            table = FormTable(term=object, hash=np.uint64, prior=np.float32, flags=np.uint8)
            self._forms[doc.lang_] = table
        return self._forms[doc.lang_].look_up(keys, describe)


def _with_ngrams(words: Terms, ngrams: Ngrams, edges: Ints) -> Terms:
    paired = ngrams.positions[ngrams.keyword_lengths == 2]
    is_half = np.isin(words.positions, [paired, paired + 1])  # half a word is no keyword
    positions = np.concatenate([words.positions, ngrams.positions])
    order = np.argsort(positions, kind="stable")
    return Terms(
        words.names + ngrams.names,
        np.concatenate([words.is_stop, ngrams.is_stop]),
        np.concatenate([words.ids, ngrams.ids + len(words.names)]).astype(np.int32)[order],
        positions[order],
        np.concatenate([words.keyword_lengths, ngrams.keyword_lengths])[order],
        np.concatenate([words.keyword_priors * ~is_half, ngrams.keyword_priors])[order],
        positions[order].searchsorted(edges),
        redundancy=1 + len(ngrams.ids) / max(len(positions), 1),
    )


def _analyse(text: str, stem: Callable[[str], str], doc: Doc) -> tuple[str, float, int]:
    """A form's term, keyword prior and flags."""
    lang = doc.lang_
    if text.isspace():
        return "", 0.0, _LINE_END * bool(text.strip(" \t\xa0"))
    flags = _UNSPACED * bool(UNSPACED.search(text)) | _HYPHENATED * (text[-1] in HYPHENS)
    bare = _MARKUP.sub("", text) if "<" in text or ">" in text or "](" in text else text
    plain = unicodedata.normalize("NFKC", bare).replace("\xad", "")
    lower = plain.replace("İ", "i")
    if lang in _DOTLESS_I:
        lower = lower.replace("I", "ı")
    if lower != text and not (text.isascii() and lower.isascii()):
        is_stop_word = getattr(doc.vocab, "lex_attr_getters", {}).get(IS_STOP)
        flags |= _STOP * bool(is_stop_word and is_stop_word(lower.rstrip(".")))
    word = lower.casefold().replace("’", "'")
    if flags & _UNSPACED or not _WORD.search(word):
        return "", 0.0, flags
    word = word.strip("_*`'\"‘“”-").rstrip(".")  # what the tokenizer left on
    term = stem(word) or word
    prior = form_prior(unicodedata.normalize("NFC", text), term, lang) if bare == text else 0.0
    return term, prior, flags


def _join_divided(doc: Doc, keys: Keys, stops: Bools, flags: np.ndarray) -> Ints | None:
    """Put each divided word whole at its first token. Returns the tokens that spell each word."""
    hyphens = np.flatnonzero((flags[:-1] & _HYPHENATED > 0) & (flags[1:] & _LINE_END > 0))
    divided = divided_words(doc, hyphens) if len(hyphens) else []
    if not divided:
        return None
    widths = np.ones(len(doc), dtype=np.int64)
    for first, last, head, tail in divided:
        whole = doc.vocab[head + tail]
        keys[first], keys[last], stops[first] = whole.orth, doc.vocab[" "].orth, whole.is_stop
        # One that has a running head inside it makes no keyword.
        widths[first] = (
            last - first + 1 if last - first <= 3 and doc[last - 2].text[-1] in HYPHENS else 0
        )
    return widths


def stemmer(lang: str) -> Callable[[str], str]:
    """A new one for each caller, since a Snowball stemmer must not be shared between threads."""
    import Stemmer

    try:
        return Stemmer.Stemmer(_SNOWBALL_CODES.get(lang, lang), 0).stemWord
    except KeyError:
        return lambda word: word[:_PREFIX_LENGTH]


@registry.misc("spacy_segment.Words.v1")
def make_words(stem: bool = True, stop_words: bool = True) -> Callable[[Doc, Ints], Terms]:
    return Words(stem, stop_words)

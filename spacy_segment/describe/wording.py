"""A Doc as the words that phrases are made of, each with its class."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from spacy import parts_of_speech
from spacy.attrs import ORTH, POS, SENT_START, SPACY
from spacy.tokens import Doc
from spacy.util import get_lang_class

from ..core.arrays import Bools, Floats, Ints, Matrix
from ..features.ngrams import UNSPACED
from ..features.priors import is_word
from ..features.words import MAX_CACHED_FORMS, stemmer
from ..structure import Structure
from ..structure.storage import covered
from ..structure.tokens import HYPHENS
from . import english
from .english import MODIFIER, NAME, NOUN, OTHER, VERB
from .grammars import grammar_of

CLASS_OF_TAG = {"NOUN": NOUN, "PROPN": NAME, "ADJ": MODIFIER, "VERB": VERB}
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = re.compile(r"\d{1,3}(?:\.\d)?")
_STUB = re.compile(r"[A-Za-z](?:[a-z]\.?|\.)")  # an initial, or a word that was broken off
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")  # which the stemmer leaves if it has no vowel
_SHOUTING = 0.8  # the share of words in capitals at which capitals mean nothing

_FLAGS = """blank apostrophe word stop filler vague capital upper hyphen possessive number article
    link unspaced"""
_FORM = np.dtype(
    [("stem", np.uint64), ("row", np.int64), ("spelling", np.int64, 3)]
    + [(flag, np.bool_) for flag in _FLAGS.split()]
)


class Wording(NamedTuple):
    """One row for each word. A compound with hyphens, "Moore's" and "Type 2" are one word each."""

    starts: Ints  # in tokens
    ends: Ints
    stems: Ints  # numbered from 0
    texts: list[str]  # of the last token, in lower case
    forms: np.ndarray  # of the last token
    classes: Ints  # OTHER for whatever cannot be in a title
    certainty: Floats  # of the class
    traits: Matrix  # see `english`; zeros in other languages
    opens: Bools  # a sentence or a block
    is_capital: Bools  # other than by opening a sentence
    is_name: Bools  # keeps its capital wherever it stands
    is_shown: Bools  # of each token
    is_tagged: bool  # or else all content words pass for nouns


def read_words(doc: Doc, structure: Structure, language: str) -> Wording:
    orths, spaces, sentences, tags = doc.to_array([ORTH, SPACY, SENT_START, POS]).T
    distinct, form_ids = np.unique(orths, return_inverse=True)
    texts = [doc.vocab.strings[orth] for orth in distinct.tolist()]
    known = _describe_forms(texts, language)
    if known["upper"][form_ids].sum() > _SHOUTING * known["word"][form_ids].sum():
        known = _describe_forms([text.lower() for text in texts], language)

    # Line ends, quotation marks and running heads do not interrupt a phrase.
    is_opening_quote = known["apostrophe"][form_ids] & np.append(True, spaces[:-1] > 0)
    is_shown = ~known["blank"][form_ids] & ~is_opening_quote & structure.is_content
    kept = np.flatnonzero(is_shown)
    if not len(kept):
        kept = np.arange(1)
    ids, n_tokens = form_ids[kept], len(kept)
    forms = known[ids]
    opens = np.zeros(n_tokens + 1, dtype=bool)
    blocks = [structure.headings, structure.paragraphs, structure.list_items, structure.turns]
    opens[
        kept.searchsorted(np.r_[0, np.flatnonzero(sentences == 1), np.vstack(blocks).ravel()])
    ] = 1
    opens = opens[:-1]
    is_capital = forms["capital"] & ~opens
    is_tagged = bool(tags.any()) or language == "en"
    if tags.any():
        classes, certainty = _given_classes(tags[kept]), np.full(n_tokens, 0.95)
    elif language == "en":
        classes, certainty = english.guess_classes(known["row"], known["spelling"], ids)
    else:
        classes, certainty = _plain_classes(forms, ids, is_capital, language)

    touches = np.append(False, (spaces[kept[:-1]] == 0) & (np.diff(kept) == 1))
    is_hyphen = forms["hyphen"] & (touches | forms["word"])
    after_hyphen = np.append(False, is_hyphen[:-1])
    # The tokenizer parts compounds, and a hyphen at a line end leaves two half words.
    is_broken = after_hyphen & ~touches
    joins = (is_hyphen & ~forms["word"]) | after_hyphen | (forms["possessive"] & touches)
    joins |= forms["number"] & np.append(False, (is_capital & (classes == NAME))[:-1]) & ~opens
    firsts = np.flatnonzero(np.append(True, ~joins[1:]))
    lasts = np.append(firsts[1:], n_tokens) - 1

    def any_part(flags: Bools) -> Bools:
        return np.logical_or.reduceat(flags, firsts)

    is_compound = lasts > firsts
    is_possessive = forms["possessive"][lasts] & is_compound
    classes = np.where(forms["number"] & joins, NAME, classes)[lasts]
    classes[is_possessive | (is_compound & ~np.isin(classes, (NOUN, NAME)))] = MODIFIER
    is_prose = ~covered(np.vstack([structure.code, structure.tables]), len(doc))[kept]
    is_prose |= not is_prose.any()
    speakers = set(re.findall(r"\w+", " ".join(set(structure.speakers)).lower()))
    lowers = [text.lower().replace("’", "'") for text in texts]
    is_speaker = np.array([text in speakers for text in lowers])[ids] & forms["capital"]
    is_stop = forms["stop"] & ~(is_capital & forms["upper"] & (language == "en"))
    is_usable = any_part(forms["word"] & ~is_stop) & ~forms["hyphen"][lasts]
    is_usable &= ~any_part(is_broken | forms["filler"] | is_speaker | ~is_prose)
    is_usable &= ~any_part(~(forms["word"] | forms["stop"] | forms["number"] | joins))
    classes[~is_usable] = OTHER

    stems = np.add.reduceat(forms["stem"] * ~forms["possessive"], firsts)
    traits = np.zeros((len(firsts), 3), dtype=np.float32)
    if language == "en":
        traits = english.load_weights()["traits"][forms["row"][lasts] * ~is_compound]
    last_forms = forms[lasts]
    for flag in ("vague", "article", "link", "stop"):
        last_forms[flag] &= ~is_compound
    return Wording(
        starts=kept[firsts],
        ends=kept[lasts] + 1,
        stems=np.unique(stems, return_inverse=True)[1],
        texts=list(map(lowers.__getitem__, ids[lasts].tolist())),
        forms=last_forms,
        classes=classes,
        certainty=np.where(is_compound, 0.95, certainty[lasts]),
        traits=traits,
        opens=opens[firsts],
        is_capital=is_capital[firsts],
        is_name=(forms["upper"] | (np.bincount(ids, is_capital)[ids] > 0))[firsts]
        | (classes == NAME),
        is_shown=is_shown,
        is_tagged=is_tagged,
    )


def _given_classes(tags: Any) -> Ints:
    classes = np.full(len(tags), OTHER)
    for name, word_class in CLASS_OF_TAG.items():
        classes[tags == parts_of_speech.IDS[name]] = word_class
    return classes


def _plain_classes(
    forms: np.ndarray, ids: Ints, is_capital: Bools, language: str
) -> tuple[Ints, Floats]:
    """Without a tagger, a noun is a word that follows articles or, in German, has a capital."""
    if language == "de":
        is_noun = forms["capital"] & (np.bincount(ids, is_capital)[ids] > 0)
        return np.where(is_noun, NOUN, OTHER), np.full(len(ids), 0.95)
    if not grammar_of(language).articles:
        return np.where(is_capital, NAME, NOUN), np.full(len(ids), 0.5)
    stems = np.unique(forms["stem"], return_inverse=True)[1]
    shares = np.bincount(stems, np.append(False, forms["article"][:-1])) / np.bincount(stems)
    classes = np.where(is_capital, NAME, np.where(shares[stems] > 0, NOUN, MODIFIER))
    return classes, np.where(is_capital, 0.8, shares[stems])


def _describe_forms(texts: list[str], language: str) -> np.ndarray:
    return np.frombuffer(b"".join(_describe_form(text, language) for text in texts), _FORM)


@cache
def _stop_words(language: str) -> Collection[str]:
    """From the language, since a saved Doc may be read with any vocabulary."""
    try:
        return get_lang_class(language).Defaults.stop_words
    except ImportError:
        return ()


@lru_cache(maxsize=MAX_CACHED_FORMS)
def _describe_form(text: str, language: str) -> bytes:
    grammar = grammar_of(language)
    plain = unicodedata.normalize("NFKC", text).replace("’", "'") or text
    lower = plain.lower()
    is_unspaced = bool(UNSPACED.search(plain))
    singular = lower[:-1] if _PLURAL_ACRONYM.fullmatch(plain) else lower
    stem = lower if is_unspaced else stemmer(language)(singular)
    flags = {
        "blank": not text.strip().strip('"“”„‘«»*`'),
        "apostrophe": text == "'",
        "word": is_word(plain.rstrip(HYPHENS)) or bool(_LETTER.fullmatch(plain)),
        "stop": (lower in _stop_words(language) and lower not in grammar.nouns)
        or (len(lower) == 1 and lower.isalpha() and not is_unspaced),
        "filler": lower in grammar.fillers,
        "vague": lower in grammar.vague or lower in grammar.nouns or bool(_STUB.fullmatch(plain)),
        "capital": plain[0].isupper(),
        "upper": plain.isupper() and len(plain) > 1,
        "hyphen": text[-1] in HYPHENS and (len(text) == 1 or text[-2].isalnum()),
        "possessive": lower == "'s" and language == "en",
        "number": bool(_NUMBER.fullmatch(plain)),
        "article": lower in grammar.articles,
        "link": lower in grammar.links,
        "unspaced": is_unspaced,
    }
    row = english.word_row(lower) if language == "en" else 0
    form = english.word_key(stem), row, english.spelling_rows(plain), *flags.values()
    return np.array(form, _FORM).tobytes()

"""A Doc as the title model reads it: its visible tokens, and what their spellings say."""

import re
import struct
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from spacy.attrs import ORTH, POS, SENT_START, SPACY
from spacy.parts_of_speech import ADJ, NOUN, NUM, PROPN, X
from spacy.tokens import Doc
from spacy.util import get_lang_class

from ..core.arrays import Bools, Ints
from ..core.text.forms import MAX_FORMS
from ..features.ngrams import UNSPACED
from ..features.priors import form_prior, is_filler, is_word
from ..features.words import stemmer
from ..structure import Structure
from ..structure.hyphens import HYPHENS
from ..structure.storage import covered

_SHORT_WORD = re.compile(r"\w|\d[\w.]{1,7}")  # which `is_word` leaves out: "B", "1914", "2.0"
_JOINERS = {"-", "\u2010", "'s", "&", "/", "・", "·"}
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")  # which the stemmer leaves if it has no vowel
_NOMINAL = [0, NOUN, PROPN, ADJ, NUM, X]  # 0 is untagged
_SHOUTING = 0.8  # the share of words in capitals at which capitals mean nothing

N_KEYS = 5
_FLAGS = "blank word content vague capital upper joiner broken bracket unspaced".split()  # noqa: SIM905
_FORM = np.dtype([("stem", np.int64), ("keys", np.uint32, N_KEYS)] + [(f, bool) for f in _FLAGS])
_PACK = struct.Struct(f"=q{N_KEYS}I{len(_FLAGS)}?").pack  # far quicker than making an array


class Wording(NamedTuple):
    """One row for each visible token, which is called a word here even if it is punctuation."""

    tokens: Ints  # its index in the Doc
    forms: np.ndarray  # one row for each distinct spelling
    form_ids: Ints
    stems: Ints  # numbered from 0
    is_content: Bools  # neither punctuation nor a stop word
    opens_sentence: Bools
    opens_block: Bools
    is_attached: Bools  # to the word before, as the parts of "up-to-date" are
    is_usable: Bools  # in a title
    is_nominal: Bools  # unless the pipeline's tagger, or in German its case, says otherwise
    is_name: Bools  # has a capital even where it opens no sentence
    is_english: bool

    def flag(self, name: str) -> Bools:
        return self.forms[name][self.form_ids]

    def content_stems(self, start: int, end: int) -> frozenset[int]:
        """The checksums of the stems of these words, which are the same in any Doc."""
        words = slice(start, end)
        return frozenset(self.forms["stem"][self.form_ids[words][self.is_content[words]]].tolist())


def read_words(doc: Doc, structure: Structure, language: str) -> Wording:
    orths, spaces, sentences, tags = doc.to_array([ORTH, SPACY, SENT_START, POS]).T
    distinct, ids, counts = np.unique(orths, return_inverse=True, return_counts=True)
    texts: list[Any] = list(map(doc.vocab.strings.__getitem__, distinct.tolist()))
    forms = describe_forms(texts, language)
    if counts @ forms["upper"] > _SHOUTING * (counts @ forms["word"]):
        forms = describe_forms([text.lower() for text in texts], language)

    # Line ends, quotation marks, running heads and tags such as "[Music]" interrupt no phrase.
    is_bracket = forms["bracket"][ids]
    is_tag = previous(is_bracket & (spaces == 0)) & (spaces == 0) & following(is_bracket)
    is_hidden = forms["blank"][ids] | is_tag | previous(is_tag) | following(is_tag)
    tokens = np.flatnonzero(structure.is_content & ~is_hidden)
    ids = ids[tokens]

    blocks = [structure.headings, structure.paragraphs, structure.list_items, structure.turns]
    opens_block = _marked(tokens, np.append(0, np.vstack(blocks)))
    opens_sentence = opens_block | _marked(tokens, np.flatnonzero(sentences == 1))
    is_joiner, is_capital = forms["joiner"][ids], forms["capital"][ids]
    is_part = forms["word"][ids] | is_joiner
    touches = previous((spaces[tokens] == 0) & (following(tokens) == tokens + 1) & is_part)
    is_attached = touches & is_part & (is_joiner | previous(is_joiner))

    is_broken = forms["broken"][ids]  # at a line end, which leaves two half words
    is_prose = ~covered(np.vstack([structure.code, structure.tables]), len(doc))[tokens]
    is_usable = (forms["word"][ids] | is_attached) & is_prose & ~is_broken & ~previous(is_broken)
    if speakers := re.findall(r"\w\w+", " ".join(set(structure.speakers))):
        is_speaker = np.isin(forms["keys"][:, 0], describe_forms(speakers, language)["keys"][:, 0])
        is_usable &= ~(is_speaker[ids] & is_capital)
    is_name = forms["upper"] | (np.bincount(ids, is_capital & ~opens_sentence, len(forms)) > 0)
    is_nominal = is_name[ids] if language == "de" else np.ones(len(ids), dtype=bool)
    if tags.any():
        is_nominal = np.isin(tags[tokens], _NOMINAL)
    return Wording(
        tokens=tokens,
        forms=forms,
        form_ids=ids,
        stems=np.unique(forms["stem"], return_inverse=True)[1][ids],
        is_content=forms["content"][ids],
        opens_sentence=opens_sentence,
        opens_block=opens_block,
        is_attached=is_attached,
        is_usable=is_usable,
        is_nominal=is_nominal,
        is_name=is_name[ids],
        is_english=language == "en",
    )


def previous(values: np.ndarray) -> np.ndarray:
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    return previous(values[::-1])[::-1]


def _marked(tokens: Ints, starts: Ints) -> Bools:
    """Which of the `tokens` come first at or after one of the `starts`."""
    return np.bincount(tokens.searchsorted(starts), minlength=len(tokens) + 1)[:-1] > 0


def describe_forms(texts: list[str], language: str) -> np.ndarray:
    return np.frombuffer(b"".join([_describe_form(text, language) for text in texts]), _FORM)


@lru_cache(maxsize=MAX_FORMS)
def _describe_form(text: str, language: str) -> bytes:
    """Its keys name its embeddings: the word, its start, two endings, and last its shape."""
    plain = unicodedata.normalize("NFKC", text).replace("’", "'")
    lower, is_unspaced = plain.lower(), bool(UNSPACED.search(plain))
    is_upper = plain.isupper() and len(plain) > 1
    singular = lower[:-1] if _PLURAL_ACRONYM.fullmatch(plain) else lower
    word = bool(is_word(plain) or _SHORT_WORD.fullmatch(plain)) and not is_filler(lower, language)
    size = 1 if is_unspaced else 2
    pieces = lower, f"<{lower[: 2 * size]}", f"{lower[-size:]}>", f"{lower[-size - 1 :]}>>"
    shape = (plain[0].isupper(), is_upper, plain.isalpha(), plain[0].isdigit(), min(len(plain), 9))
    keys = [word_key(piece, language) for piece in pieces]
    keys.append(_checksum(str(shape) if word else plain[:1]))
    flags = (
        not plain.strip().strip('"“”„‘«»*`'),
        word,
        word and lower not in _stop_words(language),
        (is_word(plain) or plain.islower())
        and not (is_unspaced or form_prior(plain, lower, language)),
        plain[0].isupper(),
        is_upper,
        lower in _JOINERS,
        len(text) > 1 and text[-1] in HYPHENS and text[-2].isalpha(),
        plain in ("[", "]", "{", "}", "<", ">"),
        is_unspaced,
    )
    return _PACK(_checksum(stemmer(language)(singular)), *keys, *flags)


def word_key(lower: str, language: str) -> int:
    return _checksum(f"{language} {lower}")


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@cache
def _stop_words(language: str) -> Collection[str]:
    """From the language, since a saved Doc may be read with any vocabulary."""
    try:
        return get_lang_class(language).Defaults.stop_words
    except ImportError:
        return ()

"""Telling which language a text is in."""

import re
import unicodedata
import warnings
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import get_lang_class

from ..core.arrays import Bools

DEFAULT_LANG = "en"
ANY_LANGUAGE = "xx"

# A long text is judged by this many excerpts, evenly spread, of this many characters.
_EXCERPTS, _EXCERPT_LENGTH = 8, 250
# In UTF-8 bytes, so that it takes fewer ideographs than letters.
_SHORTEST_SAMPLE = 40
# Code and addresses look like English in a text of any language.
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_NOT_PROSE = re.compile(r"`[^`\n]*`|<[^<>\n]*>|(?<![!-~])[!-~]*[=_/{};][!-~]*")
_WORD = re.compile(r"[^\s\d!-@\[-`{-~]+")
# Prose has about 0.4 of its words on its own language's stop list, and under 0.1 on another's.
_PLAIN_STOP_SHARE, _FOREIGN_STOP_SHARE = 0.3, 0.12
# The identifier's codes for the varieties that spaCy reads as one language.
_VARIETIES = {"arz": "ar", "ary": "ar", "bs": "hr", "hbo": "he", "no": "nb", "pcm": "en"}
_VARIETIES |= {"wuu": "zh", "yue": "zh", "zxx": DEFAULT_LANG}


class LanguageWarning(UserWarning):
    """A pipeline was given a text in another language."""


def identify_language(text: str) -> str | None:
    """spaCy's code for the text's language, or "xx" if it has none. None if there is no telling."""
    return _identify(_sample(text), DEFAULT_LANG, _PLAIN_STOP_SHARE)


def other_language(text: str, lang: str) -> str | None:
    """The text's language, if that is plainly not `lang`."""
    found = lang if lang == ANY_LANGUAGE else _identify(_sample(text), lang, _FOREIGN_STOP_SHARE)
    return None if found == lang else found


class LanguageCheck:
    """Warns once if Docs are plainly not in their pipeline's language."""

    def __init__(self) -> None:
        # Tables and lists have no stop words either, and a stream may hold nothing else.
        self._tries_left = 100

    def __call__(self, doc: Doc, is_stop: Bools) -> None:
        """`is_stop`, of each token, clears nearly every Doc without a look at its text."""
        if not self._tries_left or np.count_nonzero(is_stop) >= _FOREIGN_STOP_SHARE * len(is_stop):
            return
        self._tries_left -= 1
        if found := other_language(doc.text, doc.lang_):
            self._tries_left = 0
            warnings.warn(
                f"The text seems to be in {language_name(found)}, but the pipeline is for "
                f"{language_name(doc.lang_)}, so its words may be misread. Start from "
                f"spacy.blank({found!r}), or a trained pipeline for that language.",
                LanguageWarning,
                stacklevel=2,
            )


def language_name(lang: str) -> str:
    return "another language" if lang == ANY_LANGUAGE else get_lang_class(lang).__name__


def _sample(text: str) -> list[str]:
    """Words from all over the text's prose."""
    text = _CODE_BLOCK.sub(" ", text)
    step = max(len(text) // _EXCERPTS, _EXCERPT_LENGTH)
    excerpts = (text[start : start + _EXCERPT_LENGTH] for start in range(0, len(text), step))
    # A PDF's text may be in ligatures, or in the shaped letters of Arabic.
    plain = unicodedata.normalize("NFKC", "".join(excerpts))
    return _WORD.findall(_NOT_PROSE.sub(" ", plain).lower())


def _identify(words: list[str], expected: str, enough_stop_words: float) -> str | None:
    sizes = [len(word.encode(errors="replace")) for word in words]
    if sum(sizes) < _SHORTEST_SAMPLE:
        return None
    # This spares most runs the identifier's model, which takes 0.6 s to load, and 100 MB.
    stop_words = get_lang_class(expected).Defaults.stop_words
    n_stop_words = sum(word in stop_words for word in words)
    # Where a script has no spaces, a "word" is a whole clause.
    if n_stop_words >= enough_stop_words * max(len(words), sum(sizes) / 8):
        return expected
    probabilities: Counter[str] = Counter()
    for code, probability in _identifier().rank(" ".join(words)):
        probabilities[_VARIETIES.get(code, code)] += probability
    ((code, probability),) = probabilities.most_common(1)
    if probability < 0.5:
        return None
    return code if is_known(code) else ANY_LANGUAGE


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_known(lang: str) -> bool:
    try:
        return bool(get_lang_class(lang))
    except ImportError:
        return False

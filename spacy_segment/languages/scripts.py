"""The scripts that a language does not use."""

import unicodedata
import warnings
from functools import cache

# Each script as Unicode's character names begin, with the languages that are written in it.
_SCRIPTS = {
    "ARABIC": "ar fa ur",
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "CJK": "zh ja ko",
    "CYRILLIC": "ru uk bg sr mk ky tt",
    "DEVANAGARI": "hi mr ne sa",
    "ETHIOPIC": "am ti",
    "GREEK": "el grc",
    "GUJARATI": "gu",
    "HANGUL": "ko",
    "HEBREW": "he",
    "HIRAGANA": "ja",
    "KANNADA": "kn",
    "KATAKANA": "ja",
    "MALAYALAM": "ml",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAI": "th",
    "TIBETAN": "bo",
}
_NOT_LATIN = set(" ".join(_SCRIPTS.values()).split()) - {"sr", "sa"}
_ANY_LANGUAGE = ("xx", "mul")


def foreign_script(word: str, lang: str) -> str:
    """The script of a word's first letter if the language does not use it, or else nothing."""
    letter = next(filter(str.isalpha, word), "")
    return _foreign_script(letter, lang) if letter and lang not in _ANY_LANGUAGE else ""


@cache
def _foreign_script(letter: str, lang: str) -> str:
    script = unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]
    is_used = (
        lang not in _NOT_LATIN if script == "LATIN" else lang in _SCRIPTS.get(script, "").split()
    )
    return "" if is_used else script


def warn_of_script(scripts: list[str], lang: str) -> None:
    """Warn that a text is mostly in these scripts, the commonest first."""
    # Japanese is the only language with kana, but may have more ideographs than kana.
    script = "HIRAGANA" if "HIRAGANA" in scripts[:2] else scripts[0]
    code = "en" if script == "LATIN" else _SCRIPTS.get(script, "xx").split()[0]
    name = {"CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese"}.get(script, script)
    warnings.warn(
        f"The text is mostly in {name.title()} script, but the pipeline's language is {lang!r}, so "
        f"its words may be misread. Give the text's language, such as --lang {code} on the command "
        f"line, spacy.blank({code!r}) in Python, or model='blank:{code}' in a splitter.",
        stacklevel=2,
    )

"""What differs between languages before any component runs."""

from .identification import (
    DEFAULT_LANG,
    LanguageCheck,
    LanguageWarning,
    identify_language,
    language_name,
    other_language,
)
from .tokenizers import Tokenizers, blank, rule_based, tokenize

__all__ = [
    "DEFAULT_LANG",
    "LanguageCheck",
    "LanguageWarning",
    "Tokenizers",
    "blank",
    "identify_language",
    "language_name",
    "other_language",
    "rule_based",
    "tokenize",
]

"""Blank pipelines, and tokenizing in any language."""

import spacy
from spacy.language import Language
from spacy.tokens import Doc


def blank(lang: str) -> Language:
    return spacy.blank(lang)


def tokenize(nlp: Language, text: str) -> Doc:
    return nlp.tokenizer(text)

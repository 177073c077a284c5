"""The readers as registered functions, for `[initialize.components]` and `[corpora]`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import DEFAULT_SPANS_KEY, level_keys
from .documents import DEFAULT_TEXT_FIELD, read_docs
from .files import DEFAULT_ENCODING
from .gold import read_gold

Corpus = Callable[[Language], Iterator[Example]]
Augmenter = Callable[[Language, Example], Iterable[Example]]


@registry.readers("spacy_segment.Corpus.v1")
def make_corpus(
    path: str | Path, encoding: str = DEFAULT_ENCODING, text_field: str = DEFAULT_TEXT_FIELD
) -> Corpus:
    return partial(_corpus_examples, paths=path, encoding=encoding, text_field=text_field)


@registry.readers("spacy_segment.GoldCorpus.v1")
def make_gold_corpus(
    path: str | Path,
    encoding: str = DEFAULT_ENCODING,
    spans_key: str = DEFAULT_SPANS_KEY,
    augmenter: Augmenter | None = None,
) -> Corpus:
    return partial(
        _gold_examples, paths=path, encoding=encoding, spans_key=spans_key, augmenter=augmenter
    )


def _corpus_examples(nlp: Language, **settings: Any) -> Iterator[Example]:
    return (Example(doc, doc) for doc in read_docs(nlp, **settings))


def _gold_examples(
    nlp: Language, spans_key: str, augmenter: Augmenter | None, **settings: Any
) -> Iterator[Example]:
    for doc in read_gold(nlp, spans_key=spans_key, **settings):
        example = gold_example(doc, spans_key)
        yield from augmenter(nlp, example) if augmenter else [example]


def gold_example(reference: Doc, spans_key: str) -> Example:
    """An example whose prediction keeps the gold sentences, so that only the cuts are judged."""
    predicted = reference.copy()
    for key in level_keys(reference, spans_key):
        del predicted.spans[key]
    return Example(predicted, reference)

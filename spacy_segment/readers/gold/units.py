"""Gold that comes with its sentences: records of units and masses, and Choi's format."""

import re
from itertools import accumulate, pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..files import without_surrogates
from .marked import PipelineFor

_UNLABELLED = "_none"
# Wiki-727K's variant has eight signs, then ",level,title".
SEPARATOR = re.compile(r"^[^\S\n]*={8,}(?:,.*)?[^\S\n]*$", re.MULTILINE)


def from_choi(pipeline_for: PipelineFor, text: str, spans_key: str) -> Doc:
    segments = [(part.split("\n"), "") for part in SEPARATOR.split(text)]
    return _make_doc(pipeline_for(None, text), segments, spans_key)


def from_units(pipeline_for: PipelineFor, record: dict[str, Any], spans_key: str) -> Doc:
    units = _list_field(record, "units", (str,), "the sentences")
    masses = _list_field(record, "masses", (int, float), "numbers, the units in each segment")
    if not all(mass >= 1 and mass % 1 == 0 for mass in masses) or sum(masses) != len(units):
        raise ValueError(
            f'"masses" must be positive whole numbers that sum to the {len(units)} units, '
            f"but is {masses!r:.80}."
        )
    labels = [None] * len(masses)
    if record.get("labels") is not None:
        labels = _list_field(record, "labels", (str, int, type(None)), "one name a segment")
    if len(labels) != len(masses):
        raise ValueError(f'"labels" has {len(labels)} names for {len(masses)} segments.')
    if not isinstance(record.get("lang"), str | None):
        raise ValueError(f'"lang" must be a code such as "en", but is {record["lang"]!r:.40}.')
    bounds = pairwise([0, *accumulate(map(int, masses))])
    segments = [
        (units[start:end], "" if label in (None, _UNLABELLED) else str(label))
        for (start, end), label in zip(bounds, labels, strict=True)
    ]
    return _make_doc(pipeline_for(record.get("lang"), " ".join(units)), segments, spans_key)


def _list_field(record: dict[str, Any], name: str, types: tuple[type, ...], what: str) -> list[Any]:
    value = record.get(name)
    if not isinstance(value, list) or any(type(item) not in types for item in value):
        found = f"is {value!r:.40}" if name in record else "is missing"
        raise ValueError(f'"{name}" must be a list of {what}, but {found}.')
    return value


def _make_doc(nlp: Language, segments: list[tuple[list[str], str]], spans_key: str) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[bool | int | None] = []
    bounds = []
    for units, label in segments:
        first = len(words)
        for text in filter(None, map(str.strip, units)):
            unit = nlp.tokenizer(without_surrogates(text) + " ")
            words += [token.text for token in unit]
            spaces += [bool(token.whitespace_) for token in unit]
            starts += [True] + [False] * (len(unit) - 1)
        if len(words) > first:
            bounds.append((first, len(words), label))
    doc = Doc(nlp.vocab, words=words, spaces=spaces, sent_starts=starts)
    doc.spans[spans_key] = [Span(doc, *bound) for bound in bounds]
    return doc

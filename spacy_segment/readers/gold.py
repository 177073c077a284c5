"""Documents whose right segments are known."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import DEFAULT_SPANS_KEY
from . import files
from .files import DEFAULT_ENCODING, ErrorHandler, Paths, Source, raise_error
from .formats.docbin import load_docs
from .formats.records import read_records

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SUFFIXES = (*_JSON_SUFFIXES, ".spacy", ".ref", ".txt", "")
_UNLABELLED = "_none"
# Wiki-727K's variant has eight signs, then ",level,title".
_SEPARATOR = re.compile(r"^[^\S\n]*={8,}(?:,.*)?[^\S\n]*$", re.MULTILINE)


class _Segment(NamedTuple):
    units: list[str]
    label: str = ""


def read_gold(
    nlp: Language,
    paths: Paths,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
    encoding: str = DEFAULT_ENCODING,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Doc]:
    """Docs with the right segments in `doc.spans[spans_key]`, from JSONL, Choi files or DocBin.

    Each unit of a record, or line of a Choi file, becomes one sentence.
    """
    return read_gold_by_language(lambda lang: nlp, paths, spans_key, encoding, on_error)


def read_gold_by_language(
    pipeline_for: Callable[[str | None], Language],
    paths: Paths,
    spans_key: str,
    encoding: str,
    on_error: ErrorHandler,
) -> Iterator[Doc]:
    """`read_gold`, with a pipeline chosen by each record's "lang"."""

    def read_file(source: Source) -> Iterator[Doc]:
        path, suffix = source.path, files.suffix_of(source.path)
        if suffix == ".spacy":
            for number, doc in enumerate(load_docs(source), 1):
                with files.blame(f"{path}:{number}", on_error):
                    _check_has_segments(doc, spans_key)
                    doc.user_data.setdefault("id", f"{path}:{number}")
                    yield doc
        elif suffix in _JSON_SUFFIXES or source.read_bytes().lstrip(b"\xef\xbb\xbf \n").startswith(
            b"{"
        ):
            for place, record in read_records(source):
                with files.blame(place, on_error):
                    segments = _record_segments(record)
                    doc = _make_doc(pipeline_for(record.get("lang")), segments, spans_key)
                    doc.user_data.update(id=record.get("id", place), group=record.get("group"))
                    yield doc
        else:
            doc = _make_doc(pipeline_for(None), _choi_segments(source.read_text()), spans_key)
            doc.user_data["id"] = str(path)
            yield doc

    files.check_encoding(encoding)
    for path in files.find_files(paths, lambda p: files.suffix_of(p) in _SUFFIXES, on_error):
        with files.blame(path, on_error):
            yield from read_file(
                Source(path, pipeline_for(None).vocab, encoding, on_error=on_error)
            )


def _check_has_segments(doc: Doc, spans_key: str) -> None:
    if len(doc) and not doc.spans.get(spans_key):
        raise ValueError(
            f"this Doc has no segments in doc.spans[{spans_key!r}]; its groups are "
            f"{list(doc.spans)}. Store the right segments there."
        )


def _choi_segments(text: str) -> list[_Segment]:
    parts = _SEPARATOR.split(text)
    if len(parts) == 1:
        raise ValueError("no line of ========== marks a segment. Put one before each.")
    return [_Segment(part.split("\n")) for part in parts]


def _record_segments(record: dict[str, Any]) -> list[_Segment]:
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
    return [
        _Segment(units[start:end], "" if label in (None, _UNLABELLED) else str(label))
        for (start, end), label in zip(bounds, labels, strict=True)
    ]


def _list_field(record: dict[str, Any], name: str, types: tuple[type, ...], what: str) -> list[Any]:
    value = record.get(name)
    if not isinstance(value, list) or any(type(item) not in types for item in value):
        found = f"is {value!r:.40}" if name in record else "is missing"
        raise ValueError(f'"{name}" must be a list of {what}, but {found}.')
    return value


def _make_doc(nlp: Language, segments: list[_Segment], spans_key: str) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    starts: list[bool | int | None] = []
    bounds = []
    for units, label in segments:
        first = len(words)
        for text in filter(None, map(str.strip, units)):
            unit = nlp.tokenizer(files.without_surrogates(text) + " ")
            words += [token.text for token in unit]
            spaces += [bool(token.whitespace_) for token in unit]
            starts += [True] + [False] * (len(unit) - 1)
        if len(words) > first:
            bounds.append((first, len(words), label))
    doc = Doc(nlp.vocab, words=words, spaces=spaces, sent_starts=starts)
    doc.spans[spans_key] = [Span(doc, *bound) for bound in bounds]
    return doc

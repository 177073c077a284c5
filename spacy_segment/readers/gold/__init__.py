"""Documents whose right segments are known."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import DEFAULT_SPANS_KEY
from .. import files
from ..cuts import read_cuts
from ..documents import read_source
from ..files import DEFAULT_ENCODING, ErrorHandler, Paths, Source, raise_error
from ..formats.docbin import load_docs
from ..formats.records import is_json, read_records
from ..registry import format_of
from . import units
from .marked import PipelineFor, from_cuts, from_headings, from_output
from .pairs import Folders

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_CHOI_SUFFIXES = (".ref", "")


def read_gold(
    nlp: Language,
    paths: Paths,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
    encoding: str = DEFAULT_ENCODING,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Doc]:
    """Docs with the right segments in `doc.spans[spans_key]`, and their sentences set.

    The files are JSONL of units, Choi files, DocBin, edited `json` output, captions with a list of
    chapters beside them, or documents with headings. The headings are the cuts, and are taken out.
    """
    return read_gold_by_language(lambda *_: nlp, paths, spans_key, encoding, on_error)


def read_gold_by_language(
    pipeline_for: PipelineFor,
    paths: Paths,
    spans_key: str,
    encoding: str,
    on_error: ErrorHandler,
) -> Iterator[Doc]:
    """`read_gold`, with a pipeline chosen by each record's "lang", or else by its text."""
    files.check_encoding(encoding)
    reader = _GoldReader(pipeline_for, spans_key, encoding, on_error, Folders(encoding))
    for path in files.find_files(paths, reader.why_skip, on_error):
        with files.blame(path, on_error):
            yield from reader.read(path)


@dataclass
class _GoldReader:
    pipeline_for: PipelineFor
    spans_key: str
    encoding: str
    on_error: ErrorHandler
    folders: Folders
    paired: set[Path] = field(default_factory=set)

    def why_skip(self, path: Path) -> str | None:
        return None if self._is_wanted(path) else "no gold segmentation"

    def _is_wanted(self, path: Path) -> bool:
        suffix, name = files.suffix_of(path), format_of(path)
        if suffix in (*_JSON_SUFFIXES, *_CHOI_SUFFIXES, ".txt", ".spacy"):
            return True
        # A data set has notes about itself, and can have the sources of its records.
        if path.stem.lower() == "readme":
            return len(self.folders.with_suffix(path)) > 1
        has_records = any(
            self.folders.with_suffix(path.with_suffix(s)) for s in (".jsonl", ".ref", ".spacy")
        )
        if name in ("srt", "vtt", "sbv") and has_records:
            return self.folders.find_pair(path) is not None
        return name not in (None, "csv", "tsv")

    def read(self, path: Path) -> Iterator[Doc]:
        source, suffix = self._source(path), files.suffix_of(path)
        if suffix == ".spacy":
            yield from self._read_docbin(source)
        elif pair := self.folders.find_pair(path):
            if pair.cuts not in self.paired:
                self.paired.add(pair.cuts)
                document = next(read_source(self._source(pair.text)))
                cuts = read_cuts(pair.cuts, self.encoding)
                nlp = self.pipeline_for(cuts.language(document.id), str(document.content))
                yield from_cuts(document.to_doc(nlp), cuts, self.spans_key)
        elif suffix in _JSON_SUFFIXES or (format_of(path) in (None, "text") and is_json(source)):
            for place, record in read_records(source):
                with files.blame(place, self.on_error):
                    yield self._from_record(record, place)
        elif _is_choi(source):
            text = source.read_text()
            doc = units.make_doc(
                self.pipeline_for(None, text), units.choi_segments(text), self.spans_key
            )
            doc.user_data["id"] = str(path)
            yield doc
        else:
            for document in read_source(source):
                nlp = self.pipeline_for(None, str(document.content))
                yield from_headings(nlp, document, self.spans_key)

    def _source(self, path: Path) -> Source:
        return Source(
            path, self.pipeline_for(None, "").vocab, self.encoding, on_error=self.on_error
        )

    def _from_record(self, record: dict[str, Any], place: str) -> Doc:
        if "units" in record or "masses" in record or "segments" not in record:
            segments = units.record_segments(record)
            nlp = self.pipeline_for(record.get("lang"), " ".join(record["units"]))
            doc = units.make_doc(nlp, segments, self.spans_key)
        else:
            doc = from_output(self.pipeline_for, record, self.spans_key)
        doc.user_data.update(id=record.get("id", place), group=record.get("group"))
        return doc

    def _read_docbin(self, source: Source) -> Iterator[Doc]:
        for number, doc in enumerate(load_docs(source), start=1):
            with files.blame(place := f"{source.path}:{number}", self.on_error):
                if len(doc) and not doc.spans.get(self.spans_key):
                    raise ValueError(
                        f"this Doc has no segments in doc.spans[{self.spans_key!r}]; its groups "
                        f"are {list(doc.spans)}. Store the right segments there."
                    )
                doc.user_data.setdefault("id", place)
                yield doc


def _is_choi(source: Source) -> bool:
    name = format_of(source.path)
    # Markdown and reStructuredText underline their headings with the same sign.
    if name == "markdown" or files.suffix_of(source.path) == ".rst":
        return bool(units.SEPARATOR.match(source.read_text())) and name == "markdown"
    return name in (None, "text") and bool(units.SEPARATOR.search(source.read_text()))

"""The documents in users' files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..checks import check_choice
from . import files
from .document import Document
from .files import DEFAULT_ENCODING, DEFAULT_TEXT_FIELD, ErrorHandler, Paths, Source, raise_error
from .formats import records
from .formats.transcripts import find_transcript
from .registry import format_of, formats

# Reported even in a folder, since whoever put them there expects them to be read.
_OFFICE_SUFFIXES = (".doc", ".odt", ".rtf", ".epub", ".pptx")
# These would decode, and their markup would be segmented as if it were prose.
_MARKUP_SUFFIXES = (".xml", ".ass", ".ssa", ".ttml")
OWN_OUTPUT = re.compile(
    r'"segments": \[\s*\{\s*"start_char"|\Aid,segment,'
    r'|<meta name="generator" content="spacy-segment"'
)
_SIGNATURES = {b"%PDF-": "pdf", b"PK\x03\x04": "docx"}
_OPENINGS = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(r"\s*\d+\s+[\d:,.]+ *-->"),
    "sbv": re.compile(r"\s*\d+:\d\d:\d\d\.\d+,\d+:"),
    "json": records.OPENING,
    "html": re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE),
}


@dataclass(frozen=True)
class Reader:
    """How to read files; the settings are those of `read_docs`."""

    input_format: str | None
    encoding: str
    text_field: str
    id_field: str | None
    on_error: ErrorHandler

    def __post_init__(self) -> None:
        files.check_encoding(self.encoding)
        if self.input_format is not None:
            check_choice("input_format", self.input_format, tuple(formats.get_all()))

    def find(self, paths: Paths) -> list[Path]:
        return list(dict.fromkeys(files.find_files(paths, self._is_wanted, self.on_error)))

    def read(self, nlp: Language, paths: Iterable[Path]) -> Iterator[Document]:
        settings = self.encoding, self.text_field, self.id_field, self.on_error
        for path in paths:
            with files.blame(path, self.on_error):
                yield from read_source(Source(path, nlp.vocab, *settings), self.input_format)

    def _is_wanted(self, path: Path) -> bool:
        """Whether to read a file of a folder, where settings and results lie beside the texts."""
        name = format_of(path)
        if name not in ("json", "csv", "tsv", "html") or name == self.input_format:
            return name is not None or files.suffix_of(path) in (*_OFFICE_SUFFIXES, "")
        field = re.escape(self.text_field)
        column = rf'(?im)(^|[,;\t|])"? *{field} *"?([,;\t|]|$)'
        sign = {"json": rf'"{field}"\s*:|(?s:"startTime".*"body")', "html": ""}.get(name, column)
        # A file that cannot be opened is wanted, so that it is reported.
        with suppress(*files.READ_ERRORS):
            opening = Source(path, encoding=self.encoding).read_opening().replace("\0", "")
            return bool(re.search(sign, opening)) and not OWN_OUTPUT.search(opening)
        return True


def read_source(source: Source, input_format: str | None = None) -> Iterator[Document]:
    name = input_format or format_of(source.path) or _recognize(source)
    # Transcripts are pasted into plain text files.
    is_plain = name == "text" and not input_format
    for document in formats.get(name).read(source):
        if is_plain and (timed := find_transcript(str(document.content))):
            document, name = timed, "transcript"
        if document.blocks or document.cues:
            document = document._replace(input_format=name)
        yield document._replace(id=str(source.path)) if document.id is None else document


def _recognize(source: Source) -> str:
    if (suffix := files.suffix_of(source.path)) in _OFFICE_SUFFIXES + _MARKUP_SUFFIXES:
        raise ValueError(
            f"{suffix} files are not read. Save it as .docx, .html, .txt or .srt first."
        )
    data, opening = source.read_bytes(), source.read_opening()
    names = [name for signature, name in _SIGNATURES.items() if data.startswith(signature)]
    names += [name for name, pattern in _OPENINGS.items() if pattern.match(opening)]
    return names[0] if names else "text"


def read_docs(
    nlp: Language,
    paths: Paths,
    *,
    input_format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    text_field: str = DEFAULT_TEXT_FIELD,
    id_field: str | None = None,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Doc]:
    """Tokenized Docs, of any length, from files and folders; pass them to `nlp.pipe`.

    Each has its name in `user_data["id"]`, and a record's other fields in `user_data["fields"]`.
    `on_error` gets a ValueError for each bad file or line; if it returns, reading goes on.
    """
    reader = Reader(input_format, encoding, text_field, id_field, on_error)
    return _tokenize(nlp, reader.read(nlp, reader.find(paths)), on_error)


def _tokenize(
    nlp: Language, documents: Iterable[Document], on_error: ErrorHandler
) -> Iterator[Doc]:
    for document in documents:
        with files.blame(document.id, on_error):
            yield document.to_doc(nlp)

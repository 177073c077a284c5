"""The documents in users' files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..checks import check_choice
from . import files
from .document import Document
from .files import DEFAULT_ENCODING, DEFAULT_TEXT_FIELD, ErrorHandler, Paths, Source, raise_error
from .formats import mail, records
from .formats.transcripts import find_transcript
from .registry import format_of, formats

# Reported even in a folder, since whoever put them there expects them to be read.
_OFFICE_SUFFIXES = (".doc", ".odt", ".rtf", ".epub", ".pptx", ".msg")
# These would decode, and their markup would be segmented as if it were prose.
_MARKUP_SUFFIXES = (".xml", ".ass", ".ssa", ".ttml")
_OWN_OUTPUT = re.compile(
    r'"segments": \[\s*\{\s*"start_char"|\Aid,segment,'
    r'|<meta name="generator" content="spacy-segment"'
)
_SIGNATURES = {b"%PDF-": "pdf", b"PK\x03\x04": "docx"}
_OPENINGS = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(r"\s*\d+\s+[\d:,.]+ *-->"),
    "sbv": re.compile(r"\s*\d+:\d\d:\d\d\.\d+,\d+:"),
    "json": records.OPENING,
    "eml": mail.OPENING,
    "html": re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE),
}


@dataclass(frozen=True)
class Reader:
    """How to read files; the settings are those of `read_docs`."""

    input_format: str | None = None
    encoding: str = DEFAULT_ENCODING
    text_field: str = DEFAULT_TEXT_FIELD
    id_field: str | None = None
    on_error: ErrorHandler = raise_error
    on_skip: files.SkipHandler = files.warn_skipped

    def __post_init__(self) -> None:
        files.check_encoding(self.encoding)
        if self.input_format is not None:
            check_choice("input_format", self.input_format, tuple(formats.get_all()))

    def find(self, paths: Paths) -> list[Path]:
        found = files.find_files(paths, self._why_skip, self.on_error, self.on_skip)
        return list(dict.fromkeys(found))

    def documents(self, paths: Iterable[Path], vocab: Vocab | None = None) -> Iterator[Document]:
        settings = self.encoding, self.text_field, self.id_field, self.on_error
        for path in paths:
            with files.blame(path, self.on_error):
                yield from read_source(Source(path, vocab, *settings), self.input_format)

    def _why_skip(self, path: Path) -> str | None:
        """In a folder, settings and results lie beside the texts."""
        name = format_of(path)
        if name is None and files.suffix_of(path) not in (*_OFFICE_SUFFIXES, ""):
            return "not a format that is read"
        if name not in ("json", "csv", "tsv", "html") or name == self.input_format:
            return None
        field = re.escape(self.text_field)
        column = rf'(?im)(^|[,;\t|])"? *{field} *"?([,;\t|]|$)'
        key = rf'"(?:{field}|transcripts?)"\s*:|(?s:"startTime".*"body")'
        # A file that cannot be opened is not skipped, so that it is reported.
        with suppress(*files.READ_ERRORS):
            opening = Source(path, encoding=self.encoding).read_opening().replace("\0", "")
            if _OWN_OUTPUT.search(opening):
                return "this program's own output"
            if name != "html" and not re.search(key if name == "json" else column, opening):
                return f"no field {self.text_field!r}"
        return None


def read_source(source: Source, input_format: str | None = None) -> Iterator[Document]:
    name = input_format or format_of(source.path) or _recognize(source)
    # Transcripts are pasted into plain text and Markdown.
    may_be_timed = name in ("text", "markdown") and input_format != "text"
    for document in formats.get(name).read(source):
        text, is_markdown = document.content, name == "markdown"
        if may_be_timed and (timed := find_transcript(str(text), is_markdown=is_markdown)):
            document, name = timed, name if is_markdown else "transcript"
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
    A warning names each file of a folder that is skipped.
    """
    reader = Reader(input_format, encoding, text_field, id_field, on_error)
    return _tokenize(nlp, reader.documents(reader.find(paths), nlp.vocab), on_error)


def _tokenize(
    nlp: Language, documents: Iterable[Document], on_error: ErrorHandler
) -> Iterator[Doc]:
    for document in documents:
        with files.blame(document.id, on_error):
            yield document.to_doc(nlp)

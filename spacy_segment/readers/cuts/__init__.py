"""The cuts and titles in an edited `json`, `markdown` or `chapters` output."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from spacy.tokens import Doc

from ...annotations import DEFAULT_SPANS_KEY
from ..files import DEFAULT_ENCODING, Source, blame, check_encoding, raise_error, suffix_of
from ..formats.records import is_json, read_records
from .chapters import Chapters, parse_chapters
from .markdown import parse_markdown
from .places import Edited, Places
from .segments import Segments


@dataclass(frozen=True)
class Cuts:
    """A file's cuts for each document that it names, or under None for its only one."""

    path: Path
    documents: dict[str | None, Edited]

    def place(
        self, doc: Doc, spans_key: str = DEFAULT_SPANS_KEY
    ) -> tuple[list[int], list[str | None]]:
        """The tokens at which segments start, each that of a sentence, and their titles.

        Where the file could mean several sentences, a segment that the Doc already has decides.
        """
        titles: dict[int, str | None] = {}
        with blame(self.path, raise_error):
            edited = self._find(str(doc.user_data.get("id")))
            for start, title in edited.place(Places(doc, spans_key)) if len(doc) else ():
                titles[start] = titles.get(start) or " ".join((title or "").split()) or None
        starts = sorted({0, *titles}) if len(doc) else []
        return starts, [titles.get(start) for start in starts]

    def _find(self, name: str) -> Edited:
        if name in self.documents:
            return self.documents[name]
        # The files may have been named from another folder.
        same = [key for key in self.documents if key and PurePath(key).name == PurePath(name).name]
        if len(same) == 1:
            return self.documents[same[0]]
        if None in self.documents or len(self.documents) == 1:
            return self.documents.get(None) or next(iter(self.documents.values()))
        raise ValueError(
            f"it has no cuts for {name}, only for {list(self.documents)!r:.200}. "
            "Give the files that it was written from."
        )


def read_cuts(path: str | Path, encoding: str = DEFAULT_ENCODING) -> Cuts:
    check_encoding(encoding)
    source = Source(Path(path), encoding=encoding)
    with blame(path, raise_error):
        documents = _parse(source)
        if not documents:
            raise ValueError(
                "it holds no cuts. Give what --format json, markdown or chapters wrote."
            )
    return Cuts(source.path, documents)


def _parse(source: Source) -> dict[str | None, Edited]:
    if is_json(source):
        return _by_name([_parse_record(record) for _, record in read_records(source)])
    text = source.read_text()
    is_markdown = suffix_of(source.path) in (".md", ".markdown", ".mdx")
    chapters = {} if is_markdown else parse_chapters(text)
    # A transcript's Markdown can have lines that begin with a time.
    return {**chapters} if chapters and "\n## " not in f"\n{text}" else {**parse_markdown(text)}


def _parse_record(record: dict) -> tuple[str | None, Edited]:
    name = record.get("id", record.get("fileName"))
    is_chapters = "chapters" in record and "segments" not in record
    edited = Chapters.from_record(record) if is_chapters else Segments.from_record(record)
    return None if name is None else str(name), edited


def _by_name(named: Sequence[tuple[str | None, Edited]]) -> dict[str | None, Edited]:
    documents: dict[str | None, Edited] = {}
    for name, edited in named:
        if name in documents:
            raise ValueError(f"it has two documents with the id {name!r}. Give each its own.")
        documents[name] = edited
    return documents

"""The cuts and titles in an edited `json`, `markdown` or `chapters` output."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from spacy.tokens import Doc

from ...annotations import DEFAULT_SPANS_KEY
from ..files import DEFAULT_ENCODING, Source, blame, check_encoding, raise_error, suffix_of
from ..formats.records import is_json, read_records
from .chapters import ChapterCuts, parse_chapters
from .markdown import parse_markdown
from .places import DocumentCuts, Places
from .segments import JsonCuts

# The tokens at which the segments of one level start, and their titles.
TitledStarts = tuple[list[int], list[str | None]]


@dataclass(frozen=True)
class CutsFile:
    """A file's cuts for each document that it names, or under None for its only one."""

    path: Path
    documents: dict[str | None, DocumentCuts]

    def place(self, doc: Doc, spans_key: str = DEFAULT_SPANS_KEY) -> TitledStarts:
        """The outermost level of `place_levels`."""
        return self.place_levels(doc, spans_key)[0]

    def place_levels(self, doc: Doc, spans_key: str = DEFAULT_SPANS_KEY) -> list[TitledStarts]:
        """The file's segments in a Doc, from the outermost level. Each has the cuts of the last.

        Where the file could mean several sentences, a segment that the Doc already has decides.
        """
        levels: defaultdict[int, dict[int, str | None]] = defaultdict(dict)
        with blame(self.path, raise_error):
            name = str(doc.user_data.get("id"))
            if (cuts := self._find(name)) is None:
                raise ValueError(
                    f"it has no cuts for {name}, only for {list(self.documents)!r:.200}. "
                    "Give the files that it was written from."
                )
            for start, title, level in cuts.place(Places(doc, spans_key)) if len(doc) else ():
                titles = levels[level]
                titles[start] = titles.get(start) or " ".join((title or "").split()) or None
        placed, starts = [], [0] if len(doc) else []
        for _, titles in sorted(levels.items()) or [(0, {})]:
            starts = sorted({*starts, *titles})
            placed.append((starts, [titles.get(start) for start in starts]))
        return placed

    def language(self, document_id: object) -> str | None:
        """The language in which a document was read when its cuts were written, if they say."""
        cuts = self._find(str(document_id))
        return cuts.lang if isinstance(cuts, JsonCuts) else None

    def _find(self, name: str) -> DocumentCuts | None:
        if name in self.documents:
            return self.documents[name]
        # The files may have been named from another folder.
        same = [key for key in self.documents if key and PurePath(key).name == PurePath(name).name]
        if len(same) == 1:
            return self.documents[same[0]]
        if len(self.documents) == 1:
            return next(iter(self.documents.values()))
        return self.documents.get(None)


def read_cuts(path: str | Path, encoding: str = DEFAULT_ENCODING) -> CutsFile:
    check_encoding(encoding)
    source = Source(Path(path), encoding=encoding)
    with blame(path, raise_error):
        documents = _parse(source)
        if not documents:
            raise ValueError(
                "it holds no cuts. Give what --format json, markdown or chapters wrote."
            )
    return CutsFile(source.path, documents)


def _parse(source: Source) -> dict[str | None, DocumentCuts]:
    if is_json(source):
        return _by_name([_parse_record(record) for _, record in read_records(source)])
    text = source.read_text()
    is_markdown = suffix_of(source.path) in (".md", ".markdown", ".mdx")
    chapters = {} if is_markdown else parse_chapters(text)
    # A transcript's Markdown can have lines that begin with a time.
    return {**chapters} if chapters and "\n## " not in f"\n{text}" else {**parse_markdown(text)}


def _parse_record(record: dict) -> tuple[str | None, DocumentCuts]:
    name = record.get("id", record.get("fileName"))
    is_chapters = "chapters" in record and "segments" not in record
    edited = ChapterCuts.from_record(record) if is_chapters else JsonCuts.from_record(record)
    return None if name is None else str(name), edited


def _by_name(named: Sequence[tuple[str | None, DocumentCuts]]) -> dict[str | None, DocumentCuts]:
    documents: dict[str | None, DocumentCuts] = {}
    for name, edited in named:
        if name in documents:
            raise ValueError(f"it has two documents with the id {name!r}. Give each its own.")
        documents[name] = edited
    return documents

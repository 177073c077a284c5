"""The cuts and titles in an edited `json`, `markdown` or `chapters` output."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath

from spacy.tokens import Doc

from ...annotations import DEFAULT_SPANS_KEY
from ..files import DEFAULT_ENCODING, Source, blame, raise_error, without_surrogates
from ..formats.records import Record, is_json, read_records
from ..registry import format_of
from .chapters import json_chapters, parse_chapters, place_chapters
from .markdown import parse_markdown
from .places import DocumentCuts, Places
from .segments import parse_segments, place_segments

# The tokens at which the segments of one level start, and their titles.
TitledStarts = tuple[list[int], list[str | None]]


@dataclass
class CutsFile:
    """A file's cuts for each document that it names, or under None for its only one."""

    path: Path | str
    documents: dict[str | None, DocumentCuts] = field(default_factory=dict)
    languages: dict[str | None, str | None] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        name = record.get("id", record.get("fileName"))
        if (name := None if name is None else str(name)) in self.documents:
            raise ValueError(f"it has two documents with the id {name!r}. Give each its own.")
        if "chapters" in record and "segments" not in record:
            self.documents[name] = partial(place_chapters, json_chapters(record["chapters"]))
        else:
            self.documents[name] = partial(place_segments, parse_segments(record.get("segments")))
        self.languages[name] = written_language(record)

    def place_levels(self, doc: Doc, spans_key: str = DEFAULT_SPANS_KEY) -> list[TitledStarts]:
        """The file's segments in a Doc, from the outermost level. Each has the cuts of the last.

        Where the file could mean several sentences, a segment that the Doc already has decides.
        """
        levels: defaultdict[int, dict[int, str | None]] = defaultdict(dict)
        with blame(self.path, raise_error):
            name = str(doc.user_data.get("id"))
            if (cuts := self.documents.get(self._key(name))) is None:
                raise ValueError(
                    f"it has no cuts for {name}, only for {list(self.documents)!r:.200}. "
                    "Give the files that it was written from."
                )
            for start, title, level in cuts(Places(doc, spans_key)) if len(doc) else ():
                title = without_surrogates(" ".join((title or "").split()))
                levels[level][start] = levels[level].get(start) or title or None
        placed, starts = [], [0] if len(doc) else []
        for _, titles in sorted(levels.items()) or [(0, {})]:
            starts = sorted({*starts, *titles})
            placed.append((starts, [titles.get(start) for start in starts]))
        return placed

    def language(self, document_id: object) -> str | None:
        """The language in which a document was read when its cuts were written, if they say."""
        return self.languages.get(self._key(str(document_id)))

    def _key(self, name: str) -> str | None:
        if name in self.documents:
            return name
        # The files may have been named from another folder.
        keys = list(self.documents)
        keys = [key for key in keys if key and PurePath(key).name == PurePath(name).name] or keys
        return keys[0] if len(keys) == 1 else None


def written_language(record: Record) -> str | None:
    """Without "left_out", a "lang" is a field of the input record, and may be any name."""
    return record["lang"] if isinstance(record.get("lang"), str) and "left_out" in record else None


def read_cuts(path: str | Path, encoding: str = DEFAULT_ENCODING) -> CutsFile:
    source, cuts = Source(Path(path), encoding=encoding), CutsFile(path)
    with blame(path, raise_error):
        if is_json(source):
            for _, record in read_records(source):
                cuts.add(record)
        elif format_of(source.path) != "csv":
            text = source.read_text()
            # A transcript's Markdown can have lines that begin with a time.
            is_markdown = format_of(source.path) == "markdown" or "\n## " in f"\n{text}"
            lists = {} if is_markdown else parse_chapters(text)
            cuts.documents = {name: partial(place_chapters, one) for name, one in lists.items()}
            cuts.documents = cuts.documents or parse_markdown(text)
        if not cuts.documents:
            raise ValueError(
                "it holds no cuts. Give what --format json, markdown or chapters wrote."
            )
    return cuts

"""Documents whose right segments are known."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import DEFAULT_SPANS_KEY
from ..cuts import read_cuts
from ..documents import read_source
from ..files import (
    DEFAULT_ENCODING,
    ErrorHandler,
    Paths,
    Source,
    blame,
    check_encoding,
    find_files,
    raise_error,
    suffix_of,
)
from ..formats.docbin import load_docs
from ..formats.records import is_json, read_records
from ..registry import format_of
from .marked import PipelineFor, from_cuts, from_headings, from_output
from .pairs import CAPTIONS, Folders
from .units import SEPARATOR, from_choi, from_units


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
    pipeline_for: PipelineFor, paths: Paths, spans_key: str, encoding: str, on_error: ErrorHandler
) -> Iterator[Doc]:
    """`read_gold`, with a pipeline chosen by each record's "lang", or else by its text."""
    check_encoding(encoding)
    folders, paired = Folders(encoding), set()
    for path in find_files(paths, partial(_why_skip, folders), on_error):
        with blame(path, on_error):
            text, cuts_path = folders.find_pair(path) or (path, None)
            source = Source(text, pipeline_for(None, "").vocab, encoding, on_error=on_error)
            if cuts_path is None:
                yield from _read(source, pipeline_for, spans_key)
            elif cuts_path not in paired:
                paired.add(cuts_path)
                document, cuts = next(read_source(source)), read_cuts(cuts_path, encoding)
                nlp = pipeline_for(cuts.language(document.id), str(document.content))
                yield from_cuts(document.to_doc(nlp), cuts, spans_key)


def _why_skip(folders: Folders, path: Path) -> str | None:
    suffix, name = suffix_of(path), format_of(path)
    if name in ("json", "jsonl", "docbin") or suffix in (".ref", "", ".txt"):
        return None
    # A data set has notes about itself, and can have the sources of its records.
    if path.stem.lower() == "readme":
        is_wanted = len(folders.with_suffix(path.parent, suffix)) > 1
    elif name in CAPTIONS and folders.with_suffix(path.parent, ".jsonl", ".ref", ".spacy"):
        is_wanted = folders.find_pair(path) is not None
    else:
        is_wanted = name not in (None, "csv", "tsv") or folders.find_pair(path) is not None
    return None if is_wanted else "no gold segmentation"


def _read(source: Source, pipeline_for: PipelineFor, spans_key: str) -> Iterator[Doc]:
    name = format_of(source.path)
    if name == "docbin":
        for number, doc in enumerate(load_docs(source), start=1):
            with blame(place := f"{source.path}:{number}", source.on_error):
                if len(doc) and not doc.spans.get(spans_key):
                    raise ValueError(
                        f"this Doc has no segments in doc.spans[{spans_key!r}]; its groups "
                        f"are {list(doc.spans)}. Store the right segments there."
                    )
                doc.user_data.setdefault("id", place)
                yield doc
    elif name in ("json", "jsonl") or (name in (None, "text") and is_json(source)):
        for place, record in read_records(source):
            with blame(place, source.on_error):
                has_units = "units" in record or "masses" in record or "segments" not in record
                doc = (from_units if has_units else from_output)(pipeline_for, record, spans_key)
                doc.user_data.update(id=record.get("id", place), group=record.get("group"))
                yield doc
    elif _is_choi(source, name):
        doc = from_choi(pipeline_for, source.read_text(), spans_key)
        doc.user_data["id"] = str(source.path)
        yield doc
    else:
        for document in read_source(source):
            yield from_headings(pipeline_for(None, str(document.content)), document, spans_key)


def _is_choi(source: Source, name: str | None) -> bool:
    # Markdown and reStructuredText underline their headings with the same sign.
    if name not in (None, "text", "markdown") or suffix_of(source.path) == ".rst":
        return False
    return bool((SEPARATOR.match if name == "markdown" else SEPARATOR.search)(source.read_text()))

"""The output formats: which one is meant, and how the documents' results are put together."""

import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import get_segments, get_subsegments
from ..describe.titles import store_titles
from ..languages import Tokenizers
from ..output.chapters import chapter_settings, to_chapters, to_podcast
from ..output.levels import numbered
from ..output.markdown import to_markdown
from ..output.outline import to_text
from ..output.records import to_json
from ..output.rows import SEGMENT_COLUMNS, Row, segment_rows, topic_columns, topic_rows
from ..output.spreadsheet import to_csv
from ..output.strings import count_of
from ..readers.files import suffix_of
from .pipeline import Pipeline
from .saving import STDOUT

Finish = Callable[[Doc], Any]
# Gives the `component_cfg` for one Doc.
Configure = Callable[[Doc], dict[str, dict[str, Any]]]

_SUFFIXES = {
    **dict.fromkeys(["", ".txt", ".text"], "text"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm"], "html"),
    ".csv": "csv",
    ".spacy": "docbin",
}


class Writer(NamedTuple):
    """`finish` runs wherever a Doc was segmented. `join` gets all its results, in order."""

    finish: Finish
    join: Callable[[Iterable[Any]], Iterable[str | bytes]]
    is_csv: bool = False
    configure: Configure | None = None


def choose_format(format: str | None, output: Path | None, allowed: Collection[str]) -> str:
    if format == "docbin" and output in (None, STDOUT) and sys.stdout.isatty():
        raise ValueError("--format docbin is not text. Name a file, as in --output docs.spacy.")
    if format is not None or output is None:
        return format or "text"
    if (found := _SUFFIXES.get(suffix_of(output))) in allowed:
        return str(found)
    warnings.warn(
        f"--output {output} gets plain text, since this command has no {suffix_of(output)} format. "
        f"Choose one with --format: {', '.join(allowed)}.",
        stacklevel=2,
    )
    return "text"


def segment_writer(format: str, pipeline: Pipeline, titled: bool, heading: str = "") -> Writer:
    """With `titled`, the formats that have no field for a document's name begin with it."""
    writer = _segment_writer(format, *pipeline, titled, heading)
    return writer._replace(finish=partial(_check_limits, pipeline.segmenter, writer.finish))


def _segment_writer(format: str, nlp: Any, segmenter: Any, titled: bool, heading: str) -> Writer:
    key = segmenter.spans_key
    if format == "html":
        return whole(nlp.vocab, partial(_page, segmenter))
    if format == "docbin":
        return Writer(partial(_to_docbin, key), _merge_docbins)
    if format == "csv":
        return csv_writer(SEGMENT_COLUMNS, partial(segment_rows, spans_key=key))
    if format == "table":
        columns = ["id", *topic_columns(segmenter.topics).values()]
        return csv_writer(columns, partial(topic_rows, topics=segmenter.topics, spans_key=key))
    return {
        "text": lines(partial(to_text, spans_key=key), "\n", heading),
        "json": lines(partial(to_json, spans_key=key)),
        "markdown": lines(partial(to_markdown, spans_key=key, titled=titled), "\n"),
        "chapters": lines(partial(to_chapters, spans_key=key, titled=titled), "\n"),
        "podcast": lines(partial(to_podcast, spans_key=key, titled=titled)),
    }[format]


def _check_limits(segmenter: Any, finish: Finish, doc: Doc) -> Any:
    """A segmenter keeps its limits unless the units of the text make that impossible."""
    nested = numbered(get_segments(doc, segmenter.spans_key))
    segments = [segment for _, segment in nested if len(get_subsegments(segment)) < 2]
    for name, most, measure in (
        ("tokens", segmenter.max_tokens, segmenter.count_tokens),
        ("sentences", segmenter.max_sentences, lambda spans: [len(list(s.sents)) for s in spans]),
    ):
        if most and segments and (sizes := [size for size in measure(segments) if size > most]):
            warnings.warn(
                f"The limit of {most:,} {name} is not kept in {count_of(len(sizes), 'segment')}, "
                f"of up to {max(sizes):,}. A sentence, a table's row or another unit is never cut.",
                stacklevel=2,
            )
    return finish(doc)


def in_chapters(writer: Writer, segmenter: Any) -> Writer:
    """Cut each recording at the length that publishers use."""
    return writer._replace(configure=partial(_chapter_config, segmenter))


def _chapter_config(segmenter: Any, doc: Doc) -> dict[str, dict[str, Any]]:
    return {segmenter.name: chapter_settings(doc, segmenter)}


def lines(finish: Callable[[Doc], str], between: str = "", heading: str = "") -> Writer:
    """Each document's text, written as soon as it is ready."""

    def join(texts: Iterable[str]) -> Iterator[str]:
        return ((between if i else heading) + text for i, text in enumerate(texts))

    return Writer(finish, join)


def csv_writer(columns: Sequence[str], rows_of: Callable[[Doc], list[Row]]) -> Writer:
    writer = lines(partial(_csv_lines, columns, rows_of), heading=to_csv([columns]))
    return writer._replace(is_csv=True)


def whole(vocab: Vocab, render: Callable[[list[Doc]], str]) -> Writer:
    """One text, made from all the Docs at once."""

    def join(results: Iterable[Any]) -> Iterator[str]:
        blanks = Tokenizers()

        def restore(lang: str, data: bytes) -> Doc:
            return Doc(vocab if lang == vocab.lang else blanks[lang].vocab).from_bytes(data)

        yield render([r.doc if isinstance(r, _Held) else restore(*r) for r in results])

    return Writer(_Held, join)


class _Held(NamedTuple):
    """A Doc that leaves a worker as bytes. Pickled, it would take its vocabulary along."""

    doc: Doc

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ([self.doc.lang_, self.doc.to_bytes(exclude=["tensor"])],)


def _csv_lines(columns: Sequence[str], rows_of: Callable[[Doc], list[Row]], doc: Doc) -> str:
    return to_csv(map(row.get, columns) for row in rows_of(doc))


def _to_docbin(spans_key: str, doc: Doc) -> DocBin:
    store_titles(doc, spans_key)
    return DocBin(store_user_data=True, docs=[doc])


def _merge_docbins(parts: Iterable[DocBin]) -> Iterator[bytes]:
    merged = DocBin(store_user_data=True)
    for part in parts:
        merged.merge(part)
    yield merged.to_bytes()


def _page(segmenter: Any, docs: list[Doc]) -> str:
    from ..output.pages import render

    return render(docs, segmenter=segmenter, jupyter=False)

"""The output formats: what is made of each Doc, and how the results are put together."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin

from ..annotations import get_segments
from ..describe.titles import store_titles
from ..output.chapters import to_chapters, to_podcast
from ..output.markdown import to_markdown
from ..output.outline import to_text
from ..output.records import to_json
from ..output.rows import SEGMENT_COLUMNS, Row, segment_rows, topic_columns, topic_rows
from ..output.segments import numbered, parts_of
from ..output.spreadsheet import to_csv
from ..output.strings import count_of

Finish = Callable[[Doc], Any]
# Gives the `component_cfg` for one Doc.
Configure = Callable[[Doc], dict[str, dict[str, Any]]]

SEGMENT_FORMATS = ("text", "json", "csv", "markdown", "html", "chapters", "podcast", "docbin")


class Writer(NamedTuple):
    """`finish` runs wherever a Doc was segmented. `join` gets all its results, in order."""

    finish: Finish
    join: Callable[[Iterable[Any]], Iterable[str | bytes]]
    is_csv: bool = False
    configure: Configure | None = None


def segment_writer(format: str, segmenter: Any, titled: bool, heading: str = "") -> Writer:
    """With `titled`, the formats that have no field for a document's name begin with it."""
    writer = _segment_writer(format, segmenter, titled, heading)
    return writer._replace(finish=partial(_check_limits, segmenter, writer.finish))


def _segment_writer(format: str, segmenter: Any, titled: bool, heading: str) -> Writer:
    key = segmenter.spans_key
    if format == "html":
        from ..output.pages import render

        return all_at_once(partial(render, segmenter=segmenter, jupyter=False))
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
    segments = [segment for _, segment in nested if not parts_of(segment)]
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


def lines(finish: Callable[[Doc], str], between: str = "", heading: str = "") -> Writer:
    """Each document's text, written as soon as it is ready."""

    def join(texts: Iterable[str]) -> Iterator[str]:
        return ((between if i else heading) + text for i, text in enumerate(texts))

    return Writer(finish, join)


def csv_writer(columns: Sequence[str], rows_of: Callable[[Doc], list[Row]]) -> Writer:
    def finish(doc: Doc) -> str:
        return to_csv(map(row.get, columns) for row in rows_of(doc))

    return lines(finish, heading=to_csv([columns]))._replace(is_csv=True)


def all_at_once(render: Callable[[list[Doc]], str]) -> Writer:
    return Writer(lambda doc: doc, lambda docs: [render(list(docs))])


def _to_docbin(spans_key: str, doc: Doc) -> DocBin:
    store_titles(doc, spans_key)
    return DocBin(store_user_data=True, docs=[doc])


def _merge_docbins(parts: Iterable[DocBin]) -> Iterator[bytes]:
    merged = DocBin(store_user_data=True)
    for part in parts:
        merged.merge(part)
    yield merged.to_bytes()

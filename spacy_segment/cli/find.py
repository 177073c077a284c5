"""The `find` command."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from spacy.language import Language

from ..components.finder import PassageFinder
from ..output import matches
from ..readers.documents import read_docs
from ..readers.registry import format_of
from .formats import Writer, all_at_once, csv_writer, lines
from .job import Job
from .options import FILES, MODEL, Options, takes
from .pipeline import encoder_setting, load_nlp, reconfigure

_FACTORY = "passage_finder"
# What `right` can be, in JSON or in a spreadsheet's cell.
_TRUTHS = {"true": True, "1": True, "": True, "none": True, "false": False, "0": False}


@takes(*FILES, *MODEL, formats=("text", "json", "csv", "table", "html"))
def find(
    options: Options,
    query: Annotated[
        list[str] | None,
        typer.Option(help="A label, and words for its passage. Repeatable.", metavar="NAME=WORDS"),
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(
            help='JSONL or CSV of passages with a label and a text, and "right": false if wrong.',
            metavar="FILE",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="The lowest score of a match.", min=0.01, max=1, metavar="SCORE"),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(help="Keep what was learned as a pipeline, for --model.", metavar="DIR"),
    ] = None,
) -> None:
    """Find the same passage in every document, and say which lack it.

    Example: spacy-segment find contracts/ --query "warranty=no warranty, as is"
    """
    queries = _parse_queries(query or [])
    with Job(options, examples).open(save) as job:
        job.choose_main_language()
        nlp = load_nlp(options)
        settings = encoder_setting(options) | ({"threshold": threshold} if threshold else {})
        finder = _get_finder(nlp, settings)
        right, wrong = _read_examples(nlp, examples) if examples else ({}, {})
        if not (queries or right or wrong or finder.labels):
            raise ValueError('Say what to find, as in --query "warranty=no warranty, as is".')
        job.read(nlp)
        if queries or right or wrong:
            given = {"queries": queries, "examples": right, "counterexamples": wrong}
            job.fit(finder, **given)
        job.write(_writer(options.format, finder))


def _parse_queries(given: list[str]) -> dict[str, list[str]]:
    """Words without a name are their own label."""
    queries: dict[str, list[str]] = {}
    for query in given:
        name, equals, words = map(str.strip, query.partition("="))
        if not name or (equals and not words):
            raise ValueError(f'--query is {query!r}. Write NAME=WORDS, as in "price=fee, pay".')
        queries.setdefault(name, []).append(words or name)
    return queries


def _read_examples(nlp: Language, path: Path) -> tuple[dict[str, list[str]], ...]:
    """Each label's right passages, and its wrong ones."""
    passages: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    for doc in read_docs(nlp, path, input_format="csv" if format_of(path) == "csv" else "jsonl"):
        if (label := doc.user_data["fields"].get("label")) in (None, ""):
            raise ValueError(
                f"--examples: {doc.user_data['id']} has no label. Write each line as "
                '{"label": "warranty", "text": "..."}.'
            )
        given = doc.user_data["fields"].get("right")
        if (is_right := _TRUTHS.get(str(given).strip().lower())) is None:
            raise ValueError(
                f"--examples: {doc.user_data['id']} has {given!r} for `right`. Write true or false."
            )
        for name in label if isinstance(label, list) else [label]:
            passages[is_right].setdefault(str(name), []).append(doc.text)
    if not any(passages.values()):
        raise ValueError(f"--examples {path} holds no passages. Write one on each line.")
    return passages[True], passages[False]


def _get_finder(nlp: Language, settings: dict[str, Any]) -> PassageFinder:
    """The pipeline's own finder is kept, with what it has learned; flags override its settings."""
    names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == _FACTORY]
    if not names:
        return cast(PassageFinder, nlp.add_pipe(_FACTORY, config=settings))
    return reconfigure(nlp, names[-1], nlp.config.interpolate()["components"][names[-1]] | settings)


def _writer(format: str, finder: PassageFinder) -> Writer:
    key = finder.spans_key
    if format == "html":
        from ..output.pages import render

        return all_at_once(partial(render, spans_key=key, jupyter=False))
    if format == "csv":
        return csv_writer(matches.COLUMNS, partial(matches.match_rows, spans_key=key))
    if format == "table":
        columns = ["id", *(name for label in finder.labels for name in matches.columns_of(label))]
        return csv_writer(columns, partial(matches.table_rows, spans_key=key))
    if format == "json":
        return lines(partial(matches.to_json, spans_key=key))
    return Writer(partial(matches.to_text, spans_key=key), matches.with_totals)

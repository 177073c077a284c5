"""The `evaluate` command."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Literal

import numpy as np
import typer
from spacy.tokens import Doc

from ..output.strings import columns, count_of, printable
from ..readers.corpora import gold_example
from ..readers.files import DEFAULT_ENCODING
from ..scoring import Segmentation, score_pairs, segmentations
from .console import Problems, caught_warnings, progress
from .gold import Gold, read_groups
from .options import Encoding, Method, PipelineOptions, Topics
from .pipeline import Pipeline, skipping_bad_documents
from .saving import STDOUT, open_output

Pair = tuple[Segmentation, Segmentation]

_COLUMNS = {
    "pk": "Pk",
    "window_diff": "WindowDiff",
    "boundary_similarity": "Similarity",
    "f": "F1",
    "count_ratio": "Count ratio",
    "align_error": "Align error",
    "align_f": "Align F",
}


def evaluate(
    *,
    gold: Gold,
    known: Annotated[
        bool, typer.Option("--known", help="Tell the segmenter each document's number of segments.")
    ] = False,
    align: Annotated[
        bool, typer.Option("--align", help="Align the documents, and score against their labels.")
    ] = False,
    topics: Topics = None,
    format: Annotated[
        Literal["text", "json"], typer.Option("--format", "-f", help="A table, or one object.")
    ] = "text",
    options: PipelineOptions,
    method: Method = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score the cuts against right ones, beside never cutting and even spacing.

    Example: spacy-segment evaluate dev.jsonl --method wmi
    """
    align = align or topics is not None
    if align and (known or method == "ap"):
        raise ValueError("--align and --topics go with neither --known nor --method ap. Drop one.")
    settings = {"align": True, "n_topics": topics} if align else {}
    problems = Problems()
    groups = read_groups(gold, options, "wmi" if align else method, settings, encoding, problems)
    refit = align and (topics is not None or not groups[0][0].is_fitted)
    scored = (
        (number, pair)
        for number, (pipeline, docs) in enumerate(groups)
        for pair in _segment(pipeline, docs, known, refit, problems)
    )
    pairs = list(progress(scored, "Evaluating", sum(len(docs) for _, docs in groups)))
    if pairs:
        pipeline = groups[0][0]
        rows = _score(pairs, pipeline.segmenter.name, pipeline.is_fitted)
        with open_output(STDOUT) as output:
            output.write(json.dumps(rows) + "\n" if format == "json" else _table(rows, len(pairs)))
    problems.conclude()


def _segment(
    pipeline: Pipeline, docs: list[Doc], known: bool, refit: bool, problems: Problems
) -> Iterator[Pair]:
    nlp, segmenter = pipeline
    key = segmenter.spans_key
    if refit:
        with caught_warnings() as said, skipping_bad_documents(segmenter):
            segmenter.fit(pipeline.prepare(gold_example(doc, key).predicted for doc in docs))
        problems.warn(said)
    for doc in docs:
        example = gold_example(doc, key)
        count = {"n_segments": len(doc.spans[key])} if known else {}
        try:
            with caught_warnings() as said:
                example.predicted = nlp(example.predicted, component_cfg={segmenter.name: count})
            problems.warn(said, doc.user_data["id"])
            if pair := segmentations(example, key):
                yield pair
        except ValueError as error:
            problems.fail(f"{doc.user_data['id']}: {error}")


def _score(
    pairs: list[tuple[int, Pair]], name: str, is_aligned: bool
) -> dict[str, dict[str, float]]:
    systems: dict[str, Callable[[Segmentation, Segmentation], Segmentation]] = {
        name: lambda gold, found: found,
        "never cutting": lambda gold, found: _evenly(gold, 1),
        "even spacing": lambda gold, found: _evenly(gold, len(gold.masses)),
    }
    rows = {}
    for system, cut in systems.items():
        own = [(_within(group, pair[0]), _within(group, cut(*pair))) for group, pair in pairs]
        n_gold, n_found = np.sum([[len(side.masses) for side in pair] for pair in own], axis=0)
        scores = score_pairs(own) | {"count_ratio": float(n_found / n_gold)}
        shown = (key for key in _COLUMNS if is_aligned or not key.startswith("align"))
        rows[system] = {key: score for key in shown if (score := scores[key]) is not None}
    return rows


def _within(group: int, segmentation: Segmentation) -> Segmentation:
    """Topics that are the same only within a group of documents."""
    topics = [None if topic is None else f"{group} {topic}" for topic in segmentation.topics]
    return segmentation._replace(topics=topics)


def _evenly(gold: Segmentation, n_segments: int) -> Segmentation:
    edges = np.arange(n_segments + 1) * sum(gold.masses) // n_segments
    return Segmentation(np.diff(edges).tolist(), range(n_segments))


def _table(rows: dict[str, dict[str, float]], n_docs: int) -> str:
    keys = list(rows["never cutting"])
    cells = [[count_of(n_docs, "document"), *(_COLUMNS[key] for key in keys)]]
    cells += [[name, *(f"{row[key]:.3f}" for key in keys)] for name, row in rows.items()]
    legend = "Pk and WindowDiff are errors: lower is better. Even spacing is given the right count."
    return printable([*columns(cells), "", legend])

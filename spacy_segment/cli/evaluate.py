"""The `evaluate` command."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Literal

import numpy as np
import typer

from ..output.strings import columns, count_of, printable
from ..readers.corpora import gold_example
from ..scoring import Segmentation, score_pairs, segmentations
from .console import Problems, caught_warnings, progress
from .gold import Gold, Group, read_groups
from .options import CUTS, LIMITS, MODEL, Options, takes
from .pipeline import fit, is_fitted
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


@takes(*MODEL, *CUTS, *LIMITS, "method", "encoding", "topics")
def evaluate(
    options: Options,
    gold: Gold,
    known: Annotated[
        bool, typer.Option("--known", help="Tell the segmenter each document's number of segments.")
    ] = False,
    align: Annotated[
        bool, typer.Option("--align", help="Align the documents, and score against their labels.")
    ] = False,
    format: Annotated[
        Literal["text", "json"], typer.Option("--format", "-f", help="A table, or one object.")
    ] = "text",
) -> None:
    """Score the cuts against right ones, beside never cutting and even spacing.

    Example: spacy-segment evaluate dev.jsonl --method wmi
    """
    align = align or options.topics is not None
    if align and (known or options.method == "ap"):
        raise ValueError("--align and --topics go with neither --known nor --method ap. Drop one.")
    options.method = "wmi" if align else options.method
    problems = Problems()
    groups = read_groups(gold, options, problems, aligns=align)
    segmenter = groups[0].segmenter
    refit = align and (options.topics is not None or not is_fitted(segmenter))
    scored = (
        (number, pair)
        for number, group in enumerate(groups)
        for pair in _segment(group, known, refit, problems)
    )
    if pairs := list(progress(scored, "Evaluating", sum(len(group.docs) for group in groups))):
        rows = _score(pairs, segmenter.name, is_fitted(segmenter))
        with open_output(STDOUT) as output:
            output.write(json.dumps(rows) + "\n" if format == "json" else _table(rows, len(pairs)))
    problems.conclude()


def _segment(group: Group, known: bool, refit: bool, problems: Problems) -> Iterator[Pair]:
    nlp, segmenter, docs = group
    key = segmenter.spans_key
    if refit:
        fit(segmenter, group.prepare(gold_example(doc, key).predicted for doc in docs), problems)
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

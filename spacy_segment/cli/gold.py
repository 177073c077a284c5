"""The `evaluate` and `calibrate` commands."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..output.strings import count_of
from ..readers.corpora import gold_example
from ..readers.files import DEFAULT_ENCODING
from ..readers.gold import read_gold_by_language
from ..scoring import Segmentation, score_pairs, segmentations
from .console import Problems, note, progress, waiting
from .options import Encoding, Method, PipelineOptions, Topics
from .pipeline import DEFAULT_LANG, Pipeline, import_code, load_pipeline
from .saving import STDOUT, check_save_folder, open_output, save_pipeline

Gold = Annotated[
    list[Path],
    typer.Argument(
        help="The right segments: JSONL, files with ========== lines, DocBin, or folders of them.",
        metavar="GOLD",
        readable=False,
    ),
]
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
    groups = _read_groups(gold, options, "wmi" if align else method, settings, encoding, problems)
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


def calibrate(
    *,
    gold: Gold,
    save: Annotated[
        Path, typer.Option(help="Where to write the pipeline, for --model.", metavar="DIR")
    ],
    options: PipelineOptions,
    method: Method = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Learn from a few right documents how often to cut, and how segments open and close.

    Example: spacy-segment calibrate train.jsonl --save my_segmenter
    """
    check_save_folder(save)
    problems = Problems()
    groups = _read_groups(gold, options, method, {}, encoding, problems)
    languages = sorted({str(pipeline.nlp.lang) for pipeline, _ in groups})
    if len(languages) > 1:
        raise ValueError(f"The documents are in {languages}. Choose one tokenizer with --lang.")
    pipeline = groups[0][0]
    docs = [doc for _, group in groups for doc in group]
    with waiting("Calibrating"):
        pipeline.segmenter.calibrate(pipeline.prepare(progress(docs, "Reading", len(docs))))
    save_pipeline(pipeline.nlp, save)
    note(f"Calibrated on {count_of(len(docs), 'document')}. Use the result with --model {save}")
    problems.conclude()


def _read_groups(
    paths: list[Path],
    options: PipelineOptions,
    method: str | None,
    settings: dict[str, Any],
    encoding: str,
    problems: Problems,
) -> list[tuple[Pipeline, list[Doc]]]:
    """The gold Docs by language and "group". Records choose the language if no flag does."""
    import_code(options.code)
    first = load_pipeline(options, method, **settings)
    pipelines = {first.nlp.lang: first}
    is_chosen = options.lang or options.model or options.config

    def nlp_for(lang: str | None) -> Language:
        lang = first.nlp.lang if is_chosen else lang or DEFAULT_LANG
        if lang not in pipelines:
            try:
                pipelines[lang] = load_pipeline(replace(options, lang=lang), method, **settings)
            except ValueError as error:
                raise ValueError(
                    f'"lang" is {lang!r}. Mend it, or override it with --lang. {error.__cause__}'
                ) from None
        return pipelines[lang].nlp

    groups = defaultdict(list)
    docs = read_gold_by_language(nlp_for, paths, first.segmenter.spans_key, encoding, problems.fail)
    for doc in progress(docs, "Reading"):
        if len(doc):
            groups[id(doc.vocab), str(doc.user_data.get("group"))].append(doc)
    if not groups and not problems.n_errors:
        problems.fail("The input holds no documents.")
    if not groups:
        problems.conclude()
    by_vocab = {id(pipeline.nlp.vocab): pipeline for pipeline in pipelines.values()}
    return [(by_vocab[vocab], docs) for (vocab, _), docs in groups.items()]


def _segment(
    pipeline: Pipeline, docs: list[Doc], known: bool, refit: bool, problems: Problems
) -> Iterator[Pair]:
    nlp, segmenter = pipeline
    key = segmenter.spans_key
    if refit:
        segmenter.fit(pipeline.prepare(gold_example(doc, key).predicted for doc in docs))
    for doc in docs:
        example = gold_example(doc, key)
        count = {"n_segments": len(doc.spans[key])} if known else {}
        try:
            example.predicted = nlp(example.predicted, component_cfg={segmenter.name: count})
            if pair := segmentations(example, key):
                yield pair
        except ValueError as error:
            problems.fail(f"{doc.user_data['id']}: {error}")


def _score(
    pairs: list[tuple[int, Pair]], name: str, is_aligned: bool
) -> dict[str, dict[str, float]]:
    golds = [_within(group, gold) for group, (gold, _) in pairs]
    systems = {
        name: [_within(group, found) for group, (_, found) in pairs],
        "never cutting": [_within(group, _evenly(gold, 1)) for group, (gold, _) in pairs],
        "even spacing": [_within(g, _evenly(gold, len(gold.masses))) for g, (gold, _) in pairs],
    }
    rows = {}
    for system, founds in systems.items():
        scores = score_pairs(list(zip(golds, founds, strict=True)))
        scores["count_ratio"] = _count_segments(founds) / _count_segments(golds)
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


def _count_segments(segmentations: list[Segmentation]) -> int:
    return sum(len(segmentation.masses) for segmentation in segmentations)


def _table(rows: dict[str, dict[str, float]], n_docs: int) -> str:
    keys = list(rows["never cutting"])
    cells = [[count_of(n_docs, "document"), *(_COLUMNS[key] for key in keys)]]
    cells += [[name, *(f"{row[key]:.3f}" for key in keys)] for name, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    ]
    legend = "Pk and WindowDiff are errors: lower is better. Even spacing is given the right count."
    return "\n".join([*lines, "", legend, ""])

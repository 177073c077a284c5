"""The `calibrate` command."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from spacy.tokens import Doc

from ..features.units import unit_edges
from ..output.strings import columns, count_of, printable
from ..readers.files import DEFAULT_ENCODING
from .console import Problems, note, progress, waiting
from .gold import Gold, read_groups
from .options import Encoding, Method, PipelineOptions
from .pipeline import Pipeline
from .saving import STDOUT, check_save_folder, open_output, save_pipeline

if TYPE_CHECKING:
    from ..core.calibration import Report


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
    """Learn to cut like a few right documents, and show the scores before and after.

    Example: spacy-segment calibrate my_notes/ --save my_segmenter
    """
    check_save_folder(save)
    problems = Problems()
    groups = read_groups(gold, options, method, {}, encoding, problems)
    languages = sorted({str(pipeline.nlp.lang) for pipeline, _ in groups})
    if len(languages) > 1:
        raise ValueError(f"The documents are in {languages}. Choose one tokenizer with --lang.")
    pipeline = groups[0][0]
    docs = [doc for _, group in groups for doc in group]
    with waiting("Calibrating"):
        prepared = pipeline.prepare(progress(docs, "Reading", len(docs)))
        report = pipeline.segmenter.calibrate(_within_limits(prepared, pipeline, problems))
    save_pipeline(pipeline.nlp, save)
    with open_output(STDOUT) as output:
        output.write(_describe(report))
    note(f"Saved the pipeline. Use it with --model {save}")
    problems.conclude()


def _within_limits(docs: Iterable[Doc], pipeline: Pipeline, problems: Problems) -> Iterator[Doc]:
    for doc in docs:
        try:
            unit_edges(pipeline.segmenter.units, doc)
        except ValueError as error:
            problems.fail(f"{doc.user_data['id']}: {error}")
        else:
            yield doc


def _describe(report: "Report") -> str:
    rows = {"default": report.before, "calibrated": report.after}
    cells = [[count_of(report.n_documents, "document"), "WindowDiff", "F1"]]
    cells += [[name, f"{row.window_diff:.3f}", f"{row.f1:.3f}"] for name, row in rows.items()]
    method = (
        "Each document was scored as calibrated on the others."
        if report.n_documents > 1
        else "One document leaves none to hold out, so this flatters the result. Give several."
    )
    kept = ["There is no clear gain, so the pipeline keeps the default."] * report.kept_default
    return printable(
        [*columns(cells), "", "Lower WindowDiff and higher F1 are better.", method, *kept]
    )

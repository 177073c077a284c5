"""The `calibrate` command."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.tokens import Doc

from ..core.calibration import Report
from ..features.units import find_edges
from ..output.strings import columns, count_of, printable
from .console import Problems, progress, waiting
from .gold import Gold, read_groups
from .options import CUTS, LIMITS, MODEL, Options, takes
from .saving import STDOUT, open_output, saving_pipeline


@takes(*MODEL, *CUTS, *LIMITS, "method", "encoding")
def calibrate(
    options: Options,
    gold: Gold,
    save: Annotated[
        Path, typer.Option(help="Where to write the pipeline, for --model.", metavar="DIR")
    ],
) -> None:
    """Learn to cut like a few right documents, and show the scores before and after.

    Example: spacy-segment calibrate my_notes/ --save my_segmenter
    """
    problems = Problems()
    with saving_pipeline(save) as write_pipeline:
        groups = read_groups(gold, options, problems)
        main = max(groups, key=lambda group: len(group.docs))
        docs = [doc for group in groups for doc in group.docs]
        with waiting("Calibrating"):
            prepared = main.prepare(progress(docs, "Reading", len(docs)))
            report = main.segmenter.calibrate(_within_limits(prepared, main.segmenter, problems))
        write_pipeline(main.nlp)
        with open_output(STDOUT) as output:
            output.write(_describe(report))
    problems.conclude()


def _within_limits(docs: Iterable[Doc], segmenter: Any, problems: Problems) -> Iterator[Doc]:
    for doc in docs:
        try:
            find_edges(segmenter.units, doc)
        except ValueError as error:
            problems.fail(f"{doc.user_data['id']}: {error}")
        else:
            yield doc


def _describe(report: Report) -> str:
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

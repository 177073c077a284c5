"""The `align` command."""

from pathlib import Path
from typing import Annotated

import typer

from ..output.outline import topics_to_text
from .formats import SEGMENT_FORMATS, segment_writer
from .job import Job
from .options import CUTS, FILES, LIMITS, MODEL, TITLES, Options, takes
from .pipeline import is_fitted, load_segmenter

_FORMATS = (*SEGMENT_FORMATS, "table")


@takes(*FILES, *MODEL, *CUTS, *LIMITS, *TITLES, "topics", "published", formats=_FORMATS)
def align(
    options: Options,
    save: Annotated[
        Path | None,
        typer.Option(help="Keep the topics as a pipeline, for --model.", metavar="DIR"),
    ] = None,
) -> None:
    """Find the topics that documents share, and each one's place in every document.

    Example: spacy-segment align reports/ --output reports.html
    """
    if options.published and options.topics is None:
        raise ValueError("The paper's method cannot choose how many topics. Give --topics.")
    options.method = "wmi"
    with Job(options).open(save) as job:
        job.choose_main_language()
        nlp, segmenter = load_segmenter(options, aligns=True)
        job.read(nlp)
        if options.topics is not None or not is_fitted(segmenter):
            if not job.has_several:
                raise ValueError("Aligning takes at least two documents. For one, use split.")
            job.fit(segmenter)
        legend = topics_to_text(segmenter.topics) + "\n"
        job.write(segment_writer(options.format, segmenter, job.has_several, legend))

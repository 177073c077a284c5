"""The `align` command."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from ..output.outline import topics_to_text
from .formats import choose_format, segment_writer
from .job import Job
from .options import (
    EndpointUrl,
    InputOptions,
    OutputOptions,
    PipelineOptions,
    Published,
    Titles,
    Topics,
    format_flag,
)
from .pipeline import load_pipeline, titler_setting
from .split import Format as SplitFormat

Format = Literal[SplitFormat, "table"]


def align(
    *,
    source: InputOptions,
    topics: Topics = None,
    save: Annotated[
        Path | None,
        typer.Option(help="Keep the topics as a pipeline, for --model.", metavar="DIR"),
    ] = None,
    options: PipelineOptions,
    published: Published = False,
    format: Annotated[Format | None, format_flag(Format)] = None,
    titles: Titles = None,
    endpoint: EndpointUrl = None,
    target: OutputOptions,
) -> None:
    """Find the topics that documents share, and each one's place in every document.

    Example: spacy-segment align reports/ --output reports.html
    """
    chosen = choose_format(format, target.output, get_args(Format))
    if published and topics is None:
        raise ValueError("The paper's method cannot choose how many topics. Give --topics.")
    with Job(source, target, options, save=save) as job:
        settings = titler_setting(titles, endpoint) | {"n_topics": topics, "align": True}
        options = job.in_main_language(options)
        pipeline = load_pipeline(options, "wmi", published=published, **settings)
        nlp, segmenter = pipeline
        documents = job.read(nlp)
        if topics is not None or not pipeline.is_fitted:
            if not job.has_several:
                raise ValueError("Aligning takes at least two documents. For one, use split.")
            documents = job.fit(nlp, segmenter, documents)
        legend = topics_to_text(segmenter.topics) + "\n"
        job.write(nlp, documents, segment_writer(chosen, segmenter, job.has_several, legend))

"""The `split` command."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from ..output.chapters import chapter_settings
from ..readers.cuts import read_cuts
from .corrections import with_cuts
from .formats import choose_format, segment_writer
from .job import Job
from .options import (
    EndpointUrl,
    InputOptions,
    Method,
    OutputOptions,
    PipelineOptions,
    Published,
    Titles,
    format_flag,
)
from .pipeline import load_pipeline, titler_setting

Format = Literal["text", "json", "csv", "markdown", "html", "chapters", "podcast", "docbin"]


def split(
    *,
    source: InputOptions,
    cuts: Annotated[
        Path | None,
        typer.Option(
            help="Take the cuts and titles from an edited json, markdown or chapters output.",
            metavar="FILE",
        ),
    ] = None,
    options: PipelineOptions,
    method: Method = None,
    published: Published = False,
    format: Annotated[Format | None, format_flag(Format)] = None,
    titles: Titles = None,
    endpoint: EndpointUrl = None,
    target: OutputOptions,
) -> None:
    """Cut each document where its topic changes.

    Example: spacy-segment split talk.srt --format chapters
    """
    chosen = choose_format(format, target.output, get_args(Format))
    with Job(source, target, options, reads=[cuts]) as job:
        titler = titler_setting(titles, endpoint)
        nlp, segmenter = pipeline = load_pipeline(options, method, published=published, **titler)
        pipeline.segment_alone()
        edited = None if cuts is None else read_cuts(cuts)
        documents = job.read(nlp, edited.language if edited else None)
        writer = segment_writer(chosen, segmenter, job.has_several)
        if edited is not None:
            writer = with_cuts(writer, edited, segmenter)
        elif chosen in ("chapters", "podcast") and not published:
            writer = writer._replace(
                configure=lambda doc: {segmenter.name: chapter_settings(doc, segmenter)}
            )
        job.write(nlp, documents, writer)

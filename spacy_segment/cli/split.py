"""The `split` command."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.tokens import Doc

from ..describe.editing import set_levels
from ..describe.titles import apply_titler
from ..output.chapters import chapter_settings
from ..readers.cuts import CutsFile, read_cuts
from .formats import SEGMENT_FORMATS, Writer, segment_writer
from .job import Job
from .options import CUTS, FILES, LIMITS, MODEL, TITLES, Options, takes
from .pipeline import load_segmenter


@takes(*FILES, *MODEL, *CUTS, *LIMITS, *TITLES, "method", "published", formats=SEGMENT_FORMATS)
def split(
    options: Options,
    cuts: Annotated[
        Path | None,
        typer.Option(
            help="Take the cuts and titles from an edited json, markdown or chapters output.",
            metavar="FILE",
        ),
    ] = None,
) -> None:
    """Cut each document where its topic changes.

    Example: spacy-segment split talk.srt --format chapters
    """
    with Job(options, cuts).open() as job:
        nlp, segmenter = load_segmenter(options)
        edited = None if cuts is None else read_cuts(cuts)
        job.read(nlp, edited.language if edited else None)
        writer = segment_writer(options.format, segmenter, job.has_several)
        if edited is not None:
            writer = _with_cuts(writer, edited, segmenter)
        elif options.format in ("chapters", "podcast") and not options.published:
            writer = writer._replace(
                configure=lambda doc: {segmenter.name: chapter_settings(doc, segmenter)}
            )
        job.write(writer)


def _with_cuts(writer: Writer, cuts: CutsFile, segmenter: Any) -> Writer:
    """The segmenter still runs: if sentences share a chapter's listed second, its cut decides."""
    if segmenter.levels > 1:
        warnings.warn(
            "--cuts gives the levels that its file has, so --levels is unused.", stacklevel=2
        )
    # Or a language model would title segments that are about to be replaced.
    titler, segmenter.titler, key = segmenter.titler, None, segmenter.spans_key

    def finish(doc: Doc) -> Any:
        set_levels(doc, cuts.place_levels(doc, key), key)
        apply_titler(titler, doc, key)
        return writer.finish(doc)

    return writer._replace(finish=finish)

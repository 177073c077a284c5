"""Writing Docs with the cuts and titles of --cuts, in place of the segmenter's."""

import warnings
from functools import partial
from typing import Any

from spacy.tokens import Doc

from ..describe.editing import set_levels
from ..describe.titles import Titler, apply_titler
from ..readers.cuts import CutsFile
from .formats import Finish, Writer


def with_cuts(writer: Writer, cuts: CutsFile, segmenter: Any) -> Writer:
    """The segmenter still runs: its cuts choose among the sentences of a chapter's second."""
    if segmenter.levels > 1:
        warnings.warn(
            "--cuts gives the levels that its file has, so --levels is unused.", stacklevel=2
        )
    # Or a language model would title segments that are about to be replaced.
    titler, segmenter.titler = segmenter.titler, None
    finish = partial(_correct, cuts, segmenter.spans_key, titler, writer.finish)
    return writer._replace(finish=finish)


def _correct(
    cuts: CutsFile, spans_key: str, titler: Titler | None, finish: Finish, doc: Doc
) -> Any:
    set_levels(doc, cuts.place_levels(doc, spans_key), spans_key)
    apply_titler(titler, doc, spans_key)
    return finish(doc)

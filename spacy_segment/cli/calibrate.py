"""The `calibrate` command."""

from pathlib import Path
from typing import Annotated

import typer

from ..output.strings import count_of
from ..readers.files import DEFAULT_ENCODING
from .console import Problems, note, progress, waiting
from .gold import Gold, read_groups
from .options import Encoding, Method, PipelineOptions
from .saving import check_save_folder, save_pipeline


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
    groups = read_groups(gold, options, method, {}, encoding, problems)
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

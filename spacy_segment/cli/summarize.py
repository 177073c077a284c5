"""The `summarize` command."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Annotated, Literal, get_args

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_segments
from ..describe.generation import write_summaries
from ..describe.summaries import summarize as choose_sentences
from ..output.prose import sentence_text
from ..output.summaries import Entry, summary_to_json, summary_to_markdown, summary_to_text
from .formats import choose_format, lines
from .job import Job
from .options import CutOptions, InputOptions, OutputOptions, PipelineOptions, Titles, format_flag
from .pipeline import load_pipeline, titler_setting

Format = Literal["text", "json", "markdown"]
_WRITERS = {"text": summary_to_text, "json": summary_to_json, "markdown": summary_to_markdown}


def summarize(
    *,
    source: InputOptions,
    max_sentences: Annotated[
        int | None, typer.Option(help="The most sentences in a summary.", min=1, metavar="N")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(help="The most spaCy tokens in a summary.", min=1, metavar="N")
    ] = None,
    generate: Annotated[
        bool, typer.Option("--generate", help="Let the model of --titles write the sentences.")
    ] = False,
    options: CutOptions,
    format: Annotated[Format | None, format_flag(Format)] = None,
    titles: Titles = None,
    target: OutputOptions,
) -> None:
    """Give each segment's title, with the sentence that best stands for it.

    Example: spacy-segment summarize paper.pdf --max-sentences 8
    """
    if generate and titles is None:
        raise ValueError("--generate needs a language model, as in --titles google/flan-t5-base.")
    chosen = choose_format(format, target.output, get_args(Format))
    with Job(source, target, options) as job:
        pipeline = load_pipeline(PipelineOptions(**vars(options)), None, **titler_setting(titles))
        pipeline.segment_alone()
        documents = job.read(pipeline.nlp)
        write = partial(_WRITERS[chosen], titled=job.has_several)
        model = titles if generate else None
        key = pipeline.segmenter.spans_key
        finish = _Summarizer(pipeline.nlp, key, max_sentences, max_tokens, model, write)
        job.write(pipeline.nlp, documents, lines(finish, "" if chosen == "json" else "\n"))


@dataclass(frozen=True)
class _Summarizer:
    nlp: Language
    spans_key: str
    max_sentences: int | None
    max_tokens: int | None
    model: str | None
    write: Callable[[Doc, list[Entry]], str]

    def __call__(self, doc: Doc) -> str:
        sentences = choose_sentences(
            doc,
            spans_key=self.spans_key,
            max_sentences=self.max_sentences,
            max_tokens=self.max_tokens,
        )
        if not sentences and self.max_tokens:
            warnings.warn("No sentence fits in the summary. Raise --max-tokens.", stacklevel=2)
        entries = []
        for segment in get_segments(doc, self.spans_key):
            if own := [
                sentence_text(s) for s in sentences if segment.start <= s.start < segment.end
            ]:
                entries.append(Entry(segment, " ".join(own)))
        return self.write(doc, self._rewrite(entries, self.model) if self.model else entries)

    def _rewrite(self, entries: list[Entry], model: str) -> list[Entry]:
        """The model's sentences, except those that would overrun the budget."""
        texts = write_summaries([entry.segment for entry in entries], model)
        room = (self.max_tokens or inf) - sum(len(self.nlp.make_doc(e.summary)) for e in entries)
        rewritten = []
        for entry, text in zip(entries, texts, strict=True):
            growth = len(self.nlp.make_doc(text)) - len(self.nlp.make_doc(entry.summary))
            rewritten.append(entry._replace(summary=text) if growth <= room else entry)
            room -= growth if growth <= room else 0
        return rewritten

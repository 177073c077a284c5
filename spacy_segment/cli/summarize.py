"""The `summarize` command."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Annotated, Literal, get_args

import typer
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import get_segments
from ..describe.endpoint import Endpoint
from ..describe.generation import Model, write_summaries
from ..describe.minutes import is_transcript, list_items
from ..describe.summaries import summarize as choose_sentences
from ..output.summaries import (
    Remark,
    Summary,
    summary_to_json,
    summary_to_markdown,
    summary_to_text,
)
from .formats import choose_format, lines
from .job import Job
from .options import (
    CutOptions,
    EndpointUrl,
    InputOptions,
    OutputOptions,
    PipelineOptions,
    Titles,
    format_flag,
)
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
    endpoint: EndpointUrl = None,
    target: OutputOptions,
) -> None:
    """Give each segment's title, with its best sentences. A transcript gets minutes.

    Example: spacy-segment summarize paper.pdf --max-sentences 8
    """
    if generate and titles is None:
        raise ValueError("--generate needs a language model, as in --titles google/flan-t5-base.")
    chosen = choose_format(format, target.output, get_args(Format))
    with Job(source, target, options) as job:
        titler = titler_setting(titles, endpoint)
        pipeline = load_pipeline(PipelineOptions(**vars(options)), None, **titler)
        pipeline.segment_alone()
        documents = job.read(pipeline.nlp)
        write = partial(_WRITERS[chosen], titled=job.has_several)
        model = Endpoint(endpoint, titles) if endpoint and titles else titles
        key = pipeline.segmenter.spans_key
        finish = _Summarizer(pipeline.nlp, key, max_sentences, max_tokens, model, generate, write)
        job.write(pipeline.nlp, documents, lines(finish, "" if chosen == "json" else "\n"))


@dataclass(frozen=True)
class _Summarizer:
    nlp: Language
    spans_key: str
    max_sentences: int | None
    max_tokens: int | None
    model: Model | None
    generates: bool
    write: Callable[[Summary], str]

    def __call__(self, doc: Doc) -> str:
        sentences = choose_sentences(
            doc,
            spans_key=self.spans_key,
            max_sentences=self.max_sentences,
            max_tokens=self.max_tokens,
        )
        if not sentences and self.max_tokens:
            warnings.warn("No sentence fits in the summary. Raise --max-tokens.", stacklevel=2)
        segments, parts = get_segments(doc, self.spans_key), []
        lists: dict[str, list[Remark]] = {}
        for segment in segments:
            if own := [s for s in sentences if segment.start <= s.start < segment.end]:
                parts.append((segment, list(map(Remark.quoting, own))))
        if self.model and self.generates:
            self._rewrite(parts, self.model)
        if self.model and is_transcript(doc):
            lists = {"decisions": [], "tasks": []}
            for kind, text, source in list_items(segments, self.model):
                lists[f"{kind}s"].append(Remark(text, source))
        return self.write(Summary(doc, parts, lists))

    def _rewrite(self, parts: list[tuple[Span, list[Remark]]], model: Model) -> None:
        """Put in the model's sentences, except those that would overrun the budget."""
        texts = write_summaries([segment for segment, _ in parts], model)
        sizes = [sum(len(self.nlp.make_doc(r.text)) for r in remarks) for _, remarks in parts]
        room = (self.max_tokens or inf) - sum(sizes)
        for (_, remarks), text, size in zip(parts, texts, sizes, strict=True):
            if (growth := len(self.nlp.make_doc(text)) - size) <= room:
                remarks[:], room = [Remark(text)], room - growth

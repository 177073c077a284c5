"""The `summarize` command."""

import warnings
from math import inf
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations import get_segments
from ..describe.endpoint import Endpoint
from ..describe.generation import Model, generate_summaries
from ..describe.minutes import is_transcript, list_items
from ..describe.summaries import summarize as choose_sentences
from ..output.summaries import WRITERS, Remark, Summary
from .formats import lines
from .job import Job
from .options import CUTS, FILES, MODEL, TITLES, Options, takes
from .pipeline import load_segmenter

Parts = list[tuple[Span, list[Remark]]]


@takes(*FILES, *MODEL, *CUTS, *TITLES, formats=list(WRITERS))
def summarize(
    options: Options,
    max_sentences: Annotated[
        int | None, typer.Option(help="The most sentences in a summary.", min=1, metavar="N")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(help="The most spaCy tokens in a summary.", min=1, metavar="N")
    ] = None,
    generate: Annotated[
        bool, typer.Option("--generate", help="Let the model of --titles write the sentences.")
    ] = False,
) -> None:
    """Give each segment's title, with its best sentences. A transcript gets minutes.

    Example: spacy-segment summarize paper.pdf --max-sentences 8
    """
    titles, endpoint = options.titles, options.endpoint
    if generate and titles is None:
        raise ValueError("--generate needs a language model, as in --titles google/flan-t5-base.")
    model = Endpoint(endpoint, titles) if endpoint and titles else titles
    with Job(options).open() as job:
        nlp, segmenter = load_segmenter(options)
        job.read(nlp)
        key, titled = segmenter.spans_key, job.has_several

        def finish(doc: Doc) -> str:
            segments = get_segments(doc, key)
            sentences = choose_sentences(
                doc, spans_key=key, max_sentences=max_sentences, max_tokens=max_tokens
            )
            if not sentences and max_tokens:
                warnings.warn("No sentence fits in the summary. Raise --max-tokens.", stacklevel=2)
            parts = [
                (segment, list(map(Remark.quoting, own)))
                for segment in segments
                if (own := [s for s in sentences if segment.start <= s.start < segment.end])
            ]
            if model and generate:
                _rewrite(parts, model, nlp, max_tokens or inf)
            lists = _list_items(segments, model) if model and is_transcript(doc) else {}
            return WRITERS[options.format](Summary(doc, parts, lists), titled)

        job.write(lines(finish, "" if options.format == "json" else "\n"))


def _rewrite(parts: Parts, model: Model, nlp: Language, max_tokens: float) -> None:
    """Put in the model's sentences, except those that would overrun the budget."""
    texts = generate_summaries([segment for segment, _ in parts], model)
    sizes = [sum(len(nlp.make_doc(r.text)) for r in remarks) for _, remarks in parts]
    room = max_tokens - sum(sizes)
    for (_, remarks), text, size in zip(parts, texts, sizes, strict=True):
        if text and (growth := len(nlp.make_doc(text)) - size) <= room:
            remarks[:], room = [Remark(text)], room - growth


def _list_items(segments: list[Span], model: Model) -> dict[str, list[Remark]]:
    lists: dict[str, list[Remark]] = {"decisions": [], "tasks": []}
    for kind, text, source in list_items(segments, model):
        lists[f"{kind}s"].append(Remark(text, source))
    return lists

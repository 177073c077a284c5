"""The `split` and `align` commands."""

import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Annotated, Any

import typer
from spacy.tokens import Doc
from tqdm import tqdm

from ..output import writers
from ..readers.documents import SUFFIXES, Document, Reader
from ..readers.files import STDIN, suffix_of
from .console import Failures, note, open_output, progress, waiting
from .options import InputOptions, Method, OutputOptions, PipelineOptions, Topics
from .pipeline import Pipeline, check_save_folder, load_pipeline
from .workers import Finish, process

# Topics are fitted on this many documents at most, whose texts wait in memory meanwhile.
FITTED_DOCUMENTS = 20_000
_FORMATS = {".json": "json", ".jsonl": "json", ".md": "markdown", ".html": "html", ".htm": "html"}


def split(
    *,
    source: InputOptions,
    options: PipelineOptions,
    method: Method = None,
    target: OutputOptions,
) -> None:
    """Cut each document where its topic changes.

    Example: spacy-segment split talk.srt --format chapters
    """
    job = _Job(source, target, options.code)
    with open_output(target.output) as output:
        pipeline = load_pipeline(options, method)
        pipeline.segment_alone()
        job.write(pipeline, job.read(pipeline), output)
    job.failures.exit_if_any()


def align(
    *,
    source: InputOptions,
    topics: Topics = None,
    save: Annotated[
        Path | None,
        typer.Option(help="Keep the topics as a pipeline, for --model.", metavar="DIR"),
    ] = None,
    options: PipelineOptions,
    target: OutputOptions,
) -> None:
    """Find the topics that documents share, and each one's place in every document.

    Example: spacy-segment align reports/ --output reports.html
    """
    job = _Job(source, target, options.code)
    if save is not None:
        check_save_folder(save)
    with open_output(target.output) as output:
        pipeline = load_pipeline(options, "wmi", n_topics=topics, align=True)
        documents = job.read(pipeline)
        if topics is not None or not pipeline.is_fitted:
            sample = list(islice(documents, FITTED_DOCUMENTS))
            if len(sample) == 1:
                job.failures("Aligning takes at least two documents. For one, use split.")
                job.failures.exit_if_any()
            _fit(pipeline, sample)
            documents = chain(sample, documents)
        if save is not None:
            pipeline.save(save)
            note(f"Saved the topics. Use them with --model {save}")
        if job.format == "text":
            output.write(writers.topics_to_text(pipeline.segmenter.topics) + "\n")
        job.write(pipeline, documents, output)
    job.failures.exit_if_any()


def _fit(pipeline: Pipeline, sample: list[Document]) -> None:
    nlp, segmenter = pipeline
    if len(sample) == FITTED_DOCUMENTS:
        note(f"Fitting the topics on the first {FITTED_DOCUMENTS:,} documents.")
    with waiting("Fitting the topics"):
        docs = (document.to_doc(nlp) for document in progress(sample, "Reading", len(sample)))
        segmenter.fit(pipeline.prepare(docs))


class _Job:
    """The way from a command's files to its output."""

    def __init__(self, source: InputOptions, target: OutputOptions, code: Path | None) -> None:
        if not source.paths and sys.stdin.isatty():
            raise typer.BadParameter("name files or folders, or pipe text in.", param_hint="PATH")
        self.failures = Failures()
        self.reader = Reader(
            source.input_format, source.encoding, source.text_field, source.id_field, self.failures
        )
        self.paths = self.reader.find(source.paths or STDIN)
        self.format: str = target.format or "text"
        if target.output is not None:
            self.format = target.format or _FORMATS.get(target.output.suffix.lower(), "text")
            if target.output.resolve() in map(Path.resolve, set(self.paths) - {STDIN}):
                raise ValueError(f"--output {target.output} is also an input. Write elsewhere.")
        self.n_process, self.code = target.n_process, code

    def read(self, pipeline: Pipeline) -> Iterator[Document]:
        """The documents. If there are none, the command ends, and --output stays as it was."""
        documents = self.reader.read(pipeline.nlp, self.paths)
        first = list(islice(documents, 1))
        if not first and not self.failures.count:
            self.failures("The input holds no documents.")
        if not first:
            self.failures.exit_if_any()
        return chain(first, documents)

    def write(self, pipeline: Pipeline, documents: Iterator[Document], output: IO[str]) -> None:
        first = list(islice(documents, 2))
        finish = self._finisher(pipeline.segmenter.spans_key, titled=len(first) > 1)
        results = process(pipeline.nlp, chain(first, documents), finish, self.n_process, self.code)
        results = self._successes(progress(results, "Segmenting", self._count_documents()))
        if self.format == "html":
            output.write(_page(pipeline, results))
            return
        for i, text in enumerate(results):
            with tqdm.external_write_mode(file=output):
                output.write(text if i == 0 or self.format == "json" else "\n" + text)

    def _finisher(self, spans_key: str, titled: bool) -> Finish:
        finishers: dict[str, Finish] = {
            "text": partial(writers.to_text, spans_key=spans_key),
            "json": partial(writers.to_json, spans_key=spans_key),
            "markdown": partial(writers.to_markdown, spans_key=spans_key, titled=titled),
            "chapters": partial(writers.to_chapters, spans_key=spans_key, titled=titled),
            "html": _keep if self.n_process == 1 else _to_bytes,
        }
        return finishers[self.format]

    def _successes(self, results: Iterable[Any]) -> Iterator[Any]:
        any_succeeded = False
        for result in results:
            if isinstance(result, ValueError):
                self.failures(result)
            else:
                any_succeeded = True
                yield result
        if not any_succeeded:
            self.failures.exit_if_any()

    def _count_documents(self) -> int | None:
        kinds = {self.reader.input_format or SUFFIXES.get(suffix_of(path)) for path in self.paths}
        return None if kinds & {"jsonl", "docbin"} or STDIN in self.paths else len(self.paths)


def _keep(doc: Doc) -> Doc:
    return doc


def _to_bytes(doc: Doc) -> bytes:
    return doc.to_bytes(exclude=["tensor"])


def _page(pipeline: Pipeline, results: Iterable[Doc | bytes]) -> str:
    from ..output.pages import render

    vocab = pipeline.nlp.vocab
    docs = [Doc(vocab).from_bytes(doc) if isinstance(doc, bytes) else doc for doc in results]
    titles = [str(doc.user_data["id"]) for doc in docs]
    return render(docs, segmenter=pipeline.segmenter, titles=titles, jupyter=False)

"""The way from a command's files, through a pipeline, to its output."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import typer
from spacy.language import Language
from tqdm import tqdm

from ..languages import DEFAULT_LANG, Tokenizers, identify_language, language_name, other_language
from ..readers.documents import Document, Reader
from ..readers.files import STDIN
from ..readers.registry import format_of, formats
from .console import Problems, caught_warnings, note, progress, waiting
from .formats import Writer
from .options import InputOptions, ModelOptions, OutputOptions
from .pipeline import components_from, import_code, sets_language, skipping_bad_documents
from .saving import STDOUT, check_not_an_input, file_identity, open_output, saving_pipeline
from .workers import Input, Outcome, Task, process

Options = TypeVar("Options", bound=ModelOptions)

# A component is fitted on this many documents at most, whose texts wait in memory meanwhile.
FITTED_DOCUMENTS = 20_000


class Job:
    """A context that holds the output open, and ends with status 1 if a document failed."""

    def __init__(
        self,
        source: InputOptions,
        target: OutputOptions,
        options: ModelOptions,
        reads: Iterable[Path | None] = (),
        save: Path | None = None,
    ) -> None:
        """`reads` are the command's other files, which the output must not replace either.

        With `save`, `write` keeps its pipeline in that folder once the output is whole.
        """
        if not source.paths and sys.stdin.isatty():
            raise typer.BadParameter("name files or folders, or pipe text in.", param_hint="PATH")
        import_code(options.code)  # it may register input formats
        self.problems = Problems()
        settings = source.input_format, source.encoding, source.text_field, source.id_field
        self.reader = Reader(*settings, self.problems.fail, self.problems.skip)
        self.target, self.save = target.output or STDOUT, save
        others = list(filter(None, [options.config, options.code, *reads]))
        self.paths = self._find(source.paths or [STDIN], others)
        model = Path(options.model).rglob("*") if options.model else ()
        check_not_an_input(self.target, chain(self.paths, others, model))
        self.n_process, self.code = target.n_process, options.code
        self.has_several = False
        self._is_language_set = self._has_one_language = sets_language(options)
        self._tokenizers = Tokenizers()
        self._inputs: Iterator[Input] = chain.from_iterable(map(self._read_file, self.paths))

    def __enter__(self) -> "Job":
        with ExitStack() as stack:
            self._save_pipeline = stack.enter_context(saving_pipeline(self.save))
            self._output = stack.enter_context(open_output(self.target))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)
        if error[0] is None:
            self.problems.conclude()

    def in_main_language(self, options: Options) -> Options:
        """The options for a pipeline that reads every document in the language of most."""
        if self._is_language_set:
            return options
        sample = list(progress(islice(self._inputs, FITTED_DOCUMENTS), "Opening"))
        self._inputs, self._has_one_language = chain(sample, self._inputs), True
        counts = Counter(lang for _, lang in sample if lang)
        return replace(options, lang=max(counts, key=counts.__getitem__, default=DEFAULT_LANG))

    def read(
        self, nlp: Language, stated_language: Callable[[str], str | None] | None = None
    ) -> Iterator[Input]:
        """The documents. If there are none, the command ends, and --output stays as it was."""
        self._tokenizers[str(nlp.lang)] = nlp
        first = list(islice(self._inputs, 2))
        if not first:
            self.problems.conclude(is_empty=True)
        self.has_several = len(first) > 1
        return (
            Input(document, self._choose_language(nlp, document, found, stated_language))
            for document, found in chain(first, self._inputs)
        )

    def fit(
        self, nlp: Language, component: Any, documents: Iterator[Input], **arguments: Any
    ) -> Iterator[Input]:
        """Fit on the first documents, and give all back."""
        sample = list(islice(documents, FITTED_DOCUMENTS))
        if len(sample) == FITTED_DOCUMENTS:
            note(f"Fitting on the first {FITTED_DOCUMENTS:,} documents.")
        task = Task(nlp, self._tokenizers, lambda doc: doc, components_from(nlp, component.name))
        outcomes = progress(process(task, sample), "Reading", len(sample))
        with waiting("Fitting"), caught_warnings() as said, skipping_bad_documents(component):
            docs = (outcome.result for outcome in outcomes if outcome.error is None)
            component.fit(docs, **arguments)
        self.problems.warn(said)
        return chain(sample, documents)

    def write(self, nlp: Language, documents: Iterator[Input], writer: Writer) -> None:
        self._save_pipeline(nlp)
        task = Task(nlp, self._tokenizers, writer.finish, configure=writer.configure)
        outcomes = process(task, documents, self.n_process, self.code)
        self._stack.enter_context(closing(outcomes))
        results = self._successes(progress(outcomes, "Working", self._count_documents()))
        # Without this mark Excel misreads UTF-8. Programs that read a pipe do not expect it.
        mark = "\ufeff" if writer.is_csv and self._starts_a_file() else ""
        for part in writer.join(results):
            if isinstance(part, bytes):
                self._output.buffer.write(part)
            else:
                with tqdm.external_write_mode(file=self._output):
                    self._output.write(mark + part)
                mark = ""

    def _choose_language(
        self, nlp: Language, document: Document, found: str | None, stated: Callable | None
    ) -> str:
        own = str(nlp.lang)
        if not self._has_one_language:
            found = (stated and stated(str(document.id))) or found
            # Made now, so that a warning about the tokenizer is not a worker's or a document's.
            return str(self._tokenizers[found or own].lang)
        if self._is_language_set:
            found = other_language(str(document.content), own)
        if found not in (None, own):
            heading = f"Read as {language_name(own)}, but written in {language_name(found)}"
            self.problems.list_under(heading, document.id)
        return own

    def _find(self, named: list[Path], others: list[Path]) -> list[Path]:
        """A folder's documents do not include the command's own files."""
        own = set(map(file_identity, others))
        if self.target == STDOUT and self._starts_a_file():
            own.add(file_identity(sys.stdout))  # as in `split folder > folder/out.txt`
        wanted, own = set(named), own - {None}
        return [p for p in self.reader.find(named) if p in wanted or file_identity(p) not in own]

    def _starts_a_file(self) -> bool:
        if self.target != STDOUT:
            return True
        return bool(file_identity(sys.stdout)) and not os.fstat(sys.stdout.fileno()).st_size

    def _read_file(self, path: Path) -> Iterator[Input]:
        documents = self.reader.documents([path])
        while True:
            with caught_warnings() as said:
                document = next(documents, None)
            self.problems.warn(said, path)
            if document is None:
                return
            lang = None if self._is_language_set else identify_language(str(document.content))
            yield Input(document, lang)

    def _successes(self, outcomes: Iterable[Outcome]) -> Iterator[Any]:
        any_succeeded = False
        for outcome in outcomes:
            self.problems.warn(outcome.warnings, str(outcome.id))
            if outcome.error is not None:
                self.problems.fail(f"{outcome.id}: {outcome.error}")
            else:
                any_succeeded = True
                yield outcome.result
        if not any_succeeded:
            self.problems.conclude()

    def _count_documents(self) -> int | None:
        names = {self.reader.input_format or format_of(path) for path in self.paths}
        is_unknown = STDIN in self.paths or any(formats.get(n).is_collection for n in names if n)
        return None if is_unknown else len(self.paths)

"""The way from a command's files, through a pipeline, to its output."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import typer
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..readers.documents import Document, Reader
from ..readers.files import STDIN
from ..readers.registry import format_of, formats
from .console import Problems, caught_warnings, note, progress, waiting
from .formats import Writer
from .options import InputOptions, ModelOptions, OutputOptions
from .pipeline import components_from, import_code, skipping_bad_documents
from .saving import STDOUT, check_not_an_input, file_identity, open_output
from .workers import Outcome, Task, process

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
    ) -> None:
        """`reads` are the command's other files, which the output must not replace either."""
        if not source.paths and sys.stdin.isatty():
            raise typer.BadParameter("name files or folders, or pipe text in.", param_hint="PATH")
        import_code(options.code)  # it may register input formats
        self.problems = Problems()
        self.reader = Reader(
            source.input_format,
            source.encoding,
            source.text_field,
            source.id_field,
            self.problems.fail,
        )
        self.target = target.output or STDOUT
        others = list(filter(None, [options.config, options.code, *reads]))
        self.paths = self._find(source.paths or [STDIN], others)
        model = Path(options.model).rglob("*") if options.model else ()
        check_not_an_input(self.target, chain(self.paths, others, model))
        self.n_process, self.code = target.n_process, options.code
        self.has_several = False

    def __enter__(self) -> "Job":
        self._stack = ExitStack()
        self._output = self._stack.enter_context(open_output(self.target))
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)
        if error[0] is None:
            self.problems.conclude()

    def read(self, nlp: Language) -> Iterator[Document]:
        """The documents. If there are none, the command ends, and --output stays as it was."""
        documents = (document for path in self.paths for document in self._read_file(nlp, path))
        first = list(islice(documents, 2))
        if not first:
            if not self.problems.n_errors:
                self.problems.fail("The input holds no documents.")
            self.problems.conclude()
        self.has_several = len(first) > 1
        return chain(first, documents)

    def fit(
        self, nlp: Language, component: Any, documents: Iterator[Document], **arguments: Any
    ) -> Iterator[Document]:
        """Fit on the first documents, and give all back."""
        sample = list(islice(documents, FITTED_DOCUMENTS))
        if len(sample) == FITTED_DOCUMENTS:
            note(f"Fitting on the first {FITTED_DOCUMENTS:,} documents.")
        task = Task(nlp, _keep, components_from(nlp, component.name))
        outcomes = progress(process(task, sample), "Reading", len(sample))
        with (
            waiting("Fitting"),
            caught_warnings() as said,
            skipping_bad_documents(component),
        ):
            docs = (outcome.result for outcome in outcomes if outcome.error is None)
            component.fit(docs, **arguments)
        self.problems.warn(said)
        return chain(sample, documents)

    def write(self, nlp: Language, documents: Iterator[Document], writer: Writer) -> None:
        outcomes = process(Task(nlp, writer.finish), documents, self.n_process, self.code)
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

    def _read_file(self, nlp: Language, path: Path) -> Iterator[Document]:
        documents = self.reader.read(nlp, [path])
        while True:
            with caught_warnings() as said:
                document = next(documents, None)
            self.problems.warn(said, path)
            if document is None:
                return
            yield document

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


def _keep(doc: Doc) -> Doc:
    return doc

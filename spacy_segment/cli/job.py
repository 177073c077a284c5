"""The way from a command's files, through a pipeline, to its output."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import typer
from spacy.language import Language
from tqdm import tqdm

from ..languages import DEFAULT_LANG, Tokenizers, identify_language, language_name, other_language
from ..readers.documents import Reader
from ..readers.files import STDIN
from ..readers.registry import format_of, formats
from .console import Problems, caught_warnings, note, progress
from .formats import Writer
from .options import Options
from .pipeline import components_from, fit, import_code, sets_language
from .saving import STDOUT, check_not_an_input, file_identity, open_output, saving_pipeline
from .workers import Input, Outcome, Task, process

# A component is fitted on this many documents at most, whose texts wait in memory meanwhile.
FITTED_DOCUMENTS = 20_000


class Job:
    """Inside `with job.open()`, a command calls `read`, perhaps `fit`, and then `write`."""

    def __init__(self, options: Options, *reads: Path | None) -> None:
        """`reads` are the command's other files, which the output must not replace either."""
        if not options.paths and sys.stdin.isatty():
            raise typer.BadParameter("name files or folders, or pipe text in.", param_hint="PATH")
        import_code(options.code)  # it may register input formats
        self.options, self.problems, self._target = options, Problems(), options.output or STDOUT
        settings = options.input_format, options.encoding, options.text_field, options.id_field
        self._reader = Reader(*settings, self.problems.fail, self.problems.skip)
        others = list(filter(None, [options.config, options.code, *reads]))
        self._paths = self._find(options.paths or [STDIN], others)
        model = Path(options.model).rglob("*") if options.model else ()
        check_not_an_input(self._target, chain(self._paths, others, model))
        self._is_language_set = sets_language(options)
        self._tokenizers = Tokenizers()
        self._inputs: Iterator[Input] = chain.from_iterable(map(self._read_file, self._paths))

    @contextmanager
    def open(self, save: Path | None = None) -> Iterator["Job"]:
        """Hold the output open, and end with status 1 if a document failed.

        With `save`, the pipeline is kept in that folder once the output is whole.
        """
        with saving_pipeline(save) as self._save, open_output(self._target) as self._output:
            yield self
        self.problems.conclude()

    def choose_main_language(self) -> None:
        """Unless the flags set a language, set that of most documents."""
        if not self._is_language_set:
            sample = self._peek(FITTED_DOCUMENTS, "Opening")
            counts = Counter(lang for _, lang in sample if lang)
            self.options.lang = max(counts, key=counts.__getitem__, default=DEFAULT_LANG)

    def read(self, nlp: Language, lang_of: Callable[[Any], str | None] | None = None) -> None:
        """If there are no documents, the command ends, and --output stays as it was.

        `lang_of` may know a document's language by its id.
        """
        self._nlp = self._tokenizers[str(nlp.lang)] = nlp
        if not (first := self._peek(2)):
            self.problems.conclude(is_empty=True)
        self.has_several = len(first) > 1
        self._inputs = (self._in_language(one, lang_of) for one in self._inputs)

    def fit(self, component: Any, **arguments: Any) -> None:
        sample = self._peek(FITTED_DOCUMENTS)
        if len(sample) == FITTED_DOCUMENTS:
            note(f"Fitting on the first {FITTED_DOCUMENTS:,} documents.")
        later = components_from(self._nlp, component.name)
        task = Task(self._nlp, self._tokenizers, lambda doc: doc, later)
        outcomes = progress(process(task, sample), "Reading", len(sample))
        docs = (outcome.result for outcome in outcomes if outcome.error is None)
        fit(component, docs, self.problems, **arguments)

    def write(self, writer: Writer) -> None:
        self._save(self._nlp)
        task = Task(self._nlp, self._tokenizers, writer.finish, configure=writer.configure)
        outcomes = process(task, self._inputs, self.options.n_process, self.options.code)
        results = self._successes(progress(outcomes, "Working", self._count_documents()))
        # Without this mark Excel misreads UTF-8. Programs that read a pipe do not expect it.
        mark = "\ufeff" if writer.is_csv and self._starts_a_file() else ""
        with closing(outcomes):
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
        if self._target == STDOUT and self._starts_a_file():
            own.add(file_identity(sys.stdout))  # as in `split folder > folder/out.txt`
        wanted, own = set(named), own - {None}
        return [p for p in self._reader.find(named) if p in wanted or file_identity(p) not in own]

    def _starts_a_file(self) -> bool:
        if self._target != STDOUT:
            return True
        return bool(file_identity(sys.stdout)) and not os.fstat(sys.stdout.fileno()).st_size

    def _read_file(self, path: Path) -> Iterator[Input]:
        documents = self._reader.documents([path])
        while True:
            with caught_warnings() as said:
                document = next(documents, None)
            self.problems.warn(said, path)
            if document is None:
                return
            lang = None if self._is_language_set else identify_language(str(document.content))
            yield Input(document, lang)

    def _peek(self, count: int, what: str | None = None) -> list[Input]:
        first = islice(self._inputs, count)
        sample = list(progress(first, what) if what else first)
        self._inputs = chain(sample, self._inputs)
        return sample

    def _in_language(self, one: Input, lang_of: Callable | None) -> Input:
        """With the language in which it will be read, in place of that in which it is written."""
        (document, found), own = one, str(self._nlp.lang)
        if self._is_language_set:
            found = other_language(str(document.content), own)
        elif self.options.lang is None:
            found = (lang_of and lang_of(document.id)) or found
            # Made now, so that a warning about the tokenizer is not a worker's or a document's.
            return Input(document, self._tokenizers[found or own].lang)
        if found not in (None, own):
            heading = f"Read as {language_name(own)}, but written in {language_name(found)}"
            self.problems.list_under(heading, document.id)
        return Input(document, own)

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
        names = {self.options.input_format or format_of(path) for path in self._paths}
        is_unknown = STDIN in self._paths or any(formats.get(n).is_collection for n in names if n)
        return None if is_unknown else len(self._paths)

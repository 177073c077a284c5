"""Running a pipeline over documents, in one process or several.

`nlp.pipe(n_process=...)` rebuilds every Doc in the parent, which costs more than segmenting it.
Here a worker tokenizes, segments and formats, and sends back only the result.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import partial
from itertools import chain, groupby, islice
from multiprocessing.reduction import ForkingPickler
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..languages import Tokenizers
from ..readers.documents import Document
from .console import caught_warnings
from .formats import Configure, Finish
from .pipeline import import_code

BATCH_DOCUMENTS = 64
BATCH_LENGTH = 200_000


class Input(NamedTuple):
    document: Document
    lang: str | None


class Outcome(NamedTuple):
    """What became of one document."""

    id: Any
    result: Any = None
    error: str | None = None
    warnings: Sequence[str] = ()


class Task(NamedTuple):
    """What is done with each document: `finish` of its Doc, after the pipeline has run.

    One pipeline serves all languages, since its components go by each Doc's vocabulary.
    """

    nlp: Language
    tokenizers: Tokenizers
    finish: Finish
    disable: Sequence[str] = ()
    configure: Configure | None = None

    def run(self, batch: list[Input]) -> list[Outcome]:
        """A batch that fails or warns runs again singly, to find the documents to blame."""
        piped = _attempt(batch[0].document.id, partial(self._pipe, batch))
        if len(batch) > 1 and (piped.error or piped.warnings):
            return [outcome for one in batch for outcome in self.run([one])]
        if piped.error:
            return [piped]
        return [
            _attempt(doc.user_data["id"], partial(self.finish, doc), piped.warnings)
            for doc in piped.result
        ]

    def _pipe(self, batch: list[Input]) -> list[Doc]:
        with caught_warnings():  # the parent has shown them
            tokenizer = self.tokenizers[str(batch[0].lang)]
        docs = [document.to_doc(tokenizer) for document, _ in batch]
        config = self.configure(docs[0]) if self.configure else None
        return list(self.nlp.pipe(docs, disable=self.disable, component_cfg=config))


def _attempt(name: Any, work: Callable[[], Any], earlier: Sequence[str] = ()) -> Outcome:
    try:
        with caught_warnings() as said:
            return Outcome(name, work(), warnings=[*earlier, *said])
    except (ImportError, OSError):
        raise  # a missing library or model fails every document alike
    except Exception as error:
        return Outcome(name, error=str(error) or type(error).__name__)


_task: Task


def process(
    task: Task, documents: Iterable[Input], n_process: int = 1, code: Path | None = None
) -> Generator[Outcome, None, None]:
    """The outcome of each document, in order."""
    # A language model's answers cost too much to be asked for again, as a batch's may be.
    titlers = (block.get("titler") for block in task.nlp.config["components"].values())
    is_singly = task.configure or any(t and "PhraseTitler" not in str(t) for t in titlers)
    batches = _batches(documents, 1 if is_singly else BATCH_DOCUMENTS)
    # The first batch always runs here, so that kernels are compiled once and small jobs start none.
    for batch in islice(batches, None if n_process == 1 else 1):
        yield from task.run(batch)
    if second := next(batches, None):
        yield from _share(task, chain([second], batches), n_process, code)


def _share(
    task: Task, batches: Iterable[list[Input]], n_process: int, code: Path | None
) -> Iterator[Outcome]:
    _send_docs_as_bytes(task)
    # A forked copy of an encoder that has already run can hang.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    # Plain pickle cannot hold the functions of --code, which is no module that can be imported.
    pool = ProcessPoolExecutor(n_process, context, _start, (code, srsly.pickle_dumps(task)))
    pending: deque[Future] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_work, batch))
            if len(pending) > 2 * n_process:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
    except BrokenExecutor:
        raise ValueError(
            "A worker process was killed, perhaps for lack of memory. Try a lower --n-process."
        ) from None
    except BaseException:
        # Shutting down would wait for their batches.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(documents: Iterable[Input], size: int) -> Iterator[list[Input]]:
    """Each in one language."""
    for _, group in groupby(documents, key=attrgetter("lang")):
        batch, length = [], 0
        for one in group:
            batch.append(one)
            length += len(one.document.content)
            if len(batch) == size or length >= BATCH_LENGTH:
                yield batch
                batch, length = [], 0
        if batch:
            yield batch


def _send_docs_as_bytes(task: Task) -> None:
    """A pickled Doc would take its whole vocabulary along."""
    global _task
    _task = task
    ForkingPickler.register(Doc, lambda doc: (_load, (doc.lang_, doc.to_bytes(exclude=["tensor"]))))


def _load(lang: str, data: bytes) -> Doc:
    return Doc(_task.tokenizers[lang].vocab if lang else Vocab()).from_bytes(data)


def _start(code: Path | None, task: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    with caught_warnings():  # the parent has shown those of loading
        import_code(code)
        _send_docs_as_bytes(srsly.pickle_loads(task))


def _end_with(parent: multiprocessing.Process) -> None:
    """A parent that is killed outright cannot stop its workers."""
    parent.join()
    os._exit(1)


def _work(batch: list[Input]) -> list[Outcome]:
    return _task.run(batch)

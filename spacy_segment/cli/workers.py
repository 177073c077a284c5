"""Running a pipeline over documents, in one process or several.

`nlp.pipe(n_process=...)` rebuilds every Doc in the parent, which costs more than segmenting it.
Here a worker tokenizes, segments and formats, and sends back only the result.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..readers.documents import Document
from .console import caught_warnings
from .formats import Finish
from .pipeline import import_code

BATCH_DOCUMENTS = 64
BATCH_LENGTH = 200_000


class Outcome(NamedTuple):
    """What became of one document."""

    id: Any
    result: Any = None
    error: str | None = None
    warnings: Sequence[str] = ()


class Task(NamedTuple):
    """What is done with each document: `finish` of its Doc, after the pipeline has run."""

    nlp: Language
    finish: Finish
    disable: Sequence[str] = ()

    def run(self, batch: list[Document]) -> list[Outcome]:
        """A batch that fails or warns runs again singly, to find the documents to blame."""
        try:
            with caught_warnings() as said:
                unread = (document.to_doc(self.nlp) for document in batch)
                docs = list(self.nlp.pipe(unread, disable=self.disable))
        except (ImportError, OSError):
            raise  # a missing library or model fails every document alike
        except Exception as error:
            if len(batch) == 1:
                return [Outcome(batch[0].id, error=_describe(error))]
        else:
            if len(batch) == 1 or not said:
                return [self._finish(doc, said) for doc in docs]
        return [outcome for document in batch for outcome in self.run([document])]

    def _finish(self, doc: Doc, earlier: list[str]) -> Outcome:
        try:
            with caught_warnings() as said:
                result = self.finish(doc)
        except (ImportError, OSError):
            raise
        except Exception as error:
            return Outcome(doc.user_data["id"], error=_describe(error))
        return Outcome(doc.user_data["id"], result, warnings=earlier + said)


_task: Task


def process(
    task: Task, documents: Iterable[Document], n_process: int = 1, code: Path | None = None
) -> Generator[Outcome, None, None]:
    """The outcome of each document, in order."""
    batches = _batches(documents)
    # The first batch always runs here, so that kernels are compiled once and small jobs start none.
    for batch in islice(batches, None if n_process == 1 else 1):
        yield from task.run(batch)
    if second := next(batches, None):
        yield from _share(task, chain([second], batches), n_process, code)


def _share(
    task: Task, batches: Iterable[list[Document]], n_process: int, code: Path | None
) -> Iterator[Outcome]:
    # A forked copy of an encoder that has already run can hang.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    # Plain pickle cannot hold the functions of --code, which is no module that can be imported.
    pool = ProcessPoolExecutor(n_process, context, _start, (code, srsly.pickle_dumps(task)))
    pending: deque[Future] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_work, [_pack(document) for document in batch]))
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


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, length = [], 0
    for document in documents:
        batch.append(document)
        length += len(document.content)
        if len(batch) == BATCH_DOCUMENTS or length >= BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _describe(error: Exception) -> str:
    return str(error) or type(error).__name__


def _pack(document: Document) -> tuple[Any, ...]:
    """A pickled Doc would take its whole vocabulary along."""
    content = document.content
    return (content if isinstance(content, str) else content.to_bytes(), *document[1:])


def _start(code: Path | None, task: bytes) -> None:
    global _task
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    with caught_warnings():  # the parent has shown those of loading
        import_code(code)
        _task = srsly.pickle_loads(task)


def _end_with(parent: multiprocessing.Process) -> None:
    """A parent that is killed outright cannot stop its workers."""
    parent.join()
    os._exit(1)


def _work(packed: list[tuple[Any, ...]]) -> list[Outcome]:
    vocab = _task.nlp.vocab
    batch = [
        Document(data if isinstance(data, str) else Doc(vocab).from_bytes(data), *rest)
        for data, *rest in packed
    ]
    return _task.run(batch)

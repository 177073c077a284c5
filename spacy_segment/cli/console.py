"""Progress, warnings and errors on standard error, and the ways in which a command ends."""

import os
import re
import signal
import sys
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import wraps
from typing import Any, TypeVar

import typer
from tqdm import tqdm

from ..core.jit import Kernel
from ..languages import LanguageWarning
from ..output.strings import one_line

Item = TypeVar("Item")

# A shell adds a signal's number to this, for a program that the signal stopped.
SIGNAL_STATUS = 128
CLOSED_PIPE_STATUS = SIGNAL_STATUS + 13
REPEATS_SHOWN = 5
NAMES_SHOWN = 30


def note(message: object) -> None:
    tqdm.write("\n".join(map(one_line, str(message).split("\n"))), file=sys.stderr)


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """A bar, on a terminal only."""
    return tqdm(items, what, total, unit=" documents", leave=False, disable=None)


def waiting(what: str) -> AbstractContextManager[Any]:
    """A line, on a terminal only, that stands during work whose progress is unknown."""
    return tqdm(desc=what, bar_format="{desc}...", leave=False, disable=None)


@contextmanager
def caught_warnings(show: Callable[[str], None] = lambda message: None) -> Iterator[list[str]]:
    """A list that collects the block's distinct warnings, which go to `show` as they come."""
    messages: list[str] = []

    def keep(message: object, *details: object, **more: object) -> None:
        # A command names the documents that are in another language itself.
        if str(message) not in messages and not isinstance(message, LanguageWarning):
            messages.append(str(message))
            show(str(message))

    with warnings.catch_warnings():
        warnings.showwarning = keep
        yield messages


class Problems:
    """Reports what is wrong with files and documents as they come, while the others go on."""

    def __init__(self) -> None:
        self.n_errors = 0
        self._counts: Counter[tuple[str, str]] = Counter()
        self._warned: set[tuple[str, str]] = set()
        self._unnamed: list[str] = []
        self._lists: defaultdict[str, list[str]] = defaultdict(list)

    def fail(self, error: object) -> None:
        self.n_errors += 1
        # A wrong --text-field fails every line of a file in the same way.
        self._report("Error", re.sub(r":\d+: ", ": ", str(error), count=1), error)

    def warn(self, messages: Iterable[str], name: object = None) -> None:
        """Warnings without a name wait for the end, in case a document turns out to own them."""
        for message in messages:
            if name is None:
                self._unnamed.append(message)
            elif (key := (str(name), message)) not in self._warned:
                self._warned.add(key)
                named = f"{name}: {message.removeprefix(f'{name}: ')}"
                self._report("Warning", message, named)

    def list_under(self, heading: str, name: object) -> None:
        """One warning at the end names everything under a heading."""
        self._lists[heading].append(str(name))

    def skip(self, path: object, reason: str) -> None:
        self.list_under(f"Skipped ({reason})", path)

    def conclude(self, *, is_empty: bool = False) -> None:
        """Say what is left to say, and end the command if anything failed."""
        if is_empty and not self.n_errors:
            self.fail("The input holds no documents.")
        for heading, names in self._lists.items():
            more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
            note(one_line(f"Warning: {heading}: {', '.join(names[:NAMES_SHOWN])}{more}"))
        for message in self._unnamed:
            if not self._counts["Warning", message]:
                self._report("Warning", message, message)
        for (kind, cause), count in self._counts.items():
            if count > REPEATS_SHOWN:
                note(one_line(f"{kind}, {count - REPEATS_SHOWN:,} more times: {cause}"))
        if self.n_errors:
            raise typer.Exit(1)

    def _report(self, kind: str, cause: str, message: object) -> None:
        self._counts[kind, cause] += 1
        if self._counts[kind, cause] <= REPEATS_SHOWN:
            note(one_line(f"{kind}: {message}"))


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Explain waits and warnings in a line, and end without a traceback on a user's mistake."""

    @wraps(command)
    def run(**values: Any) -> None:
        try:
            shown = caught_warnings(lambda message: note(f"Warning: {message}"))
            with shown, _announcing_compilation(), _exiting_on_signals():
                command(**values)
        except BrokenPipeError:
            # Python flushes standard output again on exit, and would complain there.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(CLOSED_PIPE_STATUS) from None
        except (ValueError, OSError, ImportError) as error:
            note(f"Error: {str(error).strip()}")
            raise typer.Exit(1) from None

    return run


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Unwind as after Ctrl-C, so that drafts are removed and workers stopped."""
    with ExitStack() as stack:
        for number in signal.Signals:
            # One that is ignored, as under nohup, stays so.
            if (
                number.name in ("SIGTERM", "SIGHUP")
                and signal.getsignal(number) == signal.SIG_DFL
                and threading.current_thread() is threading.main_thread()
            ):
                signal.signal(number, lambda received, _: sys.exit(SIGNAL_STATUS + received))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


@contextmanager
def _announcing_compilation() -> Iterator[None]:
    """Only a large input imports numba, and only the first such run compiles."""

    def listen() -> None:
        from numba.core import event

        class Announcer(event.Listener):
            has_spoken = False

            def on_start(self, _: event.Event) -> None:
                if not self.has_spoken:
                    note("Compiling for this computer. This takes some seconds, on first use only.")
                self.has_spoken = True

            def on_end(self, _: event.Event) -> None:
                pass

        stack.enter_context(event.install_listener("numba:compile", Announcer()))

    with ExitStack() as stack:
        Kernel.before_compiling = listen
        stack.callback(setattr, Kernel, "before_compiling", None)
        yield

"""Writing results and pipelines, so that a failure leaves whatever was there before."""

import gzip
import io
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from spacy.language import Language

from ..readers.files import STDIN
from .console import note

STDOUT = Path("-")
_DRAFT_PREFIX = ".saving-"
# Escaping keeps JSON valid even for half a character, which UTF-8 cannot hold.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace"}


def file_identity(file: Path | IO[Any]) -> tuple[int, int] | None:
    """What all names and streams of one regular file share. None for pipes and terminals."""
    with suppress(OSError, ValueError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    written = file_identity(sys.stdout if output == STDOUT else output)
    for path in inputs if written else ():
        if file_identity(sys.stdin if path == STDIN else path) == written:
            name = f"Standard output, {path}," if output == STDOUT else f"--output {output}"
            raise ValueError(f"{name} is also an input. Write elsewhere.")


@contextmanager
def open_output(path: Path) -> Iterator[Any]:
    """Standard output, or a file that appears whole when the block ends well, or not at all."""
    if path == STDOUT:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A terminal is sent its own encoding; files and pipes get UTF-8 on every system.
            sys.stdout.reconfigure(**_TEXT | ({"encoding": None} if sys.stdout.isatty() else {}))
        yield sys.stdout
        sys.stdout.flush()
    elif path.exists() and not path.is_file():
        with _open(path, path) as device:
            yield device
    else:
        target = path.resolve()
        # Not named after the target, whose name may be as long as a name can be.
        draft = target.with_name(f"{_DRAFT_PREFIX}{os.getpid()}")
        try:
            with _open(draft, path) as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _open(path: Path, name: Path) -> Iterator[IO[str]]:
    try:
        file = path.open("wb")
    except OSError as error:
        raise ValueError(
            f"--output {name}: {error.strerror}. Name a file in a folder that you can write to."
        ) from None
    is_zipped = name.suffix.lower() == ".gz"
    stream: Any = gzip.GzipFile(name.name, "wb", fileobj=file, mtime=0) if is_zipped else file
    with file, io.TextIOWrapper(stream, **_TEXT) as text:
        yield text


@contextmanager
def saving_pipeline(folder: Path | None) -> Iterator[Callable[[Language], None]]:
    """A function that writes a pipeline aside. It moves into `folder` if the block ends well.

    The user's other files there stay. Without a folder, the function does nothing.
    """
    if folder is None:
        yield lambda nlp: None
        return
    others = (path for path in folder.glob("*") if not path.name.startswith(_DRAFT_PREFIX))
    is_pipeline = (folder / "config.cfg").exists() and (folder / "vocab").is_dir()
    if (folder.is_file() or any(others)) and not is_pipeline:
        raise ValueError(f"--save {folder} is in use. Name a new or empty folder.")
    # On the same disk as the folder, so that moving in cannot run out of room.
    nearest = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    with _blaming_save(folder):
        scratch = TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=nearest)
    with scratch:
        new, old = Path(scratch.name, "new"), Path(scratch.name, "old")
        yield _blaming_save(folder)(lambda nlp: nlp.to_disk(new))
        with _blaming_save(folder):
            _swap(new, folder, old)
    note(f"Saved the pipeline. Use it with --model {folder}")


@contextmanager
def _blaming_save(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(
            f"--save {folder}: {error.strerror or error}. Whatever was there is unchanged."
        ) from None


def _swap(new: Path, folder: Path, old: Path) -> None:
    """Move the entries of `new` into `folder` and those they replace into `old`: all, or none."""
    names = [path.name for path in new.iterdir()]
    old.mkdir()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name in names:
            if os.path.lexists(folder / name):
                (folder / name).rename(old / name)
            (new / name).rename(folder / name)
    except BaseException:
        for name in names:
            if not (new / name).exists():
                (folder / name).rename(new / name)
            if os.path.lexists(old / name):
                (old / name).rename(folder / name)
        raise

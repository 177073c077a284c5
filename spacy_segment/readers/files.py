"""Finding files, opening them, and saying what is wrong with one."""

import codecs
import gzip
import io
import os
import re
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from spacy.vocab import Vocab

DEFAULT_ENCODING = "utf-8"
DEFAULT_TEXT_FIELD = "text"
STDIN = Path("-")
READ_ERRORS = (ValueError, OSError, EOFError, RecursionError, zlib.error)
MEGABYTE = 1_000_000
MAX_TEXT_MEGABYTES = 1000
OPENING_LENGTH = 65_536

Paths = str | Path | Iterable[str | Path]
ErrorHandler = Callable[[ValueError], None]
SkipHandler = Callable[[Path, str], None]

_SURROGATE = re.compile("[\ud800-\udfff]")
# No decoder gives half of a character, so one can stand for bytes that do not decode.
_UNDECODED = "\udcff"
codecs.register_error(__name__, lambda error: (_UNDECODED, error.end))


def raise_error(error: ValueError) -> None:
    raise error


@contextmanager
def blame(source: object, on_error: ErrorHandler) -> Iterator[None]:
    """Pass what goes wrong in the block to `on_error`, with the name of its source."""
    try:
        yield
    except READ_ERRORS as error:
        message = str(getattr(error, "strerror", None) or error)
        # A line's error that `on_error` has raised is on its way out through its file's block.
        if message.startswith(f"{source}:"):
            raise
        on_error(ValueError(f"{source}: {message}"))


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def warn_skipped(path: Path, reason: str) -> None:
    warnings.warn(f"{path} was skipped: {reason}.", stacklevel=2)


def find_files(
    paths: Paths,
    why_skip: Callable[[Path], str | None],
    on_error: ErrorHandler,
    on_skip: SkipHandler = warn_skipped,
) -> list[Path]:
    """The named files, and those under each folder for which `why_skip` has no reason."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        with blame(path, on_error):
            if path == STDIN or not path.is_dir():
                files.append(path)
                continue
            n_before = len(files)
            for file in sorted(_walk(path, on_error), key=_natural_order):
                if reason := "a link, or a program's folder" if file.is_dir() else why_skip(file):
                    on_skip(file, reason)
                else:
                    files.append(file)
            if len(files) == n_before:
                raise ValueError(
                    "no file in this folder has a suffix that is read, such as .txt or .jsonl."
                )
    return files


def _walk(folder: Path, on_error: ErrorHandler) -> Iterator[Path]:
    """The files that are not hidden, and the folders that are not entered."""

    def report(error: OSError) -> None:
        on_error(ValueError(f"{error.filename}: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=report):
        # A browser saves a page's images and frames in a folder beside it.
        closed = {f"{Path(name).stem}_files" for name in names if name.endswith((".html", ".htm"))}
        closed |= {n for n in folders if n.startswith((".", "__")) or Path(parent, n).is_symlink()}
        names += closed.intersection(folders)
        folders[:] = [name for name in folders if name not in closed]
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


def _natural_order(path: Path) -> list[str]:
    """part2 comes before part10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise ValueError(
            f"`encoding` is {encoding!r}, which Python does not know. "
            "Use a name such as utf-8, utf-16 or cp1252."
        ) from None


@dataclass
class Source:
    """A file to be read, gzipped or not, and the caller's settings."""

    path: Path
    vocab: Vocab | None = None
    encoding: str = DEFAULT_ENCODING
    text_field: str = DEFAULT_TEXT_FIELD
    id_field: str | None = None
    on_error: ErrorHandler = raise_error
    # A pipe can be read only once, and its format is told from its content.
    _data: bytes | None = field(default=None, repr=False)

    def read_bytes(self, max_megabytes: int | None = MAX_TEXT_MEGABYTES) -> bytes:
        """The content, unpacked. More than `max_megabytes` is an error."""
        most = sys.maxsize if max_megabytes is None else max_megabytes * MEGABYTE
        if self._data is None:
            data = io.BytesIO()
            with self._open() as file:
                while data.tell() <= most and (chunk := file.read(MEGABYTE)):
                    data.write(chunk)
            self._data = data.getvalue()
        if len(self._data) > most:
            raise ValueError(
                f"this is over the limit of {max_megabytes:,} MB for its format, counted "
                "unpacked. Divide it into smaller files."
            )
        return self._data

    def read_text(self) -> str:
        """The text, without its byte order mark and with \\n for any line end."""
        self.read_bytes()
        with self.open_text() as file:
            text = file.read()
        if is_misread(text):
            raise self.encoding_error()
        return text

    def read_opening(self) -> str:
        """Enough of the text to tell what it is. Of a pipe, call `read_bytes` first."""
        with self.open_text() as file:
            return file.read(OPENING_LENGTH)

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """The text, with a mark that `is_misread` finds for each byte that does not decode."""
        codec = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        with self._open() as file:
            text = io.TextIOWrapper(file, codec, errors=__name__)
            try:
                yield text
            except UnicodeError:
                raise self.encoding_error() from None
            finally:
                # Closing the wrapper would close standard input.
                text.detach()

    def encoding_error(self, what: str = "this") -> ValueError:
        return ValueError(
            f"{what} is not {self.encoding} text. Name its encoding, as in --encoding cp1252 "
            "or --encoding utf-16."
        )

    @contextmanager
    def _open(self) -> Iterator[Any]:
        if self._data is not None:
            yield io.BytesIO(self._data)
        elif self.path == STDIN:
            yield sys.stdin.buffer
        else:
            opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
            with opener(self.path, "rb") as file:
                yield file


def is_misread(text: str) -> bool:
    # UTF-16 without a byte order mark decodes as anything, with a NUL beside each letter.
    return _UNDECODED in text or text.count("\0") > len(text) / 10


def without_surrogates(text: str) -> str:
    """JSON can hold half of a character, as in a truncated emoji, but a Doc cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)

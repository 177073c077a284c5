"""CSV and TSV: a record in each row, under a header that names the text's column."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from ..document import Document
from ..files import MAX_TEXT_MEGABYTES, MEGABYTE, Source, blame, is_misread
from ..registry import register_format
from .records import to_document
from .speech import Caption, join_captions

Row = tuple[int, int, list[str] | csv.Error]  # its first and last line, and its cells or its fault

# A title, or Excel's "sep=;", can stand above the header.
LINES_ABOVE_HEADER = 20
_DELIMITERS = ",;\t|"
_WHISPER_CUE = re.compile(r"(\d{1,11})\t(\d{1,11})\t(.*)")
_WHISPER_HEADER = "start\tend\ttext\n"


@register_format("csv", [".csv"], is_collection=True)
@register_format("tsv", [".tsv"], is_collection=True)
def read_table(source: Source) -> Iterator[Document]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_MEGABYTES * MEGABYTE))
    with source.open_text() as file:
        opening = list(islice(file, LINES_ABOVE_HEADER))
        if not "".join(opening).strip():
            return
        if opening[0] == _WHISPER_HEADER:
            yield _whisper_transcript(source, [*opening[1:], *file])
            return
        above, delimiter, header = _find_header(source, opening)
        # Python 3.10 refuses a NUL.
        lines = (line.replace("\0", " ") for line in chain(opening[above:], file))
        rows = _tab_rows(lines, len(header)) if delimiter == "\t" else _rows(lines, delimiter)
        for number, _, row in rows:
            with blame(place := f"{source.path}:{above + number}", source.on_error):
                if isinstance(row, csv.Error):
                    raise ValueError(
                        f"this row is not CSV ({row}). Close its quotes, and double those inside "
                        "a cell."
                    )
                if any(map(str.strip, row)) and row != header:
                    yield to_document(source, _record(source, header, row), place)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first = rows.line_num + 1
        try:
            cells: list[str] | csv.Error = next(rows)
        except csv.Error as error:
            cells = error
        except StopIteration:
            return
        yield first, rows.line_num, cells


def _tab_rows(lines: Iterable[str], n_columns: int) -> Iterator[Row]:
    """Spreadsheets quote the cells of a TSV file, but databases leave quotes as they are."""
    lines, copies = tee(lines)
    for first, last, cells in _rows(lines, "\t"):
        taken = [line.rstrip("\n").split("\t") for line in islice(copies, last + 1 - first)]
        is_suspect = n_columns > 1 if last > first else isinstance(cells, csv.Error)
        if is_suspect and all(len(row) >= n_columns for row in taken if "".join(row).strip()):
            yield from ((number, number, row) for number, row in enumerate(taken, first))
        else:
            yield first, last, cells


def _find_header(source: Source, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of lines down to the header, its delimiter and its names."""
    if lines[0].count("\0") > len(lines[0]) / 10:
        raise source.encoding_error()
    wanted = {name.casefold(): name for name in ("id", source.id_field, source.text_field) if name}
    widest: list[str] = []
    for number, line in enumerate(lines, start=1):
        line = line.replace("\0", "")
        splits = {mark: next(csv.reader([line], delimiter=mark), []) for mark in _DELIMITERS}
        delimiter = max(splits, key=lambda mark: len(splits[mark]))
        names = [name.strip(' "') for name in splits[delimiter]]
        names = [
            n if wanted.get(n.casefold()) in names else wanted.get(n.casefold(), n) for n in names
        ]
        if source.text_field in names:
            if is_misread(line):
                raise source.encoding_error()
            if names.count(source.text_field) > 1:
                raise ValueError(f"two columns are named {source.text_field!r}. Rename one.")
            return number, delimiter, names
        widest = widest if len(widest) > 1 else max(widest, names, key=len)
    raise ValueError(
        f"there is no column {source.text_field!r}. Choose one of {widest!r:.200} "
        "with --text-field."
    )


def _record(source: Source, header: list[str], row: list[str]) -> dict[str, str]:
    if is_misread("".join(row)):
        raise source.encoding_error("this row")
    if any(row[len(header) :]) or len(row) <= header.index(source.text_field):
        raise ValueError(
            f"this row has {len(row)} cells under {len(header)} names. Put quotes around a cell "
            "that holds the delimiter or a line break."
        )
    return {name: cell for name, cell in zip(header, row, strict=False) if name or cell}


def _whisper_transcript(source: Source, lines: list[str]) -> Document:
    captions = []
    for number, line in enumerate(lines, start=2):
        if is_misread(line):
            raise source.encoding_error()
        if cue := _WHISPER_CUE.match(line):
            captions.append(Caption(int(cue[1]) / 1000, int(cue[2]) / 1000, [cue[3]], None))
        elif line.strip():
            raise ValueError(f"line {number} must hold two times in milliseconds, and a text.")
    return join_captions(captions)

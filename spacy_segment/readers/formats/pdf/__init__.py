"""PDF: characters with their places, then lines in reading order, then paragraphs and headings."""

import threading
import warnings
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ...document import Document, count_left_out
from ...files import Source
from ...registry import register_format
from ..extra import import_extra
from .annotations import typed_texts
from .assembly import Bookmark, to_document
from .columns import in_reading_order
from .contents import without_contents
from .lines import Page, read_page
from .margins import Body, Dropped, without_line_numbers, without_margins

MAX_MEGABYTES = 500
MAX_PAGES = 10_000
MAX_CHARACTERS = 30_000_000
# A page with fewer words than this, such as a scanner's stamp, may be a picture of its text.
FEWEST_WORDS = 8

# PDFium must not be entered by two threads at once.
_LOCK = threading.Lock()


@register_format("pdf", [".pdf"])
def read_pdf(source: Source) -> Iterator[Document]:
    pdfium = import_extra("pypdfium2", "PDF")
    data = source.read_bytes(MAX_MEGABYTES)
    dropped: Dropped = []
    try:
        with _LOCK, pdfium.PdfDocument(data) as pdf:
            pages = without_line_numbers(_read_pages(pdf, dropped), dropped)
            bodies = without_margins(pages, dropped)
            _check_has_text(pdf, bodies, source)
            bookmarks = _read_bookmarks(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ValueError("this PDF is encrypted. Save a copy without its password.") from None
        raise ValueError(
            "this PDF is damaged, or is not one. Download or export it again."
        ) from None
    kept = without_contents([body.lines for body in bodies], dropped)
    bodies = [
        body._replace(lines=in_reading_order(lines))
        for body, lines in zip(bodies, kept, strict=True)
    ]
    yield to_document(bodies, bookmarks)._replace(left_out=count_left_out(dropped))


def _read_pages(pdf: Any, dropped: Dropped) -> list[Page]:
    if len(pdf) > MAX_PAGES:
        raise ValueError(
            f"this PDF has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}. Divide it."
        )
    pages, n_characters = [], 0
    for number in range(len(pdf)):
        page = pdf[number]
        text = page.get_textpage()
        if (n_characters := n_characters + text.count_chars()) > MAX_CHARACTERS:
            raise ValueError(
                f"this PDF is over the limit of {MAX_CHARACTERS:,} characters. Divide it."
            )
        pages.append(read_page(page, text))
        dropped += [(typed, "annotation") for typed in typed_texts(page)]
        page.close()
    return pages


def _read_bookmarks(pdf: Any) -> list[Bookmark]:
    return [
        (page, _title(bookmark), bookmark.level + 1)
        for bookmark in pdf.get_toc()
        if (target := bookmark.get_dest()) and (page := target.get_index()) is not None
    ]


def _title(bookmark: Any) -> str:
    try:
        return bookmark.get_title()
    except UnicodeDecodeError as error:
        return error.object.decode("utf-16-le", "ignore")


def _check_has_text(pdf: Any, pages: list[Body], source: Source) -> None:
    texts = [" ".join([line.text for line in page.lines]) for page in pages]
    pictures = [
        index + 1
        for index, text in enumerate(texts)
        if len(text.split(None, FEWEST_WORDS)) < FEWEST_WORDS and _is_picture(pdf[index], text)
    ]
    if len(pictures) == len(pages) or not any(texts):
        raise ValueError(
            "this PDF has no text: it is scanned, or blank. Run OCR on it first, as ocrmypdf does."
        )
    if sum(text.count("\ufffd") for text in texts) > sum(map(len, texts)) / 3:
        raise ValueError(
            "this PDF's fonts do not say which letters they draw. Run OCR on it first, as "
            "ocrmypdf --force-ocr does."
        )
    if pictures:
        runs = [
            [n for _, n in run] for _, run in groupby(enumerate(pictures), lambda p: p[1] - p[0])
        ]
        numbers = (f"{r[0]}-{r[-1]}" if len(r) > 3 else ", ".join(map(str, r)) for r in runs)
        warnings.warn(
            f"{source.path}: no text could be read on page{'s' * (len(pictures) > 1)} "
            f"{', '.join(numbers)}. If that is a scan, run OCR on the file first.",
            stacklevel=2,
        )


def _is_picture(page: Any, text: str) -> bool:
    """Whether images cover much of it. Without any text, so may drawings: letters as outlines."""
    from pypdfium2 import raw

    drawn = [x for x in page.get_objects(max_depth=1) if x.type != raw.FPDF_PAGEOBJ_TEXT]
    if text and not any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
        return False
    boxes = [x.get_bounds() for x in drawn if x.type != raw.FPDF_PAGEOBJ_PATH]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    share = area / (page.get_width() * page.get_height() or 1)
    return share > 0.5 if text else share > 0.05 or len(drawn) > 100

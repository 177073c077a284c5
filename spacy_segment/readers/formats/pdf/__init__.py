"""PDF: words with their places, then lines in reading order, then paragraphs and headings."""

import threading
import warnings
from collections.abc import Iterator
from typing import Any

from ...document import Document
from ...files import Source
from ...registry import register_format
from ..extra import import_extra
from .columns import in_reading_order
from .contents import without_contents
from .margins import without_margins
from .paragraphs import to_document
from .words import Page, read_page

MAX_MEGABYTES = 500
MAX_PAGES = 10_000
MAX_CHARACTERS = 30_000_000
# A few pages that are one picture are figures. More than this share, and text is being missed.
PICTURE_SHARE = 0.2

# PDFium must not be entered by two threads at once.
_LOCK = threading.Lock()


@register_format("pdf", [".pdf"])
def read_pdf(source: Source) -> Iterator[Document]:
    pdfium = import_extra("pypdfium2", "PDF")
    data = source.read_bytes(MAX_MEGABYTES)
    try:
        with _LOCK, pdfium.PdfDocument(data) as pdf:
            pages, bookmarks = _read_pages(pdf), _read_bookmarks(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ValueError("this PDF is encrypted. Save a copy without its password.") from None
        raise ValueError(
            "this PDF is damaged, or is not one. Download or export it again."
        ) from None
    _check_has_text(pages, source)
    lines = [in_reading_order(without_contents(page)) for page in without_margins(pages)]
    yield to_document(lines, bookmarks)


def _read_pages(pdf: Any) -> list[Page]:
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
        page.close()
    return pages


def _read_bookmarks(pdf: Any) -> list[tuple[int, str, int]]:
    """The page index, title and depth of each."""
    return [
        (page, bookmark.get_title(), bookmark.level + 1)
        for bookmark in pdf.get_toc()
        if (target := bookmark.get_dest()) and (page := target.get_index()) is not None
    ]


def _check_has_text(pages: list[Page], source: Source) -> None:
    pictures = [number for number, page in enumerate(pages, start=1) if page.is_picture]
    text = "".join(word.text for page in pages for line in page.lines for word in line.words)
    if len(pictures) == len(pages) or not text:
        raise ValueError(
            "this PDF has no text: it is scanned, or blank. Run OCR on it first, as ocrmypdf does."
        )
    if text.count("\ufffd") > len(text) / 2:
        raise ValueError(
            "this PDF's fonts do not say which letters they draw. Run OCR on it first, as "
            "ocrmypdf --force-ocr does."
        )
    if len(pictures) > PICTURE_SHARE * len(pages):
        warnings.warn(
            f"{source.path}: {len(pictures)} of {len(pages)} pages, from page {pictures[0]}, are "
            "pictures without text. If they are scanned, run OCR on them first.",
            stacklevel=2,
        )

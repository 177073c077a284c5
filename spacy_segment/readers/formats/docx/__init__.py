"""Word documents as Word shows them, with tracked changes accepted.

The XML is read directly: the libraries that were tried lose automatic numbers and the shape of
equations, and show hidden text.
"""

from collections.abc import Iterator
from itertools import groupby

from ...document import Document, Part
from ...files import Source
from ...registry import register_format
from ..richtext import to_document
from ..transcripts import find_transcript
from .body import BodyReader
from .package import Package

MAX_MEGABYTES = 500

_BESIDE_TEXT = {"header": "page header", "footer": "page footer", "comments": "comment"}
_DRAWN_TEXT = ".//{http://schemas.openxmlformats.org/drawingml/2006/main}t"


@register_format("docx", [".docx"])
def read_docx(source: Source) -> Iterator[Document]:
    package = Package(source.read_bytes(MAX_MEGABYTES))
    reader = BodyReader(package)
    parts = reader.read(package.document)
    if not parts and package.has_images:
        raise ValueError("this Word file holds only images, as a scan does. Run OCR on it first.")
    dropped = reader.dropped
    for kind, reason in _BESIDE_TEXT.items():
        dropped += [(p.text, reason) for root in package.related(kind) for p in reader.read(root)]
    for root in (*package.related("diagramData"), *package.related("chart")):
        dropped += [(text.text or "", "figure") for text in root.iterfind(_DRAWN_TEXT)]
    above = min((part.depth for part in parts if part.kind == "heading"), default=1) - 1
    parts = [p._replace(depth=min(p.depth - above, 6)) if p.kind == "heading" else p for p in parts]
    yield _with_times(to_document(list(_tidied(parts)), dropped))


def _with_times(document: Document) -> Document:
    """Teams, Otter and Word itself save transcripts, whose headings stand above the speech."""
    if (timed := find_transcript(str(document.content))) is None:
        return document
    (_, _, end, *_), *speech = timed.blocks  # the first is all that stands above the speech
    if sum(block.kind == "heading" and block.start_char >= end for block in document.blocks) > 1:
        return document
    above = [
        b._replace(end_char=min(b.end_char, end)) for b in document.blocks if b.start_char < end
    ]
    return timed._replace(blocks=[*above, *speech], left_out=document.left_out)


def _tidied(parts: list[Part]) -> Iterator[Part]:
    """With each listing as one part, and each list starting at depth 1."""
    for kind, group in groupby(parts, lambda part: part.kind):
        run = list(group)
        if kind == "code":
            run = [Part(kind, "\n".join(part.text for part in run))]
        # Clauses are the second level of the list that numbers the headings.
        above = min(part.depth for part in run) - 1 if kind == "list_item" else 0
        yield from (part._replace(depth=part.depth - above) for part in run)

"""Word documents, by way of HTML. Headers, footers, comments and images are left out."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from ..document import Document, join_parts
from ..files import MEGABYTE, Source
from ..registry import register_format
from .elements import drop, find_parts, parse_html
from .extra import import_extra
from .transcripts import find_transcript

MAX_MEGABYTES = 500
# Of the XML that holds the text. Parsing takes some fifty times its size in memory.
MAX_UNPACKED_MEGABYTES = 50

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MEDIA = ("word/media/", "word/embeddings/", "word/fonts/")
# The title stands above Heading 1. A table of contents is navigation.
_STYLES = [
    "p[style-name='Title'] => h1:fresh",
    *(f"p[style-name='Heading {n}'] => h{min(n + 1, 6)}:fresh" for n in range(1, 10)),
    *(f"p.Heading{n} => h{min(n + 1, 6)}:fresh" for n in range(1, 10)),
    "p[style-name^='toc '] => !",
    *(
        f"p[style-name='List {name}{suffix}'] => {'ul > li > ' * depth}ul > li:fresh"
        for name in ("Bullet", "Number")
        for depth, suffix in enumerate(["", " 2", " 3"])
    ),
    *(
        f"p[style-name='{name}'] => pre:separator('\\n')"
        for name in ("Code", "Source Code", "HTML Preformatted", "Preformatted Text")
    ),
]


@register_format("docx", [".docx"])
def read_docx(source: Source) -> Iterator[Document]:
    mammoth = import_extra("mammoth", "Word files")
    import_extra("lxml", "Word files")
    data = source.read_bytes(MAX_MEGABYTES)
    if data.startswith(_OLD_OFFICE):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise ValueError(
            "this Word file is encrypted. Save a copy without its password."
            if is_encrypted
            else "this is Word's old .doc format. Save it as .docx."
        )
    with _damage(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    sizes = [member.file_size for member in members if not member.filename.startswith(_MEDIA)]
    if sum(sizes) > MAX_UNPACKED_MEGABYTES * MEGABYTE:
        raise ValueError(
            f"this Word file unpacks to {sum(sizes) // MEGABYTE:,} MB without its images, over "
            f"the limit of {MAX_UNPACKED_MEGABYTES} MB. Divide it into smaller files."
        )
    with _damage():
        page = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map="\n".join([*_STYLES, *_own_heading_styles(data)]),
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        )
    root = parse_html(page.value)
    drop(
        root, root.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]")
    )
    parts = find_parts(root)
    if not parts and len(sizes) < len(members):
        raise ValueError("this Word file holds only images, as a scan does. Run OCR on it first.")
    above = min((part.depth for part in parts if part.kind == "heading"), default=1) - 1
    document = join_parts(
        p._replace(depth=p.depth - above) if p.kind == "heading" else p for p in parts
    )
    # Teams and Otter save their transcripts as Word files.
    has_sections = sum(part.kind == "heading" for part in parts) > 1
    yield (not has_sections and find_transcript(str(document.content))) or document


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    # The library lets through whatever its ZIP and XML parsers raise.
    except Exception as error:
        raise ValueError(
            f"this Word file is damaged, or is not one ({error!s:.80}). Open it and save it again."
        ) from None


def _own_heading_styles(data: bytes) -> Iterator[str]:
    """A template's styles are headings if they have an outline level, or inherit one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "word/styles.xml" not in archive.namelist():
            return
        styles = ElementTree.fromstring(archive.read("word/styles.xml")).findall(f"{_W}style")

    def value(style: ElementTree.Element, tag: str) -> str:
        found = style.find(f".//{_W}{tag}")
        return "" if found is None else found.get(f"{_W}val", "")

    levels = {style.get(f"{_W}styleId"): value(style, "outlineLvl") for style in styles}
    for style in styles:
        level = value(style, "outlineLvl") or levels.get(value(style, "basedOn"), "")
        # Level 9 is body text.
        if level.isdecimal() and int(level) < 9 and "'" not in (name := value(style, "name")):
            yield f"p[style-name='{name}'] => h{min(int(level) + 2, 6)}:fresh"

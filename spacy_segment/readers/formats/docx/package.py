"""The XML files in a Word file's ZIP archive."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, fromstring

from ...files import MEGABYTE

# Of the XML that is read. Parsing takes some twenty times its size in memory.
MAX_UNPACKED_MEGABYTES = 50

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MEDIA = ("word/media/", "word/embeddings/", "word/fonts/", "media/")
# Word can also save as "Strict Open XML", which differs here only in its namespaces.
_STRICT = {"wordprocessingml/main": W, "officeDocument/math": M}


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(_OLD_OFFICE):
            raise ValueError(
                "this Word file is encrypted. Save a copy without its password."
                if "EncryptedPackage".encode("utf-16-le") in data
                else "this is Word's old .doc format. Save it as .docx."
            )
        with _damage():
            self.archive = zipfile.ZipFile(io.BytesIO(data))
        members = self.archive.infolist()
        sizes = [member.file_size for member in members if not member.filename.startswith(_MEDIA)]
        if sum(sizes) > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise ValueError(
                f"this Word file unpacks to {sum(sizes) // MEGABYTE:,} MB without its images, over "
                f"the limit of {MAX_UNPACKED_MEGABYTES} MB. Divide it into smaller files."
            )
        self.has_images = len(sizes) < len(members)
        self.names = set(self.archive.namelist())
        self.main = next(iter(self._targets("", "officeDocument")), "word/document.xml")
        self.document = self._parse(self.main)
        if self.document.tag != f"{W}document":
            raise ValueError("this is not a Word file. Save it as .docx, .html or .txt first.")

    def related(self, kind: str) -> list[Element]:
        """The files of one kind, such as "styles" or "footer"."""
        usual = {f"word/{kind}.xml"} & self.names
        return list(map(self._parse, self._targets(self.main, kind) or usual))

    def _targets(self, name: str, kind: str) -> list[str]:
        folder, file = posixpath.split(name)
        links = posixpath.join(folder, "_rels", f"{file}.rels")
        targets = dict.fromkeys(
            posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in (self._parse(links) if links in self.names else ())
            if link.get("Type", "").endswith(f"/{kind}")
        )
        return [target for target in targets if target in self.names]

    def _parse(self, name: str) -> Element:
        with _damage():
            data = self.archive.read(name)
            for strict, usual in _STRICT.items():
                data = data.replace(
                    f"http://purl.oclc.org/ooxml/{strict}".encode(), usual[1:-1].encode()
                )
            return fromstring(data)


def value(element: Element | None, tag: str, default: str = "", space: str = W) -> str:
    """The setting that a child holds. A switch without a value is "1"."""
    child = None if element is None else element.find(space + tag)
    return default if child is None else child.get(f"{space}val", "1")


def integer(text: str, default: int = 0) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    # ZIP, its decompressors and the XML parser each have errors of their own.
    except Exception as error:
        raise ValueError(
            f"this Word file is damaged, or is not one ({error!s:.80}). Open it and save it again."
        ) from None

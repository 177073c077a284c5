"""Plain text and Markdown, as they are."""

from collections.abc import Iterator

from ..document import Document
from ..files import Source
from ..registry import register_format


@register_format("text", [".txt", ".text", ".rst"])
def read_text(source: Source) -> Iterator[Document]:
    yield Document(source.read_text())


@register_format("markdown", [".md", ".markdown", ".mdx"])
def read_markdown(source: Source) -> Iterator[Document]:
    yield Document(source.read_text(), input_format="markdown")

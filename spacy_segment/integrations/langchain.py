"""A LangChain text splitter that cuts where the topic changes."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any, Literal

from spacy.tokens import Doc

try:
    from langchain_core.documents import Document
    from langchain_text_splitters import TextSplitter
except ModuleNotFoundError as error:
    raise ImportError("This needs a library: pip install langchain-text-splitters") from error

from ..readers.files import Paths
from .chunker import Chunk, Chunker
from .cutter import Sizes

__all__ = ["TopicTextSplitter"]


class TopicTextSplitter(TextSplitter):
    """Split text into topic segments no longer than `chunk_size` by `length_function`.

    model: The name or path of a spaCy pipeline. Its segmenter is used if it has one.
        By default, each text is read in its own language.
    granularity: Replaces the segmenter's own; above 1 gives more chunks.
    min_chunk_size: A smaller chunk is joined to a neighbour.
    keep_separator: Which chunk gets the whitespace that `strip_whitespace=False` keeps.
    """

    def __init__(
        self,
        *,
        model: str | None = None,
        granularity: float | None = None,
        chunk_size: int = 4000,
        chunk_overlap: int = 0,
        min_chunk_size: int = 0,
        length_function: Callable[[str], int] = len,
        keep_separator: bool | Literal["start", "end"] = False,
        add_start_index: bool = True,
        strip_whitespace: bool = True,
    ) -> None:
        self._sizes = Sizes(chunk_size, chunk_overlap, min_chunk_size, length_function)
        super().__init__(
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            length_function=length_function,
            keep_separator=keep_separator,
            add_start_index=add_start_index,
            strip_whitespace=strip_whitespace,
        )
        self._chunker = Chunker(model, length_function)
        self._granularity = granularity

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in self._split(text, {})]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        # The base class searches for each chunk, and so can find an earlier copy of it.
        sources = zip(texts, metadatas or [{}] * len(texts), strict=True)
        return [document for source in sources for document in self._to_documents(*source)]

    def split_files(self, paths: Paths, **settings: Any) -> list[Document]:
        """Read files with `read_docs` and its `settings`, which keeps headings, pages and times."""
        sources = self._chunker.read(paths, **settings)
        return [document for source in sources for document in self._to_documents(*source)]

    def _to_documents(self, source: str | Doc, inherited: Mapping[Any, Any]) -> Iterator[Document]:
        for chunk in self._split(source, inherited):
            metadata = chunk.metadata | deepcopy(dict(inherited))
            if self._add_start_index:
                metadata |= {"start_index": chunk.start, "end_index": chunk.end}
            yield Document(page_content=chunk.text, metadata=metadata)

    def _split(self, source: str | Doc, inherited: Mapping[Any, Any]) -> list[Chunk]:
        name = inherited.get("id", inherited.get("source"))
        settings = self._sizes, self._granularity, self._strip_whitespace
        chunks = list(self._chunker.split(source, name, inherited, *settings))
        if self._keep_separator in (True, "start"):
            for i in range(1, len(chunks)):
                chunks[i - 1 : i + 1] = self._hand_on_whitespace(*chunks[i - 1 : i + 1])
        return chunks

    def _hand_on_whitespace(self, first: Chunk, second: Chunk) -> tuple[Chunk, Chunk]:
        kept = first.text.rstrip()
        text, cut = first.text[len(kept) :] + second.text, first.start + len(kept)
        if first.end != second.start or self._length_function(text) > self._chunk_size:
            return first, second
        return first._replace(text=kept, end=cut), second._replace(text=text, start=cut)

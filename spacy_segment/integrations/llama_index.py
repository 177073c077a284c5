"""A LlamaIndex node parser that cuts where the topic changes."""

from collections.abc import Callable, Sequence, Sized
from functools import partial
from typing import Any

from spacy.tokens import Doc

try:
    from llama_index.core.bridge.pydantic import Field, PrivateAttr
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.node_parser.node_utils import build_nodes_from_splits
    from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
    from llama_index.core.utils import get_tokenizer, get_tqdm_iterable
except ModuleNotFoundError as error:
    raise ImportError("This needs a library: pip install llama-index-core") from error

from ..readers.files import Paths, without_surrogates
from .chunker import Chunker
from .cutter import Sizes

__all__ = ["TopicNodeParser"]

Tokenizer = Callable[[str], Sized]
_HEADER = "table_header"


class TopicNodeParser(NodeParser):
    """Parse documents into a node for each topic segment."""

    model: str | None = Field(
        default=None,
        frozen=True,
        description="A spaCy pipeline. By default, each document is read in its own language.",
    )
    granularity: float | None = Field(
        default=None, gt=0, description="Replaces the segmenter's own; above 1 gives more nodes."
    )
    chunk_size: int = Field(
        default=1024, gt=0, description="The most tokens in a node, with its document's metadata."
    )
    chunk_overlap: int = Field(
        default=0, ge=0, description="The most tokens that a node repeats of the one before."
    )
    min_chunk_size: int = Field(
        default=0, ge=0, description="A node with fewer tokens of text is joined to a neighbour."
    )
    tokenizer: Tokenizer | None = Field(
        default=None,
        frozen=True,
        exclude=True,
        description="By default, LlamaIndex's global tokenizer.",
    )
    _chunker: Chunker = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._chunker = Chunker(self.model, partial(_count, self.tokenizer))
        Sizes(self.chunk_size, self.chunk_overlap, self.min_chunk_size, self._chunker.measure)

    @classmethod
    def class_name(cls) -> str:
        return "TopicNodeParser"

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> "TopicNodeParser":
        # LlamaIndex saves only the name of this function, and cannot load that.
        return super().from_dict({k: v for k, v in data.items() if k != "id_func"}, **kwargs)

    def get_nodes_from_files(self, paths: Paths, **settings: Any) -> list[BaseNode]:
        """Read files with `read_docs` and its `settings`, which keeps headings, pages and times."""
        nodes = []
        for doc, metadata in self._chunker.read(paths, **settings):
            source = Document(text=doc.text, id_=str(doc.user_data["id"]), metadata=metadata)
            nodes += self.get_nodes_from_documents([source], spacy_doc=doc)
        return nodes

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        sources = get_tqdm_iterable(nodes, show_progress, "Finding topics")
        doc = kwargs.get("spacy_doc")
        return [node for source in sources for node in self._parse_node(source, doc)]

    def _parse_node(self, source: BaseNode, doc: Doc | None) -> list[TextNode]:
        content = source.get_content(MetadataMode.NONE) if doc is None else doc
        name = source.metadata.get("file_path", source.metadata.get("source", source.id_))
        sizes = self._sizes(source, name)
        chunks = list(self._chunker.split(content, name, source.metadata, sizes, self.granularity))
        if isinstance(content, str) and (repaired := without_surrogates(content)) != content:
            # LlamaIndex hashes the source as UTF-8.
            source = source.model_copy(deep=True)
            source.set_content(repaired)
        nodes = build_nodes_from_splits([c.text for c in chunks], source, id_func=self.id_func)
        # A node from an earlier parser starts somewhere inside the original document.
        offset = getattr(source, "start_char_idx", None) or 0
        for node, chunk in zip(nodes, chunks, strict=True):
            node.start_char_idx, node.end_char_idx = offset + chunk.start, offset + chunk.end
            node.metadata = chunk.metadata
            # Models see only what room was kept for, or the node would outgrow chunk_size.
            header = chunk.metadata.get(_HEADER)
            is_shown = header and self._header_size(source, sizes.most, header)
            hidden = [key for key in chunk.metadata if not (key == _HEADER and is_shown)]
            node.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, *hidden]
            node.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *hidden]
        return nodes

    def _sizes(self, source: BaseNode, name: str) -> Sizes:
        """For a node's text, after the metadata that LlamaIndex puts before it."""
        shown = [source.get_metadata_str(mode) for mode in (MetadataMode.EMBED, MetadataMode.LLM)]
        size = max(_count(self.tokenizer, f"{text}\n\n") if text else 0 for text in shown)
        room = self.chunk_size - size * self.include_metadata
        if room <= self.chunk_overlap:
            raise ValueError(
                f"`chunk_size` is {self.chunk_size}, but in document {name!r} the metadata alone "
                f"has {size} tokens, and `chunk_overlap` takes {self.chunk_overlap}. Raise the "
                "size, or exclude some metadata."
            )
        least = min(self.min_chunk_size, room - self.chunk_overlap)
        header_size = partial(self._header_size, source, room)
        return Sizes(room, self.chunk_overlap, least, self._chunker.measure, header_size)

    def _header_size(self, source: BaseNode, room: int, header: Any) -> int:
        """What a table's header takes of a node. One that would take most of it stays hidden."""
        line = source.metadata_template.format(key=_HEADER, value=header)
        size = _count(self.tokenizer, f"{line}\n\n")
        return size if self.include_metadata and 2 * size <= room - self.chunk_overlap else 0

    def _postprocess_parsed_nodes(self, nodes: list[Any], parent_doc_map: Any) -> list[BaseNode]:
        # The base class searches for each node's text, and so can find an earlier copy of it.
        offsets = [(node.start_char_idx, node.end_char_idx) for node in nodes]
        super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, (start, end) in zip(nodes, offsets, strict=True):
            node.start_char_idx, node.end_char_idx = start, end
        return nodes


def _count(tokenizer: Tokenizer | None, text: str) -> int:
    return len((tokenizer or get_tokenizer())(text))

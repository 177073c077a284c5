"""spaCy's DocBin, with its own tokens and annotations."""

from collections.abc import Iterator

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..document import Document
from ..files import Source
from ..registry import register_format


@register_format("docbin", [".spacy"], is_collection=True)
def read_docbin(source: Source) -> Iterator[Document]:
    for number, doc in enumerate(load_docs(source), start=1):
        name = doc.user_data.get(source.id_field or "id", f"{source.path}:{number}")
        yield Document(doc, name, doc.user_data.get("fields", {}))


def load_docs(source: Source) -> Iterator[Doc]:
    data = source.read_bytes(max_megabytes=None)
    try:
        doc_bin = DocBin(store_user_data=True).from_bytes(data)
    except (ValueError, KeyError, TypeError):
        raise ValueError("this is not a whole DocBin. Write one with DocBin.to_disk.") from None
    return doc_bin.get_docs(Vocab() if source.vocab is None else source.vocab)

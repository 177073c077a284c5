"""A vector for each unit, from the vocabulary's word vectors or from a sentence encoder."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..checks import check_count, check_number, refuse_own_code
from ..core.arrays import Bools, Ints, Keys, Matrix
from ..core.text.forms import FormTable
from ..core.text.numbering import number_keys
from ..core.text.similarity import sum_directions
from .words import Terms

# A forked process inherits this value, and a spawned one has its own.
_IMPORTING_PROCESS = os.getpid()


class Passages(NamedTuple):
    """The units of a Doc, with their terms."""

    doc: Doc
    edges: Ints
    terms: Terms


@runtime_checkable
class Embedder(Protocol):
    weight: float  # the vectors' share of the evidence, from 0 to 1
    docs_per_batch: int

    def __call__(self, batch: Sequence[Passages]) -> Sequence[Matrix | None]:
        """For each Doc, a row a unit; or None if there are no vectors."""


def check_embeddings(embeddings: Any) -> Embedder | None:
    if embeddings is not None and not isinstance(embeddings, Embedder):
        raise ValueError(
            f"`embeddings` is {embeddings!r}. Give an encoder of your own as the `model` of "
            "spacy_segment.SentenceEncoder.v1."
        )
    return embeddings


class WordVectors:
    """Sums the vectors of each unit's content words, the document's rarer words counting more."""

    docs_per_batch = 1

    def __init__(self, weight: float) -> None:
        self.weight = check_number("weight", weight, least=0, most=1)
        self._index: tuple[Any, int, FormTable] | None = None  # vectors, n_keys, and rows

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_index": None}

    def __call__(self, batch: Sequence[Passages]) -> list[Matrix | None]:
        return [self._embed(*passages) for passages in batch]

    def _embed(self, doc: Doc, edges: Ints, terms: Terms) -> Matrix | None:
        if not doc.vocab.vectors.size:
            return None
        is_content = ~terms.is_stop[terms.ids]
        positions, ids = terms.positions[is_content], terms.ids[is_content]
        if not len(positions):
            return None
        keys = np.asarray(doc.to_array(ORTH)[positions], dtype=np.uint64)
        firsts, forms = number_keys(keys)
        table, is_known = self._look_up(doc.vocab, keys[firsts])
        weights = np.log1p(len(edges) / np.bincount(ids)[ids]) * is_known[forms]
        return sum_directions(table, forms, weights, positions.searchsorted(edges))

    def _look_up(self, vocab: Vocab, keys: Keys) -> tuple[Matrix, Bools]:
        """A row for each spelling, and whether that row is its vector."""
        vectors, index = vocab.vectors, self._index
        if vectors.mode == "floret":
            words = [vocab.strings[key].lower() for key in keys.tolist()]
            return _as_matrix(vectors.get_batch(words)), np.ones(len(keys), dtype=bool)
        if index is None or index[:2] != (vectors, vectors.n_keys):
            index = self._index = vectors, vectors.n_keys, FormTable(row=np.int64)
        found, columns = index[2].look_up(keys, lambda i: (_vector_row(vocab, keys.item(i)),))
        rows = columns["row"][found]
        return _as_matrix(vectors.data[rows]), rows >= 0


def _vector_row(vocab: Vocab, key: int) -> int:
    """Lower case first, so that the style of capitals changes nothing. -1 if there is none."""
    lexeme, rows = vocab[key], vocab.vectors.key2row
    return rows.get(lexeme.lower, rows.get(key, rows.get(lexeme.norm, -1)))


def _as_matrix(array: Any) -> Matrix:
    return np.ascontiguousarray(to_numpy(array), dtype=np.float32)


class SentenceEncoder:
    """Encodes each distinct unit of a batch of documents once."""

    def __init__(
        self,
        model: str | Callable[[list[str]], Any],
        weight: float,
        docs_per_batch: int,
        device: str | None,
        prompt: str,
    ) -> None:
        if device is not None and not isinstance(model, str):
            raise ValueError(
                f"`device` is {device!r}, but `model` is a function, which chooses its own device. "
                "Leave `device` out."
            )
        self.model, self.device, self.prompt = model, device, prompt
        self.weight = check_number("weight", weight, least=0, most=1)
        self.docs_per_batch = check_count("docs_per_batch", docs_per_batch)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "encode"}

    @cached_property
    def encode(self) -> Callable[[list[str]], Any]:
        if not isinstance(self.model, str):
            return self.model
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError(
                f"The encoder {self.model!r} needs a library: pip install sentence-transformers"
            ) from error
        try:
            model = SentenceTransformer(self.model, device=self.device, trust_remote_code=False)
        except (OSError, ValueError) as error:
            remedy = "Choose another, or load it yourself and give its `encode` as the `model`."
            refuse_own_code(error, f"The encoder {self.model!r}", remedy)
            raise ValueError(
                f"The encoder {self.model!r} is neither a model's folder nor one that could be "
                f"downloaded: {str(error).splitlines()[0]}"
            ) from error
        # An empty prompt keeps the model's default prompt from being put before the user's.
        return partial(model.encode, show_progress_bar=False, prompt="" if self.prompt else None)

    def __call__(self, batch: Sequence[Passages]) -> list[Matrix | None]:
        rows: dict[str, int] = {}
        rows_of_docs = [
            [
                rows.setdefault(" ".join(doc[a:b].text.split()), len(rows))
                for a, b in pairwise(edges)
            ]
            for doc, edges, _ in batch
        ]
        if os.getpid() != _IMPORTING_PROCESS and "torch" in sys.modules:
            # PyTorch's threads do not survive a fork, and it would wait for them for ever.
            sys.modules["torch"].set_num_threads(1)
        table = np.asarray(self.encode([self.prompt + text for text in rows]), dtype=np.float32)
        if table.ndim != 2 or len(table) != len(rows):
            raise ValueError(
                f"The encoder returned the shape {table.shape} for {len(rows)} texts. It must "
                "return one vector for each text."
            )
        return [table[doc_rows] for doc_rows in rows_of_docs]


@registry.misc("spacy_segment.WordVectors.v1")
def make_word_vectors(weight: float = 0.15) -> Embedder:
    return WordVectors(weight)


@registry.misc("spacy_segment.SentenceEncoder.v1")
def make_sentence_encoder(
    model: str | Callable[[list[str]], Any],
    weight: float = 0.35,
    docs_per_batch: int = 32,
    device: str | None = None,
    prompt: str = "",
) -> Embedder:
    return SentenceEncoder(model, weight, docs_per_batch, device, prompt)

"""From Docs, and the texts that describe a label, to the arrays of aligning and finding."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Floats, Ints, Matrix
from ..features.embeddings import Embedder, Passages
from ..features.extractor import read_passages, unit_rows
from ..features.units import Units
from ..features.words import Terms
from ..structure import get_structure

if TYPE_CHECKING:
    from ..core.finding.fitting import Seed
    from ..core.text.collection import DocumentArrays

_HEADING_SLACK = 3  # tokens after a heading; with more, its unit holds other text too
_CLAUSE_TOKENS = 30  # a list item this long is a paragraph, as the clauses of a contract are


@dataclass(frozen=True)
class ArrayReader:
    """Reads Docs without a boundary model, which finding has no use for."""

    units: Units
    words: Callable[[Doc, Ints], Terms]
    embeddings: Embedder | None

    def __call__(self, docs: Sequence[Doc]) -> list[tuple[Ints, "DocumentArrays"]]:
        """The token edges and the arrays of Docs that are not empty."""
        batch = [read_passages(doc, self.units, self.words, get_structure(doc)) for doc in docs]
        return list(zip((passages.edges for passages in batch), self._arrays(batch), strict=True))

    def seeds(
        self,
        queries: Mapping[str, Sequence[str]],
        examples: Mapping[str, Sequence[str]],
        make_doc: Callable[[str], Doc],
    ) -> list["Seed"]:
        from ..core.finding.fitting import Seed

        texts = [(label, "query", ", ".join(words)) for label, words in queries.items()]
        texts += [(label, "example", text) for label in examples for text in examples[label]]
        texts += [(k, "name", k.replace("_", " ")) for k in examples if k not in queries]
        seeds = []
        for label, kind, text in texts:
            passages = read_passages(make_doc(text or " "), lambda doc: [0], self.words, None)
            if passages.terms.names:
                seeds.append(Seed(label, kind, self._arrays([passages])[0]))
            elif kind != "name":
                raise ValueError(f"The {kind} {text!r:.80} for {label!r} has no words. Give some.")
        return seeds

    def _arrays(self, batch: Sequence[Passages]) -> list["DocumentArrays"]:
        vectors = self.embeddings(batch) if self.embeddings and batch else [None] * len(batch)
        weight = self.embeddings.weight if self.embeddings else 0.0
        return [
            to_arrays(p, np.zeros(len(p.edges)), None if rows is None else unit_rows(rows), weight)
            for p, rows in zip(batch, vectors, strict=True)
        ]


def to_arrays(
    passages: Passages, cut_scores: Floats, embeddings: Matrix | None, weight: float
) -> "DocumentArrays":
    """`cut_scores` are those of each edge. A term that only furniture has is left out."""
    from ..core.text.collection import DocumentArrays

    doc, edges, terms = passages
    structure = get_structure(doc)
    starts_paragraph = np.zeros(len(edges) - 1, dtype=bool)
    is_clause = np.diff(structure.list_items)[:, 0] >= _CLAUSE_TOKENS
    is_clause[1:] |= is_clause[:-1].copy()  # the next item ends it
    for blocks in (
        structure.paragraphs,
        structure.list_items[is_clause],
        structure.code,
        structure.tables,
    ):
        # A block can start after its unit does, behind a label or white space.
        starts_paragraph[edges.searchsorted(blocks[:, 0], "right") - 1] = True
    depths = np.zeros(len(edges) - 1, dtype=np.int64)
    headed = edges.searchsorted(structure.headings[:, 0], "right") - 1
    is_alone = edges[headed + 1] - structure.headings[:, 1] <= _HEADING_SLACK
    depths[headed[is_alone]] = structure.depths[is_alone]
    is_used = np.bincount(terms.ids, minlength=len(terms.names)) > 0
    return DocumentArrays(
        names=terms.names if is_used.all() else list(compress(terms.names, is_used)),
        is_stop=terms.is_stop[is_used],
        ids=(np.cumsum(is_used, dtype=np.int32) - 1)[terms.ids],
        offsets=terms.offsets,
        cut_scores=cut_scores[:-1],
        embeddings=embeddings if weight else None,
        embedding_weight=weight,
        starts_paragraph=starts_paragraph,
        heading_depths=depths,
    )


def check_doc(doc: Any) -> Doc:
    if not isinstance(doc, Doc):
        raise ValueError(
            f"`docs` must be Docs with sentences, but holds a {type(doc).__name__}. Make them "
            "with nlp.pipe(texts), and give it this component's name in `disable`."
        )
    return doc

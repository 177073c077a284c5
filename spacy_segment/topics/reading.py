"""From an encoded Doc to the arrays that aligning and finding keep of it."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.tokens import Doc

from ..features.extractor import Encoded, Features

if TYPE_CHECKING:
    from ..core.text.collection import DocumentArrays

_HEADING_SLACK = 3  # tokens after a heading; with more, its unit holds other text too
_CLAUSE_TOKENS = 30  # a list item this long is a paragraph, as the clauses of a contract are


def to_document(encoded: Encoded) -> "DocumentArrays":
    """A term that only furniture has is left out. Only `Features` give scores for cuts."""
    from ..core.text.collection import DocumentArrays

    edges, terms, structure = encoded.edges, encoded.terms, encoded.structure
    cut_scores = encoded.cut_scores if isinstance(encoded, Features) else np.zeros(len(edges))
    weight = encoded.problem.embedding_weight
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
        embeddings=encoded.embeddings if weight else None,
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

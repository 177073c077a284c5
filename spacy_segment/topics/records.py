"""What fitting keeps of a Doc: plain arrays and strings, which outlive its vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Span

from ..core.arrays import Ids, Ints
from ..core.text.collection import DocumentArrays
from ..features.extractor import Features
from ..structure import Block
from .reading import to_document


@dataclass(frozen=True, kw_only=True)
class Record(DocumentArrays):
    """A document with what it takes to name, count and describe its topics."""

    labels: Sequence[str]  # for each unit or for none: a user's name for its topic, or ""
    n_segments: int | None  # by calibration
    text: str
    blocks: list[Block]
    sentence_chars: Ids  # where each sentence starts in the text, then the text's length
    sentence_offsets: Ints  # the same among the occurrences of terms
    sentence_units: Ints  # the unit that each sentence is in
    spellings: Ids  # for each term, the start and end of a keyword in the text; equal if none


def to_record(features: Features, segments: Iterable[Span], n_segments: int | None) -> Record:
    """The labels of `segments` name the topics of the units that start in them."""
    document, terms, text = to_document(features), features.terms, features.doc.text
    if document.embeddings is not None:
        document = replace(document, embeddings=document.embeddings.astype(np.float16))
    labels = np.full(document.n_units, "", dtype=object)
    for segment in segments:
        first, end = features.edges.searchsorted([segment.start, segment.end])
        labels[first:end] = segment.label_

    starts, widths = features.doc.to_array([IDX, LENGTH]).astype(np.int32).T
    keywords = np.flatnonzero(terms.keyword_lengths)
    first = terms.positions[keywords]
    last = first + terms.keyword_lengths[keywords] - 1
    spellings = np.zeros((len(document.names), 2), dtype=np.int32)
    spellings[document.ids[keywords]] = np.column_stack(
        [starts[first], starts[last] + widths[last]]
    )
    return Record(
        **vars(document),
        labels=labels.tolist() if any(labels) else (),
        n_segments=n_segments,
        text=text,
        blocks=features.structure.blocks,
        sentence_chars=np.append(starts, np.int32(len(text)))[features.sentences],
        sentence_offsets=np.searchsorted(terms.positions, features.sentences),
        sentence_units=np.searchsorted(features.edges, features.sentences[:-1], side="right") - 1,
        spellings=spellings,
    )

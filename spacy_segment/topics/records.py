"""What fitting keeps of a Doc: plain arrays and strings, which outlive its vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Span

from ..core.arrays import Ids, Ints
from ..core.boundary.cohesion import REACH
from ..core.boundary.survey import Survey
from ..core.text.collection import Document
from ..features.extractor import Features


@dataclass(frozen=True)
class Record:
    document: Document
    text: str
    sentence_chars: Ids  # where each sentence starts in the text, then the text's length
    sentence_offsets: Ints  # the same among the occurrences of terms
    sentence_units: Ints  # the unit that each sentence is in
    spellings: Ids  # for each term, the start and end of a keyword in the text; equal if none


def to_document(features: Features) -> Document:
    terms, problem = features.terms, features.problem
    return Document(
        names=terms.names,
        is_stop=terms.is_stop,
        ids=terms.ids,
        offsets=terms.offsets,
        cut_scores=Survey(problem, REACH).cut_scores[:-1],
        embeddings=features.embeddings if problem.embedding_weight else None,
        embedding_weight=problem.embedding_weight,
    )


def to_record(features: Features, segments: Iterable[Span] = ()) -> Record:
    """The labels of `segments` name the topics of the units that start in them."""
    document, terms, text = to_document(features), features.terms, features.doc.text
    if document.embeddings is not None:
        document = replace(document, embeddings=document.embeddings.astype(np.float16))
    labels = np.full(document.n_units, "", dtype=object)
    for segment in segments:
        labels[slice(*np.searchsorted(features.edges, [segment.start, segment.end]))] = (
            segment.label_
        )
    if any(labels):
        document = replace(document, labels=labels.tolist())

    starts, widths = features.doc.to_array([IDX, LENGTH]).astype(np.int32).T
    keywords = np.flatnonzero(terms.keyword_lengths)
    first = terms.positions[keywords]
    last = first + terms.keyword_lengths[keywords] - 1
    spellings = np.zeros((len(terms.names), 2), dtype=np.int32)
    spellings[terms.ids[keywords]] = np.column_stack([starts[first], starts[last] + widths[last]])
    sentence_chars = np.append(starts, np.int32(len(text)))[features.sentences]
    sentence_offsets = np.searchsorted(terms.positions, features.sentences)
    sentence_units = np.searchsorted(features.edges, features.sentences[:-1], side="right") - 1
    return Record(document, text, sentence_chars, sentence_offsets, sentence_units, spellings)

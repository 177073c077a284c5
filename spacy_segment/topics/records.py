"""What fitting keeps of a Doc: plain arrays and strings, which outlive its vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Span

from ..core.arrays import Ids, Ints
from ..core.text.collection import Collection, DocumentArrays
from ..features.extractor import Features
from ..structure import Block, get_structure
from .stems import N_CHECKED_WORDS

_HEADING_SLACK = 3  # tokens after a heading; with more, its unit holds other text too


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


def to_document(features: Features) -> DocumentArrays:
    terms, problem = features.terms, features.problem
    structure, edges = get_structure(features.doc), features.edges
    starts_paragraph = np.zeros(problem.n_units, dtype=bool)
    for blocks in structure.paragraphs, structure.code, structure.tables:
        # A block can start after its unit does, behind a label or white space.
        starts_paragraph[edges.searchsorted(blocks[:, 0], "right") - 1] = True
    depths = np.zeros(problem.n_units, dtype=np.int8)
    headed = edges.searchsorted(structure.headings[:, 0], "right") - 1
    is_alone = edges[headed + 1] - structure.headings[:, 1] <= _HEADING_SLACK
    depths[headed[is_alone]] = structure.depths[is_alone]
    cut_scores = problem.cut_scores if features.evidence is None else features.cut_scores
    return DocumentArrays(
        names=terms.names,
        is_stop=terms.is_stop,
        ids=terms.ids,
        offsets=terms.offsets,
        cut_scores=cut_scores[:-1],
        embeddings=features.embeddings if problem.embedding_weight else None,
        embedding_weight=problem.embedding_weight,
        starts_paragraph=starts_paragraph,
        heading_depths=depths,
    )


def to_record(features: Features, segments: Iterable[Span], n_segments: int | None) -> Record:
    """The labels of `segments` name the topics of the units that start in them."""
    document, terms, text = to_document(features), features.terms, features.doc.text
    if document.embeddings is not None:
        document = replace(document, embeddings=document.embeddings.astype(np.float16))
    labels = np.full(document.n_units, "", dtype=object)
    for segment in segments:
        labels[slice(*np.searchsorted(features.edges, [segment.start, segment.end]))] = (
            segment.label_
        )

    starts, widths = features.doc.to_array([IDX, LENGTH]).astype(np.int32).T
    keywords = np.flatnonzero(terms.keyword_lengths)
    first = terms.positions[keywords]
    last = first + terms.keyword_lengths[keywords] - 1
    spellings = np.zeros((len(terms.names), 2), dtype=np.int32)
    spellings[terms.ids[keywords]] = np.column_stack([starts[first], starts[last] + widths[last]])
    return Record(
        **vars(document),
        labels=labels.tolist() if any(labels) else (),
        n_segments=n_segments,
        text=text,
        blocks=get_structure(features.doc).blocks,
        sentence_chars=np.append(starts, np.int32(len(text)))[features.sentences],
        sentence_offsets=np.searchsorted(terms.positions, features.sentences),
        sentence_units=np.searchsorted(features.edges, features.sentences[:-1], side="right") - 1,
        spellings=spellings,
    )


def common_words(records: Sequence[Record], collection: Collection) -> list[str]:
    """A spelling of each of the content terms that most documents have."""
    spellings = np.concatenate([record.spellings for record in records])
    entries = np.flatnonzero(spellings[:, 1] > spellings[:, 0])
    _, firsts, spread = np.unique(
        collection.entry_terms[entries], return_index=True, return_counts=True
    )
    entries = entries[firsts[np.argsort(-spread, kind="stable")[:N_CHECKED_WORDS]]]
    return [records[collection.entry_documents[i]].text[slice(*spellings[i])] for i in entries]

"""From cuts to a described level: the exemplar and the keywords of each segment."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations import Level
from ..core.arrays import Bools, Floats, Ints
from ..core.cutting import Cuts
from ..features.extractor import Features
from ..features.words import Terms
from ..structure import Structure, indexed_structure
from ..structure.storage import covered
from .exemplars import pick_exemplars
from .keywords import pick_keywords
from .salience import score_terms_and_sentences

Bounds = list[tuple[int, int]]  # in tokens

# What is left of a keyword's score in code or a table, and of a sentence's score there or in a
# heading. Sentences of a list are seldom whole without it.
_CODED_KEYWORD, _NO_PROSE, _LISTED = 0.2, 1e-4, 0.5
_N_CANDIDATES = 12  # for a segment's keywords, since some are passed over


def describe_level(
    features: Features, cuts: Cuts, alignment_ids: Sequence[int | None], labels: Sequence[str]
) -> Level:
    sentences, edges, allowed = features.sentences, features.edges[cuts.edges], None
    if cuts.exemplars is not None:
        allowed = np.isin(features.edges.searchsorted(sentences[:-1], "right") - 1, cuts.exemplars)
    exemplars, keywords = _describe(features.structure, features.terms, sentences, edges, allowed)
    return Level(
        edges.tolist(), exemplars, keywords, cuts.strengths.tolist(), alignment_ids, labels
    )


def describe_segments(
    doc: Doc, terms: Terms, sentences: Ints, edges: Ints
) -> tuple[Bounds, Bounds]:
    """The exemplars and the keywords of the segments between these token edges."""
    structure = indexed_structure(doc)
    return _describe(structure, terms.only(structure.is_content), sentences, edges)


def _describe(
    structure: Structure, terms: Terms, sentences: Ints, edges: Ints, allowed: Bools | None = None
) -> tuple[Bounds, Bounds]:
    """`terms` has none of the furniture. Only `allowed` sentences can be exemplars."""
    doc = structure.doc
    segments, offsets = sentences.searchsorted(edges), terms.positions.searchsorted(sentences)
    priors, is_other = terms.keyword_priors, None
    if len(structure.code) or len(structure.tables) or len(structure.headings):
        is_coded = covered(np.vstack([structure.code, structure.tables]), len(doc))
        priors = np.where(is_coded[terms.positions], _CODED_KEYWORD * priors, priors)
        is_other = is_coded | covered(structure.headings, len(doc))
    scratch, scores = np.zeros((5, len(terms.names))), np.empty(len(sentences) - 1)
    best = np.empty((len(edges) - 1, _N_CANDIDATES), dtype=np.int64)
    best.fill(-1)
    score_terms_and_sentences(
        segments, offsets, terms.ids, terms.is_stop, priors, scratch, best, scores
    )
    if is_other is not None:
        scores[_shares(is_other, sentences) > 0.25] *= _NO_PROSE
    if len(structure.list_items):
        scores[_shares(covered(structure.list_items, len(doc)), sentences) > 0.5] *= _LISTED
    if allowed is not None:
        scores[~allowed] = -1
    return (
        pick_exemplars(doc, terms.positions, sentences, offsets, segments.tolist(), scores),
        pick_keywords(doc, terms, best.tolist(), structure.speakers),
    )


def _shares(is_marked: Bools, edges: Ints) -> Floats:
    return np.add.reduceat(is_marked, edges[:-1], dtype=np.int64) / np.diff(edges)

"""The one way from a Doc to arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Bools, Floats, Ints, Matrix
from ..core.boundary.model import BoundaryModel, Evidence
from ..core.partition.headings import heading_hints
from ..core.partition.limits import LAST_RESORT, VIOLATION, Limits
from ..core.partition.problem import SMOOTHING, Problem
from ..structure import Structure, get_structure
from .boundaries import Boundary, BuiltIn, combined_scores
from .context import context_keys
from .embeddings import Embedder, Passages
from .signals import Layout
from .sizes import CountTokens, extent, tokens_before
from .units import Units, sentence_edges, unit_edges, without_blanks
from .words import Terms

if TYPE_CHECKING:
    from ..core.calibration import Calibration

Preference = float | Sequence[float] | Callable[[list[Span]], Sequence[float]]

# The limits make a forced cut. This score also draws a nearby change of topic to it.
_FORCED_SCORE = 10.0


class Request(NamedTuple):
    """The settings that one call can override."""

    n_segments: int | None = None
    granularity: float = 1.0
    max_tokens: int | None = None
    target_tokens: int | None = None
    target_seconds: float | None = None
    preference: Preference | None = None


class Frequencies(NamedTuple):
    """How many documents of a corpus have each term."""

    n_documents: int
    frequencies: dict[str, int]

    def weights(self, names: Sequence[str]) -> Floats:
        counts = np.array([self.frequencies.get(name, 0) for name in names])
        return np.log((self.n_documents + 1) / (counts + 0.5))


@dataclass(frozen=True)
class Features:
    """Everything that a segmenter knows of one Doc."""

    doc: Doc
    edges: Ints  # the token at which each unit starts, then the length of the Doc
    sentences: Ints  # the same for sentences; every unit edge is among them
    terms: Terms  # stop words included
    problem: Problem  # content terms, cut scores and limits
    evidence: Evidence  # what the boundary model makes of the problem

    @property
    def embeddings(self) -> Matrix | None:
        """A row for each unit, of length 1 or all zeros."""
        return self.problem.embeddings

    @property
    def cut_scores(self) -> Floats:
        """The log odds of a cut at each edge from its surroundings alone, for an aligner."""
        problem = self.problem
        scores = problem.cut_scores + problem.tuning.trust * self.evidence.cut_scores
        return scores + heading_hints(problem.heading_depths)


@dataclass(frozen=True)
class Extractor:
    """A component's settings and what it has learned, as a function from Docs to features."""

    units: Units
    words: Callable[[Doc, Ints], Terms]
    embeddings: Embedder | None
    boundaries: Mapping[str, Boundary]
    count_tokens: CountTokens
    min_sentences: int
    max_sentences: int | None
    smoothing: float
    model: BoundaryModel
    calibration: "Calibration | None" = None
    frequencies: Frequencies | None = None

    def __call__(self, docs: Sequence[Doc], request: Request) -> list[Features | None]:
        """None stands for an empty Doc."""
        read = [self._read(doc) for doc in docs if len(doc)]
        batch = [passages for passages, _ in read]
        vectors = self.embeddings(batch) if self.embeddings and batch else [None] * len(batch)
        sentences = [sentence_edges(self.units, doc, edges) for doc, edges, _ in batch]
        problems = [
            self._problem(*pair, starts, rows, request)
            for pair, starts, rows in zip(read, sentences, vectors, strict=True)
        ]
        found = (
            Features(doc, edges, starts, terms, problem, evidence)
            for (doc, edges, terms), starts, problem, evidence in zip(
                batch, sentences, problems, self.model(problems), strict=True
            )
        )
        return [next(found) if len(doc) else None for doc in docs]

    def _read(self, doc: Doc) -> tuple[Passages, Layout | None]:
        structure = get_structure(doc) if self.model.reads_structure else None
        passages = read_passages(doc, self.units, self.words, structure)
        return passages, None if structure is None else Layout(doc, passages.edges, structure)

    def _cut_scores(
        self, doc: Doc, edges: Ints, layout: Layout | None, is_published: bool
    ) -> tuple[Floats, set[str]]:
        """The boundary scores, and the kinds of evidence that are left to the model."""
        if layout is None:
            return combined_scores(self.boundaries, doc, edges), set()
        kinds, left, boundaries = set(), set(), dict(self.boundaries)
        for name, boundary in self.boundaries.items():
            if isinstance(boundary, BuiltIn):
                kinds.add(boundary.kind)
                boundaries[name] = partial(layout.scores, boundary)
                if boundary.is_default and not is_published:
                    left.add(boundary.kind)
                    del boundaries[name]
        scores = combined_scores(boundaries, doc, edges)
        return scores + layout.block_scores(kinds), left

    def _problem(
        self,
        passages: Passages,
        layout: Layout | None,
        sentences: Ints,
        vectors: Matrix | None,
        request: Request,
    ) -> Problem:
        doc, edges, terms = passages
        is_published = request.preference is not None or not self.smoothing
        scores, left = self._cut_scores(doc, edges, layout, is_published)
        is_forced = scores == np.inf
        scores[is_forced] = _FORCED_SCORE
        counted = edges if sentences is edges else without_blanks(doc, sentences)
        is_sized = request.max_tokens or request.target_tokens
        sizes = tokens_before(self.count_tokens, doc, edges) if is_sized else None
        limits = Limits.of(
            counted.searchsorted(edges),
            min_sentences=self.min_sentences,
            max_sentences=self.max_sentences,
            tokens_before=sizes,
            max_tokens=request.max_tokens,
            forced=is_forced,
        )
        is_content = ~terms.is_stop[terms.ids]
        problem = Problem(
            offsets=terms.positions[is_content].searchsorted(edges),
            ids=terms.ids[is_content],
            n_terms=len(terms.names),
            cut_scores=np.maximum(np.minimum(scores, LAST_RESORT), -VIOLATION),
            limits=limits,
            embeddings=None if vectors is None else unit_rows(vectors),
            embedding_weight=self.embeddings.weight if self.embeddings else 0.0,
            term_weights=self.frequencies.weights(terms.names) if self.frequencies else None,
            preferences=_preferences(request.preference, doc, edges),
            smoothing=self.smoothing or SMOOTHING,
            redundancy=terms.redundancy,
            signals=None if layout is None else layout.signals(left),
            heading_depths=layout.heading_depths() if layout and "headings" in left else None,
            extent=extent(doc, edges, sizes, request.target_tokens, request.target_seconds),
        )
        if self.calibration is None:
            return problem
        return self.calibration.apply(problem, context_keys(doc, edges))


def read_passages(
    doc: Doc, units: Units, words: Callable[[Doc, Ints], Terms], structure: Structure | None
) -> Passages:
    """The units and their terms. Given a `structure`, only those of its content."""
    edges = unit_edges(units, doc)
    if not isinstance(terms := words(doc, edges), Terms):
        raise ValueError(
            f"`words` must return Terms, but returned a {type(terms).__name__}. Make them with "
            "spacy_segment.Terms.from_tokens."
        )
    if structure is not None and len(structure.furniture):
        terms = _content_terms(terms, structure.is_content, edges)
    return Passages(doc, edges, terms)


def _content_terms(terms: Terms, is_content: Bools, edges: Ints) -> Terms:
    """Without the occurrences in labels, running heads, markup and the like."""
    kept = is_content[terms.positions]
    return replace(
        terms,
        ids=terms.ids[kept],
        positions=terms.positions[kept],
        keyword_lengths=terms.keyword_lengths[kept],
        keyword_priors=terms.keyword_priors[kept],
        offsets=terms.positions[kept].searchsorted(edges),
    )


def _preferences(preference: Preference | None, doc: Doc, edges: Ints) -> Floats | None:
    if preference is None:
        return None
    if callable(preference):
        preference = preference([doc[start:end] for start, end in pairwise(edges.tolist())])
    values, n_units = np.asarray(preference), len(edges) - 1
    if (
        values.shape not in ((), (n_units,))
        or values.dtype.kind not in "fiu"
        or np.isnan(values).any()
    ):
        raise ValueError(
            f"`preference` must be one number, or one for each of the {n_units} units, but is "
            f"{values!r}."
        )
    return values + np.zeros(n_units)


def unit_rows(vectors: Matrix) -> Matrix | None:
    """Rows of length 1. One that is zero or not finite becomes zero; None if they all do."""
    with np.errstate(over="ignore", invalid="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        is_usable = np.isfinite(norms) & (norms > 0)
        rows = vectors / np.where(is_usable, norms, 1)[:, None]
    rows[~is_usable] = 0
    return np.ascontiguousarray(rows, dtype=np.float32) if is_usable.any() else None

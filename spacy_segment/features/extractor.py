"""The one way from a Doc to arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Floats, Ints, Matrix
from ..core.boundary.model import BoundaryModel, Evidence
from ..core.partition.limits import LAST_RESORT, VIOLATION, Limits
from ..core.partition.problem import Problem
from .boundaries import Boundary, combined_scores
from .context import context_keys
from .embeddings import Embedder, Passages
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
        return self.problem.cut_scores + self.problem.tuning.trust * self.evidence.cut_scores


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
        batch = [self._passages(doc) for doc in docs if len(doc)]
        vectors = self.embeddings(batch) if self.embeddings and batch else [None] * len(batch)
        sentences = [sentence_edges(self.units, doc, edges) for doc, edges, _ in batch]
        problems = [
            self._problem(*parts, request) for parts in zip(batch, sentences, vectors, strict=True)
        ]
        found = (
            Features(doc, edges, starts, terms, problem, evidence)
            for (doc, edges, terms), starts, problem, evidence in zip(
                batch, sentences, problems, self.model(problems), strict=True
            )
        )
        return [next(found) if len(doc) else None for doc in docs]

    def _passages(self, doc: Doc) -> Passages:
        edges = unit_edges(self.units, doc)
        if not isinstance(terms := self.words(doc, edges), Terms):
            raise ValueError(
                f"`words` must return Terms, but returned a {type(terms).__name__}. Make them "
                "with spacy_segment.Terms.from_tokens."
            )
        return Passages(doc, edges, terms)

    def _problem(
        self, passages: Passages, sentences: Ints, vectors: Matrix | None, request: Request
    ) -> Problem:
        doc, edges, terms = passages
        scores = combined_scores(self.boundaries, doc, edges)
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
            embeddings=None if vectors is None else _unit_rows(vectors),
            embedding_weight=self.embeddings.weight if self.embeddings else 0.0,
            term_weights=self.frequencies.weights(terms.names) if self.frequencies else None,
            preferences=_preferences(request.preference, doc, edges),
            smoothing=self.smoothing,
            redundancy=terms.redundancy,
            extent=extent(doc, edges, sizes, request.target_tokens, request.target_seconds),
        )
        if self.calibration is None:
            return problem
        return self.calibration.apply(problem, context_keys(doc, edges))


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


def _unit_rows(vectors: Matrix) -> Matrix | None:
    """Rows of length 1. One that is zero or not finite becomes zero; None if they all do."""
    with np.errstate(over="ignore", invalid="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        is_usable = np.isfinite(norms) & (norms > 0)
        rows = vectors / np.where(is_usable, norms, 1)[:, None]
    rows[~is_usable] = 0
    return np.ascontiguousarray(rows, dtype=np.float32) if is_usable.any() else None

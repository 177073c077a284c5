"""The one way from a Doc to arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Floats, Ints, Matrix
from ..core.boundary.context import context_slots
from ..core.boundary.model import BoundaryModel, Evidence
from ..core.boundary.network import Network, word_scores
from ..core.partition.headings import heading_hints
from ..core.partition.limits import LAST_RESORT, VIOLATION, Limits
from ..core.partition.problem import SMOOTHING, Problem
from ..structure import Structure, get_structure
from ..structure.sentences import row_starts
from .boundaries import Boundary, BuiltIn, combined_scores
from .embeddings import Embedder, Passages
from .signals import UnitLayout
from .sizes import CountTokens, target_offsets, tokens_before
from .units import Units, find_edges, without_blanks
from .words import Terms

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

    @property
    def fewest_tokens(self) -> int | None:
        """The smaller of the limit and the target."""
        return min(filter(None, [self.max_tokens, self.target_tokens]), default=None)


class Frequencies(NamedTuple):
    """How many documents of a corpus have each term."""

    n_documents: int
    frequencies: dict[str, int]

    def weights(self, names: Sequence[str]) -> Floats:
        counts = np.array([self.frequencies.get(name, 0) for name in names])
        return np.log((self.n_documents + 1) / (counts + 0.5))


@dataclass(frozen=True)
class Encoded:
    """One Doc as arrays."""

    doc: Doc
    structure: Structure
    edges: Ints  # the token at which each unit starts, then the length of the Doc
    sentences: Ints  # the same for sentences; every unit edge is among them
    terms: Terms  # stop words included
    problem: Problem  # content terms, layout, cut scores and limits

    @property
    def embeddings(self) -> Matrix | None:
        """A row for each unit, of length 1 or all zeros."""
        return self.problem.embeddings


@dataclass(frozen=True)
class Features(Encoded):
    """The same, with what the boundary model makes of it."""

    evidence: Evidence

    @property
    def cut_scores(self) -> Floats:
        """The log odds of a cut at each edge from its surroundings alone, for an aligner."""
        problem = self.problem
        return problem.cut_scores + self.evidence.cut_scores + heading_hints(problem.heading_depths)

    def with_words(self, network: Network) -> "Features":
        """With the network's scores of the words around each cut among the boundary scores."""
        signals = UnitLayout(self.doc, self.edges, self.structure).signals(["openers"])
        scores = np.append(word_scores(network, context_slots(signals)), 0)
        return replace(self, problem=self.problem.with_scores(scores))


@dataclass(frozen=True)
class Extractor:
    """A component's settings, as a function from Docs to arrays."""

    units: Units
    words: Callable[[Doc, Ints], Terms]
    embeddings: Embedder | None
    boundaries: Mapping[str, Boundary]
    count_tokens: CountTokens
    min_sentences: int
    max_sentences: int | None
    smoothing: float
    frequencies: Frequencies | None = None

    def __call__(
        self, docs: Sequence[Doc], request: Request, model: BoundaryModel
    ) -> list[Features | None]:
        """None stands for an empty Doc."""
        encoded = self.encode([doc for doc in docs if len(doc)], request)
        evidence = model([one.problem for one in encoded])
        found = (Features(**vars(a), evidence=b) for a, b in zip(encoded, evidence, strict=True))
        return [next(found) if len(doc) else None for doc in docs]

    def encode(self, docs: Sequence[Doc], request: Request) -> list[Encoded]:
        """Of Docs that are not empty."""
        structures = list(map(get_structure, docs))
        read = [self._read(structure, request.fewest_tokens) for structure in structures]
        batch = [passages for passages, _ in read]
        vectors = self.embeddings(batch) if self.embeddings and batch else [None] * len(batch)
        return [
            self._encode(passages, sentences, structure, own, request)
            for (passages, sentences), structure, own in zip(read, structures, vectors, strict=True)
        ]

    def is_published(self, request: Request) -> bool:
        """Whether a paper's method places the cuts, and not the boundary model."""
        return request.preference is not None or not self.smoothing

    def _read(self, structure: Structure, most_tokens: int | None) -> tuple[Passages, Ints]:
        """The units with the terms of their content, and the edges of the sentences."""
        doc = structure.doc
        edges, sentences = find_edges(self.units, doc)
        if most_tokens and len(rows := row_starts(structure)):
            # A table or listing that is longer than a segment may be is divided into its rows.
            is_long = np.diff(tokens_before(self.count_tokens, doc, edges)) > most_tokens
            rows = rows[is_long[edges.searchsorted(rows, "right") - 1]]
            edges = without_blanks(doc, np.union1d(edges, rows))
            sentences = np.union1d(sentences, edges)
        if not isinstance(terms := self.words(doc, edges), Terms):
            raise ValueError(
                f"`words` must return Terms, but returned a {type(terms).__name__}. Make them with "
                "spacy_segment.Terms.from_tokens."
            )
        if len(structure.furniture):
            terms = terms.only(structure.is_content)
        return Passages(doc, edges, terms), sentences

    def _cut_scores(
        self, doc: Doc, edges: Ints, layout: UnitLayout, is_published: bool
    ) -> tuple[Floats, set[str]]:
        """The boundary scores, and the kinds of evidence that are left to the model."""
        enabled, learned, boundaries = set(), set(), dict(self.boundaries)
        for name, boundary in self.boundaries.items():
            if isinstance(boundary, BuiltIn):
                enabled.add(boundary.kind)
                boundaries[name] = partial(boundary, layout=layout)
                if boundary.is_default and not is_published:
                    learned.add(boundary.kind)
                    del boundaries[name]
        scores = combined_scores(boundaries, doc, edges)
        return scores + layout.block_scores(enabled), learned

    def _encode(
        self,
        passages: Passages,
        sentences: Ints,
        structure: Structure,
        vectors: Matrix | None,
        request: Request,
    ) -> Encoded:
        doc, edges, terms = passages
        layout = UnitLayout(doc, edges, structure)
        scores, learned = self._cut_scores(doc, edges, layout, self.is_published(request))
        is_forced = scores == np.inf
        scores[is_forced] = _FORCED_SCORE
        counted = edges if sentences is edges else without_blanks(doc, sentences)
        sizes = tokens_before(self.count_tokens, doc, edges) if request.fewest_tokens else None
        limits = Limits.of(
            counted.searchsorted(edges),
            min_sentences=self.min_sentences,
            max_sentences=self.max_sentences,
            tokens_before=sizes,
            max_tokens=request.max_tokens,
            forced=is_forced,
        )
        content = (~terms.is_stop).take(terms.ids).nonzero()[0]
        rows = None if vectors is None else unit_rows(vectors)
        problem = Problem(
            offsets=content.searchsorted(terms.offsets),
            ids=terms.ids.take(content),
            n_terms=len(terms.names),
            cut_scores=np.maximum(np.minimum(scores, LAST_RESORT), -VIOLATION),
            limits=limits,
            embeddings=rows,
            embedding_weight=self.embeddings.weight if self.embeddings and rows is not None else 0,
            term_weights=self.frequencies.weights(terms.names) if self.frequencies else None,
            preferences=_preferences(request.preference, doc, edges),
            smoothing=self.smoothing or SMOOTHING,
            redundancy=terms.redundancy,
            signals=layout.signals(learned),
            heading_depths=layout.heading_depths() if "headings" in learned else None,
            target_offsets=target_offsets(
                doc, edges, sizes, request.target_tokens, request.target_seconds
            ),
        )
        structure.columns.clear()  # the structure is kept until the Doc is described
        return Encoded(doc, structure, edges, sentences, terms, problem)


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

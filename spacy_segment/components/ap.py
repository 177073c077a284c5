"""The `ap_segmenter` component."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..checks import check_choice, check_count, check_number, check_optional_count
from ..core.arrays import Floats, Ints, Matrix
from ..features.embeddings import Passages
from ..features.extractor import Features
from .base import Request, Segmenter

if TYPE_CHECKING:
    from ..core.cutting import Objective

Preference = float | Sequence[float] | Callable[[list[Span]], Sequence[float]]

MAX_ITERATIONS = 100_000


class APSegmenter(Segmenter):
    """Segments by affinity propagation: each segment gathers around an exemplar."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        solver: str,
        window: int | None,
        preference: Preference | None,
        similarity: str,
        damping: float,
        max_iterations: int,
        **shared: Any,
    ) -> None:
        super().__init__(nlp, name, **shared)
        self.solver = check_choice("solver", solver, ("exact", "messages"))
        self.window = check_optional_count("window", window)
        if np.isscalar(preference):
            check_number("preference", preference)
        self.preference = preference
        self.similarity = check_choice("similarity", similarity, ("neighbourhood", "cosine"))
        self.damping = check_number("damping", damping, least=0, most=0.999)
        self.max_iterations = check_count("max_iterations", max_iterations, most=MAX_ITERATIONS)
        self._n_documents = 0
        self._frequencies: dict[str, int] = {}

    def _reading(self, passages: Passages, vectors: Matrix | None, request: Request) -> Features:
        features = super()._reading(passages, vectors, request)
        problem = features.problem
        if request.preference is not None:
            preferences = _preferences(request.preference, features.doc, features.edges)
            problem = replace(problem, preferences=preferences)
        if self._n_documents:
            frequencies = np.array(
                [self._frequencies.get(name, 0) for name in features.terms.names]
            )
            weights = np.log((self._n_documents + 1) / (frequencies + 0.5))
            problem = replace(problem, term_weights=weights)
        return features if problem is features.problem else replace(features, problem=problem)

    def _objective(self) -> "Objective":
        from ..core.ap.propagation import AffinityPropagation

        return AffinityPropagation(
            self.solver, self.similarity, self.window, self.damping, self.max_iterations
        )

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        """Count the documents that have each term."""
        n_documents, frequencies = 0, Counter[str]()
        for doc in filter(len, docs):
            n_documents += 1
            frequencies.update(self.words(doc, np.array([0, len(doc)])).names)
        if not n_documents:
            raise ValueError(f"The `corpus` of {self.name!r} has no text. Check its path.")
        self._n_documents, self._frequencies = n_documents, dict(frequencies)

    def _get_state(self) -> dict[str, Any]:
        corpus = {"n_documents": self._n_documents, "frequencies": self._frequencies}
        return super()._get_state() | ({"corpus": corpus} if self._n_documents else {})

    def _set_state(self, state: dict[str, Any]) -> None:
        corpus = state.get("corpus", {"n_documents": 0, "frequencies": {}})
        n_documents = check_count("n_documents", corpus["n_documents"], least=0)
        if not all(0 < count <= n_documents for count in corpus["frequencies"].values()):
            raise ValueError("a document frequency is out of range")
        super()._set_state(state)
        self._n_documents, self._frequencies = n_documents, corpus["frequencies"]


def _preferences(preference: Preference, doc: Doc, edges: Ints) -> Floats:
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

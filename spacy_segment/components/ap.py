"""The `ap_segmenter` component."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..checks import check_choice, check_count, check_number, check_optional_count
from ..core.ap.propagation import AffinityPropagation
from ..core.cutting import Method
from ..features.extractor import Frequencies, Preference, Request
from .base import Segmenter
from .state import State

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

    def _method(self, request: Request) -> Method:
        propagation = self._propagation(self.solver)
        return propagation.guided if request.preference is None else propagation.pure

    def _calibration_method(self) -> Method:
        return self._propagation("exact").guided

    def _propagation(self, solver: str) -> AffinityPropagation:
        return AffinityPropagation(
            solver, self.similarity, self.window, self.damping, self.max_iterations
        )

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        """Count the documents that have each term."""
        n_documents, frequencies = 0, Counter[str]()
        for doc in filter(len, docs):
            n_documents += 1
            frequencies.update(self.words(doc, np.array([0, len(doc)])).names)
        if not n_documents:
            raise ValueError(f"The `corpus` of {self.name!r} has no text. Check its path.")
        self._frequencies = Frequencies(n_documents, dict(frequencies))

    def _get_state(self) -> State:
        corpus = {"corpus": self._frequencies._asdict()} if self._frequencies else {}
        return super()._get_state() | corpus

    def _set_state(self, state: State) -> None:
        corpus = Frequencies(**state["corpus"]) if "corpus" in state else None
        if corpus is not None:
            most = check_count("n_documents", corpus.n_documents)
            if not all(0 < count <= most for count in corpus.frequencies.values()):
                raise ValueError("a document frequency is out of range")
        super()._set_state(state)
        self._frequencies = corpus

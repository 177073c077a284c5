"""How a segmenter learns from right segments: by spaCy's training loop, or by calibration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import dot_to_object
from thinc.api import Optimizer, set_dropout_rate

from ..annotations import get_segments
from ..checks import check_number
from ..core.boundary.learning import Case, Gold, accumulate, get_loss
from ..core.boundary.model import BoundaryModel
from ..core.boundary.network import Network, Outputs, get_weights, set_weights
from ..core.boundary.posterior import decode_posterior
from ..core.calibration import Report, calibrate
from ..core.cutting import Method
from ..core.partition.problem import SMOOTHING
from ..features.architecture import check_network, check_weights, network_of, shipped_weights
from ..features.extractor import Extractor
from ..features.gold import to_golds
from ..features.units import has_sentences
from .running import batches_of
from .state import State
from .stateful import StatefulPipe

Corpus = Callable[[Language], Iterable[Example]]

# Calibration holds its documents in memory, and reads no further than this.
MAX_CALIBRATION_TOKENS = 2_000_000


class TrainableSegmenter(StatefulPipe):
    """`model` is the network. A calibration is a changed copy of it, which cuts in its place."""

    spans_key: str
    levels: int
    is_trainable = True

    def __init__(self, nlp: Language, name: str, network: Network) -> None:
        self._nlp, self.name, self.model = nlp, name, check_network(network)
        self._calibration: BoundaryModel | None = None

    @property
    def extractor(self) -> Extractor:
        raise NotImplementedError

    @property
    def boundary_model(self) -> BoundaryModel:
        return self._calibration or BoundaryModel(self._network)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the examples whose reference has segments, going on from any calibration."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if cases := self._cases(examples):
            if self._calibration is not None:
                set_weights(self.model, self._calibration.shifted_weights())
                self._calibration = None
            set_dropout_rate(self._network, drop)
            losses[self.name] += accumulate(self._network, cases)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: Sequence[Outputs] | None = None
    ) -> tuple[float, list[Outputs]]:
        """The mean loss of the network's outputs, or of `scores`, and its gradient for them."""
        if not (cases := self._cases(examples)):
            return 0.0, []
        inputs = [case.observations.inputs for case in cases]
        return get_loss(cases, scores or self.boundary_model.network.predict(inputs))

    def finish_update(self, sgd: Any) -> None:
        self.model.finish_update(sgd)

    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        """A plain generator, since `nlp.use_params` calls `next` on it."""
        with self.model.use_params(params):
            yield

    def calibrate(self, docs: Iterable[Doc]) -> Report:
        """Learn from Docs whose `doc.spans[spans_key]` are right, in place of any calibration."""
        checked = (self._check_gold(doc, number) for number, doc in enumerate(docs))
        first = next(batches_of(checked, MAX_CALIBRATION_TOKENS, MAX_CALIBRATION_TOKENS), [])
        if not (golds := self._golds(first)):
            raise ValueError(
                "There is nothing to calibrate on. Give at least one Doc that has several "
                f"sentences, and its segments in doc.spans[{self.spans_key!r}]."
            )
        model, report = calibrate(golds, BoundaryModel(self._network), self._calibration_method())
        self._calibration = None if report.kept_default else model
        return report

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Corpus | None = None,
        gold: Corpus | None = None,
    ) -> None:
        """Learn from `corpus`, and calibrate on `gold`. The network keeps its weights.

        Without `gold`, calibrate on the examples that have segments, unless the config lists
        training data, which training will learn from.
        """
        self._nlp = nlp = nlp or self._nlp
        if corpus is not None:
            self._learn_corpus(self.preprocess(example.predicted for example in corpus(nlp)))
        if gold is None and _lists_training_data(nlp):
            return
        references: Iterator[Doc] = (
            example.reference for example in (gold(nlp) if gold else get_examples())
        )
        if gold is None:
            references = (doc for doc in references if get_segments(doc, self.spans_key))
            if (first := next(references, None)) is None:
                return
            references = chain([first], references)
        self.calibrate(self.preprocess(doc.copy() for doc in references))

    def _calibration_method(self) -> Method:
        """How the component follows the boundary model. It runs dozens of times for each Doc."""
        return decode_posterior

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        """Learn from the `corpus` given at initialization."""
        raise NotImplementedError

    @property
    def _network(self) -> Network:
        """With its weights, which are read on first use."""
        return self.model if self.model.has_param("words") else self.model.initialize()

    def _cases(self, examples: Iterable[Example]) -> list[Case]:
        """A reference without sentences gets them, on a copy, from the components before this."""
        references = (e.reference for e in examples if e.reference.spans.get(self.spans_key))
        docs = [
            doc if has_sentences(doc) else next(self.preprocess([doc.copy()], disabled_too=True))
            for doc in references
        ]
        return list(map(Case.of, self._golds(docs)))

    def _golds(self, docs: list[Doc]) -> list[Gold]:
        # A `smoothing` of 0 would keep the layout and the wording from the network.
        extractor = replace(self.extractor, smoothing=self.extractor.smoothing or SMOOTHING)
        return to_golds(docs, extractor, self.spans_key, is_nested=self.levels > 1)

    def _check_gold(self, doc: Doc, number: int) -> Doc:
        if not isinstance(doc, Doc) or (len(doc) and not doc.spans.get(self.spans_key)):
            raise ValueError(
                f"Calibration needs Docs with the right segments in doc.spans[{self.spans_key!r}], "
                f"but item {number} has none. `spacy_segment.read_gold` reads such Docs."
            )
        return doc

    def _get_state(self) -> State:
        """What was learned is stored whole, so that other shipped weights do not change it."""
        state: State = {}
        weights, shipped = get_weights(self._network), shipped_weights()
        if not all(np.array_equal(weights[name], shipped[name]) for name in shipped):
            state["weights"] = weights
        if (calibration := self._calibration) is not None:
            weights, shift = get_weights(calibration.network), calibration.penalty_shift
            state["calibration"] = {"weights": weights, "penalty_shift": shift}
        return state

    def _set_state(self, state: State) -> None:
        calibration = None
        if saved := state.get("calibration"):
            shift = check_number("penalty_shift", saved["penalty_shift"])
            calibration = BoundaryModel(network_of(check_weights(saved["weights"])), shift)
        if "weights" in state:
            set_weights(self.model, check_weights(state["weights"]))
        elif self.model.has_param("words"):
            set_weights(self.model, self.model.attrs["load"]())
        self._calibration = calibration


def _lists_training_data(nlp: Language) -> bool:
    """Whether the config's training corpus has a path, or is a reader that needs none."""
    config = nlp.config.interpolate()
    try:
        corpus = dot_to_object(config, config["training"]["train_corpus"])
    except KeyError:
        return False
    return corpus.get("path", True) is not None

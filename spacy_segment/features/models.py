"""The boundary models that a config can choose. They import their kernels on first use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.util import registry

from ..core.boundary.model import BoundaryModel, Evidence
from ..core.boundary.network import Network, packaged_network, read_network
from ..core.partition.problem import Problem


class HandSetModel:
    name = "spacy_segment.BoundaryModel.v1"
    reads_structure = False

    def __call__(self, problems: Sequence[Problem]) -> list[Evidence]:
        from ..core.boundary.hand_set import weigh

        return list(map(weigh, problems))

    def to_state(self) -> dict[str, Any]:
        return {}

    def with_state(self, state: dict[str, Any]) -> BoundaryModel:
        return self


class LearnedModel:
    name = "spacy_segment.BoundaryModel.v2"
    reads_structure = True

    def __init__(self, weights: Path | Network | None = None) -> None:
        self._weights = weights

    @cached_property
    def network(self) -> Network:
        """Read on first use, since a saved pipeline holds its weights and may lack their file."""
        if isinstance(self._weights, Path):
            return read_network(self._weights)
        return self._weights or packaged_network()

    def __call__(self, problems: Sequence[Problem]) -> list[Evidence]:
        from ..core.boundary.learned import weigh

        return [weigh(problem, self.network) for problem in problems]

    def to_state(self) -> dict[str, Any]:
        return {} if self._weights is None else dict(self.network.weights)

    def with_state(self, state: dict[str, Any]) -> BoundaryModel:
        return LearnedModel(Network(state) if state else None)


def check_model(model: Any) -> BoundaryModel:
    if not isinstance(model, BoundaryModel):
        raise ValueError(
            f"`boundary_model` must be a registered model, such as "
            f"{{'@misc': {LearnedModel.name!r}}}, but is {model!r}."
        )
    return model


@registry.misc(HandSetModel.name)
def make_hand_set_model() -> BoundaryModel:
    return HandSetModel()


@registry.misc(LearnedModel.name)
def make_learned_model(weights: str | None = None) -> BoundaryModel:
    """`weights` names a file from `spacy_segment.training`, to replace the packaged one."""
    return LearnedModel(None if weights is None else Path(weights))

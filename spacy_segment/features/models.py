"""The boundary models that a config can choose. They import their kernels on first use."""

from collections.abc import Sequence
from typing import Any

from spacy.util import registry

from ..core.boundary.model import BoundaryModel, Evidence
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


def check_model(model: Any) -> BoundaryModel:
    if not isinstance(model, BoundaryModel):
        raise ValueError(
            f"`boundary_model` must be a registered model, such as "
            f"{{'@misc': {HandSetModel.name!r}}}, but is {model!r}."
        )
    return model


@registry.misc(HandSetModel.name)
def make_hand_set_model() -> BoundaryModel:
    return HandSetModel()

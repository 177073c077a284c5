"""What a boundary model is: a function from documents to the scores of their segmentations."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from ..arrays import Floats, Matrix
from ..partition.problem import Problem

if TYPE_CHECKING:
    from ..text.bags import Bags


class Decoding(NamedTuple):
    """How a model's posterior is turned into cuts."""

    threshold: float  # cut where a cut is more probable than this
    radius: float  # a near miss is within this share of the expected segment length
    length_power: float  # the prior of a segment's length falls with this power of it
    strength_radius: float  # as `radius`, for the strength of a cut
    strength_slope: float = 1.0  # from the log odds of a cut nearby to those that it is right
    strength_bias: float = 0.0
    natural_cut: float = 0.0  # under a size limit, the gain of a cut that is certain without one
    upper_level: float = 1.0  # the share of the usual count for a level that has another below it


class Evidence(NamedTuple):
    """The log probability of a segmentation of N units, up to a constant, as terms to add up."""

    cut_scores: Floats  # N + 1; for a cut before each unit
    penalty: float  # for every cut
    segment_scores: Callable[[int], Matrix]  # for a width, the band [start, length - 1]
    n_units: float  # N, or that of a full-sized part of a longer document
    decoding: Decoding
    vectors: "Bags"  # the units' tf-idf vectors, which affinity propagation reuses


@runtime_checkable
class BoundaryModel(Protocol):
    name: str  # its registered name, which saved state records
    reads_structure: bool  # whether it weighs `Problem.signals`, in place of hand-set scores

    def __call__(self, problems: Sequence[Problem]) -> list[Evidence]: ...

    def to_state(self) -> dict[str, Any]:
        """Whatever its name does not fix, as plain data."""

    def with_state(self, state: dict[str, Any]) -> "BoundaryModel": ...

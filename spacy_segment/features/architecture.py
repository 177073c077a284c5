"""The boundary network as a registered architecture, and the files that hold its weights."""

from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from spacy.util import registry
from thinc.api import Model

from ..core.boundary.inputs import N_INPUTS
from ..core.boundary.network import Weights, build_network, weight_shapes

ARCHITECTURE = "spacy_segment.BoundaryModel.v3"
_SHIPPED = Path(__file__).parents[1] / "core" / "boundary" / "weights.npz"


@registry.architectures(ARCHITECTURE)
def make_boundary_network(weights: str | None = None) -> Model:
    """`weights` names a file from `spacy_segment.training`, to replace the shipped one."""
    # Read on first use, since a saved pipeline holds its weights and may lack their file.
    return build_network(shipped_weights if weights is None else partial(read_weights, weights))


def network_of(weights: Weights) -> Model:
    return build_network(partial(dict, weights)).initialize()


@cache
def shipped_weights() -> Weights:
    return read_weights(_SHIPPED)


def read_weights(path: str | Path) -> Weights:
    try:
        with np.load(path) as arrays:
            return check_weights(arrays)
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(
            f"{str(path)!r} holds no weights of the boundary model ({error}). Give `weights` a "
            "file that this version's `python -m spacy_segment.training` wrote."
        ) from error


def check_weights(arrays: Any) -> Weights:
    """The network's weights among `arrays`, if they have its shapes and are finite."""
    shapes = weight_shapes(N_INPUTS)
    weights = {name: np.asarray(arrays[name], dtype=np.float32) for name in shapes}
    for name, shape in shapes.items():
        if weights[name].shape != shape or not np.isfinite(weights[name]).all():
            raise ValueError(f"{name!r} is not {shape} finite numbers")
    return weights


def check_network(network: Any) -> Model:
    if not isinstance(network, Model):
        raise ValueError(
            "`boundary_model` must be a registered architecture, such as "
            f"{{'@architectures': {ARCHITECTURE!r}}}, but is {network!r}."
        )
    return network

"""Fitted topics as plain data. docs/alignment.md describes the format."""

import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
import srsly

from ..core.text.collection import N_PLACES
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.statistics import Tally
from .fitting import Fitted
from .table import Topic

_NUMBER = "<f4"


def to_state(fitted: Fitted) -> dict[str, Any]:
    tally = fitted.model.tally
    n_dimensions = len(tally.vector_products)
    arrays = _shapes(len(tally.terms), tally.n_topics, n_dimensions)
    content = {
        "topics": [asdict(topic) for topic in fitted.topics],
        "terms": tally.terms,
        "n_documents": tally.n_documents,
        "n_dropped": tally.n_dropped,
        "n_dimensions": n_dimensions,
        "arrays": {name: getattr(tally, name).astype(_NUMBER).tobytes() for name in arrays},
    }
    return content | {"checksum": _checksum(content)}


def from_state(state: dict[str, Any]) -> Fitted:
    if state["checksum"] != _checksum({k: v for k, v in state.items() if k != "checksum"}):
        raise ValueError("the topics do not match their checksum")
    topics = tuple(Topic(**topic) for topic in state["topics"])
    shapes = _shapes(len(state["terms"]), len(topics), state["n_dimensions"])
    arrays: dict[str, Any] = {
        name: np.frombuffer(state["arrays"][name], _NUMBER).astype(np.float32).reshape(shape)
        for name, shape in shapes.items()
    }
    counts = {name: state[name] for name in ("n_documents", "n_dropped")}
    return Fitted(Model(Tally(list(state["terms"]), **arrays, **counts)), topics)


def _checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(srsly.msgpack_dumps(content))


def _shapes(n_terms: int, n_topics: int, n_dimensions: int) -> dict[str, tuple[int, ...]]:
    return {
        "counts": (n_terms, n_topics),
        "count_logs": (n_terms,),
        "spread": (n_terms,),
        "stop_spread": (n_terms,),
        "moves": (n_topics + 1, n_topics + 1),
        "places": (N_PLACES, n_topics),
        "presence": (n_topics,),
        "vector_counts": (n_topics,),
        "vector_sums": (n_topics, n_dimensions),
        "vector_products": (n_dimensions, n_dimensions),
    }

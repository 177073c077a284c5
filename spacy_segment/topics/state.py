"""Fitted topics as plain data. docs/alignment.md describes the format."""

import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
import srsly

from ..core.finding.model import Finder
from ..core.text.collection import N_PLACES
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.parameters import VERSIONS
from ..core.topic_hmm.statistics import Statistics
from ..core.wmi.joint import JointModel
from .aligner import Aligner
from .methods import Settings
from .table import Topic

_NUMBER = "<f4"
_JOINT_ARRAYS = "columns", "weights", "table"
_FIELDS = {"moves": "transitions"}  # where a saved key is not the name of its field


def to_state(aligner: Aligner) -> dict[str, Any]:
    statistics = aligner.model.statistics
    n_dimensions = len(statistics.vector_products)
    arrays = _shapes(len(statistics.terms), statistics.n_topics, n_dimensions)
    content = {
        "topics": [asdict(topic) for topic in aligner.topics],
        "terms": statistics.terms,
        "n_documents": statistics.n_documents,
        "n_dropped": statistics.n_dropped,
        "n_dimensions": n_dimensions,
        "arrays": {
            key: getattr(statistics, _FIELDS.get(key, key)).astype(_NUMBER).tobytes()
            for key in arrays
        },
        "version": aligner.model.parameters.version,
        "words": aligner.words,
        "headings": aligner.headings,
    }
    if aligner.finder is not None:
        content["finder"] = aligner.finder.to_state()
    if aligner.joint is not None:
        joint = asdict(aligner.joint)
        content["joint"] = joint | {key: joint[key].tolist() for key in _JOINT_ARRAYS}
    return content | {"checksum": _checksum(content)}


def from_state(state: dict[str, Any], settings: Settings) -> Aligner:
    if state["checksum"] != _checksum({k: v for k, v in state.items() if k != "checksum"}):
        raise ValueError("the topics do not match their checksum")
    topics = [Topic(**topic) for topic in state["topics"]]
    shapes = _shapes(len(state["terms"]), len(topics), state["n_dimensions"])
    arrays: dict[str, Any] = {
        _FIELDS.get(key, key): np.frombuffer(state["arrays"][key], _NUMBER)
        .astype(np.float32)
        .reshape(shape)
        for key, shape in shapes.items()
    }
    counts = {name: state[name] for name in ("n_documents", "n_dropped")}
    statistics = Statistics(list(state["terms"]), **arrays, **counts)
    model = Model(statistics, VERSIONS[state.get("version", 1)])
    if joint := state.get("joint"):
        arrays = {key: np.array(joint[key]) for key in _JOINT_ARRAYS}
        joint = JointModel(joint["terms"], **arrays)
    # Format 1 kept no words but the keywords.
    words = state.get("words", [word for topic in topics for word in topic.keywords])
    finder = Finder.from_state(state["finder"]) if "finder" in state else None
    return Aligner(settings, model, topics, joint, finder, words, state.get("headings", {}))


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

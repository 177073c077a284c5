"""The topics and the finders of formats 1 and 2, in today's form."""

import zlib
from typing import Any

import numpy as np
import srsly

State = dict[str, Any]

_STATISTICS = "terms", "n_documents", "n_dropped"
# From an earlier finder's log odds to today's: its scores were tempered, and its words' evidence
# was summed where today's saturates.
_TEMPERATURE, _WORD_GAIN = 2.5, 1.25


def migrate_topics(old: State, number: int) -> State:
    """What `wmi_segmenter` stored under "topics" in format `number`."""
    content = {key: value for key, value in old.items() if key != "checksum"}
    if number == 1 and old["checksum"] != zlib.crc32(srsly.msgpack_dumps(content)):
        raise ValueError("the topics do not match their checksum")
    n_topics, width = len(old["topics"]), old["n_dimensions"]
    shapes = {
        "counts": (len(old["terms"]), n_topics),
        "moves": (n_topics + 1, n_topics + 1),
        "places": (6, n_topics),
        "vector_sums": (n_topics, width),
        "vector_products": (width, width),
    }
    arrays = {key: _array(data, shapes.get(key, -1)) for key, data in old["arrays"].items()}
    arrays["transitions"] = arrays.pop("moves")
    if joint := old.get("joint"):
        joint = joint | {key: np.array(joint[key]) for key in ("columns", "weights", "table")}
    return {
        "topics": old["topics"],
        "statistics": arrays | {key: old[key] for key in _STATISTICS},
        "joint": joint,
        "finder": _migrate_model(old["finder"]) if "finder" in old else None,
        "words": old.get("words", []),
        "headings": old.get("headings", {}),
    }


def migrate_finder(old: State, number: int) -> State:
    """The state of a fitted `passage_finder`, which came with format 2. It kept no queries."""
    finder = _migrate_model(old["finder"])
    return old | {"finder": finder, "queries": [["", 0] for _ in finder["labels"]], "examples": []}


def _migrate_model(old: State) -> State:
    """Its models of a passage's words and vectors, given and learned, add up to one classifier."""
    arrays = {key: _array(saved["data"], saved["shape"]) for key, saved in old["arrays"].items()}
    counts, frequencies, slopes = arrays["counts"][:2], arrays["frequencies"], arrays["slopes"]
    ratios = np.log1p(counts / frequencies[:, None])
    ratios -= (frequencies @ ratios)[:, None]
    words = _WORD_GAIN * (slopes[:2, None] * ratios).sum(axis=0)
    vectors = (slopes[4:, None] * arrays["directions"]).sum(axis=0)
    bias = arrays["intercepts"] - (slopes * arrays["baselines"])[4:].sum(axis=0)
    weights = np.vstack([words, vectors, bias]) / _TEMPERATURE
    return {
        "labels": old["labels"],
        "terms": old["terms"],
        "pairs": np.zeros(0, dtype=np.int64),
        "queries": 0 * words,
        "query_weights": 0 * bias,
        "weights": weights,
        "corrections": 0 * weights,
    }


def _array(data: bytes, shape: Any) -> np.ndarray:
    return np.frombuffer(data, "<f4").astype(np.float32).reshape(shape)

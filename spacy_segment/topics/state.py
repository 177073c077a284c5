"""Fitted topics as plain data and arrays."""

from dataclasses import asdict
from typing import Any

from ..core.finding.model import Finder
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.statistics import Statistics
from ..core.wmi.joint import JointModel
from .aligner import Aligner
from .methods import Settings
from .table import Topic


def to_state(aligner: Aligner) -> dict[str, Any]:
    return {
        "topics": [asdict(topic) for topic in aligner.topics],
        "statistics": vars(aligner.model.statistics),
        "joint": aligner.joint and asdict(aligner.joint),
        "finder": aligner.finder and aligner.finder.to_state(),
        "words": aligner.words,
        "headings": aligner.headings,
    }


def from_state(state: dict[str, Any], settings: Settings) -> Aligner:
    return Aligner(
        settings,
        Model(Statistics(**state["statistics"])),
        [Topic(**topic) for topic in state["topics"]],
        state["joint"] and JointModel(**state["joint"]),
        state["finder"] and Finder(**state["finder"]),
        state["words"],
        state["headings"],
    )

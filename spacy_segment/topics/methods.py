"""The two methods of alignment that `search` can name. They import SciPy on first use."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from spacy.util import registry

from ..checks import check_choice, check_count, check_number
from ..core.arrays import Ints, Matrix

if TYPE_CHECKING:
    from ..core.text.collection import Collection
    from ..core.wmi.joint import JointModel

MAX_TOPICS = 100
MAX_STARTS = 100
MAX_TERM_CLUSTERS = 2_000


class Settings(NamedTuple):
    """The component's settings that fitting depends on."""

    search: "TopicHMM | JointWMI"
    n_topics: int | None
    weighted: bool
    n_term_clusters: int | None
    repeat_topics: bool
    seed: int


@registry.misc("spacy_segment.MergeSearch.v1")
@dataclass(frozen=True)
class TopicHMM:
    """The default: a hidden Markov model, whose topics are found by merging."""

    starts: int = 4

    def __post_init__(self) -> None:
        check_count("starts", self.starts, most=MAX_STARTS)

    def __call__(
        self, collection: "Collection", hints: Matrix, settings: Settings, n_cuts: int | None
    ) -> tuple[Ints, "JointModel | None"]:
        from ..core.topic_hmm.heldout import HeldOut
        from ..core.topic_hmm.merging import Search

        objective = HeldOut(
            collection, hints, weighted=settings.weighted, repeats=settings.repeat_topics
        )
        search = Search(objective, settings.seed)
        return search.find_topics(settings.n_topics, self.starts, n_cuts), None


@registry.misc("spacy_segment.PaperSearch.v1")
@dataclass(frozen=True)
class JointWMI:
    """The method of Sun, Zhou, Zha and Yen."""

    start: Literal["equal", "alone"] = "equal"
    document_exponent: float = 1.0
    topic_exponent: float = 1.0

    def __post_init__(self) -> None:
        check_choice("start", self.start, ("equal", "alone"))
        check_number("document_exponent", self.document_exponent, least=0, most=10)
        check_number("topic_exponent", self.topic_exponent, least=0, most=10)

    def __call__(
        self, collection: "Collection", hints: Matrix, settings: Settings, n_cuts: int | None
    ) -> tuple[Ints, "JointModel | None"]:
        from ..core.wmi.joint import align_as_published

        if settings.n_topics is None:
            raise ValueError("The paper's `search` cannot choose a count. Set `n_topics`.")
        if hints.size or settings.repeat_topics:
            raise ValueError(
                "The paper's `search` knows neither named topics (`seed_words`, labelled segments) "
                "nor `repeat_topics`. Drop them, or use the default `search`."
            )
        return align_as_published(
            collection,
            settings.n_topics,
            start=self.start,
            exponents=(self.document_exponent, self.topic_exponent) if settings.weighted else None,
            n_clusters=settings.n_term_clusters,
            seed=settings.seed,
        )

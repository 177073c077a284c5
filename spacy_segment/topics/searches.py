"""The searches that a config can choose. They import their kernels on first use."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from spacy.util import registry

from ..checks import check_choice, check_count, check_number
from ..core.arrays import Ints, Matrix

if TYPE_CHECKING:
    from ..core.text.collection import Collection

MAX_TOPICS = 100
MAX_STARTS = 100
MAX_TERM_CLUSTERS = 2_000


class Settings(NamedTuple):
    """The component's settings that fitting depends on."""

    n_topics: int | None
    weighted: bool
    n_term_clusters: int | None
    repeat_topics: bool
    seed: int


@dataclass(frozen=True)
class MergeSearch:
    starts: int
    is_published: ClassVar[bool] = False

    def __call__(self, collection: "Collection", hints: Matrix, settings: Settings) -> Ints:
        from ..core.topic_hmm.search import find_topics

        return find_topics(
            collection,
            hints,
            settings.n_topics,
            n_starts=self.starts,
            weighted=settings.weighted,
            repeats=settings.repeat_topics,
            seed=settings.seed,
        )


@dataclass(frozen=True)
class PaperSearch:
    start: str
    exponents: tuple[float, float]
    is_published: ClassVar[bool] = True

    def __call__(self, collection: "Collection", hints: Matrix, settings: Settings) -> Ints:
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
            exponents=self.exponents if settings.weighted else None,
            n_clusters=settings.n_term_clusters,
            seed=settings.seed,
        )


Search = MergeSearch | PaperSearch


@registry.misc("spacy_segment.MergeSearch.v1")
def make_merge_search(starts: int = 4) -> MergeSearch:
    return MergeSearch(check_count("starts", starts, most=MAX_STARTS))


@registry.misc("spacy_segment.PaperSearch.v1")
def make_paper_search(
    start: Literal["equal", "alone"] = "equal",
    document_exponent: float = 1.0,
    topic_exponent: float = 1.0,
) -> PaperSearch:
    exponents = (
        check_number("document_exponent", document_exponent, least=0, most=10),
        check_number("topic_exponent", topic_exponent, least=0, most=10),
    )
    return PaperSearch(check_choice("start", start, ("equal", "alone")), exponents)

"""The aligner: it searches a sample for topics, counts them everywhere, and assigns them."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from ..core.arrays import Ints
from ..core.finding.model import Finder
from ..core.text.collection import UNALIGNED, Collection, DocumentArrays
from ..core.topic_hmm.evidence import VECTOR_CENTRING
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.statistics import Statistics
from ..core.wmi.joint import JointModel
from .description import describe_topics, with_titles
from .headings import confine, heading_hints, resemblance_hints, shared_headings
from .methods import MAX_TOPICS, Settings
from .naming import find_names, label_hints, name_hints, split_off_examples
from .records import Record
from .sampling import Ticket, draw
from .stems import frequent_words
from .table import Topic

# In words. More than the first adds little to the search, and the second bounds memory.
SEARCH_SIZE = 400_000
FIT_SIZE = 20_000_000
_CHECKED_CHARACTERS = 2_000  # of each document, for the words that check the stemmer


@dataclass(frozen=True)
class Aligner:
    """Fitted topics. It never changes, so threads can share it."""

    settings: Settings
    model: Model
    topics: Sequence[Topic]
    joint: JointModel | None  # assigns the topics if the paper's method found them
    finder: Finder | None  # of the named topics
    words: Sequence[str]  # show whether the stemmer has changed
    headings: Mapping[str, int]  # the topic of each shared one

    def assign(self, documents: Sequence[DocumentArrays]) -> tuple[Collection, Ints]:
        """The documents side by side, and each unit's topic or UNALIGNED."""
        collection = Collection(documents, VECTOR_CENTRING)
        if self.joint is not None:
            return collection, self.joint.assign(collection)
        hints = heading_hints(documents, self.headings, len(self.topics))
        hints += name_hints(self.finder, documents, [topic.name for topic in self.topics])
        path = self.model.assign(
            collection, hints, weighted=self.settings.weighted, repeats=self.settings.repeat_topics
        )
        return collection, confine(path, documents, self.headings)

    def count(self, documents: Iterable[DocumentArrays]) -> Statistics | None:
        """The statistics of `documents` under these topics; None if there are no documents."""
        total = None
        for batch in minibatch_by_words(documents, SEARCH_SIZE, get_length=lambda d: d.size):
            total = Statistics.sum([total, Statistics.of(*self.assign(batch), len(self.topics))])
        return total

    def with_statistics(self, statistics: Statistics | None) -> "Aligner":
        """The same topics, estimated from `statistics`."""
        if statistics is None:
            return self
        statistics = statistics.pruned()
        if self.settings.n_term_clusters is not None:
            statistics = statistics.clustered(self.settings.n_term_clusters, self.settings.seed)
        shares = (statistics.presence.astype(np.float64) / statistics.n_documents).tolist()
        topics = [replace(topic, share=shares[topic.id]) for topic in self.topics]
        return replace(self, model=Model(statistics), topics=topics)

    def to_state(self) -> dict[str, Any]:
        return {
            "topics": [asdict(topic) for topic in self.topics],
            "statistics": vars(self.model.statistics),
            "joint": self.joint and asdict(self.joint),
            "finder": self.finder and self.finder.to_state(),
            "words": self.words,
            "headings": self.headings,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], settings: Settings) -> "Aligner":
        model = Model(Statistics(**state["statistics"]))
        topics = [Topic(**topic) for topic in state["topics"]]
        joint = state["joint"] and JointModel(**state["joint"])
        finder = state["finder"] and Finder(**state["finder"])
        return cls(settings, model, topics, joint, finder, state["words"], state["headings"])


def fit_aligner(
    records: Iterable[Record],
    settings: Settings,
    seed_terms: Mapping[str, set[str]],
    make_doc: Callable[[str], Doc] | None,
) -> Aligner:
    """With `make_doc`, the topics are meant to be kept: they get titles, and words to check."""
    random = np.random.default_rng(settings.seed)
    # Labelled documents are sure of a place in the sample.
    kept = draw((Ticket(random.random() + bool(r.labels), r.size, r) for r in records), FIT_SIZE)
    sample = [ticket.item for ticket in draw(kept, SEARCH_SIZE)]
    names = _given_names(sample, seed_terms, settings.n_topics or MAX_TOPICS)
    documents, examples = split_off_examples(sample)
    finder = find_names(documents, examples, seed_terms)

    hints = label_hints(documents, names) + name_hints(finder, documents, names)
    # A given count may ask for topics that are broader or finer than the headings.
    headings = {} if settings.n_topics else shared_headings(documents, hints)
    hints = np.pad(hints, [(0, 0), (0, len(headings))])
    hints += heading_hints(documents, headings, hints.shape[1])
    hints += resemblance_hints(documents, headings, hints.shape[1])
    counts = [record.n_segments - 1 for record in documents if record.n_segments]
    collection = Collection(documents, VECTOR_CENTRING)
    path, joint = settings.search(collection, hints, settings, sum(counts) if counts else None)
    path = confine(path, documents, headings)

    # The topics that were found are numbered by their usual place.
    found = np.unique(path[path != UNALIGNED]).tolist()
    order = sorted(found, key=lambda topic: collection.progress[path == topic].mean())
    _warn_of_lost_topics(order, names, settings.n_topics or 0)
    path = np.array([UNALIGNED if t == UNALIGNED else order.index(t) for t in path.tolist()])
    headings = {heading: order.index(t) for heading, t in headings.items() if t in order}
    joint = joint and replace(joint, table=joint.table[order])

    statistics, words = Statistics.of(collection, path, len(order)), []
    topic_names = [names[topic] if topic < len(names) else None for topic in order]
    topics = describe_topics(documents, collection, path, statistics, topic_names)
    if make_doc is not None:
        topics = with_titles(topics, documents, np.split(path, collection.offsets[1:-1]), make_doc)
        words = frequent_words(make_doc(r.text[:_CHECKED_CHARACTERS]) for r in documents)
    aligner = Aligner(settings, Model(statistics), topics, joint, finder, words, headings)
    aligner = aligner.with_statistics(statistics)
    if len(kept) == len(sample):
        return aligner
    return aligner.with_statistics(aligner.count(ticket.item for ticket in kept))


def _given_names(records: Sequence[Record], seeded: Iterable[str], most: int) -> list[str]:
    labels = [label for record in records for label in record.labels]
    if len(records) < 2 and not labels:
        raise ValueError(
            f"Fitting topics takes at least two documents with text, but got {len(records)}."
        )
    names = [name for name in dict.fromkeys([*seeded, *labels]) if name]
    if len(names) > most:
        raise ValueError(
            f"`seed_words` and the segments' labels name {len(names)} topics, but `n_topics` "
            f"allows {most}. Raise it, or name fewer."
        )
    return names


def _warn_of_lost_topics(found: Sequence[int], names: Sequence[str], n_topics: int) -> None:
    if lost := [name for topic, name in enumerate(names) if topic not in found]:
        warnings.warn(f"No passage fits the topics {lost}, so they are left out.", stacklevel=2)
    if 0 < len(found) < n_topics:
        warnings.warn(
            f"The documents fill only {len(found)} of the {n_topics} topics that were asked for. "
            "The others are left out.",
            stacklevel=2,
        )

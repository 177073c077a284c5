"""The aligner: it searches a sample for topics, counts them everywhere, and assigns them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Ints, Matrix
from ..core.finding.model import Finder
from ..core.text.collection import UNALIGNED, Collection, DocumentArrays
from ..core.topic_hmm.evidence import VECTOR_CENTRING
from ..core.topic_hmm.merging import MOST_CHOSEN
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.statistics import Statistics
from ..core.wmi.joint import JointModel
from .description import describe_topics, with_titles
from .headings import confine, heading_hints, resemblance_hints, shared_headings
from .methods import MAX_TOPICS, Settings
from .naming import find_names, is_example, label_hints, name_hints
from .records import Record, common_words
from .sampling import Ticket, draw
from .table import Topic

# In words. More than the first adds little to the search, and the second bounds memory.
SEARCH_SIZE = 400_000
FIT_SIZE = 20_000_000


@dataclass(frozen=True)
class Aligner:
    """Fitted topics. It never changes, so threads can share it."""

    settings: Settings
    model: Model
    topics: Sequence[Topic]
    joint: JointModel | None = None  # assigns the topics if the paper's method found them
    finder: Finder | None = None  # of the named topics
    words: Sequence[str] = field(default_factory=list)  # show whether the stemmer has changed
    headings: Mapping[str, int] = field(default_factory=dict)  # the topic of each shared one

    @classmethod
    def fit(
        cls,
        records: Iterable[Record],
        settings: Settings,
        seed_terms: Mapping[str, set[str]],
        make_doc: Callable[[str], Doc] | None,
    ) -> "Aligner":
        """The topics get titles if `make_doc` is given."""
        random = np.random.default_rng(settings.seed)
        # Labelled documents are sure of a place in the sample.
        tickets = (Ticket(random.random() + bool(r.labels), r.size, r) for r in records)
        kept = draw(tickets, FIT_SIZE)
        sample = [ticket.item for ticket in draw(kept, SEARCH_SIZE)]
        aligner = cls._search(sample, settings, seed_terms, make_doc)
        if len(kept) == len(sample):
            return aligner
        return aligner.with_statistics(aligner.count(ticket.item for ticket in kept))

    @classmethod
    def _search(
        cls,
        records: Sequence[Record],
        settings: Settings,
        seed_terms: Mapping[str, set[str]],
        make_doc: Callable[[str], Doc] | None,
    ) -> "Aligner":
        if len(records) < 2 and not any(record.labels for record in records):
            raise ValueError(
                f"Fitting topics takes at least two documents with text, but got {len(records)}."
            )
        labels = [label for record in records for label in record.labels]
        names = [name for name in dict.fromkeys([*seed_terms, *labels]) if name]
        if len(names) > (most := settings.n_topics or MAX_TOPICS):
            raise ValueError(
                f"`seed_words` and the segments' labels name {len(names)} topics, but `n_topics` "
                f"allows {most}. Raise it, or name fewer."
            )
        examples = list(filter(is_example, records))
        if len(records) - len(examples) < 2:  # then they are all that there is to learn from
            examples = []
        records = list(filterfalse(is_example, records)) if examples else records
        finder = find_names(records, examples, seed_terms)
        collection = Collection(records, VECTOR_CENTRING)
        hints = label_hints(records, names)
        if finder is not None:
            hints += name_hints(finder, records, names)
        # A given count may ask for topics that are broader or finer than the headings.
        headings = {} if settings.n_topics else _topic_headings(records, hints)
        hints = np.hstack([hints, np.zeros((len(hints), len(headings)), np.float32)])
        hints += heading_hints(records, headings, hints.shape[1])
        hints += resemblance_hints(records, headings, hints.shape[1])
        counts = [record.n_segments - 1 for record in records if record.n_segments]
        path, joint = settings.search(collection, hints, settings, sum(counts) if counts else None)
        path = confine(path, records, headings)

        statistics = Statistics.of(collection, path, max(int(path.max()) + 1, hints.shape[1]))
        order = np.argsort(statistics.usual_places, kind="stable")
        order = order[statistics.presence[order] > 0]
        if lost := [name for topic, name in enumerate(names) if topic not in order]:
            warnings.warn(f"No passage fits the topics {lost}, so they are left out.", stacklevel=2)
        if 0 < len(order) < (settings.n_topics or 0):
            warnings.warn(
                f"The documents fill only {len(order)} of the {settings.n_topics} topics that were "
                "asked for. The others are left out.",
                stacklevel=2,
            )
        ids = np.full(statistics.n_topics + 1, UNALIGNED)
        ids[order] = np.arange(len(order))
        path, statistics = ids[path], statistics.reordered(order)
        topic_names = [names[topic] if topic < len(names) else None for topic in order]
        topics = describe_topics(records, collection, path, statistics, topic_names)
        if make_doc is not None:
            topics = with_titles(
                topics, records, np.split(path, collection.offsets[1:-1]), make_doc
            )
        joint = joint and replace(joint, table=joint.table[order])
        words = common_words(records, collection)
        headings = {heading: int(ids[t]) for heading, t in headings.items() if t in order}
        aligner = cls(settings, Model(statistics), topics, joint, finder, words, headings)
        return aligner.with_statistics(statistics)

    def assign(self, document: DocumentArrays) -> Ints:
        """Each unit's topic, or UNALIGNED."""
        return self._assign([document])[1]

    def count(self, documents: Iterable[DocumentArrays]) -> Statistics | None:
        """The statistics of `documents` under these topics; None if there are no documents."""
        total = None
        for batch in _in_batches(documents):
            part = Statistics.of(*self._assign(batch), len(self.topics))
            total = add_statistics([total, part])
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

    def _assign(self, documents: Sequence[DocumentArrays]) -> tuple[Collection, Ints]:
        settings = self.settings
        collection = Collection(documents, VECTOR_CENTRING)
        if self.joint is not None:
            return collection, self.joint.assign(collection)
        hints = heading_hints(documents, self.headings, len(self.topics))
        if self.finder is not None:
            hints += name_hints(self.finder, documents, [topic.name for topic in self.topics])
        path = self.model.assign(
            collection, hints, weighted=settings.weighted, repeats=settings.repeat_topics
        )
        return collection, confine(path, documents, self.headings)


def add_statistics(parts: Iterable[Statistics | None]) -> Statistics | None:
    """A sum of bounded size. It keeps spare terms, which a later part may show to be common."""
    given = [part for part in parts if part is not None]
    return Statistics.sum(given).pruned(spare=4) if given else None


def _in_batches(documents: Iterable[DocumentArrays]) -> Iterator[list[DocumentArrays]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size
        if size >= SEARCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _topic_headings(records: Sequence[Record], hints: Matrix) -> dict[str, int]:
    """A topic for each shared heading, after the named ones."""
    headings = shared_headings(records, np.asarray((hints > 0).any(axis=1)))
    return dict(zip(headings, range(hints.shape[1], MOST_CHOSEN), strict=False))

"""The aligner: it searches a sample for topics, counts them everywhere, and assigns them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Ints, Matrix
from ..core.text.collection import UNALIGNED, Collection, DocumentArrays, one_hot
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.parameters import LATEST
from ..core.topic_hmm.statistics import Statistics
from ..core.wmi.joint import JointModel
from .description import describe_topics, with_titles
from .methods import MAX_TOPICS, Settings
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
    words: Sequence[str] = field(default_factory=list)  # show whether the stemmer has changed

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
        collection = Collection(records, LATEST.vector_centring)
        names, hints = _hints(collection, records, seed_terms, settings.n_topics)
        counts = [record.n_segments - 1 for record in records if record.n_segments]
        path, joint = settings.search(collection, hints, settings, sum(counts) if counts else None)

        statistics = Statistics.of(collection, path, max(int(path.max()) + 1, len(names)))
        order = np.argsort(statistics.usual_places, kind="stable")
        order = order[statistics.presence[order] > 0]
        if lost := [name for topic, name in enumerate(names) if topic not in order]:
            warnings.warn(f"No passage fits the topics {lost}, so they are left out.", stacklevel=2)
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
        aligner = cls(settings, Model(statistics, LATEST), topics, joint, words)
        return aligner.with_statistics(statistics)

    def assign(self, document: DocumentArrays) -> Ints:
        """Each unit's topic, or UNALIGNED."""
        return self._assign(Collection([document], self.model.parameters.vector_centring))

    def count(self, documents: Iterable[DocumentArrays]) -> Statistics | None:
        """The statistics of `documents` under these topics; None if there are no documents."""
        total = None
        for batch in in_batches(documents):
            collection = Collection(batch, self.model.parameters.vector_centring)
            part = Statistics.of(collection, self._assign(collection), len(self.topics))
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
        return replace(self, model=Model(statistics, self.model.parameters), topics=topics)

    def _assign(self, collection: Collection) -> Ints:
        if self.joint is not None:
            return self.joint.assign(collection)
        settings = self.settings
        return self.model.assign(
            collection, weighted=settings.weighted, repeats=settings.repeat_topics
        )


def add_statistics(parts: Iterable[Statistics | None]) -> Statistics | None:
    """A sum of bounded size. It keeps spare terms, which a later part may show to be common."""
    given = [part for part in parts if part is not None]
    return Statistics.sum(given).pruned(spare=4) if given else None


def in_batches(documents: Iterable[DocumentArrays]) -> Iterator[list[DocumentArrays]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size
        if size >= SEARCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _hints(
    collection: Collection,
    records: Sequence[Record],
    seed_terms: Mapping[str, set[str]],
    n_topics: int | None,
) -> tuple[list[str], Matrix]:
    """The names that the user gave, and how much each unit is known to belong to each."""
    labels = [label for r in records for label in r.labels or [""] * r.n_units]
    names = [name for name in dict.fromkeys([*seed_terms, *labels]) if name]
    if len(names) > (n_topics or MAX_TOPICS):
        raise ValueError(
            f"`seed_words` and the segments' labels name {len(names)} topics, but `n_topics` "
            f"allows {n_topics or MAX_TOPICS}. Raise it, or name fewer."
        )
    numbers = {name: topic for topic, name in enumerate(names)}
    labelled = np.array([numbers.get(label, UNALIGNED) for label in labels])
    hints = LATEST.label_score * one_hot(labelled, len(names))
    for name, terms in seed_terms.items():
        is_seed = np.array([term in terms for term in collection.names], dtype=np.float32)
        hints[:, numbers[name]] += LATEST.seed_word_score * np.sqrt(
            collection.counts @ is_seed[collection.entry_terms]
        )
        if not hints[:, numbers[name]].any():
            raise ValueError(
                f"None of the `seed_words` for {name!r} occurs in the documents. Give words that "
                "the texts use, or drop this topic."
            )
    return names, hints

"""From documents to fitted topics: search a sample, then count over all of them."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Ints, Matrix
from ..core.text.collection import UNALIGNED, Collection, Document, one_hot
from ..core.topic_hmm.model import Model
from ..core.topic_hmm.statistics import Tally
from .description import describe_topics
from .records import Record
from .sampling import Ticket, draw
from .searches import MAX_TOPICS, Search, Settings
from .table import Topic

# In words. More than the first adds little to the search, and the second bounds memory.
SEARCH_SIZE = 400_000
FIT_SIZE = 20_000_000
_SEED_WORD_SCORE = 3.0
_LABEL_SCORE = 40.0


@dataclass(frozen=True)
class Fitted:
    model: Model
    topics: tuple[Topic, ...]

    @classmethod
    def of(cls, tally: Tally, topics: Sequence[Topic], settings: Settings) -> "Fitted":
        """The topics as `tally` has them."""
        tally = tally.pruned()
        if settings.n_term_clusters is not None:
            tally = tally.clustered(settings.n_term_clusters, settings.seed)
        shares = (tally.presence.astype(np.float64) / tally.n_documents).tolist()
        return cls(Model(tally), tuple(replace(t, share=shares[t.id]) for t in topics))

    def assign(self, collection: Collection, settings: Settings) -> Ints:
        return self.model.assign(
            collection, weighted=settings.weighted, repeats=settings.repeat_topics
        )

    def count(self, documents: Iterable[Document], settings: Settings) -> Tally | None:
        """The tally of `documents` under these topics; None if there are no documents."""
        total = None
        for collection in _in_batches(documents):
            tally = Tally.of(collection, self.assign(collection, settings), len(self.topics))
            total = add_tallies([total, tally])
        return total

    def recounted(self, tally: Tally | None, settings: Settings) -> "Fitted":
        return self if tally is None else Fitted.of(tally, self.topics, settings)


def add_tallies(tallies: Iterable[Tally | None]) -> Tally | None:
    """A sum of bounded size. It keeps spare terms, which a later part may show to be common."""
    parts = [tally for tally in tallies if tally is not None]
    return Tally.sum(parts).pruned(spare=4) if parts else None


def fit_topics(
    records: Iterable[Record],
    search: Search,
    settings: Settings,
    seed_terms: Mapping[str, set[str]],
) -> Fitted:
    random = np.random.default_rng(settings.seed)
    # Labelled documents are sure of a place in the sample.
    tickets = (
        Ticket(random.random() + bool(record.document.labels), record.document.size, record)
        for record in records
    )
    kept = draw(tickets, FIT_SIZE)
    sample = [ticket.item for ticket in draw(kept, SEARCH_SIZE)]
    fitted, _ = search_topics(sample, search, settings, seed_terms)
    if len(kept) == len(sample):
        return fitted
    return fitted.recounted(fitted.count((t.item.document for t in kept), settings), settings)


def search_topics(
    records: Sequence[Record],
    search: Search,
    settings: Settings,
    seed_terms: Mapping[str, set[str]],
) -> tuple[Fitted, list[Ints]]:
    """The topics of all of `records`, and the search's own result for each."""
    documents = [record.document for record in records]
    if len(documents) < 2 and not any(document.labels for document in documents):
        raise ValueError(
            f"Fitting topics takes at least two documents with text, but got {len(documents)}."
        )
    collection = Collection(documents)
    names, hints = _hints(collection, documents, seed_terms, settings.n_topics)
    path = search(collection, hints, settings)

    tally = Tally.of(collection, path, max(int(path.max()) + 1, len(names)))
    order = np.argsort(tally.usual_places, kind="stable")
    order = order[tally.presence[order] > 0]
    if lost := [name for topic, name in enumerate(names) if topic not in order]:
        warnings.warn(f"No passage fits the topics {lost}, so they are left out.", stacklevel=2)
    ids = np.full(tally.n_topics + 1, UNALIGNED)
    ids[order] = np.arange(len(order))
    path, tally = ids[path], tally.reordered(order)
    topic_names = [names[topic] if topic < len(names) else None for topic in order]
    topics = describe_topics(records, collection, path, tally, topic_names)
    return Fitted.of(tally, topics, settings), np.split(path, collection.offsets[1:-1])


def _in_batches(documents: Iterable[Document]) -> Iterator[Collection]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size
        if size >= SEARCH_SIZE:
            yield Collection(batch)
            batch, size = [], 0
    if batch:
        yield Collection(batch)


def _hints(
    collection: Collection,
    documents: Sequence[Document],
    seed_terms: Mapping[str, set[str]],
    n_topics: int | None,
) -> tuple[list[str], Matrix]:
    """The names that the user gave, and how much each unit is known to belong to each."""
    labels = [label for d in documents for label in d.labels or [""] * d.n_units]
    names = [name for name in dict.fromkeys([*seed_terms, *labels]) if name]
    if len(names) > (n_topics or MAX_TOPICS):
        raise ValueError(
            f"`seed_words` and the segments' labels name {len(names)} topics, but `n_topics` "
            f"allows {n_topics or MAX_TOPICS}. Raise it, or name fewer."
        )
    numbers = {name: topic for topic, name in enumerate(names)}
    labelled = np.array([numbers.get(label, UNALIGNED) for label in labels])
    hints = _LABEL_SCORE * one_hot(labelled, len(names))
    for name, terms in seed_terms.items():
        is_seed = np.array([term in terms for term in collection.names], dtype=np.float32)
        hints[:, numbers[name]] += _SEED_WORD_SCORE * np.sqrt(
            collection.counts @ is_seed[collection.entry_terms]
        )
        if not hints[:, numbers[name]].any():
            raise ValueError(
                f"None of the `seed_words` for {name!r} occurs in the documents. Give words that "
                "the texts use, or drop this topic."
            )
    return names, hints

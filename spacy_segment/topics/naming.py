"""Named topics: the user's seed words and labelled passages train a finder, which gives hints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from ..core.arrays import Bools, Ids, Ints, Matrix
from ..core.finding.fitting import Seed, fit_finder
from ..core.finding.model import Finder
from ..core.text.collection import DocumentArrays
from .records import Record

_MOST_EXAMPLES = 20  # of a name; the aligner itself learns from all
_HINT_WEIGHT = 4.0  # of the finder's log odds, in a named topic's score
# A passage that the finder misses may still have the topic, as its words or place can show.
_HINT_RANGE = -0.5, 12.0


def is_example(record: Record) -> bool:
    """Whether all of it has one label, so that it shows a passage and not a whole document."""
    return len(set(record.labels)) == 1


def find_names(
    records: Sequence[Record], examples: Sequence[Record], seed_terms: Mapping[str, set[str]]
) -> Finder | None:
    known = {name for record in records for name in record.names} if seed_terms else set()
    seeds = []
    for name, terms in seed_terms.items():
        if not (used := sorted(terms & known)):
            raise ValueError(
                f"None of the `seed_words` for {name!r} occurs in the documents. Give words that "
                "the texts use, or drop this topic."
            )
        edges = np.arange(len(used) + 1)  # a unit each, since their order is lost
        words = _seed_arrays(used, np.zeros(len(used), dtype=bool), edges[:-1], edges)
        seeds.append(Seed(name, "query", words))
    passages: dict[str, list[Seed]] = {}
    for seed in _labelled_passages([*examples, *records]):
        passages.setdefault(seed.label, []).append(seed)
    seeds += [seed for own in passages.values() for seed in islice(own, _MOST_EXAMPLES)]
    return fit_finder(_without_vectors(records), seeds) if seeds else None


def name_hints(finder: Finder, documents: Sequence[DocumentArrays]) -> Matrix:
    """Units by the finder's labels: what is added to the scores of the topics with those names."""
    table, log_odds = finder.log_odds(_without_vectors(documents))
    return np.clip(_HINT_WEIGHT * log_odds[table.unit_passages], *_HINT_RANGE).astype(np.float32)


def _labelled_passages(records: Sequence[Record]) -> Iterator[Seed]:
    for record in records:
        end = 0
        for label, run in groupby(record.labels):
            start, end = end, end + len(list(run))
            if label:
                ids = record.ids[record.offsets[start] : record.offsets[end]]
                passage = _seed_arrays(record.names, record.is_stop, ids, np.array([0, len(ids)]))
                yield Seed(label, "example", passage)


def _seed_arrays(
    names: Sequence[str], is_stop: Bools, ids: Ids | Ints, offsets: Ints
) -> DocumentArrays:
    used, numbers = np.unique(ids, return_inverse=True)
    blank = np.zeros(len(offsets) - 1, dtype=np.int64)
    terms = [names[i] for i in used], is_stop[used], numbers.astype(np.int32)
    return DocumentArrays(*terms, offsets, 0.0 * blank, None, 0.0, blank > 0, blank)


def _without_vectors(documents: Sequence[DocumentArrays]) -> list[DocumentArrays]:
    """The aligner weighs them itself."""
    return [replace(document, embeddings=None) for document in documents]

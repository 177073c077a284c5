"""Named topics: the user's seed words and labelled passages train a finder, which gives hints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from ..core.arrays import Ids, Matrix
from ..core.finding.fitting import Seed, fit_finder
from ..core.finding.layout import Layout
from ..core.finding.model import Finder, Sources
from ..core.text.collection import DocumentArrays
from ..core.topic_hmm.parameters import Parameters
from .records import Record

_MOST_EXAMPLES = 20  # of a name; the aligner itself learns from all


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
        ids = np.arange(len(used), dtype=np.int32)
        seeds.append(Seed(name, "query", _one_unit(used, np.zeros(len(used), dtype=bool), ids)))
    passages: dict[str, list[Seed]] = {}
    for seed in _labelled_passages([*examples, *records]):
        passages.setdefault(seed.label, []).append(seed)
    seeds += [seed for own in passages.values() for seed in islice(own, _MOST_EXAMPLES)]
    return fit_finder(_without_vectors(records), seeds) if seeds else None


def name_hints(
    finder: Finder, documents: Sequence[DocumentArrays], parameters: Parameters
) -> Matrix:
    """Units by the finder's labels: what is added to the scores of the topics with those names."""
    layout = Layout(_without_vectors(documents), finder.parameters)
    log_odds = finder.log_odds(layout, finder.scores(Sources(layout, finder)))
    return np.clip(parameters.hint_weight * log_odds, *parameters.hint_range).astype(np.float32)


def _labelled_passages(records: Sequence[Record]) -> Iterator[Seed]:
    for record in records:
        end = 0
        for label, run in groupby(record.labels):
            start, end = end, end + len(list(run))
            if label:
                ids = record.ids[record.offsets[start] : record.offsets[end]]
                yield Seed(label, "example", _one_unit(record.names, record.is_stop, ids))


def _one_unit(names: Sequence[str], is_stop: np.ndarray, ids: Ids) -> DocumentArrays:
    used, numbers = np.unique(ids, return_inverse=True)
    offsets, terms = np.array([0, len(ids)]), [names[i] for i in used]
    return DocumentArrays(terms, is_stop[used], numbers.astype(np.int32), offsets, np.zeros(1))


def _without_vectors(documents: Sequence[DocumentArrays]) -> list[DocumentArrays]:
    """The aligner weighs them itself."""
    return [replace(document, embeddings=None) for document in documents]

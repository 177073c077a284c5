"""Named topics: seed words, examples and labelled passages train finders, which give hints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ..core.arrays import Bools, Ints, Matrix
from ..core.finding.fitting import Seed, fit_finder
from ..core.finding.model import Finder
from ..core.text.collection import DocumentArrays
from .records import Record

_MOST_EXAMPLES = 20  # of a name; the aligner itself learns from all
_HINT_WEIGHT = 4.0  # of the finder's log odds, in a named topic's score
_MOST_HINT = 12.0
_LEAST_HINT, _LEAST_UNIT_HINT = -8.0, -0.5  # where there are no paragraphs, a finder misses more
_LABEL_SCORE = 40.0  # for a unit that the user has labelled


def split_off_examples(records: Sequence[Record]) -> tuple[Sequence[Record], Sequence[Record]]:
    """The whole documents, and those that one label covers, unless they are all there is."""
    whole = [record for record in records if len(set(record.labels)) != 1]
    examples = [record for record in records if len(set(record.labels)) == 1]
    return (whole, examples) if len(whole) >= 2 else (records, [])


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
    seeds += _example_seeds(examples, [example.labels for example in examples])
    return _fit(records, seeds)


def name_hints(
    finder: Finder | None, documents: Sequence[DocumentArrays], names: Sequence[str | None]
) -> Matrix:
    """Units by `names`: what is added to the scores of the topics with those names."""
    if finder is None:
        return np.zeros((sum(document.n_units for document in documents), len(names)), np.float32)
    table, log_odds = finder.log_odds(_without_vectors(documents))
    least = np.where(table.is_divided, _LEAST_UNIT_HINT, _LEAST_HINT)[:, None]
    hints = np.clip(_HINT_WEIGHT * log_odds, least, _MOST_HINT)[table.unit_passages]
    columns = [[label == name for name in names] for label in finder.labels]
    return (hints @ columns).astype(np.float32)


def label_hints(records: Sequence[Record], names: Sequence[str]) -> Matrix:
    """Units by `names`: high for the labelled units, and raised for those that resemble them."""
    labels = [record.labels or [""] * record.n_units for record in records]
    is_labelled = np.concatenate(labels)[:, None] == np.array(names, dtype=str)
    return np.float32(_LABEL_SCORE) * is_labelled + likeness_hints(records, labels, names)


def likeness_hints(
    documents: Sequence[DocumentArrays], labels: Sequence[Sequence[str]], names: Sequence[str]
) -> Matrix:
    """From a label or "" for each unit. A few passages show too little to rule any other out."""
    finder = _fit(documents, _example_seeds(documents, labels))
    return np.maximum(name_hints(finder, documents, names), 0)


def _fit(documents: Sequence[DocumentArrays], seeds: Sequence[Seed]) -> Finder | None:
    return fit_finder(_without_vectors(documents), seeds) if seeds else None


def _example_seeds(
    documents: Sequence[DocumentArrays], labels: Sequence[Sequence[str]]
) -> list[Seed]:
    seeds, counts = [], Counter[str]()
    for document, own in zip(documents, labels, strict=True):
        end = 0
        for label, run in groupby(own):
            start, end = end, end + len(list(run))
            counts[label] += 1
            if label and counts[label] <= _MOST_EXAMPLES:
                ids = document.ids[document.offsets[start] : document.offsets[end]]
                arrays = _seed_arrays(
                    document.names, document.is_stop, ids, np.array([0, len(ids)])
                )
                seeds.append(Seed(label, "example", arrays))
    return seeds


def _seed_arrays(
    names: Sequence[str], is_stop: Bools, ids: np.ndarray, offsets: Ints
) -> DocumentArrays:
    used, numbers = np.unique(ids, return_inverse=True)
    blank = np.zeros(len(offsets) - 1, dtype=np.int64)
    terms = [names[i] for i in used], is_stop[used], numbers.astype(np.int32)
    return DocumentArrays(*terms, offsets, np.zeros(len(blank)), None, 0.0, blank > 0, blank)


def _without_vectors(documents: Sequence[DocumentArrays]) -> list[DocumentArrays]:
    """The aligner weighs them itself."""
    return [replace(document, embeddings=None) for document in documents]

"""Shared headings: one that many documents have marks a topic, whatever stands under it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Ints, Matrix
from ..core.text.collection import UNALIGNED, DocumentArrays, one_hot
from ..core.topic_hmm.merging import MOST_CHOSEN
from .naming import likeness_hints

_LEAST_SHARE = 0.2  # of the documents
# A section that is usually more of its document, such as "Terms and conditions", holds many topics.
_LARGEST_SECTION = 0.5
# For a topic under its heading, which is less than for a user's label, and for it anywhere else.
_HEADING_SCORE, _ELSEWHERE_SCORE = 20.0, -2.0


def shared_headings(documents: Sequence[DocumentArrays], hints: Matrix) -> dict[str, int]:
    """A topic for each, commonest first, after the named topics whose `hints` these are."""
    counts, shares = Counter[str](), defaultdict[str, float](float)
    for document in documents:
        for heading, units in _sections(document).items():
            counts[heading] += 1
            shares[heading] += (units.stop - units.start) / document.n_units
    least = max(2, _LEAST_SHARE * len(documents))
    shared = [
        h for h, n in counts.most_common() if n >= least and shares[h] <= _LARGEST_SECTION * n
    ]
    topics = {heading: number for number, heading in enumerate(shared)}
    numbers = np.concatenate([_topics_under(document, topics) for document in documents])
    # Left out: one that named topics mostly claim, or that is always inside another.
    claims = ((hints[numbers == number] > 0).any(axis=1) for number in range(len(shared)))
    free = [h for h, claim in zip(shared, claims, strict=True) if 2 * claim.sum() < len(claim)]
    return dict(zip(free, range(hints.shape[1], MOST_CHOSEN), strict=False))


def heading_hints(
    documents: Sequence[DocumentArrays], topics: Mapping[str, int], n_topics: int
) -> Matrix:
    """Units by topics. A document without any of these headings is left to its words."""
    parts = []
    for document in documents:
        own = _topics_under(document, topics)
        parts.append(np.float32(_HEADING_SCORE) * one_hot(own, n_topics))
        if parts[-1].any():
            parts[-1][:, list(topics.values())] += _ELSEWHERE_SCORE
    return np.concatenate(parts)


def resemblance_hints(
    documents: Sequence[DocumentArrays], topics: Mapping[str, int], n_topics: int
) -> Matrix:
    """Units by topics: raised for a passage like those under a heading that its document lacks."""
    names, paths = list(map(str, range(n_topics))), [_topics_under(d, topics) for d in documents]
    labels = [["" if topic == UNALIGNED else names[topic] for topic in path] for path in paths]
    lacks = [np.tile(~np.isin(range(n_topics), path), (len(path), 1)) for path in paths]
    return likeness_hints(documents, labels, names) * np.concatenate(lacks)


def confine(path: Ints, documents: Sequence[DocumentArrays], topics: Mapping[str, int]) -> Ints:
    """Where a document has a topic's heading, nothing outside that section has the topic."""
    parts = np.split(path, np.cumsum([document.n_units for document in documents])[:-1])
    owns = (_topics_under(document, topics) for document in documents)
    strays = [np.isin(part, own) & (part != own) for part, own in zip(parts, owns, strict=True)]
    return np.where(np.concatenate(strays), UNALIGNED, path)


def _topics_under(document: DocumentArrays, topics: Mapping[str, int]) -> Ints:
    """For each unit, the topic of the outermost of these headings over it, or UNALIGNED."""
    path = np.full(document.n_units, UNALIGNED)
    for heading, units in reversed(_sections(document).items()):
        if heading in topics:
            path[units] = topics[heading]
    return path


def _sections(document: DocumentArrays) -> dict[str, slice]:
    """From a heading's terms to its units. Neither the title nor a recurring heading counts."""
    starts = np.flatnonzero(document.heading_depths).tolist()
    ends, open_starts = dict.fromkeys(starts, document.n_units), list[int]()
    depths = document.heading_depths
    for start in starts:
        while open_starts and depths[open_starts[-1]] >= depths[start]:
            ends[open_starts.pop()] = start
        open_starts.append(start)
    if starts and ends[starts[0]] == document.n_units:
        del ends[starts[0]]
    headings = [_terms(document, start) for start in ends]
    counts = Counter(headings)
    return {
        heading: slice(*units)
        for heading, units in zip(headings, ends.items(), strict=True)
        if heading and counts[heading] == 1
    }


def _terms(document: DocumentArrays, unit: int) -> str:
    """Without numbers, so that "2. Methods" is "3. Method"."""
    ids = document.ids[document.offsets[unit] : document.offsets[unit + 1]]
    names = (document.names[i] for i in ids.tolist())
    return " ".join(name for name in names if any(map(str.isalpha, name)))

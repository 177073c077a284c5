"""The part of each passage that the title model reads, and how its words are spread over the Doc.

A passage is any stretch of a Doc that needs a title. Passages may overlap.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints, Matrix
from .wording import Wording, previous

# In words. An excerpt is the opening of its passage, and then the most typical sentences.
_OPENING, _LONGEST = 128, 256
_LEAD_IN = 40  # before a passage, where a speaker may have announced it
_SHORT_SENTENCE = 12
_BACKGROUND = 2000  # words that are imagined outside a passage, so that a short Doc has contrasts
N_STATISTICS = 26  # of each word


class Excerpts(NamedTuple):
    """One row for each word that is read. A term is a stem in one passage."""

    words: Ints  # its index in the Wording
    passages: Ints
    terms: Ints  # numbered from 0
    statistics: Matrix
    keys: np.ndarray  # of the embeddings of each distinct spelling
    form_ids: Ints


class Concordance:
    """Where each value of an array occurs."""

    def __init__(self, values: Ints) -> None:
        self.stride = len(values) + 1
        self.entries = np.sort(values * self.stride + np.arange(len(values)))

    def rank(self, values: Ints, places: Ints | int) -> Ints:
        """The difference of two ranks is how often the value occurs between the two places."""
        return self.entries.searchsorted(values * self.stride + np.clip(places, 0, self.stride - 1))


class ExcerptReader:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        pairs = previous(wording.stems) * len(wording.forms) + wording.stems
        self.pairs = np.unique(pairs, return_inverse=True)[1]  # of a word and the one before
        self.stem_places, self.pair_places = Concordance(wording.stems), Concordance(self.pairs)
        self.stem_counts, self.pair_counts = np.bincount(wording.stems), np.bincount(self.pairs)

    def __call__(self, bounds: Ints) -> Excerpts:
        """`bounds` has the (start, end) of each passage, in tokens."""
        wording, n_stems = self.wording, len(self.stem_counts)
        starts, ends = wording.tokens.searchsorted(bounds).T
        sizes = ends - starts
        passages = np.repeat(np.arange(len(bounds)), sizes)
        places = ranks_in_runs(sizes)
        words = starts[passages] + places
        found, terms = np.unique(passages * n_stems + wording.stems[words], return_inverse=True)
        owners, stems = np.divmod(found, n_stems)
        of_terms, salience = self._term_statistics(stems, starts[owners], ends[owners])

        opens = wording.opens_sentence[words] | (places == 0)
        sentences = np.cumsum(opens) - 1
        is_read = _is_read(salience[terms] * wording.is_content[words], sentences, passages, sizes)
        n_sentences = sentences - sentences[np.arange(len(words)) - places]
        words, passages, places, terms = (a[is_read] for a in (words, passages, places, terms))
        pairs, start, end = self.pairs[words], starts[passages], ends[passages]
        n_pairs = self.pair_places.rank(pairs, end) - self.pair_places.rank(pairs, start)
        of_words = [
            np.log1p(places) / 3,
            np.log1p(n_sentences[is_read]) / 2,
            np.log(n_pairs),
            np.log1p(self.pair_counts[pairs] - n_pairs) / 2,
            opens[is_read],
            wording.opens_block[words],
            wording.is_attached[words],
            wording.is_content[words],
            wording.is_name[words],
            wording.is_usable[words],
            np.full(len(words), wording.is_english),
        ]
        statistics = np.hstack([of_terms[terms], np.array(of_words, dtype=np.float32).T])
        forms, form_ids = renumber(wording.form_ids[words])
        keys = wording.forms["keys"][forms]
        return Excerpts(words, passages, renumber(terms)[1], statistics, keys, form_ids)

    def _term_statistics(self, stems: Ints, starts: Ints, ends: Ints) -> tuple[Matrix, Floats]:
        """The network's inputs for each term, and the term's salience."""
        index, n_words, sizes = self.stem_places, len(self.wording.stems), ends - starts
        reach = np.maximum(sizes, _LONGEST)
        before, lead_in, first, last, after = (
            index.rank(stems, places)
            for places in (starts - reach, starts - _LEAD_IN, starts, ends, ends + reach)
        )
        counts = last - first
        elsewhere = self.stem_counts[stems] - counts
        contrast = np.log(counts / sizes * (n_words - sizes + _BACKGROUND) / (elsewhere + 1))
        salience = np.log(counts + 0.5) * np.logaddexp(0, contrast)
        earliest, latest = (index.entries[i] % index.stride - starts for i in (first, last - 1))
        statistics = [
            np.log(counts),
            counts == 1,
            np.log1p(elsewhere) / 2,
            contrast / 2,
            salience / 4,
            np.log1p(first - before),
            np.log1p(after - last),
            first > lead_in,
            first == index.rank(stems, 0),
            np.log1p(earliest) / 3,
            earliest / sizes,
            latest / sizes,
            np.log(sizes) / 2 - 2.5,
            np.log1p(n_words - sizes) / 4 - 2,
            starts == 0,
        ]
        return np.ascontiguousarray(np.array(statistics, dtype=np.float32).T), salience


def _is_read(salience: Floats, sentences: Ints, passages: Ints, sizes: Ints) -> Bools:
    places = ranks_in_runs(sizes)
    scores = np.bincount(sentences, salience) / (np.bincount(sentences) + _SHORT_SENTENCE)
    scores[sentences[places < _OPENING]] = np.inf
    is_read = np.empty(len(places), dtype=bool)
    is_read[np.lexsort((-scores[sentences], passages))] = places < _LONGEST
    return is_read


def ranks_in_runs(sizes: Ints) -> Ints:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def renumber(ids: Ints) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, for small numbers, which need no sorting."""
    is_present = np.bincount(ids) > 0
    return np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[ids]

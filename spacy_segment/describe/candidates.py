"""The phrases of some excerpts, and how good a title each would make for its passage."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Matrix
from .excerpts import Excerpts, ranks_in_runs
from .network import BEGINS, CONTINUES, ENDS, IN_HEADING
from .wording import Wording, following, previous

HEADING_SIZE = 3  # content words in a usual heading
_LONGEST = 8  # tokens
_LEAST_WHOLENESS = 0.05
# Without a parser, a link is learned from how often headings keep it, which is seldom.
_SURE_LINK = 0.3
_N_CANDIDATES = 10  # for each passage
# F1 does not say whether a phrase reads well. So it is multiplied by a power of its wholeness,
_WHOLENESS_POWER = 0.25
# and by these: for a single word, for each link in a phrase that is said only once, for an English
# start as in "such taxes", and for an end as in "coding stuff".
_SINGLE_WORD, _CHANCE_LINK, _STOP_START, _VAGUE_END = 0.8, 0.9, 0.75, 0.4


class Phrase(NamedTuple):
    """A candidate for a title, or two of them joined."""

    parts: tuple[range, ...]  # the words of each phrase, in the Wording
    stems: frozenset[int]  # of its content words
    overlap: float  # how many of those a heading is expected to have
    fluency: float  # from 0 to 1

    @property
    def score(self) -> float:
        """Half its expected F1 against a heading, times its fluency."""
        return self.overlap / (len(self.stems) + HEADING_SIZE) * self.fluency


def find_candidates(
    wording: Wording, excerpts: Excerpts, probabilities: Matrix
) -> Iterator[tuple[int, Phrase]]:
    """Each passage's number with its best distinct phrases, best first.

    `probabilities` has a row for each of the network's outputs, and a column for each word.
    """
    words, is_content = excerpts.words, wording.is_content[excerpts.words]
    firsts, lasts, wholeness = _spans(wording, excerpts, probabilities)

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.cumsum(values * is_content)
        return sums[lasts] - sums[firsts] + (values * is_content)[firsts]

    # A sum of random numbers, so that "control of jobs" is an occurrence of "job control".
    codes = total(np.random.PCG64(0).random_raw(len(words))[excerpts.terms])
    order = np.argsort(-wholeness, kind="stable")
    _, best, counts = np.unique(codes[order], return_index=True, return_counts=True)
    best = order[best]
    firsts, lasts, wholeness = firsts[best], lasts[best], wholeness[best]

    passages, sizes = excerpts.passages[firsts], total(is_content)
    overlaps = total(probabilities[IN_HEADING].astype(np.float64))
    fluency = wholeness**_WHOLENESS_POWER * _SINGLE_WORD ** (sizes == 1)
    fluency *= _CHANCE_LINK ** ((lasts - firsts) * (counts == 1))
    fluency *= _STOP_START ** (~is_content[firsts] & wording.is_english)
    fluency *= _VAGUE_END ** wording.flag("vague")[words[lasts]]
    ranked = np.lexsort((-overlaps / (sizes + HEADING_SIZE) * fluency, passages))
    kept = ranked[(ranks_in_runs(np.bincount(passages)) < _N_CANDIDATES) & (sizes[ranked] > 0)]
    columns = passages, words[firsts], words[lasts] + 1, overlaps, fluency
    for passage, start, end, *scores in zip(*(c[kept].tolist() for c in columns), strict=True):
        yield passage, Phrase((range(start, end),), wording.content_stems(start, end), *scores)


def _spans(
    wording: Wording, excerpts: Excerpts, probabilities: Matrix
) -> tuple[Ints, Ints, Floats]:
    """The first and last row of each run of words that may be a phrase, and its wholeness.

    That is the probability that the run is a whole noun phrase.
    """
    words, terms = excerpts.words, excerpts.terms
    is_content, is_usable = wording.is_content[words], wording.is_usable[words]
    # Only English has a parser's labels to learn from. Elsewhere a stop word is at no phrase's
    # edge, unless it may be one character of a longer word.
    is_edge = is_content | wording.flag("word" if wording.is_english else "unspaced")[words]
    is_edge &= is_usable
    can_end = is_edge & ~following(wording.is_attached)[words] & wording.is_nominal[words]
    continues = is_usable & ~wording.opens_sentence[words] & (words == previous(words) + 1)
    continues &= excerpts.passages == previous(excerpts.passages)
    order = np.argsort(terms, kind="stable")
    said_before = np.empty_like(order)  # no phrase says a content word twice
    said_before[order] = np.where(np.diff(terms[order], prepend=-1), -1, previous(order))
    said_before = np.append(np.where(is_content, said_before, -1), -1)
    links = np.minimum(probabilities[CONTINUES] / (1 if wording.is_english else _SURE_LINK), 1)
    steps = np.append(continues * links, 0)

    firsts = np.flatnonzero(is_edge & ~wording.is_attached[words])
    scores, found = probabilities[BEGINS][firsts], []
    for offset in range(_LONGEST):
        firsts, scores = firsts[scores > _LEAST_WHOLENESS], scores[scores > _LEAST_WHOLENESS]
        lasts = firsts + offset
        wholeness = scores * probabilities[ENDS][lasts]
        is_phrase = can_end[lasts] & (wholeness > _LEAST_WHOLENESS)
        found.append((firsts[is_phrase], lasts[is_phrase], wholeness[is_phrase]))
        scores = scores * steps[lasts + 1] * (said_before[lasts + 1] < firsts)
    firsts, lasts, wholeness = map(np.concatenate, zip(*found, strict=True))
    return firsts, lasts, wholeness

"""The phrases of some excerpts, and the evidence that each would title its passage."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Matrix
from .excerpts import N_COUNTS, Excerpts, ranks_in_runs
from .network import BEGINS, CONTINUES, ENDS, IN_HEADING, PAIR_IN_HEADING
from .wording import Wording, following, previous

_LONGEST = 8  # tokens
_LEAST_WHOLE = np.log(0.05)
_N_CANDIDATES = 20  # for each passage
HEADING_SIZE = 3  # content words in a usual heading


class Candidates(NamedTuple):
    """Each passage's best distinct phrases, in the order of the passages."""

    passages: Ints
    firsts: Ints  # the words of its best occurrence, in the Wording
    lasts: Ints
    wholeness: Floats  # the log probability that it is a whole noun phrase
    cohesion: Floats  # the probability that a heading would keep its least likely pair of words
    counts: Ints  # of its occurrences
    evidence: Matrix  # the ranker's inputs


def find_candidates(wording: Wording, excerpts: Excerpts, log_odds: Matrix) -> Candidates:
    """`log_odds` are the network's outputs for the words of the `excerpts`."""
    words, probabilities = excerpts.words, 1 / (1 + np.exp(-log_odds.T.clip(-20, 20)))
    firsts, lasts, wholeness = _spans(wording, excerpts, np.log(probabilities))
    is_content = wording.is_content[words]

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.cumsum(values)
        return sums[lasts] - sums[firsts] + values[firsts]

    # A sum of random numbers, so that "control of jobs" is an occurrence of "job control".
    codes = total(np.random.PCG64(0).random_raw(len(words))[excerpts.terms] * is_content)
    order = np.lexsort((-wholeness, codes))
    firsts, lasts, wholeness, codes = firsts[order], lasts[order], wholeness[order], codes[order]
    runs = np.flatnonzero(codes != previous(codes))
    counts = np.diff(runs, append=len(codes))

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, runs, dtype=np.float64) / counts

    in_heading, in_pair = probabilities[IN_HEADING] * is_content, probabilities[PAIR_IN_HEADING]
    sizes, overlaps = total(is_content)[runs], total(in_heading.astype(np.float64))[runs]
    expected_f1 = 2 * overlaps / (sizes + HEADING_SIZE)
    passages, best_wholeness = excerpts.passages[firsts[runs]], wholeness[runs]
    lengths = lasts - firsts + 1
    spread = excerpts.statistics[:, :N_COUNTS].T.astype(np.float64)
    evidence = [
        np.log(expected_f1 + 1e-4),
        np.log(overlaps / sizes + 1e-4),
        np.log(in_heading[firsts[runs]] + 1e-4),
        np.log(in_heading[lasts[runs]] + 1e-4),
        np.log(np.bincount(excerpts.passages, in_heading / _occurrences(excerpts))[passages]),
        np.log(sizes),
        sizes == 1,
        lengths[runs] - sizes,
        np.log(counts),
        np.log1p(np.minimum.reduceat(firsts, runs) - excerpts.passages.searchsorted(passages)) / 2,
        best_wholeness,
        mean(wholeness),
        mean(probabilities[BEGINS][firsts]),
        mean(probabilities[ENDS][lasts]),
        mean(in_pair[firsts]),
        mean(following(in_pair)[lasts]),
        mean((total(in_pair) - in_pair[firsts] + 0.5) / lengths),
        mean(total(wording.is_name[words]) / lengths),
        *(total(column * is_content)[runs] / sizes for column in spread),
        wording.flag("unspaced")[words[firsts[runs]]],
        np.full(len(runs), wording.is_english),
    ]
    ranked = np.lexsort((-np.log(expected_f1 + 1e-4) - best_wholeness / 2, passages))
    kept = ranked[ranks_in_runs(np.bincount(passages)) < _N_CANDIDATES]
    return Candidates(
        passages[kept],
        words[firsts[runs[kept]]],
        words[lasts[runs[kept]]],
        (best_wholeness + mean(wholeness))[kept] / 2,
        _weakest_links(in_pair, firsts[runs[kept]], lasts[runs[kept]]),
        counts[kept],
        np.array(evidence, dtype=np.float32).T[kept],
    )


def _weakest_links(in_pair: Floats, firsts: Ints, lasts: Ints) -> Floats:
    rows = np.minimum(firsts[:, None] + np.arange(1, _LONGEST), lasts[:, None])
    return np.where(lasts > firsts, in_pair[rows].min(axis=1), 1)


def _occurrences(excerpts: Excerpts) -> Ints:
    return np.bincount(excerpts.terms)[excerpts.terms]


def _spans(wording: Wording, excerpts: Excerpts, logs: Matrix) -> tuple[Ints, Ints, Floats]:
    """The first and last row of each run of words that may be a phrase, and its wholeness."""
    words, terms = excerpts.words, excerpts.terms
    is_content = wording.is_content[words]
    is_usable = (wording.is_usable & ~wording.flag("filler"))[words]
    # Only English has a parser's labels to learn from. Elsewhere a stop word is at no phrase's
    # edge, unless it may be one character of a longer word.
    is_edge = is_content | wording.flag("word" if wording.is_english else "unspaced")[words]
    is_edge &= is_usable
    can_begin = is_edge & ~wording.is_attached[words]
    can_begin &= (
        wording.is_nominal[words] | following(wording.is_nominal)[words] | wording.is_english
    )
    can_end = is_edge & ~following(wording.is_attached)[words] & wording.is_nominal[words]
    continues = is_usable & ~wording.opens_sentence[words] & (words == previous(words) + 1)
    continues &= excerpts.passages == previous(excerpts.passages)
    order = np.argsort(terms, kind="stable")
    said_before = np.empty_like(order)  # no phrase says a content word twice
    said_before[order] = np.where(np.diff(terms[order], prepend=-1), -1, previous(order))
    said_before = np.append(np.where(is_content, said_before, -1), -1)
    steps = np.append(np.where(continues, logs[CONTINUES] * wording.is_english, -np.inf), -np.inf)

    firsts = np.flatnonzero(can_begin)
    scores, has_content, found = logs[BEGINS][firsts], is_content[firsts], []
    for offset in range(_LONGEST):
        is_alive = scores > _LEAST_WHOLE
        firsts, scores = firsts[is_alive], scores[is_alive]
        lasts = firsts + offset
        has_content = has_content[is_alive] | is_content[lasts]
        wholeness = scores + logs[ENDS][lasts]
        is_phrase = can_end[lasts] & has_content & (wholeness > _LEAST_WHOLE)
        found.append((firsts[is_phrase], lasts[is_phrase], wholeness[is_phrase]))
        scores = np.where(said_before[lasts + 1] < firsts, scores + steps[lasts + 1], -np.inf)
    firsts, lasts, wholeness = map(np.concatenate, zip(*found, strict=True))
    return firsts, lasts, wholeness

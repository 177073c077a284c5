"""The noun phrases of a Doc, and the evidence that each would title a stretch of it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Floats, Ints, Matrix
from .english import COMMONNESS, MODIFIER, NAME, NOUN, NOUN_SHARE, WORTH
from .grammars import Grammar
from .people import find_people
from .wording import Wording

# All in words.
_LONGEST_PLAIN, _LONGEST_LINKED = 4, 7
_LONGEST_UNSPACED = 6  # where a token may be a single character
_ANNOUNCED_WITHIN = 3
_OPENING = 60  # of a segment, or just before it
_WEAK_LINKS = ("in", "for", "der", "von")  # often the verb's, unless the phrase returns
_DEFINING = ("is", "are", "refers", "means")


class Phrases(NamedTuple):
    """Every occurrence of a phrase, ordered by its start."""

    words: Wording
    firsts: Ints  # in words
    lasts: Ints
    ids: Ints  # equal for phrases with the same stems
    stems: Ints  # of each occurrence's content words, padded with -1
    marks: Matrix  # what is known of each occurrence by itself
    is_announced: Bools
    certainty: Floats  # of the least sure class among its words
    is_person: Bools
    phrase_counts: Ints  # in the whole Doc
    stem_counts: Ints


def find_phrases(words: Wording, grammar: Grammar) -> Phrases:
    """Runs of modifiers and nouns, their parts, and pairs of them with a link between."""
    forms, n_words = words.forms, len(words.stems)
    is_noun = np.isin(words.classes, (NOUN, NAME))
    is_vague = forms["vague"] & ~(
        words.is_capital & (_previous(words.is_capital) | _next(words.is_capital))
    )
    is_inside = is_noun | (words.classes == MODIFIER)
    is_inside &= ~is_vague | is_noun | forms["stop"]
    # A stammer says a word twice, or breaks it off.
    is_prefix = [a != b and b.startswith(a) for a, b in pairwise([*words.texts, ""])]
    is_inside &= ~((is_vague | (words.traits[:, COMMONNESS] == 0)) & is_prefix)
    continues = is_inside & _previous(is_inside) & ~words.opens
    continues &= words.stems != _previous(words.stems)
    if grammar.modifiers_follow:
        continues &= ~is_noun | (words.classes == NAME)
        is_first, is_last = is_noun, is_inside
    else:
        continues &= is_noun | ~_previous(is_noun)
        is_first, is_last = is_inside, is_noun
    # "United States" has no parts.
    is_name = continues & words.is_capital & _previous(words.is_capital)
    runs = np.cumsum(~continues)
    opens_run, closes_run = ~continues, ~_next(continues)

    longest = _LONGEST_UNSPACED if forms["unspaced"].any() else _LONGEST_PLAIN
    firsts = np.flatnonzero(is_first & ~is_name).repeat(longest)
    lasts = firsts + np.resize(np.arange(longest), len(firsts))
    firsts, lasts = firsts[lasts < n_words], lasts[lasts < n_words]
    is_plain = (runs[firsts] == runs[lasts]) & (is_last & ~_next(is_name))[lasts]
    firsts, lasts = firsts[is_plain], lasts[is_plain]

    is_whole = opens_run[firsts] & closes_run[lasts]
    whole_ends = np.full(n_words + 3, -1)
    whole_ends[firsts[is_whole]] = lasts[is_whole]
    has_link = _next(forms["link"] & ~words.opens)[lasts] & ~is_vague[lasts]
    link_firsts, links = firsts[has_link], lasts[has_link] + 1
    seconds = links + 1 + _next(forms["article"])[links]
    link_lasts = whole_ends[seconds]
    is_linked = (link_lasts >= 0) & (link_lasts - link_firsts < _LONGEST_LINKED)
    is_linked &= ~is_vague[link_lasts] & ~np.append(words.opens, [True] * 3)[seconds]
    link_words = [""] * len(firsts) + [words.texts[link] for link in links[is_linked].tolist()]
    firsts = np.append(firsts, link_firsts[is_linked])
    lasts = np.append(lasts, link_lasts[is_linked])

    places = firsts[:, None] + np.arange(_LONGEST_LINKED)
    is_part = places <= lasts[:, None]
    places = np.minimum(places, lasts[:, None])
    is_part &= is_inside[places]
    stems = np.where(is_part, words.stems[places], -1)
    sizes = is_part.sum(axis=1)
    # A sum of random numbers, so that "control of jobs" is "job control".
    codes = np.random.default_rng(0).integers(1, 1 << 60, words.stems.max() + 2)
    ids = np.unique((codes[stems] * is_part).sum(axis=1), return_inverse=True)[1]
    counts = np.bincount(ids)

    def mean(values: np.ndarray) -> np.ndarray:
        return (values[places] * is_part).sum(axis=1) / sizes

    def least(values: np.ndarray) -> np.ndarray:
        return np.where(is_part, values[places], np.inf).min(axis=1)

    link_kinds = np.array(link_words, dtype=str)
    is_repeated = counts[ids] > 1
    ordered = np.sort(stems, axis=1)
    is_valid = mean(is_vague) < 1
    is_valid &= ~((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1)
    is_valid &= is_repeated | (closes_run[lasts] & ~np.isin(link_kinds, _WEAK_LINKS))
    # In "the proofs change", a verb may have been taken for a noun.
    is_plural = np.array([text[-1] == "s" for text in words.texts]) & (words.classes == NOUN)
    is_valid &= (
        is_repeated
        | (link_kinds != "")
        | ~_previous(is_plural & _next(continues))[lasts]
        | (sizes == 1)
    )
    if not words.is_tagged:
        # Only repetition shows that words of unknown classes belong together.
        is_sure = (sizes == 1) | (least(is_noun) > 0) & (
            (link_kinds != "") | (mean(words.is_capital) == 1)
        )
        is_valid &= is_repeated | is_sure
        is_valid &= ~forms["unspaced"][firsts] | _is_whole_word(words, firsts, lasts, ids)
    is_announced = _announced(words, grammar)[firsts] & opens_run[firsts]
    marks = np.column_stack(
        [
            sizes,
            sizes == 1,
            opens_run[firsts],
            closes_run[lasts],
            link_kinds != "",
            link_kinds == grammar.conjunction.strip(),
            least(words.certainty),
            mean(words.classes == NAME),
            mean(words.classes == MODIFIER),
            mean(words.is_capital),
            mean(forms["upper"]),
            mean(is_vague),
            (words.opens | _previous(words.opens & forms["article"]))[firsts],
            _previous(forms["article"])[firsts],
            _next(forms["link"])[lasts],
            _next(np.array([text in _DEFINING for text in words.texts]))[lasts],
            words.traits[lasts, NOUN_SHARE],
            mean(words.traits[:, COMMONNESS]),
            least(words.traits[:, COMMONNESS]),
            mean(words.traits[:, WORTH]),
            least(words.traits[:, WORTH]),
            np.full(len(ids), words.traits.any()),
        ]
    ).astype(np.float32)
    kept = np.flatnonzero(is_valid)
    kept = kept[np.argsort(firsts[kept], kind="stable")]
    is_person = find_people(words)[lasts]
    columns = firsts, lasts, ids, stems, marks, is_announced, least(words.certainty), is_person
    return Phrases(words, *(column[kept] for column in columns), counts, np.bincount(words.stems))  # type: ignore[call-arg, arg-type]


def phrase_evidence(phrases: Phrases, start: int, end: int) -> tuple[Ints, Matrix]:
    """The first occurrence of each distinct phrase between two tokens, and the ranker's inputs."""
    words = phrases.words
    first, last = words.starts.searchsorted([start, end]).tolist()
    before, low, high = phrases.firsts.searchsorted([first - _OPENING // 2, first, last]).tolist()
    inside = low + np.flatnonzero(phrases.lasts[low:high] < last)
    ids, earliest, phrase_of, counts = np.unique(phrases.ids[inside], True, True, True)
    if not len(ids):
        return inside, np.zeros((0, 0), dtype=np.float32)
    size, n_outside = last - first, len(words.stems) - (last - first)
    places, chosen = phrases.firsts[inside] - first, inside[earliest]
    latest = np.zeros(len(ids))
    np.maximum.at(latest, phrase_of, places)
    marks = np.zeros((len(ids), phrases.marks.shape[1]))
    np.add.at(marks, phrase_of, phrases.marks[inside])
    opening = slice(before, phrases.firsts.searchsorted(first + _OPENING))
    n_sentences = np.cumsum(words.opens[first:last])

    stems, stem_places, stem_counts = np.unique(words.stems[first:last], True, False, True)
    elsewhere = phrases.stem_counts[stems] - stem_counts
    contrasts = np.log((stem_counts / size) / ((elsewhere + 1) / (n_outside + 2000)))
    salience = np.log1p(stem_counts) * np.log1p(np.exp(contrasts))
    is_part = phrases.stems[chosen] >= 0
    parts = stems.searchsorted(phrases.stems[chosen])
    salience /= salience[parts[is_part]].max()
    of_words = []
    for values in (np.log(stem_counts), contrasts, salience, np.log1p(stem_places)):
        masked = np.where(is_part, values[parts], np.nan)
        mean = np.where(is_part, masked, 0).sum(axis=1) / is_part.sum(axis=1)
        of_words += [mean, np.fmin.reduce(masked, axis=1), np.fmax.reduce(masked, axis=1)]
    return chosen, np.column_stack(
        [
            marks / counts[:, None],
            *of_words,
            np.log(counts),
            counts / counts.max(),
            np.log1p(phrases.phrase_counts[ids] - counts),
            np.log1p(places[earliest]),
            places[earliest] / size,
            np.log1p(n_sentences[places[earliest]] - n_sentences[0]),
            (latest - places[earliest]) / size,
            np.bincount(phrase_of, phrases.is_announced[inside]) > 0,
            np.isin(ids, phrases.ids[opening][phrases.is_announced[opening]]),
            np.full(len(ids), np.log(min(size, 5000))),
        ]
    ).astype(np.float32)


def _announced(words: Wording, grammar: Grammar) -> Bools:
    """The words that come soon after an announcement, with only stop words between."""
    offsets = np.cumsum([0] + [len(text) + 1 for text in words.texts])
    is_announced = np.zeros(len(offsets), dtype=bool)
    is_announced[offsets.searchsorted(grammar.announcements(" ".join(words.texts)))] = True
    is_announced = is_announced[:-1]
    is_light = words.forms["stop"] | words.forms["filler"] | words.forms["vague"]
    for _ in range(_ANNOUNCED_WITHIN):
        is_announced |= _previous(is_announced & is_light)
    return is_announced & ~words.opens


def _is_whole_word(words: Wording, firsts: Ints, lasts: Ints, ids: Ints) -> Bools:
    """For runs of characters: whether they occur without any one neighbour most of the time."""
    counts, is_whole = np.bincount(ids), lasts > firsts
    is_whole |= np.array([len(words.texts[first]) > 1 for first in firsts.tolist()], dtype=bool)
    for neighbours in (_previous(words.stems)[firsts], _next(words.stems)[lasts]):
        pairs = np.unique(ids * len(words.stems) + neighbours, return_inverse=True)[1]
        commonest = np.zeros(len(counts), dtype=np.int64)
        np.maximum.at(commonest, ids, np.bincount(pairs)[pairs])
        is_whole &= (commonest < 0.75 * counts)[ids] | (firsts == lasts)
    # Neighbours within a word go together more often than those on either side of its edge.
    pairs = np.unique(words.stems * len(words.stems) + _next(words.stems), return_inverse=True)[1]
    bonds = np.bincount(pairs)[pairs] * _next(words.forms["unspaced"])
    has_edges = (bonds[firsts] >= _previous(bonds)[firsts]) & (bonds[lasts - 1] >= bonds[lasts])
    return is_whole & (has_edges | (firsts == lasts))


def _previous(values: np.ndarray) -> np.ndarray:
    return np.append(np.zeros_like(values[:1]), values[:-1])


def _next(values: np.ndarray) -> np.ndarray:
    return np.append(values[1:], np.zeros_like(values[:1]))

"""Titles made of one or two of a passage's own phrases, which the title model ranks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Bools, Floats
from ..features.ngrams import UNSPACED
from ..structure import indexed_structure
from ..structure.hyphens import join_divided
from .candidates import HEADING_SIZE, Candidates, find_candidates
from .excerpts import ExcerptReader, Excerpts
from .network import TitleModel, load_model
from .wording import Wording, describe_forms, read_words

_BATCH_SIZE = 32  # passages, which bounds the memory
_N_OPTIONS = 10
# A title's score is its expected F1 against a heading, which does not say whether it reads well. So
# that is multiplied by a power of the probability that the phrase is whole,
_ENGLISH_POWER, _OTHER_POWER = 0.4, 0.2
# and by these: for a single word, for two phrases, for words that meet only once, for ending in a
# word such as "thing", and for having only words of a neighbour's title.
_SINGLE, _PAIR, _SAID_ONCE, _VAGUE, _LIKE_NEIGHBOUR = 0.85, 0.9, 0.9, 0.4, 0.6
_VAGUE_START = 0.7  # as in "various reasons"
_FULL_COHESION = 0.3
_LONGEST_PAIR = 6  # tokens
_SECOND_SHARE = 0.6  # of the votes for a single word, at which a topic's title has a second
_FALLBACK_WORDS, _FALLBACK_CHARS = 6, 60
_FIRST_PART = re.compile(r"\|.*|.*?(?:\w\w[.!?]\s|[。！？])")
_MARKUP = re.compile(r"(?:```|~~~)\S*|</?\w[^<>]*>|^\s*(?:[-+>]|#+) |[*`]", re.MULTILINE)
_CONJUNCTIONS = {"en": " and ", "de": " und ", "es": " y ", "fr": " et ", "it": " e ", "pt": " e "}
_CONJUNCTIONS |= {"nl": " en ", "pl": " i ", "ru": " и ", "ja": "、", "zh": "、"}
_WORD = re.compile(rf"{UNSPACED.pattern}|\w+")


class Phrase(NamedTuple):
    """A candidate for a title, or two of them joined."""

    expected_f1: float
    fluency: float  # from 0 to 1
    stems: frozenset[int]  # of its content words
    parts: tuple[range, ...]  # the words of each phrase, in the Wording

    @property
    def score(self) -> float:
        return self.expected_f1 * self.fluency * (_SINGLE if len(self.stems) == 1 else 1)


def phrase_titles(
    doc: Doc,
    bounds: Sequence[tuple[int, int]],
    known: Sequence[str | None],
    language: str,
    taken: Iterable[str] = (),
) -> list[str]:
    """A title for each (start, end) in tokens: the `known` one, or else a phrase.

    A phrase is none of the other titles, nor one that is `taken`, unless it has nothing else.
    """
    titles = [title or "" for title in known]
    untitled = [i for i, title in enumerate(titles) if not title]
    if not untitled or not len(doc):
        return titles
    structure = indexed_structure(doc)
    wording = read_words(doc, structure, language)
    options = dict(zip(untitled, _phrases(wording, [bounds[i] for i in untitled]), strict=True))
    used = {_stems(title, language) for title in chain(titles, taken) if title}
    chosen: defaultdict[int, frozenset[int]] = defaultdict(frozenset)
    # The surest passages choose first.
    for i in sorted(options, key=lambda i: -options[i][0].score if options[i] else 0):
        ranked = _rank(options[i], chosen[i - 1] | chosen[i + 1])
        for phrase in chain(ranked, ranked[:1]):
            title = _conjunction(language).join(_spell(doc, wording, p) for p in phrase.parts)
            titles[i], chosen[i] = capitalize(title), phrase.stems
            if (stems := _stems(title, language)) not in used:
                used.add(stems)
                break
        titles[i] = titles[i] or _first_words(doc[slice(*bounds[i])], structure.is_content)
    return titles


def shared_phrase(passages: Iterable[Span]) -> str:
    """The phrase that ranks high in the most of these passages, which may be of several Docs."""
    votes: defaultdict[frozenset[int], float] = defaultdict(float)
    spellings: defaultdict[frozenset[int], Counter[str]] = defaultdict(Counter)
    language = ""
    for doc, spans in groupby(filter(len, passages), attrgetter("doc")):
        language = doc.lang_
        wording = read_words(doc, indexed_structure(doc), language)
        for phrase in chain(*_phrases(wording, [(span.start, span.end) for span in spans])):
            # The root lets several passages outvote the favourite of one.
            votes[phrase.stems] += phrase.score**0.5
            spellings[phrase.stems][_spell(doc, wording, phrase.parts[0])] += 1
    if not votes:
        return ""
    best, *others = sorted(votes, key=votes.__getitem__, reverse=True)
    seconds = [
        other
        for other in (others if len(best) == 1 else ())
        if not best & other
        and votes[other] > _SECOND_SHARE * votes[best]
        and spellings[other].total() > 1
    ]
    parts = (spellings[stems].most_common(1)[0][0] for stems in [best, *seconds[:1]])
    return capitalize(_conjunction(language).join(parts))


def capitalize(title: str) -> str:
    """With a capital first, unless the first word is spelled like "mRNA" or "setup.py"."""
    first = title.partition(" ")[0].replace("-", "").replace("'", "").rstrip(",")
    is_plain = first.islower() and not any(mark in first for mark in "._/")
    return title[0].title() + title[1:] if is_plain else title


def _phrases(wording: Wording, bounds: Sequence[tuple[int, int]]) -> list[list[Phrase]]:
    """The best phrases between each pair of tokens, best first."""
    model, read, found = load_model(), ExcerptReader(wording), []
    for first in range(0, len(bounds), _BATCH_SIZE):
        batch = np.array(bounds[first : first + _BATCH_SIZE])
        found += _best_phrases(model, wording, read(batch), len(batch))
    return found


def _best_phrases(
    model: TitleModel, wording: Wording, excerpts: Excerpts, n_passages: int
) -> list[list[Phrase]]:
    found: list[list[Phrase]] = [[] for _ in range(n_passages)]
    if not wording.is_content[excerpts.words].any():
        return found
    candidates = find_candidates(wording, excerpts, model.read(excerpts))
    if not len(candidates.passages):
        return found
    expected_f1 = 1 / (1 + np.exp(-model.ranker.predict(candidates.evidence)[:, 0]))
    fluency = _fluency(wording, candidates)
    order = np.argsort(-expected_f1 * fluency, kind="stable")
    columns = *candidates[:3], expected_f1, fluency
    for passage, first, last, f1, reads in zip(*(c[order].tolist() for c in columns), strict=True):
        if len(found[passage]) < _N_OPTIONS:
            stems = wording.content_stems(first, last)
            found[passage].append(Phrase(f1, reads, stems, (range(first, last + 1),)))
    return found


def _fluency(wording: Wording, candidates: Candidates) -> Floats:
    """From 0 to 1: how well each candidate reads by itself."""
    chance_links = (candidates.lasts - candidates.firsts) * (candidates.counts == 1)
    if wording.is_english:
        fluency = np.exp(_ENGLISH_POWER * candidates.wholeness) * _SAID_ONCE ** (chance_links > 0)
        first_forms = wording.forms[wording.form_ids[candidates.firsts]]
        fluency[first_forms["vague"] | ~first_forms["content"]] *= _VAGUE_START
    else:  # With no parser to learn from, only headings and repetition tell a phrase from a clause.
        fluency = np.exp(_OTHER_POWER * candidates.wholeness) * _SAID_ONCE**chance_links
        fluency *= np.sqrt(np.minimum(candidates.cohesion / _FULL_COHESION, 1))
    return fluency * _VAGUE ** wording.forms["vague"][wording.form_ids[candidates.lasts]]


def _rank(phrases: list[Phrase], nearby: frozenset[int]) -> list[Phrase]:
    """The phrases and their pairs, best first. `nearby` has the stems of the neighbours' titles."""

    def score(title: Phrase) -> float:
        repeated = len(title.stems & nearby) / len(title.stems)
        return title.score * _LIKE_NEIGHBOUR ** (repeated**2)

    return sorted(chain(phrases, _pairs(phrases)), key=score, reverse=True)


def _pairs(phrases: list[Phrase]) -> Iterator[Phrase]:
    # "Cost of fuel and wages" would be misread, so neither phrase has a stop word. Nor is it vague.
    plain = [p for p in phrases if len(p.stems) == len(p.parts[0]) and p.fluency > _VAGUE]
    for i, one in enumerate(plain[:2]):
        for other in plain[i + 1 :]:
            size = len(one.stems) + len(other.stems)
            if size <= _LONGEST_PAIR and one.stems.isdisjoint(other.stems):
                overlap = sum(p.expected_f1 * (len(p.stems) + HEADING_SIZE) for p in (one, other))
                yield Phrase(
                    overlap / (size + HEADING_SIZE),
                    _PAIR * one.fluency * other.fluency,
                    one.stems | other.stems,
                    one.parts + other.parts,
                )


def _conjunction(language: str) -> str:
    return _CONJUNCTIONS.get(language, ", ")


def _spell(doc: Doc, wording: Wording, words: range) -> str:
    """The words on one line, without what is hidden between them or a sentence's capital."""
    tokens = wording.tokens[words.start : words.stop].tolist()
    text = doc[tokens[0]].text
    if wording.opens_sentence[words.start] and not wording.is_name[words.start] and text.istitle():
        text = text.lower()
    for before, i in pairwise(tokens):
        text += (doc[before].whitespace_ if i == before + 1 else " ") + doc[i].text
    return text if "." in text[:-1] else text.removesuffix(".")


def _stems(title: str, language: str) -> frozenset[int]:
    """What makes two titles the same: "The soft fork" is "Soft forks"."""
    forms = describe_forms(_WORD.findall(title), language)
    return frozenset(forms["stem"][forms["content"]].tolist())


def _first_words(segment: Span, is_content: Bools) -> str:
    """For a segment that has no phrase: the start of its first sentence or row."""
    tokens = [token for token in segment[:_FALLBACK_CHARS] if is_content[token.i]]
    text = _MARKUP.sub(" ", "".join(token.text_with_ws for token in tokens)).strip()
    first = _FIRST_PART.match(text)
    text = join_divided(first[0] if first else text)
    cells = (" ".join(cell.split()) for cell in text.split("|"))
    words = ", ".join(cell for cell in cells if any(map(str.isalnum, cell))).split()
    title = " ".join(words[:_FALLBACK_WORDS])[:_FALLBACK_CHARS].strip(".。,;: ")
    return capitalize(title) if any(map(str.isalnum, title)) else ""

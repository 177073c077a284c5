"""Titles made of one or two of a passage's own phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, pairwise
from operator import attrgetter
from statistics import mode

import numpy as np
from spacy.tokens import Doc, Span

from ..features.ngrams import UNSPACED
from ..structure import Structure, indexed_structure
from ..structure.hyphens import join_divided
from .candidates import Phrase, find_candidates
from .excerpts import ExcerptReader
from .network import load_model
from .wording import Wording, describe_forms, read_words

_BATCH_SIZE = 32  # passages, which bounds the memory
_FALLBACK_WORDS, _FALLBACK_CHARS = 6, 60
_FIRST_PART = re.compile(r"\|.*|.*?(?:\w\w[.!?]\s|[。！？])")
_MARKUP = re.compile(r"(?:```|~~~)\S*|</?\w[^<>]*>|</\w+|^\s*(?:[-+>]|#+) |[*`]", re.MULTILINE)
_CONJUNCTIONS = {"en": " and ", "de": " und ", "es": " y ", "fr": " et ", "it": " e ", "pt": " e "}
_CONJUNCTIONS |= {"nl": " en ", "pl": " i ", "ru": " и ", "ja": "、", "zh": "、"}
_WORD = re.compile(rf"{UNSPACED.pattern}|\w+")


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
    # The surest passages choose first.
    for i in sorted(options, key=lambda i: -options[i][0].score if options[i] else 0):
        ranked = sorted([*options[i], *_pairs(options[i])], key=attrgetter("score"), reverse=True)
        for phrase in chain(ranked, ranked[:1]):
            parts = (_spell(doc, wording, part) for part in phrase.parts)
            titles[i] = _capitalize(_CONJUNCTIONS.get(language, ", ").join(parts))
            if (stems := _stems(titles[i], language)) not in used:
                used.add(stems)
                break
        titles[i] = titles[i] or _first_words(doc[slice(*bounds[i])], structure)
    return titles


def shared_phrase(passages: Iterable[Span]) -> str:
    """The phrase that ranks high in the most of these passages, which may be of several Docs."""
    votes: defaultdict[frozenset[int], float] = defaultdict(float)
    spellings: defaultdict[frozenset[int], list[str]] = defaultdict(list)
    for doc, spans in groupby(filter(len, passages), attrgetter("doc")):
        wording = read_words(doc, indexed_structure(doc), doc.lang_)
        for phrase in chain(*_phrases(wording, [(span.start, span.end) for span in spans])):
            # The root lets several passages outvote the favourite of one.
            votes[phrase.stems] += phrase.score**0.5
            spellings[phrase.stems].append(_spell(doc, wording, phrase.parts[0]))
    return _capitalize(mode(spellings[max(votes, key=votes.__getitem__)])) if votes else ""


def _phrases(wording: Wording, bounds: Sequence[tuple[int, int]]) -> list[list[Phrase]]:
    """The best phrases between each pair of tokens, best first."""
    model, read = load_model(), ExcerptReader(wording)
    found: list[list[Phrase]] = [[] for _ in bounds]
    for first in range(0, len(bounds), _BATCH_SIZE):
        excerpts = read(np.array(bounds[first : first + _BATCH_SIZE]))
        if len(excerpts.words):
            for i, phrase in find_candidates(wording, excerpts, model.predict(excerpts)):
                found[first + i].append(phrase)
    return found


def _pairs(phrases: list[Phrase]) -> Iterator[Phrase]:
    """Two phrases as one title, the longer first. Two single words seldom name a subject."""
    # "Cost of fuel and wages" would be misread, so neither phrase has a stop word.
    plain = [phrase for phrase in phrases if len(phrase.stems) == len(phrase.parts[0])]
    for a, b in combinations(sorted(plain, key=lambda phrase: len(phrase.stems) == 1), 2):
        if len(a.stems) > 1 and a.stems.isdisjoint(b.stems):
            fluency = a.fluency * b.fluency
            yield Phrase(a.parts + b.parts, a.stems | b.stems, a.overlap + b.overlap, fluency)


def _capitalize(title: str) -> str:
    """With a capital first, unless the first word is spelled like "mRNA" or "setup.py"."""
    first = title.partition(" ")[0].partition("-")[0]
    is_plain = first.islower() and not any(mark in first for mark in "._/")
    return title[0].title() + title[1:] if is_plain else title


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


def _first_words(segment: Span, structure: Structure) -> str:
    """For a segment that has no phrase: the start of its first sentence or row."""
    text = _MARKUP.sub(" ", structure.content_text(segment[:_FALLBACK_CHARS])).strip()
    first = _FIRST_PART.match(text)
    text = join_divided(first[0] if first else text)
    cells = (" ".join(cell.split()) for cell in text.split("|"))
    words = ", ".join(cell for cell in cells if any(map(str.isalnum, cell))).split()
    title = " ".join(words[:_FALLBACK_WORDS])[:_FALLBACK_CHARS].strip(".。,;: ")
    return _capitalize(title) if any(map(str.isalnum, title)) else ""

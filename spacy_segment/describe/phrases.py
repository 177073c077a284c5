"""Titles made of a segment's own noun phrases, which a small network ranks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Span

from ..structure import Structure
from ..structure.storage import peek_structure, recall_structure
from ..structure.tokens import join_divided
from .candidates import Phrases, find_phrases, phrase_evidence
from .english import run_network
from .grammars import Grammar, grammar_of
from .wording import read_words

_N_OPTIONS = 12
# Scores are log probabilities. A phrase loses this if a neighbour's title has all its words.
_LIKE_NEIGHBOUR = 1.5
# The ranker learns which words headings have, not what reads well. So a phrase loses these for
# being a single word, for being no commoner here than in the whole text, for being a person's name,
# and for each halving of the certainty that it is a noun phrase.
_SINGLE, _UNSPECIFIC, _PERSON, _DOUBT = 0.7, 0.7, 4.0, 1.5
# An announced phrase gains this, and one that is said once and ends like "the custody side" loses.
_ANNOUNCED, _VAGUE = 0.5, 1.0
_SPECIFIC = 1.2  # times as common as in the whole text
# A second phrase joins a title of so many words if its score is within this margin.
_SECOND_MARGINS = {1: 0.8, 2: 0.3}
_SECOND_SHARE = 0.6  # of the votes for a single word, at which a topic's title has a second
_LONGEST_OPENING, _LONGEST_CLOSING, _GREETING = 400, 200, 50  # tokens
_ENDINGS_FROM = 0.6  # of the text
_FALLBACK_WORDS, _FALLBACK_CHARS = 6, 60
_FIRST_PART = re.compile(r"\|.*|.*?(?:\w\w[.!?]\s|[。！？])")
_MARKUP = re.compile(r"(?:```|~~~)\S*|</?\w[^<>]*>|^\s*(?:[-+>]|#+) |[*`]", re.MULTILINE)


class Option(NamedTuple):
    score: float
    text: str
    stems: frozenset[int]
    place: int
    is_name: bool
    n_occurrences: int
    is_linked: bool

    @property
    def can_pair(self) -> bool:
        return self.n_occurrences > 1 and not self.is_linked and len(self.stems) <= 2


_found: "WeakKeyDictionary[Doc, tuple[Structure, str, Phrases]]" = WeakKeyDictionary()


def phrase_titles(
    doc: Doc, bounds: Sequence[tuple[int, int]], known: Sequence[str | None], language: str
) -> list[str]:
    """A title for each (start, end) in tokens: the `known` one, or else a phrase."""
    titles = [title or "" for title in known]
    if all(titles) or not len(doc):
        return titles
    phrases, grammar = _phrases_of(doc, language), grammar_of(language)
    for i, (start, end) in enumerate(bounds):
        if not titles[i] and (frame := _frame_title(doc[start:end], grammar)) not in titles:
            titles[i] = frame
    options = {
        i: _options(doc, phrases, grammar, *bounds[i])
        for i, title in enumerate(titles)
        if not title
    }
    chosen: defaultdict[int, frozenset[int]] = defaultdict(frozenset)
    given = {_without_article(title.casefold(), grammar) for title in titles}
    # By their stems, so that "Soft forks" cannot follow "Soft fork".
    taken = {o.stems for o in chain(*options.values()) if o.text.casefold() in given}
    # The surest segments choose first.
    for i in sorted(options, key=lambda i: -options[i][0].score if options[i] else 0):
        if not options[i]:
            titles[i] = _first_words(doc[slice(*bounds[i])])
            continue
        nearby = chosen[i - 1] | chosen[i + 1]
        ranked = [
            option._replace(
                score=option.score
                - _LIKE_NEIGHBOUR * (len(option.stems & nearby) / len(option.stems)) ** 2
            )
            for option in _untaken(options[i], taken)
        ]
        parts = _compose(sorted(ranked, key=lambda option: -option.score))
        titles[i] = capitalize(grammar.conjunction.join(part.text for part in parts))
        chosen[i] = frozenset().union(*(part.stems for part in parts))
        taken |= {parts[0].stems, chosen[i]}
    return titles


def shared_phrase(passages: Iterable[Span]) -> str:
    """The phrase that ranks high in the most of these passages, which may be of several Docs."""
    votes: defaultdict[str, float] = defaultdict(float)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    grammar = Grammar()
    for passage in filter(len, passages):
        doc, grammar = passage.doc, grammar_of(passage.doc.lang_)
        for option in _options(
            doc, _phrases_of(doc, doc.lang_), grammar, passage.start, passage.end
        ):
            # The root lets several passages outvote the favourite of one.
            votes[option.text.casefold()] += np.exp(option.score / 4) * len(option.stems) ** 0.5
            spellings[option.text.casefold()][option.text] += 1
    if not votes:
        return ""
    best, *others = sorted(votes, key=votes.__getitem__, reverse=True)
    seconds = [
        other
        for other in others
        if " " not in best
        and best[:4] not in other
        and votes[other] > _SECOND_SHARE * votes[best]
        and spellings[other].total() > 1
    ]
    parts = (spellings[phrase].most_common(1)[0][0] for phrase in [best, *seconds[:1]])
    return capitalize(grammar.conjunction.join(parts))


def capitalize(title: str) -> str:
    """With a capital first, unless the first word is spelled like "mRNA" or "setup.py"."""
    first = title.partition(" ")[0].replace("-", "").replace("'", "").rstrip(",")
    is_plain = first.islower() and not any(mark in first for mark in "._/")
    return title[0].title() + title[1:] if is_plain else title


def _phrases_of(doc: Doc, language: str) -> Phrases:
    structure = peek_structure(doc)  # a new one after retokenizing
    found = _found.get(doc)
    if found is None or found[0] is not structure or found[1] != language:
        words = read_words(doc, structure, language)
        phrases = find_phrases(words, grammar_of(language))
        found = _found[doc] = structure, language, phrases
    return found[2]


def _options(doc: Doc, phrases: Phrases, grammar: Grammar, start: int, end: int) -> list[Option]:
    """The best phrases between two tokens, best first."""
    occurrences, evidence = phrase_evidence(phrases, start, end)
    if not len(occurrences):
        return []
    scores = run_network("ranker", evidence)[:, 0]
    scores -= np.logaddexp.reduce(scores)
    stop = phrases.firsts.searchsorted(phrases.words.starts.searchsorted(end))
    options = []
    for i in np.argsort(-scores, kind="stable")[:_N_OPTIONS].tolist():
        first = occurrences[i]
        same = first + np.flatnonzero(phrases.ids[first:stop] == phrases.ids[first])
        text, n_words = _spell(doc, phrases, same[:_N_OPTIONS].tolist())
        if text in grammar.fillers:  # one that is several tokens
            continue
        stems = frozenset(phrases.stems[first].tolist()) - {-1}
        share = len(same) / phrases.phrase_counts[phrases.ids[first]]
        score = scores[i] + _DOUBT * np.log2(max(phrases.certainty[same].mean(), 0.25))
        is_unspecific = share < _SPECIFIC * (end - start) / len(doc)
        score -= _SINGLE * (len(stems) == 1) + _UNSPECIFIC * is_unspecific
        score += _ANNOUNCED * phrases.is_announced[first] - _PERSON * phrases.is_person[first]
        score -= _VAGUE * (len(same) == 1 and phrases.words.forms["vague"][phrases.lasts[first]])
        is_name = bool(phrases.words.is_name[phrases.lasts[first]] and text.istitle())
        is_linked = n_words > len(stems)
        options.append(Option(float(score), text, stems, int(first), is_name, len(same), is_linked))
    return sorted(options, key=lambda option: -option.score)


def _spell(doc: Doc, phrases: Phrases, occurrences: list[int]) -> tuple[str, int]:
    """The usual spelling of a phrase, and its length in words."""
    words = phrases.words
    votes: Counter[tuple[str, int]] = Counter()
    for i in occurrences:
        first, last = phrases.firsts[i], phrases.lasts[i]
        tokens = doc[words.starts[first] : words.ends[last]]
        parts = (t.text_with_ws if words.is_shown[t.i] else " " for t in tokens)
        text = " ".join("".join(parts).split())
        text = text if "." in text[:-1] else text.removesuffix(".")
        if words.opens[first] and not words.is_name[first]:
            text = text[0].lower() + text[1:]
        # Headings favour the plural: "Signals", not "Signal".
        votes[text, int(last - first + 1)] += 2 + 3 * text.endswith("s") - int(words.opens[first])
    return votes.most_common(1)[0][0]


def _without_article(title: str, grammar: Grammar) -> str:
    first, _, rest = title.partition(" ")
    return rest if first in grammar.articles else title


def _untaken(options: list[Option], taken: set[frozenset[int]]) -> list[Option]:
    """Without other segments' titles and their parts, unless nothing else is left."""
    used = [option.stems for option in options if option.stems in taken]
    return [option for option in options if not any(option.stems <= u for u in used)] or options


def _compose(ranked: list[Option]) -> list[Option]:
    """The best phrase, with a second of the same kind if they are nearly level."""
    best = ranked[0]
    for other in ranked[1:] if len(best.stems) == 1 else ():
        # A single word is better said by a phrase that usually has it, or that is nearly as good.
        is_usual = other.n_occurrences > max(best.n_occurrences / 2, 1)
        if best.stems < other.stems and (is_usual or other.score > best.score - _SINGLE):
            return [other]
    margin = _SECOND_MARGINS.get(len(best.stems), 0.0) * best.can_pair
    for other in ranked[1:]:
        if other.score <= best.score - margin:
            break
        is_alike = other.can_pair and other.is_name == best.is_name
        if is_alike and not best.stems & other.stems:
            return sorted([best, other], key=lambda option: option.place)
    return [best]


def _frame_title(segment: Span, grammar: Grammar) -> str:
    """The title of a greeting, summary or farewell, which has no subject of its own."""
    length = len(segment.doc)
    if segment.start >= _ENDINGS_FROM * length:
        opening = " ".join(segment[:_GREETING].text.lower().split())
        for title, cue in grammar.endings:
            if re.search(rf"\b(?:{cue})\b", opening):
                return title
    if segment.start == 0 and len(segment) <= min(_LONGEST_OPENING, length // 5):
        (title, cue), tokens = grammar.opening, segment[:_GREETING]
    elif segment.end == length and len(segment) <= min(_LONGEST_CLOSING, length // 5):
        (title, cue), tokens = grammar.closing, segment[-_GREETING:]
    else:
        return ""
    return title if re.search(rf"(?:^|[.,!?:\n] *)(?:{cue})\b", tokens.text.lower()) else ""


def _first_words(segment: Span) -> str:
    """For a segment that has no noun: the start of its first sentence or row."""
    is_content = recall_structure(segment.doc).is_content
    tokens = [token for token in segment[:_FALLBACK_CHARS] if is_content[token.i]]
    text = _MARKUP.sub(" ", "".join(token.text_with_ws for token in tokens)).strip()
    first = _FIRST_PART.match(text)
    text = join_divided(first[0] if first else text)
    cells = (" ".join(cell.split()) for cell in text.split("|"))
    words = ", ".join(cell for cell in cells if any(map(str.isalnum, cell))).split()
    title = " ".join(words[:_FALLBACK_WORDS])[:_FALLBACK_CHARS].strip(".。,;: ")
    return capitalize(title) if any(map(str.isalnum, title)) else ""

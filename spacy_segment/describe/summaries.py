"""Extractive summaries: the exemplars of segments, then the sentences that add most to them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from math import inf, log, sqrt
from operator import attrgetter
from typing import Any, NamedTuple, overload

from spacy.attrs import IS_STOP
from spacy.tokens import Doc, Span, Token

from ..annotations import (
    DEFAULT_SPANS_KEY,
    get_alignment_id,
    get_exemplar,
    get_segments,
    get_subsegments,
)
from ..checks import check_optional_count
from ..features.units import has_sentences
from ..structure import get_structure
from .exemplars import is_finished
from .minutes import PROPOSAL, importance, is_transcript
from .sections import is_back_matter, is_prose

# What is left of a word's weight each time that the summary has it, and when nothing is.
_SAID_AGAIN, _MOST_SAYINGS = 0.25, 4
# A list of references has less than this much of its document's share of stop words.
_FEW_STOP_WORDS = 0.5
# The share of exemplars with a sentence's end, from which the rest are left out.
_PUNCTUATED = 2 / 3
_FEWEST_WORDS = 3  # apart from stop words
# For speech: factors of a sentence's score, the tokens beyond which it rambles, and how many
# decisions, results and tasks a segment may add to its first sentence.
_EXEMPLAR, _FRAGMENT, _LONG, _FURTHER = 1.3, 0.5, 40, 2
_START = attrgetter("start")


class _Sentence(NamedTuple):
    sentence: Span
    words: set[Any]
    factor: float = 1.0


@overload
def summarize(
    docs: Doc,
    *,
    max_sentences: int | None = ...,
    max_tokens: int | None = ...,
    spans_key: str = ...,
) -> list[Span]: ...
@overload
def summarize(
    docs: Iterable[Doc],
    *,
    max_sentences: int | None = ...,
    max_tokens: int | None = ...,
    spans_key: str = ...,
) -> dict[int, list[Span]]: ...
def summarize(
    docs: Doc | Iterable[Doc],
    *,
    max_sentences: int | None = None,
    max_tokens: int | None = None,
    spans_key: str = DEFAULT_SPANS_KEY,
) -> list[Span] | dict[int, list[Span]]:
    """Choose the sentences that best sum up a segmented Doc, or each topic of aligned Docs.

    One Doc gives its sentences in reading order. Several give, for each topic's id, sentences
    from the most typical down, and the budget is for each topic. With no budget there is one
    sentence for each segment of the Doc, or for each topic. A transcript's decisions, results
    and tasks come before its exemplars, and a segment may give several.
    """
    check_optional_count("max_sentences", max_sentences)
    check_optional_count("max_tokens", max_tokens)
    has_budget = max_sentences is not None or max_tokens is not None
    if isinstance(docs, Doc):
        segments, summary = _segments(docs, spans_key), _Summary(max_sentences, max_tokens)
        choose = _choose_minutes if is_transcript(docs) else _choose_prose
        choose(summary, segments, has_budget)
        return sorted(summary.sentences, key=_START)

    topics = _exemplars_by_topic(docs, spans_key)
    overall = _word_shares([exemplar for exemplars in topics.values() for exemplar in exemplars])
    summaries = {}
    for topic, exemplars in sorted(topics.items()):
        # Typical words are commoner in this topic's exemplars than in all.
        shares = _word_shares(exemplars)
        weights = {word: max(0.0, share - overall[word] / 2) for word, share in shares.items()}
        summary = _Summary(max_sentences if has_budget else 1, max_tokens)
        summary.fill([_Sentence(exemplar, _words(exemplar)) for exemplar in exemplars], weights)
        summaries[topic] = summary.sentences
    return summaries


def _segments(doc: Doc, spans_key: str) -> list[Span]:
    if not isinstance(doc, Doc) or spans_key not in doc.spans:
        raise ValueError(
            f"summarize needs Docs with segments in doc.spans[{spans_key!r}]. Run a segmenter on "
            "them first, or pass the `spans_key` it uses."
        )
    return get_segments(doc, spans_key)


def _exemplars_by_topic(docs: Iterable[Doc], spans_key: str) -> dict[int, list[Span]]:
    topics = defaultdict(list)
    segments = [segment for doc in docs for segment in _segments(doc, spans_key)]
    for segment in segments:
        topic, exemplar = get_alignment_id(segment), _prose_exemplar(segment)
        if topic is not None and exemplar is not None:
            topics[topic].append(exemplar)
    if segments and all(get_alignment_id(segment) is None for segment in segments):
        raise ValueError(
            "No segment of these documents has a shared topic. Align them with wmi_segmenter, "
            "or summarize each Doc alone."
        )
    return topics


def _choose_prose(summary: "_Summary", segments: list[Span], has_budget: bool) -> None:
    for exemplar in _rank_by_size(segments, nested=has_budget):
        summary.take(exemplar)
    if has_budget and summary.has_room:
        candidates, weights = _candidates(segments, is_speech=False)
        summary.fill([candidate for own in candidates for candidate in own], weights)


def _choose_minutes(summary: "_Summary", segments: list[Span], has_budget: bool) -> None:
    """A sentence for each segment, from the longest down, and then the best of the rest."""
    segments = sorted(segments, key=len, reverse=True)
    candidates, weights = _candidates(segments, is_speech=True)
    for segment, own in zip(segments, candidates, strict=True):
        if own:
            summary.fill(own, weights, most=1)
        elif exemplar := _prose_exemplar(segment):
            summary.take(exemplar)
    if has_budget:
        summary.fill([candidate for own in candidates for candidate in own], weights)
        return
    for own in candidates:
        summary.fill([c for c in own if c.factor > PROPOSAL], weights, _FURTHER)


def _candidates(
    segments: list[Span], *, is_speech: bool
) -> tuple[list[list[_Sentence]], dict[Any, float]]:
    """Each segment's sentences that say enough, and the tf-idf of each (segment, word)."""
    if not segments:
        return [], {}
    doc, candidates = segments[0].doc, []
    is_content = get_structure(doc).is_content
    sentences = [s for s in doc.sents if s.text.strip()] if has_sentences(doc) else segments
    is_punctuated = sum(map(is_finished, sentences)) >= len(sentences) / 3
    for i, segment in enumerate(segments):
        own, exemplar = [], get_exemplar(segment)
        first, stop = (bisect_left(sentences, t, key=_START) for t in (segment.start, segment.end))
        for sentence in sentences[first:stop]:
            tokens = [token for token in sentence if is_content[token.i]]
            words, factor = _words(tokens), float(is_finished(sentence) or not is_punctuated)
            if is_speech:
                said = "".join(token.text_with_ws for token in tokens).strip()
                is_whole = factor and not (is_punctuated and said[:1].islower())
                factor = (1 if is_whole else _FRAGMENT) * min(_LONG / len(sentence), 1)
                factor *= importance(said, doc)
                factor *= _EXEMPLAR if exemplar and exemplar.start == sentence.start else 1
            if factor and len(words) >= _FEWEST_WORDS and _is_body(sentence):
                own.append(_Sentence(sentence, {(i, word) for word in words}, factor))
        candidates.append(own)
    counts = Counter(key for own in candidates for candidate in own for key in candidate.words)
    spread = Counter(word for _, word in counts)
    return candidates, {
        key: log(1 + n) * log(1 + len(segments) / spread[key[1]]) for key, n in counts.items()
    }


def _rank_by_size(segments: list[Span], *, nested: bool) -> Iterator[Span]:
    """Exemplars level by level, those that stand for the most prose first."""
    if not segments:
        return
    is_stop = segments[0].doc.to_array(IS_STOP)
    least = _FEW_STOP_WORDS * is_stop.mean()

    def size(segment: Span) -> tuple[bool, int]:
        return is_stop[segment.start : segment.end].mean() >= least, len(segment)

    while segments:
        exemplars = list(
            filter(None, map(_prose_exemplar, sorted(segments, key=size, reverse=True)))
        )
        finished = list(filter(is_finished, exemplars))
        # Automatic captions and slides have few full stops, or none.
        yield from finished if len(finished) >= _PUNCTUATED * len(exemplars) else exemplars
        segments = [part for whole in segments for part in get_subsegments(whole)] if nested else []


def _prose_exemplar(segment: Span) -> Span | None:
    """The exemplar, unless the segment is all code, tables, headings or references."""
    exemplar = get_exemplar(segment)
    return exemplar if exemplar is not None and _is_body(exemplar) else None


def _is_body(sentence: Span) -> bool:
    return is_prose(sentence) and not is_back_matter(sentence)


def _word_shares(sentences: list[Span]) -> dict[int, float]:
    counts = Counter(word for sentence in sentences for word in _words(sentence))
    return {word: count / len(sentences) for word, count in counts.items()}


def _words(tokens: Iterable[Token]) -> set[int]:
    return {token.lower for token in tokens if token.is_alpha and not token.is_stop}


class _Summary:
    """The sentences chosen so far, and what is left of the budget."""

    def __init__(self, max_sentences: int | None, max_tokens: int | None) -> None:
        self.sentences: list[Span] = []
        self._max_sentences, self._n_tokens = max_sentences or inf, max_tokens or inf
        self._wordings, self._n_said = {""}, Counter[Any]()

    @property
    def has_room(self) -> bool:
        return len(self.sentences) < self._max_sentences and self._n_tokens > 0

    def take(self, sentence: Span) -> bool:
        """Add a sentence, unless it is blank, a repeat or too long."""
        wording = " ".join(sentence.text.lower().split())
        if not self.has_room or len(sentence) > self._n_tokens or wording in self._wordings:
            return False
        self._wordings.add(wording)
        self._n_tokens -= len(sentence)
        self.sentences.append(sentence)
        return True

    def fill(
        self, candidates: list[_Sentence], weights: dict[Any, float], most: float = inf
    ) -> None:
        """Add the candidates whose words weigh most, lowering the weight of what has been said."""

        def loss(i: int) -> float:
            _, words, factor = candidates[i]
            return -factor * sum(map(weights.__getitem__, words)) / sqrt(len(words) + 1)

        # Scores only fall, so only the best need be brought up to date.
        queue = sorted((loss(i), i) for i in range(len(candidates)))
        while queue and most and self.has_room:
            known, i = heappop(queue)
            sentence, words, _ = candidates[i]
            if len(sentence) <= self._n_tokens and loss(i) > known:
                heappush(queue, (loss(i), i))
            elif self.take(sentence):
                most -= 1
                # A word soon weighs nothing, which bounds how often a score can change.
                self._n_said.update(words)
                for word in words:
                    weights[word] *= _SAID_AGAIN * (self._n_said[word] < _MOST_SAYINGS)

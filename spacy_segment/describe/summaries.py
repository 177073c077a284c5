"""Extractive summaries, chosen from the exemplars of segments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from math import inf, sqrt
from typing import overload

from spacy.attrs import IS_STOP
from spacy.tokens import Doc, Span

from ..annotations import (
    DEFAULT_SPANS_KEY,
    get_alignment_id,
    get_exemplar,
    get_segments,
    get_subsegments,
)
from ..checks import check_optional_count
from .exemplars import is_finished
from .sections import is_back_matter, is_prose

_SAID_AGAIN, _MOST_SAYINGS = 0.25, 4
# A list of references has less than this much of its document's share of stop words.
_FEW_STOP_WORDS = 0.5
# The share of exemplars with a sentence's end, from which the rest are left out.
_PUNCTUATED = 2 / 3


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
    """Choose the exemplars that best sum up a segmented Doc, or each topic of aligned Docs.

    One Doc gives its sentences in reading order. Several give, for each topic's id, sentences
    from the most typical down, and the budget is for each topic. With no budget there is one
    sentence for each segment of the Doc, or for each topic.
    """
    check_optional_count("max_sentences", max_sentences)
    check_optional_count("max_tokens", max_tokens)
    has_budget = max_sentences is not None or max_tokens is not None
    if isinstance(docs, Doc):
        ranked = _rank_by_size(_segments(docs, spans_key), nested=has_budget)
        chosen = filter(_Budget(max_sentences, max_tokens).take, ranked)
        return sorted(chosen, key=lambda span: span.start)

    topics = _exemplars_by_topic(docs, spans_key)
    overall = _word_shares([exemplar for exemplars in topics.values() for exemplar in exemplars])
    return {
        topic: _typical(exemplars, overall, _Budget(max_sentences if has_budget else 1, max_tokens))
        for topic, exemplars in sorted(topics.items())
    }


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
    if exemplar is None or is_back_matter(exemplar):
        return None
    return exemplar if is_prose(exemplar) else None


def _typical(exemplars: list[Span], overall: dict[int, float], budget: "_Budget") -> list[Span]:
    """A topic's exemplars, those first whose words are commoner in it than in all topics."""
    weights = {
        word: max(0.0, share - overall[word] / 2) for word, share in _word_shares(exemplars).items()
    }
    words, n_said = list(map(_words, exemplars)), Counter[int]()

    def loss(i: int) -> float:
        return -sum(map(weights.__getitem__, words[i])) / sqrt(len(words[i]) + 1)

    # Scores only fall, so only the best need be brought up to date.
    queue, chosen = sorted((loss(i), i) for i in range(len(exemplars))), []
    while queue and budget.n_sentences:
        known, i = heappop(queue)
        if len(exemplars[i]) > budget.n_tokens:
            continue
        if loss(i) > known:
            heappush(queue, (loss(i), i))
        elif budget.take(exemplars[i]):
            chosen.append(exemplars[i])
            # What has been said is worth less the next time, and soon nothing, which bounds how
            # often a score can change.
            n_said.update(words[i])
            for word in words[i]:
                weights[word] *= _SAID_AGAIN * (n_said[word] < _MOST_SAYINGS)
    return chosen


def _word_shares(sentences: list[Span]) -> dict[int, float]:
    counts = Counter(word for sentence in sentences for word in _words(sentence))
    return {word: count / len(sentences) for word, count in counts.items()}


def _words(sentence: Span) -> set[int]:
    return {token.lower for token in sentence if token.is_alpha and not token.is_stop}


class _Budget:
    """What is left of a summary's length."""

    def __init__(self, max_sentences: int | None, max_tokens: int | None) -> None:
        self.n_sentences, self.n_tokens = max_sentences or inf, max_tokens or inf
        self._taken = {""}

    def take(self, sentence: Span) -> bool:
        """Count a sentence in, unless it is blank, a repeat or too long."""
        wording = " ".join(sentence.text.lower().split())
        if not self.n_sentences or len(sentence) > self.n_tokens or wording in self._taken:
            return False
        self._taken.add(wording)
        self.n_sentences -= 1
        self.n_tokens -= len(sentence)
        return True

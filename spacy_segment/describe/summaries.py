"""Extractive summaries, chosen from the exemplars of segments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import inf, sqrt
from typing import overload

from spacy.tokens import Doc, Span

from ..annotations import (
    DEFAULT_SPANS_KEY,
    get_alignment_id,
    get_exemplar,
    get_segments,
    get_subsegments,
)
from ..checks import check_optional_count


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
        return sorted(_fill(ranked, max_sentences, max_tokens), key=lambda span: span.start)

    topics = _exemplars_by_topic(docs, spans_key)
    overall = _word_shares([exemplar for exemplars in topics.values() for exemplar in exemplars])
    return {
        topic: _fill(
            _rank_by_typicality(exemplars, overall), max_sentences if has_budget else 1, max_tokens
        )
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
        topic, exemplar = get_alignment_id(segment), get_exemplar(segment)
        if topic is not None and exemplar is not None:
            topics[topic].append(exemplar)
    if segments and not topics:
        raise ValueError(
            "No segment of these documents has a shared topic. Align them with wmi_segmenter, "
            "or summarize each Doc alone."
        )
    return topics


def _rank_by_size(segments: list[Span], *, nested: bool) -> Iterator[Span]:
    """Exemplars level by level, those that stand for the most text first."""
    while segments:
        yield from filter(None, map(get_exemplar, sorted(segments, key=len, reverse=True)))
        segments = [part for whole in segments for part in get_subsegments(whole)] if nested else []


def _rank_by_typicality(exemplars: list[Span], overall: dict[int, float]) -> Iterator[Span]:
    """A topic's exemplars, those first whose words are commoner in it than in all topics."""
    weights = {
        word: max(0.0, share - overall[word] / 2) for word, share in _word_shares(exemplars).items()
    }
    remaining = [(exemplar, _words(exemplar)) for exemplar in exemplars]
    while remaining:
        scores = [
            sum(map(weights.__getitem__, words)) / sqrt(len(words) + 1) for _, words in remaining
        ]
        exemplar, words = remaining.pop(scores.index(max(scores)))
        yield exemplar
        # What has been said is worth less the next time.
        for word in words:
            weights[word] /= 4


def _word_shares(sentences: list[Span]) -> dict[int, float]:
    counts = Counter(word for sentence in sentences for word in _words(sentence))
    return {word: count / len(sentences) for word, count in counts.items()}


def _words(sentence: Span) -> set[int]:
    return {token.lower for token in sentence if token.is_alpha and not token.is_stop}


def _fill(ranked: Iterable[Span], max_sentences: int | None, max_tokens: int | None) -> list[Span]:
    """Take sentences in order, passing over blanks, repeats and those that do not fit."""
    chosen: dict[str, Span] = {}
    room = max_tokens or inf
    for sentence in ranked:
        wording = " ".join(sentence.text.lower().split())
        if wording and wording not in chosen and len(sentence) <= room:
            chosen[wording] = sentence
            room -= len(sentence)
            if len(chosen) == max_sentences:
                break
    return list(chosen.values())

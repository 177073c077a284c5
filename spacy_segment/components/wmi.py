"""The `wmi_segmenter` component."""

import multiprocessing
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy import language
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_segments
from ..checks import check_count, check_flag, check_number
from ..core.arrays import Bools, Ints
from ..core.partition.problem import Problem
from ..features.extractor import Features
from ..topics.searches import MAX_TERM_CLUSTERS, MAX_TOPICS, Search, Settings
from ..topics.table import Topic
from .base import Request, Segmenter

if TYPE_CHECKING:
    from ..core.cutting import Objective
    from ..core.topic_hmm.statistics import Tally
    from ..topics.fitting import Fitted

# An unfitted `pipe` holds this much of its stream in memory, and fits on that.
HELD_DOCS = 1_000
HELD_TOKENS = 2_000_000
# Outweighs the evidence within a document, and is outweighed by its limits.
_TOPIC_CHANGE_SCORE = 1e3


class WMISegmenter(Segmenter):
    """Segments by weighted mutual information, and aligns the segments of a collection."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        smoothing: float,
        n_topics: int | None,
        align: bool,
        weighted: bool,
        n_term_clusters: int | None,
        seed: int,
        repeat_topics: bool,
        seed_words: Mapping[str, Sequence[str]],
        search: Search,
        **shared: Any,
    ) -> None:
        super().__init__(nlp, name, **shared)
        self.smoothing = check_number("smoothing", smoothing, least=0, most=100)
        self.n_topics = _check_limited("n_topics", n_topics, MAX_TOPICS)
        self.align = check_flag("align", align)
        self.weighted = check_flag("weighted", weighted)
        self.n_term_clusters = _check_limited("n_term_clusters", n_term_clusters, MAX_TERM_CLUSTERS)
        self.seed = check_count("seed", seed, least=0)
        self.repeat_topics = check_flag("repeat_topics", repeat_topics)
        self.seed_words = _check_seed_words(seed_words)
        self.search = search
        self._fitted: Fitted | None = None

    @property
    def topics(self) -> list[Topic]:
        """The fitted topics, by id."""
        return list(self._fitted.topics) if self._fitted else []

    @property
    def term_weights(self) -> dict[str, float]:
        """The fitted terms, from cue words (near 1) down to stop words and rare words (near 0)."""
        if self._fitted is None:
            return {}
        terms, weights = self._fitted.model.tally.terms, self._fitted.model.term_weights()
        return {terms[i]: float(weights[i]) for i in np.argsort(-weights, kind="stable")}

    def fit(self, docs: Iterable[Doc]) -> None:
        """Learn the topics that `docs` share. Labels in `doc.spans[spans_key]` name them."""
        from ..topics.fitting import fit_topics
        from ..topics.records import to_record

        records = (to_record(r, get_segments(r.doc, self.spans_key)) for r in self._readings(docs))
        self._fitted = fit_topics(records, self.search, self._settings, self._seed_terms())
        if not self.topics:
            warnings.warn("The documents share no topic, so nothing will be aligned.", stacklevel=2)

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **overrides: Any
    ) -> Iterator[Doc]:
        if not self._fits_each_stream:
            return super().pipe(stream, batch_size=batch_size, **overrides)
        return self._fit_and_pipe(stream, self._request(**overrides))

    def _fit_and_pipe(self, stream: Iterable[Doc], request: Request) -> Iterator[Doc]:
        """Align the stream as one collection. The topics stay local to this call."""
        if _is_spacy_worker():
            raise ValueError(
                f"{self.name!r} is not fitted, so with n_process > 1 each process would find "
                "different topics. Call its fit(docs) first, or set `align` to false."
            )
        read = self._read_stream(stream, request)
        held, n_tokens = [], 0
        for doc, features in read:
            held.append((doc, features))
            n_tokens += len(doc)
            if len(held) >= HELD_DOCS or (n_tokens >= HELD_TOKENS and len(held) > 1):
                break
        fitted, paths = self._fit_held([features for _, features in held if features is not None])
        # Popped, so that each Doc is let go once it has been handed on.
        for doc, features in chain((held.pop(0) for _ in range(len(held))), read):
            try:
                if fitted is None or features is None:
                    super()._segment(doc, features, request)
                else:
                    self._align(features, fitted, request, next(paths, None))
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc

    def _fit_held(self, batch: Sequence[Features]) -> tuple["Fitted | None", Iterator[Ints]]:
        """The topics; and for a search that must be reported as published, its own result."""
        from ..topics.fitting import fit_topics, search_topics
        from ..topics.records import to_record

        if len(batch) < 2:
            return None, iter(())
        job = list(map(to_record, batch)), self.search, self._settings, self._seed_terms()
        if not self.search.is_published:
            return fit_topics(*job), iter(())
        fitted, paths = search_topics(*job)
        return fitted, iter(paths)

    def _segment(self, doc: Doc, features: Features | None, request: Request) -> None:
        if self._fitted is None or not self.align or features is None:
            super()._segment(doc, features, request)
        else:
            self._align(features, self._fitted, request)

    def _align(
        self, features: Features, fitted: "Fitted", request: Request, path: Ints | None = None
    ) -> None:
        """Write the segments of `path`, which holds each unit's topic, or a negative number."""
        from ..core.text.collection import Collection
        from ..topics.records import to_document

        if path is None:
            path = fitted.assign(Collection([to_document(features)]), self._settings)
        edges = np.concatenate([[0], np.flatnonzero(np.diff(path)) + 1, [len(path)]])
        if path.min() < 0 or not _is_acceptable(edges, features.problem, request):
            edges = self._cut(_favouring(edges, path >= 0, features.problem), request)
        commonest = [int(np.bincount(path[a:b] + 1).argmax()) - 1 for a, b in pairwise(edges)]
        ids = [None if topic < 0 else topic for topic in commonest]
        labels = ["" if topic is None else fitted.topics[topic].name or "" for topic in ids]
        self._annotate(features, edges, ids, labels)

    def _count(self, docs: Iterable[Doc]) -> "Tally | None":
        """The counts of a part of a collection, which add up to what `_recount` takes."""
        from ..topics.records import to_document

        documents = map(to_document, self._readings(docs))
        return self._fitted.count(documents, self._settings) if self._fitted else None

    def _recount(self, tally: "Tally | None") -> None:
        if self._fitted is not None:
            self._fitted = self._fitted.recounted(tally, self._settings)

    @property
    def _fits_each_stream(self) -> bool:
        return self.align and self._fitted is None

    @property
    def _settings(self) -> Settings:
        return Settings(*(getattr(self, name) for name in Settings._fields))

    def _readings(self, docs: Iterable[Doc]) -> Iterator[Features]:
        """Of the Docs that are not empty."""
        read = self._read_stream(map(_check_doc, docs), self._request(max_tokens=None))
        return (features for _, features in read if features is not None)

    def _seed_terms(self) -> dict[str, set[str]]:
        """The terms of each topic's seed words, with and without the pipeline's lemmas."""
        terms: dict[str, set[str]] = {name: set() for name in self.seed_words}
        for name, words in self.seed_words.items():
            for word in words:
                for doc in (self._nlp.make_doc(word), *self._lemmatized(word)):
                    found = self.words(doc, np.array([0, len(doc)]))
                    is_wanted = ~found.is_stop | found.is_stop.all()
                    terms[name].update(found.names[i] for i in np.flatnonzero(is_wanted))
        return terms

    def _lemmatized(self, word: str) -> Iterator[Doc]:
        metas = map(self._nlp.get_pipe_meta, self._nlp.pipe_names)
        has_lemmas = any("token.lemma" in meta.assigns for meta in metas)
        return self._preprocess([self._nlp.make_doc(word)] if has_lemmas else [])

    def _objective(self) -> "Objective":
        from ..core.wmi.single import PlainInformation, SmoothedInformation

        return SmoothedInformation() if self.smoothing else PlainInformation(self.weighted)

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        self.fit(docs)

    def _get_state(self) -> dict[str, Any]:
        if self._fitted is None:
            return super()._get_state()
        from ..topics.state import to_state

        return super()._get_state() | {"topics": to_state(self._fitted)}

    def _set_state(self, state: dict[str, Any]) -> None:
        fitted = None
        if "topics" in state:
            from ..topics.state import from_state

            fitted = from_state(state["topics"])
        super()._set_state(state)
        self._fitted = fitted


def _is_acceptable(edges: Ints, problem: Problem, request: Request) -> bool:
    """Whether the settings leave these edges as they are."""
    return bool(
        request.granularity == 1
        and request.n_segments in (None, len(edges) - 1)
        and (edges[:-1] >= problem.limits.earliest[edges[1:]]).all()
        and not problem.limits.count_violations(edges, problem.allowed)
    )


def _favouring(edges: Ints, is_aligned: Bools, problem: Problem) -> Problem:
    """The problem with cuts drawn to `edges`, and kept out of the aligned passages between them."""
    signs = np.append(np.where(is_aligned, -1, 0), 0)
    signs[edges] = 1
    signs[[0, -1]] = 0
    return replace(problem, cut_scores=problem.cut_scores + _TOPIC_CHANGE_SCORE * signs)


def _is_spacy_worker() -> bool:
    """Whether this process serves `nlp.pipe(n_process=...)`, and not some pool of the user's."""
    return getattr(multiprocessing.current_process(), "_target", None) is language._apply_pipes


def _check_doc(doc: Any) -> Doc:
    if not isinstance(doc, Doc):
        raise ValueError(
            f"`docs` must be Docs with sentences, but holds a {type(doc).__name__}. Make them "
            "with nlp.pipe(texts, disable=['wmi_segmenter'])."
        )
    return doc


def _check_limited(name: str, value: Any, most: int) -> int | None:
    return None if value is None else check_count(name, value, most=most)


def _check_seed_words(seed_words: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    for name, words in seed_words.items():
        is_list = isinstance(words, list | tuple) and len(words) > 0
        if not name or not is_list or not all(isinstance(w, str) and w.strip() for w in words):
            raise ValueError(
                "`seed_words` must give each topic's name a list of words, such as "
                f"{{'dose': ['dose', 'tablet']}}, but has {name!r}: {words!r}."
            )
    return {name: list(words) for name, words in seed_words.items()}

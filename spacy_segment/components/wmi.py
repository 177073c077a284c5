"""The `wmi_segmenter` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from multiprocessing import current_process
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Config

from ..annotations import get_segments
from ..checks import check_count, check_flag, check_number
from ..core.boundary.posterior import decode_posterior
from ..core.cutting import Method
from ..core.wmi.single import maximise_information
from ..features.extractor import Features, Request
from ..topics.methods import MAX_TERM_CLUSTERS, MAX_TOPICS, JointWMI, Settings, TopicHMM
from ..topics.reading import check_doc, to_document
from ..topics.stems import known_words, warn_of_changes
from ..topics.table import Topic
from .base import Segmenter
from .running import check_later_components

# Aligning needs SciPy, which every `spacy.blank()` would wait for, so it is imported on first use.
if TYPE_CHECKING:
    from ..core.topic_hmm.statistics import Statistics
    from ..topics.aligner import Aligner

# An unfitted `pipe` holds this much of its stream in memory, and fits on that.
HELD_DOCS = 1_000
HELD_TOKENS = 2_000_000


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
        search: TopicHMM | JointWMI,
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
        self._aligner: Aligner | None = None

    @property
    def topics(self) -> list[Topic]:
        """The fitted topics, by id."""
        return list(self._aligner.topics) if self._aligner else []

    @property
    def term_weights(self) -> dict[str, float]:
        """The fitted terms, from cue words (near 1) down to stop words and rare words (near 0)."""
        if self._aligner is None:
            return {}
        terms, weights = self._aligner.model.statistics.terms, self._aligner.model.term_weights()
        return {terms[i]: float(weights[i]) for i in np.argsort(-weights, kind="stable")}

    def fit(self, docs: Iterable[Doc]) -> None:
        """Learn the topics that `docs` share. Labels in `doc.spans[spans_key]` name them."""
        batch = self._readings(docs)
        labelled = ((f, get_segments(f.doc, self.spans_key)) for f in batch)
        aligner = self._fit(labelled, self._nlp.make_doc)
        self._aligner = replace(aligner, words=self._known_words(aligner))
        if not self.topics:
            warnings.warn("The documents share no topic, so nothing will be aligned.", stacklevel=2)

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **overrides: Any
    ) -> Iterator[Doc]:
        if not self.fits_each_stream:
            return super().pipe(stream, batch_size=batch_size, **overrides)
        return self._fit_and_pipe(stream, self._request(**overrides))

    def _fit_and_pipe(self, stream: Iterable[Doc], request: Request) -> Iterator[Doc]:
        """Align the stream as one collection. The topics stay local to this call."""
        check_later_components(self)
        if _is_spacy_worker():
            raise ValueError(
                f"{self.name!r} is not fitted, so with n_process > 1 each process would find "
                "different topics. Call its fit(docs) first, or set `align` to false."
            )
        read = self._extract(stream, request)
        held, n_tokens = [], 0
        for doc, features in read:
            held.append((doc, features))
            n_tokens += len(doc)
            if len(held) >= HELD_DOCS or (n_tokens >= HELD_TOKENS and len(held) > 1):
                break
        batch = [(features, ()) for _, features in held if features is not None]
        aligner = self._fit(batch) if len(batch) > 1 else None
        del batch
        # Popped, so that each Doc is let go once it has been handed on.
        pairs = chain((held.pop(0) for _ in range(len(held))), read)
        yield from self._annotate(pairs, partial(self._segment, request=request, aligner=aligner))

    def _fit(
        self,
        batch: Iterable[tuple[Features, Sequence[Span]]],
        make_doc: Callable[[str], Doc] | None = None,
    ) -> "Aligner":
        from ..topics.aligner import fit_aligner
        from ..topics.records import to_record

        records = (
            to_record(f, labelled, self._calibrated_count(f, Request())) for f, labelled in batch
        )
        return fit_aligner(records, self._settings, self._seed_terms(), make_doc)

    def _calibrated_count(self, features: Features, request: Request) -> int | None:
        if self._calibration is None:
            return None
        cuts = self._cutter(request).cut(
            features.problem, features.evidence, None, request.granularity
        )
        return len(cuts.edges) - 1

    def _segment(
        self,
        doc: Doc,
        features: Features | None,
        request: Request,
        aligner: "Aligner | None" = None,
    ) -> None:
        """Along the topics of `aligner` or the fitted ones, if there are any."""
        aligner = aligner or self._aligner
        if aligner is None or not self.align or features is None:
            super()._segment(doc, features, request)
        else:
            self._align(features, aligner, request)

    def _align(self, features: Features, aligner: "Aligner", request: Request) -> None:
        _, path = aligner.assign([to_document(features)])
        if request.n_segments is None:
            request = request._replace(n_segments=self._calibrated_count(features, request))
        cutter = self._cutter(request)
        cuts, topics = cutter.follow(
            path, features.problem, features.evidence, request.n_segments, request.granularity
        )
        ids = [None if topic < 0 else topic for topic in topics.tolist()]
        labels = ["" if topic is None else aligner.topics[topic].name or "" for topic in ids]
        self._write(features, cuts, cutter, ids, labels)

    def collect_statistics(self, docs: Iterable[Doc]) -> "Statistics | None":
        """Of a part of a collection. Their sum over all parts goes to `set_statistics`."""
        documents = map(to_document, self._readings(docs))
        return self._aligner.count(documents) if self._aligner else None

    def set_statistics(self, statistics: "Statistics | None") -> None:
        self._aligner = self._aligner and self._aligner.with_statistics(statistics)

    @property
    def fits_each_stream(self) -> bool:
        return self.align and self._aligner is None

    @property
    def _settings(self) -> Settings:
        return Settings(*(getattr(self, name) for name in Settings._fields))

    def _readings(self, docs: Iterable[Doc]) -> Iterator[Features]:
        """Of the Docs that are not empty."""
        read = self._extract(map(check_doc, docs), Request())
        return (features for _, features in read if features is not None)

    def _seed_terms(self) -> dict[str, set[str]]:
        return {
            name: set().union(*map(self._terms_of, words))
            for name, words in self.seed_words.items()
        }

    def _terms_of(self, text: str) -> set[str]:
        """With and without the pipeline's lemmas."""
        metas = map(self._nlp.get_pipe_meta, self._nlp.pipe_names)
        has_lemmas = any("token.lemma" in meta.assigns for meta in metas)
        lemmatized = self.preprocess([self._nlp.make_doc(text)] if has_lemmas else [])
        terms: set[str] = set()
        for doc in (self._nlp.make_doc(text), *lemmatized):
            found = self.words(doc, np.array([0, len(doc)]))
            is_wanted = ~found.is_stop | found.is_stop.all()
            terms.update(found.names[i] for i in np.flatnonzero(is_wanted))
        return terms

    def _method(self, request: Request) -> Method:
        if self.smoothing:
            return decode_posterior
        return partial(maximise_information, weighted=self.weighted)

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        self.fit(docs)

    def _get_state(self) -> dict[str, Any]:
        topics = {"topics": self._aligner.to_state()} if self._aligner else {}
        return super()._get_state() | topics

    def _set_state(self, state: dict[str, Any]) -> None:
        aligner = None
        if "topics" in state:
            from ..topics.aligner import Aligner

            aligner = Aligner.from_state(state["topics"], self._settings)
        super()._set_state(state)
        self._aligner = aligner
        if aligner is not None:
            warn_of_changes(self.name, aligner.words, self._known_words(aligner))

    def _known_words(self, aligner: "Aligner") -> list[str]:
        terms = set(aligner.model.statistics.terms)
        return known_words(aligner.words, terms, self.words, self._nlp.vocab)


def _is_spacy_worker() -> bool:
    """Whether this process serves `nlp.pipe(n_process=...)`, and not some pool of the user's."""
    target = getattr(current_process(), "_target", None)
    return getattr(target, "__module__", None) == Language.__module__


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
        if not _survives_config({name: list(words)}):
            raise ValueError(
                f"`seed_words` has {name!r}: {words!r}, which spaCy could not read back from a "
                "saved config. Choose a name without ':' or '=' that starts with a letter or "
                "digit and does not end in a space, and words without '${'."
            )
    return {name: list(words) for name, words in seed_words.items()}


def _survives_config(block: dict[str, list[str]]) -> bool:
    try:
        return Config().from_str(Config({"block": block}).to_str()) == {"block": block}
    except Exception:  # configparser's errors and confection's have no other common base
        return False

"""What both segmenters share: their settings, and the way from a Doc to its segments."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from ..annotations import Level, check_spans_key, write_levels
from ..checks import check_count, check_number, check_optional_count
from ..core.arrays import Ints, Matrix
from ..core.boundary.network import Network
from ..core.cutting import Cuts, Cutter, Method
from ..core.partition.problem import SMOOTHING
from ..core.text.similarity import fill_similarities
from ..describe.levels import describe_level
from ..describe.titles import Titler, apply_titler
from ..features.boundaries import Boundary, check_boundaries
from ..features.embeddings import Embedder, check_embeddings
from ..features.extractor import Extractor, Features, Frequencies, Request
from ..features.sizes import CountTokens
from ..features.units import Units
from ..features.words import Terms
from .running import batches_of, check_later_components, in_batches
from .trainable import TrainableSegmenter

MAX_LEVELS = 8
MAX_BAND_WIDTH = 2000
# Short Docs go through the network together, until they have this many tokens.
_BATCH_TOKENS = 20_000
# The counts of `alternatives`, against the one that is found.
_GRANULARITIES = 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0


class Segmenter(TrainableSegmenter):
    """A subclass supplies the method, and may keep state of its own."""

    smoothing = SMOOTHING

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        spans_key: str,
        n_segments: int | None,
        granularity: float,
        min_sentences: int,
        max_sentences: int | None,
        max_tokens: int | None,
        target_tokens: int | None,
        target_seconds: float | None,
        levels: int,
        units: Units,
        words: Callable[[Doc, Ints], Terms],
        embeddings: Embedder | None,
        boundaries: dict[str, Boundary | None],
        boundary_model: Network,
        count_tokens: CountTokens,
        titler: Titler | None,
        scorer: Callable[..., Any] | None,
    ) -> None:
        super().__init__(nlp, name, boundary_model)
        self.spans_key = check_spans_key(spans_key)
        self.n_segments = check_optional_count("n_segments", n_segments)
        self.granularity = granularity
        self.min_sentences = check_count("min_sentences", min_sentences)
        self.max_sentences = check_optional_count("max_sentences", max_sentences)
        if self.max_sentences is not None and self.min_sentences > self.max_sentences:
            raise ValueError(
                f"`min_sentences` is {min_sentences}, which is more than `max_sentences`, "
                f"{max_sentences}. Lower the first or raise the second."
            )
        self.max_tokens = check_optional_count("max_tokens", max_tokens)
        self.target_tokens = target_tokens
        self.target_seconds = target_seconds
        self.levels = check_count("levels", levels, most=MAX_LEVELS)
        self.units = units
        self.words = words
        self.embeddings = check_embeddings(embeddings)
        self.boundaries = check_boundaries(boundaries)
        self.count_tokens = count_tokens
        self.titler = titler
        self.scorer = scorer
        self._frequencies: Frequencies | None = None
        self._request()
        for other_name, other in nlp.pipeline:
            if isinstance(other, Segmenter) and other.spans_key == spans_key:
                warnings.warn(
                    f"{name!r} and {other_name!r} both write doc.spans[{spans_key!r}], so the "
                    "later replaces the earlier's segments. Give one another `spans_key`.",
                    stacklevel=2,
                )

    @property
    def extractor(self) -> Extractor:
        return Extractor(
            self.units,
            self.words,
            self.embeddings,
            self.boundaries,
            self.count_tokens,
            self.min_sentences,
            self.max_sentences,
            self.smoothing,
            self._frequencies,
        )

    def __call__(self, doc: Doc, **overrides: Any) -> Doc:
        """Segment one Doc. `overrides` are settings of the count or size, for this call."""
        check_later_components(self)
        request = self._request(**overrides)
        self._segment(doc, self._features([doc], request)[0], request)
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **overrides: Any
    ) -> Iterator[Doc]:
        check_later_components(self)
        request = self._request(**overrides)
        pairs = self._extract(stream, request, batch_size)
        return self._annotate(pairs, partial(self._segment, request=request))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **kwargs | {"spans_key": self.spans_key})

    def similarity_band(self, doc: Doc, width: int) -> tuple[list[Span], Matrix]:
        """The units, and at `[i, d]` the similarity of units i and i + d + 1, from 0 to 1."""
        width = check_count("width", width, most=MAX_BAND_WIDTH)
        features = self._features([doc], self._request())[0]
        if features is None:
            return [], np.zeros((0, width), dtype=np.float32)
        units = [doc[start:end] for start, end in pairwise(features.edges.tolist())]
        band = np.zeros((len(units), width), dtype=np.float32)
        fill_similarities(band, features.problem, features.evidence.vectors)
        return units, np.clip(band, 0, 1)

    def alternatives(self, doc: Doc) -> list[list[int]]:
        """The first tokens of the segments, for several counts from few to many."""
        request = self._request()
        if (features := self._features([doc], request)[0]) is None:
            return []
        cutter, problem = self._cutter(request), features.problem
        # Scaled from the count that the Doc has, which a setting or an editor may have chosen.
        usual = len(cutter.cut(problem, features.evidence).edges) - 1
        base = usual if problem.target_offsets is None else max(problem.target_offsets[-1], 1e-3)
        own = len(doc.spans.get(self.spans_key, ())) or usual
        counts = {max(round(own * factor), 1) for factor in _GRANULARITIES} | {own + 1}
        found = (cutter.cut(problem, features.evidence, None, n / base).edges for n in counts)
        by_count = {len(edges): features.edges[edges[:-1]].tolist() for edges in found}
        return [by_count[count] for count in sorted(by_count)]

    def _request(self, **overrides: Any) -> Request:
        """The settings for one call, checked."""
        settings = {name: getattr(self, name) for name in Request._fields if hasattr(self, name)}
        if unknown := sorted(set(overrides) - set(settings)):
            raise ValueError(
                f"{unknown} cannot be set for one call; only {list(settings)} can. Give the others "
                "to nlp.add_pipe."
            )
        settings |= overrides
        seconds = settings["target_seconds"]
        return Request(
            check_optional_count("n_segments", settings["n_segments"]),
            check_number("granularity", settings["granularity"], least=1e-3, most=1e3),
            check_optional_count("max_tokens", settings["max_tokens"]),
            check_optional_count("target_tokens", settings["target_tokens"]),
            None if seconds is None else check_number("target_seconds", seconds, least=1e-3),
            settings.get("preference"),
        )

    def _features(self, docs: list[Doc], request: Request) -> list[Features | None]:
        extractor = self.extractor
        batch = extractor(docs, request, self.boundary_model)
        if self._calibration is None or not extractor.is_published(request):
            return batch
        # The papers' methods do not ask the network, so a calibration's words reach them as scores.
        return [features and features.with_words(self._calibration.network) for features in batch]

    def _extract(
        self, docs: Iterable[Doc], request: Request, batch_size: int = 128
    ) -> Iterator[tuple[Doc, Features | None]]:
        """A Doc that fails goes to the error handler, and is left out."""
        if self.embeddings and (n_docs := self.embeddings.docs_per_batch) > 1:
            batches = minibatch(docs, n_docs)
        else:
            batches = batches_of(docs, batch_size, _BATCH_TOKENS)
        return in_batches(self, partial(self._features, request=request), batches)

    def _annotate(
        self,
        pairs: Iterable[tuple[Doc, Features | None]],
        segment: Callable[[Doc, Features | None], None],
    ) -> Iterator[Doc]:
        for doc, features in pairs:
            try:
                segment(doc, features)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc

    def _segment(self, doc: Doc, features: Features | None, request: Request) -> None:
        """Segment one Doc by itself."""
        if features is None:
            write_levels(doc, self.spans_key, [Level([], [], [], [], [], [])] * self.levels)
            return
        cutter = self._cutter(request)
        cuts = cutter.cut(
            features.problem,
            features.evidence,
            request.n_segments,
            request.granularity,
            self.levels > 1,
        )
        self._write(features, cuts, cutter)

    def _write(
        self,
        features: Features,
        cuts: Cuts,
        cutter: Cutter,
        ids: Sequence[int | None] | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        """Describe and store `cuts` and the levels below them, whose parts keep their topic."""
        ids, labels = ids or [None] * len(cuts.strengths), labels or [""] * len(cuts.strengths)
        levels, finer = [describe_level(features, cuts, ids, labels)], cuts
        for depth in range(2, self.levels + 1):
            finer = cutter.subdivide(
                features.problem, features.evidence, finer, depth < self.levels
            )
            tops = cuts.edges.searchsorted(finer.edges[:-1], side="right") - 1
            inherited = [ids[i] for i in tops], [labels[i] for i in tops]
            levels.append(describe_level(features, finer, *inherited))
        write_levels(features.doc, self.spans_key, levels)
        apply_titler(self.titler, features.doc, self.spans_key)

    def _cutter(self, request: Request) -> Cutter:
        return Cutter(self.boundary_model, self._method(request))

    def _method(self, request: Request) -> Method:
        """The method that the settings name."""
        raise NotImplementedError

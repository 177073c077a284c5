"""What both segmenters share: settings, streaming, nested levels, calibration and saving."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from ..annotations import Level, check_spans_key, get_segments, write_levels
from ..checks import check_count, check_number, check_optional_count
from ..core.arrays import Ints, Matrix
from ..core.partition.limits import LAST_RESORT, VIOLATION, Limits
from ..core.partition.problem import SMOOTHING, Problem
from ..features.boundaries import Boundary, check_boundaries, combined_scores
from ..features.embeddings import Embedder, Passages, check_embeddings
from ..features.extractor import Features, unit_rows
from ..features.sizes import CountTokens, tokens_before
from ..features.units import Units, sentence_edges, unit_edges, without_blanks
from ..features.words import Terms

if TYPE_CHECKING:
    from ..core.cutting import Objective
    from .calibration import Calibration

Corpus = Callable[[Language], Iterable[Example]]

STATE_FORMAT = 1
MAX_LEVELS = 8
MAX_BAND_WIDTH = 2000
# The limits make a forced cut. This score also draws a nearby change of topic to it.
_FORCED_SCORE = 10.0


class Request(NamedTuple):
    """The settings that one call can override."""

    n_segments: int | None
    granularity: float
    max_tokens: int | None
    preference: Any = None


class Segmenter(Pipe):
    """A subclass supplies the objective, and may keep state of its own."""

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
        levels: int,
        units: Units,
        words: Callable[[Doc, Ints], Terms],
        embeddings: Embedder | None,
        boundaries: dict[str, Boundary | None],
        count_tokens: CountTokens,
        scorer: Callable[..., Any] | None,
    ) -> None:
        self.name = name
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
        self.levels = check_count("levels", levels, most=MAX_LEVELS)
        self.units = units
        self.words = words
        self.embeddings = check_embeddings(embeddings)
        self.boundaries = check_boundaries(boundaries)
        self.count_tokens = count_tokens
        self.scorer = scorer
        self._nlp = nlp
        self._calibration: Calibration | None = None
        self._request()
        for other_name, other in nlp.pipeline:
            if isinstance(other, Segmenter) and other.spans_key == spans_key:
                warnings.warn(
                    f"{name!r} and {other_name!r} both write doc.spans[{spans_key!r}], so the "
                    "later replaces the earlier's segments. Give one another `spans_key`.",
                    stacklevel=2,
                )

    def __call__(self, doc: Doc, **overrides: Any) -> Doc:
        """Segment one Doc. `n_segments`, `granularity` and `max_tokens` override the settings."""
        request = self._request(**overrides)
        self._segment(doc, self._read([doc], request)[0], request)
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **overrides: Any
    ) -> Iterator[Doc]:
        request = self._request(**overrides)
        for doc, features in self._read_stream(stream, request):
            try:
                self._segment(doc, features, request)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **kwargs | {"spans_key": self.spans_key})

    def similarity_band(self, doc: Doc, width: int) -> tuple[list[Span], Matrix]:
        """The units, and at `[i, d]` the similarity of units i and i + d + 1, from 0 to 1."""
        from ..core.boundary.survey import Survey

        width = check_count("width", width, most=MAX_BAND_WIDTH)
        features = self._read([doc], self._request())[0]
        if features is None:
            return [], np.zeros((0, width), dtype=np.float32)
        units = [doc[start:end] for start, end in pairwise(features.edges.tolist())]
        return units, np.clip(Survey(features.problem, 1).similarities(width), 0, 1)

    def calibrate(self, docs: Iterable[Doc]) -> None:
        """Learn from Docs whose `doc.spans[spans_key]` are right, in place of earlier lessons."""
        from .calibration import Calibration, take_gold

        gold = take_gold(docs, self.spans_key)
        found = self._read(gold, self._request(), calibrated=False)
        self._calibration = Calibration.learn(found, self.spans_key)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Corpus | None = None,
        gold: Corpus | None = None,
    ) -> None:
        """Calibrate on `gold`, or on training examples that have segments; learn from `corpus`."""
        self._nlp = nlp = nlp or self._nlp
        if corpus is not None:
            self._learn_corpus(self._preprocess(example.predicted for example in corpus(nlp)))
        references: Iterator[Doc] = (
            example.reference for example in (gold(nlp) if gold else get_examples())
        )
        if gold is None:
            references = (doc for doc in references if get_segments(doc, self.spans_key))
            if (first := next(references, None)) is None:
                return
            references = chain([first], references)
        self.calibrate(self._preprocess(doc.copy() for doc in references))

    def _request(self, **overrides: Any) -> Request:
        """The settings for one call, checked."""
        settings = {name: getattr(self, name) for name in Request._fields if hasattr(self, name)}
        if unknown := sorted(set(overrides) - set(settings)):
            raise ValueError(
                f"{unknown} cannot be set for one call; only {list(settings)} can. Give the others "
                "to nlp.add_pipe."
            )
        settings |= overrides
        self._check_later_components()
        return Request(
            check_optional_count("n_segments", settings["n_segments"]),
            check_number("granularity", settings["granularity"], least=1e-3, most=1e3),
            check_optional_count("max_tokens", settings["max_tokens"]),
            settings.get("preference"),
        )

    def _check_later_components(self) -> None:
        names = self._nlp.pipe_names
        for later in names[names.index(self.name) + 1 :] if self.name in names else ():
            if self._nlp.get_pipe_meta(later).retokenizes:
                raise ValueError(
                    f"{later!r} retokenizes after {self.name!r}, which would move the segments "
                    f"onto the wrong text. Add it with before={self.name!r}."
                )

    def _preprocess(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Run the components that come before this one."""
        for name, component in self._nlp.pipeline:
            if name == self.name:
                break
            docs = component.pipe(docs) if hasattr(component, "pipe") else map(component, docs)
        return iter(docs)

    def _read_stream(
        self, docs: Iterable[Doc], request: Request
    ) -> Iterator[tuple[Doc, Features | None]]:
        """Read in batches. A Doc that fails goes to the error handler, and is left out."""
        for batch in minibatch(docs, self.embeddings.docs_per_batch if self.embeddings else 1):
            try:
                found = self._read(batch, request)
            except Exception:
                found = None
            for i, doc in enumerate(batch):
                try:
                    features = found[i] if found else self._read([doc], request)[0]
                except Exception as error:
                    self.get_error_handler()(self.name, self, [doc], error)
                else:
                    yield doc, features

    def _read(
        self, docs: Sequence[Doc], request: Request, calibrated: bool = True
    ) -> list[Features | None]:
        """None stands for an empty Doc."""
        batch = []
        for doc in filter(len, docs):
            edges = unit_edges(self.units, doc)
            if not isinstance(terms := self.words(doc, edges), Terms):
                raise ValueError(
                    f"`words` must return Terms, but returned a {type(terms).__name__}. Make them "
                    "with spacy_segment.Terms.from_tokens."
                )
            batch.append(Passages(doc, edges, terms))
        vectors = self.embeddings(batch) if self.embeddings and batch else [None] * len(batch)
        found = (self._reading(p, v, request) for p, v in zip(batch, vectors, strict=True))
        if calibrated and self._calibration is not None:
            found = (self._calibration.apply(features) for features in found)
        return [next(found) if len(doc) else None for doc in docs]

    def _reading(self, passages: Passages, vectors: Matrix | None, request: Request) -> Features:
        doc, edges, terms = passages
        sentences = sentence_edges(self.units, doc, edges)
        counted = edges if sentences is edges else without_blanks(doc, sentences)
        scores = combined_scores(self.boundaries, doc, edges)
        is_forced = scores == np.inf
        scores[is_forced] = _FORCED_SCORE
        sizes = tokens_before(self.count_tokens, doc, edges) if request.max_tokens else None
        limits = Limits.of(
            counted.searchsorted(edges),
            min_sentences=self.min_sentences,
            max_sentences=self.max_sentences,
            tokens_before=sizes,
            max_tokens=request.max_tokens,
            forced=is_forced,
        )
        is_content = ~terms.is_stop[terms.ids]
        problem = Problem(
            offsets=terms.positions[is_content].searchsorted(edges),
            ids=terms.ids[is_content],
            n_terms=len(terms.names),
            cut_scores=np.maximum(np.minimum(scores, LAST_RESORT), -VIOLATION),
            limits=limits,
            embeddings=None if vectors is None else unit_rows(vectors),
            embedding_weight=self.embeddings.weight if self.embeddings else 0.0,
            smoothing=self.smoothing or SMOOTHING,
            redundancy=terms.redundancy,
        )
        return Features(doc, edges, sentences, terms, problem)

    def _segment(self, doc: Doc, features: Features | None, request: Request) -> None:
        """Segment one Doc by itself."""
        from ..core.cutting import cut
        from ..describe.levels import describe_levels

        levels = [Level([], [], [], [], [], [])] * self.levels
        if features is not None:
            objective = self._objective()
            cuts = cut(features.problem, objective, request.n_segments, request.granularity)
            levels = describe_levels(features, cuts, objective, self.levels)
        write_levels(doc, self.spans_key, levels)

    def _cut(self, problem: Problem, request: Request) -> Ints:
        """The best unit edges under the limits. `dataclasses.replace` can add cut scores."""
        from ..core.cutting import cut

        return cut(problem, self._objective(), request.n_segments, request.granularity).edges

    def _annotate(
        self, features: Features, edges: Ints, ids: Sequence[int | None], labels: Sequence[str]
    ) -> None:
        """Write aligned segments, given their unit `edges`, and the levels below them."""
        from ..describe.levels import aligned_cuts, describe_levels

        cuts = aligned_cuts(features.problem, edges, ids)
        levels = describe_levels(features, cuts, self._objective(), self.levels, ids, labels)
        write_levels(features.doc, self.spans_key, levels)

    def _objective(self) -> "Objective":
        raise NotImplementedError

    def _learn_corpus(self, docs: Iterable[Doc]) -> None:
        """Learn from the `corpus` given at initialization."""
        raise NotImplementedError

    def _get_state(self) -> dict[str, Any]:
        """What was learned, as plain data. A subclass adds keys of its own."""
        return {"calibration": self._calibration.to_state()} if self._calibration else {}

    def _set_state(self, state: dict[str, Any]) -> None:
        """The reverse of `_get_state`. Any error is reported as a damaged file."""
        calibration = None
        if "calibration" in state:
            from .calibration import Calibration

            calibration = Calibration.from_state(state["calibration"])
        self._calibration = calibration

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        state = {key: value for key, value in self._get_state().items() if key not in exclude}
        return srsly.msgpack_dumps({"format": STATE_FORMAT} | state)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Segmenter":
        try:
            state = srsly.msgpack_loads(bytes_data)
            is_newer = state["format"] > STATE_FORMAT
            if not is_newer:
                self._set_state({key: value for key, value in state.items() if key not in exclude})
        except Exception as error:
            raise ValueError(
                f"The saved state of {self.name!r} is damaged ({error}). Restore it from a copy, "
                "or fit and save the pipeline again."
            ) from error
        if is_newer:
            raise ValueError(
                f"The saved state of {self.name!r} has format {state['format']}, and this version "
                f"reads formats up to {STATE_FORMAT}. Upgrade spacy-segment."
            )
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / "state.msgpack").write_bytes(self.to_bytes(exclude=exclude))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Segmenter":
        return self.from_bytes((Path(path) / "state.msgpack").read_bytes(), exclude=exclude)

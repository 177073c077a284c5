"""The `passage_finder` component, and `find_passages`, which is one use of it."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import get_lang_class, minibatch

from ..annotations import check_spans_key
from ..checks import check_number
from ..features.embeddings import Embedder, check_embeddings
from ..features.units import Units
from ..structure import get_structure
from ..topics.matches import MATCHES_KEY, THRESHOLD, Query, write_candidates
from ..topics.reading import ArrayReader, check_doc
from ..topics.stems import frequent_words, known_words, warn_of_changes
from .running import check_later_components
from .state import State
from .stateful import StatefulPipe

if TYPE_CHECKING:
    from ..core.finding.model import Finder

Texts = Mapping[str, str | Span | Sequence[str | Span]]

MAX_LABELS = 100
_DOCS_PER_BATCH = 32


class PassageFinder(StatefulPipe):
    """Finds the passages of each label in every document."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        spans_key: str,
        threshold: float,
        units: Units,
        words: Callable,
        embeddings: Embedder | None,
    ) -> None:
        self.name = name
        self.spans_key = check_spans_key(spans_key)
        self.threshold = check_number("threshold", threshold, least=0.01, most=1)
        self._reader = ArrayReader(units, words, check_embeddings(embeddings))
        self._nlp = nlp
        self._finder: Finder | None = None
        self._queries: dict[str, Query] = {}
        self._words: list[str] = []  # show whether the stemmer has changed

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._finder.labels) if self._finder else ()

    def fit(
        self, docs: Iterable[Doc], queries: Texts | None = None, examples: Texts | None = None
    ) -> None:
        """Learn from `docs` what the passages are like that `queries` and `examples` stand for."""
        from ..core.finding.fitting import FIT_SIZE, fit_finder
        from ..topics.sampling import sample

        texts = _check_texts("queries", queries), _check_texts("examples", examples)
        if not 0 < (n_labels := len(texts[0] | texts[1])) <= MAX_LABELS:
            raise ValueError(
                f"Finding takes 1 to {MAX_LABELS} labels, but got {n_labels}. Give `queries` such "
                "as {'warranty': 'no warranty, as is'}, `examples`, or both."
            )
        seeds = self._reader.seeds(*texts, self._make_doc)
        kept = sample(((doc, len(doc)) for doc in map(check_doc, docs) if len(doc)), FIT_SIZE)
        documents = [found[1] for _, found in self._each(self._reader, kept)]
        if not documents:
            raise ValueError("There is no text to learn from. Give at least one Doc with words.")
        finder = fit_finder(documents, seeds)
        terms = {name for document in documents for name in document.names}
        seen = {seed.label for seed in seeds if seed.shares_content(terms)}
        if unseen := [label for label in finder.labels if label not in seen]:
            warnings.warn(
                f"No document has any of the words for {unseen}. Check their spelling, or give "
                "words that the texts use.",
                stacklevel=2,
            )
        self._finder = finder
        self._queries = {
            label: Query(", ".join(texts[0].get(label, ())), len(texts[1].get(label, ())))
            for label in finder.labels
        }
        self._words = known_words(frequent_words(kept), terms, self._reader.words, self._nlp.vocab)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
        queries: dict[str, Any] | None = None,
        examples: dict[str, Any] | None = None,
    ) -> None:
        """Fit on `corpus`, if the config gives anything to fit with."""
        self._nlp = nlp = nlp or self._nlp
        if corpus or queries or examples:
            docs = (example.predicted for example in (corpus(nlp) if corpus else ()))
            self.fit(self.preprocess(docs), queries, examples)

    def __call__(self, doc: Doc) -> Doc:
        self._check_ready()
        return self._find([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        self._check_ready()
        for doc, _ in self._each(self._find, stream):
            yield doc

    def _check_ready(self) -> None:
        check_later_components(self)
        if self._finder is None:
            raise ValueError(
                f"{self.name!r} does not know what to find. Call its fit(docs, queries) first, on "
                f"Docs from nlp.pipe(texts, disable=[{self.name!r}])."
            )

    def _find(self, docs: Sequence[Doc]) -> Sequence[Doc]:
        assert self._finder is not None
        read = self._reader([doc for doc in docs if len(doc)])
        candidates = self._finder.find([arrays for _, arrays in read]) if read else []
        found = zip((edges for edges, _ in read), candidates, strict=True)
        for doc in docs:
            edges, own = next(found) if len(doc) else ((), ())
            tokens = [
                (*_trim(doc, int(edges[m.start]), int(edges[m.end])), self.labels[m.label], m.score)
                for m in own
            ]
            queries = {label: self._queries.get(label, Query()) for label in self.labels}
            write_candidates(doc, self.spans_key, tokens, queries, self.threshold)
        return docs

    def _each(
        self, function: Callable[[Sequence[Doc]], Sequence[Any]], docs: Iterable[Doc]
    ) -> Iterator[tuple[Doc, Any]]:
        """In batches. A Doc that fails goes to the error handler, and is left out."""
        for batch in minibatch(docs, _DOCS_PER_BATCH):
            try:
                results = function(batch)
            except Exception as error:
                if len(batch) == 1:
                    self.get_error_handler()(self.name, self, batch, error)
                else:
                    yield from (pair for doc in batch for pair in self._each(function, [doc]))
            else:
                yield from zip(batch, results, strict=True)

    def _make_doc(self, text: str) -> Doc:
        return next(self.preprocess([self._nlp.make_doc(text)]))

    def _get_state(self) -> State:
        return {"finder": self._finder.to_state(), "words": self._words} if self._finder else {}

    def _set_state(self, state: State) -> None:
        from ..core.finding.model import Finder

        self._finder = Finder.from_state(state["finder"]) if "finder" in state else None
        self._words = state.get("words", [])
        if self._finder is not None:
            known = known_words(self._words, self._finder.rows, self._reader.words, self._nlp.vocab)
            warn_of_changes(self.name, self._words, known)


@Language.factory(
    "passage_finder",
    assigns=["doc.spans"],
    default_config={
        "spans_key": MATCHES_KEY,
        "threshold": THRESHOLD,
        "units": {"@misc": "spacy_segment.Sentences.v1"},
        "words": {"@misc": "spacy_segment.Words.v1"},
        "embeddings": {"@misc": "spacy_segment.WordVectors.v1"},
    },
)
def make_passage_finder(
    nlp: Language,
    name: str,
    spans_key: str,
    threshold: float,
    units: Callable,
    words: Callable,
    embeddings: Callable | None,
) -> PassageFinder:
    return PassageFinder(**locals())


def find_passages(
    docs: Doc | Iterable[Doc],
    queries: Texts | None = None,
    examples: Texts | None = None,
    *,
    threshold: float = THRESHOLD,
    spans_key: str = MATCHES_KEY,
) -> list[dict[str, list[Span]]]:
    """For each Doc, the matches of every label. They are also put in `doc.spans[spans_key]`."""
    docs = list(map(check_doc, [docs] if isinstance(docs, Doc | str) else docs))
    if not docs:
        return []
    nlp = get_lang_class(docs[0].lang_)(vocab=docs[0].vocab)
    config = {"spans_key": spans_key, "threshold": threshold}
    finder: Any = nlp.add_pipe("passage_finder", config=config)
    finder.fit(docs, queries, examples)
    return [
        {label: [m for m in doc.spans[spans_key] if m.label_ == label] for label in finder.labels}
        for doc in finder.pipe(docs)
    ]


def _trim(doc: Doc, start: int, end: int) -> tuple[int, int]:
    is_content = get_structure(doc).is_content
    while end - start > 1 and (doc[end - 1].is_space or not is_content[end - 1]):
        end -= 1
    while end - start > 1 and doc[start].is_space:
        start += 1
    return start, end


def _check_texts(name: str, given: Any) -> dict[str, list[str]]:
    texts = {}
    for label, value in (
        given.items() if isinstance(given, Mapping) else [(None, given)] * bool(given)
    ):
        values = value if isinstance(value, list | tuple) else [value]
        is_text = all(isinstance(text, str | Span | Doc) for text in values)
        if not (label and isinstance(label, str) and values and is_text):
            raise ValueError(
                f"`{name}` must give each label a text or a list of texts, as in "
                f"{{'warranty': 'no warranty, as is'}}, but has {label!r}: {value!r:.80}."
            )
        texts[label] = list(map(str, values))
    return texts

"""The `passage_finder` component, and `find_passages`, which is one use of it."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import get_lang_class

from ..annotations import check_spans_key
from ..checks import check_number
from ..core.arrays import Bools, Floats, Ints
from ..features.embeddings import Embedder, check_embeddings
from ..features.extractor import Encoded, Extractor, Request
from ..features.sizes import count_spacy_tokens
from ..features.units import Units
from ..topics.matches import MATCHES_KEY, THRESHOLD, Query, write_candidates
from ..topics.reading import check_doc, to_document
from ..topics.sampling import sample
from ..topics.stems import frequent_words, known_words, warn_of_changes
from .running import batches_of, check_later_components, in_batches
from .state import State
from .stateful import StatefulPipe

if TYPE_CHECKING:  # these import SciPy, which a pipeline without a finder should not wait for
    from ..core.finding.fitting import Seed
    from ..core.finding.model import Finder

Texts = Mapping[str, str | Span | Sequence[str | Span]]

MAX_LABELS = 100
_BATCH = 32, 100_000  # at most so many Docs, or about so many tokens
_PHRASE_ENDS = set(",;/|，、；،")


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
        self._extractor = Extractor(
            units,
            words,
            check_embeddings(embeddings),
            boundaries={},
            count_tokens=count_spacy_tokens,
            min_sentences=1,
            max_sentences=None,
            smoothing=0.0,
        )
        self._nlp = nlp
        self._finder: Finder | None = None
        self._queries: dict[str, Query] = {}
        self._examples: list[tuple[int, str, bool]] = []  # label, text, and whether it is right
        self._words: list[str] = []  # show whether the stemmer has changed

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._queries)

    def fit(
        self,
        docs: Iterable[Doc],
        queries: Texts | None = None,
        examples: Texts | None = None,
        counterexamples: Texts | None = None,
    ) -> None:
        """Learn from `docs` what the passages are like that `queries` and `examples` stand for."""
        from ..core.finding.fitting import FIT_SIZE, fit_finder

        words, right = _check_texts("queries", queries), _check_texts("examples", examples)
        wrong = _check_texts("counterexamples", counterexamples)
        labels = list(words | right)
        if unknown := [label for label in wrong if label not in labels]:
            raise ValueError(
                f"The labels {unknown} have only examples of what they are not. Give each a query "
                "too, or a passage that is right."
            )
        if not 0 < len(labels) <= MAX_LABELS:
            raise ValueError(
                f"Finding takes 1 to {MAX_LABELS} labels, but got {len(labels)}. Give `queries` "
                "such as {'warranty': 'no warranty, as is'}, `examples`, or both."
            )
        asked = {k: Query(", ".join(words.get(k, ())), len(right.get(k, ()))) for k in labels}
        seeds: list[Seed] = []
        for label, query in asked.items():
            kind, text = (
                ("query", query.words) if label in words else ("name", label.replace("_", " "))
            )
            seeds += self._seeds(label, kind, [text])
            seeds += self._seeds(label, "example", right.get(label, []))
            seeds += self._seeds(label, "counterexample", wrong.get(label, []))
        kept = sample(((doc, len(doc)) for doc in map(check_doc, docs) if len(doc)), FIT_SIZE)
        read = in_batches(self, self._encode, batches_of(kept, *_BATCH))
        documents = [to_document(encoded) for _, encoded in read]
        if not documents:
            raise ValueError("There is no text to learn from. Give at least one Doc with words.")
        terms = {name for document in documents for name in document.names}
        seen = {seed.label for seed in seeds if not terms.isdisjoint(seed.content_terms)}
        if unseen := [label for label in labels if label not in seen]:
            warnings.warn(
                f"No document has any of the words for {unseen}. Check their spelling, or give "
                "words that the texts use.",
                stacklevel=2,
            )
        self._finder, self._queries = fit_finder(documents, seeds), asked
        self._examples = [
            (labels.index(label), text.strip(), given is right)
            for given in (right, wrong)
            for label, texts in given.items()
            for text in texts
        ]
        self._words = self._known(frequent_words(kept))

    def _known(self, words: list[str]) -> list[str]:
        """Those that give terms which the finder has."""
        terms = self._finder.columns if self._finder else {}
        return known_words(words, terms, self._extractor.words, self._nlp.vocab)

    def _seeds(self, label: str, kind: Any, texts: list[str]) -> Iterator["Seed"]:
        from ..core.finding.fitting import Seed

        units = _phrase_starts if kind in ("query", "name") else lambda _: [0]
        docs = list(self.preprocess(self._nlp.make_doc(text or " ") for text in texts))
        for encoded in replace(self._extractor, units=units).encode(docs, Request()):
            arrays = to_document(encoded)
            arrays = replace(arrays, heading_depths=np.zeros(arrays.n_units, dtype=np.int64))
            if not arrays.names and kind != "name":
                text = encoded.doc.text
                raise ValueError(f"The {kind} {text!r:.80} for {label!r} has no words. Give some.")
            if kind != "name" or not arrays.is_stop.all():  # "A" or "first" describes nothing
                yield Seed(label, kind, arrays)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
        queries: dict[str, Any] | None = None,
        examples: dict[str, Any] | None = None,
        counterexamples: dict[str, Any] | None = None,
    ) -> None:
        """Fit on `corpus`, if the config gives anything to fit with."""
        self._nlp = nlp = nlp or self._nlp
        if corpus or queries or examples:
            docs = (example.predicted for example in (corpus(nlp) if corpus else ()))
            self.fit(self.preprocess(docs), queries, examples, counterexamples)

    def __call__(self, doc: Doc) -> Doc:
        self._check_ready()
        return self._find([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        self._check_ready()
        for doc, _ in in_batches(self, self._find, batches_of(stream, *_BATCH)):
            yield doc

    def _check_ready(self) -> None:
        check_later_components(self)
        if self._finder is None:
            raise ValueError(
                f"{self.name!r} does not know what to find. Call its fit(docs, queries) first, on "
                f"Docs from nlp.pipe(texts, disable=[{self.name!r}])."
            )

    def _encode(self, docs: Sequence[Doc]) -> list[Encoded]:
        return self._extractor.encode([doc for doc in docs if len(doc)], Request())

    def _find(self, docs: Sequence[Doc]) -> Sequence[Doc]:
        assert self._finder is not None
        for doc in filterfalse(len, docs):
            write_candidates(doc, self.spans_key, [], self._queries, self.threshold)
        if batch := self._encode(docs):
            table, log_odds = self._finder.log_odds(list(map(to_document, batch)))
            for encoded, (a, b) in zip(batch, pairwise(table.offsets), strict=True):
                starts = table.starts[a:b] - table.starts[a]
                self._write(encoded, starts, table.is_divided[a:b], log_odds[a:b])
        return docs

    def _write(self, encoded: Encoded, starts: Ints, is_divided: Bools, log_odds: Floats) -> None:
        """From each passage's first unit, and its log odds for each label."""
        from ..topics.candidates import decided, runs, trimmed

        doc, structure = encoded.doc, encoded.structure
        edges = np.append(encoded.edges[starts], len(doc))
        if self._examples:
            log_odds = decided(structure, edges, self._examples, log_odds)
        candidates = [
            (*trimmed(structure, int(edges[start]), int(edges[end])), label, score)
            for label, column in zip(self.labels, log_odds.T, strict=True)
            for start, end, score in runs(column, is_divided, self.threshold)
        ]
        write_candidates(doc, self.spans_key, candidates, self._queries, self.threshold)

    def _get_state(self) -> State:
        if self._finder is None:
            return {}
        given = {"queries": list(map(list, self._queries.values())), "examples": self._examples}
        return {"finder": self._finder.to_state(), "words": self._words} | given

    def _set_state(self, state: State) -> None:
        from ..core.finding.model import Finder

        self._finder = finder = Finder(**state["finder"]) if "finder" in state else None
        queries = (Query(*query) for query in state.get("queries", ()))
        self._queries = dict(zip(finder.labels, queries, strict=True)) if finder else {}
        self._examples, self._words = state.get("examples", []), state.get("words", [])
        warn_of_changes(self.name, self._words, self._known(self._words))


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
    counterexamples: Texts | None = None,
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
    finder.fit(docs, queries, examples, counterexamples)
    return [
        {label: [m for m in doc.spans[spans_key] if m.label_ == label] for label in finder.labels}
        for doc in finder.pipe(docs)
    ]


def _phrase_starts(doc: Doc) -> list[int]:
    return [token.i for token in doc if token.text in _PHRASE_ENDS]


def _check_texts(name: str, given: Any) -> dict[str, list[str]]:
    texts, given = {}, given or {}
    for label, value in given.items() if isinstance(given, Mapping) else [(None, given)]:
        values = value if isinstance(value, list | tuple) else [value]
        is_text = all(isinstance(text, str | Span | Doc) for text in values)
        if not (label and isinstance(label, str) and values and is_text):
            raise ValueError(
                f"`{name}` must give each label a text or a list of texts, as in "
                f"{{'warranty': 'no warranty, as is'}}, but has {label!r}: {value!r:.80}."
            )
        texts[label] = list(map(str, values))
    return texts

"""Fitting and applying a pipeline on a Dask cluster.

Texts go to the workers, and only samples, counts and file names come back. Each task loads its own
copy of the pipeline, so no vocabulary is shared between threads or outlives a partition.
A document that cannot be processed is left out, and named in a warning.
"""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple
from uuid import uuid4

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..checks import check_choice
from ..components.base import Segmenter
from ..components.wmi import WMISegmenter
from ..core.topic_hmm.statistics import Statistics
from ..output.records import to_json
from ..readers.documents import DEFAULT_TEXT_FIELD, Document
from ..readers.files import without_surrogates
from ..topics.aligner import SEARCH_SIZE
from ..topics.sampling import Ticket, draw, give_tickets
from .chunker import HALF_CHARACTER

try:
    from dask.bag import Bag
    from dask.delayed import Delayed, delayed
    from distributed import Client
except ImportError as error:
    raise ImportError('This needs a library: pip install "dask[distributed]"') from error

__all__ = ["apply", "fit"]

_SUFFIXES = {"jsonl": ".jsonl", "docbin": ".spacy"}
# Enough for the search in any language, since a word has fewer than ten characters on average.
_SAMPLE_CHARACTERS = 10 * SEARCH_SIZE
_FAN_IN = 8


class _Partition(NamedTuple):
    documents: list[Document]
    notes: list[str]  # on the items that were repaired or left out


@dataclass
class _Outcome:
    """What a task sends back, since a warning on a worker would not reach the user."""

    n_done: int
    notes: list[str]

    @classmethod
    def join(cls, outcomes: Sequence["_Outcome"]) -> "_Outcome":
        return cls(sum(o.n_done for o in outcomes), [note for o in outcomes for note in o.notes])

    def leave_out(self, name: str, component: Any, docs: list[Doc], error: Exception) -> None:
        """A spaCy error handler. Any error but a ValueError is not the document's fault."""
        if not isinstance(error, ValueError):
            raise error
        self.n_done -= len(docs)
        self.notes += [f"Document {doc.user_data['id']!r} is left out. {error}" for doc in docs]

    @property
    def is_failure(self) -> bool:
        return bool(self.notes) and not self.n_done

    def report(self) -> None:
        if self.is_failure:
            raise ValueError(f"No document could be processed. {self.notes[0]}")
        for note in self.notes:
            warnings.warn(note, stacklevel=3)


def fit(nlp: Language, texts: Bag, client: Client, *, text_field: str = DEFAULT_TEXT_FIELD) -> None:
    """Fit the pipeline's last `wmi_segmenter` on a bag of strings or dictionaries.

    The bag is read twice: for a sample, in which this process searches for the topics, and then to
    count the terms of each topic in every document.
    """
    segmenter = _last(nlp, WMISegmenter, "wmi_segmenter")
    partitions = _partitions(texts, text_field)
    samples = [delayed(_sample)(part, (segmenter.seed, i)) for i, part in enumerate(partitions)]
    sample = client.compute(_reduce(_join_samples, samples), sync=True)
    if not sample:
        _Outcome(0, client.compute(partitions[0].notes, sync=True)).report()
    # On a copy, so that the pipeline is left as it was if this fails.
    copy, _ = _load(srsly.pickle_dumps(nlp), _Partition([], []))
    fitted: Any = copy.get_pipe(segmenter.name)
    fitted.fit(fitted.preprocess(ticket.item.to_doc(copy) for ticket in sample))
    pipeline = delayed(srsly.pickle_dumps(copy))  # one node, sent once however many tasks use it
    counts = [delayed(_count)(pipeline, segmenter.name, part) for part in partitions]
    statistics, outcome = client.compute(_reduce(_add_counts, counts), sync=True)
    outcome.report()
    fitted.set_statistics(statistics)
    segmenter.from_bytes(fitted.to_bytes())


def apply(
    nlp: Language,
    texts: Bag,
    client: Client,
    folder: str | Path,
    *,
    output_format: Literal["jsonl", "docbin"] = "jsonl",
    text_field: str = DEFAULT_TEXT_FIELD,
) -> list[Path]:
    """Run the pipeline, and write a file for each partition into a folder that all workers see."""
    suffix = _SUFFIXES[check_choice("output_format", output_format, tuple(_SUFFIXES))]
    spans_key = _last(nlp, Segmenter, "segmenter").spans_key
    for name, component in nlp.pipeline:
        if isinstance(component, WMISegmenter) and component.fits_each_stream:
            raise ValueError(
                f"{name!r} is not fitted, so each partition would find different topics. Call "
                "fit(nlp, texts, client) first, or set `align` to false."
            )
    partitions = _partitions(texts, text_field)
    folder = Path(folder).resolve()
    if folder.is_file() or any(folder.glob("*")):
        raise ValueError(f"{folder} is in use. Name a new or empty `folder`.")
    pipeline, digits = delayed(srsly.pickle_dumps(nlp)), len(str(len(partitions)))
    paths = [folder / f"part-{i:0{digits}}{suffix}" for i in range(len(partitions))]
    tasks = [
        delayed(_apply)(pipeline, spans_key, *job) for job in zip(partitions, paths, strict=True)
    ]
    outcome = _Outcome.join(client.compute(tasks, sync=True))
    if outcome.is_failure:
        # They are empty, and would keep the folder from being used for the next try.
        for path in paths:
            path.unlink(missing_ok=True)
    outcome.report()
    return paths


def _last(nlp: Language, kind: type, description: str) -> Any:
    for _, component in reversed(nlp.pipeline):
        if isinstance(component, kind):
            return component
    raise ValueError(f"The pipeline has no {description}. Add one with nlp.add_pipe.")


def _partitions(texts: Bag, text_field: str) -> list[Delayed]:
    if not isinstance(texts, Bag):
        raise ValueError(
            f"`texts` must be a Dask bag, but is a {type(texts).__name__}. Make one with "
            "dask.bag.from_sequence, dask.bag.read_text or a data frame's to_bag(format='dict')."
        )
    return [delayed(_read)(part, i, text_field) for i, part in enumerate(texts.to_delayed())]


def _reduce(combine: Callable[[list[Any]], Any], parts: list[Delayed]) -> Delayed:
    """In a tree, so that no worker holds more than a few parts at once."""
    while len(parts) > 1:
        parts = [delayed(combine)(parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    return parts[0]


def _read(items: Iterable[Any], partition: int, text_field: str) -> _Partition:
    documents, notes = [], []
    for number, item in enumerate(items):
        if isinstance(item, tuple):
            raise ValueError(
                f"The bag holds tuples, such as {item!r:.80}, which do not say where the text is. "
                "Make it with frame.to_bag(format='dict'), and name the column as `text_field`."
            )
        fields = dict(item) if isinstance(item, Mapping) else {text_field: item}
        text = fields.pop(text_field, None)
        if not isinstance(text, str):
            notes.append(
                f"Item {number} of partition {partition} is left out, since it is {item!r:.80}. "
                f"Give strings, or dictionaries with a string under `text_field` ({text_field!r})."
            )
            continue
        fields = _as_json(fields)
        name = fields.get("id", f"{partition}:{number}")
        documents.append(Document(without_surrogates(text), name, fields))
        if documents[-1].content != text:
            notes.append(f"Document {name!r} {HALF_CHARACTER}")
    return _Partition(documents, notes)


def _as_json(fields: dict[str, Any]) -> dict[str, Any]:
    """A data frame has dates and NaN, and no output format holds those or a lone surrogate."""
    line = without_surrogates(json.dumps(fields, ensure_ascii=False, default=str))
    return json.loads(line, parse_constant=lambda _: None)


def _sample(part: _Partition, seed: tuple[int, int]) -> list[Ticket[Document]]:
    sized = ((document, len(document.content)) for document in part.documents if document.content)
    return draw(give_tickets(sized, np.random.default_rng(seed)), _SAMPLE_CHARACTERS)


def _join_samples(samples: list[list[Ticket[Document]]]) -> list[Ticket[Document]]:
    return draw((ticket for sample in samples for ticket in sample), _SAMPLE_CHARACTERS)


def _load(pipeline: bytes, part: _Partition) -> tuple[Language, _Outcome]:
    """A copy of the pipeline, and the outcome in which it records the documents that it refuses."""
    nlp, outcome = srsly.pickle_loads(pipeline), _Outcome(len(part.documents), list(part.notes))
    nlp.set_error_handler(outcome.leave_out)
    return nlp, outcome


def _count(pipeline: bytes, name: str, part: _Partition) -> tuple[Statistics | None, _Outcome]:
    nlp, outcome = _load(pipeline, part)
    segmenter: Any = nlp.get_pipe(name)
    docs = segmenter.preprocess(document.to_doc(nlp) for document in part.documents)
    return segmenter.collect_statistics(docs), outcome


def _add_counts(counts: list[tuple[Any, _Outcome]]) -> tuple[Statistics | None, _Outcome]:
    statistics, outcomes = zip(*counts, strict=True)
    return Statistics.sum(statistics), _Outcome.join(outcomes)


def _apply(pipeline: bytes, spans_key: str, part: _Partition, path: Path) -> _Outcome:
    nlp, outcome = _load(pipeline, part)
    docs = nlp.pipe(document.to_doc(nlp) for document in part.documents)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Dask may run a task twice, or lose it halfway.
    draft = path.with_name(f".{uuid4().hex}")
    try:
        if path.suffix == _SUFFIXES["docbin"]:
            DocBin(docs=docs, store_user_data=True).to_disk(draft)
        else:
            with draft.open("w", encoding="utf-8", newline="\n") as lines:
                lines.writelines(to_json(doc, spans_key) for doc in docs)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return outcome

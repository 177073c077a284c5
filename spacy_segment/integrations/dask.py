"""Fitting and applying a pipeline on a Dask cluster.

Texts go to the workers, and only samples, counts and file names come back. Each task loads its own
copy of the pipeline, so no vocabulary is shared between threads or outlives a partition.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args
from uuid import uuid4

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..checks import check_choice
from ..components.base import Segmenter
from ..components.wmi import WMISegmenter
from ..core.topic_hmm.statistics import Tally
from ..output.writers import to_json
from ..readers.documents import DEFAULT_TEXT_FIELD, Document
from ..topics.fitting import SEARCH_SIZE, add_tallies
from ..topics.sampling import Ticket, draw, give_tickets

try:
    from dask.bag import Bag
    from dask.delayed import Delayed, delayed
    from distributed import Client
except ImportError as error:
    raise ImportError(
        "Running on a cluster needs dask[distributed]. Install it, or this package's `dask` extra."
    ) from error

__all__ = ["apply", "fit"]

OutputFormat = Literal["jsonl", "docbin"]
_SUFFIXES = {"jsonl": ".jsonl", "docbin": ".spacy"}
# Enough for the search in any language, since a word has fewer than ten characters on average.
_SAMPLE_CHARACTERS = 10 * SEARCH_SIZE
_FAN_IN = 8


def fit(nlp: Language, texts: Bag, client: Client, *, text_field: str = DEFAULT_TEXT_FIELD) -> None:
    """Fit the pipeline's last `wmi_segmenter` on a bag of strings or dictionaries.

    The bag is read twice: for a sample, in which this process searches for the topics, and then to
    count the terms of each topic in every document.
    """
    segmenter = _last(nlp, WMISegmenter, "wmi_segmenter")
    partitions = _partitions(texts, text_field)
    samples = [delayed(_sample)(part, (segmenter.seed, i)) for i, part in enumerate(partitions)]
    sample = client.compute(_reduce(_join_samples, samples), sync=True)
    segmenter.fit(segmenter._preprocess(ticket.item.to_doc(nlp) for ticket in sample))
    pipeline = _pack(nlp)
    tallies = [delayed(_count)(pipeline, segmenter.name, part) for part in partitions]
    segmenter._recount(client.compute(_reduce(add_tallies, tallies), sync=True))


def apply(
    nlp: Language,
    texts: Bag,
    client: Client,
    folder: str | Path,
    *,
    output_format: OutputFormat = "jsonl",
    text_field: str = DEFAULT_TEXT_FIELD,
) -> list[Path]:
    """Run the pipeline, and write a file for each partition into a folder that all workers see."""
    suffix = _SUFFIXES[check_choice("output_format", output_format, get_args(OutputFormat))]
    spans_key = _last(nlp, Segmenter, "segmenter").spans_key
    for name, component in nlp.pipeline:
        if isinstance(component, WMISegmenter) and component._fits_each_stream:
            raise ValueError(
                f"{name!r} is not fitted, so each partition would find different topics. Call "
                "fit(nlp, texts, client) first, or set `align` to false."
            )
    partitions = _partitions(texts, text_field)
    folder = Path(folder).resolve()
    if folder.is_file() or any(folder.glob("*")):
        raise ValueError(f"{folder} is in use. Name a new or empty `folder`.")
    write = _write_docbin if output_format == "docbin" else partial(_write_jsonl, spans_key)
    pipeline, digits = _pack(nlp), len(str(len(partitions)))
    paths = [folder / f"part-{i:0{digits}}{suffix}" for i in range(len(partitions))]
    tasks = [delayed(_apply)(pipeline, *job, write) for job in zip(partitions, paths, strict=True)]
    client.compute(tasks, sync=True)
    return paths


def _last(nlp: Language, kind: type, description: str) -> Any:
    for _, component in reversed(nlp.pipeline):
        if isinstance(component, kind):
            return component
    raise ValueError(f"The pipeline has no {description}. Add one with nlp.add_pipe.")


def _pack(nlp: Language) -> Delayed:
    """As one node of the graph, which is sent once however many tasks use it."""
    return delayed(srsly.pickle_dumps(nlp))


def _partitions(texts: Bag, text_field: str) -> list[Delayed]:
    if not isinstance(texts, Bag):
        raise ValueError(
            f"`texts` must be a Dask bag, but is a {type(texts).__name__}. Make one with "
            "dask.bag.from_sequence, dask.bag.read_text or a data frame's to_bag."
        )
    return [delayed(_read)(part, i, text_field) for i, part in enumerate(texts.to_delayed())]


def _reduce(combine: Callable[[list[Any]], Any], parts: list[Delayed]) -> Delayed:
    """In a tree, so that no worker holds more than a few parts at once."""
    while len(parts) > 1:
        parts = [delayed(combine)(parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    return parts[0]


def _read(items: Iterable[Any], partition: int, text_field: str) -> list[Document]:
    documents = []
    for number, item in enumerate(items):
        place = f"{partition}:{number}"
        fields = dict(item) if isinstance(item, Mapping) else {text_field: item}
        text = fields.pop(text_field, None)
        if not isinstance(text, str):
            raise ValueError(
                f"Item {number} of partition {partition} is {item!r:.80}. Give strings, or "
                f"dictionaries with a string under `text_field` ({text_field!r})."
            )
        documents.append(Document(text, fields.get("id", place), fields))
    return documents


def _sample(documents: list[Document], seed: tuple[int, int]) -> list[Ticket[Document]]:
    sized = ((document, len(document.content)) for document in documents if document.content)
    return draw(give_tickets(sized, np.random.default_rng(seed)), _SAMPLE_CHARACTERS)


def _join_samples(samples: list[list[Ticket[Document]]]) -> list[Ticket[Document]]:
    return draw((ticket for sample in samples for ticket in sample), _SAMPLE_CHARACTERS)


def _count(pipeline: bytes, name: str, documents: list[Document]) -> Tally | None:
    nlp = srsly.pickle_loads(pipeline)
    segmenter = nlp.get_pipe(name)
    return segmenter._count(segmenter._preprocess(document.to_doc(nlp) for document in documents))


def _apply(
    pipeline: bytes,
    documents: list[Document],
    path: Path,
    write: Callable[[Iterator[Doc], Path], None],
) -> None:
    nlp = srsly.pickle_loads(pipeline)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Dask may run a task twice, or lose it halfway.
    draft = path.with_name(f".{uuid4().hex}")
    try:
        write(nlp.pipe(document.to_doc(nlp) for document in documents), draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_jsonl(spans_key: str, docs: Iterator[Doc], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as lines:
        lines.writelines(to_json(doc, spans_key) for doc in docs)


def _write_docbin(docs: Iterator[Doc], path: Path) -> None:
    DocBin(docs=docs, store_user_data=True).to_disk(path)

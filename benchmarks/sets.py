"""Gold sets, and the scores of a segmenter on them.

A set is a file SET.jsonl.gz with a record for each document: `lang`, `units` and `masses`, and for
some sets `subset` and `levels`.
"""

import gzip
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_segment import get_segments, metrics

Record = dict[str, Any]
CONFIGS = Path(__file__).parents[1] / "configs"


class Scores(NamedTuple):
    window_diff: float
    f1: float
    count_ratio: float

    def __str__(self) -> str:
        return f"{self.window_diff:.3f} / {self.f1:.2f}"


def read_set(
    folder: Path, name: str, subset: str = "3-11", limit: int | None = 100
) -> list[Record]:
    """`subset` and `limit` apply to Choi's set alone."""
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [r for r in records if r["subset"] == subset][:limit] if name == "choi" else records


def make_doc(nlp: Language, record: Record) -> Doc:
    """A Doc with a sentence for each unit, and the gold segments."""
    units = list(nlp.tokenizer.pipe(record["units"]))
    doc = Doc(
        nlp.vocab,
        words=[token.text for unit in units for token in unit],
        spaces=[bool(t.whitespace_) or t.i == len(unit) - 1 for unit in units for t in unit],
        sent_starts=[token.i == 0 for unit in units for token in unit],
    )
    edges = np.cumsum([0, *map(len, units)])[np.cumsum([0, *record["masses"]])]
    doc.spans["segments"] = [doc[start:end] for start, end in pairwise(edges)]
    return doc


def masses_of(segments: Sequence[Span]) -> list[int]:
    starts = [sentence.start for sentence in segments[0].doc.sents]
    return np.diff(np.searchsorted(starts, [0, *(span.end for span in segments)])).tolist()


def segment(segmenter: Any, docs: Sequence[Doc], known: bool) -> list[list[int]]:
    """The masses found in copies of gold Docs, with their count given if `known`."""
    counts = [len(get_segments(doc)) if known else None for doc in docs]
    results = (segmenter(doc.copy(), n_segments=n) for doc, n in zip(docs, counts, strict=True))
    return [masses_of(get_segments(doc)) for doc in results]


def score(golds: Sequence[Sequence[int]], founds: Sequence[Sequence[int]]) -> Scores:
    return Scores(
        float(np.mean(list(map(metrics.window_diff, golds, founds)))),
        metrics.boundary_f1(golds, founds).f1,
        sum(map(len, founds)) / sum(map(len, golds)),
    )


def configured(name: str, **settings: Any) -> tuple[Language, Any]:
    """The pipeline of a file in configs/, and its segmenter."""
    config = spacy.util.load_config(CONFIGS / f"{name}.cfg")
    component = config["nlp"]["pipeline"][-1]
    config["components"][component].update(settings)
    nlp = spacy.util.load_model_from_config(config)
    return nlp, nlp.get_pipe(component)


def print_row(*cells: Any) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))


def mean(column: list[Any]) -> Any:
    values = [value for value in column if value != ""]
    means = np.mean(values, axis=0)
    return Scores(*means) if isinstance(values[0], Scores) else float(means)


def print_table(header: list[str], rows: Any) -> None:
    print_header(*header)
    figures = []
    for name, *cells in rows:
        print_row(name, *cells)
        figures.append(cells)
    print_row("**mean**", *map(mean, zip(*figures, strict=True)))

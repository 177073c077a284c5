"""The tables of docs/quality.md that start from files. Scores have words as their units.

    pip install ".[documents]" python-docx fpdf2
    python benchmarks/cuts.py HELD_OUT_FOLDER [TABLE]... [--training FOLDER]

The first folder has the documents that the model was not trained on, as `python -m
spacy_segment.training --held-out` writes them. Each is saved without its headings, whose
places are the right cuts. `unseen` needs the folder of all documents, and PyTorch.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
from formats import Part, parts_of, read_documents, write
from sets import Scores, mean, print_header, print_row, print_table, score
from spacy.tokens import Doc

from spacy_segment import get_segments, read_docs, set_segments

PROSE, SPEECH = ["textbooks", "papers"], ["talks", "meetings", "recordings"]
SETS = [*PROSE, *SPEECH]
# The suffix of each column, for prose and for speech.
LAYOUTS = {
    "one line": (".txt", ".txt"),
    "text": (".txt", ".txt"),
    "Word or WebVTT": (".docx", ".vtt"),
    "PDF or SRT": (".pdf", ".srt"),
}
N_CALIBRATION = 10
WORD = re.compile(r"[A-Za-z0-9]+")

nlp = spacy.blank("en")
nlp.add_pipe("layout_sentencizer")


class Document(NamedTuple):
    doc: Doc
    word_starts: np.ndarray  # where the source's words are in the Doc's text
    masses: list[int]
    top_masses: list[int]

    def masses_of(self, doc: Doc, key: str = "segments") -> list[int]:
        ends = self.word_starts.searchsorted([span.end_char for span in get_segments(doc, key)])
        return np.diff(np.unique([0, *ends[:-1], len(self.word_starts)])).tolist()


def locate(words: list[str], text: str) -> np.ndarray:
    """A file has words that its source lacks, such as speakers' names."""
    found = list(WORD.finditer(text))
    starts = np.zeros(len(words), dtype=int)
    for a, b, n in SequenceMatcher(None, words, [word[0] for word in found]).get_matching_blocks():
        starts[a : a + n] = [word.start() for word in found[b : b + n]]
    if np.count_nonzero(starts) < 0.9 * len(words):
        raise ValueError("A reader lost text, so its cuts cannot be placed.")
    return np.maximum.accumulate(starts)


@cache
def read_files(folder: Path, name: str, layout: str = "text") -> list[Document]:
    documents = []
    for record in read_documents(folder, name):
        sections = [parts_of(section, heading=False) for section in record["sections"]]
        parts = [part for section in sections for part in section]
        line = " ".join(word for part in parts for word in part.text.split())
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "document" + LAYOUTS[layout][name in SPEECH])
            write([Part(line)] if layout == "one line" else parts, path)
            (doc,) = nlp.pipe(read_docs(nlp, path))
        edges = np.cumsum([0, *(sum(len(WORD.findall(p.text)) for p in s) for s in sections)])
        tops = edges[[section["depth"] == 1 for section in record["sections"]] + [True]]
        masses = (np.diff(np.union1d(chosen, [0])).tolist() for chosen in (edges, tops))
        documents.append(Document(doc, locate(WORD.findall(line), doc.text), *masses))
    return documents


def measure(documents: Sequence[Document], segmenter: Any) -> Scores:
    founds = [document.masses_of(segmenter(document.doc.copy())) for document in documents]
    return score([document.masses for document in documents], founds)


def uncut(golds: Sequence[list[int]]) -> float:
    return score(golds, [[sum(gold)] for gold in golds]).window_diff


def segmenter(**config: Any) -> Any:
    return nlp.create_pipe("ap_segmenter", config=config)


def files(args: argparse.Namespace) -> None:
    def row(name: str) -> list[Any]:
        cells = [measure(read_files(args.folder, name, layout), segmenter()) for layout in LAYOUTS]
        golds = [document.masses for document in read_files(args.folder, name)]
        return [name, uncut(golds), *cells, mean(cells), round(mean(cells).count_ratio, 2)]

    print_table(["set", "never cutting", *LAYOUTS, "mean", "count ratio"], map(row, SETS))


def unseen(args: argparse.Namespace) -> None:
    from spacy_segment.training.__main__ import main as train

    def row(name: str) -> list[Any]:
        with tempfile.TemporaryDirectory() as scratch:
            weights, others = Path(scratch, "weights.npz"), ",".join(sorted({*SETS} - {name}))
            train(args.training, weights, others, held_out=Path(scratch))
            model = {"@misc": "spacy_segment.BoundaryModel.v2", "weights": str(weights)}
            retrained = segmenter(boundary_model=model)
            cells = [measure(read_files(args.folder, name, way), retrained) for way in LAYOUTS]
        return [name, mean(cells)]

    print_table(["set", "trained without it"], map(row, SETS))


def levels(args: argparse.Namespace) -> None:
    documents, nested = read_files(args.folder, "papers"), segmenter(levels=2)
    docs = [nested(document.doc.copy()) for document in documents]
    print_header("level", "never cutting", "ours", "count ratio")
    for key, field in ("segments", "top_masses"), ("segments_level2", "masses"):
        golds = [getattr(document, field) for document in documents]
        ours = score(golds, [d.masses_of(doc, key) for d, doc in zip(documents, docs, strict=True)])
        print_row(key, uncut(golds), ours, ours.count_ratio)


def targets(args: argparse.Namespace) -> None:
    """The mean length of the segments over the target."""

    def row(name: str) -> Iterator[Any]:
        yield name
        for target in 100, 300, 1000:
            cut = segmenter(target_tokens=target)
            docs = [cut(document.doc.copy()) for document in read_files(args.folder, name)]
            yield sum(map(len, docs)) / sum(len(get_segments(doc)) for doc in docs) / target

    print_table(["set", "100 tokens", "300", "1,000"], map(row, SETS))


def calibrated(args: argparse.Namespace) -> None:
    """Learn from ten documents and score the others, for five random draws."""

    def gold(document: Document) -> Doc:
        doc, chars = document.doc.copy(), document.word_starts[np.cumsum(document.masses)[:-1]]
        starts = np.searchsorted([token.idx for token in doc], chars, side="right") - 1
        set_segments(doc, np.union1d(starts, [0]).tolist())
        return doc

    def row(name: str) -> list[Any]:
        documents, before, after = read_files(args.folder, name), [], []
        for seed in range(5):
            shuffled = [
                documents[i] for i in np.random.default_rng(seed).permutation(len(documents))
            ]
            cut = segmenter()
            before.append(measure(shuffled[N_CALIBRATION:], cut))
            cut.calibrate(map(gold, shuffled[:N_CALIBRATION]))
            after.append(measure(shuffled[N_CALIBRATION:], cut))
        return [name, mean(before), mean(after)]

    print_table(["set", "default", "calibrated"], map(row, SETS))


TABLES = {table.__name__: table for table in (files, levels, targets, calibrated, unseen)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    parser.add_argument("--training", type=Path, help="the folder of all documents")
    arguments = parser.parse_args()
    for table in arguments.tables or list(TABLES)[: None if arguments.training else -1]:
        TABLES[table](arguments)

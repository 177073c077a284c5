"""The tables of docs/quality.md that start from files. Scores have words as their units.

    python benchmarks/cuts.py FOLDER --weights UNSEEN.npz [TABLE]...

The weights are those trained without the sets of ENGLISH and OTHERS; docs/benchmarks.md has the
command. Each document is saved without its headings, whose places are the right cuts.
"""

import argparse
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
from formats import Part, parts_of, write
from sets import Scores, print_header, print_row, print_table, score
from spacy.tokens import Doc

from spacy_segment import get_segments, read_docs
from spacy_segment.languages import Tokenizers
from spacy_segment.training.corpus import read_sets

SPEECH = ["parliament_lords", "devtools_podcast", "cardano_calls", "new_rustacean"]
ENGLISH = ["github_policies", "wikipedia_long_en", "blog_kubernetes", "papers_open", *SPEECH]
OTHERS = ["wikipedia_de", "wikipedia_ja", "debian_handbook", "laws_zh"]
NESTED = ["github_policies", "wikipedia_long_en", "papers_open", "wikipedia_de"]
N_DOCUMENTS = 30
STRENGTH_BINS = 0, 0.3, 0.5, 0.7, 0.9, 1.001
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")

tokenizers = Tokenizers()
sentencizer = spacy.blank("en").add_pipe("layout_sentencizer")
sets_in = cache(read_sets)


class Document(NamedTuple):
    doc: Doc
    word_starts: np.ndarray  # where the source's words are in the Doc's text
    masses: list[int]
    top_masses: list[int]

    def masses_of(self, doc: Doc) -> list[int]:
        ends = self.word_starts.searchsorted([span.end_char for span in get_segments(doc)])
        return np.diff(np.unique([0, *ends[:-1], len(self.word_starts)])).tolist()


def locate(words: list[str], text: str) -> np.ndarray:
    """A file has words that its source lacks, such as speakers' names."""
    found = WORD.finditer(text)
    starts = [next((match.start() for match in found if match[0] == word), -1) for word in words]
    if starts[-1] < 0:
        raise ValueError("A reader lost text, so its cuts cannot be placed.")
    return np.array(starts)


@cache
def read_files(folder: Path, name: str, is_flat: bool = False) -> list[Document]:
    documents, records = [], sets_in(folder)[name]
    for record in records[:: max(len(records) // N_DOCUMENTS, 1)][:N_DOCUMENTS]:
        sections = [parts_of(section, heading=False) for section in record["sections"]]
        parts = [part for section in sections for part in section]
        line = " ".join(word for part in parts for word in part.text.split())
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "document.txt")
            write([Part(line)] if is_flat else parts, path)
            (doc,) = map(sentencizer, read_docs(tokenizers[record["lang"]], path))
        edges = np.cumsum([0, *(sum(len(WORD.findall(p.text)) for p in s) for s in sections)])
        tops = edges[[section["depth"] == 1 for section in record["sections"]] + [True]]
        masses = (np.diff(np.union1d(chosen, [0])).tolist() for chosen in (edges, tops))
        documents.append(Document(doc, locate(WORD.findall(line), doc.text), *masses))
    return documents


def segmenter(args: argparse.Namespace, **config: Any) -> Any:
    model = {"@architectures": "spacy_segment.BoundaryModel.v3", "weights": args.weights}
    return spacy.blank("en").add_pipe("ap_segmenter", config={"boundary_model": model} | config)


def measure(documents: Sequence[Document], cut: Any, field: str = "masses") -> Scores:
    founds = [document.masses_of(cut(document.doc.copy())) for document in documents]
    return score([getattr(document, field) for document in documents], founds)


def uncut(golds: Sequence[list[int]]) -> float:
    return score(golds, [[sum(gold)] for gold in golds]).window_diff


def files(args: argparse.Namespace) -> None:
    def row(name: str) -> list[Any]:
        documents, flat = (read_files(args.folder, name, is_flat) for is_flat in (False, True))
        usual, never = measure(documents, segmenter(args)), uncut([d.masses for d in documents])
        return [name, never, usual, round(usual.count_ratio, 2), measure(flat, segmenter(args))]

    for names in ENGLISH, OTHERS:
        print_table(["set", "never cutting", "as text", "count ratio", "one line"], map(row, names))


def levels(args: argparse.Namespace) -> None:
    def row(name: str) -> list[Any]:
        nested = [
            d for d in read_files(args.folder, name) if 3 <= len(d.top_masses) < len(d.masses)
        ]
        top = measure(nested, segmenter(args, levels=2), "top_masses")
        return [name, uncut([d.top_masses for d in nested]), top, round(top.count_ratio, 2)]

    print_table(["set", "never cutting", "top level", "count ratio"], map(row, NESTED))


def strengths(args: argparse.Namespace) -> None:
    """At twice the usual count, so that there are weak cuts to look at."""
    cut, found = segmenter(args, granularity=2.0), []
    for document in (d for name in ENGLISH + OTHERS for d in read_files(args.folder, name)):
        right, reach = np.cumsum(document.masses)[:-1], np.mean(document.masses) / 10
        for span in get_segments(cut(document.doc.copy()))[1:]:
            distances = abs(right - document.word_starts.searchsorted(span.start_char))
            found.append((span._.boundary_strength, (distances <= reach).any()))
    values, is_right = np.array(found).T
    print_header("strength", "cuts", "share that match a right one")
    for low, high in pairwise(STRENGTH_BINS):
        inside = (low <= values) & (values < high)
        print_row(f"{low:.1f} to {high:.1f}", inside.sum(), float(is_right[inside].mean()))


TABLES = {table.__name__: table for table in (files, levels, strengths)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    parser.add_argument("--weights", help="by default the shipped ones, which saw these sets")
    arguments = parser.parse_args()
    for table in arguments.tables or TABLES:
        TABLES[table](arguments)

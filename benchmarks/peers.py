"""Quality and CPU time beside other splitters, from the same files and with the same encoder.

    pip install . -r benchmarks/requirements.txt
    python benchmarks/peers.py FOLDER [--sets NAME,...] [--weights FILE] [--words N]

Name sets, of either kind in docs/benchmarks.md, that the weights were not trained on. Each document
becomes a text file without its headings. Blank lines part its paragraphs, turns or units, and a
turn starts with its speaker's name. The encoders take about 7 CPU seconds for 1,000 words.

Each method finds its own sentences and number of segments, and runs at its defaults. Peers with a
threshold also run at the value that scores best on these very documents, which flatters them.

Time runs from the file to the cuts, without loading and compiling. A text is encoded once, and
that time counts for every method that asks for it. Scores have words as their units.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import chonkie
import numpy as np
import ruptures
import spacy
import srsly
import torch
from formats import WORDS_A_PAGE, Part, parts_of, to_text
from langchain_core.embeddings import Embeddings
from langchain_experimental.text_splitter import SemanticChunker
from nltk.tokenize import TextTilingTokenizer
from sentence_transformers import SentenceTransformer
from sets import print_header, print_row
from spacy.lang.en.stop_words import STOP_WORDS

from spacy_segment import get_segments, metrics, read_docs
from spacy_segment.core.jit import Kernel

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SETS = "github_policies,wikipedia_long_en,devtools_podcast,cardano_calls"
WORDS_A_SET = 25_000
FEWEST_SECTIONS = 3

# From a file to the texts of its segments.
Splitter = Callable[[Path], list[str]]


class Document(NamedTuple):
    path: Path
    word_ends: np.ndarray  # in visible characters
    masses: list[int]


class Scores(NamedTuple):
    window_diff: dict[str, float]  # for each set
    f1: float
    count_ratio: float
    seconds: float  # CPU time for 100 pages

    @property
    def mean_window_diff(self) -> float:
        return float(np.mean(list(self.window_diff.values())))


class SharedEncoder(Embeddings, chonkie.BaseEmbeddings):
    """One model behind each library's interface, which remembers vectors and what they cost."""

    def __init__(self, name: str) -> None:
        self.model = SentenceTransformer(name, device="cpu")
        self.known: dict[str, tuple[np.ndarray, float]] = {}
        self.saved_seconds = 0.0

    def encode(self, texts: list[str]) -> np.ndarray:
        texts = [" ".join(text.split()) for text in texts]
        self.saved_seconds += sum(self.known[text][1] for text in set(texts) & self.known.keys())
        if new := sorted(set(texts) - self.known.keys()):
            start = time.process_time()
            vectors = self.model.encode(new)
            per_character = (time.process_time() - start) / sum(map(len, new))
            for text, vector in zip(new, vectors, strict=True):
                self.known[text] = vector, per_character * len(text)
        return np.array([self.known[text][0] for text in texts])

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self.encode(texts).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self.embed(text).tolist()

    def embed_batch(self, texts: list[str]) -> list[np.ndarray]:
        return list(self.encode(texts))

    def embed(self, text: str) -> np.ndarray:
        return self.encode([text])[0]

    @property
    def dimension(self) -> int:
        return len(self.embed("text"))

    def get_tokenizer(self) -> Any:
        return self.model.tokenizer


def visible_ends(texts: Iterable[str]) -> np.ndarray:
    """Where each text ends, without counting whitespace, which splitters alter."""
    return np.cumsum([len("".join(text.split())) for text in texts])


def masses_of(chunks: list[str], word_ends: np.ndarray) -> list[int]:
    chunk_ends = visible_ends(chunks)
    if chunk_ends[-1] != word_ends[-1]:
        raise ValueError("A splitter lost or added text.")
    return np.diff(np.unique([0, *word_ends.searchsorted(chunk_ends, side="right")])).tolist()


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def ours(factory: str, weights: Path | None, encoder: SharedEncoder | None = None) -> Splitter:
    nlp, config = spacy.blank("en"), {}
    if weights:
        model = {"@architectures": "spacy_segment.BoundaryModel.v3", "weights": str(weights)}
        config["boundary_model"] = model
    if encoder:
        spacy.registry.misc.register("shared_encoder", func=lambda: encoder.encode)
        model = {"@misc": "shared_encoder"}
        config["embeddings"] = {"@misc": "spacy_segment.SentenceEncoder.v1", "model": model}
    nlp.add_pipe("layout_sentencizer")
    nlp.add_pipe(factory, config=config)

    def split(path: Path) -> list[str]:
        (doc,) = read_docs(nlp, path, input_format="text")
        return [segment.text for segment in get_segments(nlp(doc))]

    return split


def texttiling() -> Splitter:
    # spaCy's stop words save a download.
    tiler = TextTilingTokenizer(stopwords=STOP_WORDS)

    def split(path: Path) -> list[str]:
        try:
            return tiler.tokenize(read(path))
        except ValueError as error:
            print(f"TextTiling leaves {path.name} whole: {error}", file=sys.stderr)
            return [read(path)]

    return split


def langchain(encoder: SharedEncoder, percentile: float | None = None) -> Splitter:
    chunker = SemanticChunker(encoder, breakpoint_threshold_amount=percentile)
    return lambda path: chunker.split_text(read(path))


def chonkie_semantic(encoder: SharedEncoder, **settings: Any) -> Splitter:
    chunker = chonkie.SemanticChunker(encoder, **settings)
    return lambda path: [chunk.text for chunk in chunker.chunk(read(path))]


def kernel_cpd(encoder: SharedEncoder, penalty: float) -> Splitter:
    # The library knows nothing of text, so it gets spaCy's plain sentences.
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")

    def split(path: Path) -> list[str]:
        sentences = [sentence.text for sentence in nlp(read(path)).sents if sentence.text.strip()]
        detector = ruptures.KernelCPD(kernel="linear").fit(encoder.encode(sentences))
        return [" ".join(sentences[a:b]) for a, b in pairwise([0, *detector.predict(pen=penalty)])]

    return split


def make_methods(encoder: SharedEncoder, weights: Path | None) -> dict[str, dict[Any, Splitter]]:
    """For each row of the table, a splitter for each value of the setting that is tuned."""
    return {
        "never cutting": {None: lambda path: [read(path)]},
        "ap_segmenter, words": {None: ours("ap_segmenter", weights)},
        "wmi_segmenter, words": {None: ours("wmi_segmenter", weights)},
        "ap_segmenter, encoder": {None: ours("ap_segmenter", weights, encoder)},
        "NLTK TextTiling": {None: texttiling()},
        "LangChain SemanticChunker": {None: langchain(encoder)},
        "LangChain, best percentile": {p: langchain(encoder, p) for p in (90, 95, 98, 99)},
        "chonkie SemanticChunker": {None: chonkie_semantic(encoder)},
        "chonkie, best threshold": {
            t: chonkie_semantic(encoder, threshold=t, chunk_size=10**6)
            for t in (0.01, 0.05, 0.1, 0.2, 0.5)
        },
        "ruptures KernelCPD, best penalty": {
            p: kernel_cpd(encoder, p) for p in (1, 1.5, 2, 3, 4, 6)
        },
    }


def sections_of(record: dict[str, Any]) -> list[str]:
    if "sections" in record:
        return [to_text(parts_of(section, heading=False)) for section in record["sections"]]
    edges = pairwise([0, *accumulate(record["masses"])])
    return [to_text(list(map(Part, record["units"][start:end]))) for start, end in edges]


def write_set(source: Path, n_words: int, folder: Path) -> list[Document]:
    """Save a seeded sample. A long document gives its first sections, up to half of the words."""
    candidates = list(map(sections_of, srsly.read_gzip_jsonl(source)))
    random.Random(0).shuffle(candidates)
    folder.mkdir()
    documents: list[Document] = []
    room = n_words
    for number, sections in enumerate(candidates):
        most = min(room, n_words / 2)
        lengths = [n for n in accumulate(len(one.split()) for one in sections) if n <= most]
        if len(lengths) < FEWEST_SECTIONS:
            continue
        sections, room = sections[: len(lengths)], room - lengths[-1]
        path, text = folder / f"{number}.txt", "".join(sections)
        path.write_text(text, encoding="utf-8")
        word_ends = visible_ends(text.split())
        documents.append(Document(path, word_ends, masses_of(sections, word_ends)))
    if not documents:
        raise SystemExit(f"The documents of {source} are too long. Raise --words.")
    return documents


def measure(split: Splitter, sets: dict[str, list[Document]], encoder: SharedEncoder) -> Scores:
    start = time.process_time() + encoder.saved_seconds
    chunks = {doc.path: split(doc.path) for docs in sets.values() for doc in docs}
    seconds = time.process_time() + encoder.saved_seconds - start
    scores = defaultdict(list)
    for docs in sets.values():
        gold = [doc.masses for doc in docs]
        found = [masses_of(chunks[doc.path], doc.word_ends) for doc in docs]
        scores["window_diff"].append(np.mean(list(map(metrics.window_diff, gold, found))))
        scores["f1"].append(metrics.boundary_f1(gold, found).f1)
        scores["ratio"].append(sum(map(len, found)) / sum(map(len, gold)))
    n_pages = sum(len(doc.word_ends) for docs in sets.values() for doc in docs) / WORDS_A_PAGE
    return Scores(
        dict(zip(sets, scores["window_diff"], strict=True)),
        float(np.mean(scores["f1"])),
        float(np.mean(scores["ratio"])),
        100 * seconds / n_pages,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the folder of the sets")
    parser.add_argument("--sets", default=SETS, help="default: %(default)s")
    parser.add_argument("--weights", type=Path, help="of a boundary model; default: the shipped")
    parser.add_argument("--words", type=int, default=WORDS_A_SET, help="a set; default %(default)s")
    args = parser.parse_args()

    torch.set_num_threads(1)
    Kernel.allowance = 0  # so that the first pass compiles every kernel
    encoder = SharedEncoder(ENCODER)
    with tempfile.TemporaryDirectory() as scratch:
        paths = {name: args.folder / f"{name}.jsonl.gz" for name in args.sets.split(",")}
        sets = {name: write_set(p, args.words, Path(scratch, p.name)) for name, p in paths.items()}
        for name, docs in sets.items():
            print(f"{name}: {len(docs)} documents, {sum(len(d.word_ends) for d in docs):,} words")
        print_header("method", *sets, "mean WindowDiff", "F1", "count ratio", "CPU s, 100 pages")
        for name, splitters in make_methods(encoder, args.weights).items():
            results = []
            # This compiles our kernels. The encoder charges its time again when it is asked again.
            if "segmenter" in name:
                measure(splitters[None], sets, encoder)
            for value, split in splitters.items():
                results.append((value, measure(split, sets, encoder)))
            value, best = min(results, key=lambda result: result[1].mean_window_diff)
            print_row(
                name if value is None else f"{name} ({value})",
                *(f"{score:.3f}" for score in (*best.window_diff.values(), best.mean_window_diff)),
                *(f"{figure:.2f}" for figure in (best.f1, best.count_ratio, best.seconds)),
            )


if __name__ == "__main__":
    main()

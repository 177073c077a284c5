"""CPU time and memory from a file to its titled outline, for each format.

    pip install ".[documents]" python-docx fpdf2
    python benchmarks/files.py DOCUMENTS_FOLDER

Prose is the set `textbooks` joined into one file, with its headings, and speech is `meetings`. A
page is 500 words and a minute 150. The fastest of the runs counts. Each is a new process that has
read a short file of its format, so importing and compiling are left out. Memory is the rise in that
process's peak. The library's share is the time that it needs to parse the file without our code.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pypdfium2
import spacy
import turbohtml
from formats import WORDS_A_MINUTE, WORDS_A_PAGE, Part, parts_of, read_documents, write
from markdown_it import MarkdownIt
from sets import print_header, print_row

from spacy_segment import get_segments, read_docs
from spacy_segment.core.jit import Kernel

GROWTH = 10
WARM_UP_WORDS = 2_000


def parse_pdf(path: Path) -> list[str]:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def parse_word(path: Path) -> Any:
    return ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))


def parse_markdown(path: Path) -> Any:
    return MarkdownIt().disable("inline").parse(path.read_text(encoding="utf-8"))


class Format(NamedTuple):
    suffix: str
    is_speech: bool
    library: Callable[[Path], Any] | None


FORMATS = {
    "text": Format(".txt", False, None),
    "Markdown": Format(".md", False, parse_markdown),
    "HTML": Format(".html", False, lambda path: turbohtml.parse(path.read_bytes())),
    "Word": Format(".docx", False, parse_word),
    "PDF": Format(".pdf", False, parse_pdf),
    "`Name: text`": Format(".txt", True, None),
    "WebVTT": Format(".vtt", True, None),
    "SRT": Format(".srt", True, None),
    "Whisper's JSON": Format(".json", True, lambda path: json.loads(path.read_bytes())),
}


class Cost(NamedTuple):
    reading: float
    tokenizing: float
    segmenting: float  # with structure and sentences
    titles: float
    library: float | None
    memory: float

    @property
    def seconds(self) -> float:
        return self.reading + self.tokenizing + self.segmenting + self.titles


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def measure(name: str, warm_up: Path, path: Path, n_words: int) -> Cost:
    Kernel.allowance = 0  # so that the short file loads the compiled kernels
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    nlp.add_pipe("ap_segmenter")
    tokenizer, tokenizer_times = nlp.tokenizer, []

    def tokenize(text: str) -> Any:
        doc, seconds = timed(tokenizer, text)
        tokenizer_times.append(seconds)
        return doc

    nlp.tokenizer = tokenize
    peaks = []
    for file in warm_up, path:
        tokenizer_times.clear()
        doc, reading = timed(next, read_docs(nlp, file))
        tokenizing = sum(tokenizer_times)
        doc, segmenting = timed(nlp, doc)
        _, titles = timed(list, (segment._.title for segment in get_segments(doc)))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    if len(doc) < n_words:
        raise ValueError(f"The {name} reader lost text, so its speed would mean nothing.")
    parse = FORMATS[name].library
    library = parse and [timed(parse, file)[1] for file in (warm_up, path)][-1]
    return Cost(reading - tokenizing, tokenizing, segmenting, titles, library, peaks[1] - peaks[0])


def first_words(parts: list[Part], n_words: int) -> list[Part]:
    for end, part in enumerate(parts, start=1):
        if (n_words := n_words - len(part.text.split())) <= 0:
            return parts[:end]
    raise SystemExit("The set has too few words. Lower --words.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the folder of the sets")
    parser.add_argument("--words", type=int, default=25_000, help="in the smaller file")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    args = parser.parse_args()

    prose, speech = (
        [
            part
            for document in read_documents(args.folder, name)
            for section in document["sections"]
            for part in parts_of(section, heading=name == "textbooks")
        ]
        for name in ("textbooks", "meetings")
    )
    # A plain fork would hand on this process's free memory, which would hide the rise.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", "numba"])
    n_words = GROWTH * args.words
    print(f"Files of {n_words:,} words. Growth is from files of {args.words:,}.")
    shares = ["reading", "the library alone", "tokenizing", "segmenting", "titles"]
    print_header("format", "in a CPU second", *shares, "memory", "time growth", "memory growth")
    with tempfile.TemporaryDirectory() as folder, context.Pool(1, maxtasksperchild=1) as pool:
        for name in args.formats:
            suffix, is_speech, _ = FORMATS[name]
            parts = speech if is_speech else prose
            warm_up, *paths = (Path(folder, f"{size}{suffix}") for size in ("short", 1, GROWTH))
            write(first_words(parts[len(parts) * 9 // 10 :], WARM_UP_WORDS), warm_up)
            jobs = list(zip(paths, (args.words, n_words), strict=True))
            for path, size in jobs:
                write(first_words(parts, size), path)
            runs = [
                [pool.apply(measure, (name, warm_up, *job)) for job in jobs]
                for _ in range(args.runs)
            ]
            small, large = (
                min(costs, key=attrgetter("seconds")) for costs in zip(*runs, strict=True)
            )
            unit, size = ("minutes", WORDS_A_MINUTE) if is_speech else ("pages", WORDS_A_PAGE)
            times = large.reading, large.library, large.tokenizing, large.segmenting, large.titles
            print_row(
                name,
                f"{n_words / size / large.seconds:,.0f} {unit}",
                *("" if part is None else f"{part / large.seconds:.0%}" for part in times),
                f"{large.memory:.0f} MB",
                f"{large.seconds / small.seconds:.1f}",
                f"{large.memory / small.memory:.1f}",
            )


if __name__ == "__main__":
    main()

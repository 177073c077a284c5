"""The tables of docs/speed.md. Times are CPU times; memory is read from /proc, so it needs Linux.

python benchmarks/speed.py GOLD_FOLDER [TABLE]... [--vectors MODEL] [--documents FOLDER]
"""

import argparse
import gc
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from formats import parts_of, read_documents, to_text
from sets import print_header, print_row, read_set
from spacy.tokens import Doc
from spacy.util import minibatch

FACTORIES = "ap_segmenter", "wmi_segmenter"
SETS = "clinical", "lectures_ai", "wiki50"
EXAMPLE = Path(__file__).parents[1] / "examples" / "texts" / "lighthouses.txt"


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def texts_of(folder: Path, name: str) -> list[str]:
    return [" ".join(u.rstrip(". ") + "." for u in r["units"]) for r in read_set(folder, name)]


def pipeline(args: argparse.Namespace) -> None:
    """The component's time over that of a warm tokenizer and sentencizer."""

    def ratio(factory: str, vocab: Any, name: str) -> float:
        nlp, texts = spacy.blank("en", vocab=vocab), texts_of(args.gold, name)
        alone = {"align": False} if factory == "wmi_segmenter" else {}
        sentencizer, segmenter = nlp.add_pipe("sentencizer"), nlp.add_pipe(factory, config=alone)
        floors, costs = [], []
        for _ in range(4):  # on new Docs each time, since a Doc keeps its structure
            start = time.process_time()
            docs = [sentencizer(nlp.make_doc(text)) for text in texts]
            floors.append(time.process_time() - start)
            costs.append(seconds(partial(deque, segmenter.pipe(docs), 0), repeats=1))
        return min(costs[1:]) / min(floors[1:])

    print_header("", *SETS, "mean")
    for label, vocab in ("words", True), ("with vectors", spacy.load(args.vectors).vocab):
        for factory in FACTORIES:
            ratios = [ratio(factory, vocab, name) for name in SETS]
            print_row(f"`{factory}`, {label}", *(f"{r:.2f}" for r in [*ratios, np.mean(ratios)]))


def textbooks(args: argparse.Namespace) -> None:
    """What each component adds in `nlp.pipe`, over the time of a warm tokenizer."""
    texts = [
        "".join(to_text(parts_of(section, heading=False)) for section in record["sections"])
        for record in read_documents(args.documents, "textbooks")
    ]
    nlp = spacy.blank("en")
    names = "layout_sentencizer", "ap_segmenter"
    components = [nlp.add_pipe(name) for name in names]
    deque(nlp.pipe(texts), maxlen=0)

    def run() -> Iterator[float]:
        """Batch by batch, so that a change in the machine's speed touches every stage alike."""
        for batch in minibatch(texts, 20):
            docs: Any = batch
            for stage in nlp.tokenizer, *components:
                start = time.process_time()
                docs = list(stage.pipe(docs))
                yield time.process_time() - start

    floor, *added = np.min([np.reshape([*run()], (-1, 3)) for _ in range(3)], axis=0).sum(axis=0)
    print_header(*(f"`{name}`" for name in names), "together")
    print_row(*(f"{part / floor:.2f}" for part in [*added, sum(added)]))


def long_document(folder: Path, factory: str, config: Any, n_sentences: int) -> tuple[float, float]:
    nlp = spacy.blank("en")
    units = [unit for record in read_set(folder, "clinical") for unit in record["units"]]
    tokens = [[token.text for token in doc] for doc in nlp.tokenizer.pipe(units)]

    def make_doc(length: int) -> Doc:
        chosen = [tokens[i % len(tokens)] for i in range(length)]
        starts = [i == 0 for unit in chosen for i in range(len(unit))]
        return Doc(nlp.vocab, words=[word for unit in chosen for word in unit], sent_starts=starts)

    segmenter = nlp.add_pipe(factory, config=config)
    segmenter(make_doc(1000))
    doc = make_doc(n_sentences)
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    return seconds(lambda: segmenter(doc)), megabytes("VmHWM") - before


def length(args: argparse.Namespace) -> None:
    print_header("", "settings", "10,000 (s)", "100,000 (s)", "ratio", "MB at 100,000")
    for factory in FACTORIES:
        for config in {}, {"max_tokens": 500}, {"levels": 2}:
            results = []
            for n_sentences in 10_000, 100_000:
                # A new process each time, so that no memory is left over to reuse.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    job = pool.submit(long_document, args.gold, factory, config, n_sentences)
                    results.append(job.result())
            (short, _), (long, memory) = results
            settings = ", ".join(f"`{key}={value}`" for key, value in config.items())
            figures = f"{short:.2f}", f"{long:.2f}", f"{long / short:.1f}", round(memory)
            print_row(f"`{factory}`", settings or "defaults", *figures)


def stream(args: argparse.Namespace) -> None:
    """Every document has new words, which is what would make a cache grow."""
    sentences = EXAMPLE.read_text(encoding="utf-8").split(". ")[:14]
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("ap_segmenter")
    nlp.add_pipe("wmi_segmenter", config={"spans_key": "wmi", "align": False})
    print_header("documents", "MB in all")
    for first in range(0, 100_000, 1000):
        texts = (f" name{i} ref{i}. ".join(sentences) for i in range(first, first + 1000))
        with nlp.memory_zone():
            for _ in nlp.pipe(texts):
                pass
        if (first + 1000) % 20_000 == 0:
            print_row(f"{first + 1000:,}", round(megabytes("VmRSS")))


def start(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as cache:

        def run(*command: Any) -> str:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            environment = os.environ | {"NUMBA_CACHE_DIR": f"{cache}/{hash(command)}"}
            subprocess.run(command, env=environment, check=True, capture_output=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f}"

        print_header("command", "first run (s)", "later runs (s)")
        commands = {"import spacy": (sys.executable, "-c", "import spacy")}
        for method in "ap", "wmi":
            command = "spacy-segment", "split", EXAMPLE, "--method", method
            commands[f"spacy-segment split --method {method}"] = command
        leaflets, versions = EXAMPLE.with_name("leaflets"), EXAMPLE.with_name("versions")
        for name, *arguments in (
            ("find", leaflets, "--query", "storage=store, expiry date"),
            ("align", leaflets),
            ("compare", *sorted(versions.iterdir())),
        ):
            commands[f"spacy-segment {name}"] = "spacy-segment", name, *arguments
        for label, command in commands.items():
            print_row(
                f"`{label}`", run(*command), min((run(*command) for _ in range(3)), key=float)
            )


TABLES = {f.__name__: f for f in (pipeline, textbooks, length, stream, start)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    parser.add_argument("--vectors", default="en_core_web_md")
    parser.add_argument("--documents", type=Path, help="the folder of whole documents")
    arguments = parser.parse_args()
    for table in arguments.tables or [t for t in TABLES if arguments.documents or t != "textbooks"]:
        TABLES[table](arguments)

"""The tables of docs/quality.md that start from bare sentences.

python benchmarks/quality.py GOLD_FOLDER [TABLE]... [--vectors MODEL]
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from sets import (
    make_doc,
    print_table,
    read_set,
    score,
    segment,
)
from spacy.language import Language

ENCODER_SETS = ["choi", "clinical", "lectures_ai", "wiki50"]
ENGLISH_SETS = [*ENCODER_SETS, "fiction", "avlecture", "dialseg711", "qmsum_ami"]
SETS = [*ENGLISH_SETS, "wikisection_pt_city", "vcsum_zh"]
FACTORIES = "ap_segmenter", "wmi_segmenter"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def compare(
    args: argparse.Namespace, sets: list[str], blank: Callable[[str], Language], config: Any
) -> None:
    def row(name: str) -> list[Any]:
        records = read_set(args.gold, name)
        nlp = blank(records[0]["lang"])
        docs, golds = [make_doc(nlp, r) for r in records], [r["masses"] for r in records]
        segmenters = [nlp.create_pipe(factory, config=config) for factory in FACTORIES]
        scores = [score(golds, segment(s, docs, known)) for known in (0, 1) for s in segmenters]
        uncut = score(golds, [[sum(gold)] for gold in golds]).window_diff
        return [name, uncut, *scores[:2], round(scores[0].count_ratio, 2), *scores[2:]]

    header = ["set", "never cutting", "ap", "wmi", "ap count ratio", "ap, count", "wmi, count"]
    print_table(header, map(row, sets))


def words(args: argparse.Namespace) -> None:
    compare(args, SETS, spacy.blank, {})


def vectors(args: argparse.Namespace) -> None:
    vocab = spacy.load(args.vectors).vocab
    compare(args, ENGLISH_SETS, lambda lang: spacy.blank(lang, vocab=vocab), {})


def encoder(args: argparse.Namespace) -> None:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(ENCODER)
    encode = cache(lambda texts: model.encode(list(texts)))
    spacy.registry.misc.register("remembering_encoder", func=lambda: lambda t: encode(tuple(t)))
    config = {
        "@misc": "spacy_segment.SentenceEncoder.v1",
        "model": {"@misc": "remembering_encoder"},
    }
    compare(args, ENCODER_SETS, spacy.blank, {"embeddings": config})


def calibrated(args: argparse.Namespace) -> None:
    """Learn from the even documents and score the odd ones.

    Choi's documents share their texts, and the fiction set's full stops give its chapters away.
    """

    def row(name: str) -> list[Any]:
        records = read_set(args.gold, name)
        nlp = spacy.blank(records[0]["lang"])
        docs, golds = [make_doc(nlp, r) for r in records], [r["masses"] for r in records[1::2]]
        segmenter = nlp.create_pipe("ap_segmenter")
        default = score(golds, segment(segmenter, docs[1::2], known=False))
        segmenter.calibrate(docs[::2][:50])
        return [name, default, score(golds, segment(segmenter, docs[1::2], known=False))]

    names = [name for name in SETS if name not in ("choi", "fiction")]
    print_table(["set", "default", "calibrated"], map(row, names))


TABLES = {f.__name__: f for f in (words, vectors, encoder, calibrated)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    parser.add_argument("--vectors", default="en_core_web_md")
    arguments = parser.parse_args()
    for table in arguments.tables or TABLES:
        TABLES[table](arguments)

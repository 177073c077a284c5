"""How well labelled passages are found, by passage_finder and by wmi_segmenter's named topics.

    python benchmarks/finding.py DOCUMENTS_FOLDER

The folder holds policies.jsonl.gz and health.jsonl.gz. A record has `sections`, each with its
`labels` and `blocks` of `text`. The examples come from every fourth document, which is not scored.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from sets import print_header, print_row, read_set
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_segment import find_passages

QUERIES = {
    "policies": {
        "Third Party Sharing/Collection": "sharing information with third parties",
        "User Choice/Control": "opt out, unsubscribe, your choices",
        "Data Security": "security measures to protect data",
        "User Access, Edit and Deletion": "access, update or delete your account information",
        "Policy Change": "changes to this policy",
        "Data Retention": "how long data is retained",
        "Do Not Track": "do not track signals",
    },
    "health": {
        "causes": "what causes it",
        "susceptibility": "who is at risk",
        "symptoms": "signs and symptoms",
        "exams and tests": "diagnosis, exams and tests",
        "treatment": "treatment, medicines and surgery",
        "prevention": "how to prevent it",
    },
}
N_EXAMPLES = 3
SCORE_BINS = 0.1, 0.25, 0.5, 0.75, 0.9, 1.001

Row = dict[str, list[Span]]


def sentence_pipeline() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    return nlp


def text_of(record: dict) -> str:
    return "\n\n".join(section["blocks"][0]["text"] for section in record["sections"])


def read(nlp: Language, record: dict) -> Doc:
    """`user_data["sections"]` holds the labels and the text of each."""
    doc = nlp(text_of(record))
    doc.user_data["sections"] = [(s["labels"], s["blocks"][0]["text"]) for s in record["sections"]]
    return doc


def truth_of(doc: Doc, label: str) -> np.ndarray:
    """Whether each character has the label."""
    sections = doc.user_data["sections"]
    return np.repeat([label in own for own, _ in sections], [len(t) + 2 for _, t in sections])


def is_right(match: Span) -> bool:
    return truth_of(match.doc, match.label_)[match.start_char : match.end_char].mean() > 0.5


def examples_of(docs: list[Doc], label: str) -> list[str]:
    """The label's longest section in each of the first documents that have one."""
    found = ([text for own, text in doc.user_data["sections"] if label in own] for doc in docs)
    return [max(texts, key=len) for texts in found if texts][:N_EXAMPLES]


def named_topics(nlp: Language, docs: list[Doc], queries: dict, examples: dict) -> list[Row]:
    seed_words = {label: [words] for label, words in queries.items()}
    segmenter = nlp.create_pipe("wmi_segmenter", config={"seed_words": seed_words})
    passages = []
    for label, texts in examples.items():
        for doc in nlp.pipe(texts):
            doc.spans["segments"] = [Span(doc, 0, len(doc), label)]
            passages.append(doc)
    segmenter.fit(passages + docs)
    return [
        {label: [s for s in doc._.segments if s.label_ == label] for label in queries | examples}
        for doc in segmenter.pipe(doc.copy() for doc in docs)
    ]


def score(docs: list[Doc], rows: list[Row], label: str) -> tuple[float, float, float]:
    shared, size, best, silent = 0, 0, [], []
    for doc, row in zip(docs, rows, strict=True):
        truth, matches = truth_of(doc, label), row[label]
        shared += sum(truth[match.start_char : match.end_char].sum() for match in matches)
        size += truth.sum() + sum(len(match.text) for match in matches)
        if truth.any():
            first = max(matches, key=lambda m: m._.match_score or len(m), default=None)
            best.append(first is not None and is_right(first))
        else:
            silent.append(not matches)
    return 2 * shared / size, np.mean(best), np.mean(silent) if len(silent) >= 3 else np.nan


def runs(nlp: Language, docs: list[Doc], queries: dict) -> Iterator[tuple[str, list, list[Row]]]:
    examples = {label: examples_of(docs[::4], label) for label in queries}
    rest = [doc for number, doc in enumerate(docs) if number % 4]
    yield "words", docs, find_passages(docs, queries)
    yield "examples", rest, find_passages(rest, examples=examples)
    yield "words, each document alone", docs, [find_passages(doc, queries)[0] for doc in docs]
    yield "`seed_words`", docs, named_topics(nlp, docs, queries, {})
    yield "examples for `wmi_segmenter`", rest, named_topics(nlp, rest, {}, examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder, nlp, candidates = parser.parse_args().folder, sentence_pipeline(), []
    warnings.filterwarnings("ignore", "No document has")  # true of many a single document
    print_header("set", "given", "passage F", "best right", "absent right")
    for name, queries in QUERIES.items():
        docs = [read(nlp, record) for record in read_set(folder, name)]
        for given, scored, rows in runs(nlp, docs, queries):
            print_row(name, given, *np.nanmean([score(scored, rows, x) for x in queries], axis=0))
        find_passages(docs, queries, threshold=SCORE_BINS[0])
        candidates += [(m._.match_score, is_right(m)) for d in docs for m in d.spans["matches"]]

    print_header("scores from", "matches", "mean score", "right")
    table = np.array(candidates)
    for number, lowest in enumerate(SCORE_BINS[:-1], 1):
        own = table[np.digitize(table[:, 0], SCORE_BINS) == number]
        print_row(lowest, len(own), *own.mean(axis=0))


if __name__ == "__main__":
    main()

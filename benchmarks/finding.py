"""How well labelled passages are found.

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

from spacy_segment import find_passages, get_findings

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
N_DECISIONS = 20

Row = dict[str, list[Span]]


def sentence_pipeline() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    return nlp


def text_of(record: dict) -> str:
    return "\n\n".join(section["blocks"][0]["text"] for section in record["sections"])


def read(nlp: Language, record: dict, line_end: str) -> Doc:
    """`user_data["sections"]` holds the labels and the text of each."""
    doc = nlp(text_of(record).replace("\n", line_end))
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


def score(docs: list[Doc], rows: list[Row], label: str) -> tuple[float, float, float]:
    shared, size, best, silent = 0, 0, [], []
    for doc, row in zip(docs, rows, strict=True):
        truth, matches = truth_of(doc, label), row[label]
        shared += sum(truth[match.start_char : match.end_char].sum() for match in matches)
        size += truth.sum() + sum(len(match.text) for match in matches)
        if truth.any():
            first = max(matches, key=lambda m: m._.match_score, default=None)
            best.append(first is not None and is_right(first))
        else:
            silent.append(not matches)
    return 2 * shared / size, np.mean(best), np.mean(silent) if len(silent) >= 3 else np.nan


def decide(docs: list[Doc]) -> tuple[list[Doc], dict, dict]:
    """Settle the most doubtful cases. Returns the other Docs, and the right and wrong texts."""
    cases = [(doc, *finding) for doc in docs for finding in get_findings(doc).items()]
    cases.sort(key=lambda case: abs(case[2].score - 0.5))
    right, wrong = {}, {}
    for doc, label, finding in cases[:N_DECISIONS]:
        is_confirmed = is_right(finding.best)
        (right if is_confirmed else wrong).setdefault(label, []).append(finding.best.text)
        if not is_confirmed and (marked := examples_of([doc], label)):
            right.setdefault(label, []).extend(marked)
    seen = [case[0] for case in cases[:N_DECISIONS]]
    return [doc for doc in docs if doc not in seen], right, wrong


def runs(docs: list[Doc], flat: list[Doc], queries: dict) -> Iterator[tuple]:
    """What was given, the Docs to score, and their matches."""
    examples = {label: examples_of(docs[::4], label) for label in queries}
    rest = [doc for number, doc in enumerate(docs) if number % 4]
    yield "examples", rest, find_passages(rest, examples=examples)
    yield "words, each document alone", docs, [find_passages(doc, queries)[0] for doc in docs]
    yield "words, without paragraphs", flat, find_passages(flat, queries)
    yield "words", docs, (before := find_passages(docs, queries))
    others, right, wrong = decide(docs)
    after = find_passages(docs, queries, right, counterexamples=wrong)
    for given, rows in ("words, undecided documents", before), ("the same, with decisions", after):
        yield given, others, [row for doc, row in zip(docs, rows, strict=True) if doc in others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    args, nlp, cases = parser.parse_args(), sentence_pipeline(), []
    warnings.filterwarnings("ignore", "No document has")  # true of many a single document
    print_header("set", "given", "passage F", "best right", "absent right")
    for name, queries in QUERIES.items():
        records = read_set(args.folder, name)
        docs, flat = ([read(nlp, record, end) for record in records] for end in "\n ")
        for given, scored, rows in runs(docs, flat, queries):
            print_row(name, given, *np.nanmean([score(scored, rows, x) for x in queries], axis=0))
            if given in ("words", "words, each document alone", "words, without paragraphs"):
                cases += [
                    (given, found.verdict, truth_of(doc, label).any(), is_right(found.best))
                    for doc in scored
                    for label, found in get_findings(doc).items()
                ]

    print_header("given", "verdict", "cases", "has the label", "best candidate right")
    for key in sorted({case[:2] for case in cases}):
        own = [case[2:] for case in cases if case[:2] == key]
        print_row(*key, len(own), *np.mean(own, axis=0))


if __name__ == "__main__":
    main()

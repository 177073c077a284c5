"""How much of an answer BM25 retrieves from our chunks, and from LangChain's recursive splitter's.

    python benchmarks/retrieval.py GOLD_FOLDER

The documents are MedQuAD's pages from the NHLBI (Ben Abacha and Demner-Fushman 2019), in the set
`medquad_nhlbi`. Each answers a few questions about one condition. The score is the share of an
answer that lies in the first 2,000 retrieved characters, or the share of those that it fills.
"""

import argparse
import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import Stemmer
from langchain_text_splitters import RecursiveCharacterTextSplitter, TextSplitter
from sets import Record, read_set

from spacy_segment.integrations.langchain import TopicTextSplitter

BUDGET = 2000
K1, B = 1.2, 0.75
QUESTIONS = {
    "information": "What is {}?",
    "causes": "What causes {}?",
    "susceptibility": "Who is at risk for {}?",
    "symptoms": "What are the symptoms of {}?",
    "exams and tests": "How to diagnose {}?",
    "treatment": "What are the treatments for {}?",
    "prevention": "How to prevent {}?",
}
STEMMER = Stemmer.Stemmer("english")


class Question(NamedTuple):
    text: str
    document: int
    start: int
    end: int


def lay_out(records: list[Record], gap: str) -> tuple[list[str], list[Question]]:
    """Each document's answers with `gap` between them, and where each question's answer is."""
    texts, questions = [], []
    for number, record in enumerate(records):
        edges = pairwise([0, *accumulate(record["masses"])])
        answers = [" ".join(record["units"][start:end]) for start, end in edges]
        start, condition = 0, record["id"].partition("#")[0]
        for label, answer in zip(record["labels"], answers, strict=True):
            if label in QUESTIONS:
                text = QUESTIONS[label].format(condition)
                questions.append(Question(text, number, start, start + len(answer)))
            start += len(answer) + len(gap)
        texts.append(gap.join(answers))
    return texts, questions


def terms(text: str) -> list[str]:
    return STEMMER.stemWords(re.findall(r"\w+", text.lower()))


def score(splitter: TextSplitter, texts: list[str], questions: list[Question]) -> np.ndarray:
    chunks = splitter.create_documents(texts, [{"number": i} for i in range(len(texts))])
    words = [terms(chunk.page_content) for chunk in chunks]
    lengths = np.array([len(chunk) for chunk in words])
    weights = {}
    for term in {term for question in questions for term in terms(question.text)}:
        counts = np.array([chunk.count(term) for chunk in words])
        rarity = np.log((len(chunks) + 1) / (np.count_nonzero(counts) + 0.5))
        weights[term] = rarity * counts / (counts + K1 * (1 - B + B * lengths / lengths.mean()))
    shares = []
    for text, number, start, end in questions:
        room, found = BUDGET, 0
        for i in np.argsort(-sum(weights[term] for term in terms(text)), kind="stable"):
            first, length = chunks[i].metadata["start_index"], len(chunks[i].page_content)
            if chunks[i].metadata["number"] == number:
                found += max(0, min(end, first + min(length, room)) - max(start, first))
            if (room := room - length) <= 0:
                break
        shares.append(found / min(BUDGET, end - start))
    return np.array(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    records = read_set(parser.parse_args().gold, "medquad_nhlbi")
    print("| layout | questions | chunk_size | ours | recursive | standard error of the gap |")
    for layout, gap in ("running text", " "), ("a paragraph for each answer", "\n\n"):
        texts, questions = lay_out(records, gap)
        for size in 800, 4000:
            settings = {"chunk_size": size, "chunk_overlap": 0, "add_start_index": True}
            ours, theirs = (
                score(kind(**settings), texts, questions)
                for kind in (TopicTextSplitter, RecursiveCharacterTextSplitter)
            )
            error = (ours - theirs).std() / len(ours) ** 0.5
            cells = f"{ours.mean():.2f} | {theirs.mean():.2f} | {error:.2f}"
            print(f"| {layout} | {len(questions)} | {size} | {cells} |")


if __name__ == "__main__":
    main()

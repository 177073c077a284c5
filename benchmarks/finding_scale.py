"""The time and memory of finding five labels in a large collection.

    OMP_NUM_THREADS=1 python benchmarks/finding_scale.py DOCUMENTS_FOLDER [--documents 10000]

The privacy policies are repeated. They are streamed twice, to fit and to find, and split into
sentences each time. Tokenizing and compiling are left out of the time.
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from finding import QUERIES, sentence_pipeline, text_of
from sets import read_set
from spacy.tokens import Doc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=10_000)
    args = parser.parse_args()
    texts = list(map(text_of, read_set(args.folder, "policies")))
    queries = dict(islice(QUERIES["policies"].items(), 5))
    nlp, tokenizing = sentence_pipeline(), []
    finder = nlp.create_pipe("passage_finder")

    def stream(count: int) -> Iterator[Doc]:
        for text in islice(cycle(texts), count):
            start = time.process_time()
            doc = nlp.make_doc(text)
            tokenizing.append(time.process_time() - start)
            yield nlp(doc)

    finder.fit(stream(4), queries)
    start = time.process_time() - sum(tokenizing)
    finder.fit(stream(args.documents), queries)
    sizes = [(len(doc), len(doc.spans["matches"])) for doc in finder.pipe(stream(args.documents))]
    seconds = time.process_time() - sum(tokenizing) - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    n_tokens, n_matches = map(sum, zip(*sizes, strict=True))
    print(f"{n_matches:,} matches in {n_tokens:,} tokens: {seconds:.0f} CPU s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()

"""How many warranty clauses `find_passages` finds in the licences of the installed packages.

    python benchmarks/finding_licences.py [--show]

Of licences that are nearly the same, one is kept. A clause is a paragraph with one of the phrases
below, which a model chose after reading every paragraph that mentions a warranty.
"""

import argparse
import re
from collections.abc import Iterator
from importlib.metadata import distributions

import spacy
from spacy.tokens import Span

from spacy_segment import find_passages

QUERY = {"warranty": "no warranty, as is"}
CLAUSE = re.compile(
    r"\b(provided|provides|supplied|offers the work|available to licensee|distributed on an)\b"
    r".{0,90}\bas is\b.*warrant|disclaims? (all|any) warranties|without (any )?warranty"
    r"|no warranty for the (program|library)|no warranty against|make no warranty"
)
MOST_OVERLAP = 0.7  # of two licences' runs of three words


def words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def licences() -> Iterator[tuple[str, str]]:
    seen: list[set] = []
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        for file in sorted(package.files or ()):
            if file.parts[0].endswith("-info") and re.search("(?i)licen[cs]e|copying", file.name):
                text = file.read_binary().decode(errors="replace")
                found = words(text)
                runs = set(zip(found, found[1:], found[2:], strict=False))
                if runs and all(len(runs & old) <= MOST_OVERLAP * len(runs | old) for old in seen):
                    seen.append(runs)
                    yield f"{package.name}/{file.name}", text


def clauses(text: str) -> list[range]:
    paragraphs = re.finditer(r"(?s)\S.*?(?=\n\s*\n|\Z)", text)
    return [range(*p.span()) for p in paragraphs if CLAUSE.search(" ".join(words(p[0])))]


def touches(match: Span, clause: range) -> bool:
    """Whether they share most of the shorter one."""
    shared = range(max(match.start_char, clause.start), min(match.end_char, clause.stop))
    return 2 * len(shared) > min(len(clause), len(match.text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--show", action="store_true", help="print the misses and false matches")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    names, texts = zip(*licences(), strict=True)
    rows = find_passages(nlp.pipe(texts), QUERY)

    found, right, reported, silent = [], [], [], []
    for name, text, row in zip(names, texts, rows, strict=True):
        gold, matches = clauses(text), row["warranty"]
        missed = [c for c in gold if not any(touches(match, c) for match in matches)]
        false = [match for match in matches if not any(touches(match, c) for c in gold)]
        found += [clause not in missed for clause in gold]
        right += [match not in false for match in matches]
        if gold:
            reported.append(len(missed) < len(gold))
        else:
            silent.append(not matches)
        mistakes = [("missed", text[c.start : c.stop]) for c in missed]
        for kind, passage in mistakes + [("false", match.text) for match in false]:
            if args.show:
                print(f"{kind} in {name}: {' '.join(passage.split()):.160}")
    for what, outcomes in {
        "clauses found": found,
        "matches that are a clause": right,
        "licences with a clause, and one found": reported,
        "licences without one, and no match": silent,
    }.items():
        print(f"{what}: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()

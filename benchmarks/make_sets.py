"""Convert the files of a public corpus to a set that the benchmarks read.

    python benchmarks/make_sets.py FORM FOLDER/NAME.jsonl.gz FILE... [--gold] [--lang CODE]

docs/benchmarks.md names each set's source and form, and describes the records.
"""

import argparse
import csv
import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import spacy
import srsly

from spacy_segment import read_docs
from spacy_segment.structure import get_structure, heading_title

Record = dict[str, Any]


def section(blocks: Iterable[Any], title: str | None = None, depth: int = 1, **more: Any) -> Record:
    """A block may be given as its text alone."""
    blocks = [{"text": block} if isinstance(block, str) else block for block in blocks]
    blocks = [block | {"text": " ".join(block["text"].split())} for block in blocks]
    return {"title": title, "depth": depth, "blocks": [b for b in blocks if b["text"]], **more}


def cut_at(units: list[str], ends: Iterable[int]) -> list[Record]:
    return [section(units[start:end]) for start, end in pairwise([0, *ends, len(units)])]


def runs_of(blocks: list[Any], labels: dict[int, str]) -> list[Record]:
    """A section for each run of blocks with one label, or with none."""
    runs = groupby(range(len(blocks)), labels.get)
    return [section([blocks[i] for i in run], name, labels=[name or "_none"]) for name, run in runs]


def lines_of(path: Path) -> list[str]:
    # Several of the older corpora have stray bytes.
    return path.read_text("utf-8", "replace").split("\n")


def choi(path: Path) -> Iterator[Record]:
    parts = re.split(r"(?m)^={8,}.*", "\n".join(lines_of(path)))
    yield {"subset": path.parent.name, "sections": [section(part.split("\n")) for part in parts]}


def headings(path: Path) -> Iterator[Record]:
    """Markdown, HTML, Word or text. Code and tables are left out."""
    for doc in read_docs(spacy.blank("xx"), path):
        structure, sections = get_structure(doc), [section([])]
        for block, (start, end) in zip(structure.blocks, structure.bounds.tolist(), strict=True):
            text = "".join(t.text_with_ws for t in doc[start:end] if structure.is_content[t.i])
            if block.kind == "heading":
                sections.append(section([], heading_title(text), block.depth))
            elif block.kind in ("paragraph", "list_item"):
                sections[-1]["blocks"] += section([text])["blocks"]
        yield {"group": path.parent.name, "sections": sections}


def jats(path: Path) -> Iterator[Record]:
    def walk(parent: Any, depth: int) -> Iterator[Record]:
        for part in parent.findall("sec"):
            title = "".join(text for t in part.findall("title") for text in t.itertext())
            yield section(("".join(p.itertext()) for p in part.findall("p")), title, depth)
            yield from walk(part, depth + 1)

    yield from ({"sections": list(walk(b, 1))} for b in ElementTree.parse(path).findall("body"))


def medquad(path: Path) -> Iterator[Record]:
    sections = [
        section([pair.findtext("Answer", "")], labels=[question.get("qtype")])
        for pair in ElementTree.parse(path).iter("QAPair")
        for question in pair.findall("Question")
    ]
    yield {"sections": sections}


def multiseg(path: Path) -> Iterator[Record]:
    """A line of GROUP.label is a topic, then DOCUMENT::FIRST-LAST for each of its segments."""
    labels: dict[str, dict[int, str]] = defaultdict(dict)
    for line in lines_of(path):
        for number, first, last in re.findall(r"(\d+)::(\d+)-(\d+)", line):
            topic = f"{path.stem}:{line.split()[0]}"
            labels[number] |= dict.fromkeys(range(int(first), int(last) + 1), topic)
    for number in sorted(labels, key=int):
        text = path.with_suffix(f".{number}")
        sections = runs_of(lines_of(text), labels[number])
        yield {"id": text.name, "group": path.stem, "sections": sections}


def qmsum(path: Path) -> Iterator[Record]:
    meeting = srsly.read_json(path)
    turns = [
        {"speaker": turn["speaker"], "text": re.sub(r"\{\w+\}", "", turn["content"])}
        for turn in meeting["meeting_transcripts"]
    ]
    labels = {
        i: topic["topic"]
        for topic in meeting["topic_list"]
        for first, last in topic["relevant_text_span"]
        for i in range(int(first), int(last) + 1)
    }
    yield {"sections": runs_of(turns, labels)}


def tinyrec(path: Path) -> Iterator[Record]:
    """NAME_anno.json, with NAME.json beside it."""
    recordings = srsly.read_json(path.with_name(path.name.replace("_anno", "")))
    for name, topics in srsly.read_json(path).items():
        said = [entry.get("doc", "") for entry in recordings[name]["entries"]]
        yield {"sections": [section(said[a : b + 1], title) for a, b, title in topics["coarse"]]}


def dialseg(path: Path) -> Iterator[Record]:
    for dialogue in srsly.read_json(path):
        yield {"sections": cut_at(dialogue["utterances"], accumulate(dialogue["segments"]))}


def spokennlp(path: Path) -> Iterator[Record]:
    """A label of 1 marks a segment's last unit."""
    for record in srsly.read_jsonl(path):
        ends = [end for end, label in enumerate(record["labels"], start=1) if label == 1]
        yield {"sections": cut_at(record.get("text") or record["sentences"], ends)}


def vcsum(path: Path) -> Iterator[Record]:
    """A line of short_*.txt is one segment, whose turns are lists of sentences."""
    for _, segments in groupby(srsly.read_jsonl(path), lambda segment: segment["av_num"]):
        yield {"sections": [section(u for t in s["context"] for u in t) for s in segments]}


def opp115(path: Path) -> Iterator[Record]:
    """One of sanitized_policies. A paragraph has the labels that two annotators gave it."""
    with (path.parents[1] / "annotations" / f"{path.stem}.csv").open(encoding="utf-8") as file:
        votes = Counter(key[1:] for key in {(r[2], int(r[4]), r[5]) for r in csv.reader(file)})
    texts = html.unescape(re.sub("<[^>]*>", " ", " ".join(lines_of(path)))).split("|||")
    agreed = sorted(key for key, n in votes.items() if n > 1)
    labels = [[label for at, label in agreed if at == i] for i in range(len(texts))]
    yield {"sections": [section([t], labels=own) for t, own in zip(texts, labels, strict=True)]}


FORMS = choi, headings, jats, medquad, multiseg, qmsum, tinyrec, dialseg, spokennlp, vcsum, opp115


def as_gold(record: Record, nlp: Any) -> Record:
    """With `units` and `masses` for `sections`. A unit is a block, or with `nlp` a sentence."""
    sections = record.pop("sections")
    units = [[block["text"] for block in one["blocks"]] for one in sections]
    if nlp:
        units = [[s.text for doc in nlp.pipe(texts) for s in doc.sents] for texts in units]
    record |= {"units": [unit for own in units for unit in own], "masses": list(map(len, units))}
    if "labels" in sections[0]:
        record["labels"] = [[*one["labels"], "_none"][0] for one in sections]
    return record


def main() -> None:
    forms = {form.__name__: form for form in FORMS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("form", choices=forms)
    parser.add_argument("output", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--gold", action="store_true", help="write bare units, for GOLD_FOLDER")
    parser.add_argument("--lang", default="en")
    args = parser.parse_args()

    nlp = spacy.blank("en") if args.form == "medquad" else None
    if nlp:
        nlp.add_pipe("sentencizer")
    records = []
    for path in args.files:
        for number, record in enumerate(forms[args.form](path)):
            record = {"id": f"{path.stem}-{number}", "lang": args.lang, **record}
            record["sections"] = [one for one in record["sections"] if one["blocks"]]
            if record["sections"]:
                records.append(as_gold(record, nlp) if args.gold else record)
    args.output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_gzip_jsonl(args.output, records)
    print(f"{args.output}: {len(records)} documents")


if __name__ == "__main__":
    main()

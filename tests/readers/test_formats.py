import csv
import gzip
import io
import json
import random
import sys
from pathlib import Path

import catalogue
import pytest

from spacy_segment import read_docs
from spacy_segment.readers import Document, register_format
from spacy_segment.structure import Block


@pytest.mark.parametrize(("name", "module"), [("a.pdf", "pypdfium2"), ("a.html", "turbohtml")])
def test_without_the_extra_the_error_gives_its_command(read, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=f"pip install {module}"):
        read(name, "")


@pytest.mark.parametrize(
    "table",
    [
        'id,text,year\na,"One, ""two""\nthree",1999\n',
        'sep=;\r\nid;text;year\r\n;;\r\na;"One, ""two""\r\nthree";1999\r\n',
        'Notes\n\nID\t Text \tyear\t\na\t"One, ""two""\nthree"\t1999\t\n',
    ],
)
def test_a_row_is_a_record(read, table):
    doc = read("a.csv", table)
    assert doc.text == 'One, "two"\nthree'
    assert doc.user_data == {"id": "a", "fields": {"id": "a", "year": "1999"}}


@pytest.mark.parametrize(
    "texts",
    [
        ['"Best honey ever', "Too sweet.", 'The jar is 6"', "Fine."],
        ['"Best" is a big word', '"Never closed', "Fine."],
    ],
)
def test_stray_quotes_in_tsv_join_no_rows(nlp, write, texts):
    path = write("a.tsv", "id\ttext\n" + "".join(f"{n}\t{t}\n" for n, t in enumerate(texts)))
    assert [doc.text for doc in read_docs(nlp, path)] == texts


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".json"])
def test_random_records_come_out_whole(nlp, write, suffix):
    pieces = ["bees", "蜂", " ", ", ", ";", "|", '"', "\n", "\n\n", "\\", "'", "\u2028", "{"]
    for seed in range(60):
        rng = random.Random(seed)
        texts = ["".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(4)]
        names = rng.sample(["text", "start", "end"], 3)
        records = [
            {"id": n, "text": f"w{t}", "start": 1990, "end": 1995} for n, t in enumerate(texts)
        ]
        if suffix.startswith(".json"):
            lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
            content = json.dumps(records, indent=seed % 2 or None) if suffix == ".json" else lines
        else:
            delimiter = "\t" if suffix == ".tsv" else rng.choice(",;")
            table = csv.DictWriter(file := io.StringIO(), ["id", *names], delimiter=delimiter)
            table.writeheader()
            table.writerows(records)
            content = file.getvalue()
        docs = read_docs(nlp, write(f"a{suffix}", content))
        assert [doc.text for doc in docs] == [record["text"] for record in records], seed


def test_a_bad_row_loses_only_itself(nlp, write):
    path = write(
        "a.csv", b'n,text\n1,"A\nB"\n2,caf\xe9\n3,x,y\n4,' + b"C" * 200_000 + b'\n5,"open\n'
    )
    errors = []
    assert [doc.text[:3] for doc in read_docs(nlp, path, on_error=errors.append)] == ["A\nB", "CCC"]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}:{n}" for n in (4, 5, 7)]
    with pytest.raises(ValueError, match=r"\['n', 'text'\] with --text-field"):
        list(read_docs(nlp, path, text_field="body"))


def test_a_folders_settings_and_results_are_passed_over(nlp, write, tmp_path):
    write("a.csv", "text\nA")
    write("b.json", json.dumps([{"text": "B"}]))
    write("labels.csv", "file,label\na,1")
    write("settings.json", "{}")
    write("out.json", json.dumps({"id": "a", "segments": [{"start_char": 0, "text": "A"}]}))
    write("out.csv", "\ufeffid,segment,level,title,text\na,1,1,A,A")
    write("out.html", '<meta name="generator" content="spacy-segment">')
    write("out_files/frame.txt", "An advertisement")
    write("notes.xlsx", "")
    (tmp_path / "link").symlink_to(tmp_path / "out_files")
    with pytest.warns(UserWarning) as warned:
        assert [doc.text for doc in read_docs(nlp, tmp_path)] == ["A", "B"]
    named = " ".join(Path(str(w.message).split(" was skipped")[0]).name for w in warned)
    assert named == "labels.csv link notes.xlsx out.csv out.html out.json out_files settings.json"


def test_a_user_can_add_a_format(nlp, write, tmp_path, outline, monkeypatch):
    monkeypatch.setattr(catalogue, "REGISTRY", dict(catalogue.REGISTRY))

    @register_format("cards", [".Cards"])
    def read_cards(source):
        text = source.read_text()
        yield Document(text, blocks=[Block("heading", 0, 4, 1), Block("paragraph", 5, len(text))])

    path = write("a.cards.gz", gzip.compress(b"Bees They fly."))
    (doc,) = read_docs(nlp, tmp_path)
    assert doc.user_data["id"] == str(path)
    assert outline(doc) == [("heading1", "Bees"), ("paragraph", "They fly.")]
    with pytest.raises(ValueError, match="cards"):
        read_docs(nlp, path, input_format="card")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,text\na,b\n", "two columns are named"),
        ("a.csv", "id,text\n1\n", "1 cells under 2 names"),
        ("a.csv", "id,text\n1,a\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", b"caf\xe9,text\n1,a\n", "--encoding"),
        ("a.tsv", "start\tend\ttext\n0\tlate\tSo.\n", "line 2 must hold two times"),
        ("a.tsv", b"start\tend\ttext\n0\t9\tCaf\xe9\n", "--encoding"),
        ("a.json", b'[\n{"text": "Caf\xe9"}]', "--encoding"),
        ("a.jsonl", b'[\n{"text": "Caf\xe9"}]', "--encoding"),
        ("a.jsonl", '{"text": "a"}\n7\n', "not a JSON object"),
        ("a.eml", "Content-Type: multipart/mixed\n\nSo.", "lack their boundary"),
    ],
)
def test_a_bad_file_says_what_is_wrong(nlp, write, name, content, message):
    with pytest.raises(ValueError, match=message):
        list(read_docs(nlp, write(name, content)))


def test_joined_tables_repeat_their_header_and_empty_ones_hold_nothing(nlp, write):
    paths = write("a.csv", "id,text\n1,A\nid,text\n2,B\n"), write("b.csv", ""), write("c.jsonl", "")
    assert [doc.text for doc in read_docs(nlp, paths)] == ["A", "B"]


def test_suffixes_must_be_a_list():
    with pytest.raises(ValueError, match="must be a list"):
        register_format("rich", ".rtf")

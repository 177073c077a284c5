import csv
import io
import json
from pathlib import Path

import pytest
import srsly
from typer.testing import CliRunner

from spacy_segment.cli import app

FILLER = "Fees are due every month.\n\nNotices go by post to the address above.\n\n"
CLAUSES = {
    "found.txt": "Governing law. The governing law is that of Peru.",
    "doubtful.txt": "Nothing that either of the two parties does or fails to do in the course of "
    "a year of trading between them, here or abroad, "
    "makes it liable under the law of a governing body.",
    "absent.txt": "Either side may end this contract.",
}
VERDICTS = [Path(name).stem for name in CLAUSES]


@pytest.fixture(autouse=True)
def contracts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, clause in CLAUSES.items():
        Path(name).write_text(FILLER + clause)


def find(*flags, status=0):
    result = CliRunner().invoke(app, ["find", *CLAUSES, "--query", "law=governing law", *flags])
    assert result.exit_code == status, result.output
    return result


def rows(*flags):
    return list(csv.DictReader(io.StringIO(find(*flags).stdout)))


def test_json_gives_each_label_a_verdict_and_its_best_candidate():
    lines = list(map(json.loads, find("--format", "json").stdout.splitlines()))
    assert [line["labels"]["law"]["verdict"] for line in lines] == VERDICTS
    assert lines[0]["matches"] == [lines[0]["labels"]["law"]["best"]]
    assert lines[1]["labels"]["law"]["best"]["text"] == CLAUSES["doubtful.txt"]
    assert lines[2]["matches"] == []
    assert lines[2]["labels"]["law"]["best"]["score"] < 0.25


def test_text_gives_verdicts_and_their_totals():
    lines = find().stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("  law:")] == VERDICTS
    assert lines[-1] == "law: found in 1 of 3 documents, doubtful in 1, absent from 1"


def test_spreadsheets_tell_a_candidate_from_a_match():
    table = rows("--format", "table", "--threshold", "0.8")
    assert [row["law"] for row in table] == [CLAUSES["found.txt"], "", ""]
    assert table[1]["law: candidate"] == CLAUSES["doubtful.txt"]
    assert [row["law: verdict"] for row in rows("--format", "table")] == VERDICTS
    listed = rows("--format", "csv")
    assert [row["verdict"] for row in listed] == VERDICTS
    assert (listed[2]["text"], bool(listed[2]["candidate"])) == ("", True)


@pytest.mark.parametrize(("is_right", "verdict"), [(True, "found"), (False, "absent")])
def test_a_decision_settles_a_doubtful_case(is_right, verdict):
    decision = {"label": "law", "text": CLAUSES["doubtful.txt"], "right": is_right}
    srsly.write_jsonl("decisions.jsonl", [decision | {"id": "doubtful.txt", "start_char": 70}] * 2)
    table = rows("--format", "table", "--examples", "decisions.jsonl")
    assert [row["law: verdict"] for row in table] == ["found", verdict, "absent"]


def test_right_must_be_true_or_false():
    srsly.write_jsonl("decisions.jsonl", [{"label": "law", "text": "Some text.", "right": "nope"}])
    assert "Write true or false" in find("--examples", "decisions.jsonl", status=1).stderr

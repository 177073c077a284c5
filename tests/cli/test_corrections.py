"""Edited outputs come back through --cuts, and teach through calibrate and evaluate."""

import json
from pathlib import Path

import pytest
from commands import BREAD, EXAMPLES, LEAFLETS, STARS, TEXT, records, run

from spacy_segment.features import units

TALK = EXAMPLES / "texts" / "talk.vtt"


def outlines(*arguments):
    found = records("split", *arguments)
    return [[(s["start_char"], s["title"]) for s in record["segments"]] for record in found]


@pytest.mark.parametrize(
    ("path", "format"),
    [
        *[(TALK, format) for format in ("json", "markdown", "chapters", "podcast")],
        (EXAMPLES / "texts" / "manual.md", "markdown"),
        (LEAFLETS, "markdown"),
    ],
)
def test_an_output_gives_its_segments_back(path, format):
    run("split", path, "--segments", 3, "--format", format, "--output", "cuts")
    assert outlines(path, "--cuts", "cuts") == outlines(path, "--segments", 3) != outlines(path)


def test_a_moved_cut_and_a_new_title_reach_every_format():
    Path("cuts.md").write_text(f"## Mine\n{BREAD[0]}\n## Yours\n{' '.join(BREAD[1:] + STARS)}")
    assert outlines("a.txt", "--cuts", "cuts.md") == [[(0, "Mine"), (len(BREAD[0]) + 1, "Yours")]]
    for format in "text", "csv", "markdown", "html":
        assert "Yours" in run("split", "a.txt", "--cuts", "cuts.md", "--format", format).stdout


def test_a_new_title_goes_above_an_own_heading():
    Path("a.md").write_text(f"## Bread\n\n{TEXT}")
    (record,) = records("split", "a.md", "--segments", 1)
    record["segments"][0]["title"] = "Mine"
    Path("cuts.json").write_text(json.dumps(record))
    run("split", "a.md", "--cuts", "cuts.json", "--output", "b.md")
    assert Path("b.md").read_text() == f"## Mine\n\n## Bread\n\n{TEXT}"
    assert outlines("a.md", "--cuts", "b.md") == [[(0, "Mine")]]


def test_a_language_model_titles_only_what_the_cuts_leave_untitled(monkeypatch):
    for module in "cli.pipeline", "describe.generation":
        monkeypatch.setattr(
            f"spacy_segment.{module}.load_model", lambda _: lambda asked: ["Written"] * len(asked)
        )
    (record,) = records("split", "a.txt", "--segments", 2)
    record["segments"][0]["title"], record["segments"][1]["title"] = "Mine", None
    Path("cuts.json").write_text(json.dumps(record))
    (found,) = outlines("a.txt", "--cuts", "cuts.json", "--titles", "mine")
    assert [title for _, title in found] == ["Mine", "Written"]


def test_the_cuts_are_neither_replaced_nor_read_as_a_document():
    Path("gold.jsonl").unlink()
    run("split", "a.txt", "--output", "cuts.md")
    assert outlines(".", "--cuts", "cuts.md") == outlines("a.txt")
    assert (
        "an input" in run("split", "a.txt", "--cuts", "cuts.md", "-o", "cuts.md", status=1).stderr
    )


def test_the_cuts_of_another_text_are_an_error():
    run("split", TALK, "--output", "cuts.json")
    result = run("split", "a.txt", "--cuts", "cuts.json", status=1)
    assert "a.txt: cuts.json: " in result.stderr
    assert result.stdout == ""


def test_one_folder_of_many_kinds_is_gold():
    pytest.importorskip("turbohtml")
    Path("mine").mkdir()
    first, second = " ".join(BREAD), " ".join(STARS)
    Path("mine/a.md").write_text(f"# Bread\n\n{first}\n\n# Stars\n\n{second}\n")
    Path("mine/b.html").write_text(f"<h1>Stars</h1><p>{second}</p><h1>Bread</h1><p>{first}</p>")
    Path("mine/talk.vtt").write_bytes(TALK.read_bytes())
    n_segments = len(outlines(TALK)[0])
    run(
        "split",
        TALK,
        "--segments",
        n_segments,
        "--format",
        "chapters",
        "--output",
        "mine/talk.chapters.txt",
    )
    run("split", "a.txt", "--output", "mine/edited.json")
    assert run("evaluate", "mine").stdout.startswith("4 documents ")
    assert records("evaluate", "mine")[0]["ap_segmenter"]["f"] == 1
    report = run("calibrate", "mine", "--save", "model").stdout
    assert report.startswith("4 documents ")
    assert "keeps the default" in report


def test_calibrate_names_a_document_over_the_limit_and_learns_from_the_rest(monkeypatch):
    monkeypatch.setattr(units, "MAX_UNITS", 20)
    Path("long.jsonl").write_text(json.dumps({"units": BREAD * 4, "masses": [12, 12]}))
    result = run("calibrate", "long.jsonl", "gold.jsonl", "--save", "model", status=1)
    assert "long.jsonl:1: The document has 24 units" in result.stderr
    assert "none to hold out" in result.stdout

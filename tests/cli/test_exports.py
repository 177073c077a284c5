"""Each output, read back by the programs that it is for."""

import gzip
import json
import warnings
from pathlib import Path

import pytest
import spacy
from commands import BREAD, EXAMPLES, LEAFLETS, STARS, TEXT, records, run
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_segment import segment_rows, topic_rows

TALK = EXAMPLES / "texts" / "talk.vtt"


def load_docs(path):
    return list(DocBin(store_user_data=True).from_disk(path).get_docs(spacy.blank("en").vocab))


def test_csv_has_the_fields_of_json():
    pandas = pytest.importorskip("pandas")
    Path("crème.txt").write_text(TEXT, encoding="utf-8")
    run("split", "crème.txt", TALK, "--output", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    found = records("split", "crème.txt", TALK)
    segments = pandas.DataFrame([{"id": r["id"]} | s for r in found for s in r["segments"]])
    columns = ["id", "title", "start_char", "end_char", "start_time", "exemplar", "text"]
    assert pandas.read_csv("out.csv")[columns].equals(segments[columns])


def test_the_functions_give_the_rows_of_the_files():
    pandas = pytest.importorskip("pandas")
    run("align", LEAFLETS, "--topics", 6, "--save", "model", "--output", "docs.spacy")
    docs, topics = load_docs("docs.spacy"), spacy.load("model").get_pipe("wmi_segmenter").topics
    for format, rows in ("csv", segment_rows(docs)), ("table", topic_rows(docs, topics)):
        run("align", LEAFLETS, "--model", "model", "--format", format, "--output", "out.csv")
        written = Path("out.csv").read_text(encoding="utf-8-sig")
        if format == "table":
            assert written == pandas.DataFrame(rows).to_csv(index=False, lineterminator="\n")
        assert list(pandas.read_csv("out.csv")["id"]) == [row["id"] for row in rows]
    for doc, row in zip(docs, topic_rows(docs), strict=True):
        assert {int(name) for name in row if name != "id" and row[name]} == {
            *doc._.alignment_ids
        } - {None}
    with pytest.raises(ValueError, match="Run a segmenter"):
        segment_rows(["text"])


def test_docbin_keeps_titles_and_times():
    run("split", TALK, "--output", "talk.spacy")
    (doc,), (record,) = load_docs("talk.spacy"), records("split", TALK)
    assert [(s._.title, s._.start_time) for s in doc._.segments] == [
        (s["title"], s["start_time"]) for s in record["segments"]
    ]


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.txt", "o.spacy"])
def test_gz_compresses(name):
    run("split", "a.txt", "--output", name)
    run("split", "a.txt", "--output", f"{name}.gz")
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


def test_an_unknown_suffix_is_said_to_get_text():
    assert "o.xlsx gets plain text" in run("split", "a.txt", "--output", "o.xlsx").stderr
    assert "gets plain" not in run("split", "a.txt", "--output", "o.log", "-f", "text").stderr


def test_a_caption_stays_text_in_markdown():
    Path("a.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:05.000\nType &lt;img src=x&gt; *now*.\n")
    assert "\nType &lt;img src=x> \\*now\\*.\n" in run("split", "a.vtt", "-f", "markdown").stdout


def test_an_unnamed_speaker_gets_a_paragraph_and_no_name():
    cues = "00:00.000 --> 00:05.000\n>> Thanks.\n\n00:05.000 --> 00:09.000\n>> # Not at all.\n"
    Path("a.vtt").write_text(f"WEBVTT\n\n{cues}")
    written = run("split", "a.vtt", "--segments", 1, "-f", "markdown").stdout
    assert written.endswith("\n\nThanks.\n\n\\# Not at all.\n")


def test_a_page_of_html_keeps_its_headings_once():
    pytest.importorskip("turbohtml")
    first, second = " ".join(BREAD), " ".join(STARS)
    Path("a.html").write_text(f"<h2>Bread</h2><p>{first}</p><h2>Stars</h2><p>{second}</p>")
    written = run("split", "a.html", "--segments", 2, "--format", "markdown").stdout
    assert written == f"## Bread\n\n{first}\n\n## Stars\n\n{second}\n"
    (record,) = records("split", "a.html", "--segments", 2)
    assert [(s["title"], s["headings"]) for s in record["segments"]] == [
        ("Bread", ["Bread"]),
        ("Stars", ["Stars"]),
    ]


def test_summarize_keeps_within_its_budget():
    (whole,), (split,) = records("summarize", TALK), records("split", TALK)
    assert [(s["title"], s["start_time"], s["summary"]) for s in whole["segments"]] == [
        (s["title"], s["start_time"], " ".join(s["exemplar"].split())) for s in split["segments"]
    ]
    (short,) = records("summarize", TALK, "--max-sentences", 2)
    assert len(short["segments"]) == 2
    (short,) = records("summarize", TALK, "--max-tokens", 30)
    assert 0 < sum(len(spacy.blank("en")(s["summary"])) for s in short["segments"]) <= 30
    title = whole["segments"][0]["title"]
    assert run("summarize", TALK).stdout.startswith(f"{title} (0:0")
    assert run("summarize", TALK, "-f", "markdown").stdout.startswith(f"## {title} (0:0")


@Language.component("complain_of_stars")
def complain_of_stars(doc):
    if "stars" in doc.text:
        warnings.warn("It has stars.", stacklevel=1)
    return doc


@pytest.mark.parametrize("command", ["split", "align"])
def test_a_warning_names_its_document_once(command):
    Path("a.cfg").write_text('[components]\n[components.c]\nfactory = "complain_of_stars"')
    Path("b.jsonl").write_text((json.dumps({"text": " ".join(BREAD)}) + "\n") * 3)
    Path("c.txt").write_text(TEXT)
    errors = run(command, "b.jsonl", "a.txt", "c.txt", "--config", "a.cfg").stderr.splitlines()
    assert [line for line in errors if "stars" in line] == [
        "Warning: a.txt: It has stars.",
        "Warning: c.txt: It has stars.",
    ]


def test_an_exemplar_has_no_time_stamps():
    lines = (f"[00:{i:02}.000 --> 00:{i + 1:02}.000]  {line}\n" for i, line in enumerate(BREAD))
    Path("talk.txt").write_text("".join(lines))
    (record,) = records("split", "talk.txt", "--segments", 1)
    assert record["segments"][0]["exemplar"] in BREAD

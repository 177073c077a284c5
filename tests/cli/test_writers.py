"""What each format makes of segments that the test gives it through --cuts."""

import csv
import io
import json
import re
from html import escape
from pathlib import Path

import pytest
import spacy
from commands import LEAFLETS, TEXT, ids, records, run, texts
from markdown_it import MarkdownIt
from spacy.tokens import DocBin

from spacy_segment.structure import Block, set_structure

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FIRST = {"": "Title"}


def save(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return name


def write(format, path, titles=FIRST, inner=None):
    """`titles` maps the opening of each segment to its title, and `inner` those of the parts."""
    text = "".join(texts(path))

    def segments(titles, end):
        starts = [text.index(opening) for opening in titles]
        return [
            {"start_char": a, "end_char": b, "text": text[a:b], "title": title}
            for a, b, title in zip(starts, [*starts[1:], end], titles.values(), strict=True)
        ]

    outer = segments(titles, len(text))
    if inner:
        outer[0]["subsegments"] = segments(inner, outer[0]["end_char"])
    return run("split", path, "--cuts", save("cuts.json", {"segments": outer}), "-f", format)


def markdown(name, content, *titles):
    return write("markdown", save(name, content), *titles).stdout


def structured(text, *blocks):
    """A file with these blocks, each given by its kind, its text, and any depth and name."""
    doc = spacy.blank("en")(text)
    doc.user_data["input_format"] = "pdf"
    set_structure(
        doc, [Block(k, text.index(t), text.index(t) + len(t), *rest) for k, t, *rest in blocks]
    )
    DocBin(store_user_data=True, docs=[doc]).to_disk("a.spacy")
    return "a.spacy"


def recording(times):
    """A file with a sentence from each time to the next, and a segment for each."""
    words = ["Tea", "Milk", "Rope", "Salt", "Eggs"][: len(times) - 1]
    cues = [
        {"start": start, "end": end, "text": f"{word} is here."}
        for word, start, end in zip(words, times, times[1:], strict=False)
    ]
    return save("talk.json", cues), dict(zip(words, words, strict=True))


def test_text_numbers_the_levels_and_gives_their_places():
    path = save("b.txt", "Tea is hot. Milk is not.\n\n\n Rope is long.")
    outline = write("text", path, {"Tea": "A", "Rope": "B"}, {"Tea": "C", "Milk": "D"}).stdout
    assert [line for line in outline.splitlines() if "[" in line] == [
        "  1  A  [line 1]",
        "   1.1  C  [line 1]",
        "   1.2  D  [line 1, column 13]",
        "  2  B  [line 4]",
    ]
    assert "[line 4]\n     Rope is long.\n     (Rope" in outline


def test_a_place_is_a_time_a_page_or_a_share_where_lines_are_not_the_files():
    assert "Milk  [1:05]" in write("text", *recording([0, 65, 70])).stdout
    text, titles = "Tea is hot.\n\n\fRope is long.", {"Tea": "A", "Rope": "B"}
    assert "B  [page 2]" in write("text", save("b.txt", text), titles).stdout
    assert "B  [50%]" in write("text", structured(text.replace("\f", "")), titles).stdout


def test_csv_has_a_row_for_each_level():
    path = save("b.md", "# Food\n\n## Tea\n\nTea is hot. Milk is not. Rope is long.")
    table = write("csv", path, {"#": "A", "Rope": "B"}, {"#": "C", "Milk": "D"}).stdout
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [row["title"] + row["segment"] + row["level"] for row in rows] == [
        *("A11", "C12", "D12", "B21")
    ]
    assert (rows[3]["headings"], rows[3]["text"]) == ("Food > Tea", "Rope is long.")


def test_json_segments_add_up_to_the_text_and_no_field_is_lost():
    fields = {"id": "a", "text": "Tea is hot. Rope is long.\u2028 ", "segments": 2, "x": 3}
    (line,) = write("json", save("b.jsonl", fields), {"Tea": "A", "Rope": "B"}).stdout.splitlines()
    record = json.loads(line)
    segments = record.pop("segments")
    assert record == {"id": "a", "input_segments": 2, "x": 3, "lang": "en", "left_out": []}
    assert [(s["start_char"], s["end_char"], s["title"], s["text"]) for s in segments] == [
        (0, 12, "A", "Tea is hot. "),
        (12, 27, "B", "Rope is long.\u2028 "),
    ]


def test_json_has_pages_and_strengths():
    (record,) = records("split", save("b.txt", TEXT.replace(" Good", "\n\fGood")))
    first, second = record["segments"]
    assert [(s["page"], s["end_page"]) for s in (first, second)] == [(1, 2), (2, 2)]
    assert 0.5 < second["boundary_strength"] < first["boundary_strength"] == 1


def test_json_lists_what_the_reader_left_out():
    pytest.importorskip("turbohtml")
    (record,) = records("split", save("b.html", f"<nav><a href=a>Home</a></nav><p>{TEXT}</p>"))
    assert [(item["text"], item["count"]) for item in record["left_out"]] == [("Home", 1)]


def test_the_outline_and_the_table_of_aligned_documents_agree_with_json():
    twice = save("b.txt", Path(LEAFLETS, "amblerol.txt").read_text("utf-8") * 2)
    found = records(
        "align", twice, LEAFLETS, "--topics", 6, "--max-sentences", 5, "--save", "model"
    )
    command, topics = ("align", twice, LEAFLETS, "--model", "model"), ids(found)
    outline = run(*command).stdout
    shares = [f"{sum(topic in row for row in topics) / 13:.0%}" for topic in range(6)]
    assert re.findall(r"\[in (\S+) of the documents]", outline) == shares
    shown = [str(topic) for row in topics for topic in row if topic is not None]
    assert re.findall(r", topic (\d)]", outline) == shown
    _, row, *_ = csv.reader(io.StringIO(run(*command, "-f", "table").stdout))
    own = found[0]["segments"]
    passages = [[s["text"].strip() for s in own if s["alignment_id"] == t] for t in range(6)]
    assert row == ["b.txt", *map("\n\n".join, passages)]
    assert max(map(len, passages)) > 1


def test_summaries_name_their_documents_and_keep_a_long_sentence_whole():
    sentence = f"The bread is {'very, ' * 60}good."
    summary = run("summarize", save("b.txt", sentence), "a.txt").stdout
    assert summary.startswith("b.txt\n\n")
    assert f"{sentence} a.txt" in " ".join(summary.split())


@pytest.mark.parametrize(
    ("text", "titles", "expected"),
    [
        ("Tea. Salt *b*.", {"Tea": "A", "Salt": "B"}, "## A\n\nTea.\n\n## B\n\nSalt *b*.\n"),
        ("Tea.\n\n  Rope.\n", {"Tea": "A", "Rope": "B"}, "## A\n\nTea.\n\n## B\n\n  Rope.\n"),
        ("# A\nx\n\nRope\n---\ny", {"#": "A", "Rope": "Rope"}, "# A\nx\n\nRope\n---\ny\n"),
        ("### A\nx\n\nTea.", {"#": "A", "Tea": "B"}, "### A\nx\n\n#### B\n\nTea.\n"),
        ("### A\nx", {"#": "B"}, "### B\n\n### A\nx\n"),
        ("# A\n## B\nx\n## C\ny", {"#": "A"}, "# A\n## B\nx\n\n<!-- not a cut -->\n## C\ny\n"),
        ("x\n```\n### a\n```\nTea", {"x": "A"}, "## A\n\nx\n```\n### a\n```\nTea\n"),
        ("---\na: b\n---\nTea.", {"---": "A"}, "---\na: b\n---\n\n## A\n\nTea.\n"),
    ],
    ids=["paragraph", "indent", "own", "below", "renamed", "not a cut", "code", "front matter"],
)
def test_markdown_stays_as_it_was_typed(text, titles, expected):
    assert markdown("b.md", text, titles) == expected


@pytest.mark.parametrize("name", ["b.md", "b.jsonl"])
def test_each_part_of_a_table_has_its_header(name):
    head = "| tea | b |\n| --- | --- |\n"
    text = head + "".join(f"| row {i} | some more words |\n" for i in range(80))
    path = save(name, text if name == "b.md" else {"text": text})
    written = run("split", path, "--max-tokens", 300, "-f", "markdown").stdout
    assert written.count(f"\n\n{head}| row ") == written.count("## ") > 1
    assert written.count("| row ") == 80


def test_empty_cells_keep_their_columns():
    text = "| Fare |\n| 3 |"
    written = write("markdown", structured(text, ("table", text))).stdout
    assert written.endswith("|  | Fare |  |\n| --- | --- | --- |\n|  | 3 |  |\n")


def test_a_sentence_is_shown_without_what_interrupts_it():
    text = "See the apples in the or-\nchard Page 7 at http://a.b today."
    blocks = ("furniture", "Page 7", 0, "page"), ("furniture", "http://a.b", 0, "link")
    (record,) = records("summarize", structured(text, ("paragraph", text), *blocks))
    assert record["segments"][0]["summary"] == "See the apples in the orchard at http://a.b today."


def test_a_sentence_is_shown_without_the_link_definitions_below_it():
    (record,) = records("summarize", save("b.md", "# Bees\n\nSee [the hive][h].\n\n[h]: a.html\n"))
    assert record["segments"][0]["summary"] == "See [the hive][h]."


def test_markdown_nests_and_names_each_of_several_documents():
    assert markdown("b.txt", "Tea. Milk.", FIRST, {"Tea": "A", "Milk": "B"}) == (
        "## Title\n\n### A\n\nTea.\n\n<!-- not a cut -->\n### B\n\nMilk.\n"
    )
    written = run("split", save("_b_", "Tea."), "a.txt", "-f", "markdown").stdout
    assert written.startswith("# \\_b\\_\n\n## Tea\n\nTea.\n\n# a.txt\n\n## ")


def test_markdown_gives_times_and_a_paragraph_to_each_speaker():
    cues = "01:01.000 --> 01:05.000\n<v Ann>Tea?\n\n01:05.000 --> 01:09.000\n<v Bo>Yes &lt;b>.\n"
    assert markdown("b.vtt", f"WEBVTT\n\n{cues}") == (
        "## Title (1:01)\n\n**Ann:** Tea?\n\n**Bo:** Yes &lt;b>.\n"
    )


def test_markdown_is_rebuilt_from_the_structure_without_furniture():
    blocks = [
        ("heading", "Tea", 1),
        ("paragraph", "It is\nPage 7\nbrew-\ned."),
        ("furniture", "Page 7", 0, "page"),
        *[("list_item", "hot", 1), ("list_item", "2. very", 3)],
        ("code", "a = ```\n  <b>"),
        ("table", "Sort | Price\ngreen | *1* | x"),
    ]
    text = "\n\n".join(block[1] for block in blocks if block[0] != "furniture")
    assert write("markdown", structured(text, *blocks), {"": "Tea"}).stdout.split("\n\n") == [
        "# Tea",
        "It is\nbrewed.",
        *["- hot", "    2. very"],
        "````\na = ```\n  <b>\n````",
        "| Sort | Price |  |\n| --- | --- | --- |\n| green | \\*1\\* | x |\n",
    ]


@pytest.mark.parametrize(
    "text",
    [
        *["<img src=x onerror=y>", ">> Thanks", "# one", "- two", "+ x", "1. x", "1986) x", "2."],
        *[
            "$x$",
            "a\n===",
            "a\n---",
            "*a* _b_ __c__ snake_case",
            "`a`",
            "```",
            "~~a~~",
            "~~~",
            "a\\*",
        ],
        *["[a](b) ![c](d)", "[a]: b", "&lt; &#60; R&D", "a | b\n:-- | --", "<http://a.b>", "C #"],
    ],
)
def test_text_that_was_not_markdown_is_shown_as_it_is(text):
    path = structured(f"Tea.\n\n{text}", ("paragraph", "Tea."), ("paragraph", f"\n\n{text}"))
    title = text.replace("\n", " ")
    page = MARKDOWN.render(write("markdown", path, {"": title}).stdout)
    assert page == f"<h2>{escape(title)}</h2>\n<p>Tea.</p>\n<p>{escape(text)}</p>\n"


def test_markdown_keeps_words_in_brackets():
    words = "Hold (SHIFT TAB) [the left one] for the show (a musical) [Music]"
    written = markdown("b.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{words}\n")
    assert words in MARKDOWN.render(written)


@pytest.mark.parametrize(
    "line", ["{}:30 Tea is served.", "{}:07:31 Ann: Tea?", "3:{} And so it was."]
)
def test_markdown_keeps_clock_times_and_verse_numbers(line):
    lines = [line.format(number) for number in range(10, 15)]
    page = MARKDOWN.render(markdown("b.txt", "\n\n".join(lines)))
    assert all(f"<p>{line}</p>" in page for line in lines)


def test_markdown_leaves_out_the_stamps_of_a_recording():
    written = markdown("b.txt", "Ann  0:00\nTea?\n\nBo  0:05\nYes.\n\nAnn  0:09\nGood.")
    assert "\n\n**Bo:** Yes.\n\n" in written


def test_only_a_markdown_file_has_live_markup():
    text = "# Fault\n\nI typed *this*, <img src=x onerror=y> and ![a](b).\n\n```\n<b>\n```\n"
    page = MARKDOWN.render(markdown("b.jsonl", {"text": text}))
    assert "I typed *this*, &lt;img src=x onerror=y&gt; and ![a](b)." in page
    assert "<code>&lt;b&gt;\n</code>" in page
    assert "<img src=x" in markdown("b.md", text)
    assert "I typed \\*this\\*" in run("summarize", "b.jsonl", "-f", "markdown").stdout
    assert "I typed *this*" in run("summarize", "b.md", "-f", "markdown").stdout


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([4.5, 65.9, 70, 3725, 4000, 4003], "0:00 Tea\n1:10 Rope\n1:02:05 Salt\n"),
        ([0, 7, 39, 45], "0:00 Tea\n0:10 Milk\n0:35 Rope\n"),
        ([0, 3, 11, 39, 45], "0:00 Milk\n0:11 Rope\n0:35 Salt\n"),
    ],
    ids=["short ones join", "a short video keeps three", "the longest three"],
)
def test_chapters_start_at_zero_and_last_ten_seconds(times, expected):
    result = write("chapters", *recording(times))
    assert (result.stdout, result.stderr) == (expected, "")


def test_too_few_chapters_get_a_warning_and_no_angle_brackets():
    result = write("chapters", recording([1, 2])[0], {"": "<Tea>"})
    assert result.stdout == "0:00 Tea\n"
    assert "--segments" in result.stderr


def test_podcast_chapters_cover_the_recording():
    assert json.loads(write("podcast", *recording([4.5, 65.9, 70])).stdout) == {
        "version": "1.2.0",
        "chapters": [
            {"startTime": 0, "endTime": 65.9, "title": "Tea"},
            {"startTime": 65.9, "endTime": 70, "title": "Milk"},
        ],
    }


def test_chapters_inside_one_cue_ascend():
    cues = [(0, 400, "Tea is hot. Ale is warm."), (400, 404, "Milk is cold. Salt is dry.")]
    path = save("long.json", [{"start": a, "end": b, "text": text} for a, b, text in cues])
    found = run("split", path, recording([0, 9])[0], "--segments", 4, "-f", "podcast").stdout
    record = json.loads(found.splitlines()[0])
    times = [(chapter["startTime"], chapter["endTime"]) for chapter in record["chapters"]]
    assert (record["id"], times) == ("long.json", [(0, 200), (200, 400), (400, 404)])


@pytest.mark.parametrize(
    "command",
    [
        *[("split", "-f", format) for format in ("text", "json", "csv", "markdown")],
        *[("summarize", "-f", format) for format in ("text", "json", "markdown")],
        *[("compare", "-f", format) for format in ("text", "json", "csv", "markdown")],
        ("align", "--topics", 2),
    ],
    ids=str,
)
def test_control_characters_reach_no_output(command):
    record = {"id": "a\nb\x07c", "text": "The te\x1ba\x9bs are hot. The ro\x08pes are long."}
    written = run(*command, save("b.jsonl", record), "a.txt").stdout
    assert "long" in written or "hot" in written
    assert written.replace("\n", "").isprintable()


def test_cells_that_start_like_formulas_stay_text():
    cells = ["=1+1", "+1", "- a", "@a", " \n=1", "\tx", "a=1", 'a,"b"\nc']
    path = save("b.jsonl", "\n".join(json.dumps({"id": -1, "text": cell}) for cell in cells))
    rows = list(csv.DictReader(io.StringIO(run("split", path, "-f", "csv").stdout)))
    assert [row["text"] for row in rows] == [*("'" + cell for cell in cells[:6]), *cells[6:]]
    assert {row["id"] for row in rows} == {"-1"}


@pytest.mark.parametrize(
    ("name", "cell"),
    [("a" * 32_767, "a" * 32_767), ("a" + "🍞" * 20_000, "a" + "🍞" * 16_382 + "…")],
    ids=["whole", "cut"],
)
def test_a_cell_is_no_longer_than_excel_holds(name, cell):
    result = run("split", save("b.jsonl", {"id": name, "text": "Tea."}), "-f", "csv")
    assert result.stdout.splitlines()[1].partition(",")[0] == cell
    assert ("--format json" in result.stderr) == (name != cell)

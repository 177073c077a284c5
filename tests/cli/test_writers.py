import csv
import io
import json
from html import escape
from types import SimpleNamespace

import pytest
import spacy
from markdown_it import MarkdownIt

from spacy_segment import read_docs, set_segments
from spacy_segment.annotations import Level, level_key, write_levels
from spacy_segment.describe.attributes import get_own_heading
from spacy_segment.output import markup
from spacy_segment.output.chapters import to_chapters, to_podcast
from spacy_segment.output.markdown import to_markdown
from spacy_segment.output.outline import to_text, topics_to_text
from spacy_segment.output.prose import sentence_text
from spacy_segment.output.records import to_json
from spacy_segment.output.spreadsheet import MAX_CELL_LENGTH, to_csv
from spacy_segment.structure import Block, set_structure
from spacy_segment.timing import Cue, set_cues

KEY = "segments"
NLP = spacy.blank("en")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def segmented(text, *levels, times=None, blocks=None, **user_data):
    """Segments that begin at the given strings, whose first token is title and exemplar.

    A block is its kind, its text, and any depth and name.
    """
    doc = NLP(text)
    doc.user_data.update({"id": "a_b", "fields": {}} | user_data)
    token_at = {token.idx: token.i for token in doc}
    written = []
    for openings in levels:
        starts = [token_at[text.index(opening)] for opening in openings]
        firsts, n = [(i, i + 1) for i in starts], len(starts)
        written.append(Level([*starts, len(doc)], firsts, firsts, [1.0] * n, [None] * n, [""] * n))
    write_levels(doc, KEY, written)
    if times:
        spans = zip(doc.spans[KEY], times, times[1:], strict=False)
        set_cues(doc, [Cue(span.start_char, span.end_char, a, b) for span, a, b in spans])
    if blocks:
        set_structure(
            doc,
            [Block(k, text.index(t), text.index(t) + len(t), *rest) for k, t, *rest in blocks],
        )
    for depth in range(1, len(levels) + 1):
        for segment in doc.spans[level_key(KEY, depth)]:
            segment._.title = get_own_heading(segment) or segment[0].text.capitalize()
    return doc


def test_text_numbers_the_levels():
    doc = segmented("Tea. Milk.\n\n\n Rope.", ["Tea", "Rope"], ["Tea", "Milk", "Rope"])
    assert [line for line in to_text(doc, KEY).splitlines() if "[" in line] == [
        "  1  Tea  [line 1]",
        "   1.1  Tea  [line 1]",
        "   1.2  Milk  [line 1, column 6]",
        "  2  Rope  [line 4]",
    ]


def test_json_segments_add_up_to_the_text_and_no_field_is_lost():
    text = "Tea. Rope.\u2028 "
    doc = segmented(text, ["Tea", "Rope"], fields={"id": 1, "segments": 2, "x": 3})
    (line,) = to_json(doc, KEY).splitlines()
    record = json.loads(line)
    segments = record.pop("segments")
    assert record == {
        "id": "a_b",
        "input_id": 1,
        "input_segments": 2,
        "x": 3,
        "lang": "en",
        "left_out": [],
    }
    assert [(s["start_char"], s["end_char"], s["title"], s["text"]) for s in segments] == [
        (0, 5, "Tea", "Tea. "),
        (5, 12, "Rope", "Rope.\u2028 "),
    ]


@pytest.mark.parametrize(
    ("text", "openings", "expected"),
    [
        ("tea. salt *b*.", ["tea", "salt"], "## Tea\n\ntea.\n\n## Salt\n\nsalt *b*.\n"),
        ("tea:\n  Rope\n", ["tea", "Rope"], "## Tea\n\ntea:\n\n## Rope\n\n  Rope\n"),
        ("# Tea\nx\n\nRope\n---\ny", ["#", "Rope"], "# Tea\nx\n\nRope\n---\ny\n"),
        ("### A\nx\n\ntea", ["#", "tea"], "### A\nx\n\n#### Tea\n\ntea\n"),
        ("# A\n## B\nx\n## C\ny", ["#"], "# A\n## B\nx\n\n<!-- not a cut -->\n## C\ny\n"),
        ("tea\n```\n### a\n```\nx", ["tea", "x"], "## Tea\n\ntea\n```\n### a\n```\n\n## X\n\nx\n"),
    ],
    ids=["inside a paragraph", "indent", "own headings", "below", "not a cut", "comment"],
)
def test_markdown_stays_as_it_was_typed(text, openings, expected):
    assert to_markdown(segmented(text, openings, input_format="markdown"), KEY) == expected


@pytest.mark.parametrize(("format", "rule"), [("markdown", "| --- | --- |\n"), (None, "")])
def test_each_part_of_a_table_has_its_header(format, rule):
    text = f"| tea | b |\n{rule}| c | d |\n| rope | f |"
    source = {"input_format": format} if format else {}
    doc = segmented(text, ["| tea", "| rope"], blocks=[("table", text)], **source)
    assert to_markdown(doc, KEY).endswith("\n\n| tea | b |\n| --- | --- |\n| rope | f |\n")


def test_empty_cells_keep_their_columns():
    text = "| Fare |\n| 3 |"
    doc = segmented(text, ["|"], blocks=[("table", text)], input_format="html")
    assert to_markdown(doc, KEY).endswith("|  | Fare |  |\n| --- | --- | --- |\n|  | 3 |  |\n")


def test_a_sentence_is_shown_without_what_interrupts_it():
    blocks = [("furniture", "Page 7", 0, "page"), ("furniture", "http://a.b", 0, "link")]
    doc = segmented("See the or-\nchard\nPage 7\nat http://a.b", ["See"], blocks=blocks)
    assert sentence_text(doc[:]) == "See the orchard at http://a.b"


def test_a_sentence_is_shown_without_the_link_definitions_below_it():
    doc = NLP("# Bees\n\nSee [the hive][h].\n\n[h]: http://a.b\n")
    assert sentence_text(doc[3:]) == "See [the hive][h]."


def test_front_matter_stays_first():
    doc = segmented("---\na: b\n---\nTea.", ["---"], input_format="markdown")
    assert to_markdown(doc, KEY).startswith("---\na: b\n---\n\n## ")


def test_markdown_nests_and_names_the_document():
    doc = segmented("Tea. Milk.", ["Tea"], ["Tea", "Milk"], id="_a_")
    assert to_markdown(doc, KEY, titled=True) == (
        "# \\_a\\_\n\n## Tea\n\n### Tea\n\nTea.\n\n<!-- not a cut -->\n### Milk\n\nMilk.\n"
    )


def test_markdown_gives_times_and_a_paragraph_to_each_speaker():
    blocks = [
        *[("turn", "Tea ?", 0, "Ann"), ("turn", "Bo: [Music] Yes <b>.", 0, "Bo")],
        *[("furniture", "Bo:", 0, "label"), ("furniture", "[Music]", 0, "sound")],
    ]
    text = "Tea ?\nBo: [Music] Yes <b>."
    doc = segmented(text, ["Tea"], times=[61, 70], blocks=blocks, input_format="srt")
    assert (
        to_markdown(doc, KEY)
        == "## Tea (1:01)\n\n**Ann:** Tea ?\n\n**Bo:** \\[Music] Yes &lt;b>.\n"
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
    doc = segmented(text, ["Tea"], blocks=blocks, input_format="pdf")
    assert to_markdown(doc, KEY).split("\n\n") == [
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
        *["a\n===", "a\n---", "*a* _b_ __c__ snake_case", "`a`", "```", "~~a~~", "~~~", "a\\*"],
        *["[a](b) ![c](d)", "[a]: b", "&lt; &#60; R&D", "a | b\n:-- | --", "<http://a.b>", "C #"],
    ],
)
def test_text_that_was_not_markdown_is_shown_as_it_is(text):
    assert MARKDOWN.render(markup.paragraph(text)) == f"<p>{escape(text)}</p>\n"
    line = escape(text.replace("\n", " "))
    assert MARKDOWN.render(markup.heading(text, 2)) == f"<h2>{line}</h2>\n"


def as_markdown(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    (doc,) = read_docs(NLP, tmp_path / name)
    set_segments(doc, [0], ["Title"])
    return MARKDOWN.render(to_markdown(doc, KEY))


def test_markdown_keeps_words_in_brackets(tmp_path):
    words = "Hold (SHIFT TAB) [the left one] for the show (a musical) [Music]"
    assert words in as_markdown(tmp_path, "a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{words}\n")


@pytest.mark.parametrize(
    "line", ["{}:30 Tea is served.", "{}:07:31 Ann: Tea?", "3:{} And so it was."]
)
def test_markdown_keeps_clock_times_and_verse_numbers(tmp_path, line):
    lines = [line.format(number) for number in range(10, 15)]
    page = as_markdown(tmp_path, "a.txt", "\n\n".join(lines))
    assert all(f"<p>{line}</p>" in page for line in lines)


def test_markdown_leaves_out_the_stamps_of_a_recording(tmp_path):
    page = as_markdown(tmp_path, "a.txt", "Ann  0:00\nTea?\n\nBo  0:05\nYes.\n\nAnn  0:09\nGood.")
    assert "<p><strong>Bo:</strong> Yes.</p>" in page


def test_only_a_markdown_file_has_live_markup(tmp_path):
    text = "# Fault\n\nI typed <img src=x onerror=y> and ![a](b).\n\n```\n<b>\n```\n"
    page = as_markdown(tmp_path, "a.jsonl", json.dumps({"text": text}))
    assert "I typed &lt;img src=x onerror=y&gt; and ![a](b)." in page
    assert "<code>&lt;b&gt;\n</code>" in page
    assert "<img src=x" in as_markdown(tmp_path, "a.md", text)


def test_chapters_inside_one_cue_ascend():
    doc = segmented("tea eggs milk salt", ["tea", "eggs", "milk", "salt"])
    set_cues(doc, [Cue(0, 8, 0, 400), Cue(9, 18, 400, 404)])
    record = json.loads(to_podcast(doc, KEY, titled=True))
    times = [(chapter["startTime"], chapter["endTime"]) for chapter in record.pop("chapters")]
    assert times == [(0, 200), (200, 400), (400, 404)]
    assert record == {"version": "1.2.0", "id": "a_b"}


def test_chapters_start_at_zero_and_last_ten_seconds():
    words = ["tea", "milk", "rope", "salt", "end"]
    doc = segmented(" ".join(words), words, times=[4.5, 65.9, 70, 3725, 4000, 4003])
    assert to_chapters(doc, KEY) == "0:00 Tea\n1:10 Rope\n1:02:05 Salt\n"


def test_a_short_video_keeps_three_chapters():
    words = ["tea", "milk", "rope"]
    doc = segmented(" ".join(words), words, times=[0, 7, 39, 45])
    assert to_chapters(doc, KEY) == "0:00 Tea\n0:10 Milk\n0:35 Rope\n"


def test_podcast_chapters_cover_the_recording():
    doc = segmented("tea milk", ["tea", "milk"], times=[4.5, 65.9, 70])
    assert json.loads(to_podcast(doc, KEY)) == {
        "version": "1.2.0",
        "chapters": [
            {"startTime": 0, "endTime": 65.9, "title": "Tea"},
            {"startTime": 65.9, "endTime": 70, "title": "Milk"},
        ],
    }


def test_too_few_chapters_and_no_times():
    with pytest.warns(UserWarning, match="--segments"):
        assert to_chapters(segmented("tea", ["tea"], times=[1, 2]), KEY) == "0:00 Tea\n"
    with pytest.raises(ValueError, match="captions"):
        to_chapters(segmented("tea", ["tea"]), KEY)


def test_control_characters_reach_no_text_output():
    doc = segmented("te\x1ba\x9bs", ["te"], times=[0, 60], id="a\nb\x07c")
    topic = SimpleNamespace(id=0, name="a\x1bb", keywords=["c\x08d"], share=1, exemplar="e\x07f")
    topic.title = topic.name
    with pytest.warns(UserWarning, match="--segments"):
        chapters = to_chapters(doc, KEY, titled=True)
    for output in to_text(doc, KEY), chapters, to_markdown(doc, KEY, titled=True):
        assert "a b c" in output
        assert output.replace("\n", "").isprintable()
    assert to_json(doc, KEY).rstrip().isprintable()
    assert topics_to_text([topic]) == (
        "1 topic\n\n  0  a b  [in 100% of the documents]\n     e f\n     (c d)\n"
    )


def test_cells_that_start_like_formulas_stay_text():
    cells = ["=1+1", "+1", "- a", "@a", " \n=1", "\tx", "a=1", 'a,"b"\nc', -1, None]
    (row,) = csv.reader(io.StringIO(to_csv([cells])))
    assert row == [*("'" + cell for cell in cells[:6]), "a=1", 'a,"b"\nc', "-1", ""]


def test_a_cell_is_no_longer_than_excel_holds():
    assert to_csv([["a" * MAX_CELL_LENGTH]]) == "a" * MAX_CELL_LENGTH + "\n"
    with pytest.warns(UserWarning, match="--format json"):
        assert to_csv([["a" + "🍞" * 20_000]]) == "a" + "🍞" * 16_382 + "…\n"

import json
from types import SimpleNamespace

import pytest
import spacy

from spacy_segment.annotations import Level, write_levels
from spacy_segment.output import writers
from spacy_segment.timing import Cue, set_cues

KEY = "segments"
NLP = spacy.blank("en")


def segmented(text, *levels, times=None, fields=None):
    """Segments that begin at the given strings, whose first token is keyword and exemplar."""
    doc = NLP(text)
    doc.user_data.update(id="a_b", fields=fields or {})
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
    return doc


def test_text_numbers_the_levels():
    doc = segmented("Tea. Milk.\n\n\n Rope.", ["Tea", "Rope"], ["Tea", "Milk", "Rope"])
    assert [line for line in writers.to_text(doc, KEY).splitlines() if "[" in line] == [
        "  1  Tea  [line 1]",
        "   1.1  Tea  [line 1]",
        "   1.2  Milk  [line 1, column 6]",
        "  2  Rope  [line 4]",
    ]


def test_json_segments_add_up_to_the_text_and_no_field_is_lost():
    text = "Tea. Rope.\u2028 "
    doc = segmented(text, ["Tea", "Rope"], fields={"id": 1, "segments": 2, "x": 3})
    (line,) = writers.to_json(doc, KEY).splitlines()
    record = json.loads(line)
    segments = record.pop("segments")
    assert record == {"id": "a_b", "input_id": 1, "input_segments": 2, "x": 3}
    assert [(s["start_char"], s["end_char"], s["text"]) for s in segments] == [
        (0, 5, "Tea. "),
        (5, 12, "Rope.\u2028 "),
    ]


@pytest.mark.parametrize(
    ("text", "openings", "expected"),
    [
        ("tea. a_b.", ["tea", "a_b"], "## Tea\n\ntea.\n\n## A\\_b\n\na_b.\n"),
        ("tea:\n  Rope\n", ["tea", "Rope"], "## Tea\n\ntea:\n\n## Rope\n\n  Rope\n"),
        ("# Tea\nx\n\nRope\n---\ny", ["#", "Rope"], "# Tea\nx\n\nRope\n---\ny\n"),
        ("---\na: b\n---\nTea.", ["---"], "---\na: b\n---\n\n## ---\n\nTea.\n"),
        ("### A\nx\n\ntea", ["#", "tea"], "### A\nx\n\n#### Tea\n\ntea\n"),
        ("```\n### a\n```\ntea", ["`", "tea"], "## \\`\n\n```\n### a\n```\n\n## Tea\n\ntea\n"),
    ],
    ids=["inside a paragraph", "indent", "own headings", "front matter", "below", "comment"],
)
def test_markdown(text, openings, expected):
    assert writers.to_markdown(segmented(text, openings), KEY) == expected


def test_markdown_nests_and_names_the_document():
    doc = segmented("Tea. Milk.", ["Tea"], ["Tea", "Milk"])
    assert writers.to_markdown(doc, KEY, titled=True) == (
        "# a\\_b\n\n## Tea\n\n### Tea\n\nTea.\n\n### Milk\n\nMilk.\n"
    )


def test_markdown_gives_times_and_a_paragraph_to_each_speaker():
    doc = segmented("Tea?\nYes.", ["Tea"], times=[61, 70])
    assert writers.to_markdown(doc, KEY) == "## Tea (1:01)\n\nTea?\n\nYes.\n"


def test_chapters_start_at_zero_and_last_ten_seconds():
    words = ["tea", "milk", "rope", "salt", "end"]
    doc = segmented(" ".join(words), words, times=[4.5, 65.9, 70, 3725, 4000, 4003])
    assert writers.to_chapters(doc, KEY) == "0:00 Tea\n1:10 Rope\n1:02:05 Salt\n"


def test_too_few_chapters_and_no_times():
    with pytest.warns(UserWarning, match="--segments"):
        assert writers.to_chapters(segmented("tea", ["tea"], times=[1, 2]), KEY) == "0:00 Tea\n"
    with pytest.raises(ValueError, match="captions"):
        writers.to_chapters(segmented("tea", ["tea"]), KEY)


def test_control_characters_reach_no_outline_legend_or_chapter():
    doc = segmented("te\x1ba\x9bs", ["te"], times=[0, 60])
    doc.user_data["id"] = "a\nb\x07c"
    assert writers.to_text(doc, KEY) == "a b c: 1 segment\n\n  1  te a s  [0:00]\n     te a s\n"
    with pytest.warns(UserWarning, match="--segments"):
        assert writers.to_chapters(doc, KEY, titled=True) == "a b c\n0:00 Te a s\n"
    topic = SimpleNamespace(id=0, name="a\x1bb", keywords=["c\x08d"], share=1, exemplar="e\x07f")
    assert writers.topics_to_text([topic]) == (
        "1 topic\n\n  0  a b: c d  [in 100% of the documents]\n     e f\n"
    )

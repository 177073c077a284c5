import pytest

from spacy_segment import read_docs
from spacy_segment.timing import get_cues

CAPTIONS = {
    "srt": """1
00:00:01,000 --> 00:00:02,500
{\\an8}<i>Salt &amp; flour</i>
go in first.

2
01:00:03,000 --> 01:00:04,000
Then water.
""",
    "vtt": """WEBVTT

NOTE not spoken

first
00:01.000 --> 00:02.500 align:start
<c.red>Salt</c> &amp;<00:01.500> flour
go in first.

01:00:03.000 --> 01:00:04.000
Then water.
""",
    "sbv": """0:00:01.000,0:00:02.500
Salt & flour[br]go in first.

1:00:03.000,1:00:04.000
Then water.
""",
}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


def vtt(*texts):
    cues = (f"00:{i:02}.000 --> 00:{i + 1:02}.000\n{text}\n" for i, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *cues])


def spoken(doc):
    return [(doc.text[cue.start_char : cue.end_char], *cue[2:]) for cue in get_cues(doc)]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("suffix", [True, False])
@pytest.mark.parametrize("kind", CAPTIONS)
def test_caption_formats_agree(nlp, write, kind, suffix, save):
    (doc,) = read_docs(nlp, write(f"a.{kind}" if suffix else "a", save("\n" + CAPTIONS[kind])))
    assert doc.text == "Salt & flour go in first. Then water."
    assert spoken(doc) == [
        ("Salt & flour go in first.", 1, 2.5, None),
        ("Then water.", 3603, 3604, None),
    ]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                " \nmix<00:00.500><c> it</c>",
                "mix it\n ",
                "mix it\nand again",
                "and again\nand again",
            ],
            [("mix it", 0, 2), ("and again", 2, 3), ("and again", 3, 4)],
        ),
        (["we", "we mix", "we mix it"], [("we", 0, 1), ("mix", 1, 2), ("it", 2, 3)]),
        (["No.", "No.", "Yes."], [("No.", 0, 1), ("No.", 1, 2), ("Yes.", 2, 3)]),
        (["No.", "No. Never."], [("No.", 0, 1), ("No. Never.", 1, 2)]),
    ],
    ids=["rolling", "growing", "said twice", "said again"],
)
def test_only_rolling_repeats_are_dropped(nlp, write, texts, expected):
    (doc,) = read_docs(nlp, write("a.vtt", vtt(*texts)))
    assert [cue[:3] for cue in spoken(doc)] == expected


def test_whoever_speaks_once_is_named_though_some_cues_have_no_name(read):
    texts = ["Ann: Hello.", "Bo: Hi.", "And more.", "Ann: Start.", "Cy Ray: Fine.", "Bo: Good."]
    speakers = [cue.speaker for cue in get_cues(read("a.vtt", vtt(*texts)))]
    assert speakers == ["Ann", "Bo", "Bo", "Ann", "Cy Ray", "Bo"]


def test_speakers(nlp, write):
    texts = ["<v Ann>Hi", "Note: on", "Bo: Yes\n>> Who?", "Bo: Me"]
    (doc,) = read_docs(nlp, write("a.vtt", vtt(*texts)))
    assert doc.text == "Ann: Hi Note: on\nBo: Yes\n>> Who?\nBo: Me"
    assert [cue.speaker for cue in get_cues(doc)] == ["Ann", "Ann", "Bo", "1", "Bo"]


@pytest.mark.parametrize("kind", CAPTIONS)
@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", " \t\n"), ("go in", "\n\ngo in"), ("\nThen", "\n\nThen")],
    ids=["trailing spaces", "blank lines in a cue", "a blank line after the times"],
)
def test_untidy_captions_lose_no_word(nlp, write, kind, old, new):
    content = CAPTIONS[kind].replace("[br]", "\n").replace(old, new)
    (doc,) = read_docs(nlp, write(f"a.{kind}", content))
    assert [cue[:2] for cue in spoken(doc)] == [
        ("Salt & flour go in first.", 1),
        ("Then water.", 3603),
    ]


def test_sbv_can_open_with_an_empty_cue(nlp, write):
    (doc,) = read_docs(nlp, write("a.sbv", "0:00:00.000,0:00:01.000\n\n" + CAPTIONS["sbv"]))
    assert [cue.start_time for cue in get_cues(doc)] == [1, 3603]


def test_signs_in_captions_are_not_taken_for_markup(nlp, write):
    text = "if a < b and c > d, see x?y&copy=1"
    assert next(read_docs(nlp, write("a.vtt", vtt(f"<i>{text}</i>")))).text == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Just words.", "not SRT"),
        (CAPTIONS["srt"].replace("01:00:03,000 -->", "01:00:03,000 ->"), "line 7"),
        (CAPTIONS["srt"].replace("00:00:02,500", "soon"), "line 2"),
    ],
)
def test_no_cue_is_lost_in_silence(nlp, write, content, message):
    with pytest.raises(ValueError, match=message):
        list(read_docs(nlp, write("a.srt", content)))


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n2\n", "\n"), ("\n\n2\n", "\n2\n"), ("\n", "\n\n"), (",", ".")],
    ids=["no number", "no blank line", "double-spaced", "points"],
)
def test_srt_as_other_programs_write_it(read, old, new):
    doc = read("a.srt", CAPTIONS["srt"].replace(old, new))
    assert [cue[:2] for cue in spoken(doc)] == [
        ("Salt & flour go in first.", 1),
        ("Then water.", 3603),
    ]


@pytest.mark.parametrize("kind", CAPTIONS)
@pytest.mark.parametrize(
    "text", [r"Open D:\New\Notes and type {\it this}.", "From 0:10 -> 0:20", "42"]
)
def test_what_only_looks_like_syntax_is_text(read, kind, text):
    assert read(f"a.{kind}", CAPTIONS[kind].replace("Then water.", text)).text.endswith(f". {text}")


def test_only_an_arrow_marks_a_timing(read):
    note = "NOTE\n00:10.000 -> 00:20.000 is music\nask later"
    doc = read("a.vtt", CAPTIONS["vtt"].replace("NOTE not spoken", note))
    assert doc.text == "Salt & flour go in first. Then water."
    assert "left_out" not in doc.user_data


def test_what_is_dropped_is_listed(read):
    cues = vtt("Ann: <ruby>蜂<rt>はち</rt></ruby>", "Ann: one", "Ann: two")
    doc = read("a.vtt", cues.replace("WEBVTT\n", "WEBVTT\n\nTaken from the radio\n"))
    assert doc.text == "Ann: 蜂 one two"
    assert {(entry["text"], entry["count"]) for entry in doc.user_data["left_out"]} == {
        ("はち", 1),
        ("Taken from the radio", 1),
        ("Ann:", 2),
    }

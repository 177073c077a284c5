import json

import pytest

from spacy_segment import read_docs
from spacy_segment.structure import get_structure
from spacy_segment.timing import get_cues

TURNS = [
    ("Ann Lee", 0, "The hive came through winter."),
    ("Bo", 10, "Did the queen survive?"),
    ("Ann Lee", 65, "She did, and she is laying."),
    ("Bo", 70, "That is good news."),
]


def each(form, between="\n"):
    return between.join(
        form.format(name=name, text=text, m=start // 60, s=start % 60, e=start % 60 + 4, n=n)
        for n, (name, start, text) in enumerate(TURNS, start=1)
    )


def items(**keys):
    return [
        {key: make(name, start, text) for key, make in keys.items()} for name, start, text in TURNS
    ]


TIMES = {"start": lambda _, start, __: start, "text": lambda _, __, text: " " + text}
WHISPER = TIMES | {"end": lambda _, start, __: start + 4.0}
NAMED = {
    "otter.txt": each("{name}  {m}:{s:02}  \n{text}\n") + "\nTranscribed by Otter",
    "teams.txt": "Bee meeting\n\n" + each("{name}   {m}:{s:02}\n{text}"),
    "teams-above.txt": each("{name}\n{m}:{s:02}\n{text}"),
    "teams-below.txt": each("0:{m}:{s}.0 --> 0:{m}:{e}.50\n{name}\n{text}"),
    "rev.txt": each("{name} ({m:02}:{s:02}):\n{text}\n"),
    "inline.txt": each("[00:{m:02}:{s:02}] {name}: {text}"),
    "zoom.txt": each("[{name}] 00:{m:02}:{s:02}\n{text}\n"),
    "whisperx.json": json.dumps({"segments": items(**WHISPER, speaker=lambda name, *_: name)}),
    "zoom.vtt": "WEBVTT\n\n" + each("{m:02}:{s:02}.000 --> {m:02}:{e:02}.000\n{name}: {text}\n"),
}
UNNAMED = {
    "youtube.txt": each("{m}:{s:02}\n{text}"),
    "youtube-aloud.txt": each("{m}:{s:02}\n{s} seconds\n{text}"),
    "console.txt": each("[{m:02}:{s:02}.000 --> {m:02}:{e:02}.000]  {text}"),
    "copied.txt": each("[{m}:{s:02}\xa0-->\xa0{m}:{e:02}]\xa0{text}"),
    "strings.json": json.dumps(items(**WHISPER | {"start": lambda _, start, __: str(start)})),
    "srt.txt": each("{n}\n00:{m:02}:{s:02},000 --> 00:{m:02}:{e:02},000\n{text}\n"),
    "whisper.json": json.dumps({"text": "All of it.", "segments": items(**WHISPER)}, indent=1),
    "whisper": json.dumps({"text": "All of it.", "segments": items(**WHISPER)}),
    "youtube.json": json.dumps(items(**TIMES, duration=lambda *_: 4)),
    "youtube-command.json": json.dumps([items(**TIMES, duration=lambda *_: 4)]),
    "whisper.tsv": "start\tend\ttext\n" + "".join(f"{t}000\t{t}900\t{x}\n" for _, t, x in TURNS),
}


def captions(kind, *texts):
    point = "," if kind == "srt" else "."
    return "WEBVTT\n\n" * (kind == "vtt") + "".join(
        f"{i + 1}\n00:00:{i:02}{point}000 --> 00:00:{i + 1:02}{point}000\n{text}\n\n"
        for i, text in enumerate(texts)
    )


def content(doc, start=0, end=None):
    is_content = get_structure(doc).is_content
    tokens = (t for t in doc if start <= t.idx < (end or len(doc.text)) and is_content[t.i])
    return " ".join("".join(token.text_with_ws for token in tokens).split())


@pytest.mark.parametrize("name", NAMED | UNNAMED)
def test_transcripts_agree(read, name):
    text = (NAMED | UNNAMED)[name]
    doc = read(name, text)
    found = [
        (cue.speaker, cue.start_time, content(doc, *cue[:2]).removesuffix(" Transcribed by Otter"))
        for cue in get_cues(doc)
    ]
    assert found == [(who if name in NAMED else None, *rest) for who, *rest in TURNS]
    assert doc.text == text or not name.endswith(".txt")


@pytest.mark.parametrize(
    "text",
    [
        "We met at\n10:30 and left at\n11:45 for the\n12:10 train.\n" + "It was late again.\n" * 30,
        "The day in outline is below.\n" * 30 + "9:00 Coffee\n10:00 Talks\n12:00 Lunch\n",
        "3:16 For so it was.\n1:2 And it was dark.\n2:10 A river ran.\n1:11 Grass grew.\n",
    ],
)
def test_times_in_prose_make_no_transcript(read, text):
    assert get_cues(read("a.txt", text)) == []


def test_a_transcript_can_be_read_as_text(read):
    assert get_cues(read("a.txt", NAMED["otter.txt"], input_format="text")) == []


def test_a_recognizers_bad_cue_is_named(nlp, write):
    segments = [{"start": "soon", "end": 90, "text": "Lost?"}, *items(**WHISPER)]
    with pytest.raises(ValueError, match="cue 1"):
        list(read_docs(nlp, write("a.json", json.dumps({"segments": segments}))))


@pytest.mark.parametrize(
    ("label", "name"),
    [
        *((f"{n}:", n) for n in ("José Álvarez", "Jan de Vries", "Lee, Bo", "Host (she/her)")),
        ("[SPEAKER_00]:", "SPEAKER_00"),
        ("(speaker 0)", "speaker 0"),
    ],
)
def test_a_speaker_is_named_once_a_turn(read, label, name):
    doc = read("a.srt", captions("srt", f"{label} We keep", f"{label} bees", "and hens", "too."))
    assert doc.text == f"{label} We keep bees and hens too."
    assert content(doc) == "We keep bees and hens too."
    assert get_structure(doc).speakers == [name]


def test_any_name_counts_where_every_cue_has_one(read):
    doc = read("a.vtt", captions("vtt", "Ann: Hi.", "bo's old phone: Hello.", "Ann: Welcome."))
    assert get_structure(doc).speakers == ["Ann", "bo's old phone", "Ann"]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("<v Ann>Ready?</v> <v.loud Bo>Yes.</v>", ["Ann", "Bo"]),
        ("<v Ann>Ready?\n<v Bo>Yes.", ["Ann", "Bo"]),
        ("- Ready?\n- Yes.", ["1", "2"]),
    ],
)
def test_several_voices_in_one_cue(read, text, speakers):
    doc = read("a.vtt", captions("vtt", text))
    assert (content(doc), get_structure(doc).speakers) == ("Ready? Yes.", speakers)


@pytest.mark.parametrize(
    ("kind", "texts", "expected"),
    [
        (
            "srt",
            ["<u>Go</u> on", "Go on", "Go <u>on</u>", "<u>Go</u> on", "Yes"],
            "Go on Go on Yes",
        ),
        ("srt", ['<font color="red">if a<b and c>d</font>'], "if a<b and c>d"),
        ("srt", ["蜜蜂在春天\n采集花粉，", "然后酿蜜。"], "蜜蜂在春天采集花粉，然后酿蜜。"),
        (
            "vtt",
            ["<ruby>蜂<rp>(</rp><rt>はち</rt><rp>)</rp></ruby>と<ruby>蜜<rt>みつ</ruby>"],
            "蜂と蜜",
        ),
    ],
)
def test_the_text_of_captions_is_what_was_said(read, kind, texts, expected):
    assert read(f"a.{kind}", captions(kind, *texts)).text == expected


def test_sound_tags_are_not_content(read):
    doc = read("a.srt", captions("srt", "[Music]", "We keep (two) hives (audience laughs) ♪"))
    assert content(doc) == "We keep (two) hives"
    code = "Type hives[0] and then [this](link)"
    assert content(read("a.srt", captions("srt", code))) == code


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_joined_recordings_follow_each_other(read, kind, mark):
    doc = read(f"a.{kind}", captions(kind, "One", "two") + mark + captions(kind, "three", "four"))
    assert doc.text == "One two three four"
    assert [cue.start_time for cue in get_cues(doc)] == [0, 1, 2, 3]


def test_the_pieces_of_a_stream_keep_their_times(read):
    piece = "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:0\n\n"
    cues = [f"00:0{i}.000 --> 00:0{i + 1}.000\nword{i}\n\n" for i in range(3)]
    doc = read("a.vtt", piece + cues[0] + cues[1] + piece + piece + cues[1] + cues[2])
    assert doc.text == "word0 word1 word2"
    assert [cue.start_time for cue in get_cues(doc)] == [0, 1, 2]

import json
import random
import re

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
    "header.txt": "May 5, 2024, 10:02AM\nLength 45:12\n\n" + each("{name}   {m}:{s:02}\n{text}"),
    "teams-above.txt": each("{name}\n{m}:{s:02}\n{text}"),
    "teams-below.txt": each("0:{m}:{s}.0 --> 0:{m}:{e}.50\n{name}\n{text}"),
    "rev.txt": each("{name} ({m:02}:{s:02}):\n{text}\n"),
    "inline.txt": each("[00:{m:02}:{s:02}] {name}: {text}"),
    "zoom.txt": each("[{name}] 00:{m:02}:{s:02}\n{text}\n"),
    "bold.md": "# Bees\n\n" + each("**[{m:02}:{s:02}] {name}:** {text}\n"),
    "bulleted.md": "# Bees\n\n" + each("- **{name}** ({m:02}:{s:02}): {text}"),
    "linked.md": each("[{m}:{s:02}](https://example.org/?t={n}) **{name}**: {text}\n"),
    "stamp-last.txt": each("{name}: [00:{m:02}:{s:02}] {text}\n"),
    "word.txt": each("00:{m:02}:{s:02} {name}\n{text}"),
    "whisperx.json": json.dumps({"segments": items(**WHISPER, speaker=lambda name, *_: name)}),
    "zoom.vtt": "WEBVTT\n\n" + each("{m:02}:{s:02}.000 --> {m:02}:{e:02}.000\n{name}: {text}\n"),
}
UNNAMED = {
    "youtube.txt": each("{m}:{s:02}\n{text}"),
    "youtube-aloud.txt": each("{m}:{s:02}\n{s} seconds\n{text}"),
    "one-paragraph.txt": each("[{m:02}:{s:02}] {text}", " "),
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
        "".join(f"{hour}:30 {'We talk about the hives. ' * 6}\n\n" for hour in range(9, 14)),
        "".join(f"10:{m} - 10:{m + 10}\n{'We talk of hives. ' * 6}\n" for m in range(10, 50, 10)),
        "".join(f"2:{verse} {'And the river ran on. ' * 5}\n" for verse in range(10, 20)),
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


def test_a_speaker_without_a_stamp_is_timed_by_place(read):
    text = "Ann: [0:00] Hi. [0:10] Go on.\n\nBo: We do, yes.\n\nAnn: [0:20] Good.\n\nBo: [0:30] So."
    cues = get_cues(read("a.txt", text))
    assert [cue.speaker for cue in cues] == ["Ann", "Ann", "Bo", "Ann", "Bo"]
    assert [cue.start_time for cue in cues] == [0, 10, pytest.approx(15, abs=1), 20, 30]


def test_a_stamp_counts_after_a_lines_first_words(read):
    doc = read("a.txt", "[0:00] Hi.\nYes. [0:10] Go on.\nAs I said [0:20] we do. [0:30] So.")
    assert [(cue.start_time, cue.speaker) for cue in get_cues(doc)] == [
        (t, None) for t in (0, 10, 20, 30)
    ]


def test_a_spoken_time_is_no_stamp(read):
    doc = read("a.txt", UNNAMED["youtube.txt"] + "\n10:30 suits me.\n1:20\nGood.")
    assert [cue.start_time for cue in get_cues(doc)] == [0, 10, 65, 70, 80]
    assert "10:30 suits me." in content(doc)


def test_a_markdown_transcript_keeps_its_headings(read, outline):
    assert outline(read("a.md", NAMED["bold.md"]))[0] == ("heading1", "# Bees")


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"Owner: Ann Lee\nColour: dark red\nHives: {n}\n\n" for n in range(4)),
        "".join(f"host: node{n}\nport: 80{n}\n" for n in range(4)),
        "Problem: The pump stops.\nCause: The valve sticks.\nFix: Oil the valve.\n\n" * 3,
        "Hives differ.\n\n- **Pros:** It is cheap.\n- **Cons:** It is heavy.\n\n" * 3,
        "Oil it.\n\nNote: It turns.\n\nWarning: It bites.\n\n" * 4,
        "Oil it.\n\nTurn it.\n\nResult: It runs.\n\n" * 4,
    ],
    ids=["records", "settings", "sentences in rotation", "lists", "notes", "one key"],
)
def test_keys_are_no_speakers(read, text):
    doc = read("a.txt", text)
    assert (get_structure(doc).speakers, content(doc)) == ([], " ".join(text.split()))


def test_an_interview_with_long_answers_has_speakers(read):
    text = "Ann: Why bees?\n\nBo: For honey.\n\nAnd wax.\n\nAnd the orchard.\n\n" * 3
    assert get_structure(read("a.txt", text)).speakers == ["Ann", "Bo"] * 3


def test_people_who_speak_in_rotation_are_speakers(read):
    text = "Ann: We keep bees.\nBo: So do I.\nCy: Good.\n" * 2
    assert get_structure(read("a.txt", text)).speakers == ["Ann", "Bo", "Cy"] * 2


def test_a_header_above_a_transcript_names_no_speaker(read):
    doc = read("a.txt", "Place: Town hall\nPresent: Ann Lee, Bo\n" + each("{name}: {text}"))
    assert get_structure(doc).speakers == [name for name, *_ in TURNS]


@pytest.mark.parametrize("name", ["a.txt", "a.srt"])
def test_the_tags_of_a_meeting_corpus_are_not_content(read, name):
    text = "{vocalsound} We keep {disfmarker} we keep {two} hives"
    doc = read(name, text if name == "a.txt" else captions("srt", text))
    assert (doc.text, content(doc)) == (text, "We keep we keep {two} hives")


@pytest.mark.parametrize(
    "loop",
    [
        ["Mind the ladder."] * 8,
        ["Mind the ladder.", "It is wet."] * 5,
        ["Thank you. " * 9],
        ["ご視聴ありがとう"] * 6,
    ],
    ids=["a line", "two lines", "in one cue", "unspaced"],
)
def test_a_recognizers_loop_is_not_content(read, loop):
    doc = read("a.srt", captions("srt", "No. No. No.", "We keep bees.", *loop, "Mind the hive."))
    assert content(doc) == "No. No. No. We keep bees. Mind the hive."
    assert doc.text.count(loop[0].strip()) == loop.count(loop[0])


def timed_words(turns):
    for name, start, text in turns:
        for i, word in enumerate(text.split()):
            yield name, start + i / 4, start + (i + 1) / 4, word


def assemblyai(turns, with_turns=True):
    def words(some):
        return [
            {"text": w, "start": int(1000 * a), "end": int(1000 * b), "confidence": 1, "speaker": n}
            for n, a, b, w in timed_words(some)
        ]

    utterances = [
        own[0] | {"text": turn[2], "end": own[-1]["end"], "words": own}
        for turn in turns
        if (own := words([turn]))
    ]
    text = " ".join(turn[2] for turn in turns)
    return {"text": text, "words": words(turns), "utterances": utterances if with_turns else None}


def deepgram(turns, with_channels=False):
    names = list(dict.fromkeys(name for name, *_ in turns))
    words = [
        {"word": w.lower().strip(".,?"), "punctuated_word": w, "start": a, "end": b}
        | {"speaker": names.index(n), "confidence": 1}
        for n, a, b, w in timed_words(turns)
    ]
    tracks = [[w for w in words if w["speaker"] == n] for n in (0, 1)] if with_channels else [words]
    return {"results": {"channels": [{"alternatives": [{"words": track}]} for track in tracks]}}


def amazon(turns, speakers_in="items"):
    items, segments, channels = [], [], {}
    for name, start, end, word in timed_words(turns):
        times, bare = {"start_time": str(start), "end_time": str(end)}, word.rstrip(".,?")
        own = [times | {"alternatives": [{"content": bare}]}]
        own += [{"alternatives": [{"content": mark}]} for mark in word[len(bare) :]]
        items += [
            item | {"speaker_label": name} if speakers_in == "items" else item for item in own
        ]
        segments.append({"speaker_label": name, "items": [times]})
        channels.setdefault(name, {"channel_label": name, "items": []})["items"] += own
    labels = {
        "items": {},
        "segments": {"speaker_labels": {"segments": segments}},
        "channels": {"channel_labels": {"channels": list(channels.values())}},
    }
    return {"results": {"transcripts": [], "items": items} | labels[speakers_in]}


SERVICES = {
    "assemblyai": assemblyai,
    "assemblyai's words": lambda turns: assemblyai(turns, with_turns=False),
    "assemblyai's utterances": lambda turns: assemblyai(turns)["utterances"],
    "deepgram": deepgram,
    "deepgram's channels": lambda turns: deepgram(turns, with_channels=True),
    "amazon": amazon,
    "amazon's segments": lambda turns: amazon(turns, "segments"),
    "amazon's channels": lambda turns: amazon(turns, "channels"),
}


@pytest.mark.parametrize("service", SERVICES)
def test_services_agree(read, service):
    doc = read("a.json", json.dumps(SERVICES[service](TURNS)))
    cues = get_cues(doc)
    assert [(cue.start_time, content(doc, *cue[:2])) for cue in cues] == [t[1:] for t in TURNS]
    assert cues[0].speaker == cues[2].speaker != cues[1].speaker == cues[3].speaker
    assert cues[-1].end_time == 71


@pytest.mark.parametrize("unit", [1, 1000])
def test_whole_seconds_and_milliseconds_are_told_apart(read, unit):
    cues = [
        {"speaker": name, "text": text, "start": (300 + t) * unit, "end": (302 + t) * unit}
        for name, t, text in TURNS
    ]
    starts = [cue.start_time for cue in get_cues(read("a.json", json.dumps(cues)))]
    assert starts == [300, 310, 365, 370]


def test_words_without_punctuation_make_short_cues(read):
    words = " ".join(f"word{n}" for n in range(60))
    doc = read("a.json", json.dumps(deepgram([("Ann", 0, words)])))
    assert [cue.start_time for cue in get_cues(doc)] == [0, 6, 12]


PROSE = [text for *_, text in TURNS]


@pytest.mark.parametrize(
    "value",
    [
        [
            {"text": text, "start": 1900 + 9 * i, "end": 1908 + 9 * i}
            for i, text in enumerate(PROSE)
        ],
        [
            {"text": text, "start": 40 * i, "end": 40 * i + len(text)}
            for i, text in enumerate(PROSE)
        ],
        [{"text": text * 9, "start": i, "end": i + 1} for i, text in enumerate(PROSE)],
        [{"text": text, "start": 1.7e9, "end": 1.8e9, "speaker": "Ann"} for text in PROSE],
        {"text": " ".join(PROSE), "segments": [{"text": "hive", "start": 4, "end": 8}]},
    ],
    ids=["years", "offsets", "pages", "dates", "entities"],
)
def test_numbers_that_are_no_times_leave_records_whole(nlp, write, value):
    docs = list(read_docs(nlp, write("a.json", json.dumps(value))))
    records = value if isinstance(value, list) else [value]
    assert [(doc.text, get_cues(doc)) for doc in docs] == [(r["text"], []) for r in records]


def lines_like(form, opening=""):
    return lambda turns: (
        opening
        + "".join(
            form.format(n=n, name=name, text=text, t=f"00:{start // 60:02}:{start % 60:02}")
            for n, (name, start, text) in enumerate(turns, start=1)
        )
    )


WRITERS = {
    "a.srt": lines_like("{n}\n{t},000 --> {t},900\n{text}\n\n"),
    "named.srt": lines_like("{n}\n{t},000 --> {t},900\n{name}: {text}\n\n"),
    "a.vtt": lines_like("{t}.000 --> {t}.900\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "a.sbv": lines_like("{t}.000,{t}.900\n{text}\n\n"),
    "a.txt": lines_like("{name}  {t}\n{text}\n\n"),
    "a.md": lines_like("- **{name}** ({t}): {text}\n"),
    "whisper.json": lambda turns: json.dumps(
        {
            "segments": [
                {"start": start, "end": start + 0.9, "text": text} for _, start, text in turns
            ]
        }
    ),
} | {f"{name}.json": lambda turns, f=f: json.dumps(f(turns)) for name, f in SERVICES.items()}
SPOKEN = [
    "{}",
    "{}",
    "{},",
    "{}.",
    "[{}]",
    "({})",
    "{}:",
    "- {}",
    "C:\\N{}",
    "{{\\bf {}}}",
    "a<{}",
    "é{}",
]


@pytest.mark.parametrize("name", WRITERS)
def test_every_word_comes_out_once_and_in_order(read, name):
    for seed in range(20):
        chance, words, turns = random.Random(seed), [], []
        for i in range(chance.randint(3, 9)):
            own = [f"w{len(words) + n}x" for n in range(chance.randint(1, 12))]
            text = " ".join(chance.choice(SPOKEN).format(word) for word in own)
            turns.append(
                (chance.choice(["Ann Lee", "Bo"]) if i > 1 else TURNS[i][0], 9 * i, text + ".")
            )
            words += own
        doc = read(name, WRITERS[name](turns))
        assert re.findall(r"w\d+x", doc.text) == words, seed
        assert {9 * i for i in range(len(turns))} <= {cue.start_time for cue in get_cues(doc)}, seed


@pytest.mark.parametrize(
    ("text", "spoken", "times"),
    [
        ("Bees fly.", "Bees fly", [(0.5, 2.25)]),
        ("It's well-known. Pay $3.50!", "It's well known Pay 3 50", [(0.5, 3.25), (3.5, 6.25)]),
        ("今日は晴れ。明日は雨。", "今日 は 晴れ 明日 は 雨", [(0.5, 3.25), (3.5, 6.25)]),
    ],
)
def test_timed_words_take_their_punctuation_from_the_text(read, text, spoken, times):
    words = [{"word": w, "start": i + 0.5, "end": i + 1.25} for i, w in enumerate(spoken.split())]
    doc = read("a.json", json.dumps({"text": text, "words": words}))
    assert doc.text == text
    assert [(cue.start_time, cue.end_time) for cue in get_cues(doc)] == times


def test_words_can_be_timed_in_milliseconds(read):
    words = [{"word": "Bees", "start": 0, "end": 400}, {"word": "fly", "start": 400, "end": 900}]
    doc = read("a.json", json.dumps({"text": "Bees fly.", "words": words}))
    assert doc[:]._.end_time == 0.9


def test_the_times_of_words_can_be_strings(read):
    words = [{"word": w, "start": f"{i}.5", "end": f"{i}.9"} for i, w in enumerate(["Bees", "fly"])]
    doc = read("a.json", json.dumps({"text": "Bees fly.", "words": words}))
    assert doc[:]._.end_time == 1.9


def test_the_offsets_of_words_are_no_times(read):
    words = [{"word": "Bees", "start": 0, "end": 4}, {"word": "fly", "start": 5, "end": 8}]
    doc = read("a.json", json.dumps({"text": "Bees fly.", "words": words}))
    assert (doc.text, get_cues(doc)) == ("Bees fly.", [])


def test_an_hourly_log_is_no_recording(read):
    log = "".join(f"{hour}:15:00 The pump was checked again.\n" for hour in range(9, 17))
    assert read("a.txt", log)[:]._.start_time is None


@pytest.mark.parametrize(
    "stamps",
    [
        ["0:05", "0:50", "0:20", "0:40", "0:10"],
        ["9:00", "9:05", "9:10", "9:15", "9:20"],
    ],
    ids=["out of order", "round clock times"],
)
def test_stamps_that_are_no_timeline(read, stamps):
    text = "".join(f"{stamp} {'The hive came through winter. ' * 2}\n" for stamp in stamps)
    assert get_cues(read("a.txt", text)) == []


def test_a_list_of_times_inside_an_article_is_no_timeline(read):
    listed, prose = "0:05 Bees\n0:20 Trains\n0:40 Bread\n", "The hive came through winter. " * 20
    for text in f"{prose}\n{listed}", f"{listed}\n{prose}":
        assert get_cues(read("a.txt", text)) == []
    with pytest.raises(ValueError, match="no lines begin with times"):
        read("a.txt", prose, input_format="transcript")


@pytest.mark.parametrize(
    "form", ["[{0}:07] {1}", "0:{0}:07 {1}", "Ann  {0}:05\n{1}"], ids=["pace", "seconds", "names"]
)
def test_an_excerpt_from_the_middle_of_a_recording_is_timed(read, form):
    said = "The hive came through winter. " * 20
    doc = read("a.txt", "\n".join(form.format(minute, said) for minute in (12, 13, 14)))
    assert [cue.start_time // 60 for cue in get_cues(doc)] == [12, 13, 14]


@pytest.mark.parametrize(("end", "gap", "n"), [(".", "\n\n", 4), ("", "\n\n", 1), (".", "\n", 1)])
def test_stamps_open_paragraphs_only_in_prose(read, end, gap, n):
    doc = read("a.txt", gap.join(f"[0:{i}0] The bees fly{end}" for i in range(4)))
    assert len(get_structure(doc).paragraphs) == n


def test_each_video_of_a_json_file_is_a_document(nlp, write):
    video = [{"text": "Bees &amp; hives fly.", "start": 0.5, "duration": 2}]
    path = write("a.json", json.dumps([video, video]))
    found = [(doc.user_data["id"], doc.text) for doc in read_docs(nlp, path)]
    assert found == [(f"{path}:{n}", "Bees & hives fly.") for n in (1, 2)]


def test_naming_a_field_reads_timed_items_as_records(nlp, write):
    path = write("a.json", json.dumps(items(**WHISPER)))
    assert len(list(read_docs(nlp, path, id_field="start"))) == len(TURNS)


def test_chunks_that_start_again_from_zero_follow_on(read):
    times = [(0, 14), (14, 28.5), (0, 5), (5, 27), (0, 3)]
    chunks = [{"timestamp": own, "text": f"Hive {i} is full."} for i, own in enumerate(times)]
    cues = get_cues(read("a.json", json.dumps({"chunks": chunks})))
    assert [cue.start_time for cue in cues] == [0, 14, 28.5, 33.5, 55.5]


def test_a_last_chunk_without_an_end_is_kept(read):
    chunks = [
        {"timestamp": [0.5, 2], "text": "Bees fly."},
        {"timestamp": [2, None], "text": "So do"},
    ]
    assert read("a.json", json.dumps({"chunks": chunks})).text == "Bees fly. So do"

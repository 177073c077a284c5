import json
import re
from pathlib import Path

import pytest
from chat_server import serve
from commands import records, run

MEETING = [
    ("Ann", "The hive and the frames of the hive hold the honey of the colony."),
    ("Bo", "{vocalsound} Yeah."),
    ("Bo", "Should we move the hive, the frames and the honey to the orchard?"),
    ("Ann", "Um, okay, so we we decided to {disfmarker} to buy a second, uh, cedar stand."),
    ("Cy", "Mm-hmm."),
    ("Ann", "The colony fills the frames of the hive with honey by June."),
    ("Cy", "The railway timetable lists every train that stops at the station."),
    ("Bo", "I'll send the, you know, the complaint letter by Friday."),
    ("Cy", "Each train in the railway timetable leaves the station platform late."),
]


@pytest.fixture
def meeting():
    turns = (f"{who}  {i}:00\n{text}\n" for i, (who, text) in enumerate(MEETING))
    Path("meeting.txt").write_text("\n".join(turns))
    return "summarize", "meeting.txt", "--segments", 2


def test_minutes_prefer_decisions_and_tasks_and_name_their_speakers(meeting):
    (record,) = records(*meeting)
    assert [part["sentences"] for part in record["segments"]] == [
        [{"text": "We decided to buy a second cedar stand.", "speaker": "Ann", "start_time": 180}],
        [{"text": "I'll send the complaint letter by Friday.", "speaker": "Bo", "start_time": 420}],
    ]
    assert [part["speakers"] for part in record["segments"]] == [["Ann", "Bo"], ["Cy", "Bo"]]
    assert "(6:00)  [Cy, Bo]\n    Bo (7:00): I'll send" in run(*meeting).stdout
    assert "*Cy, Bo*\n\n- **Bo (7:00):** I'll send" in run(*meeting, "-f", "markdown").stdout


def test_minutes_fill_their_budget_but_not_with_murmurs(meeting):
    for most, expected in (5, 5), (50, 7):
        (record,) = records(*meeting, "--max-sentences", most)
        assert sum(len(part["sentences"]) for part in record["segments"]) == expected


@pytest.mark.parametrize(
    ("lang", "said", "shown"),
    [
        ("en", "The ER had had twenty twenty vision 5 mm from plan B.", None),
        ("en", "So far the well, like the pump, gives clean water.", None),
        ("en", "Well, the L_C_D_ will b bring us new buyers.", "The LCD will bring us new buyers."),
        ("en", "Okay, -5 degrees is the coldest night.", "-5 degrees is the coldest night."),
        ("en", "Yeah. Okay, $500 buys a cedar stand.", "$500 buys a cedar stand."),
        ("en", "Well, .5 percent pays the cedar stand.", ".5 percent pays the cedar stand."),
        ("en", "As you know, the X_train table holds old prices.", None),
        ("en", "we go with plan b because cedar costs less", None),
        ("en", "I mean it when I ask for cedar five mm thick.", None),
        ("en", "OK is too weak a word for cedar stands.", None),
        ("en", "New keepers log in in March to order cedar.", None),
        ("de", "Er bittet äh um neue Bienen im Garten.", "Er bittet um neue Bienen im Garten."),
    ],
)
def test_only_fillers_are_taken_out(lang, said, shown):
    Path("a.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{said}\n", encoding="utf-8")
    (record,) = records("summarize", "a.vtt", "--lang", lang)
    assert record["segments"][0]["summary"] == (shown or said)


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("We agreed on a red cedar stand.", "We agreed on a tall green plastic garden stand?"),
        ("We agreed on a red cedar stand.", "Maybe we agreed on a tall green plastic stand."),
        ("We should buy red cedar.", "People buy green plastic."),
    ],
)
def test_what_is_settled_comes_before_what_is_asked_or_doubted(better, worse):
    Path("a.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{worse} {better}\n")
    (record,) = records("summarize", "a.vtt", "--max-sentences", 1)
    assert record["segments"][0]["summary"] == better


def test_a_models_decisions_and_tasks_take_their_times_from_the_transcript(meeting):
    def reply(request):
        if cited := re.search(r"(\[\d+\]) Ann: Um", request.prompt):
            return f"1. **DECISION** {cited[1]} Buy a <b> stand at 9:59\nTASK [999] Paint the fence"
        is_listing = "DECISION" in request.prompt
        return "Tasks:\n- Bo will send the complaint letter" if is_listing else "A title"

    with serve(reply) as server:
        command = *meeting, "--titles", "any", "--endpoint", server.url
        (record,), markdown = records(*command), run(*command, "-f", "markdown").stdout
    assert [part["title"] for part in record["segments"]] == ["A title"] * 2
    assert [list(item.values()) for item in record["decisions"] + record["tasks"]] == [
        ["Buy a <b> stand at 9:59", "Ann", 180],
        ["Bo will send the complaint letter", "Bo", 420],
    ]
    assert "## Decisions\n\n- **Ann (3:00):** Buy a &lt;b> stand" in markdown


@pytest.mark.parametrize("bullet", ["-", "2.", "DECISION"])
@pytest.mark.parametrize("text", ["50 frames are bought", "$500 is spent", "-5 is too cold"])
def test_a_models_item_keeps_the_number_that_it_starts_with(meeting, bullet, text):
    def reply(request):
        cited = re.search(r"(\[\d+\]) Ann: Um", request.prompt)
        return f"Decisions:\n{bullet} {cited[1]} {text}" if cited else "None"

    with serve(reply) as server:
        (record,) = records(*meeting, "--titles", "any", "--endpoint", server.url)
    assert [item["text"] for item in record["decisions"]] == [text]


def test_a_task_force_is_no_label(meeting):
    def reply(request):
        cited = re.search(r"(\[\d+\]) Ann: Um", request.prompt)
        return f"Decisions:\n- Task force buys a stand {cited[1]}" if cited else "None"

    with serve(reply) as server:
        (record,) = records(*meeting, "--titles", "any", "--endpoint", server.url)
    assert [item["text"] for item in record["decisions"]] == ["Task force buys a stand"]


def test_the_chosen_sentences_stay_where_a_model_writes_none(meeting):
    with serve(lambda request: "" if "Summarize" in request.prompt else "A title") as server:
        (record,) = records(*meeting, "--titles", "any", "--endpoint", server.url, "--generate")
    (plain,) = records(*meeting)
    assert [part["sentences"] for part in record["segments"]] == [
        part["sentences"] for part in plain["segments"]
    ]


def captions(seconds_each):
    cues = [
        {"start": i * seconds_each + 0.1, "end": (i + 1) * seconds_each, "text": text}
        for i, (_, text) in enumerate(MEETING * 4)
    ]
    Path("talk.json").write_text(json.dumps(cues))
    return "split", "talk.json", "--format", "chapters"


@pytest.mark.parametrize(
    ("seconds_each", "flags", "expected"),
    [(40, [], 6), (5, [], 3), (40, ["--segments", 4], 4), (40, ["--target-length", "2m"], 12)],
)
def test_chapters_last_four_minutes_unless_told_or_too_few(seconds_each, flags, expected):
    assert len(run(*captions(seconds_each), *flags).stdout.splitlines()) == expected

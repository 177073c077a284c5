import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from chat_server import serve
from commands import BREAD, EXAMPLES, LEAFLETS, STARS, TEXT, ids, records, run, texts
from typer.main import get_command

from spacy_segment.cli import app, workers

PIPELINE_FLAGS = (
    "model lang config code encoder encoding units granularity segments target-length "
    "max-sentences max-tokens levels"
)
FILE_FLAGS = "input-format text-field id-field format output n-process titles"
OWN_FLAGS = {
    "split": f"{FILE_FLAGS} min-sentences method published cuts",
    "summarize": f"{FILE_FLAGS} generate",
    "align": f"{FILE_FLAGS} min-sentences topics save published",
    "evaluate": "min-sentences method known align topics format",
    "calibrate": "min-sentences method save",
}


@pytest.mark.parametrize("command", OWN_FLAGS)
def test_the_flags_stay_and_have_help(command):
    parameters = get_command(app).commands[command].params
    flags = {p.opts[0]: p.help for p in parameters if p.param_type_name == "option"}
    assert set(flags) >= {f"--{name}" for name in f"{PIPELINE_FLAGS} {OWN_FLAGS[command]}".split()}
    assert all(flags.values())
    assert f"Example: spacy-segment {command}" in run(command, "--help").stdout


@pytest.mark.parametrize("method", ["ap", "wmi"])
def test_split_cuts_between_two_subjects(method):
    Path("b.txt").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    found = records("split", "a.txt", "b.txt", "--method", method)
    assert found[0]["segments"] == found[1]["segments"]
    cut = TEXT.index(STARS[0])
    bounds = [(segment["start_char"], segment["end_char"]) for segment in found[0]["segments"]]
    assert bounds == [(0, cut), (cut, len(TEXT))]
    assert ids(found) == [[None, None]] * 2


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["--segments", 5], 5),
        (["--max-sentences", 1], 12),
        (["--max-tokens", 2], 12),
        (["--min-sentences", 7], 1),
        (["--granularity", 0.001], 1),
        (["--units", "paragraphs", "--segments", 5], 2),
    ],
)
def test_flags_reach_the_segmenter(flags, count):
    assert len(texts("a.txt", *flags)) == count


@pytest.mark.parametrize("path", [[], ["-"]])
def test_standard_input(path):
    assert "".join(texts(*path, stdin=TEXT)) == TEXT
    assert texts(*path, stdin='{"text": "Hi."}') == ["Hi."]
    assert texts(*path, "--input-format", "text", stdin='{"a": 1}') == ['{"a": 1}']


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_blank_documents_are_valid(format):
    Path("b.jsonl").write_text('{"id": "none", "text": ""}\n{"id": "blank", "text": " \\n"}')
    assert "blank" in run("split", "b.jsonl", "a.txt", "--format", format).stdout


def test_captions_give_times_and_chapters():
    talk = EXAMPLES / "texts" / "talk.vtt"
    (record,) = records("split", talk, "--segments", 3)
    starts = [int(segment["start_time"]) for segment in record["segments"]]
    assert all(segment["start_time"] < segment["end_time"] for segment in record["segments"])
    lines = run("split", talk, "--segments", 3, "--format", "chapters").stdout.splitlines()
    expected = [f"{start // 60}:{start % 60:02}" for start in [0, *starts[1:]]]
    assert [line.split()[0] for line in lines] == expected


def test_a_bad_file_or_document_loses_no_other():
    Path("bad.txt").write_bytes(b"caf\xe9")
    talk = EXAMPLES / "texts" / "talk.vtt"
    result = run("split", "bad.txt", "a.txt", talk, "--format", "chapters", status=1)
    assert "bad.txt: this is not utf-8" in result.stderr
    assert "a.txt: chapters need times" in result.stderr
    assert "0:00 " in result.stdout


def test_one_mistake_on_every_line_does_not_flood_the_terminal():
    Path("a.jsonl").write_text('{"body": "Hi."}\n' * 100)
    errors = run("split", "a.jsonl", status=1).stderr.splitlines()
    assert len(errors) == 6
    assert "95 more times" in errors[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["split", "gone.txt"], "gone.txt: No such file"),
        (["split", EXAMPLES / "project" / "configs"], "no file in this folder"),
        (["split", "a.txt", "--model", "gone"], "--model gone"),
        (["split", "a.txt", "--lang", "qq"], "--lang qq"),
        (["split", "a.txt", "--config", "a.txt"], "--config a.txt"),
        (["split", "a.txt", "--code", "gone.py"], "--code gone.py"),
        (["split", "a.txt", "--encoding", "hex"], "Python does not know"),
        (["split", "a.txt", "--granularity", "0"], "granularity"),
        (["split", "a.txt", "--output", "a.txt"], "also an input"),
        (["split", "a.txt", "--output", "gone/out.txt"], "--output gone/out.txt"),
        (["split", "a.txt", "--output", "."], "--output ."),
        *[(["split", "a.txt", "--target-length", x], "such as 90s") for x in ("0", "", "5 km")],
        (["split", "a.txt", "--input-format", "xls"], "must be one of"),
        (["split", "a.txt", "--published", "--encoder", "x"], "Drop one"),
        (["align", LEAFLETS, "--published"], "Give --topics"),
        (["summarize", "a.txt", "--generate"], "--titles"),
        (["align", "a.txt"], "at least two"),
        (["align", LEAFLETS, "--save", "."], "is in use"),
        (["evaluate", "a.txt"], "=========="),
        (["evaluate", "gold.jsonl", "--align", "--known"], "Drop one"),
        (["calibrate", "gold.jsonl", "--save", "a.txt"], "is in use"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    result = run(*arguments, status=1)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("arguments", [["gone.txt"], ["a.txt", "--format", "chapters"]])
def test_a_failed_run_leaves_the_output_as_it_was(arguments):
    Path("out").write_text("old")
    run("split", *arguments, "--output", "out", status=1)
    assert Path("out").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.txt", "gold.jsonl", "out"]


@pytest.mark.parametrize(("name", "opening"), [("o.json", "{"), ("o.md", "## "), ("o.html", "<!")])
def test_the_output_name_chooses_the_format(name, opening):
    assert run("split", "a.txt", "--output", name).stdout == ""
    assert Path(name).read_text(encoding="utf-8").startswith(opening)


def test_a_pipelines_own_segmenter_is_used_and_flags_override_it():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("wmi_segmenter", "mine", config={"n_segments": 3, "spans_key": "parts"})
    nlp.to_disk("model")
    for source in (["--model", "model"], ["--config", "model/config.cfg"]):
        assert len(texts("a.txt", *source)) == 3
        assert len(texts("a.txt", *source, "--method", "ap")) == 3
        assert len(texts("a.txt", *source, "--segments", 4)) == 4


def test_another_method_than_the_models_is_announced_and_named():
    run("calibrate", "gold.jsonl", "--save", "model")
    result = run("evaluate", "gold.jsonl", "--model", "model", "--method", "wmi")
    assert "wmi_segmenter replaces the pipeline's ap_segmenter" in result.stderr
    assert result.stdout.splitlines()[1].startswith("wmi_segmenter")


def test_a_short_config_with_code():
    Path("code.py").write_text(
        "import spacy\n"
        "spacy.registry.misc.register('thirds.v1', func=lambda: lambda doc: [0, 10, 20])"
    )
    Path("a.cfg").write_text(
        '[components]\n[components.cuts]\nfactory = "ap_segmenter"\nn_segments = 9\n'
        '[components.cuts.units]\n@misc = "thirds.v1"'
    )
    spacy.blank("en").to_disk("model")
    assert len(texts("a.txt", "--config", "a.cfg", "--code", "code.py")) == 3
    assert len(texts("a.txt", "--config", "a.cfg", "--model", "model")) == 3


def test_a_trained_pipeline_keeps_a_fence_whole(vectors_model):
    fence = "```\nIt runs. It stops.\n\nIt ends.\n```\n"
    found = texts("--model", vectors_model, "--max-sentences", 1, stdin=f"Look here.\n{fence}Done.")
    assert found == ["Look here.\n", fence, "Done."]


def test_align_saves_topics_that_later_runs_use():
    found = records("align", LEAFLETS, "--topics", 4, "--save", "deep/model")
    assert {topic for row in ids(found) for topic in row} - {None} == {0, 1, 2, 3}
    assert records("align", found[3]["id"], "--model", "deep/model") == [found[3]]
    assert records("split", found[3]["id"], "--model", "deep/model") == [found[3]]
    assert records("split", found[3]["id"], "--model", "deep/model", "--max-tokens", 900) == [
        found[3]
    ]
    doc = spacy.load("deep/model")(Path(found[3]["id"]).read_text(encoding="utf-8"))
    assert doc._.alignment_ids == ids(found)[3]
    assert run("align", LEAFLETS, "--model", "deep/model").stdout.startswith("4 topics\n")


def test_two_processes_give_the_result_of_one(monkeypatch):
    monkeypatch.setattr(workers, "BATCH_DOCUMENTS", 2)
    arguments = "align", LEAFLETS, EXAMPLES / "texts" / "talk.vtt", "--topics", 4
    assert records(*arguments, "--n-process", 2) == records(*arguments)


def test_evaluate_sets_baselines_beside_the_scores():
    Path("a.ref").write_text("\n".join(["=" * 10, *BREAD, "=" * 10, *STARS[:4], "=" * 10]))
    (rows,) = records("evaluate", "a.ref", "--known")
    assert {name: row["window_diff"] for name, row in rows.items()} == {
        "ap_segmenter": 0,
        "never cutting": 2 / 8,
        "even spacing": 2 / 8,
    }
    assert [row["count_ratio"] for row in rows.values()] == [1, 0.5, 1]
    assert "never cutting" in run("evaluate", "gold.jsonl").stdout


def test_evaluate_can_tell_the_number_of_segments():
    Path("gold.jsonl").write_text(json.dumps({"units": BREAD + STARS, "masses": [2] * 6}))
    (told,), (untold,) = (records("evaluate", "gold.jsonl", *flag) for flag in (["--known"], []))
    assert untold["ap_segmenter"]["count_ratio"] < told["ap_segmenter"]["count_ratio"] == 1


def test_a_gold_record_chooses_its_language_unless_a_flag_does():
    Path("b.jsonl").write_text(json.dumps({"units": BREAD, "masses": [6], "lang": "qq"}))
    assert 'b.jsonl:1: "lang" is' in run("evaluate", "b.jsonl", status=1).stderr
    assert run("evaluate", "b.jsonl", "--lang", "en").stdout.startswith("1 document ")


def test_evaluate_aligns_within_each_group():
    def record(group, first, second, labels):
        fields = {"group": group, "units": first + second, "masses": [6, 6], "labels": labels}
        return json.dumps(fields) + "\n"

    lines = [record(1, BREAD, STARS, ["a", "b"]), record(2, BREAD, STARS, ["b", "a"])]
    Path("gold.jsonl").write_text("".join(lines * 3))
    (rows,) = records("evaluate", "gold.jsonl", "--topics", 2)
    assert [row["align_error"] for row in rows.values()] == [0, 0.5, 0]


def test_calibrate_learns_to_cut_as_the_gold_does():
    line = json.dumps({"units": (BREAD + STARS) * 2, "masses": [3] * 8})
    Path("gold.jsonl").write_text(f"{line}\n" * 20)
    report = run("calibrate", "gold.jsonl", "--save", "model").stdout
    (before,), (after,) = (
        records("evaluate", "gold.jsonl", *f) for f in ([], ["--model", "model"])
    )
    assert after["ap_segmenter"]["f"] > before["ap_segmenter"]["f"]
    scores = before["ap_segmenter"]
    default = ["default", f"{scores['window_diff']:.3f}", f"{scores['f']:.3f}"]
    assert report.splitlines()[1].split() == default
    assert "keeps the default" not in report


def test_under_spacy_with_an_ascii_locale_and_a_pipe_that_closes():
    line = json.dumps({"text": "Crème brûlée. " * 500}) + "\n"
    Path("many.jsonl").write_text(line * 50)
    command = [sys.executable, "-m", "spacy", "segment", "split", "many.jsonl", "-f", "json"]
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(command, env=environment, **settings) as process:
        assert "Crème".encode() in process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    app(["align", LEAFLETS, "--topics", "3", "--format", "json"], standalone_mode=False)
    output, errors = capsys.readouterr()
    assert len(list(map(json.loads, output.splitlines()))) == 12
    shown = [text in errors for text in ("Fitting...", "Working", "/12")]
    assert shown == [is_terminal] * 3


def test_compiling_is_announced_once(capsys):
    import numba

    from spacy_segment.cli.console import guarded
    from spacy_segment.core.jit import Kernel

    def compile_two():
        Kernel.before_compiling()
        return numba.njit(lambda: 1)(), numba.njit(lambda: 2)()

    guarded(compile_two)()
    assert capsys.readouterr().err.count("Compiling") == 1


def test_components_run_in_the_order_of_a_short_config():
    Path("a.cfg").write_text(
        '[components]\n[components.z]\nfactory = "sentencizer"\n'
        '[components.a]\nfactory = "ap_segmenter"\nn_segments = 3'
    )
    assert len(texts("a.txt", "--config", "a.cfg")) == 3


def test_code_can_register_an_input_format():
    Path("code.py").write_text(
        "from spacy_segment.readers import Document, register_format\n"
        "register_format('shout')(lambda source: [Document(source.read_text().upper())])"
    )
    assert "".join(texts("a.txt", "--code", "code.py", "--input-format", "shout")) == TEXT.upper()


@pytest.mark.parametrize(
    ("flags", "config"),
    [
        (["split", EXAMPLES / "texts" / "lighthouses.txt"], "ap_paper"),
        (["split", LEAFLETS, "--method", "wmi", "--segments", 4], "wmi_paper_single"),
        (["align", LEAFLETS, "--topics", 3], "wmi_paper_joint"),
    ],
)
def test_published_is_the_papers_config(flags, config):
    def cuts(*more):
        return [[s["start_char"] for s in r["segments"]] for r in records(*flags, *more)]

    path = EXAMPLES.parent / "configs" / f"{config}.cfg"
    Path("a.cfg").write_text(path.read_text().replace('["sentencizer", ', "["))
    assert cuts("--published") == cuts("--config", "a.cfg") != cuts()


@pytest.mark.parametrize(
    ("length", "tokens", "seconds"),
    [
        *[(length, 1200, None) for length in ("1200", "1,200 tokens", "1200t")],
        *[(length, None, 90) for length in ("90s", "1.5m", "1m30s", "1:30", "1 min 30 sec")],
        *[(length, None, 3600) for length in ("1h", "1 Hour", "60 minutes", "1:00:00")],
    ],
)
def test_target_lengths(length, tokens, seconds):
    run("calibrate", "gold.jsonl", "--target-length", length, "--save", "model")
    saved = spacy.util.load_config("model/config.cfg")["components"]["ap_segmenter"]
    assert (saved["target_tokens"], saved["target_seconds"]) == (tokens, seconds)


def test_a_target_length_sets_the_number_of_segments():
    talk = EXAMPLES / "texts" / "talk.vtt"
    (record,) = records("split", talk, "--target-length", "1m")
    assert record["segments"][-1]["end_time"] / len(record["segments"]) == pytest.approx(60, 0.2)
    found = texts(talk, "--target-length", "100 tokens")
    assert len(spacy.blank("en")("".join(found))) / len(found) == pytest.approx(100, 0.2)


def test_a_language_model_writes_titles_and_summaries(monkeypatch):
    def answer(prompts):
        return ["Baking" if "yeast" in prompt else "The night sky" for prompt in prompts]

    for module in "cli.pipeline", "describe.generation":
        monkeypatch.setattr(f"spacy_segment.{module}.load_model", lambda name: answer)
    flags = "a.txt", "--segments", 2, "--titles", "mine"
    (record,) = records("split", *flags)
    assert [segment["title"] for segment in record["segments"]] == ["Baking", "The night sky"]
    written = run("summarize", *flags, "--generate").stdout
    assert written == "Baking\n    Baking\n\nThe night sky\n    The night sky\n"


def test_a_written_summary_is_used_only_if_it_fits():
    sky = "The night sky" + " and more" * 20

    def reply(request):
        return "Baking" if "yeast" in request.prompt else sky

    with serve(reply) as server:
        flags = "a.txt", "--segments", 2, "--titles", "mine", "--endpoint", server.url
        (whole,) = records("summarize", *flags, "--generate")
        (short,) = records("summarize", *flags, "--generate", "--max-tokens", 30)
    assert whole["segments"][0]["title"] == "Baking"
    assert [segment["summary"] for segment in whole["segments"]] == ["Baking", sky]
    assert short["segments"][0]["summary"] == "Baking"
    assert short["segments"][1]["summary"] in " ".join(STARS)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-tokens", 9], "a.txt: The limit of 9 tokens is not kept in "),
        (["--max-sentences", 5, "--units", "paragraphs"], "not kept in 2 segments, of up to 6."),
    ],
)
def test_a_limit_that_cannot_be_kept_is_reported(flags, message):
    assert message in run("split", "a.txt", *flags).stderr
    assert run("split", "a.txt", "--max-tokens", 12, "--max-sentences", 5).stderr == ""


def test_a_folder_run_names_the_files_that_it_skips():
    Path("gold.jsonl").rename("photo.png")
    assert "Skipped (not a format that is read): photo.png" in run("split", ".").stderr

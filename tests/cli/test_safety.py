"""However a command ends, it loses nothing and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import spacy
from commands import LEAFLETS, TEXT, records, run
from spacy.language import Language

from spacy_segment.cli import app
from spacy_segment.features import units

SAVING = {
    "align": ["align", "a.txt", f"{LEAFLETS}/amblerol.txt", "--topics", "2"],
    "find": ["find", "a.txt", "--query", "bread"],
    "calibrate": ["calibrate", "gold.jsonl"],
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture
def saved():
    spacy.blank("de").to_disk("model")
    Path("model/NOTES").write_text("mine")
    return contents("model")


def test_a_save_that_fails_leaves_the_old_pipeline(saved, monkeypatch):
    def fill_the_disk(self, path):
        path.mkdir(exist_ok=True)
        (path / "config.cfg").write_text("[nl")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Language, "to_disk", fill_the_disk)
    result = run("align", LEAFLETS, "--topics", 2, "--save", "model", status=1)
    assert "--save model: No space left" in result.stderr
    assert contents("model") == saved


@pytest.mark.parametrize("n_moves", [1, 2, 5])
def test_a_save_that_is_interrupted_leaves_the_old_pipeline(saved, monkeypatch, n_moves):
    rename, moves = Path.rename, []

    def interrupted(source, target):
        moves.append(rename(source, target))
        if len(moves) == n_moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    run(*SAVING["align"], "--save", "model", status=130)
    assert contents("model") == saved


def test_a_save_keeps_the_users_other_files(saved):
    run(*SAVING["align"], "--save", "model")
    assert spacy.load("model").lang == "en"
    assert contents("model")[Path("model/NOTES")] == b"mine"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", SAVING)
@pytest.mark.parametrize("name", ["model", "new/model"])
def test_an_output_that_fails_saves_nothing(saved, monkeypatch, capsys, command, name):
    before = contents(".")
    with suppress(OSError), Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        status = app([*SAVING[command], "--save", name], standalone_mode=False)
    assert status == 1
    assert "No space left" in capsys.readouterr().err
    assert contents(".") == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["-", "-o", "a.txt"],
        ["-o", "a.txt"],
        ["a.txt", "-o", "link.txt"],
        ["a.txt", "--config", "a.cfg", "-o", "a.cfg"],
        ["a.txt", "--code", "a.py", "-o", "a.py"],
        ["a.txt", "--model", "model", "-o", "model/meta.json"],
    ],
)
def test_an_output_replaces_no_input(saved, monkeypatch, capsys, arguments):
    Path("link.txt").hardlink_to("a.txt")
    Path("a.cfg").write_text("[components]")
    Path("a.py").write_text("")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    before = contents(".")
    with Path("a.txt").open() as source:
        monkeypatch.setattr(sys, "stdin", source)
        assert app(["split", *arguments], standalone_mode=False) == 1
    assert "is also an input" in capsys.readouterr().err
    assert contents(".") == before


def test_an_output_stays_as_private_as_the_file_that_it_replaces():
    Path("out.txt").touch(0o600)
    run("split", "a.txt", "--output", "out.txt")
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600


def test_standard_output_is_not_appended_to_an_input(monkeypatch):
    with Path("a.txt").open("a") as output:
        monkeypatch.setattr(sys, "stdout", output)
        assert app(["split", "a.txt"], standalone_mode=False) == 1
    assert Path("a.txt").read_text() == TEXT


def test_standard_output_in_the_folder_is_no_document(monkeypatch):
    Path("gold.jsonl").unlink()
    with Path("out.txt").open("w") as output:
        monkeypatch.setattr(sys, "stdout", output)
        app(["split", ".", "--format", "json"], standalone_mode=False)
    assert json.loads(Path("out.txt").read_text())["id"] == "a.txt"


def test_align_names_a_document_over_the_limit_and_finishes_the_rest(monkeypatch):
    expected = records("align", LEAFLETS, "--topics", 4)
    monkeypatch.setattr(units, "MAX_UNITS", 100)
    Path("long.txt").write_text("It goes on. " * 101)
    result = run("align", "long.txt", LEAFLETS, "--topics", 4, "--format", "json", status=1)
    assert result.stderr.count("long.txt: The document has 101 units") == 1
    assert list(map(json.loads, result.stdout.splitlines())) == expected


def test_control_characters_in_names_reach_no_message():
    Path("a.jsonl").write_text(json.dumps({"id": "a\x1b[2J\nb\x9b", "text": "Hi."}))
    errors = run("split", "a.jsonl", "c\x07.txt", "--format", "chapters", status=1).stderr
    assert "Error: a [2J b : chapters need times" in errors
    assert "Error: c .txt: No such file" in errors
    assert "--model d e" in run("split", "a.txt", "--model", "d\x08e", status=1).stderr


STALLING = """
import multiprocessing, os, pathlib, time
from spacy.language import Language

@Language.component("stall")
def stall(doc):
    if multiprocessing.parent_process():
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(600)
    return doc
"""


@pytest.mark.parametrize("victim", ["command", "worker", "command outright"])
def test_a_signal_leaves_no_worker_and_the_old_output(victim):
    Path("stall.py").write_text(STALLING)
    Path("a.cfg").write_text('[components]\n[components.stall]\nfactory = "stall"')
    Path("a.jsonl").write_text('{"text": "Hi."}\n' * 65)
    Path("out").write_text("old")
    command = [sys.executable, "-m", "spacy", "segment", "split", "a.jsonl", "-o", "out"]
    command += ["--code", "stall.py", "--config", "a.cfg", "--n-process", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (started := list(Path().glob("*.pid"))):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        pid = int(started[0].stem) if victim == "worker" else process.pid
        os.kill(pid, signal.SIGTERM if victim == "command" else signal.SIGKILL)
        # Workers hold the pipe open, so it ends only when they all have.
        errors = process.communicate(timeout=120)[1]
    assert Path("out").read_text() == "old"
    if victim != "command outright":
        assert not list(Path().glob(".*"))
        assert "Traceback" not in errors
        assert process.returncode == (1 if victim == "worker" else 143)
        assert ("worker process was killed" in errors) == (victim == "worker")

import random

import numpy as np
import pytest
import spacy
import srsly
import typer
from typer.testing import CliRunner

from spacy_segment import set_segments
from spacy_segment.describe import network
from spacy_segment.training.titles.__main__ import main

NOUNS = [a + b + "um" for a in ("bar", "cor", "dil", "fen", "gol", "hux") for b in "bdfklmnprstv"]
SENTENCES = ["we dropped the {} .", "they painted a {} .", "it was near the {} .", "zork the {} ."]


def section(rng):
    """Its heading is the noun after "zork", which the shipped model cannot know."""
    nouns = rng.sample(NOUNS, len(SENTENCES))
    sentences = rng.sample(list(map(str.format, SENTENCES, nouns)), len(SENTENCES))
    return {"title": nouns[-1], "blocks": [{"text": " ".join(sentences)}]}


@pytest.fixture
def train(tmp_path):
    rng = random.Random(0)
    for name in ("one", "two", "more/three"):
        path = tmp_path / "sets" / f"{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        records = [{"lang": "en", "sections": [section(rng) for _ in range(4)]} for _ in range(60)]
        srsly.write_gzip_jsonl(path, records)
    teacher = spacy.blank("en")
    teacher.add_pipe("attribute_ruler").add([[{"LOWER": {"IN": NOUNS}}]], {"POS": "NOUN"})
    teacher.to_disk(tmp_path / "teacher")
    app = typer.Typer()
    app.command()(main)
    common = [str(tmp_path / "sets"), "--teacher", str(tmp_path / "teacher")]
    return lambda output, *flags: CliRunner().invoke(
        app, [*common, "--output", str(output), *flags]
    )


def test_the_model_learns_a_planted_cue(train, tmp_path, monkeypatch):
    installed = network.WEIGHTS.read_bytes()
    result = train(tmp_path / "new", "--epochs", "3")
    assert result.exit_code == 0, result.exception
    assert "three: 60 documents" in result.output
    assert network.WEIGHTS.read_bytes() == installed

    model = network.load_model(tmp_path / "new" / "titles.npz")
    monkeypatch.setattr("spacy_segment.describe.phrases.load_model", lambda: model)
    rng, nlp = random.Random(1), spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    for unseen in (section(rng) for _ in range(10)):
        (segment,) = set_segments(nlp(unseen["blocks"][0]["text"]), [0])
        assert segment._.title.lower().split()[0] == unseen["title"]


def test_a_seed_gives_the_same_weights_and_sets_can_be_left_out(train, tmp_path):
    for name in ("a", "b"):
        result = train(tmp_path / name, "--leave-out", "two,three", "--epochs", "1", "--seed", "5")
        assert "Fitting to 240 headings" in result.output
    for file in ("titles.npz", "priors.npz"):
        with np.load(tmp_path / "a" / file) as one, np.load(tmp_path / "b" / file) as other:
            np.testing.assert_equal(dict(one), dict(other))


def test_mistakes_are_named(train, tmp_path):
    def refusal(*arguments):
        result = train(*arguments)
        assert result.exit_code == 2
        return " ".join(result.output.replace("│", " ").split())

    assert "has the installed weights" in refusal(network.WEIGHTS.parent)
    assert "no set four" in refusal(tmp_path, "--leave-out", "four")
    assert "English, titled sections" in refusal(tmp_path, "--leave-out", "one,two,three")

"""Texts, and ways to run the commands on them in this process."""

import json
from pathlib import Path

from typer.testing import CliRunner

from spacy_segment.cli import app

EXAMPLES = Path(__file__).parents[2] / "examples"
LEAFLETS = str(EXAMPLES / "texts" / "leaflets")
BREAD = [
    "Bread dough needs flour, water and yeast.",
    "The yeast makes the dough rise.",
    "Knead the dough until the flour is gone.",
    "Bake the bread when the dough has risen.",
    "Good flour makes good bread.",
    "The yeast dies as the bread bakes.",
]
STARS = [
    "A telescope shows planets and stars.",
    "The planets orbit our star.",
    "Point the telescope at the brightest planet.",
    "Moons orbit that planet.",
    "A larger telescope shows fainter stars and moons.",
    "Stars twinkle but planets and moons do not.",
]
TEXT = " ".join(BREAD) + "\n\n" + " ".join(STARS) + "\n"


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(*arguments, **settings):
    lines = run(*arguments, "--format", "json", **settings).stdout.splitlines()
    return list(map(json.loads, lines))


def texts(*arguments, **settings):
    (record,) = records("split", *arguments, **settings)
    return [segment["text"] for segment in record["segments"]]


def ids(found):
    return [[segment["alignment_id"] for segment in record["segments"]] for record in found]

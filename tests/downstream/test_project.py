import csv
import json
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
import spacy

LOAD = """
import json, sys, spacy
sys.path.insert(0, "installed")
print(json.dumps(spacy.load("en_leaflets")(sys.stdin.read())._.alignment_ids))
"""


@pytest.fixture
def project(examples_dir, tmp_path):
    results = shutil.ignore_patterns("corpus", "packages", "pipelines", "reports", "project.lock")
    return shutil.copytree(examples_dir / "project", tmp_path / "project", ignore=results)


def python(project, *arguments, stdin=""):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, cwd=project, input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def test_the_project_runs_and_its_package_loads(project, leaflet_texts, monkeypatch):
    pytest.importorskip("pip")
    if tuple(map(int, version("setuptools").split(".")[:2])) < (70, 1):
        pytest.skip("building a wheel offline needs setuptools 70.1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")

    assert "Align F" in python(project, "-m", "spacy", "project", "run", "all")
    assert (
        spacy.load(project / "pipelines/trained/model-best").meta["performance"]["segments_f"] > 0.5
    )
    assert "12 documents" in (project / "reports" / "leaflets.html").read_text(encoding="utf8")
    assert len(read_table(project / "reports" / "leaflets.csv")) == 12
    found = {row["id"]: row["storage"] for row in read_table(project / "reports" / "found.csv")}
    assert found["calmivex"]
    assert not found["glimmerin"]
    assert "store, keep" in (project / "reports" / "found.html").read_text(encoding="utf8")
    assert "3 changed, 1 added" in (project / "reports" / "changes.html").read_text(encoding="utf8")

    (wheel,) = project.glob("packages/*.whl")
    python(project, "-m", "pip", "install", "--no-deps", "--target", "installed", wheel)
    (metadata,) = project.glob("installed/*.dist-info/METADATA")
    assert "Requires-Dist: spacy-segment" in metadata.read_text(encoding="utf8").replace("_", "-")

    unseen = leaflet_texts["calmivex"]
    topics = json.loads(python(project, "-c", LOAD, stdin=unseen))
    assert topics == spacy.load(project / "pipelines" / "fitted")(unseen)._.alignment_ids
    assert len(set(topics) - {None}) >= 4


def test_the_project_learns_from_headings_to_outline_a_pdf(project):
    for module in "pypdfium2", "turbohtml":
        pytest.importorskip(module)
    python(project, "-m", "spacy", "project", "run", "documents")
    rows = read_table(project / "reports" / "calmivex.csv")
    assert 5 <= len(rows) <= 7
    assert int(rows[-1]["page"]) > 1
    markdown = (project / "reports" / "calmivex.md").read_text(encoding="utf8")
    assert all(f"# {row['title']}\n" in markdown for row in rows)
    assert "fictional leaflet" not in markdown

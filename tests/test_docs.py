"""The manual's samples run, its links lead somewhere, and its configs assemble."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli import app
from topics import BREAD, CATS, STOCKS, THREE, masses
from typer.testing import CliRunner

from spacy_segment.cli import app as commands

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
SAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
CONSOLE = re.compile(r"^```console\n\$ spacy-segment ([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXTRAS = {
    "dask": "distributed",
    "langchain": "langchain_text_splitters",
    "llama_index": "llama_index.core",
    "sentence-transformers/": "sentence_transformers",
}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if SAMPLE.search(text)])
def test_samples_run(page, tmp_path, monkeypatch, request):
    for folder in "examples", "configs":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "sample"}
    for code in SAMPLE.findall(PAGES[page]):
        for mention, module in EXTRAS.items():
            if mention in code:
                pytest.importorskip(module)
        if '"en_core_web_md"' in code:
            code = code.replace('"en_core_web_md"', repr(request.getfixturevalue("vectors_model")))
        exec(compile(code, page, "exec"), namespace)


@pytest.mark.parametrize(
    ("command", "shown"), CONSOLE.findall(PAGES["README.md"]), ids=lambda text: text.split()[0]
)
def test_the_readme_shows_real_output(command, shown, monkeypatch):
    monkeypatch.chdir(ROOT)
    output = CliRunner().invoke(commands, shlex.split(command)).stdout
    assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), output, re.DOTALL), output


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.cfg")), ids=lambda p: p.stem)
def test_configs_are_filled_and_assemble(path, tmp_path):
    done = CliRunner().invoke(app, ["assemble", str(path), str(tmp_path)])
    assert done.exit_code == 0, done.output
    nlp = spacy.load(tmp_path)
    name = nlp.pipe_names[-1]
    written = spacy.util.load_config(path)["components"][name]
    assert written == spacy.blank("en").from_config(nlp.config).config["components"][name]
    if path.stem.endswith("default"):
        default = spacy.blank("en")
        default.add_pipe(name)
        assert written == default.config["components"][name]
    if path.stem.endswith("joint"):
        docs = list(nlp.pipe([f"{CATS} {STOCKS}", f"{STOCKS} {CATS}", f"{CATS} {STOCKS}"]))
        assert [doc._.alignment_ids for doc in docs] == [[0, 1], [1, 0], [0, 1]]
    else:
        assert masses(nlp(THREE, component_cfg={name: {"n_segments": 3}})) == [6, 6, 6]
        assert masses(nlp(BREAD)) == [6]

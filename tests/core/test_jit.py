"""Kernels give the same results whether they are compiled or not."""

import subprocess
import sys
from pathlib import Path

import pytest
from topics import FACTORIES, THREE, pipeline, planted, results

from spacy_segment.core.jit import Kernel

ESSAY = Path(__file__).parents[2] / "examples/texts/lighthouses.txt"


@pytest.mark.parametrize("settings", [{}, {"n_segments": 4}, {"levels": 2, "max_tokens": 150}])
@pytest.mark.parametrize("factory", FACTORIES)
def test_both_ways_agree(factory, settings, monkeypatch):
    texts = [ESSAY.read_text(encoding="utf-8"), THREE, *(planted([5, 9, 7], i) for i in range(5))]
    nlp, found = pipeline(factory, **settings), []
    for allowance in 10**12, 0:
        monkeypatch.setattr(Kernel, "allowance", allowance)
        found.append([results(nlp(text)) for text in texts])
    assert found[0] == found[1]


@pytest.mark.parametrize(
    "command",
    [
        "split lighthouses.txt talk.vtt",
        "align leaflets",
        "find leaflets --query storage=store",
        "compare versions/rules-2024.md versions/rules-2025.txt",
    ],
)
def test_a_few_pages_need_no_compiler(command):
    code = """
import sys
from spacy_segment.cli import app
app(sys.argv[1:], standalone_mode=False)
print("numba" in sys.modules)
"""
    arguments = [sys.executable, "-c", code, *command.split()]
    done = subprocess.run(arguments, capture_output=True, cwd=ESSAY.parent, check=True)
    assert done.stdout.split()[-1] == b"False"

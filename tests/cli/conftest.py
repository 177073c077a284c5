import json
from pathlib import Path

import pytest
from commands import BREAD, STARS, TEXT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    Path("gold.jsonl").write_text(json.dumps({"units": BREAD + STARS, "masses": [6, 6]}))

"""The converter of public corpora, on two-segment samples in their forms."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from spacy_segment import read_gold

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "make_sets.py"
UNITS = ["One.", "Two.", "Ten."]
ANSWER = '<QAPair><Question qtype="{}"/><Answer>{}</Answer></QAPair>'
# The first file is the one that is named.
SAMPLES = {
    "choi": {"0.ref": "==========\nOne.\nTwo.\n========,2,Title.\nTen.\n==========\n"},
    "headings": {"a.md": "# A\n\nOne.\n\nTwo.\n\n## B\n\nTen.\n"},
    "jats": {
        "a.xml": "<a><body><sec><p>One.</p><p>Two.</p><sec><p>Ten.</p></sec></sec></body></a>"
    },
    "medquad": {"a.xml": f"<a>{ANSWER.format('x', 'One. Two.')}{ANSWER.format('y', 'Ten.')}</a>"},
    "multiseg": {"a.label": "5 0::0-1\n", "a.0": "\n".join(UNITS)},
    "qmsum": {
        "a.json": {
            "topic_list": [{"topic": "A", "relevant_text_span": [["0", "1"]]}],
            "meeting_transcripts": [{"speaker": "A", "content": u + " {gap}"} for u in UNITS],
        }
    },
    "tinyrec": {
        "a_anno.json": {"a": {"coarse": [[0, 2, "A"], [3, 3, "B"]]}},
        "a.json": {"a": {"entries": [{}, *({"doc": unit} for unit in UNITS)]}},
    },
    "dialseg": {"a.json": [{"utterances": UNITS, "segments": [2, 1]}]},
    "spokennlp": {"a.jsonl": {"text": UNITS, "labels": [0, 1, 1]}},
    "vcsum": {
        "a.txt": "\n".join(
            json.dumps({"av_num": 1, "context": [u]}) for u in (UNITS[:2], UNITS[2:])
        )
    },
    "opp115": {"p/a.html": "One.<br>Two.|||Ten.", "annotations/a.csv": ",,1,,0,A\n,,2,,0,A\n"},
}


@pytest.mark.parametrize("form", SAMPLES)
def test_each_form_gives_gold_that_is_read(nlp, write, tmp_path, monkeypatch, form):
    paths = [write(n, c if isinstance(c, str) else json.dumps(c)) for n, c in SAMPLES[form].items()]
    output = tmp_path / "gold" / "set.jsonl.gz"
    monkeypatch.setattr(sys, "argv", ["", form, str(output), str(paths[0]), "--gold"])
    runpy.run_path(str(SCRIPT), run_name="__main__")
    (doc,) = read_gold(nlp, output)
    assert list(map(str, doc.spans["segments"])) == ["One. Two.", "Ten."]

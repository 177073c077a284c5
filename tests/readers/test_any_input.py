"""Whatever a file holds, it gives segments that cover its text, or an error that names it."""

import io
import json
import os
import random
import zipfile
from functools import cache

import pytest

from spacy_segment import read_docs, read_gold
from spacy_segment.structure import get_structure
from spacy_segment.timing import get_cues

N_TRIALS = int(os.environ.get("SPACY_SEGMENT_TRIALS", 40))
CUE = {"start": 0, "end": 1.5, "text": "Bees fly.", "speaker": "A"}
SRT = "".join(
    f"{n}\n00:00:{n * 20 - 19:02},000 --> 00:00:{n * 20:02},000\nAnn: {text}\n\n"
    for n, text in [(1, "Bees fly."), (2, "So.")]
)
SAMPLES = {
    ".txt": "Ann  0:00\nBees fly.\n\nBo  0:05\nSo. [Music]\n\nAnn  0:09\nYes.\n",
    ".text": "0:00\nAnn\nBees fly\n0:05\nBo\nso\n0:09\nAnn\nyes\n",
    ".chapters": "0:00 Bees\n0:20 Trains\n",
    ".md": "## Bees\n\nAnn: Bees fly.\n\n<!-- not a cut -->\n### On\n\n## Trains (0:23)\n\nSo.\n",
    ".srt": SRT,
    ".vtt": "WEBVTT\n\n" + SRT.replace(",", ".").replace("Ann: Bees", "<v Ann><u>Bees</u>"),
    ".sbv": "0:00:01.000,0:00:02.000\nBees[br]fly.\n",
    ".json": json.dumps({"segments": [CUE, CUE]}),
    ".jsonl": json.dumps(
        {"text": "So.", "segments": [{"start_char": 0, "end_char": 15, "text": "Ann: Bees fly. "}]}
    ),
    ".tsv": "start\tend\ttext\n0\t1500\tBees fly.\n1500\t3000\tSo.\n",
    ".csv": 'id,text\n1,"Bees, fly."\n2,So.\n',
    ".html": "<meta charset=utf-8><h1>Bees</h1><li>Fly<h2>So</h2><table><tr><td>a<td>b<tr>",
    ".eml": "From: Ann <a@example.org>\nSubject: =?utf-8?q?Bees?=\n"
    'Content-Type: multipart/mixed; boundary="b"\n\n--b\n\nBees fly.\n'
    "--b\nContent-Type: text/html; charset=utf-8\n\n<p>So.\n--b--\n",
    ".docx": '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    "<w:body><w:p><w:r><w:t>Bees fly.</w:t></w:r></w:p></w:body></w:document>",
}
PIECES = [
    *(bytes([byte]) for byte in b'\0\x1b\xff\n\r ",:<>[]{}'),
    *(b"\n\n", b"-->", b"9" * 400, b"1e999", b"-1", b"null", b"\\ud83d", b"&#xd800;", b"&#0;"),
    *(b"# ", b"0:07", b"<main>", b"<nav>", b"<pre>", b"<b>", b"<h1>", b"WEBVTT"),
    *map(str.encode, "\ufeff蜂²"),
]


@cache
def sample(suffix):
    if suffix == ".pdf":
        pytest.importorskip("pypdfium2")
        file = pytest.importorskip("fpdf").FPDF()
        file.set_compression(False)
        file.add_page()
        for size, text in [(16, "Bees"), (11, "They fly. " * 30), (16, "Trains"), (11, "- So.")]:
            file.set_font("Times", "", size)
            file.multi_cell(0, 6, text, new_x="LMARGIN")
        return bytes(file.output())
    if suffix in (".html", ".eml"):
        pytest.importorskip("turbohtml")
    return SAMPLES[suffix].encode()


def packed(xml):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), xml)
    return data.getvalue()


def damaged(data, seed):
    rng = random.Random(seed)
    if seed % 20 == 0:
        return rng.randbytes(rng.randrange(200))
    for _ in range(rng.randint(1, 4)):
        start, other = (rng.randrange(len(data) + 1) for _ in range(2))
        new = rng.choice([rng.choice(PIECES), data[other : other + 20], b""])
        data = data[:start] + new + data[start + rng.choice([0, 0, 1, 8]) :]
    return data


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [*SAMPLES, ".pdf"])
def test_damaged_files(nlp, split, write, suffix):
    texts, paths = [], []
    for seed in range(N_TRIALS):
        data, errors = damaged(sample(suffix), seed), []
        if suffix == ".docx":
            data = packed(data) if seed % 2 else damaged(packed(sample(suffix)), seed)
        path = write(f"{seed}{suffix}", data)
        docs = list(read_docs(nlp, path, on_error=errors.append))
        for doc in docs:
            ranges = [*(block[1:3] for block in get_structure(doc).blocks), *get_cues(doc)]
            assert all(0 <= start <= end <= len(doc.text) for start, end, *_ in ranges)
        if not errors:
            paths.append(path)
            texts += [doc.text for doc in docs]
        for doc in read_gold(nlp, path, on_error=errors.append):
            assert [t.i for span in doc.spans["segments"] for t in span] == list(range(len(doc)))
        assert_are_ours(errors, path)
    flags = *paths, "--lang", "en", "--max-sentences", 2
    records = map(json.loads, split(*flags).rstrip().split("\n"))
    assert ["".join(s["text"] for s in record["segments"]) for record in records] == texts
    assert "\x1b" not in split(*flags, output="text")
    assert split(*flags, output="markdown").endswith("\n")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".chapters", ".md", ".jsonl"])
def test_damaged_cuts(split, write, suffix):
    talk = write("a.srt", SRT)
    for seed in range(N_TRIALS // 2):
        path = write(f"cuts{suffix}", damaged(sample(suffix), seed))
        try:
            segments = json.loads(split(talk, "--cuts", path))["segments"]
        except ValueError as error:
            assert f"{path}:" in str(error) and "[E" not in str(error)
        else:
            assert [segment["start_char"] for segment in segments] in ([0], [0, 15])


def assert_are_ours(errors, path):
    """Ours begin with the file and are whole sentences, unlike Python's and spaCy's."""
    strange = {m for m in map(str, errors) if not m.endswith((".", '"')) or "[E" in m}
    assert strange == set()
    assert all(str(error).startswith(str(path)) for error in errors)

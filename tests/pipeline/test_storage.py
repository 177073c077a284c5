"""Results and pipelines survive every way that spaCy stores or moves them."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from topics import CATS, FACTORIES, THREE, masses, pipeline, planted, results

each_factory = pytest.mark.parametrize("factory", FACTORIES)

ROUND_TRIPS = {
    "bytes": lambda doc, vocab: Doc(vocab).from_bytes(doc.to_bytes()),
    "docbin": lambda doc, vocab: next(
        DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    ),
    "json": lambda doc, vocab: Doc(vocab).from_json(
        srsly.json_loads(srsly.json_dumps(doc.to_json()))
    ),
    "pickle": lambda doc, vocab: pickle.loads(pickle.dumps(doc)),
    "copy": lambda doc, vocab: doc.copy(),
}


def run_python(code, *arguments):
    command = [sys.executable, *code, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("trip", ROUND_TRIPS)
def test_results_of_two_segmenters_survive(trip):
    nlp = pipeline("ap_segmenter", levels=2, n_segments=2)
    nlp.add_pipe("wmi_segmenter", config={"spans_key": "other"})
    doc = nlp(THREE)
    restored = ROUND_TRIPS[trip](doc, spacy.blank("en").vocab)
    assert (len(results(restored)), masses(restored, "other")) == (2, [6, 6, 6])
    assert results(restored) == results(doc)
    assert results(restored, "other") == results(pipeline("wmi_segmenter")(THREE))


def test_a_key_may_end_like_a_first_level():
    found = [
        pipeline("ap_segmenter", levels=2, n_segments=1, spans_key=key)(THREE)
        for key in ("a_level1", "a")
    ]
    assert results(found[0], "a_level1") == results(found[1], "a")
    assert len(found[0].spans["a_level1"][0]._.subsegments) == 3


def test_joined_docs_keep_their_segments():
    docs = list(pipeline("ap_segmenter").pipe([THREE, CATS]))
    assert results(Doc.from_docs(docs)) == results(docs[0]) + results(docs[1])


@each_factory
def test_pipelines_survive(factory, tmp_path):
    nlp = pipeline(factory, max_sentences=5)
    expected = results(nlp(THREE))
    nlp.to_disk(tmp_path)
    assert results(spacy.load(tmp_path)(THREE)) == expected
    assert results(pickle.loads(pickle.dumps(nlp))(THREE)) == expected
    overridden = spacy.load(tmp_path, config={"components.segmenter.max_sentences": None})
    assert masses(overridden(THREE)) == [6, 6, 6]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (b"not msgpack", "is damaged"),
        (srsly.msgpack_dumps({"format": 1, "calibration": {"keys": []}}), "is damaged"),
        (srsly.msgpack_dumps({"format": 2}), "is damaged"),
        (srsly.msgpack_dumps({"format": 4}), "Upgrade spacy-segment"),
    ],
)
@each_factory
def test_unreadable_state(factory, state, message):
    with pytest.raises(ValueError, match=message):
        pipeline(factory).get_pipe("segmenter").from_bytes(state)


WORKERS = """
import multiprocessing, sys
from topics import *
multiprocessing.set_start_method(sys.argv[1])
nlp = pipeline("ap_segmenter")
nlp.add_pipe("wmi_segmenter", config={"spans_key": "other", "align": False})
texts = [THREE, "", CATS, planted([7, 9])]
read = lambda docs: [(results(doc), results(doc, "other")) for doc in docs]
print(read(nlp.pipe(texts)) == read(nlp.pipe(texts, n_process=2, batch_size=1)))
"""


@pytest.mark.parametrize("method", ["spawn"] + ["fork"] * (sys.platform == "linux"))
def test_processes(method):
    assert run_python(["-c", WORKERS], method) == "True\n"


@each_factory
def test_threads(factory):
    nlp, other = pipeline(factory), pipeline(factory)
    texts = [planted([5 + seed % 7, 9, 6], seed) for seed in range(60)]
    docs = list(nlp.pipe(texts, disable=["segmenter"]))
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(nlp.get_pipe("segmenter"), docs))
    assert list(map(results, found)) == [results(other(text)) for text in texts]


@each_factory
def test_memory_zone(factory):
    nlp, expected = pipeline(factory), results(pipeline(factory)(THREE))
    n_strings = len(nlp.vocab.strings)
    for _ in range(2):
        with nlp.memory_zone():
            assert results(nlp(THREE)) == expected
    assert len(nlp.vocab.strings) == n_strings


def test_a_blank_pipeline_loads_nothing_heavy():
    code = """
import sys, spacy
before = set(sys.modules)
print(spacy.blank("en").has_factory("ap_segmenter"), {"numba", "scipy"} & set(sys.modules) - before)
"""
    assert run_python(["-c", code]) == "True set()\n"


def test_another_librarys_extension_is_left_alone():
    code = """
import warnings, spacy
spacy.tokens.Span.set_extension("keywords", default="theirs")
from topics import *
with warnings.catch_warnings(record=True) as caught:
    span = pipeline("ap_segmenter")(THREE)._.segments[2]
from spacy_segment.describe.attributes import get_keywords
print(span._.keywords, get_keywords(span)[0], "Span._.keywords" in str(caught[0].message))
"""
    assert run_python(["-c", code]) == "theirs dough True\n"


def test_kernels_run_without_a_writable_cache():
    code = """
import tempfile, numpy, numba
def refuse(*args, **kwargs):
    raise PermissionError("read-only file system")
tempfile.TemporaryFile = refuse  # how numba tries out each cache folder
from spacy_segment.core import jit
from spacy_segment.core.text import bags
jit.Kernel.allowance = 0
counts = bags.make_bags(numpy.array([0, 2]), numpy.zeros(2, "int32"), 1).counts
print(counts, bags._link.compiled.stats.cache_path)
"""
    assert run_python(["-c", code]) == "[2.] None\n"

"""Word vectors and sentence encoders."""

import json
import logging
import multiprocessing

import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors
from topics import BREAD, CATS, FACTORIES, THREE, masses, pipeline, results

pytestmark = pytest.mark.parametrize("factory", FACTORIES)

# No content word comes twice, so only meaning can tell the two subjects apart.
ANIMALS = "Lions roar. Tigers prowl. Wolves howl. Bears hibernate. Foxes hunt rabbits. "
MONEY = (
    "Banks lend. Investors buy shares. Taxes rose. Inflation hurts savings. Markets crashed. "
    "Loans carry interest. Profits fell. Mortgages cost money. Currencies fluctuate."
)
UNREPEATED = ANIMALS + MONEY
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def with_vectors(factory, **config):
    nlp = pipeline(factory, **config)
    for axis, text in enumerate([ANIMALS, MONEY]):
        for token in nlp.make_doc(text.lower()):
            nlp.vocab.set_vector(token.text, np.eye(3, dtype="f")[axis])
    return nlp


def test_vectors_join_the_words(factory):
    assert masses(pipeline(factory)(UNREPEATED)) == [14]
    doc = with_vectors(factory)(UNREPEATED)
    assert masses(doc) == [5, 9]
    assert doc._.segments[1]._.boundary_strength == pytest.approx(0.66, abs=0.005)
    assert masses(with_vectors(factory)(UNREPEATED.upper())) == [5, 9]
    assert masses(with_vectors(factory, embeddings=None)(UNREPEATED)) == [14]


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_unknown_words_and_broken_vectors_say_nothing(factory, value):
    nlp = with_vectors(factory)
    for word in "lions", "banks", "cats":
        nlp.vocab.set_vector(word, np.full(3, value, dtype="f"))
    assert masses(nlp(UNREPEATED)) == [5, 9]
    assert results(nlp(f"{CATS} {BREAD}")) == results(pipeline(factory)(f"{CATS} {BREAD}"))


def test_vectors_added_later_are_used(factory):
    nlp = pipeline(factory)
    nlp.vocab.set_vector("other", np.ones(3, dtype="f"))
    assert masses(nlp(UNREPEATED)) == [14]
    for axis, text in enumerate([ANIMALS, MONEY]):
        for token in nlp.make_doc(text.lower()):
            nlp.vocab.set_vector(token.text, np.eye(3, dtype="f")[axis])
    assert masses(nlp(UNREPEATED)) == [5, 9]


def test_floret_vectors(factory):
    nlp = pipeline(factory, n_segments=3)
    table = np.random.default_rng(0).normal(size=(500, 16)).astype("f")
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings, data=table, mode="floret", minn=3, maxn=4
    )
    doc = nlp(THREE)
    assert masses(doc) == [6, 6, 6]
    assert results(doc) != results(pipeline(factory, n_segments=3)(THREE))


CALLS = []


@spacy.registry.misc("test_encoder")
def make_encoder(fault: str = ""):
    def encode(texts):
        CALLS.append(texts)
        if fault == "shape":
            return [1.0]
        broken = [np.nan, np.inf] if fault == "nan" else [0, 1]
        return [[1, 0] if t in ANIMALS else broken if "Taxes" in t else [0, 1] for t in texts]

    return encode


def encoder(model, **settings):
    return {"@misc": "spacy_segment.SentenceEncoder.v1", "model": model, **settings}


@pytest.mark.parametrize("fault", ["", "nan"])
def test_an_encoder_sees_each_unit_once_across_documents(factory, fault):
    nlp = pipeline(factory, embeddings=encoder({"@misc": "test_encoder", "fault": fault}))
    CALLS.clear()
    docs = list(nlp.pipe([UNREPEATED, "", MONEY + " " + ANIMALS]))
    assert list(map(masses, docs)) == [[5, 9], [], [9, 5]]
    assert list(map(len, CALLS)) == [14]


def test_an_encoder_of_the_wrong_shape(factory):
    with pytest.raises(ValueError, match="one vector for each text"):
        pipeline(factory, embeddings=encoder({"@misc": "test_encoder", "fault": "shape"}))(CATS)


def test_the_prompt_comes_before_each_unit(factory):
    pipeline(factory, embeddings=encoder({"@misc": "test_encoder"}, prompt="query: "))(ANIMALS)
    assert CALLS[-1][:2] == ["query: Lions roar.", "query: Tigers prowl."]


def test_a_function_takes_no_device(factory):
    with pytest.raises(ValueError, match="Leave `device` out"):
        pipeline(factory, embeddings=encoder({"@misc": "test_encoder"}, device="cpu"))


def test_minilm(factory, caplog, capsys):
    pytest.importorskip("sentence_transformers")
    nlp = pipeline(factory, embeddings=encoder(MINILM, device="cpu"))
    assert [masses(nlp(text)) for text in (UNREPEATED, THREE, CATS)] == [[5, 9], [6, 6, 6], [6]]
    capsys.readouterr()
    with caplog.at_level(logging.INFO):
        nlp(CATS)
    assert capsys.readouterr().err == ""
    with pytest.raises(RuntimeError, match="abacus"):
        pipeline(factory, embeddings=encoder(MINILM, device="abacus"))(CATS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}),
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}]),
    ],
)
def test_an_encoders_own_code_is_never_run(factory, tmp_path, name, content):
    pytest.importorskip("sentence_transformers")
    (tmp_path / name).write_text(json.dumps(content))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ValueError, match="never runs such code"):
        pipeline(factory, embeddings=encoder(str(tmp_path)))(CATS)
    assert not (tmp_path / "ran").exists()


def test_a_forked_worker_encodes_after_its_parent(factory):
    pytest.importorskip("sentence_transformers")
    torch = pytest.importorskip("torch")
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs fork")
    nlp = pipeline(factory, embeddings=encoder(MINILM))
    n_threads = torch.get_num_threads()
    torch.set_num_threads(2)
    expected = masses(nlp(THREE))
    context = multiprocessing.get_context("fork")
    found = context.Queue()
    worker = context.Process(target=lambda: found.put(masses(nlp(THREE))))
    worker.start()
    try:
        assert found.get(timeout=120) == expected
    finally:
        worker.kill()
        torch.set_num_threads(n_threads)


def test_en_core_web_md(factory, vectors_model):
    nlp = spacy.load(vectors_model)
    nlp.add_pipe(factory)
    assert [masses(nlp(text)) for text in (THREE, CATS)] == [[6, 6, 6], [6]]
    assert nlp(THREE)._.segments[2]._.keywords[0] == "dough"
    assert masses(pipeline(factory, vocab=nlp.vocab, n_segments=2)(UNREPEATED)) == [5, 9]

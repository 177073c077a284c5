import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import spacy
import srsly
import Stemmer
from planted_topics import fit, pipeline, sentence_topics

# Each was fitted on the example leaflets, by the release that had this format, with its results.
SAVED = Path(__file__).parent / "saved"
FORMAT_1 = SAVED / "format-1"


def segmenter(nlp):
    return nlp.get_pipe("wmi_segmenter")


def through_disk(nlp, folder):
    nlp.to_disk(folder)
    return spacy.load(folder)


def through_source(nlp, folder):
    nlp.to_disk(folder)
    names = ["sentencizer", "wmi_segmenter"]
    config = {
        "nlp": {"lang": "en", "pipeline": names},
        "components": {name: {"source": str(folder)} for name in names},
    }
    return spacy.util.load_model_from_config(config, auto_fill=True)


def through_package(nlp, folder):
    nlp.to_disk(folder / "pipeline")
    command = [sys.executable, "-m", "spacy", "package", "pipeline", ".", "--build", "none"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return spacy.load(next(folder.glob("en_*/en_*/en_*")))


@pytest.mark.parametrize(
    "copy",
    [
        through_disk,
        through_source,
        through_package,
        lambda nlp, _: pipeline().from_bytes(nlp.to_bytes()),
        lambda nlp, _: pickle.loads(pickle.dumps(nlp)),
    ],
    ids=["disk", "source", "package", "bytes", "pickle"],
)
def test_topics_survive(fitted, unseen, tmp_path, copy):
    loaded = copy(fitted, tmp_path)
    assert segmenter(loaded).topics == segmenter(fitted).topics
    assert segmenter(loaded).term_weights == segmenter(fitted).term_weights
    assert sentence_topics(map(loaded, unseen.texts)) == unseen.topics


def test_a_corpus_in_the_config_is_fitted(planted, unseen, tmp_path):
    srsly.write_jsonl(tmp_path / "texts.jsonl", ({"text": text} for text in planted.texts))
    nlp = pipeline(n_topics=4)
    corpus = {"@readers": "spacy_segment.Corpus.v1", "path": str(tmp_path / "texts.jsonl")}
    nlp.config["initialize"]["components"]["wmi_segmenter"] = {"corpus": corpus}
    nlp.initialize()
    assert sentence_topics(map(nlp, unseen.texts)) == unseen.topics


def test_loading_an_unfitted_state_forgets_the_topics(fitted):
    assert segmenter(fitted).from_bytes(segmenter(pipeline()).to_bytes()).topics == []


@pytest.mark.parametrize("number", [1, 2])
def test_topics_of_earlier_formats_open_whole(leaflets, number):
    nlp, folder = pipeline(), SAVED / f"format-{number}"
    stored = srsly.read_msgpack(folder / "state.msgpack")["topics"]
    state = segmenter(nlp).from_disk(folder).to_bytes()
    for _ in range(2):  # and once they have been saved again
        for topic, old in zip(segmenter(nlp).topics, stored["topics"], strict=True):
            assert vars(topic) == {"title": topic.title} | old | {"keywords": list(old["keywords"])}
        assert set(segmenter(nlp).term_weights) == set(stored["terms"])
        # Today's boundary model may move a cut, but not change the topics or their order.
        docs = nlp.pipe(leaflets)
        results = [[[s._.alignment_id, s.label_] for s in doc._.segments] for doc in docs]
        assert results == [[s[1:] for s in own] for own in srsly.read_json(folder / "results.json")]
        segmenter(nlp).from_bytes(state)


def test_damaged_topics_of_format_1_are_refused():
    data = (FORMAT_1 / "state.msgpack").read_bytes()
    with pytest.raises(ValueError, match="is damaged"):
        segmenter(pipeline()).from_bytes(data[:-500] + bytes([data[-500] ^ 1]) + data[-499:])


def test_format_1_topics_get_titles():
    topics = segmenter(pipeline()).from_disk(FORMAT_1).topics
    assert "expiry" in topics[5].keywords
    assert topics[5].title == "storage"
    assert topics[0].title.lower() == ", ".join(topics[0].keywords[:3]).lower()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-500] + bytes([data[-500] ^ 1]) + data[-499:],
        lambda data: b"",
    ],
    ids=["cut short", "one bit", "empty"],
)
def test_a_damaged_state_is_refused_and_changes_nothing(fitted, damage):
    state = segmenter(fitted).to_bytes()
    with pytest.raises(ValueError, match="is damaged"):
        segmenter(fitted).from_bytes(damage(state))
    assert segmenter(fitted).to_bytes() == state


def test_a_newer_state_is_refused(fitted):
    state = srsly.msgpack_loads(segmenter(fitted).to_bytes())
    with pytest.raises(ValueError, match="Upgrade spacy-segment"):
        segmenter(fitted).from_bytes(srsly.msgpack_dumps(state | {"format": state["format"] + 1}))


@pytest.mark.parametrize("name", ["Warnings: children", "#1", "a=b", "; note", "[x]", "dose "])
def test_a_name_that_a_config_would_lose_is_refused_at_once(name):
    with pytest.raises(ValueError, match="could not read back"):
        pipeline(seed_words={name: ["children"]})


def test_other_odd_names_survive(leaflets, tmp_path):
    seeds = {"Warnings (no. #1), 5% é": ["pregnant"], "2. Storage/disposal": ["expiry"]}
    loaded = segmenter(through_disk(fit(pipeline(seed_words=seeds), leaflets), tmp_path))
    assert loaded.seed_words == seeds
    assert {topic.name for topic in loaded.topics} - {None} == set(seeds)


@pytest.mark.parametrize("is_format_2", [False, True])
def test_a_changed_stemmer_is_noticed_on_loading(leaflets, monkeypatch, is_format_2):
    state = (SAVED / "format-2" / "state.msgpack").read_bytes()
    if not is_format_2:
        state = segmenter(fit(pipeline(), leaflets)).to_bytes()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        segmenter(pipeline()).from_bytes(state)
    other = Stemmer.Stemmer("dutch")
    monkeypatch.setattr(Stemmer, "Stemmer", lambda *_: other)
    with pytest.warns(UserWarning, match="version of PyStemmer"):
        segmenter(pipeline()).from_bytes(state)

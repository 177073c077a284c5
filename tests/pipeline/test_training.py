"""The segmenters train as spaCy's own components do."""

import json
import pickle
import re

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Adam
from topics import BREAD, CATS, FACTORIES, THREE, agenda, gold, masses, pipeline, planted, results

from spacy_segment.structure import get_structure

each_factory = pytest.mark.parametrize("factory", FACTORIES)
UNSEEN, SIZES = agenda(99)


def examples_of(nlp, seeds):
    docs = [gold(nlp, *agenda(seed)) for seed in seeds]
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def run_training(nlp, path, data, **overrides):
    nlp.config.to_disk(path / "config.cfg")
    settings = {"paths.train": str(data), "paths.dev": str(data), "training.eval_frequency": 25}
    train(path / "config.cfg", path, overrides=settings | {"training.max_steps": 101} | overrides)
    return spacy.load(path / "model-best")


@each_factory
def test_updates_lower_the_loss_and_are_saved(factory, tmp_path):
    nlp = pipeline(factory)
    examples, default = examples_of(nlp, range(40)), results(nlp(UNSEEN))
    first, _ = nlp.get_pipe("segmenter").get_loss(examples)
    optimizer = nlp.resume_training()
    losses = [nlp.update(examples, sgd=optimizer)["segmenter"] for _ in range(40)]
    assert losses[0] == pytest.approx(first)
    assert losses[-1] < first / 3
    assert masses(nlp(UNSEEN)) == SIZES
    assert results(pipeline(factory)(UNSEEN)) == default != results(nlp(UNSEEN))
    nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert results(copy(UNSEEN)) == results(nlp(UNSEEN))
    assert list(map(masses, nlp.pipe([UNSEEN] * 2, n_process=2, batch_size=1))) == [SIZES] * 2


def test_examples_without_segments_and_frozen_segmenters_change_nothing():
    nlp = pipeline("ap_segmenter")
    untouched, optimizer = nlp.get_pipe("segmenter").to_bytes(), nlp.resume_training()
    assert nlp.update([Example(nlp.make_doc(THREE), nlp.make_doc(THREE))], sgd=optimizer) == {
        "segmenter": 0
    }
    nlp.update(examples_of(nlp, [0]), sgd=optimizer, exclude=["segmenter"])
    assert nlp.get_pipe("segmenter").to_bytes() == untouched


def test_a_reference_without_sentences_gets_them_and_is_left_alone():
    nlp = pipeline("ap_segmenter")
    (example,) = examples_of(nlp, [0])
    bare = nlp.make_doc(example.text)
    bare.spans["segments"] = [bare[s.start : s.end] for s in example.y.spans["segments"]]
    loss = nlp.get_pipe("segmenter").get_loss
    assert loss([Example(bare.copy(), bare)])[0] == loss([example])[0] > 0
    assert not bare.has_annotation("SENT_START")


def test_what_was_learned_outlasts_other_shipped_weights(tmp_path):
    """The file of `weights` stands in for those of a later release."""
    import numpy as np

    from spacy_segment.features.architecture import shipped_weights

    np.savez(tmp_path / "other.npz", **{name: 0 * w for name, w in shipped_weights().items()})
    model = {"@architectures": "spacy_segment.BoundaryModel.v3", "weights": f"{tmp_path}/other.npz"}
    trained, calibrated = pipeline("ap_segmenter"), pipeline("ap_segmenter")
    trained.update(examples_of(trained, range(3)), sgd=trained.resume_training())
    calibrated.get_pipe("segmenter").calibrate(gold(trained, *agenda(seed)) for seed in range(9))
    for nlp in trained, calibrated:
        later = pipeline("ap_segmenter", boundary_model=model)
        assert results(later(THREE)) != results(nlp(THREE))
        later.get_pipe("segmenter").from_bytes(nlp.get_pipe("segmenter").to_bytes())
        assert results(later(THREE)) == results(nlp(THREE))


@each_factory
def test_spacy_train_on_a_docbin(factory, tmp_path, capsys):
    nlp = pipeline(factory)
    DocBin(docs=[e.reference for e in examples_of(nlp, range(40))]).to_disk(tmp_path / "gold.spacy")
    trained = run_training(nlp, tmp_path, tmp_path / "gold.spacy")
    rows = re.findall(r"^ *\d+ +\d+ +([\d.]+) .* ([\d.]+)$", capsys.readouterr().out, re.MULTILINE)
    losses, scores = zip(*((float(loss), float(score)) for loss, score in rows), strict=True)
    assert losses[-1] < losses[1]
    assert scores[-1] > scores[0] + 0.1
    assert masses(trained(UNSEEN)) == SIZES


def test_spacy_train_on_cuts_files_with_the_layout_hidden(tmp_path):
    nlp = pipeline("ap_segmenter")
    (tmp_path / "cuts").mkdir()
    for seed, example in enumerate(examples_of(nlp, range(40))):
        segments = [
            {"start_char": s.start_char, "end_char": s.end_char + 1, "text": s.text_with_ws}
            for s in example.reference.spans["segments"]
        ]
        segments[-1]["end_char"] -= 1
        line = json.dumps({"id": f"{seed}.txt", "segments": segments})
        (tmp_path / "cuts" / f"{seed}.json").write_text(line)
    for name in "train", "dev":
        reader = {"@readers": "spacy_segment.GoldCorpus.v1", "path": f"${{paths.{name}}}"}
        nlp.config["corpora"][name] = reader
    nlp.config["corpora"]["train"]["augmenter"] = {"@augmenters": "spacy_segment.HideLayout.v1"}
    assert masses(run_training(nlp, tmp_path, tmp_path / "cuts")(UNSEEN)) == SIZES


def test_initialize_calibrates_on_examples_if_the_config_lists_none():
    nlp = pipeline("ap_segmenter")
    examples = examples_of(nlp, range(12))
    nlp.initialize(lambda: examples)
    assert masses(nlp(UNSEEN)) == SIZES


@pytest.mark.parametrize(("level", "n_paragraphs"), [(0, 2), (1, 1)])
def test_the_augmenter_hides_the_layout(level, n_paragraphs):
    nlp = pipeline("ap_segmenter")
    reference = gold(nlp, f"{CATS}\n\n{BREAD}", [6, 6])
    augment = spacy.registry.augmenters.get("spacy_segment.HideLayout.v1")(level)
    (example,) = augment(nlp, Example(nlp.make_doc(reference.text), reference))
    assert len(get_structure(example.reference).paragraphs) == n_paragraphs
    assert masses(example.reference) == [6, 6]
    assert len(get_structure(reference).paragraphs) == 2


def test_calibration_is_repeatable_after_training_with_dropout():
    nlp = pipeline("ap_segmenter")
    examples, segmenter = examples_of(nlp, range(3)), nlp.get_pipe("segmenter")
    nlp.update(examples, sgd=nlp.resume_training(), drop=0.5)
    docs = [example.reference for example in examples]
    runs = [(segmenter.calibrate(docs), results(nlp(UNSEEN))) for _ in range(2)]
    assert runs[0] == runs[1]


def test_averages_are_used_and_given_back():
    nlp = pipeline("ap_segmenter")
    optimizer, examples = Adam(0.01, use_averages=True), examples_of(nlp, range(3))
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    last = nlp.get_pipe("segmenter").to_bytes()
    with nlp.use_params(optimizer.averages):
        assert nlp.get_pipe("segmenter").to_bytes() != last
    assert nlp.get_pipe("segmenter").to_bytes() == last


def test_sentences_come_from_before_a_sourced_or_lone_segmenter():
    source, nlp = pipeline("ap_segmenter"), spacy.blank("en")
    segmenter = nlp.add_pipe("segmenter", name="mine", source=source)
    (example,) = examples_of(source, [0])
    bare = source.make_doc(example.text)
    bare.spans["segments"] = [bare[s.start : s.end] for s in example.y.spans["segments"]]
    with source.select_pipes(enable="segmenter"):
        assert segmenter.get_loss([Example(bare, bare)])[0] == segmenter.get_loss([example])[0]


def test_training_starts_from_a_calibrations_fineness():
    nlp, text = pipeline("ap_segmenter"), planted([8] * 8, seed=9)
    docs = [gold(nlp, planted([8] * 8, seed), [32, 32]) for seed in range(3)]
    nlp.get_pipe("segmenter").calibrate(docs)
    calibrated = len(masses(nlp(text)))
    nlp.update([Example(docs[0], docs[0])], sgd=Adam(0.0))
    assert len(masses(nlp(text))) <= calibrated + 1 < 8

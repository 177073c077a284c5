"""The learned boundary model: its quality on our own texts, its training and its weights."""

from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from topics import FACTORIES, PASSAGES, THREE, masses, pipeline, planted, results, run

from spacy_segment import metrics, read_gold
from spacy_segment.training.__main__ import main

ASSETS = Path(__file__).parents[2] / "examples/project/assets"
ESSAY = Path(__file__).parents[2] / "examples/texts/lighthouses.txt"
FLAT_ESSAY = " ".join(ESSAY.read_text(encoding="utf-8").split())


@pytest.mark.parametrize("factory", FACTORIES)
def test_quality_on_our_own_texts(factory):
    nlp = pipeline(factory)
    docs = list(read_gold(nlp, [ASSETS / "train.jsonl", ASSETS / "dev.jsonl"]))
    golds = list(map(masses, docs))
    founds = [masses(nlp(doc)) for doc in docs]
    error = np.mean(list(map(metrics.window_diff, golds, founds)))
    uncut = np.mean([metrics.window_diff(gold, [sum(gold)]) for gold in golds])
    assert error < uncut - 0.02
    known = [masses(run(nlp, doc, n_segments=len(g))) for doc, g in zip(docs, golds, strict=True)]
    assert metrics.boundary_f1(golds, known).f1 > 0.5


@pytest.mark.parametrize("factory", FACTORIES)
def test_the_essay_is_cut_at_each_of_its_subjects(factory):
    found = masses(pipeline(factory)(ESSAY.read_text(encoding="utf-8")))
    assert {11, 22, 33, 44, 55} <= set(np.cumsum(found))
    assert len(found) <= 8


@pytest.mark.parametrize(
    ("text", "levels", "cuts", "strengths"),
    [
        (FLAT_ESSAY, 1, [11, 22, 34, 37, 43, 58], [0.745, 0.467, 0.543, 0.514, 0.33, 0.388]),
        (FLAT_ESSAY, 2, [11, 34, 57], [0.697, 0.53, 0.468]),
        (planted([4] * 30), 1, [44, 56, 64, 100], [0.527, 0.582, 0.546, 0.541]),
    ],
    ids=["essay", "top level", "planted"],
)
def test_the_shipped_weights_get_the_inputs_that_they_learned(text, levels, cuts, strengths):
    """Users' trained weights rely on those inputs too. Only new weights may change these values."""
    doc = pipeline("ap_segmenter", levels=levels)(text)
    assert np.cumsum(masses(doc))[:-1].tolist() == cuts
    found = [segment._.boundary_strength for segment in doc._.segments[1:]]
    assert found == pytest.approx(strengths, abs=0.005)


@pytest.mark.parametrize(
    "layout", ["A title of several words\n\n{}", "{}\n\nThank you for reading."]
)
def test_a_stray_paragraph_takes_no_cuts_from_a_wall_of_text(layout):
    nlp = pipeline("ap_segmenter")
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    openings = [segment[0].text for segment in nlp(layout.format(THREE))._.segments]
    assert openings[1:3] == ["The", "Bread"]


def test_a_count_of_two_parts_a_first_line_from_its_neighbour():
    nlp = pipeline("ap_segmenter", n_segments=2)
    for passage in PASSAGES:
        assert masses(nlp(f"Rent is due on the first of each month.\n\n{passage}")) == [1, 6]


def test_retrained_weights_are_repeatable_and_saved_with_the_pipeline(tmp_path):
    # Only the word "Item" tells where a section starts.
    def section(seed):
        return {"blocks": [{"text": planted([4 + seed % 5], seed, opener="Item ")}]}

    records = [{"sections": [section(4 * i + j) for j in range(4)]} for i in range(30)]
    srsly.write_gzip_jsonl(tmp_path / "agendas.jsonl.gz", records)
    first, second = tmp_path / "first.npz", tmp_path / "second.npz"
    for weights in first, second:
        main(tmp_path, weights, steps=150)
    assert np.array_equal(np.load(first)["words"], np.load(second)["words"])

    model = {"@misc": "spacy_segment.BoundaryModel.v2", "weights": str(first)}
    nlp = pipeline("ap_segmenter", boundary_model=model, n_segments=30)
    text = " ".join(section(seed)["blocks"][0]["text"] for seed in range(100, 130))
    default, retrained = (
        metrics.boundary_f1([[4, 5, 6, 7, 8] * 6], [masses(candidate(text))], tolerance=0).f1
        for candidate in (pipeline("ap_segmenter", n_segments=30), nlp)
    )
    assert retrained > default + 0.2
    nlp.to_disk(tmp_path / "pipeline")
    first.unlink()
    assert results(spacy.load(tmp_path / "pipeline")(text)) == results(nlp(text))
    with pytest.raises(ValueError, match="holds no weights"):
        pipeline("ap_segmenter", boundary_model=model)(text)

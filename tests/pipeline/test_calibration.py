"""Learning from documents with the right segments."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example
from topics import CATS, FACTORIES, agenda, gold, masses, pipeline, planted, results

from spacy_segment import metrics, read_gold

pytestmark = pytest.mark.parametrize("factory", FACTORIES)


def test_openers_are_learned_and_saved(factory, tmp_path):
    nlp, (text, sizes) = pipeline(factory), agenda(99)
    assert masses(nlp(text)) != sizes
    docs = [gold(nlp, *agenda(seed)) for seed in range(20)]
    nlp.get_pipe("segmenter").calibrate(iter(docs))
    assert masses(nlp(text)) == sizes
    assert masses(docs[0]) == agenda(0)[1]
    nlp.to_disk(tmp_path)
    assert results(spacy.load(tmp_path)(text)) == results(nlp(text))


@pytest.mark.parametrize(("sizes", "fewest", "most"), [([32, 32], 1, 3), ([2] * 32, 16, 48)])
def test_three_documents_teach_the_granularity(factory, sizes, fewest, most):
    nlp = pipeline(factory)
    docs = [gold(nlp, planted([8] * 8, seed), sizes) for seed in range(3)]
    nlp.get_pipe("segmenter").calibrate(docs)
    assert fewest <= len(nlp(planted([8] * 8, seed=9))._.segments) <= most


def test_one_finely_cut_document_does_not_decide_for_all(factory):
    nlp = pipeline(factory)
    docs = [gold(nlp, planted([8] * 4, seed), [8] * 4) for seed in range(4)]
    docs.append(gold(nlp, planted([8] * 16, seed=4), [1] * 128))
    nlp.get_pipe("segmenter").calibrate(docs)
    assert masses(nlp(planted([8] * 4, seed=8))) == [8] * 4


@pytest.mark.parametrize("limit", [{"min_sentences": 20}, {"max_tokens": 20}])
def test_size_limits_do_not_change_what_is_learned(factory, limit):
    states = []
    for nlp in pipeline(factory), pipeline(factory, **limit):
        nlp.get_pipe("segmenter").calibrate([gold(nlp, *agenda(seed)) for seed in range(2)])
        states.append(nlp.get_pipe("segmenter").to_bytes())
    assert states[0] == states[1]


def test_the_report_says_whether_the_default_stays(factory):
    nlp = pipeline(factory)
    segmenter, text = nlp.get_pipe("segmenter"), planted([8] * 4, seed=9)
    default = results(nlp(text))
    report = segmenter.calibrate(gold(nlp, *agenda(seed)) for seed in range(20))
    assert (report.n_documents, report.kept_default) == (20, False)
    assert report.after.window_diff < report.before.window_diff / 2
    report = segmenter.calibrate(gold(nlp, planted([8] * 4, seed), [8] * 4) for seed in range(5))
    assert report.kept_default
    assert results(nlp(text)) == default


def test_the_report_scores_the_cuts_that_the_component_makes(factory):
    nlp = pipeline(factory)
    docs = list(read_gold(nlp, Path(__file__).parents[2] / "examples/project/assets/train.jsonl"))
    golds, founds = list(map(masses, docs)), [masses(nlp(doc.copy())) for doc in docs]
    report = nlp.get_pipe("segmenter").calibrate(docs)
    assert report.before.window_diff == pytest.approx(
        np.mean(list(map(metrics.window_diff, golds, founds)))
    )


def test_a_flipped_bit_is_refused_or_harmless(factory):
    nlp = pipeline(factory)
    segmenter = nlp.get_pipe("segmenter")
    segmenter.calibrate([gold(nlp, *agenda(seed)) for seed in range(5)])
    saved, n_refused = segmenter.to_bytes(), 0
    for place in [*range(100), *range(100, len(saved), len(saved) // 100 + 1)]:
        damaged = bytearray(saved)
        damaged[place] ^= 1 << place % 8
        try:
            assert segmenter.from_bytes(bytes(damaged)).to_bytes() == saved
        except ValueError:
            n_refused += 1
    assert n_refused >= 100


def test_calibrating_again_starts_afresh(factory):
    nlp = pipeline(factory)
    segmenter, docs = nlp.get_pipe("segmenter"), [gold(nlp, *agenda(0))]
    segmenter.calibrate(docs)
    once = segmenter.to_bytes()
    segmenter.calibrate(docs)
    assert segmenter.to_bytes() == once


def test_gold_without_cuts_and_wrong_input(factory):
    nlp = pipeline(factory)
    segmenter = nlp.get_pipe("segmenter")
    segmenter.calibrate([gold(nlp, "One. Two.", [2])])
    assert masses(nlp(CATS)) == [6]
    learned = segmenter.to_bytes()
    for wrong in [CATS], [nlp(CATS, disable=["segmenter"])]:
        with pytest.raises(ValueError, match="item 0 has none"):
            segmenter.calibrate(wrong)
    with pytest.raises(ValueError, match="nothing to calibrate on"):
        segmenter.calibrate([])
    assert segmenter.to_bytes() == learned


def test_initialize_calibrates_only_on_gold(factory):
    nlp, (text, sizes) = pipeline(factory), agenda(99)
    untouched = nlp.get_pipe("segmenter").to_bytes()
    nlp.initialize()
    assert nlp.get_pipe("segmenter").to_bytes() == untouched
    docs = [gold(nlp, *agenda(seed)) for seed in range(20)]
    nlp.get_pipe("segmenter").initialize(list, gold=lambda _: [Example(d, d) for d in docs])
    assert masses(nlp(text)) == sizes


def test_the_papers_methods_take_the_learned_words(factory):
    published = {"preference": -0.5} if factory == "ap_segmenter" else {"smoothing": 0.0}
    nlp = pipeline(factory, n_segments=5, **published)

    def n_right():
        cases = [(masses(nlp(text)), sizes) for text, sizes in map(agenda, range(90, 100))]
        return sum(len(set(np.cumsum(found)) & set(np.cumsum(sizes))) for found, sizes in cases)

    before = n_right()
    nlp.get_pipe("segmenter").calibrate(gold(nlp, *agenda(seed)) for seed in range(20))
    assert n_right() > before

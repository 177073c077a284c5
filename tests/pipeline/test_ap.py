"""The settings of `ap_segmenter` alone."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example
from topics import CATS, THREE, masses, pipeline, planted, run

from spacy_segment.published import PUBLISHED

SIZES = [9, 14, 6, 11]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ["exact", "messages"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"n_segments": 4}, {"preference": -0.3}, {"similarity": "cosine", "n_segments": 4}],
)
def test_both_solvers_find_planted_segments(solver, settings):
    assert masses(pipeline("ap_segmenter", solver=solver, **settings)(planted(SIZES))) == SIZES


def test_messages_that_do_not_converge_warn_and_keep_the_limits():
    nlp = pipeline("ap_segmenter", solver="messages", max_iterations=2, max_sentences=8)
    with pytest.warns(RuntimeWarning, match="did not converge in 2 iterations"):
        found = masses(run(nlp, planted(SIZES), n_segments=6))
    assert (len(found), sum(found)) == (6, 40)
    assert max(found) <= 8


@pytest.mark.parametrize("similarity", ["neighbourhood", "cosine"])
def test_lower_preferences_give_fewer_segments(similarity):
    nlp = pipeline("ap_segmenter", similarity=similarity)
    counts = [len(run(nlp, THREE, preference=p)._.segments) for p in (-1e12, -0.2, 1e12)]
    assert counts[0] == 1 < counts[1] < counts[2] == 18


@spacy.registry.misc("test_likes_warmth")
def make_likes_warmth():
    return lambda units: [1.0 if "warm" in unit.text else -5.0 for unit in units]


def test_a_preference_for_each_sentence_chooses_the_exemplars():
    by_function = pipeline("ap_segmenter", preference={"@misc": "test_likes_warmth"})(THREE)
    listed = [1.0 if i in (3, 14) else -5.0 for i in range(18)]
    for doc in by_function, run(pipeline("ap_segmenter"), THREE, preference=listed):
        assert [exemplar[0].text for exemplar in doc._.exemplars] == ["My", "Let"]
    with pytest.raises(ValueError, match="one for each of the 6 units"):
        run(pipeline("ap_segmenter"), CATS, preference=listed)


@pytest.mark.parametrize("solver", ["exact", "messages"])
@pytest.mark.parametrize("similarity", ["neighbourhood", "cosine"])
def test_affinities_alone_place_the_cuts(solver, similarity):
    """With a preference and no boundary scores, nothing else is left to go by."""
    settings = {"solver": solver, "similarity": similarity, "preference": -1.0, "n_segments": 4}
    nlp = pipeline("ap_segmenter", **PUBLISHED["ap"] | settings)
    # The published similarity is smoothed over neighbours, which can move a cut by one.
    assert np.cumsum(masses(nlp(planted(SIZES)))) == pytest.approx(np.cumsum(SIZES), abs=1)


def test_a_limit_that_is_already_kept_changes_nothing_under_a_preference():
    text = (Path(__file__).parents[2] / "examples/texts/lighthouses.txt").read_text("utf-8")
    free = masses(pipeline("ap_segmenter", preference=-0.5)(text))
    assert masses(pipeline("ap_segmenter", preference=-0.5, min_sentences=2)(text)) == free


def test_the_window_holds_until_the_count_needs_more():
    nlp = pipeline("ap_segmenter", window=2)
    assert max(masses(nlp(planted(SIZES)))) == 5
    assert masses(run(nlp, planted([20, 20]), n_segments=2)) == [20, 20]


def test_too_many_messages_are_refused():
    with pytest.raises(ValueError, match=r"10,000,000 similarities.*Lower `window`"):
        pipeline("ap_segmenter", solver="messages", window=3000)("Rain fell. " * 3000)


def test_a_corpus_gives_document_frequencies_which_are_saved():
    def first_similarity(nlp):
        doc = nlp("Cats purr. Cats hunt. Dogs bark.")
        return nlp.get_pipe("segmenter").similarity_band(doc, 1)[1][0, 0]

    nlp, loaded = pipeline("ap_segmenter"), pipeline("ap_segmenter")
    alone = first_similarity(nlp)
    examples = [Example.from_dict(nlp.make_doc(f"Cats number {i}."), {}) for i in range(20)]
    nlp.get_pipe("segmenter").initialize(list, nlp=nlp, corpus=lambda nlp: examples)
    assert first_similarity(nlp) < alone / 10
    assert first_similarity(loaded.from_bytes(nlp.to_bytes())) == first_similarity(nlp)

import itertools

import numpy as np
import pytest
import segeval

from spacy_segment import metrics


def random_pairs(count=300):
    rng = np.random.default_rng(0)
    for _ in range(count):
        length = int(rng.integers(8, 60))
        cuts = (
            np.sort(rng.choice(np.arange(1, length), rng.integers(1, 8), replace=False))
            for _ in range(2)
        )
        yield [np.diff([0, *positions, length]).tolist() for positions in cuts]


@pytest.mark.parametrize("k", [None, 1, 2, 5])
@pytest.mark.parametrize("name", ["pk", "window_diff"])
def test_window_metrics_agree_with_segeval(name, k):
    for gold, found in random_pairs():
        expected = getattr(segeval, name)(found, gold, window_size=k)
        assert getattr(metrics, name)(gold, found, k) == pytest.approx(float(expected))


@pytest.mark.parametrize("tolerance", [0, 1, 2, 5])
def test_boundary_similarity_agrees_with_segeval(tolerance):
    for gold, found in random_pairs():
        expected = segeval.boundary_similarity(found, gold, n_t=tolerance + 1)
        assert metrics.boundary_similarity(gold, found, tolerance) == pytest.approx(float(expected))


@pytest.mark.parametrize("masses", [[], [1], [2], [9], [1, 1], [4, 5]])
def test_the_right_answer_is_perfect_at_any_length(masses):
    assert metrics.pk(masses, masses) == metrics.window_diff(masses, masses) == 0
    assert metrics.boundary_similarity(masses, masses) == 1
    assert metrics.boundary_f1([masses], [masses]) == (1, 1, 1)


def test_boundary_f1_matches_one_to_one_within_the_tolerance():
    gold, found = [10, 10, 10], [9, 2, 14, 5]
    assert metrics.boundary_f1([gold], [found]) == pytest.approx((1 / 3, 1 / 2, 0.4))
    assert metrics.boundary_f1([gold], [found], tolerance=0).f1 == 0
    assert metrics.boundary_f1([gold], [found], tolerance=5).recall == 1
    for near in [9, 11], [11, 9]:
        assert metrics.boundary_f1([[10, 10]], [near]).f1 == 1


def test_boundary_f1_pools_documents():
    scores = metrics.boundary_f1([[2, 2], [2, 2, 2, 2]], [[2, 2], [8]])
    assert scores == pytest.approx((1, 1 / 4, 0.4))


def test_alignment_error_is_that_of_the_best_map():
    rng = np.random.default_rng(0)
    for labels, topics in rng.integers(4, size=(20, 2, 30)):
        maps = map(np.array, itertools.permutations(range(4)))
        best = min(np.mean(mapping[topics] != labels) for mapping in maps)
        assert metrics.alignment_error(labels, topics) == pytest.approx(best)


def test_alignment_leaves_out_unlabelled_units():
    labels, topics = ["a", "a", "b", "b", None], [0, 0, 0, 0, 1]
    assert metrics.alignment_error(labels, topics) == 0.5
    assert metrics.alignment_f(labels, topics) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.pk([2, 2], [5]), "same units"),
        (lambda: metrics.pk([0, 0, 1, 1], [2]), "positive whole numbers"),
        (lambda: metrics.window_diff([2, 2], [1.5, 2.5]), "positive whole numbers"),
        (lambda: metrics.pk([2, 2], [4], k=0), "k is 0"),
        (lambda: metrics.boundary_f1([2, 2], [2, 2]), "list of positive"),
        (lambda: metrics.boundary_similarity([4], [4], tolerance=-1), "tolerance is -1"),
        (lambda: metrics.alignment_f([None], [0]), "No unit has a label"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

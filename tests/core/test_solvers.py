"""The exact solvers and message passing against enumeration."""

from itertools import pairwise

import naive
import numpy as np
import pytest

from spacy_segment.core.ap import messages
from spacy_segment.core.ap.exact import best_exemplars, exemplar_step
from spacy_segment.core.boundary.forward_backward import marginals, peaks, posterior_near
from spacy_segment.core.partition import solver as search
from spacy_segment.core.partition.limits import Limits

N = 9
SEEDS = range(8)
SIZES = [(1, N), (2, 4), (3, N), (1, 2)]


def limits_of(n, least=1, most=None):
    return Limits.of(np.arange(n + 1), min_sentences=least, max_sentences=most)


def noise(seed, *shape):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32).astype(float)


def assert_optimal(step, segment_score, cut_scores):
    for count in [None, *range(1, N + 1)]:
        best = naive.best_total(N, segment_score, cut_scores, count)
        if best > -np.inf:
            edges = search.best_partition(step, cut_scores, count, N)
            assert count in (None, len(edges) - 1)
            assert naive.total(edges, segment_score, cut_scores) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("least", "most"), SIZES)
def test_band_search_is_optimal(seed, least, most):
    band = noise(seed, N, N)
    step = search.band_step(band.astype(np.float32), limits_of(N, least, most))
    score = naive.limited(lambda a, b: band[a, b - a - 1], least, most)
    assert_optimal(step, score, noise(seed, N + 1))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("window", [1, 3, N - 1])
@pytest.mark.parametrize(("least", "most"), SIZES)
def test_exemplar_search_is_optimal(seed, window, least, most):
    similarities, preferences = noise(seed, N, N), noise(seed, N) - 1
    affinities = naive.banded(similarities, window).astype(np.float32)

    def score(a, b):
        scores = naive.exemplar_scores(similarities, preferences, window, a, b)
        return max(scores.values(), default=-np.inf)

    step = exemplar_step(affinities, preferences, limits_of(N, least, most))
    assert_optimal(step, naive.limited(score, least, most), noise(seed, N + 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_segment_gets_its_best_exemplar(seed):
    similarities, preferences, edges = noise(seed, N, N), noise(seed, N), np.array([0, 1, 5, 9])
    options = [
        naive.exemplar_scores(similarities, preferences, 2, a, b) for a, b in pairwise(edges)
    ]
    found = best_exemplars(naive.banded(similarities, 2).astype(np.float32), preferences, edges)
    assert found.tolist() == [max(scores, key=scores.get) for scores in options]


@pytest.mark.parametrize("flat", [False, True])
def test_the_search_for_long_documents_meets_every_count(monkeypatch, flat):
    """With flat scores, no charge gives any count but the two extremes."""
    band = noise(0, 60, 7).astype(np.float32) * (not flat)
    step, cut_scores = search.band_step(band, limits_of(60, 2, 7)), np.zeros(61)
    exact = {k: search.best_partition(step, cut_scores, k, 7) for k in range(9, 31)}
    monkeypatch.setattr(search, "EXACT_WORK", 0)
    n_optimal = 0
    for count, best in exact.items():
        edges = search.best_partition(step, cut_scores, count, 7)
        assert len(edges) == count + 1
        assert set(np.diff(edges)) <= set(range(2, 8))
        found, optimum = (band[e[:-1], np.diff(e) - 1].sum() for e in (edges, best))
        n_optimal += found == pytest.approx(optimum)
    assert n_optimal > len(exact) * 0.6


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("window", [1, 3, N - 1])
def test_messages_equal_their_definitions(seed, window):
    first, second, cut_scores = noise(seed, N, N), noise(seed + 50, N, N), noise(seed, N + 1)
    found = np.zeros((N, 2 * window + 1))
    messages.update_availabilities(found, naive.banded(first, window), cut_scores, 0.0)
    expected = naive.banded(naive.availabilities(first, cut_scores, window), window)
    np.testing.assert_allclose(found, expected, atol=1e-12)

    bands = naive.banded(first, window), naive.banded(second, window)
    messages.update_responsibilities(found, *bands, 0.75)
    update = naive.banded(naive.responsibilities(first, second, window), window)
    np.testing.assert_allclose(found, 0.75 * expected + 0.25 * update, atol=1e-12)


def test_messages_find_planted_exemplars():
    topics = np.repeat([0, 1, 2], 7)
    similarities = (topics[:, None] == topics) * 1.0 - 0.5
    similarities[:, [2, 10, 19]] *= 1.5
    affinities = naive.banded(similarities, 8).astype(np.float32)
    arguments = affinities, np.full(21, -2.0), np.zeros(22), 0.9
    exemplars, converged = messages.pass_messages(*arguments, 1000)
    assert converged
    assert np.flatnonzero(exemplars).tolist() == [2, 10, 19]
    assert not messages.pass_messages(*arguments, 20)[1]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("least", "most"), SIZES)
def test_cut_posterior_sum_over_all_partitions(seed, least, most):
    band, cut_scores = 3 * noise(seed, N, N), noise(seed, N + 1)
    found = marginals(band.astype(np.float32), cut_scores, limits_of(N, least, most)).cuts
    score = naive.limited(lambda a, b: band[a, b - a - 1], least, most)
    np.testing.assert_allclose(found, naive.cut_posterior(N, score, cut_scores), atol=1e-4)


def test_pooling_joins_a_spread_cut_and_keeps_two_certain_ones_apart():
    chances = np.array([1, 0, 0.3, 0.4, 0.3, 0, 0, 0, 0, 1, 1, 0, 1])
    assert np.flatnonzero(peaks(chances, 2.0) > 0.2).tolist() == [3, 9, 10]
    near = 0.83 * 2 / 3
    strengths = posterior_near(chances, 2.0, np.array([0, 3, 8, 9, 12]))
    np.testing.assert_allclose(strengths, [1, 0.4 + 0.6 * near, 0, 1])

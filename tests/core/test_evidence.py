"""Information and similarity against their definitions."""

from collections import Counter

import naive
import numpy as np
import pytest

from spacy_segment.core.ap.affinities import neighbourhood_affinities, plain_affinities
from spacy_segment.core.boundary.cohesion import cohesion_scores
from spacy_segment.core.partition.limits import Limits
from spacy_segment.core.partition.problem import SIGNALS, Problem, Signals
from spacy_segment.core.partition.solver import band_step, best_partition
from spacy_segment.core.text import similarity
from spacy_segment.core.text.bags import make_bags
from spacy_segment.core.text.information import plain_band, smoothed_band
from spacy_segment.core.text.numbering import number_keys
from spacy_segment.core.text.similarity import add_agreement
from spacy_segment.core.wmi.single import entropy_weights

N, N_TERMS = 9, 12


@pytest.fixture(params=range(8))
def units(request):
    rng = np.random.default_rng(request.param)
    return [rng.integers(N_TERMS, size=rng.integers(9)).tolist() for _ in range(N)]


def problem_of(units):
    offsets = np.cumsum([0, *map(len, units)])
    ids = np.array([term for unit in units for term in unit], dtype=np.int32)
    signals = Signals(np.zeros((N, len(SIGNALS)), "f"), ids.astype(np.uint64), offsets)
    return Problem(offsets, ids, N_TERMS, np.zeros(N + 1), Limits.none(N), signals)


def bags_of(units):
    problem = problem_of(units)
    return make_bags(problem.offsets, problem.ids, N_TERMS)


def counts_and_idf(units):
    counts = naive.term_segment_table(units, range(N + 1), N_TERMS).T
    return counts, np.log((N + 1) / ((counts > 0).sum(axis=0) + 0.5))


def test_smoothed_information_is_the_dirichlet_evidence(units):
    powers = {t: n**0.6 for t, n in Counter(t for unit in units for t in set(unit)).items()}
    priors = {t: 0.4 * len(powers) * power / sum(powers.values()) for t, power in powers.items()}
    band = smoothed_band(bags_of(units), 5, 0.4)
    for start in range(N):
        for end in range(start + 1, min(start + 5, N) + 1):
            # The band is relative to drawing each term from the prior alone.
            alone = [[[term]] for unit in units[start:end] for term in set(unit)]
            expected = naive.dirichlet_evidence(units[start:end], priors)
            expected -= sum(naive.dirichlet_evidence(draw, priors) for draw in alone)
            assert band[start, end - start - 1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("count", [2, 4])
def test_plain_information_is_maximal(units, count):
    def assert_maximal(edges, weights):
        def information(edges):
            table = naive.term_segment_table(units, edges, N_TERMS)
            return naive.mutual_information(table * weights[:, None])

        best = max(map(information, naive.partitions(N, count)))
        assert information(edges) == pytest.approx(best, abs=1e-5)

    for weights in np.ones(N_TERMS), np.linspace(0, 1, N_TERMS):
        step = band_step(plain_band(bags_of(units), N, weights), Limits.none(N))
        assert_maximal(best_partition(step, np.zeros(N + 1), count, N), weights)


def test_entropy_weights():
    units = [[0, 1, 2], [2, 2], [1, 2]] + [[]] * (N - 3)
    uneven = -(0.75 * np.log2(0.75) + 0.25 * np.log2(0.25))
    weights = entropy_weights(bags_of(units), np.array([0, 2, N]), N_TERMS)
    np.testing.assert_allclose(weights[:3], [1, 0, 1 - uneven], atol=1e-12)


def test_cosines_of_tf_idf(units):
    counts, idf = counts_and_idf(units)
    rows = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0) * idf
    found = np.zeros((N, 4), dtype=np.float32)
    similarity.fill_similarities(found, problem_of(units), similarity.tf_idf(bags_of(units), None))
    np.testing.assert_allclose(found**2, naive.upper_band(naive.cosines(rows), 4), atol=1e-6)


def test_the_published_cosine_smooths_over_two_units(units):
    counts, idf = counts_and_idf(units)
    padded = np.vstack([counts * idf, np.zeros((2, N_TERMS))])
    rows = sum(np.exp(-1.45 * d) * padded[d : d + N] for d in range(3))
    found = np.zeros((N, 4), dtype=np.float32)
    similarity.fill_smoothed_cosines(found, problem_of(units))
    np.testing.assert_allclose(found, naive.upper_band(naive.cosines(rows), 4), atol=1e-6)


def test_embeddings_are_summed_and_compared():
    table = np.array([[3, 4], [0, 0], [np.nan, 1], [0, 2], [np.inf, 1]], dtype=np.float32)
    sums = similarity.sum_directions(
        table, np.array([0, 1, 3, 2, 4, 3]), np.arange(1.0, 7), np.array([0, 3, 5, 6])
    )
    np.testing.assert_allclose(sums, [[0.6, 3.8], [0, 0], [0, 6]], rtol=1e-6)
    expected = naive.upper_band(sums @ sums.T, 4)
    np.testing.assert_allclose(similarity.embedding_band(sums, 4), expected, rtol=1e-6)


@pytest.fixture
def symmetric():
    matrix = np.triu(np.random.default_rng(0).random((N, N)), 1)
    return matrix + matrix.T


def test_affinities(symmetric):
    affinities = np.pad(naive.upper_band(symmetric, N - 1), [(0, 0), (N, 0)]).astype(np.float32)
    found = affinities.copy()
    deviation = plain_affinities(affinities)
    np.testing.assert_allclose(affinities, naive.banded(symmetric, N - 1), atol=1e-6)
    assert deviation == pytest.approx(symmetric[np.triu_indices(N, 1)].std(), rel=1e-4)

    means = symmetric.sum(axis=1) / (N - 1)
    centred = (symmetric - means - means[:, None] + means.mean()) * (1 - np.eye(N))
    decay, distances = np.exp(-1 / 2), np.subtract.outer(np.arange(N), np.arange(N))
    forwards = np.triu((1 - decay) * decay ** abs(distances))
    expected = naive.banded(centred @ forwards @ forwards.T, N - 1)
    is_read = naive.banded(np.ones((N, N)), N - 1) == 1
    neighbourhood_affinities(found, 2.0)
    np.testing.assert_allclose(found[is_read], expected[is_read], atol=1e-6)


def test_agreement_sums_the_pairs_of_a_segment(symmetric):
    band, pairs = np.zeros((N, N), dtype=np.float32), symmetric[np.triu_indices(N, 1)]
    add_agreement(band, naive.upper_band(symmetric, N).astype(np.float32), 2.0, 3.0)
    standard = np.triu(symmetric - pairs.mean(), 1) / (pairs.std() + 0.01)
    assert band[2, 4] == pytest.approx(2 * standard[2:7, 2:7].sum() / (5 + 3), abs=1e-5)


@pytest.mark.parametrize("size", [0, 1, 50, 20_000])
def test_keys_are_numbered_in_order_of_appearance(size):
    rng, seen = np.random.default_rng(0), {}
    keys = rng.choice(rng.integers(2**64, size=size // 2 + 1, dtype=np.uint64), size)
    firsts, numbers = number_keys(keys)
    assert numbers.tolist() == [seen.setdefault(key, len(seen)) for key in keys.tolist()]
    assert keys[firsts].tolist() == list(seen)


@pytest.mark.parametrize("n_units", [2, 9, 40])
def test_cohesion_sums_six_standard_scores(n_units):
    rng = np.random.default_rng(n_units)
    rows = rng.normal(size=(n_units, 5)).astype("f")
    distances = -np.subtract.outer(np.arange(n_units), np.arange(n_units))
    ties = rows @ rows.T * np.exp(-distances / 4) * ((distances > 0) & (distances <= 12))
    ahead, back = ties.sum(axis=1), ties.sum(axis=0)
    whole, first = rows[1:] @ rows.mean(axis=0), rows[1:] @ rows[0]
    signs = np.array([ahead[1:], back[1:], ahead[:-1], back[:-1], whole, first]).T
    standard = np.clip((signs - signs.mean(axis=0)) / (signs.std(axis=0) + 0.01), -3, 3)
    expected = standard @ [0.3, -0.55, -0.45, 0.15, 0.3, 0.25] / (1 + (9.5 / n_units) ** 2)
    assert cohesion_scores(rows, rows) == pytest.approx(expected, abs=1e-4)

import alignment_twins as twins
import numpy as np
import pytest

from spacy_segment.core.topic_hmm.decoding import decode
from spacy_segment.core.topic_hmm.paths import (
    Lattice,
    best_paths,
    count_transitions,
    forward_backward,
    transition_probabilities,
)

SHAPES = [(1, 1), (1, 3), (5, 1), (7, 2), (6, 3), (5, 4)]


def random_lattice(seed, lengths, n_topics):
    random = np.random.default_rng(seed)
    scores = random.normal(0, 3, (sum(lengths), n_topics)).astype(np.float32)
    transitions = random.dirichlet(np.ones(n_topics + 1), n_topics + 1)
    return Lattice(scores, transitions, random.normal(size=sum(lengths)), np.cumsum([0, *lengths]))


@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize(("n_units", "n_topics"), SHAPES)
def test_the_best_path_is_that_of_brute_force(n_units, n_topics, repeats):
    whole_beam = n_topics * 2 ** (n_topics - 1)
    for seed in range(10):
        lattice = random_lattice(seed, [n_units], n_topics)
        scores = {
            path: twins.path_score(path, *lattice[:3])
            for path in twins.all_paths(n_units, n_topics, repeats)
        }
        path, score = best_paths(lattice, repeats=repeats, width=whole_beam)
        assert tuple(path) == max(scores, key=scores.get)
        assert score == pytest.approx(max(scores.values()))


@pytest.mark.parametrize("n_topics", [12, 70])
def test_a_narrow_beam_gives_a_valid_path_and_its_true_score(n_topics):
    lattice = random_lattice(0, [150], n_topics)
    path, score = best_paths(lattice, repeats=False)
    assert np.count_nonzero(np.diff(path)) + 1 == len(set(path))
    assert score == pytest.approx(twins.path_score(path, *lattice[:3]))


@pytest.mark.parametrize(("n_units", "n_topics"), SHAPES)
def test_posteriors_are_those_of_enumeration(n_units, n_topics):
    lattice = random_lattice(0, [n_units, 3], n_topics)
    scores, transitions, cuts, _ = lattice
    first = twins.posteriors(scores[:n_units], transitions, cuts[:n_units])
    second = twins.posteriors(scores[n_units:], transitions, cuts[n_units:])
    np.testing.assert_allclose(
        forward_backward(lattice), np.concatenate([first, second]), atol=1e-5
    )


def test_posteriors_survive_extreme_scores():
    lattice = random_lattice(0, [3000], 3)
    lattice = lattice._replace(scores=lattice.scores * 1e4, cut_scores=lattice.cut_scores * 1e7)
    np.testing.assert_allclose(forward_backward(lattice).sum(axis=1), 1, atol=1e-4)


def test_transitions_are_counted_within_documents():
    counts = count_transitions(np.array([0, 0, 1, 1, 0]), np.array([0, 0, 0, 1, 1]), 2)
    assert counts.tolist() == [[1, 1, 1], [1, 0, 1], [1, 1, 0]]


def test_a_transition_that_was_never_seen_stays_possible():
    transitions = transition_probabilities(np.array([[9.0, 3, 0], [0, 9, 3], [3, 0, 0]]))
    np.testing.assert_allclose(transitions.sum(axis=1), 1)
    assert transitions[0, 1] > transitions[1, 0] > 0


def test_a_foreign_passage_does_not_end_the_topic_that_it_interrupts():
    scores = np.array([[5, -5]] * 3 + [[-5, 0]] * 3 + [[5, -5]] * 3 + [[-5, 5]] * 3, np.float32)
    foreign = np.array([-9.0] * 3 + [9.0] * 3 + [-9.0] * 6)
    lattice = Lattice(scores, np.full((3, 3), 1 / 3), np.zeros(12), np.array([0, 12]))
    assert (
        decode(lattice, foreign, repeats=False).tolist() == [0] * 3 + [-1] * 3 + [0] * 3 + [1] * 3
    )

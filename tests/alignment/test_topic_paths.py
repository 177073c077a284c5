from itertools import pairwise

import alignment_twins as twins
import numpy as np
import pytest

from spacy_segment.core.topic_hmm.decoding import decode
from spacy_segment.core.topic_hmm.paths import (
    Lattice,
    best_paths,
    count_transitions,
    transition_probabilities,
)

SHAPES = [(1, 1), (1, 3), (5, 1), (7, 2), (6, 3), (5, 4)]


def random_lattice(seed, lengths, n_topics):
    random = np.random.default_rng(seed)
    scores = random.normal(0, 3, (sum(lengths), n_topics)).astype(np.float32)
    transitions = random.dirichlet(np.ones(n_topics + 1), n_topics + 1)
    return Lattice(scores, transitions, random.normal(size=sum(lengths)), np.cumsum([0, *lengths]))


def documents(lattice):
    scores, transitions, cuts, offsets = lattice
    return [(scores[a:b], transitions, cuts[a:b]) for a, b in pairwise(offsets)]


@pytest.mark.parametrize(("n_units", "n_topics"), SHAPES)
def test_the_best_paths_are_those_of_brute_force(n_units, n_topics):
    for seed in range(10):
        lattice = random_lattice(seed, [3, n_units, 1, 4], n_topics)
        best = [twins.best_path(*one) for one in documents(lattice)]
        path, score = best_paths(lattice, repeats=True)
        assert path.tolist() == [topic for _, own in best for topic in own]
        assert score == pytest.approx(sum(score for score, _ in best))


@pytest.mark.parametrize("n_topics", [1, 2, 12, 70])
def test_without_repeats_a_path_is_valid_and_has_its_true_score(n_topics):
    lattice = random_lattice(0, [20, 150, 1, *[3] * 50], n_topics)
    path, score = best_paths(lattice, repeats=False)
    paths = np.split(path, lattice.offsets[1:-1])
    assert all(np.count_nonzero(np.diff(own)) + 1 == len(set(own)) for own in paths)
    scores = (twins.path_score(p, *one) for p, one in zip(paths, documents(lattice), strict=True))
    assert score == pytest.approx(sum(scores))


def test_an_early_mention_does_not_use_up_the_topic_of_a_later_passage():
    scores = np.array([[4, -4]] + [[-4, 4]] * 3 + [[4, -4]] * 5, np.float32)
    lattice = Lattice(scores, np.full((3, 3), 1 / 3), np.zeros(9), np.array([0, 9]))
    assert best_paths(lattice, repeats=False)[0].tolist() == [1] * 4 + [0] * 5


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

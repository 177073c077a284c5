"""The network's and the loss's gradients against finite differences."""

import numpy as np
import pytest

from spacy_segment.core.boundary import learning
from spacy_segment.core.boundary.inputs import N_INPUTS
from spacy_segment.core.boundary.network import Inputs, Outputs, build_network, weight_shapes
from spacy_segment.core.partition.limits import Limits
from spacy_segment.core.partition.problem import SIGNALS, Problem, Signals

SHAPES = weight_shapes(N_INPUTS)


def random_network(rng):
    weights = {name: rng.normal(0, 0.1, shape) for name, shape in SHAPES.items()}
    return build_network(lambda: weights).initialize()


def random_batch(rng, lengths=(3, 40, 1, 11)):
    return [
        Inputs(rng.normal(size=(n, N_INPUTS)).astype("f"), rng.integers(1, 30, (n, 4), "int32"))
        for n in lengths
    ]


def test_a_document_gets_the_same_scores_in_any_batch():
    rng = np.random.default_rng(0)
    network, batch = random_network(rng), random_batch(rng)
    for inputs, together in zip(batch, network.predict(batch), strict=True):
        (alone,) = network.predict([inputs])
        assert alone.cuts == pytest.approx(together.cuts, abs=1e-5)
        assert alone.settings == pytest.approx(together.settings, abs=1e-5)


@pytest.mark.parametrize("name", SHAPES)
def test_backpropagation(name):
    rng = np.random.default_rng(1)
    network, batch = random_network(rng), random_batch(rng)
    outputs, backprop = network.begin_update(batch)
    slopes = [Outputs(*(rng.normal(size=a.shape).astype("f") for a in one)) for one in outputs]
    backprop(slopes)
    start, gradient = network.get_param(name), network.get_grad(name)
    direction = gradient / np.linalg.norm(gradient) + rng.normal(size=start.shape) / start.size**0.5

    def value(step):
        network.set_param(name, (start + step * direction).astype("f"))
        pairs = zip(network.predict(batch), slopes, strict=True)
        return sum(float((a * b).sum()) for pair in pairs for a, b in zip(*pair, strict=True))

    slope = (value(1e-3) - value(-1e-3)) / 2e-3
    assert slope == pytest.approx((gradient * direction).sum(), rel=0.03)


def test_the_gradient_of_the_loss(monkeypatch):
    # With a given count, the gradient is exact only where the search for the penalty converges.
    monkeypatch.setattr(learning, "_ALONE", 0.0)
    rng, n = np.random.default_rng(2), 20
    offsets, ids = np.arange(n + 1) * 6, rng.integers(30, size=6 * n, dtype="int32")
    signals = Signals(np.zeros((n, len(SIGNALS)), "f"), ids.astype("uint64"), offsets)
    problem = Problem(offsets, ids, 30, np.zeros(n + 1), Limits.none(n), signals)
    levels = [np.array([0, 4, 9, 15, n]), np.array([0, 9, n])]
    cases = [learning.Case.of(learning.Gold(problem, levels))]
    outputs = Outputs(rng.normal(size=(n, 2)), rng.normal(0, 0.5, size=(2, 4)))
    _, (gradient,) = learning.get_loss(cases, [outputs])
    for values, slopes in zip(outputs, gradient, strict=True):
        for place in np.ndindex(values.shape):
            losses = []
            for step in 0.01, -0.02, 0.01:
                values[place] += step
                losses.append(learning.get_loss(cases, [outputs])[0])
            assert (losses[0] - losses[1]) / 0.02 == pytest.approx(slopes[place], abs=5e-3)

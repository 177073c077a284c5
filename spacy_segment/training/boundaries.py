"""Training the boundary network from nothing, on sets of documents."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats
from ..core.boundary.inputs import N_INPUTS
from ..core.boundary.learning import Case, Gold, fit
from ..core.boundary.network import Weights, get_weights, random_weights
from ..core.partition.problem import SIGNALS
from ..features.architecture import network_of
from .corpus import Sample

N_STEPS = 2200
_BATCH_SIZE = 16
_RATE, _DECAY = 6e-3, 0.1
_WORD_RATE, _WORD_DECAY = 6e-3, 0.08
_FORM_WEIGHTS = {
    **{"whole": 1.0, "joined": 0.1, "short": 0.2, "captions": 0.4},
    **{"whole, bare": 0.5, "joined, bare": 0.4, "short, bare": 0.4},
}
# Of the steps, these shares go to speech, to English prose and to prose in other languages.
_KIND_SHARES = {"speech": 0.35, "prose": 0.4, "foreign": 0.25}
# How often a document is cut down to a few sections, has paragraphs as units, or loses its words.
_PART, _PARAGRAPH_UNITS, _NO_WORDS = 0.1, 0.08, 0.15
_LAYOUT = [SIGNALS.index(name) for name in ("paragraph", "speaker")]


def train(sets: Mapping[str, Sequence[Sample]], seed: int, n_steps: int = N_STEPS) -> Weights:
    random = np.random.default_rng(seed)
    network = network_of(random_weights(N_INPUTS, random))
    rates = {"rate": _RATE, "decay": _DECAY, "word_rate": _WORD_RATE, "word_decay": _WORD_DECAY}
    fit(network, _batches(sets, random), n_steps, **rates)
    return get_weights(network)


def _batches(sets: Mapping[str, Sequence[Sample]], random: Generator) -> Iterator[list[Case]]:
    golds = [sample.gold for samples in sets.values() for sample in samples]
    totals = _shares(sets).cumsum()
    while True:
        drawn = totals.searchsorted(random.random(_BATCH_SIZE) * totals[-1])
        yield [Case.of(_varied(golds[i], random)) for i in drawn]


def _shares(sets: Mapping[str, Sequence[Sample]]) -> Floats:
    """How often each sample is drawn. In its kind, a set counts with its size's fourth root."""
    kinds, weights = [], []
    for samples in sets.values():
        wholes = [sample.gold.problem for sample in samples if sample.form == "whole"]
        is_speech = np.mean([p.signals.values[:, _LAYOUT[1]].any() for p in wholes]) > 0.3
        for sample in samples:
            kinds.append("speech" if is_speech else "prose" if sample.lang == "en" else "foreign")
            weights.append(_FORM_WEIGHTS[sample.form] * len(wholes) ** -0.75)
    totals: Counter[str] = Counter()
    for kind, weight in zip(kinds, weights, strict=True):
        totals[kind] += weight
    return np.array(weights) * [_KIND_SHARES[kind] / totals[kind] for kind in kinds]


def _varied(gold: Gold, random: Generator) -> Gold:
    """The document as users may also give it."""
    problem, edges = gold.problem, gold.levels[0]
    if random.random() < _PART:
        first = random.integers(len(edges) - 1)
        part = edges[first : first + random.integers(2, 5)]
        if part[-1] - part[0] > 1:
            gold = Gold(problem.part(part[0], part[-1]), [part - part[0]])
    elif random.random() < _PARAGRAPH_UNITS:
        starts = np.union1d(problem.signals.values[:, _LAYOUT[0]].nonzero()[0], edges)
        if len(starts) > 2 * len(edges):
            gold = Gold(problem.merged(starts), [starts.searchsorted(e) for e in gold.levels])
            gold.problem.signals.values[:, _LAYOUT] = 0
    if random.random() < _NO_WORDS:
        signals = gold.problem.signals
        silent = signals._replace(words=np.zeros_like(signals.words))
        gold = gold._replace(problem=replace(gold.problem, signals=silent))
    return gold

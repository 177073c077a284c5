"""The boundary model's network in PyTorch, trained through the forward-backward algorithm."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from ..core.arrays import Floats, Ints, Keys, Matrix
from ..core.boundary import hand_set
from ..core.boundary.forward_backward import cut_posterior
from ..core.boundary.inputs import N_INPUTS, network_inputs, word_keys
from ..core.boundary.network import DILATIONS, GLOBAL_LAYER, HIDDEN, WORD_WIDTH, Vocabulary, slots
from ..core.boundary.posterior import WIDTH
from ..core.partition.limits import VIOLATION
from ..core.partition.problem import SIGNALS
from .corpus import Sample

N_STEPS = 700
_BATCH_SIZE = 16
_N_WORDS = 3000
_WORD_DECAY = 0.025
_SEGMENT_WEIGHT = 0.5
# The share of the gradient that takes the count as given, since the count is each set's taste.
_GIVEN_COUNT = 0.7
_FORM_WEIGHTS = {"whole": 1.0, "captions": 0.6, "paragraphs": 0.3, "part": 0.15, "joined": 1.0}
# How often evidence is hidden, so that the network can do without it.
_HIDE_LAYOUT = {"joined": 0.85, "paragraphs": 1.0}
_HIDE_LAYOUT_ELSE, _HIDE_WORDS, _HIDE_LEXICON = 0.45, 0.35, 0.08
_LAYOUT = [SIGNALS.index(name) for name in ("paragraph", "speaker")]
_LEXICON = [SIGNALS.index(name) for name in ("tie", "announcement", "open_end")]


class TorchNetwork(nn.Module):
    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(n_words + 1, WORD_WIDTH, mode="sum", padding_idx=0)
        self.input = nn.Linear(N_INPUTS + WORD_WIDTH, HIDDEN)
        self.convolutions = nn.ModuleList(nn.Linear(3 * HIDDEN, HIDDEN) for _ in DILATIONS)
        self.document = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.output = nn.Linear(HIDDEN, 1)
        self.dropout = nn.Dropout(0.1)
        # Training starts from version 1.
        for weights in (self.words.weight, *self.output.parameters()):
            nn.init.zeros_(weights)

    def forward(self, inputs: Tensor, rows: Tensor, lengths: Tensor) -> Tensor:
        """The scores of several documents, given one after the other."""
        documents = torch.repeat_interleave(lengths)

        def shifted(values: Tensor, step: int) -> Tensor:
            places = torch.arange(len(values)) - step
            is_inside = (documents.roll(step) == documents) & (places >= 0) & (places < len(values))
            return values.roll(step, 0) * is_inside[:, None]

        words = self.words(rows)
        hidden = self.input(torch.cat([inputs, words], 1)).relu()
        for layer, step in enumerate(DILATIONS):
            around = torch.cat([shifted(hidden, step), hidden, shifted(hidden, -step)], 1)
            update = self.convolutions[layer](around)
            if layer == GLOBAL_LAYER:
                sums = torch.zeros(len(lengths), HIDDEN).index_add(0, documents, hidden)
                update = update + self.document(sums / lengths[:, None])[documents]
            hidden = hidden + self.dropout(update.relu())
        return self.output(hidden)[:, 0] + words[:, 0] + shifted(words, 1)[:, 1]

    def arrays(self, keys: Keys) -> dict[str, np.ndarray]:
        """The weights of `core.boundary.network.Network`."""
        w = {name: weights.detach().numpy() for name, weights in self.named_parameters()}
        layers = [f"convolutions.{layer}" for layer in range(len(DILATIONS))]
        arrays = {
            "keys": keys,
            "words": w["words.weight"],
            "input": w["input.weight"].T,
            "input_bias": w["input.bias"],
            "convolutions": [np.split(w[f"{layer}.weight"].T, 3) for layer in layers],
            "convolution_biases": [w[f"{layer}.bias"] for layer in layers],
            "document": w["document.weight"].T,
            "output": w["output.weight"].T,
            "output_bias": w["output.bias"],
        }
        return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


class _Case(NamedTuple):
    """A sample with some of its evidence hidden."""

    inputs: Matrix
    rows: Ints
    posterior: Callable[[Floats], Floats]  # from the network's scores
    edges: Ints


def train(samples: Sequence[Sample], seed: int, n_steps: int = N_STEPS) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    keys = _frequent_keys(samples)
    vocabulary, network = Vocabulary(keys), TorchNetwork(len(keys))
    average = torch.optim.swa_utils.AveragedModel(
        network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.98)
    )
    others = [weights for weights in network.parameters() if weights is not network.words.weight]
    groups: list[dict] = [{"params": others}, {"params": [network.words.weight], "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=n_steps)
    for batch in random.choice(len(samples), (n_steps, _BATCH_SIZE), p=_shares(samples)):
        cases = [_case(samples[i], vocabulary, random) for i in batch]
        lengths = [len(case.inputs) for case in cases]
        scores = network(
            torch.from_numpy(np.concatenate([case.inputs for case in cases])),
            torch.from_numpy(np.concatenate([case.rows for case in cases])).long(),
            torch.tensor(lengths),
        )
        gradients = map(_gradient, cases, (part.numpy() for part in scores.detach().split(lengths)))
        loss = scores @ torch.from_numpy(np.concatenate(list(gradients))).float() / _BATCH_SIZE
        optimizer.zero_grad()
        (loss + _WORD_DECAY * network.words.weight.square().sum()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimizer.step()
        schedule.step()
        average.update_parameters(network)
    network.load_state_dict(average.module.state_dict())
    return network.arrays(keys)


def _shares(samples: Sequence[Sample]) -> Floats:
    """How often each is drawn. A set counts with the root of its size."""
    sizes = Counter(sample.source for sample in samples if sample.form == "whole")
    weights = np.array([_FORM_WEIGHTS[s.form] / np.sqrt(max(sizes[s.source], 1)) for s in samples])
    return weights / weights.sum()


def _frequent_keys(samples: Sequence[Sample]) -> Keys:
    signals = (sample.problem.signals for sample in samples if sample.form == "whole")
    found = np.concatenate([word_keys(s.words).ravel() for s in signals if s is not None])
    keys, counts = np.unique(found[found > 0], return_counts=True)
    keys = keys[np.argsort(-counts, kind="stable")]
    return keys[np.sort(np.unique(slots(keys), return_index=True)[1])[:_N_WORDS]]


def _case(sample: Sample, vocabulary: Vocabulary, random: Generator) -> _Case:
    problem = sample.problem
    assert problem.signals is not None
    values, words = problem.signals.values.copy(), problem.signals.words.copy()
    values[:, _LAYOUT] *= random.random() >= _HIDE_LAYOUT.get(sample.form, _HIDE_LAYOUT_ELSE)
    hidden = random.random()
    words *= hidden >= _HIDE_WORDS
    values[:, _LEXICON] *= hidden >= _HIDE_LEXICON
    signals = problem.signals._replace(values=values, words=words)
    evidence = hand_set.weigh(replace(problem, signals=signals))
    inputs = network_inputs(evidence, signals)
    width = min(problem.n_units, max(WIDTH, np.diff(sample.edges).max()))
    band = np.float32(_SEGMENT_WEIGHT) * evidence.segment_scores(width)

    def posterior(scores: Floats) -> Floats:
        cut_scores = evidence.cut_scores - evidence.penalty + np.append(scores, 0)
        limits = problem.limits
        return cut_posterior(
            band, np.zeros(width), cut_scores, limits.earliest, limits.latest, VIOLATION
        )

    return _Case(inputs, vocabulary.rows(word_keys(words)), posterior, sample.edges)


def _gradient(case: _Case, scores: Floats) -> Floats:
    """Of the negative log likelihood, for each unit's score: the posterior less the right cuts."""
    n_segments = len(case.edges) - 1
    free = given = case.posterior(scores)
    shift = 0.0
    for _ in range(3):
        shift -= np.clip(2 * np.log(given[1:].sum() / n_segments), -4, 4)
        given = case.posterior(scores + shift)
    gradient = (1 - _GIVEN_COUNT) * free + _GIVEN_COUNT * given
    gradient[case.edges] -= 1
    gradient[0] = 0
    return gradient[:-1] / np.sqrt(n_segments)

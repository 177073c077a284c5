"""Retrain the phrase titler: python -m spacy_segment.training.titles SETS... --teacher MODEL

Each set is a .jsonl.gz file of English documents, whose `sections` have a `title` and `blocks` of
`text`. The teacher is a spaCy pipeline with a parser, which labels the word classes. Needs PyTorch.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
import Stemmer
import torch
import typer
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Token
from torch import nn

from ..describe import english, wording
from ..describe.candidates import find_phrases, phrase_evidence
from ..describe.grammars import grammar_of
from ..structure import get_structure

Document = dict[str, Any]
Weights = dict[str, np.ndarray]

N_HELD_OUT = 30  # of each set, evenly spaced
N_TAGGED_WORDS = 200_000  # of each set
LEAST_COUNT = 4  # of a word in the lexicon
WORD_WIDTH, TAGGER_WIDTH, RANKER_WIDTH = 10, 48, 32
MOST_DOCUMENTS = 300  # of each set, for the ranker

_stem = Stemmer.Stemmer("english").stemWords


def read_set(path: Path) -> list[Document]:
    """The documents of a set, without those that are held out and the rest of their groups."""
    documents = list(srsly.read_gzip_jsonl(path))
    held_out = documents[:: max(1, len(documents) // N_HELD_OUT)][:N_HELD_OUT]
    groups = {document.get("group") or document["id"] for document in held_out}
    return [d for d in documents if (d.get("group") or d["id"]) not in groups]


def sample_paragraphs(sets: Sequence[list[Document]], seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    for documents in sets:
        texts = [b["text"] for d in documents for s in d["sections"] for b in s["blocks"]]
        rng.shuffle(texts)
        n_before = np.cumsum([0] + [len(text.split()) for text in texts[:-1]])
        yield from texts[: n_before.searchsorted(N_TAGGED_WORDS, side="right")]


def train_tagger(tagged: list[Doc], sets: Sequence[list[Document]]) -> Weights:
    """The lexicon, and a network that imitates the teacher's word classes."""
    tokens = [token for doc in tagged for token in doc if not token.is_space]
    texts = [token.text.replace("’", "'") for token in tokens]
    classes = np.array(list(map(_word_class, tokens)))
    # Automatic captions have neither capitals nor punctuation.
    bare = [i for i in range(len(tokens) // 3, len(tokens) * 5 // 6) if not tokens[i].is_punct]
    counts = Counter(map(str.lower, texts))
    lexicon = sorted(word for word, count in counts.items() if count >= LEAST_COUNT)
    row_of = {word: row for row, word in enumerate(lexicon, start=1)}
    texts += [texts[i].lower() for i in bare]
    classes = np.append(classes, classes[bare])
    spelling_of = {text: english.spelling_rows(text) for text in set(texts)}
    rows = torch.tensor([row_of.get(text.lower(), 0) for text in texts])
    spellings = torch.tensor([spelling_of[text] for text in texts])
    # Rare words are often hidden, so that the network learns to read unknown ones.
    hidden = torch.tensor([0.03 + 4 / (4 + counts[text.lower()]) for text in texts])

    words = nn.Embedding(len(lexicon) + 1, WORD_WIDTH)
    endings = nn.Embedding(english.N_ENDINGS + english.N_SHAPES, WORD_WIDTH)
    for embedding in (words, endings):
        nn.init.zeros_(embedding.weight)
    network = _perceptron(english.WINDOW * WORD_WIDTH, TAGGER_WIDTH, len(english.CLASSES))
    targets, window = torch.tensor(classes), torch.arange(english.WINDOW) - english.WINDOW // 2

    def loss(batch: torch.Tensor) -> torch.Tensor:
        places = (batch[:, None] + window).clamp(0, len(texts) - 1)
        shown = rows[places] * (torch.rand(places.shape) > hidden[places])
        vectors = words(shown) + endings(spellings[places]).sum(dim=2)
        return nn.functional.cross_entropy(network(vectors.flatten(1)), targets[batch])

    _optimize([words, endings, network], loss, len(texts), batch_size=1024, epochs=6, rate=0.02)
    is_noun = np.isin(classes, (english.NOUN, english.NAME))
    noun_shares = (np.bincount(rows, is_noun) + 0.5) / (np.bincount(rows) + 1)
    return {
        "keys": np.array(list(map(english.word_key, lexicon)), dtype=np.uint32),
        "traits": np.column_stack([noun_shares, _commonness_and_worth(lexicon, sets)]),
        "words": words.weight.detach().numpy().round(1),
        "spellings": endings.weight.detach().numpy().round(1),
        **_arrays("tagger", network),
    }


def _word_class(token: Token) -> int:
    if token.pos_ == "VERB" and token.dep_ in ("amod", "compound"):
        return english.MODIFIER
    return wording.CLASS_OF_TAG.get(token.pos_, english.OTHER)


def _commonness_and_worth(lexicon: list[str], sets: Sequence[list[Document]]) -> np.ndarray:
    """Both are taken over all sets, so that no set's own subject seems common or important."""
    stems, rates, found, expected = _stem(lexicon), [], [], []
    for documents in filter(None, sets):
        counts: Counter[str] = Counter()
        in_text: Counter[str] = Counter()
        in_title: Counter[str] = Counter()
        for section in chain.from_iterable(document["sections"] for document in documents):
            words = _words(_section_text(section))
            counts.update(words)
            in_text.update(present := set(_stem(words)))
            in_title.update(present & _content_stems(section["title"] or ""))
        rates.append(np.array([counts[word] for word in lexicon]) * 1e5 / counts.total())
        found.append([in_title[stem] for stem in stems])
        usual = in_title.total() / sum(n for stem, n in in_text.items() if stem not in STOP_WORDS)
        expected.append([in_text[stem] * usual for stem in stems])
    commonness = np.log1p(np.sort(rates, axis=0)[:-1]).mean(axis=0)
    worth = np.log((np.array(found) + 2) / (np.array(expected) + 2))
    worth = np.sort(worth, axis=0)[:-1].mean(axis=0)
    return np.vstack([[0, 0], np.column_stack([commonness, worth])]).round(1)


def ranking_examples(sets: Sequence[list[Document]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each section, its phrases' evidence and their F1 against its heading."""
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("layout_sentencizer")
    for i, document in enumerate(chain(*(documents[::-1][:MOST_DOCUMENTS] for documents in sets))):
        texts = [_section_text(section) for section in document["sections"]]
        doc = nlp("".join(texts))
        edges = np.searchsorted([token.idx for token in doc], np.cumsum([0, *map(len, texts)]))
        words = wording.read_words(doc, get_structure(doc), "en")
        # Other languages have no lexicon, and may have no tagger.
        blind = words._replace(traits=0 * words.traits, certainty=0 * words.certainty + 0.95)
        for variant in [words] + [blind] * (i % 3 == 0):
            phrases = find_phrases(variant, grammar_of("en"))
            for section, bounds in zip(document["sections"], pairwise(edges), strict=True):
                heading = _content_stems(section["title"] or "")
                chosen, evidence = phrase_evidence(phrases, *bounds)
                starts, ends = words.starts[phrases.firsts], words.ends[phrases.lasts]
                found = [_content_stems(doc[starts[j] : ends[j]].text) for j in chosen]
                scores = [2 * len(f & heading) / max(len(f) + len(heading), 1) for f in found]
                if any(scores):
                    examples.append((evidence, np.array(scores, dtype=np.float32)))
    return examples


def train_ranker(examples: list[tuple[np.ndarray, np.ndarray]]) -> Weights:
    """A network whose softmax over a section's phrases favours those most like its heading."""
    everything = np.vstack([evidence for evidence, _ in examples])
    mean, scale = everything.mean(axis=0), everything.std(axis=0) + 1e-3
    inputs = [torch.tensor((evidence - mean) / scale) for evidence, _ in examples]
    targets = [torch.tensor(scores**3 / (scores**3).sum() * scores.max()) for _, scores in examples]
    network = _perceptron(len(mean), RANKER_WIDTH, 1)
    pad = nn.utils.rnn.pad_sequence

    def loss(batch: torch.Tensor) -> torch.Tensor:
        scores = network(torch.cat([inputs[i] for i in batch]))[:, 0]
        padded = pad(list(scores.split([len(inputs[i]) for i in batch])), True, -1e4)
        return nn.functional.cross_entropy(padded, pad([targets[i] for i in batch], True))

    _optimize([network], loss, len(examples), batch_size=32, epochs=12, rate=0.01)
    weights = _arrays("ranker", network)
    weights["ranker_hidden"] /= scale[:, None]
    weights["ranker_hidden_bias"] -= mean @ weights["ranker_hidden"]
    return weights


def _section_text(section: dict[str, Any]) -> str:
    return "".join(block["text"] + "\n\n" for block in section["blocks"])


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _content_stems(text: str) -> set[str]:
    return set(_stem([word for word in _words(text) if word not in STOP_WORDS]))


def _perceptron(n_inputs: int, width: int, n_outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(n_inputs, width), nn.ReLU(), nn.Linear(width, n_outputs))


def _optimize(
    modules: list[nn.Module],
    loss: Callable[[torch.Tensor], torch.Tensor],
    n_examples: int,
    *,
    batch_size: int,
    epochs: int,
    rate: float,
) -> None:
    batches = [b for _ in range(epochs) for b in torch.randperm(n_examples).split(batch_size)]
    optimizer = torch.optim.AdamW(nn.ModuleList(modules).parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=len(batches))
    for batch in batches:
        optimizer.zero_grad()
        loss(batch).backward()
        optimizer.step()
        schedule.step()


def _arrays(name: str, network: Any) -> Weights:
    weights = {}
    for part, layer in (("hidden", network[0]), ("output", network[2])):
        weights[f"{name}_{part}"] = layer.weight.detach().numpy().T.copy()
        weights[f"{name}_{part}_bias"] = layer.bias.detach().numpy().copy()
    return weights


def save(weights: Weights) -> None:
    """Write the weights into the package, and make the titler read them again."""
    halved = {name: weights[name].astype(np.float16) for name in ("traits", "words", "spellings")}
    np.savez_compressed(english.WEIGHTS, allow_pickle=False, **weights | halved)
    english.load_weights.cache_clear()


def main(paths: list[Path], teacher: str = "en_core_web_md", seed: int = 0) -> None:
    torch.manual_seed(seed)
    sets = list(map(read_set, paths))
    nlp = spacy.load(teacher, exclude=["ner", "lemmatizer"])
    weights = train_tagger(list(nlp.pipe(sample_paragraphs(sets, seed), batch_size=64)), sets)
    save(weights)
    torch.manual_seed(seed)
    save(weights | train_ranker(ranking_examples(sets)))


if __name__ == "__main__":
    typer.run(main)

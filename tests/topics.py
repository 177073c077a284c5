"""Model-written passages of six sentences each, and helpers for pipelines that segment them."""

from itertools import pairwise

import numpy as np
import spacy

CATS = (
    "Cats sleep for most of the day. A cat purrs when it is content. Kittens chase string and play "
    "with other cats. My cat likes fish and warm milk. Cats groom their fur with a rough tongue. "
    "An old cat hunts fewer mice."
)
STOCKS = (
    "The stock market fell sharply on Monday. Investors sold bank shares. Traders blamed interest "
    "rates for the market slide. Bond prices rose as investors fled stocks. Analysts expect the "
    "market to recover. Shares closed two percent lower."
)
BREAD = (
    "Bread needs flour, water and yeast. Knead the dough for ten minutes. Let the dough rise in a "
    "warm bowl. Shape the dough into a loaf. Bake the loaf in a hot oven. Cool the bread before "
    "slicing."
)
VOLCANOES = (
    "Volcanoes erupt when magma rises. Lava flows down the volcano. Volcanic ash darkens the sky. "
    "The eruption can bury towns in ash. Geologists monitor the volcano for tremors. Cooled lava "
    "forms new rock."
)
PASSAGES = CATS, STOCKS, BREAD, VOLCANOES
THREE = f"{CATS} {STOCKS} {BREAD}"
FACTORIES = "ap_segmenter", "wmi_segmenter"


def pipeline(factory, lang="en", vocab=True, **config):
    """The segmenter is named "segmenter", and handles each document alone."""
    nlp = spacy.blank(lang, vocab=vocab)
    nlp.add_pipe("sentencizer")
    alone = {"align": False} if factory == "wmi_segmenter" else {}
    nlp.add_pipe(factory, name="segmenter", config=alone | config)
    return nlp


def run(nlp, text, **overrides):
    return nlp(text, component_cfg={"segmenter": overrides})


def masses(doc, key="segments"):
    starts = [sentence.start for sentence in doc.sents]
    return np.diff(np.searchsorted(starts, [0, *(span.end for span in doc.spans[key])])).tolist()


def results(doc, key="segments"):
    """Everything that a user can read."""

    def describe(span):
        details = span._.keywords, span._.boundary_strength, span._.alignment_id
        return span.text, span._.exemplar.text, *details, list(map(describe, span._.subsegments))

    return list(map(describe, doc.spans[key]))


def planted(sizes, seed=0, opener=""):
    """A text of invented words, with a vocabulary of its own for each part."""
    rng = np.random.default_rng(seed)
    sentences = []
    for part, size in enumerate(sizes):
        for i in range(size):
            words = [f"p{part}w{n}" for n in rng.integers(12, size=4)]
            words += [f"common{n}" for n in rng.integers(40, size=4)]
            sentences.append(opener * (i == 0) + " ".join(words) + ".")
    return " ".join(sentences)


def gold(nlp, text, sizes):
    """A Doc whose right segments have these many sentences."""
    doc = nlp(text, disable=["segmenter"])
    starts = np.array([*(sentence.start for sentence in doc.sents), len(doc)])
    doc.spans["segments"] = [doc[a:b] for a, b in pairwise(starts[np.cumsum([0, *sizes])])]
    return doc


def agenda(seed):
    """A text and its sizes. Nothing but the word "Item" marks where a part begins."""
    sizes = np.random.default_rng(seed).integers(4, 12, size=5).tolist()
    sentences = [planted([1], 100 * seed + i) for i in range(sum(sizes))]
    for start in np.cumsum([0, *sizes[:-1]]):
        sentences[start] = "Item " + sentences[start]
    return " ".join(sentences), sizes

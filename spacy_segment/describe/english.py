"""What has been learned of English words: their classes in context, and how much they say.

`spacy_segment.training.titles` makes the weights.
"""

from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from ..core.arrays import Floats, Ints, Matrix

WEIGHTS = Path(__file__).with_name("titles.npz")

OTHER, NOUN, NAME, MODIFIER, VERB = CLASSES = range(5)
# The columns of a word's traits: how often it is a noun, how common it is in every genre, and how
# much likelier than other words it is to be in a heading. The last two are logarithms.
NOUN_SHARE, COMMONNESS, WORTH = range(3)
N_ENDINGS, N_SHAPES = 2048, 8
WINDOW = 5


@cache
def load_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as arrays:
        return {
            name: array.astype(np.float32) if name != "keys" else array
            for name, array in arrays.items()
        }


@cache
def _rows() -> dict[int, int]:
    return {key: row for row, key in enumerate(load_weights()["keys"].tolist(), start=1)}


def word_key(word: str) -> int:
    return crc32(word.encode())


def word_row(word: str) -> int:
    """The row of a word in lower case. Row 0 stands for all unknown words."""
    return _rows().get(word_key(word), 0)


def spelling_rows(text: str) -> tuple[int, int, int]:
    """The embeddings that describe even an unknown word: two endings and its shape."""
    shape = text[0].isupper() + 2 * any(map(str.isupper, text[1:])) + 4 * (not text.isalpha())
    lower = text.lower()
    return word_key(lower[-3:]) % N_ENDINGS, word_key(lower[-2:]) % N_ENDINGS, N_ENDINGS + shape


def guess_classes(rows: Ints, spellings: Ints, forms: Ints) -> tuple[Ints, Floats]:
    """The class of each token and its probability, from the tokens around it.

    `rows` and `spellings` describe the distinct forms, and `forms` has the form of each token.
    """
    weights = load_weights()
    vectors = weights["words"][rows] + weights["spellings"][spellings].sum(axis=1)
    padded = np.pad(vectors[forms], ((WINDOW // 2, WINDOW // 2), (0, 0)))
    windows = np.hstack([padded[i : i + len(forms)] for i in range(WINDOW)])
    odds = np.exp(np.clip(run_network("tagger", windows), -30, 30))
    classes = odds.argmax(axis=1)
    # A doubt between noun and name is no doubt about the phrase.
    best = np.where(np.isin(classes, (NOUN, NAME)), odds[:, NOUN] + odds[:, NAME], odds.max(axis=1))
    return classes, best / odds.sum(axis=1)


def run_network(name: str, inputs: Matrix) -> Matrix:
    """A perceptron with one hidden layer."""
    weights = load_weights()
    hidden = np.maximum(inputs @ weights[f"{name}_hidden"] + weights[f"{name}_hidden_bias"], 0)
    return hidden @ weights[f"{name}_output"] + weights[f"{name}_output_bias"]

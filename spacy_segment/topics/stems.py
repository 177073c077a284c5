"""Saved terms are stems, and a new release of the stemmer can change them.

So a model is saved with some of its commonest words, which are stemmed again on loading.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.arrays import Ints
from ..features.words import Terms, Words

_N_CHECKED = 500
_HARMLESS_SHARE = 0.02


def frequent_words(docs: Iterable[Doc]) -> list[str]:
    """Stop words too: without them, the list's language would be doubted and slowly identified."""
    tokens = islice(chain.from_iterable(docs), 100 * _N_CHECKED)
    counts = Counter(token.lower_ for token in tokens if token.is_alpha)
    return [word for word, _ in counts.most_common(_N_CHECKED)]


def known_words(
    words: Sequence[str],
    terms: Collection[str],
    find_terms: Callable[[Doc, Ints], Terms],
    vocab: Vocab,
) -> list[str]:
    """Those of `words` that give nothing but `terms`."""
    if not words or not isinstance(find_terms, Words):  # another function may need a real Doc
        return list(words)
    doc = Doc(vocab, [token for word in words for token in (word, ".")])
    found = find_terms(doc, np.array([0, len(doc)]))
    is_new = np.array([name not in terms for name in found.names], dtype=bool)
    changed = set((found.positions[is_new[found.ids]] // 2).tolist())
    return [word for i, word in enumerate(words) if i not in changed]


def warn_of_changes(name: str, words: Sequence[str], known: Collection[str]) -> None:
    changed = [word for word in words if word not in known]
    if len(changed) > _HARMLESS_SHARE * len(words):
        warnings.warn(
            f"{len(changed)} of {len(words)} common words, such as {changed[:3]}, no longer give "
            f"the terms that {name!r} was fitted on, so its results will be worse. Fit it again, "
            "or restore the version of PyStemmer and the `words` setting that it was fitted with.",
            stacklevel=3,
        )

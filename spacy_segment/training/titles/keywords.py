"""The priors of English keywords, which `features.priors` looks up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from spacy.tokens import Doc

from ...describe.network import IN_HEADING
from ...describe.wording import word_key
from ...features.priors import NOT_NOUN
from .examples import NOUNS, Example

_LEAST_COUNT = 3
_SMOOTHING = 3  # headings
# A word's lift is how much likelier than others it is to be in its section's heading. A word with
# less lift than this is a filler, such as "thing". One that is seldom a noun needs the second.
_LEAST_LIFT, _LEAST_LIFT_OF_OTHERS, _SELDOM_NOUN = 0.3, 0.6, 0.2


def keyword_priors(parsed: Sequence[Doc], headed: Sequence[Example]) -> dict[str, np.ndarray]:
    counts = Counter(token.lower_ for doc in parsed for token in doc)
    as_noun = Counter(token.lower_ for doc in parsed for token in doc if token.pos_ in NOUNS)
    words = sorted(word for word, count in counts.items() if count >= _LEAST_COUNT)
    noun_shares = np.array([(as_noun[word] + 0.5) / (counts[word] + 1) for word in words])
    lifts = _lifts([word_key(word, "en") for word in words], headed)
    is_filler = lifts < np.where(noun_shares < _SELDOM_NOUN, _LEAST_LIFT_OF_OTHERS, _LEAST_LIFT)
    priors = np.minimum(NOT_NOUN + noun_shares, 1) * np.sqrt(np.minimum(lifts, 1)) * ~is_filler
    keys = np.array([crc32(word.encode()) for word in words], dtype=np.uint32)
    return {"keys": keys, "priors": priors.astype(np.float16)}


def _lifts(keys: list[int], headed: Sequence[Example]) -> np.ndarray:
    """A word is compared with the others of its own set, since sets differ in their headings."""
    sets = defaultdict(list)
    for excerpts, labels, _, source in (example for example in headed if example.source):
        rows = np.unique(excerpts.terms, return_index=True)[1]
        rows = rows[~np.isnan(labels[rows, IN_HEADING])]
        sets[source].append((excerpts.keys[excerpts.form_ids[rows], 0], labels[rows, IN_HEADING]))
    found: Counter[int] = Counter()
    expected: Counter[int] = Counter()
    for pairs in sets.values():
        seen, is_named = map(np.concatenate, zip(*pairs, strict=True))
        usual = is_named.mean(dtype=float)
        found.update(seen[is_named > 0].tolist())
        expected.update({key: n * usual for key, n in Counter(seen.tolist()).items()})
    return np.array([(found[k] + _SMOOTHING) / (expected[k] + _SMOOTHING) for k in keys])

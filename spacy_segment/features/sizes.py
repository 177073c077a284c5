"""How long the units are, in tokens or seconds, for `max_tokens` and the target length."""

from collections.abc import Callable, Mapping, Sequence, Sized
from functools import partial
from itertools import pairwise

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc, Span
from spacy.util import registry

from ..core.arrays import Floats, Ints
from ..timing import get_cues

CountTokens = Callable[[list[Span]], Sequence[int]]


def tokens_before(count_tokens: CountTokens, doc: Doc, edges: Ints) -> Ints:
    """The running total of tokens at each edge."""
    if count_tokens is count_spacy_tokens:
        return edges
    counts = np.asarray(count_tokens([doc[start:end] for start, end in pairwise(edges.tolist())]))
    if counts.shape != (len(edges) - 1,) or counts.dtype.kind not in "iu" or counts.min() < 0:
        raise ValueError(
            f"`count_tokens` must give a whole number, 0 or more, for each of the {len(edges) - 1} "
            f"units, but gave {counts!r}."
        )
    return np.append(0, counts.cumsum(dtype=np.int64))


def target_offsets(
    doc: Doc, edges: Ints, sizes: Ints | None, tokens: int | None, seconds: float | None
) -> Floats | None:
    """The text before each edge, in target lengths. Timed text goes by `seconds` if it is given."""
    if seconds is not None and (cues := get_cues(doc)):
        chars = np.ravel([(cue.start_char, cue.end_char) for cue in cues])
        times = np.maximum.accumulate(np.ravel([(cue.start_time, cue.end_time) for cue in cues]))
        starts = np.append(doc.to_array(IDX)[edges[:-1]], chars[-1]).astype(np.float64)
        return (np.interp(starts, chars, times) - times[0]) / seconds
    if tokens is not None and sizes is not None:
        return sizes / tokens
    if seconds is not None:
        raise ValueError(
            "The target length is a time, but this document has no times. Give it in tokens."
        )
    return None


def count_spacy_tokens(units: list[Span]) -> list[int]:
    return [len(unit) for unit in units]


def count_characters(units: list[Span]) -> list[int]:
    return [len(unit.text_with_ws) for unit in units]


def count_with(tokenizer: Callable[[str], Sized], units: list[Span]) -> list[int]:
    tokens = [tokenizer(unit.text_with_ws) for unit in units]
    if isinstance(tokens[0], Mapping):
        raise ValueError(
            "`tokenizer` must return a list of tokens, but returns a mapping. For a Hugging Face "
            "tokenizer, give its `tokenize` method."
        )
    return list(map(len, tokens))


@registry.misc("spacy_segment.SpacyTokens.v1")
def make_spacy_tokens() -> CountTokens:
    return count_spacy_tokens


@registry.misc("spacy_segment.Characters.v1")
def make_characters() -> CountTokens:
    return count_characters


@registry.misc("spacy_segment.TokenizerTokens.v1")
def make_tokenizer_tokens(tokenizer: Callable[[str], Sized]) -> CountTokens:
    return partial(count_with, tokenizer)

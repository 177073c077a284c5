"""From the log odds of a Doc's passages to candidates, which are runs of them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit
from spacy.tokens import Doc

from ..core.arrays import Bools, Floats, Ints
from ..core.finding.model import SURE

_SHORTEST_QUOTE = 40  # characters; a shorter example may stand in any passage by chance


def decided(
    doc: Doc, edges: Ints, examples: Sequence[tuple[int, str, bool]], log_odds: Floats
) -> Floats:
    """Passages by labels, certain where the user has said that this very text is right or wrong.

    `edges` are the passages' token bounds. An example is a label's number, a text and which.
    """
    text, log_odds = doc.text, log_odds.copy()
    bounds = np.array([*(doc[start].idx for start in edges[:-1].tolist()), len(text)])
    for label, quote, is_right in examples:
        start = text.find(quote)
        while start >= 0:
            shared = np.diff(np.clip(bounds, start, start + len(quote)))
            is_meant = 2 * shared > np.diff(bounds)
            if is_right and len(quote) >= _SHORTEST_QUOTE:
                is_meant |= 2 * shared > len(quote)
            log_odds[is_meant, label] = np.inf if is_right else -np.inf
            start = text.find(quote, start + len(quote))
    return log_odds


def runs(log_odds: Floats, is_divided: Bools, threshold: float) -> Iterator[tuple[int, int, float]]:
    """The best run of one label's passages, and those that reach `threshold`, with their scores.

    Neighbours join if both are sure, so that each doubtful paragraph can be settled by itself.
    """
    is_sure = log_odds > np.where(is_divided, 0, SURE)
    starts = np.flatnonzero(np.append(True, ~(is_sure[1:] & is_sure[:-1])))
    scores, ends = expit(np.maximum.reduceat(log_odds, starts)), [*starts[1:], len(log_odds)]
    for run in {scores.argmax(), *np.flatnonzero(scores.round(3) >= threshold)}:
        yield starts[run], ends[run], float(scores[run])


def trimmed(doc: Doc, start: int, end: int, is_content: Bools) -> tuple[int, int]:
    """Without white space at either end, or a running head or the like at the last."""
    while end - start > 1 and (doc[end - 1].is_space or not is_content[end - 1]):
        end -= 1
    while end - start > 1 and doc[start].is_space:
        start += 1
    return start, end

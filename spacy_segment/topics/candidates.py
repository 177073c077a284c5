"""From the log odds of a Doc's passages to candidates, which are runs of them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from ..core.arrays import Bools, Floats, Ints
from ..core.finding.model import SURE
from ..structure import Structure

_SHORTEST_QUOTE = 40  # characters; a shorter example may stand in any passage by chance


def decided(
    structure: Structure, edges: Ints, examples: Sequence[tuple[int, str, bool]], log_odds: Floats
) -> Floats:
    """Passages by labels, certain where the user has said that this very text is right or wrong.

    `edges` are the passages' token bounds. An example is a label's number, a text and which.
    """
    text, log_odds = structure.doc.text, log_odds.copy()
    bounds = np.append(structure.columns.starts[edges[:-1]], len(text))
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
    is_sure, scores = log_odds > SURE * ~is_divided, expit(log_odds)
    is_wanted = is_sure | (scores.round(3) >= threshold)
    is_wanted[log_odds.argmax()] = True
    end = 0
    for start in is_wanted.nonzero()[0].tolist():
        if start >= end:
            end = start + 1
            while end < len(scores) and is_sure[start] and is_sure[end]:
                end += 1
            yield start, end, float(scores[start:end].max())


def trimmed(structure: Structure, start: int, end: int) -> tuple[int, int]:
    """Without white space at either end, or a running head or the like at the last."""
    while end - start > 1 and not structure.is_visible[end - 1]:
        end -= 1
    while end - start > 1 and structure.columns.is_space[start]:
        start += 1
    return start, end

"""Boundary scores: for each unit, the log odds for a cut before it.

A function gets the Doc and the token edges of its units. It returns None if it has nothing to say,
and otherwise a number for each unit: inf forces a cut, -inf forbids one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc
from spacy.util import registry

from ..checks import check_number
from ..core.arrays import Floats, Ints, log_mean_exp
from ..structure import get_structure
from ..timing import get_cues
from .signals import UnitLayout

Boundary = Callable[[Doc, Ints], Sequence[float] | Floats | None]

MAX_WEIGHT = 100
_WEIGHTS = {"paragraphs": 5.0, "headings": 6.0, "speakers": 1.0, "openers": 1.0}


@dataclass(frozen=True)
class BuiltIn:
    """A score whose evidence the model weighs by itself, unless `weight` was changed."""

    kind: str
    weight: float

    def __call__(self, doc: Doc, edges: Ints, layout: UnitLayout | None = None) -> Floats:
        layout = layout or UnitLayout(doc, edges, get_structure(doc))
        scores = self.weight * layout.scores(self.kind)
        return scores if self.kind == "headings" else scores - log_mean_exp(scores)

    @property
    def is_default(self) -> bool:
        return self.weight == _WEIGHTS[self.kind]


def check_boundaries(boundaries: Mapping[str, Boundary | None]) -> dict[str, Boundary]:
    """The scores that are switched on."""
    for name, boundary in boundaries.items():
        if boundary is not None and not callable(boundary):
            raise ValueError(
                f"`boundaries.{name}` must be null or a registered function, such as "
                f"{{'@misc': 'spacy_segment.Openers.v1', 'weight': 0.5}}, but is {boundary!r}."
            )
    return {name: boundary for name, boundary in boundaries.items() if boundary is not None}


def combined_scores(boundaries: Mapping[str, Boundary], doc: Doc, edges: Ints) -> Floats:
    """The sum at each edge. The document's own two ends get 0."""
    total = np.zeros(len(edges))
    for name, boundary in boundaries.items():
        if (found := boundary(doc, edges)) is None:
            continue
        scores = np.asarray(found, dtype=np.float64)
        if scores.shape != (len(edges) - 1,) or np.isnan(scores).any():
            raise ValueError(
                f"The boundary score {name!r} must give a number for each of the {len(edges) - 1} "
                f"units, and no NaN, but gave {scores!r}."
            )
        with np.errstate(invalid="ignore"):
            total[1:-1] += scores[1:]
    if np.isnan(total).any():
        start = edges[np.isnan(total).argmax()]
        raise ValueError(
            f"A cut before {doc[start : start + 8].text!r} is both forced and forbidden. Remove "
            "one of the two marks."
        )
    return total


def pause_scores(doc: Doc, edges: Ints, *, weight: float) -> Floats | None:
    if len(cues := get_cues(doc)) < 2:
        return None
    gaps = np.array([after.start_time - before.end_time for before, after in pairwise(cues)])
    # A pause counts for the unit that starts in it.
    starts = doc.to_array(IDX).astype(np.int64)[edges[:-1]]
    firsts, lasts = np.array([(a.end_char, b.start_char) for a, b in pairwise(cues)]).T
    pauses = np.minimum(np.searchsorted(lasts, starts), len(gaps) - 1)
    is_inside = (firsts[pauses] <= starts) & (starts <= lasts[pauses])
    scores = weight * np.log1p(np.maximum(gaps[pauses], 0)) * is_inside
    return scores - log_mean_exp(scores)


def marked_scores(doc: Doc, edges: Ints, *, force: str, forbid: str) -> Floats | None:
    if force not in doc.spans and forbid not in doc.spans:
        return None
    scores = np.zeros(len(edges) - 1)
    for span in doc.spans.get(forbid, ()):
        scores[np.searchsorted(edges, span.start + 1) : np.searchsorted(edges, span.end)] = -np.inf
    for span in doc.spans.get(force, ()):
        # A sentencizer can leave an opening quote or a line break with the sentence before.
        start = next((t.i for t in span if not (t.is_punct or t.is_space)), span.start)
        unit = np.searchsorted(edges[:-1], start, side="right") - 1
        if scores[unit] == -np.inf:
            raise ValueError(
                f"doc.spans[{force!r}] forces a cut before {span[:8].text!r}, which is inside a "
                f"span of doc.spans[{forbid!r}]. Remove one of the two marks."
            )
        scores[unit] = np.inf
    return scores


def _check_weight(weight: float) -> float:
    return check_number("weight", weight, least=-MAX_WEIGHT, most=MAX_WEIGHT)


@registry.misc("spacy_segment.ParagraphBreaks.v1")
def make_paragraph_breaks(weight: float = _WEIGHTS["paragraphs"]) -> Boundary:
    return BuiltIn("paragraphs", _check_weight(weight))


@registry.misc("spacy_segment.Headings.v1")
def make_headings(weight: float = _WEIGHTS["headings"]) -> Boundary:
    return BuiltIn("headings", _check_weight(weight))


@registry.misc("spacy_segment.Pauses.v1")
def make_pauses(weight: float = 1.5) -> Boundary:
    return partial(pause_scores, weight=_check_weight(weight))


@registry.misc("spacy_segment.SpeakerChanges.v1")
def make_speaker_changes(weight: float = _WEIGHTS["speakers"]) -> Boundary:
    return BuiltIn("speakers", _check_weight(weight))


@registry.misc("spacy_segment.Openers.v1")
def make_openers(weight: float = _WEIGHTS["openers"]) -> Boundary:
    return BuiltIn("openers", _check_weight(weight))


@registry.misc("spacy_segment.Marks.v1")
def make_marks(force: str = "force_cut", forbid: str = "forbid_cut") -> Boundary:
    return partial(marked_scores, force=force, forbid=forbid)

"""The augmenter that hides the layout, so that a trained segmenter can do without it."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..checks import check_number
from ..features.gold import hide_layout


@registry.augmenters("spacy_segment.HideLayout.v1")
def make_layout_hider(level: float = 0.4) -> Callable[[Language, Example], Iterator[Example]]:
    """`level` is the share of examples whose paragraphs, headings and turns are hidden."""
    return partial(_augment, level=check_number("level", level, least=0, most=1))


def _augment(nlp: Language, example: Example, *, level: float) -> Iterator[Example]:
    # `spacy train` seeds this generator.
    if random.random() < level:
        example = Example(example.predicted, hide_layout(example.reference))
    yield example

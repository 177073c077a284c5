"""Text to retrieval chunks: what the LangChain and LlamaIndex adapters share."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Span

from ..annotations import get_alignment_id, get_keywords, get_segments
from ..components.base import Segmenter

DEFAULT_MODEL = "blank:en"
HALF_CHARACTER = "has half of a character (a lone surrogate), which is read as U+FFFD."
# Where to break a sentence that is over the limit by itself, best first.
_BREAKS = (re.compile(r"\n"), re.compile(r"\s"))


class Chunk(NamedTuple):
    """`text` is the source from `start` to `end`."""

    text: str
    start: int
    end: int
    metadata: dict[str, str | int]


@dataclass
class Chunker:
    """Holds only settings until it is used, so that it pickles without its pipeline."""

    model: str
    measure: Callable[[str], int]

    @cached_property
    def _pipeline(self) -> tuple[Language, str]:
        """The pipeline and the name of its segmenter."""
        nlp = spacy.load(self.model)
        segmenters = [name for name, pipe in nlp.pipeline if isinstance(pipe, Segmenter)]
        if not segmenters:
            # Only sentences, words and vectors matter, so skip the slow trained components.
            nlp.select_pipes(disable=nlp.pipe_names)
            nlp.add_pipe("layout_sentencizer")
            nlp.add_pipe("ap_segmenter")
        name = segmenters[-1] if segmenters else "ap_segmenter"
        segmenter: Any = nlp.get_pipe(name)
        segmenter.count_tokens = self._measure_units
        # spaCy's limit guards the memory of these two.
        if not {"parser", "ner"} & set(nlp.pipe_names):
            nlp.max_length = sys.maxsize
        return nlp, name

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_pipeline"}

    def split(self, text: str, limit: int, granularity: float | None) -> Iterator[Chunk]:
        """Chunks of at most `limit`, in order, that leave out nothing but whitespace."""
        nlp, name = self._pipeline
        segmenter: Any = nlp.get_pipe(name)
        settings: dict[str, float] = {"max_tokens": limit}
        if granularity is not None:
            settings["granularity"] = granularity
        doc = nlp(text, component_cfg={name: settings})
        for segment in get_segments(doc, segmenter.spans_key):
            for start, end in self._fit(text, segment.start_char, segment.end_char, limit):
                yield Chunk(text[start:end], start, end, _describe(segment))

    def _measure_units(self, units: list[Span]) -> list[int]:
        return [self.measure(unit.text_with_ws) for unit in units]

    def _fit(self, text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
        """Trim a stretch of the text, and halve it until the pieces fit.

        The segmenter leaves an oversized sentence whole, but an embedding model would drop its end.
        """
        piece = text[start:end].lstrip()
        start, piece = end - len(piece), piece.rstrip()
        end = start + len(piece)
        if len(piece) > 1 and self.measure(piece) > limit:
            middle = start + _find_break(piece)
            yield from self._fit(text, start, middle, limit)
            yield from self._fit(text, middle, end, limit)
        elif piece:
            yield start, end


def _find_break(text: str) -> int:
    """The best place to halve `text`."""
    middle = len(text) // 2
    for pattern in _BREAKS:
        nearby = [match.start() for match in pattern.finditer(text, middle // 2, middle * 3 // 2)]
        if nearby:
            return min(nearby, key=lambda position: abs(position - middle))
    return middle


def _describe(segment: Span) -> dict[str, str | int]:
    # Many vector stores take neither lists nor None.
    metadata: dict[str, str | int] = {"keywords": ", ".join(get_keywords(segment))}
    if (topic := get_alignment_id(segment)) is not None:
        metadata["alignment_id"] = topic
    if segment.label_:
        metadata["topic"] = segment.label_
    return metadata

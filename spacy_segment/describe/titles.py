"""The titlers, and the titles of shared topics."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import mode
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import registry

from ..annotations import get_given_title, get_segments, level_keys
from .attributes import get_own_heading, get_title, set_title
from .generation import BATCH_SIZE, TITLE_PROMPT, check_request, generate_titles
from .phrases import phrase_titles, shared_phrase

# From segments that open with no heading to their titles. None leaves a segment its phrase.
Titler = Callable[[Sequence[Span]], Sequence[str | None]]

_NUMBERING = re.compile(r"^(?:§ ?)?(?:\d{1,2}(?:\.\d+)*[.)]?|[A-Z][.)]|[IVX]+[.)]) ")
_USUAL = 0.15  # the least share of a topic's segments whose heading can stand for all


def leave_to_phrases(segments: Sequence[Span]) -> list[None]:
    """Gives no titles, so that `span._.title` chooses a phrase when it is first read."""
    return [None] * len(segments)


def apply_titler(titler: Titler | None, doc: Doc, spans_key: str) -> None:
    """Store what `titler` says of each segment, at any level, that has no title or heading."""
    if titler is None or titler is leave_to_phrases:
        return
    segments = [
        s for s in _all_segments(doc, spans_key) if not (get_own_heading(s) or get_given_title(s))
    ]
    titles = titler(segments) if segments else []
    if isinstance(titles, str) or not isinstance(titles, Sequence) or len(titles) != len(segments):
        raise ValueError(
            f"`titler` must return a list with a title or None for each of its {len(segments)} "
            f"segments, but returned {titles!r:.80}."
        )
    for segment, title in zip(segments, titles, strict=True):
        set_title(segment, title)


def store_titles(doc: Doc, spans_key: str) -> None:
    """Choose the titles that have not been read yet, so that they are saved with the Doc."""
    for segment in _all_segments(doc, spans_key):
        get_title(segment)


def titles_for(doc: Doc, bounds: Sequence[tuple[int, int]]) -> list[str]:
    """The heading or phrase of each (start, end) in tokens. The Doc stays as it is."""
    headings = [get_own_heading(doc[start:end]) for start, end in bounds]
    return phrase_titles(doc, bounds, headings, doc.lang_)


def topic_title(segments: Iterable[Span]) -> str:
    """A title for what these passages of several documents have in common."""
    segments, spellings = list(segments), defaultdict(list)
    for segment in segments:
        if heading := get_given_title(segment) or get_own_heading(segment):
            heading = _NUMBERING.sub("", heading).rstrip(":.") or heading
            spellings[heading.casefold()].append(heading)
    commonest = max(spellings.values(), key=len, default=[])
    # A heading that only one document has may name that document's own subject.
    if commonest and len(commonest) >= min(len(segments), max(2, _USUAL * len(segments))):
        return mode(commonest)
    return shared_phrase(segments)


def _all_segments(doc: Doc, spans_key: str) -> list[Span]:
    return [s for group in level_keys(doc, spans_key) for s in get_segments(doc, group)]


@registry.misc("spacy_segment.PhraseTitler.v1")
def make_phrase_titler() -> Titler:
    return leave_to_phrases


@registry.misc("spacy_segment.LanguageModelTitler.v1")
def make_language_model_titler(
    model: Any, prompt: str = TITLE_PROMPT, batch_size: int = BATCH_SIZE
) -> Titler:
    check_request(model, prompt, batch_size)
    return partial(generate_titles, model=model, prompt=prompt, batch_size=batch_size)

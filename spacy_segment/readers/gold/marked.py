"""Gold whose cuts are marked in or beside a text: by headings, chapters or edited output."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ...annotations import level_key
from ...structure import find_blocks, heading_title
from ...structure.sentences import set_sentence_starts
from ..cuts import CutsFile, written_language
from ..cuts.markdown import NOT_A_CUT
from ..cuts.segments import parse_segments, place_segments
from ..document import Document

# The pipeline for a language's code, or else for a text.
PipelineFor = Callable[[str | None, str], Language]


def from_cuts(doc: Doc, cuts: CutsFile, spans_key: str) -> Doc:
    for depth, level in enumerate(cuts.place_levels(set_sentence_starts(doc), spans_key), start=1):
        _with_segments(doc, *level, level_key(spans_key, depth))
    return doc


def from_output(pipeline_for: PipelineFor, record: dict[str, Any], spans_key: str) -> Doc:
    """A line of `json` output is its own text."""
    cuts, segments = CutsFile("its segments"), parse_segments(record["segments"])
    text = "".join(segment.text for segment in segments)
    if segments and not text:
        raise ValueError(
            'the segments have no "text". Put the source beside this file, under its name.'
        )
    # Once a segment was deleted with its text, the offsets after it point elsewhere.
    if any((segment.end_char or 0) > len(text) for segment in segments):
        segments = [segment._replace(start_char=None) for segment in segments if segment.text]
    cuts.documents[None] = partial(place_segments, segments)
    doc = Document(text).to_doc(pipeline_for(written_language(record), text))
    return from_cuts(doc, cuts, spans_key)


def from_headings(nlp: Language, document: Document, spans_key: str) -> Doc:
    """The document without its headings, and with a cut where each of them stood."""
    text = str(document.content)
    blocks = document.blocks or find_blocks(text)
    headings = [block for block in blocks if block.kind == "heading"]
    marks = [mark.span() for mark in NOT_A_CUT.finditer(text)]
    is_kept = np.ones(len(text), dtype=bool)
    # A heading goes up to the next word, so that no gap shows where it was.
    for start, end in marks + [(h.start_char, _skip_space(text, h.end_char)) for h in headings]:
        is_kept[start:end] = False
    new_place = np.append(0, is_kept.cumsum()).item

    def move(item: Any) -> Any:
        return item._replace(
            start_char=new_place(item.start_char), end_char=new_place(item.end_char)
        )

    shown = document._replace(
        content="".join(compress(text, is_kept)),
        blocks=[b for b in map(move, blocks) if b.start_char < b.end_char],
        cues=list(map(move, document.cues)),
    )
    doc = shown.to_doc(nlp)
    uncut = {end for _, end in marks}
    has_marks = document.input_format in (None, "markdown")
    titles: dict[int, str] = {}
    for heading in headings:
        if heading.start_char not in uncut:
            title = text[heading.start_char : heading.end_char]
            title = heading_title(title) if has_marks else title
            titles.setdefault(new_place(heading.start_char), title)
    # Front matter is no segment, and a heading with nothing under it starts none.
    first = min(
        (b.start_char for b in shown.blocks if b.kind not in ("page", "furniture")), default=0
    )
    words = {t.idx: t.i for t in doc}
    starts = {
        0 if char <= first else words.get(char): title for char, title in reversed(titles.items())
    }
    cuts = sorted({0, *filter(None, starts)})
    if len(cuts) < 2:
        raise ValueError(
            "it has no list of chapters beside it. Save lines such as '0:00 Welcome' under the "
            "same name, ending in .chapters.txt."
            if document.cues
            else "nothing marks its segments. Give it headings, or a line of ========== before "
            "each segment; a list of chapters needs captions of the same name beside it."
        )
    for start in cuts:
        doc[start].is_sent_start = True
    return _with_segments(set_sentence_starts(doc), cuts, list(map(starts.get, cuts)), spans_key)


def _skip_space(text: str, char: int) -> int:
    word = re.compile(r"\S").search(text, char)
    return word.start() if word else len(text)


def _with_segments(
    doc: Doc, starts: Sequence[int], titles: Sequence[str | None], spans_key: str
) -> Doc:
    bounds = zip(pairwise([*starts, len(doc)]), titles, strict=True)
    doc.spans[spans_key] = [Span(doc, start, end, title or "") for (start, end), title in bounds]
    return doc

"""One document as plain values for its page."""

import re
from hashlib import sha256
from itertools import pairwise
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

from ...describe.titles import titles_for
from ...timing import get_cues, get_end_time, get_start_time
from ..chapters import FEWEST_CHAPTERS, SHORTEST_CHAPTER_SECONDS
from .band import draw_band
from .segments import UNTITLED, describe_extent, describe_segment
from .text import describe_text

_VISIBLE = re.compile(r"\S")


def describe_document(doc: Doc, segments: list[Span], name: str, segmenter: Any) -> dict[str, Any]:
    has_sentences = bool(segments) and doc.has_annotation("SENT_START")
    if has_sentences and segmenter is None:
        segmenter = Language(doc.vocab).create_pipe("ap_segmenter")
    own = list(map(describe_segment, segments))
    solutions = _alternatives(doc, segmenter, own) if has_sentences else []
    solutions = sorted([own, *solutions], key=len)
    data = describe_text(doc)
    sentences = _sentences(doc, data["text"], segments, has_sentences)
    data |= {
        "id": doc.user_data.get("id", name),
        "name": name,
        "solutions": solutions,
        "initial": solutions.index(own),
        "sentences": [sentence.start_char for sentence in sentences],
        # The browser keeps edits under this key, so they never reach another text or result.
        "key": sha256(srsly.msgpack_dumps([data["text"], solutions])).hexdigest(),
    }
    if get_cues(doc):
        data["times"] = [(get_start_time(s), get_end_time(s)) for s in sentences]
        data["chapters"] = {"shortest": SHORTEST_CHAPTER_SECONDS, "fewest": FEWEST_CHAPTERS}
    return {"data": data, "band": draw_band(doc, segments, segmenter) if has_sentences else None}


def _alternatives(
    doc: Doc, segmenter: Any, own: list[dict[str, Any]]
) -> list[list[dict[str, Any]]]:
    """Solutions with other counts. A segment that the Doc has too keeps its title and details."""
    known = {(segment["start"], segment["end"]): segment for segment in own}
    solutions = []
    for starts in segmenter.alternatives(doc):
        if len(starts) == len(own):
            continue
        bounds = list(pairwise([*starts, len(doc)]))
        extents = [describe_extent(doc[start:end]) for start, end in bounds]
        solutions.append(
            [
                known.get((extent["start"], extent["end"]), extent | {"title": title or UNTITLED})
                for extent, title in zip(extents, titles_for(doc, bounds), strict=True)
            ]
        )
    return solutions


def _sentences(doc: Doc, text: str, segments: list[Span], has_sentences: bool) -> list[Span]:
    """The text divided at every place where a reader may cut it."""
    sentences = doc.sents if has_sentences else []
    starts = {s.start for s in sentences if _VISIBLE.search(text, s.start_char, s.end_char)}
    starts |= {segment.start for segment in segments} | {0, len(doc)}
    return [doc[start:end] for start, end in pairwise(sorted(starts))]

"""One document as plain values for its page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...describe.editing import has_given_cuts
from ...describe.sections import end_page_at, page_at
from ...describe.titles import titles_for
from ...timing import get_cues, get_end_time, get_start_time
from ..chapters import FEWEST_CHAPTERS, SHORTEST_SECONDS, chapter_starts
from ..records import document_fields
from .band import draw_band
from .text import describe_text
from .values import describe_bounds, describe_segment, digest, sentences_of, visible_segments


def describe_document(doc: Doc, spans_key: str, name: str, segmenter: Any) -> dict[str, Any]:
    segments = visible_segments(doc, spans_key)
    has_sentences = bool(segments) and doc.has_annotation("SENT_START")
    if has_sentences and segmenter is None:
        segmenter = Language(doc.vocab).create_pipe("ap_segmenter", config={"spans_key": spans_key})
    own = list(map(describe_segment, segments))
    own_starts = [segment.start for segment in segments]
    proposals = segmenter.alternatives(doc) if has_sentences else []
    chapters = own_starts
    if has_given_cuts(doc, spans_key):
        own = [segment | {"isGiven": True} for segment in own]
        proposals = [_including(p, own_starts) for p in proposals if len(p) > len(own)]
    elif has_sentences and get_cues(doc):
        chapters = chapter_starts(doc, segmenter)
    by_count = {len(starts): starts for starts in [*proposals, chapters, own_starts]}
    starts = sorted({*map(tuple, by_count.values()), tuple(chapters)}, key=lambda s: (len(s), s))
    initial = starts.index(tuple(own_starts))
    solutions = [own if i == initial else _solution(doc, s, own) for i, s in enumerate(starts)]
    data = describe_text(doc)
    sentences = sentences_of(doc, own_starts)
    data |= {
        "record": {"id": doc.user_data.get("id", name)} | document_fields(doc),
        "name": name,
        "solutions": solutions,
        "initial": initial,
        "sentences": [sentence.start_char for sentence in sentences],
        # The browser keeps edits under `key`, and offers them to pages with the same `textKey`.
        "key": digest([data["text"], solutions]),
        "textKey": digest(data["text"]),
    }
    if sentences and page_at(doc[:]) is not None:
        # A sentence may be only a running head, so these look on to the nearest content.
        data["pages"] = [(page_at(doc[s.start :]), end_page_at(doc[: s.end])) for s in sentences]
    if get_cues(doc):
        data["times"] = [(get_start_time(s), get_end_time(s)) for s in sentences]
        solution = starts.index(tuple(chapters))
        data["chapters"] = {
            "shortest": SHORTEST_SECONDS,
            "fewest": FEWEST_CHAPTERS,
            "solution": solution,
        }
    return {"data": data, "band": draw_band(doc, segments, segmenter) if has_sentences else None}


def _including(proposed: list[int], given: list[int]) -> list[int]:
    """As many cuts as were proposed, where each given one has replaced the nearest."""
    rest = [start for start in proposed if start not in given]
    for start in given:
        if start not in proposed:
            del rest[np.abs(np.subtract(rest, start)).argmin()]
    return sorted([*given, *rest])


def _solution(doc: Doc, starts: Sequence[int], own: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A segment that the Doc has too keeps its details, and a given cut always keeps its title."""
    known = {segment["start"]: segment for segment in own}
    bounds = list(pairwise([*starts, len(doc)]))
    solution = []
    for (start, end), title in zip(bounds, titles_for(doc, bounds), strict=True):
        segment = describe_bounds(doc[start:end]) | {"title": title or None}
        old = known.get(segment["start"], {})
        if old.get("end") == segment["end"]:
            segment = old
        elif "isGiven" in old:
            segment |= {"title": old["title"], "isGiven": True}
        solution.append(segment)
    return solution

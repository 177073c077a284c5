"""A segmented Doc as Markdown, with a heading before each segment."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from spacy.tokens import Doc, Span

from ..annotations import get_segments
from ..describe.sections import opening_headings
from ..structure import Block, Structure, get_structure, heading_title
from ..structure.blocks import BODY_KINDS
from ..structure.speech import OPENING_SECONDS
from ..timing import get_start_time
from . import markup
from .prose import speaker_name, was_markdown, with_time
from .segments import numbered, shown_title

# Tells --cuts that the heading below it starts no segment of the top level.
NOT_A_CUT = "<!-- not a cut -->"

_STAMP = re.compile(r"\d:\d")


def to_markdown(doc: Doc, spans_key: str, *, titled: bool = False) -> str:
    """Markdown stays as it was typed. Any other text is written anew from its structure."""
    text, structure = doc.text, get_structure(doc)
    insertions = _insertions(get_segments(doc, spans_key), text, structure)
    if was_markdown(doc):
        parts = _typed(text, structure, insertions)
    else:
        has_marks = "input_format" not in doc.user_data
        parts = _rebuilt(text, structure, insertions, has_marks)
    name = [markup.heading(str(doc.user_data["id"]), 1)] * titled
    joined = "\n\n".join(part for part in [*name, *parts] if part.strip())
    return joined.replace(f"{NOT_A_CUT}\n\n", f"{NOT_A_CUT}\n") + "\n"


def _insertions(segments: list[Span], text: str, structure: Structure) -> dict[int, list[str]]:
    """The lines to put before each character: new headings, and marks on those that are no cut."""
    own = [block for block in structure.blocks if block.kind == "heading"]
    ends = [block.end_char for block in own]
    # Those directly under another go with it.
    unmarked = {b for a, b in pairwise(own) if not text[a.end_char : b.start_char].strip()}
    insertions: dict[int, list[str]] = {}
    for numbers, segment in numbered(segments):
        if (first := _first_content(segment, structure)) is None:
            continue
        title = shown_title(segment)
        is_first_child = len(numbers) > 1 and numbers[-1] == 1
        n_above = bisect_right(ends, first)
        start, level = _insertion_point(segment, structure), len(numbers) + 1
        if n_above < len(own) and own[n_above].start_char <= first:
            opening = own[n_above]
            if len(numbers) == 1:
                unmarked.add(opening)
            # A title that is none of them is the user's, and goes above them.
            if is_first_child or title in opening_headings(segment):
                continue
            unmarked.add(opening)
            start, level = opening.start_char, opening.depth
        elif n_above:
            # Below the writer's own heading, so that the rest of that section stays in it.
            level = max(level, own[n_above - 1].depth + 1)
        title = with_time(title, get_start_time(segment))
        marks = [NOT_A_CUT] * (len(numbers) > 1 and not is_first_child)
        insertions.setdefault(start, []).extend([*marks, markup.heading(title, level)])
    for block in own:
        if block not in unmarked:
            insertions.setdefault(block.start_char, []).append(NOT_A_CUT)
    return dict(sorted(insertions.items()))


def _first_content(segment: Span, structure: Structure) -> int | None:
    words = (t for t in segment if structure.is_content[t.i] and not (t.is_space or t.is_punct))
    return next((token.idx for token in words), None)


def _insertion_point(segment: Span, structure: Structure) -> int:
    """Front matter is that only while it comes first."""
    opening = (b for b in structure.blocks if b.name == "front_matter" and b.kind == "furniture")
    return segment.start_char or next((b.end_char for b in opening if b.start_char <= 1), 0)


def _typed(text: str, structure: Structure, insertions: dict[int, list[str]]) -> Iterator[str]:
    tables = [b[1:3] for b in structure.blocks if b.kind == "table" and text[b.start_char] != "<"]
    position, header = 0, ""
    for start, lines in insertions.items():
        before = text[position:start].rstrip(" \t")
        yield header + before.lstrip("\n").rstrip()
        yield from lines
        # The indent of a segment's first line is at the end of the segment before.
        position = position + len(before) if before.endswith("\n") else start
        # The rest of a table is no table without its first two lines.
        above = next((text[a:start] for a, b in tables if a < start < b), "").split("\n")
        header = "\n".join([*above[:2], ""]) if len(above) > 2 else ""
    yield header + text[position:].lstrip("\n").rstrip()


def _rebuilt(
    text: str, structure: Structure, insertions: dict[int, list[str]], has_marks: bool
) -> Iterator[str]:
    """`has_marks` says that the text draws its headings, code and tables, as plain text does."""
    body = [block for block in structure.blocks if block.kind in BODY_KINDS]
    turns = {b.start_char: speaker_name(b, text) for b in structure.blocks if b.kind == "turn"}
    shown = _without_furniture(text, structure)
    labels = {b.start_char for b in structure.blocks if b.name == "label" and shown[b[1]] != "\0"}
    edges = {0, len(text), *insertions, *turns, *(edge for block in body for edge in block[1:3])}
    speaker, depth = "", 0
    for start, end in pairwise(sorted(edges)):
        if start in insertions:
            yield from insertions[start]
            depth = 0
        speaker = turns.get(start, speaker)
        if start in labels:
            speaker = ""
        piece = shown[start:end].replace("\0", "")
        if not piece.strip():
            continue
        i = bisect_right(body, start, key=lambda block: block.start_char) - 1
        block = body[i] if i >= 0 and start < body[i].end_char else Block("paragraph", start, end)
        # An item that is indented further than one step would be read as code.
        depth = min(block.depth, depth + 1) if block.kind == "list_item" else 0
        if block.kind == "heading":
            yield markup.heading(heading_title(piece) if has_marks else piece, block.depth)
        elif block.kind == "list_item":
            yield markup.list_item(piece, depth)
        elif block.kind == "code":
            indent = text[text.rfind("\n", 0, start) + 1 : start]
            yield markup.code(indent * indent.isspace() + text[start:end], has_marks)
        elif block.kind == "table":
            header = text[block.start_char : start].partition("\n")[0]
            yield markup.table(f"{header}\n{piece}", has_marks)
        else:
            yield markup.paragraph(piece, speaker)
            speaker = ""


def _without_furniture(text: str, structure: Structure) -> str:
    """The text with NUL for running heads, and for the labels and stamps that are written anew.

    Stamps that do not begin with a recording may be clock times, and stay with their labels.
    """
    first_time = get_start_time(structure.doc[:0])
    is_recording = first_time is not None and first_time < OPENING_SECONDS
    parts, position = [], 0
    for kind, start, end, _, name in structure.blocks:
        is_rewritten = name in ("label", "time") and (
            is_recording or not _STAMP.search(text, start, end)
        )
        if kind == "furniture" and end > position and (name == "page" or is_rewritten):
            parts += [text[position:start], "\0" * (end - max(start, position))]
            position = end
    return "".join(parts) + text[position:]

"""What the line breaks of a Doc say about its units: paragraphs and headings."""

import re

import numpy as np
from spacy.attrs import IS_SPACE, ORTH
from spacy.tokens import Doc

from ..core.arrays import Floats, Ints
from ..core.partition.limits import LAST_RESORT
from .odds import without_bias

Heading = tuple[int, int, int]  # first token, end and depth

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028]")
# Where fewer of the single line breaks than this end a unit, a program wrapped the lines.
_DELIBERATE_SHARE = 0.6

_LONGEST_HEADING = 16  # tokens, not counting a row of = or - beneath it
_LONGEST_MARKED_HEADING = 60
# More short lines than this in a row are a list, an address or a poem.
_MOST_STACKED_HEADINGS = 3
_MARKED_HEADING = re.compile(r"(#{1,6})[ \t]+\S.*")
_UNDERLINED_HEADING = re.compile(r"\w.*\n[ \t]*(?:(={3,})|-{3,})")
_NUMBERED_HEADING = re.compile(r"(?:\w+ )?(?:\d{1,3}|[IVXLC]{1,7})(?:\.\d+)*\.")
_PLAIN_HEADING = re.compile(r"[*_]{0,2}[^\W_].*(?:\n.*)?(?<![.,;:!?…\"”'’»。，；：！？」|-])")
# What each level below the document's highest takes from a heading's weight.
_DEPTH_DISCOUNT = 0.25
# In a document with headings, a cut without one loses this share of their weight.
_UNHEADED_SHARE = 0.4
_USUAL_SECTION = 6  # units


def line_breaks(doc: Doc) -> tuple[Ints, Ints]:
    """The whitespace tokens that part lines, and how many line ends each holds."""
    positions = doc.to_array(IS_SPACE).nonzero()[0]
    if not len(positions):
        return positions, positions
    distinct, inverse = np.unique(doc.to_array(ORTH)[positions], return_inverse=True)
    texts = (doc.vocab.strings[orth].replace("\u2029", "\n\n") for orth in distinct.tolist())
    counts = np.array([len(_LINE_END.findall(text)) for text in texts])[inverse]
    return positions[counts > 0], counts[counts > 0]


def paragraph_breaks(doc: Doc, starts: Ints) -> tuple[Ints, Ints]:
    """`line_breaks` without those of hard wrapping, given the tokens at which sentences start."""
    positions, counts = line_breaks(doc)
    is_single = counts == 1
    if is_single.any():
        ends_sentence = np.isin(positions, starts) | np.isin(positions + 1, starts)
        if ends_sentence[is_single].mean() < _DELIBERATE_SHARE:
            return positions[~is_single], counts[~is_single]
    return positions, counts


def breaks_before(doc: Doc, starts: Ints) -> Ints | None:
    """For each start: 2 after a blank line, 1 after another paragraph break, or else 0."""
    positions, counts = paragraph_breaks(doc, starts)
    if not len(positions):
        return None
    breaks = np.zeros(len(doc) + 1, dtype=np.int64)
    breaks[positions] = counts
    # The whitespace may have been put on either side of the sentence boundary.
    found = np.minimum(breaks[starts] + breaks[starts - 1], 2)
    found[0] = 0
    return found


def paragraph_scores(doc: Doc, edges: Ints, *, weight: float) -> Floats | None:
    breaks = breaks_before(doc, edges[:-1])
    return None if breaks is None else without_bias(weight * breaks / max(breaks.max(), 1))


def heading_scores(doc: Doc, edges: Ints, *, weight: float) -> Floats | None:
    headings = _find_headings(doc, edges)
    if not headings:
        return None
    starts, ends, depths = np.array(headings).T
    units: Ints = edges.searchsorted(np.asarray(starts), side="right") - 1
    scores = np.zeros(len(edges) - 1)
    # A title, or one stray short line, says nothing about how the rest is divided.
    if np.count_nonzero(units) > 1:
        scores -= _UNHEADED_SHARE * weight
    depths = np.maximum(depths - depths[units > 0].min(initial=depths.max()), 0)
    # Long sections share many words, and so weigh more against a cut between them.
    weight *= np.clip(np.log1p(len(scores) / len(units)) / np.log1p(_USUAL_SECTION), 0.8, 3)
    scores[units] = weight * np.maximum(1 - _DEPTH_DISCOUNT * depths, 0)
    for unit, last in zip(units, np.searchsorted(edges, ends + 1, side="right"), strict=True):
        scores[unit + 1 : last] = -LAST_RESORT
    return scores


def _find_headings(doc: Doc, edges: Ints) -> list[Heading]:
    """The headings that open a unit and have text under them."""
    lines = line_breaks(doc)[0]
    if not len(lines):
        return []
    # Marks make any line a heading. Without them, it must be a paragraph of its own.
    breaks = paragraph_breaks(doc, edges[:-1])[0]
    block_ends = set(breaks.tolist())
    starts = np.append(0, lines[:-1] + 1)
    opens_unit = np.isin(starts, edges) | np.isin(starts - 1, edges)
    is_candidate = opens_unit & (lines - starts <= _LONGEST_MARKED_HEADING)
    is_candidate |= np.isin(starts - 1, breaks) & (lines - starts <= _LONGEST_HEADING)
    is_candidate &= lines < len(doc) - 1
    marked, plain = [], []
    for i in np.flatnonzero(is_candidate).tolist():
        start, end, below = starts[i], lines[i], lines[min(i + 1, len(lines) - 1)]
        if not opens_unit[i] and not _follows_ornament(doc, edges, start):
            continue
        if mark := _MARKED_HEADING.match(doc[start : min(start + 7, end)].text.lstrip("\ufeff")):
            marked.append((start, end, len(mark[1])))
        elif end - start > _LONGEST_HEADING:
            continue
        elif mark := _UNDERLINED_HEADING.fullmatch(_text(doc, start, below)):
            marked.append((start, below, 1 if mark[1] else 2))
        elif not start or start - 1 in block_ends:
            end = end if end in block_ends else below
            is_short = end in block_ends and end - start <= _LONGEST_HEADING
            if is_short and _is_title(_text(doc, start, end)):
                plain.append((start, end, 1))
    return marked or _without_lists(doc, plain)


def _follows_ornament(doc: Doc, edges: Ints, start: int) -> bool:
    """Whether its unit has only a row of stars or the like before it."""
    first = edges[edges.searchsorted(start) - 1]
    return not any(token.is_alpha or token.like_num for token in doc[first:start])


def _text(doc: Doc, start: int, end: int) -> str:
    return _LINE_END.sub("\n", doc[start:end].text.lstrip("\ufeff")).strip()


def _is_title(text: str) -> bool:
    is_title = _PLAIN_HEADING.fullmatch(text.rstrip("*_")) and not text[0].islower()
    return bool(is_title or _NUMBERED_HEADING.fullmatch(text))


def _without_lists(doc: Doc, headings: list[Heading]) -> list[Heading]:
    stacks: list[list[Heading]] = []
    for heading in headings:
        if stacks and heading[0] == stacks[-1][-1][1] + 1:
            stacks[-1].append(heading)
        else:
            stacks.append([heading])
    kept = []
    for stack in stacks:
        if len(stack) <= _MOST_STACKED_HEADINGS:
            kept += stack
        elif _NUMBERED_HEADING.match(_text(doc, *stack[-1][:2])):
            kept.append(stack[-1])  # the first chapter, after a title page
    return kept

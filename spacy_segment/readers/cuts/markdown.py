"""Cuts from `markdown` output: its headings, placed by the letters and digits between them.

Markup, escapes and whitespace all differ from the source, so nothing else is compared.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from ...structure import Block
from ...structure.markup import formulas, front_matter
from ...structure.tokens import blank_out
from .places import PlacedCut, Places

NOT_A_CUT = re.compile(r"<!--\s*not a cut\s*-->")
# After this many letters in a row have matched, the two texts are certainly in step.
IN_STEP = 30

_TIME = re.compile(r"\s*\(\d+(?::\d\d){1,2}\)$")
_WORD = re.compile(r"[^\W_]+")
_SPACE = re.compile(r"\s*")
_ENTITIES = re.compile(r"&(?:amp;)*(?:lt;|gt;)?")


class _Letters:
    """The letters and digits of a text, outside some ranges, and the way back to the text."""

    def __init__(self, text: str, without: list[tuple[int, int]]) -> None:
        kept = np.fromiter(map(str.isalnum, text), dtype=bool, count=len(text))
        # The writer's "&lt;" is a sign, and so is the source's, which it writes as "&amp;lt;".
        for start, end in [*without, *(entity.span() for entity in _ENTITIES.finditer(text))]:
            kept[start:end] = False
        self.chars = np.flatnonzero(kept)
        self.letters = "".join([text[char] for char in self.chars.tolist()])

    def count(self, char: int) -> int:
        """How many letters come before this character."""
        return int(np.searchsorted(self.chars, char))


class _HeadingMark(NamedTuple):
    char: int
    letter: int
    title: str
    is_cut: bool
    is_name: bool  # whether it could be the name of a document


class _MarkdownFile(NamedTuple):
    text: str
    body: _Letters
    headings: list[_HeadingMark]
    heading_letters: set[int]
    marks: list[int]  # the letter at which each NOT_A_CUT stands


class MarkdownCuts(NamedTuple):
    """The part of a file below one of its headings, or all of it."""

    file: _MarkdownFile
    name: int = -1

    def place(self, places: Places) -> Iterator[PlacedCut]:
        own = [block for block in places.blocks if block.kind == "heading"]
        if (aligned := self._align(places)) is None:
            yield from self._carry_over(places)
            return
        ours, theirs = aligned
        last = -1
        for heading in self._headings():
            if heading.letter > theirs[-1] or (heading.letter == theirs[-1] and len(ours) > 1):
                break
            after = bisect_left(theirs, heading.letter)
            # A heading directly under another goes with it.
            if after != last and (heading.is_cut or after == 0):
                yield PlacedCut(_start_before(places, own, ours, after), _title(heading, places))
            last = after
        yield from self._typed_headings(places, own, ours, theirs)

    def _carry_over(self, places: Places) -> Iterator[PlacedCut]:
        headings = list(takewhile(lambda h: self.name < 0 or not h.is_name, self._headings()))
        following = self.file.headings[self.name + 1 + len(headings) :]
        start = self.file.headings[self.name].char if self.name >= 0 else 0
        text = self.file.text[start : following[0].char if following else None]
        cuts = [heading for heading in headings if heading.is_cut]
        tokens = places.carry_over(text, [cut.char - start for cut in cuts])
        return (PlacedCut(t, _title(cut, places)) for t, cut in zip(tokens, cuts, strict=True))

    def _headings(self) -> Iterator[_HeadingMark]:
        return (self.file.headings[i] for i in range(self.name + 1, len(self.file.headings)))

    def _typed_headings(
        self, places: Places, own: list[Block], ours: list[int], theirs: list[int]
    ) -> Iterator[PlacedCut]:
        """The source's headings that are none in CommonMark, such as bold lines, and are there."""
        for block in own:
            after = bisect_left(ours, block.start_char)
            start, end = theirs[after - 1] + 1 if after else theirs[0], theirs[after]
            letters = "".join(_WORD.findall(places.text[block.start_char : block.end_char]))
            is_there = letters and letters in self.file.body.letters[start:end]
            is_marked = bisect_left(self.file.marks, start) < bisect_right(self.file.marks, end)
            if (
                is_there
                and not is_marked
                and start not in self.file.heading_letters
                and after + 1 < len(ours)
            ):
                yield PlacedCut(_start_before(places, own, ours, after), None)

    def _align(self, places: Places) -> tuple[list[int], list[int]] | None:
        """For each letter of the Doc's content and for its end: its character, and its letter here.

        Headings, labels and other furniture may be missing here, or be written differently.
        If anything else differs, there is no result.
        """
        optional = [block[1:3] for block in places.blocks if block.kind in ("heading", "furniture")]
        content, letters = _Letters(places.text, optional), self.file.body.letters
        slack = {0: 0}
        for kind, start, end, _, name in places.blocks:
            if room := {"heading": end - start, "furniture": end - start, "turn": len(name)}.get(
                kind
            ):
                slack[content.count(start)] = slack.get(content.count(start), 0) + room
        position = self.file.headings[self.name].letter if self.name >= 0 else 0
        theirs: list[int] = []
        room = 0
        for start, end in pairwise(sorted({*slack, len(content.letters)})):
            piece = content.letters[start:end]
            room += slack[start]
            found = letters.find(piece, position, position + room + len(piece))
            if found < 0:
                return None
            theirs += range(found, found + len(piece))
            room = 0 if len(piece) >= IN_STEP else room - (found - position)
            position = found + len(piece)
        room += slack.get(len(content.letters), 0)
        names = (h.letter for h in self._headings() if h.is_name and self.name >= 0)
        stop = next((letter for letter in names if letter >= position), len(letters))
        if stop > position + room:
            return None
        return [*content.chars.tolist(), len(places.text)], [*theirs, position]


def _title(heading: _HeadingMark, places: Places) -> str:
    return _TIME.sub("", heading.title) if places.is_timed else heading.title


def _start_before(places: Places, own: list[Block], ours: list[int], letter: int) -> int:
    """The cut before a letter of the content, ahead of any heading or label that leads up to it."""
    if letter == 0:
        return 0
    start, end = ours[letter - 1] + 1, ours[letter]
    starts = places.between(start, end)
    first = bisect_left(own, start, key=lambda block: block.start_char)
    headings = [block.start_char for block in own[first : first + 1] if block.start_char <= end]
    chars = [char for char in starts if char in places.current] or headings or starts[-1:] or [end]
    return places.nearest(chars[0])


def parse_markdown(text: str) -> dict[str | None, MarkdownCuts]:
    """The whole text, and its parts under each heading that could be a document's name."""
    from markdown_it import MarkdownIt

    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    front_end = max((block.end_char for block in front_matter(text)), default=0)
    found = []
    for token, inline in pairwise(MarkdownIt().parse(blank_out(text, formulas(text)))):
        if token.type == "heading_open" and token.map and line_starts[token.map[1]] > front_end + 2:
            words = (
                c.content or " " * ("break" in c.type)
                for c in inline.children or ()
                if c.type != "html_inline"
            )
            found.append(
                (line_starts[token.map[0]], line_starts[token.map[1]], "".join(words), token.tag)
            )
    marks = list(NOT_A_CUT.finditer(text))
    body = _Letters(text, [heading[:2] for heading in found] + [mark.span() for mark in marks])
    marked = {_SPACE.match(text, mark.end()).end() for mark in marks}  # type: ignore[union-attr]
    headings = [
        _HeadingMark(start, body.count(start), title, start not in marked, tag == "h1")
        for start, _, title, tag in found
    ]
    file = _MarkdownFile(
        text,
        body,
        headings,
        {h.letter for h in headings},
        [body.count(mark.start()) for mark in marks],
    )
    parts: dict[str | None, MarkdownCuts] = {
        h.title: MarkdownCuts(file, i) for i, h in enumerate(headings) if h.is_name
    }
    return {**parts, None: MarkdownCuts(file)} if text.strip() else {}

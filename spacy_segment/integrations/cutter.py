"""From the cuts between segments to stretches of text that fit a retrieval index.

The segmenter never cuts a sentence, a table or a block of code, but an embedding model drops
whatever is past its limit. All offsets here are in characters.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from ..checks import check_count
from ..structure import Block

Range = tuple[int, int]

# Each ends where a chunk could start. These serve where no sentence starts, best first.
_BLANK_LINE = re.compile(r"\n\s*\n\s*")
_LINE = re.compile(r"\n\s*")
_CLAUSE = re.compile(r"[,;:]\s+|[，、；]\s*")
_WORD = re.compile(r"\s+")
_VISIBLE = re.compile(r"\S")
_LEAD_IN = re.compile(r"[^\n]{1,160}(?:[:：]|\*\*)\s*")
# Up to an HTML table's first row end, or the first line and any rule of dashes under it.
_HEADER = re.compile(r"(?is:<table.*?</tr>)|[^\n]*(?:\n[-|:+= \t]*[-=][-|:+= \t]*(?=\r?\n))?")
# Shorter data, such as an icon's, does not part a paragraph or a table.
_LEAST_IMAGE_DATA = 200


@dataclass(frozen=True)
class Sizes:
    """The bounds on a chunk, in the units of the function that measures text."""

    most: int
    overlap: int
    least: int

    def __post_init__(self) -> None:
        check_count("chunk_size", self.most)
        check_count("chunk_overlap", self.overlap, least=0, most=self.most - 1)
        check_count("min_chunk_size", self.least, least=0, most=self.most - self.overlap)


class Piece(NamedTuple):
    """A chunk's offsets. From `start` to `own_start` it repeats the chunk before."""

    start: int
    own_start: int
    main_start: int  # of its longest part between headings
    end: int
    table_header: str


class _Header(NamedTuple):
    start: int
    end: int
    table_end: int


class SizeFitter:
    """Fits the segments of one text to `sizes`.

    header_size: What a table's header takes of the size of a chunk that continues the table.
    strip: Whether whitespace between chunks is dropped, or stays with the first of them.
    """

    def __init__(
        self,
        text: str,
        blocks: Sequence[Block],
        sentence_starts: Iterable[int],
        *,
        sizes: Sizes,
        measure: Callable[[str], int],
        header_size: Callable[[str], int],
        strip: bool,
    ) -> None:
        self.text, self.sizes, self.strip = text, sizes, strip
        self.measure, self.header_size = measure, cache(header_size)
        self.room = sizes.most - sizes.overlap
        self.sentence_starts = list(map(self._skip_space, sentence_starts))
        self.block_starts = [self._skip_space(b.start_char) for b in blocks if _is_block(b)]
        self.images = _union(block[1:3] for block in blocks if self._is_image_data(block))
        self.furniture = _union(block[1:3] for block in blocks if block.kind == "furniture")
        self.headers = [self._header(block) for block in blocks if block.kind == "table"]
        headings = [block for block in blocks if block.kind == "heading"]
        self.depths = {self._skip_space(block.start_char): block.depth for block in headings}
        self.heading_starts = list(self.depths)
        # No chunk starts after the start of one of these ranges and before its end.
        self.bonds = _union(self._bonds(headings, blocks))

    def cut(self, strengths: Mapping[int, float]) -> Iterator[Piece]:
        """The chunks in order, given the start of each segment and the strength of that cut."""
        strengths = {self._before_bond(self._skip_space(at)): x for at, x in strengths.items()}
        cuts = sorted(strengths.keys() - {self._skip_space(0)})
        for start, end in self._between_images():
            edges = [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
            ranges = [part for whole in pairwise(edges) for part in self._fit(*whole)]
            before = None
            for own in self._join_small(ranges, strengths):
                first = own[0] if before is None else self._overlap_start(before, own)
                yield Piece(
                    first, own[0], self._main_start(*own), own[1], self._table_header(first)
                )
                before = first, own[1]

    def _main_start(self, start: int, end: int) -> int:
        edges = {start, *map(self._before_bond, _within(self.heading_starts, start, end)), end}
        return max(start, max(pairwise(sorted(edges)), key=lambda part: part[1] - part[0])[0])

    def _is_image_data(self, block: Block) -> bool:
        _, start, end, _, name = block
        is_large = block.kind == "furniture" and end - start >= _LEAST_IMAGE_DATA
        return is_large and name == "image" and ";base64," in self.text[start:end]

    def _header(self, table: Block) -> _Header:
        header = _HEADER.match(self.text, table.start_char, table.end_char)
        return _Header(table.start_char, header.end() if header else table[1], table.end_char)

    def _bonds(self, headings: Sequence[Block], blocks: Sequence[Block]) -> Iterator[Range]:
        """A heading is bound to the first word under it, and a table's header to its first row."""
        for heading in headings:
            start = self._skip_space(heading.start_char)
            first = self._skip_space(heading.end_char)
            word = self._skip_furniture(first)
            is_near = word == first or 2 * self._size(start, word) <= self.room
            yield start, (word if is_near else first) + 1
        for line, block in pairwise(filter(_is_block, blocks)):
            if self._introduces(line, block):
                yield self._skip_space(line.start_char), self._skip_space(block.start_char) + 1
        for start, end, table_end in self.headers:
            yield start, min(self._skip_space(end) + 1, table_end)

    def _introduces(self, line: Block, block: Block) -> bool:
        """Whether a line such as "Run this:" can stay with a block at no cost to that block."""
        return (
            line.kind == "paragraph"
            and block.kind in ("code", "table", "list_item")
            and _LEAD_IN.fullmatch(self.text, line.start_char, line.end_char) is not None
            and not self.text[line.end_char : block.start_char].strip()
            and not _holding(self.images, self._skip_space(block.start_char))
            and 2 * self._size(*line[1:3]) <= self.room
            and not self._size(*block[1:3]) <= self.room < self._size(line[1], block[2])
        )

    def _between_images(self) -> Iterator[Range]:
        """The stretches without image data, and without the headings directly above it."""
        start = 0
        for image_start, image_end in self.images:
            yield start, max(start, self._before_bond(self._skip_space(image_start)))
            start = image_end
        yield start, len(self.text)

    def _fit(self, start: int, end: int) -> list[Range]:
        """Halve a stretch until the parts fit."""
        piece = self.text[start:end]
        if not piece or piece.isspace():
            return []
        if self.strip:
            start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        size = self._size(start, end)
        if size <= self.room or end - start == 1:
            return [(start, end)]
        # Aiming at a whole number of parts on each side keeps the parts nearly full.
        n_parts = -(-size // self.room)
        middle = self._best_cut(start, end, start + (end - start) * (n_parts // 2) // n_parts)
        return self._fit(start, middle) + self._fit(middle, end)

    def _best_cut(self, start: int, end: int, aim: int) -> int:
        """The strongest kind of break that leaves neither side too small, nearest to `aim`."""
        last = start + len(self.text[start:end].rstrip())
        first = self._skip_space(start)
        near = max(first, aim - (end - start) // 6), min(last, aim + (end - start) // 6)
        kinds = (
            lambda: _within(self.heading_starts, first, last),
            lambda: _within(self.block_starts, *near),
            lambda: _within(self.sentence_starts, first, last),
            lambda: self._after(_BLANK_LINE, *near),
            lambda: self._after(_LINE, first, last),
            lambda: self._after(_CLAUSE, *near),
            lambda: self._after(_WORD, first, last),
        )
        fallbacks = []
        for find in kinds:
            free = [at for at in find() if first < at < last and self._before_bond(at) == at]
            if free:
                cut = min(free, key=lambda at: abs(at - aim))
                if not (self._is_small(start, cut) or self._is_small(cut, end)):
                    return cut
                fallbacks.append(cut)
        return fallbacks[0] if fallbacks else self._last_resort(start, last, aim)

    def _last_resort(self, start: int, end: int, aim: int) -> int:
        """Within one long word, or within headings that fill a chunk by themselves."""
        bond = _holding(self.bonds, aim)
        if bond and bond[1] < end and self._size(start, bond[1]) <= self.room:
            return bond[1]
        words = self._after(_WORD, (start + aim) // 2, aim) if bond else []
        return words[-1] if words else max(aim, start + 1)

    def _join_small(self, ranges: list[Range], strengths: Mapping[int, float]) -> list[Range]:
        """Join each small range to a neighbour. If the two are too large, cut them anew."""

        def cost(pair: int) -> tuple[bool, float, float]:
            (start, _), (cut, end) = ranges[pair : pair + 2]
            heading = 1 / self.depths[cut] if cut in self.depths else 0
            return self._size(start, end) > self.room, heading, strengths.get(cut, 0)

        i = 0
        while i < len(ranges) and len(ranges) > 1:
            if not self._is_small(*ranges[i]):
                i += 1
                continue
            pair = min((j for j in (i - 1, i) if 0 <= j < len(ranges) - 1), key=cost)
            ranges[pair : pair + 2] = parts = self._fit(ranges[pair][0], ranges[pair + 1][1])
            i = pair if len(parts) == 1 else pair + len(parts)
        return ranges

    def _overlap_start(self, before: Range, own: Range) -> int:
        """The earliest sentence, line or else word of the chunk before that there is room for."""
        if not self.sizes.overlap or own[0] in self.depths:
            return own[0]

        def fits(at: int) -> bool:
            is_short = self.measure(self.text[at : before[1]]) <= self.sizes.overlap
            return is_short and self._size(at, own[1]) <= self.sizes.most

        lines = self._after(_LINE, *before) if self._table_header(own[0]) else []
        for starts in lines, _within(self.sentence_starts, *before), self._after(_WORD, *before):
            first = bisect_left(starts, True, key=fits)
            if first < len(starts) and fits(starts[first]):
                return starts[first]
        return own[0]

    def _table_header(self, at: int) -> str:
        """Of the table that a chunk continues if it starts here."""
        i = bisect_right(self.headers, at, key=itemgetter(1)) - 1
        if i < 0 or at >= self.headers[i].table_end:
            return ""
        return self.text[self.headers[i].start : self.headers[i].end].strip()

    def _size(self, start: int, end: int) -> int:
        header = self._table_header(start)
        return self.measure(self.text[start:end]) + (self.header_size(header) if header else 0)

    def _is_small(self, start: int, end: int) -> bool:
        """Markup alone is too small at any size."""
        least = self.sizes.least
        is_short = least > 0 and self.measure(self.text[start:end].strip()) < least
        return is_short or self._skip_furniture(start) >= end

    def _before_bond(self, at: int) -> int:
        bond = _holding(self.bonds, at)
        return bond[0] if bond else at

    def _skip_space(self, at: int) -> int:
        visible = _VISIBLE.search(self.text, at)
        return visible.start() if visible else len(self.text)

    def _skip_furniture(self, at: int) -> int:
        """To the next content or image data."""
        at = self._skip_space(at)
        while (skipped := _holding(self.furniture, at)) and not _holding(self.images, at):
            at = self._skip_space(skipped[1])
        return at

    def _after(self, pattern: re.Pattern[str], start: int, end: int) -> list[int]:
        return [m.end() for m in pattern.finditer(self.text, start, end) if m.end() < end]


def _is_block(block: Block) -> bool:
    return block.kind not in ("page", "furniture")


def _within(positions: list[int], start: int, end: int) -> list[int]:
    return positions[bisect_right(positions, start) : bisect_left(positions, end)]


def _holding(ranges: list[Range], at: int) -> Range | None:
    i = bisect_right(ranges, at, key=itemgetter(0)) - 1
    return ranges[i] if i >= 0 and at < ranges[i][1] else None


def _union(ranges: Iterable[Range]) -> list[Range]:
    """In order, with those that overlap joined."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined

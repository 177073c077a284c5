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

from ..checks import check_count
from ..structure import Block

Range = tuple[int, int]

# Each ends where a chunk could start. These serve where no sentence starts.
_BLANK_LINE = re.compile(r"\n\s*\n\s*")
_LINE = re.compile(r"\n\s*")
_CLAUSE = re.compile(r"[,;:]\s+|[，、；]\s*")
_WORD = re.compile(r"\s+")
_VISIBLE = re.compile(r"\S|\Z")
_LEAD_IN = re.compile(r"[^\n]{1,160}(?:[:：]|\*\*)\s*")
# Up to an HTML table's first row end, or the first line and any rule of dashes under it.
_HEADER = re.compile(r"(?is:<table.*?</tr>)|[^\n]*(?:\n[-|:+= \t]*[-=][-|:+= \t]*(?=\r?\n))?")
# Shorter data, such as an icon's, does not part a paragraph or a table.
_LEAST_IMAGE_DATA = 200


@dataclass(frozen=True)
class Sizes:
    """The bounds on a chunk, in the units of `measure`."""

    most: int
    overlap: int
    least: int
    measure: Callable[[str], int]
    # What a table's header takes of a chunk that continues the table, if it takes anything.
    measure_header: Callable[[str], int] | None = None

    def __post_init__(self) -> None:
        check_count("chunk_size", self.most)
        check_count("chunk_overlap", self.overlap, least=0, most=self.most - 1)
        check_count("min_chunk_size", self.least, least=0, most=self.most - self.overlap)


class SizeFitter:
    """Fits the segments of one text to `sizes`.

    Unless `strip` is set, whitespace between chunks stays with the first of them.
    """

    def __init__(
        self, text: str, blocks: Sequence[Block], sentences: list[int], sizes: Sizes, strip: bool
    ) -> None:
        self.text, self.sizes, self.strip = text, sizes, strip
        self.room = sizes.most - sizes.overlap
        self.header_size = cache(sizes.measure_header or (lambda header: 0))
        content = [block for block in blocks if block.kind not in ("page", "furniture")]
        headings = [block for block in content if block.kind == "heading"]
        self.depths = {self._skip_space(block.start_char): block.depth for block in headings}
        self.heading_starts = list(self.depths)
        self.block_starts = [self._skip_space(block.start_char) for block in content]
        self.sentence_starts = list(map(self._skip_space, sentences))
        self.tables = [block for block in content if block.kind == "table"]
        self.headers = [next(_HEADER.finditer(text, *table[1:3])) for table in self.tables]
        furniture = [block for block in blocks if block.kind == "furniture"]
        self.images = dict(block[1:3] for block in furniture if self._is_image_data(block))
        self.is_markup = self._mask(b[1:3] for b in furniture if b.start_char not in self.images)
        self.is_bound = self._mask((start + 1, end) for start, end in self._bonds(content))

    def cut(self, strengths: Mapping[int, float]) -> Iterator[tuple[int, int, int]]:
        """The chunks, given the start of each segment and the strength of that cut.

        Each is its start, the end of what it repeats of the chunk before, and its end.
        """
        strengths = {self._before_bond(self._skip_space(at)): x for at, x in strengths.items()}
        cuts, start = sorted(strengths.keys() - {self._skip_space(0)}), 0
        for image_start, image_end in [*self.images.items(), (None, 0)]:
            # The headings directly above an image are left out with it.
            end = len(self.text) if image_start is None else self._before_bond(image_start)
            edges = [start, *_within(cuts, start, end), end]
            ranges = [part for whole in pairwise(edges) for part in self._fit(*whole)]
            before = None
            for own in self._join_small(ranges, strengths):
                first = own[0] if before is None else self._overlap_start(before, own)
                yield first, *own
                before = first, own[1]
            start = max(start, image_end)

    def main_start(self, start: int, end: int) -> int:
        """Of a chunk's longest part between headings."""
        edges = {start, *map(self._before_bond, _within(self.heading_starts, start, end)), end}
        return max(start, max(pairwise(sorted(edges)), key=lambda part: part[1] - part[0])[0])

    def table_header(self, at: int) -> str:
        """Of the table that a chunk continues if it starts here."""
        i = bisect_right(self.headers, at, key=re.Match.end) - 1
        return self.headers[i][0].strip() if i >= 0 and at < self.tables[i].end_char else ""

    def _is_image_data(self, block: Block) -> bool:
        _, start, end, _, name = block
        is_large = name == "image" and end - start >= _LEAST_IMAGE_DATA
        return is_large and ";base64," in self.text[start:end]

    def _bonds(self, blocks: Sequence[Block]) -> Iterator[Range]:
        """No chunk starts inside these: a heading, a lead-in or a header, and its next word."""
        for heading in (block for block in blocks if block.kind == "heading"):
            start, first = map(self._skip_space, heading[1:3])
            word = self._skip_markup(first)
            yield start, (word if 2 * self._size(start, word) <= self.room else first) + 1
        for line, block in pairwise(blocks):
            if self._introduces(line, block):
                yield self._skip_space(line.start_char), self._skip_space(block.start_char) + 1
        for table, header in zip(self.tables, self.headers, strict=True):
            yield table.start_char, min(self._skip_space(header.end()) + 1, table.end_char)

    def _introduces(self, line: Block, block: Block) -> bool:
        """Whether a line such as "Run this:" can stay with a block at no cost to that block."""
        return (
            line.kind == "paragraph"
            and block.kind in ("code", "table", "list_item")
            and _LEAD_IN.fullmatch(self.text, line.start_char, block.start_char) is not None
            and self._skip_space(block.start_char) not in self.images
            and 2 * self._size(*line[1:3]) <= self.room
            and not self._size(*block[1:3]) <= self.room < self._size(line[1], block[2])
        )

    def _fit(self, start: int, end: int) -> list[Range]:
        """Halve a stretch until the parts fit."""
        first, last = self._skip_space(start), start + len(self.text[start:end].rstrip())
        if first >= last:
            return []
        if self.strip:
            start, end = first, last
        size = self._size(start, end)
        if size <= self.room or end - start == 1:
            return [(start, end)]
        # Aiming at a whole number of parts on each side keeps the parts nearly full.
        n_parts = -(-size // self.room)
        aim = max(start + (end - start) * (n_parts // 2) // n_parts, start + 1)
        middle = self._best_cut(first, last, aim)
        return self._fit(start, middle) + self._fit(middle, end)

    def _best_cut(self, start: int, end: int, aim: int) -> int:
        """The strongest kind of break that leaves neither side too small, nearest to `aim`."""
        near = max(start, aim - (end - start) // 6), min(end, aim + (end - start) // 6)
        kinds = (
            (self.heading_starts, start, end),
            (self.block_starts, *near),
            (self.sentence_starts, start, end),
            (_BLANK_LINE, *near),
            (_LINE, start, end),
            (_CLAUSE, *near),
            (_WORD, start, end),
        )
        fallback = None
        for kind in kinds:
            if free := [at for at in self._breaks(*kind) if not self.is_bound[at]]:
                cut = min(free, key=lambda at: abs(at - aim))
                if not (self._is_small(start, cut) or self._is_small(cut, end)):
                    return cut
                fallback = fallback or cut
        return fallback or self._last_resort(start, end, aim)

    def _last_resort(self, start: int, end: int, aim: int) -> int:
        """Within one long word, or within headings that fill a chunk by themselves."""
        free = self.is_bound.index(0, aim)
        if free == aim or (free < end and self._size(start, free) <= self.room):
            return free
        return max(self._breaks(_WORD, (start + aim) // 2, aim), default=aim)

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
        """The earliest row, sentence or else word of the chunk before that there is room for."""
        if not self.sizes.overlap or own[0] in self.depths:
            return own[0]

        def fits(at: int) -> bool:
            is_short = self.sizes.measure(self.text[at : before[1]]) <= self.sizes.overlap
            return is_short and self._size(at, own[1]) <= self.sizes.most

        for kind in _LINE if self.table_header(own[0]) else [], self.sentence_starts, _WORD:
            starts = self._breaks(kind, *before)
            first = bisect_left(starts, True, key=fits)
            if first < len(starts) and fits(starts[first]):
                return starts[first]
        return own[0]

    def _size(self, start: int, end: int) -> int:
        size, header = self.sizes.measure(self.text[start:end]), self.table_header(start)
        return size + self.header_size(header) if header else size

    def _is_small(self, start: int, end: int) -> bool:
        """Markup alone is too small at any size."""
        least = self.sizes.least
        is_short = least > 0 and self.sizes.measure(self.text[start:end].strip()) < least
        return is_short or self._skip_markup(start) >= end

    def _breaks(self, kind: list[int] | re.Pattern[str], start: int, end: int) -> list[int]:
        if not isinstance(kind, list):
            kind = [match.end() for match in kind.finditer(self.text, start, end)]
        return _within(kind, start, end)

    def _mask(self, ranges: Iterable[Range]) -> bytearray:
        """For each character, whether it is in one of `ranges`; then zeros."""
        mask = bytearray(len(self.text) + 2)
        for start, end in ranges:
            mask[start:end] = b"\1" * (end - start)
        return mask

    def _before_bond(self, at: int) -> int:
        return self.is_bound.rindex(0, 0, at + 1)

    def _skip_space(self, at: int) -> int:
        return next(_VISIBLE.finditer(self.text, at)).start()

    def _skip_markup(self, at: int) -> int:
        """To the next content or image data."""
        while self.is_markup[at := self._skip_space(at)]:
            at = self.is_markup.index(0, at)
        return at


def _within(positions: list[int], start: int, end: int) -> list[int]:
    return positions[bisect_right(positions, start) : bisect_left(positions, end)]

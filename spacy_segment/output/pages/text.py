"""A Doc's text with its structure, as the values that text.js draws. Offsets are characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any

from spacy.tokens import Doc

from ...structure import Block, Structure, get_structure, is_markdown
from ...structure.tokens import unify_line_ends
from ..prose import speaker_name
from .markup import Markdown, Run, hide, split_table

# Image data longer than this is left out.
LONGEST_IMAGE = 200

_START, _END = attrgetter("start_char"), attrgetter("end_char")
_HEADING_MARKS = re.compile(r"\A[\ufeff> ]*#{1,6}\s| #+ *\Z|^ *([-=~^*#])\1+ *$", re.MULTILINE)
_FENCES = re.compile(r"\A\s*(?:`{3,}|~{3,}).*\n|\n *(?:`{3,}|~{3,})\s*\Z")
_LIST_MARKER = re.compile(r"[\s>]*(?:[-*+](?=\s)|[•◦▪‣●■・]|(\(?\w{1,4}[.)])(?=\s))\s*")
_TIME = re.compile(r"\d+(?::\d\d)+")
# A browser would show these line breaks as spaces.
_WRAP_IN_WORD = re.compile(r"(?<=\w-) ?\n(?=\w)|(?<=[\u3000-\u9fff，]) ?\n(?=[\u3000-\u9fff])")
_HYPHENATION = re.compile(r"(?<=[^\W\d])- ?\n(?=[a-zà-ÿа-я])")


def describe_text(doc: Doc) -> dict[str, Any]:
    """The text, and blocks that hold all of it that is visible."""
    text = doc.text
    blocks = list(_Typesetter(text, get_structure(doc)).blocks())
    return {"text": text, "lang": doc.lang_, "blocks": blocks}


class _Typesetter:
    def __init__(self, text: str, structure: Structure) -> None:
        self.text = unify_line_ends(text)
        self.markdown = Markdown(self.text) if is_markdown(self.text) else None
        self.is_paged = len(structure.pages) > 1
        self.turns, self.furniture, self.leaves = (
            [block for block in structure.blocks if block.kind in kinds]
            for kinds in (
                {"turn"},
                {"furniture"},
                {"heading", "paragraph", "list_item", "code", "table"},
            )
        )
        self.furniture_ends = list(accumulate(map(_END, self.furniture), max))

    def blocks(self) -> Iterator[dict[str, Any]]:
        for block in self._tiles():
            text = self.text[block.start_char : block.end_char].rstrip()
            # Code keeps the indent of its first line.
            if text := text if block.kind in ("code", "table") else text.lstrip():
                start = self.text.index(text, block.start_char)
                found = self._describe(block._replace(start_char=start, end_char=start + len(text)))
                yield {key: value for key, value in found.items() if value != []}

    def _tiles(self) -> Iterator[Block]:
        """The blocks, with what lies between them, and a new paragraph for each turn."""
        position = 0
        limits = [*map(_START, self.leaves), len(self.text)][1:]
        for block, limit in zip(self.leaves, limits, strict=True):
            if block.end_char <= position:
                continue
            # A block takes the rest of its lines: an indent, a time stamp, a closing tag.
            start = max(self.text.rfind("\n", position, block.start_char) + 1, position)
            end = max(self.text.find("\n", block.end_char, limit), block.end_char)
            block = block._replace(start_char=start, end_char=end)
            yield from self._by_turn(Block("gap", position, block.start_char))
            yield from self._by_turn(block) if block.kind == "paragraph" else [block]
            position = block.end_char
        yield from self._by_turn(Block("gap", position, len(self.text)))

    def _by_turn(self, block: Block) -> Iterator[Block]:
        first = bisect_right(self.turns, block.start_char, key=_START)
        inside = self.turns[first : bisect_left(self.turns, block.end_char, key=_START)]
        for start, end in pairwise([block.start_char, *map(_START, inside), block.end_char]):
            yield block._replace(start_char=start, end_char=end)

    def _describe(self, block: Block) -> dict[str, Any]:
        kind, start, end = block[:3]
        found: dict[str, Any] = {"kind": kind, "start": start, "end": end}
        turn = bisect_right(self.turns, start, key=_START) - 1
        if turn >= 0 and start < self.turns[turn].end_char:
            found["speaker"] = speaker_name(self.turns[turn], self.text)
        if block.depth:
            found["depth"] = block.depth
        if kind == "table" and (rows := split_table(self.text, start, end)):
            runs = [run for row in rows for cell in row for run in self._inline(*cell)]
            return found | {"rows": rows, "runs": runs + list(self._furniture(start, end))}
        if kind in ("code", "table"):
            return found | {"kind": "code", "runs": hide(_FENCES, self.text, start, end)}

        runs = list(self._furniture(start, end, found.get("speaker", "")))
        runs += hide(_HYPHENATION if self.is_paged else _WRAP_IN_WORD, self.text, start, end)
        if kind == "heading":
            runs += hide(_HEADING_MARKS, self.text, start, end)
        elif kind == "list_item" and (marker := _LIST_MARKER.match(self.text, start, end)):
            if marker[1]:
                found["marker"] = marker[1]
            runs.append((start, marker.end(), "hidden"))
            start = marker.end()
        elif kind == "paragraph" and self.markdown and self.text.startswith(">", start):
            found["kind"] = "quote"
        return found | {"runs": runs + self._inline(start, end)}

    def _inline(self, start: int, end: int) -> list[Run]:
        return self.markdown.runs(start, end) if self.markdown else []

    def _furniture(self, start: int, end: int, speaker: str = "") -> Iterator[Run]:
        first = bisect_right(self.furniture_ends, start)
        inside = self.furniture[first : bisect_left(self.furniture, end, key=_START)]
        for _, i, j, _, sort in inside:
            # The page shows every speaker in one way, whether or not the text has labels.
            if sort == "label" and speaker and speaker in self.text[i:j]:
                time = _TIME.search(self.text, i, j)
                yield i, time.start() if time else j, "hidden"
                if time:
                    yield time.end(), j, "hidden"
            yield i, j, "hidden" if sort == "image" and j - i > LONGEST_IMAGE else "quiet"

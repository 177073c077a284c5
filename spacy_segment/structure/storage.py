"""How a Doc carries its structure.

It is one span group. A span's label is its kind, and its `kb_id` is the depth of a heading or list
item, or else the name: these are what survives all of spaCy's formats. The group's `attrs` hold an
index of the same blocks, which is read as arrays, and is rebuilt from the spans where it was lost.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from zlib import crc32

import numpy as np
import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..core.arrays import Bools, Ints
from ..timing import Cue, get_cues, get_start_time
from .blocks import KINDS, Block
from .columns import Columns
from .docling import docling_blocks
from .inference import find_blocks

STRUCTURE_KEY = "spacy_segment.structure"

_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}
_NESTED = ("heading", "list_item")
# The columns of the index, whose rows are sorted by kind and then by start.
_KIND, _TOKENS, _CHARS, _DEPTH = 0, slice(1, 3), slice(3, 5), 5
_INDEX_TYPE: np.dtype = np.dtype(("<i8", 6))
# A span in `SpanGroup.to_bytes`. Only there do its characters outlast retokenizing.
_STORED_SPAN = np.dtype([("strings", ">u8", 3), ("tokens", ">i4", 2), ("chars", ">i4", 2)])


class Structure:
    """The blocks of a Doc. Each kind is an array of (start, end) tokens, in the text's order."""

    def __init__(self, columns: Columns) -> None:
        self.doc, self.columns = columns.doc, columns
        index = self.doc.spans[STRUCTURE_KEY].attrs
        self._rows = rows = np.frombuffer(index["rows"], _INDEX_TYPE)
        self._names: list[str] = index["names"]
        edges = rows[:, _KIND].searchsorted(np.arange(len(KINDS) + 1)).tolist()
        self._of_kind = dict(zip(KINDS, map(slice, edges, edges[1:]), strict=True))
        tokens = {kind: rows[part, _TOKENS] for kind, part in self._of_kind.items()}
        self.pages: Ints = tokens["page"]
        self.turns: Ints = tokens["turn"]
        self.headings: Ints = tokens["heading"]
        self.paragraphs: Ints = tokens["paragraph"]
        self.list_items: Ints = tokens["list_item"]
        self.code: Ints = tokens["code"]
        self.tables: Ints = tokens["table"]
        self.furniture: Ints = tokens["furniture"]
        self.depths: Ints = rows[self._of_kind["heading"], _DEPTH]  # of each heading, from 1

    def characters(self, kind: str) -> Ints:
        """The (start, end) characters of each block of one kind."""
        return self._rows[self._of_kind[kind], _CHARS]

    def names(self, kind: str) -> list[str]:
        """The name of each block of one kind."""
        return self._names[self._of_kind[kind]]

    def content_text(self, span: Span) -> str:
        """With a space for each token of furniture, so that the words around it stay apart."""
        return "".join(t.text_with_ws if self.is_content[t.i] else " " for t in span)

    @cached_property
    def speakers(self) -> list[str]:
        return self.names("turn")

    @cached_property
    def page_names(self) -> list[str]:
        return self.names("page")

    @cached_property
    def is_content(self) -> Bools:
        """Of each token: whether it is outside all furniture."""
        return ~covered(self.furniture, len(self.doc))

    @cached_property
    def is_visible(self) -> Bools:
        """Of each token: whether it is content, and no whitespace."""
        return self.is_content > self.columns.is_space

    @cached_property
    def blocks(self) -> list[Block]:
        """All kinds, in characters and in the text's order, with outer ones first."""
        rows = zip(self._order.tolist(), self._rows[self._order].tolist(), strict=True)
        return [
            Block(KINDS[kind], start, end, depth, self._names[i])
            for i, (kind, _, _, start, end, depth) in rows
        ]

    @cached_property
    def bounds(self) -> Ints:
        """The (start, end) tokens of each of `blocks`."""
        return self._rows[self._order, _TOKENS]

    @cached_property
    def _order(self) -> Ints:
        return self._rows[:, _TOKENS.start].argsort(kind="stable")


def set_structure(doc: Doc, blocks: Iterable[Block]) -> None:
    """Give a Doc its structure, in place of any that it has or that would be inferred."""
    blocks, columns = list(blocks), Columns(doc)
    length = columns.n_characters
    for block in blocks:
        if block.kind not in KINDS:
            raise ValueError(f"{block} is of no known kind. Choose from {', '.join(KINDS)}.")
        if not 0 <= block.start_char <= block.end_char <= length:
            raise ValueError(
                f"{block} lies outside the {length} characters of the text. Give offsets into "
                "doc.text."
            )
    _write_index(columns, blocks)
    _write_spans(Structure(columns))


def get_structure(doc: Doc) -> Structure:
    """The structure of a Doc. If it has none, that is inferred from the text and stored."""
    columns = Columns(doc)
    if not _is_indexed(doc) or doc.spans[STRUCTURE_KEY].attrs["checksum"] != _checksum(columns):
        _index(columns)
    structure = Structure(columns)
    if not doc.spans[STRUCTURE_KEY]:
        _write_spans(structure)
    return structure


def indexed_structure(doc: Doc) -> Structure:
    """`get_structure` from the index alone, which takes constant time once there is one.

    It misses a retokenizing that keeps the number of tokens. An inferred structure gets no
    spans yet, since a Doc that has spans cannot be saved after it is retokenized.
    """
    columns = Columns(doc)
    if not _is_indexed(doc):
        if doc.spans.get(STRUCTURE_KEY):
            return get_structure(doc)
        _index(columns)
    return Structure(columns)


def covered(ranges: Ints, length: int) -> Bools:
    """A mask of the positions that lie in any of these [start, end) ranges."""
    if not len(ranges):
        return np.zeros(length, dtype=bool)
    opened, closed = (np.bincount(edges, minlength=length + 1) for edges in ranges.T)
    return np.cumsum(opened - closed)[:length] > 0


def _is_indexed(doc: Doc) -> bool:
    group = doc.spans.get(STRUCTURE_KEY)
    return group is not None and tuple(group.attrs.get("sizes", ())) == _sizes(doc)


def _checksum(columns: Columns) -> int:
    return crc32(columns.starts.data)


def _sizes(doc: Doc) -> tuple[int, int, bool]:
    return len(doc), len(doc.spans[STRUCTURE_KEY]), get_start_time(doc[:0]) is not None


def _index(columns: Columns) -> None:
    """Make the index from the spans, or else from the text."""
    doc = columns.doc
    if group := doc.spans.get(STRUCTURE_KEY):
        _write_index(columns, _read(doc, group))
    elif _is_one_paragraph(columns):
        row = _RANKS["paragraph"], 0, len(doc), 0, doc[-1].idx + len(doc[-1]), 0
        _store(columns, np.array([row], "<i8"), [""])
    else:
        _write_index(columns, _infer(doc, columns.text))


def _is_one_paragraph(columns: Columns) -> bool:
    """Whether it is plainly one line of prose. That shows in its forms, without the whole text."""
    doc = columns.doc
    if len(doc) < 2 or doc.spans or get_cues(doc):
        return False
    if not doc[0].is_alpha or doc[1].text == ")" or doc[-1].is_space:  # "a)" opens a list item.
        return False
    return not columns.may_have_markup()


def _infer(doc: Doc, text: str) -> list[Block]:
    blocks, cues = docling_blocks(doc) or find_blocks(text), get_cues(doc)
    if any(cue.speaker for cue in cues):
        blocks = [block for block in blocks if block.kind != "turn"]
    if cues:  # Speech has no headings, whatever its lines look like.
        blocks = [b._replace(kind="paragraph") if b.kind == "heading" else b for b in blocks]
    return blocks


def _turns(cues: list[Cue]) -> list[Block]:
    runs = [list(run) for speaker, run in groupby(cues, attrgetter("speaker")) if speaker]
    return [Block("turn", r[0].start_char, r[-1].end_char, 0, r[0].speaker or "") for r in runs]


def _write_index(columns: Columns, blocks: list[Block]) -> None:
    """Move blocks onto tokens, drop those that have none, and store a group without spans."""
    if not any(block.kind == "turn" for block in blocks):
        blocks = blocks + _turns(get_cues(columns.doc))
    offsets, ends = columns.starts, columns.ends
    rows = np.zeros(len(blocks), _INDEX_TYPE)
    rows[:, _KIND] = [_RANKS[block.kind] for block in blocks]
    rows[:, _DEPTH] = [max(block.depth, 1) if block.kind in _NESTED else 0 for block in blocks]
    tokens, chars = rows[:, _TOKENS], rows[:, _CHARS]
    chars.T[:] = [block.start_char for block in blocks], [block.end_char for block in blocks]
    # A token is in the blocks that hold its middle, but is furniture only if all of it is.
    tokens[:] = ((offsets + ends - 1) >> 1).searchsorted(chars)
    if (is_furniture := rows[:, _KIND] == _RANKS["furniture"]).any():
        tokens[is_furniture, 0] = offsets.searchsorted(chars[is_furniture, 0])
        tokens[is_furniture, 1] = ends.searchsorted(chars[is_furniture, 1], "right")
    order = np.lexsort((tokens[:, 0], rows[:, _KIND]))
    order = order[(tokens[:, 0] < tokens[:, 1])[order]]
    chars[order, 0], chars[order, 1] = offsets[tokens[order, 0]], ends[tokens[order, 1] - 1]
    names = ["" if block.kind in _NESTED else block.name for block in blocks]
    _store(columns, rows[order], [names[i] for i in order.tolist()])


def _store(columns: Columns, rows: Ints, names: list[str]) -> None:
    doc = columns.doc
    index = {"rows": rows.tobytes(), "names": names, "checksum": _checksum(columns)}
    doc.spans[STRUCTURE_KEY] = group = SpanGroup(doc, name=STRUCTURE_KEY, attrs=index)
    group.attrs["sizes"] = _sizes(doc)


def _write_spans(structure: Structure) -> None:
    doc, order = structure.doc, structure._order
    group = doc.spans[STRUCTURE_KEY]
    for i, (kind, start, end, _, _, depth) in zip(
        order.tolist(), structure._rows[order].tolist(), strict=True
    ):
        group.append(Span(doc, start, end, KINDS[kind], kb_id=str(depth or structure._names[i])))
    group.attrs["sizes"] = _sizes(doc)


def _read(doc: Doc, group: SpanGroup) -> list[Block]:
    stored = np.frombuffer(b"".join(srsly.msgpack_loads(group.to_bytes())["spans"]), _STORED_SPAN)
    strings, blocks = doc.vocab.strings, []
    for (_, kb_id, label), (start, end) in zip(
        stored["strings"].tolist(), stored["chars"].tolist(), strict=True
    ):
        kind, detail = strings[label], strings[kb_id]
        if kind not in KINDS:
            raise ValueError(
                f"doc.spans[{STRUCTURE_KEY!r}] has a span labelled {kind!r}. Label each as one of "
                f"{', '.join(KINDS)}."
            )
        blocks.append(Block(kind, start, end, int(detail) if detail.isdecimal() else 0, detail))
    return blocks

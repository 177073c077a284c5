"""How a Doc carries its structure.

It is one span group. A span's label is its kind, and its `kb_id` is the depth of a heading or list
item, or else the name: these are what survives all of spaCy's formats.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import srsly
from spacy.attrs import IDX, SPACY
from spacy.tokens import Doc, Span, SpanGroup

from ..core.arrays import Bools, Ints
from ..timing import Cue, get_cues
from .blocks import KINDS, Block
from .docling import docling_blocks
from .inference import find_blocks
from .tokens import doc_text

STRUCTURE_KEY = "spacy_segment.structure"

_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}
_NESTED = ("heading", "list_item")
# A span in `SpanGroup.to_bytes`. Only there do its characters outlast retokenizing.
_STORED_SPAN = np.dtype([("strings", ">u8", 3), ("tokens", ">i4", 2), ("chars", ">i4", 2)])


@dataclass(frozen=True)
class Structure:
    """The blocks of a Doc. Each kind is an array of (start, end) tokens, in the text's order."""

    blocks: list[Block]  # all kinds, in characters
    bounds: Ints  # the (start, end) tokens of each of `blocks`
    pages: Ints
    turns: Ints
    headings: Ints
    paragraphs: Ints
    list_items: Ints
    code: Ints
    tables: Ints
    furniture: Ints
    depths: Ints  # of each heading, from 1
    speakers: list[str]  # of each turn
    page_names: list[str]  # of each page
    is_content: Bools  # of each token: whether it is outside all furniture
    offsets: Ints  # of each token: its first character


class _Found(NamedTuple):
    structure: Structure
    group: SpanGroup | None  # where it is stored, if it is


_found: "WeakKeyDictionary[Doc, _Found]" = WeakKeyDictionary()


def set_structure(doc: Doc, blocks: Iterable[Block]) -> None:
    """Give a Doc its structure, in place of any that it has or that would be inferred."""
    blocks, length = list(blocks), _length(doc)
    for block in blocks:
        if block.kind not in KINDS:
            raise ValueError(f"{block} is of no known kind. Choose from {', '.join(KINDS)}.")
        if not 0 <= block.start_char <= block.end_char <= length:
            raise ValueError(
                f"{block} lies outside the {length} characters of the text. Give offsets into "
                "doc.text."
            )
    _write(doc, _align(doc, blocks, _offsets(doc)))
    _found.pop(doc, None)


def get_structure(doc: Doc) -> Structure:
    """The structure of a Doc. If it has none, that is inferred from the text and stored."""
    found = _find(doc)
    if found.group is None:
        _found[doc] = found._replace(group=_write(doc, found.structure))
    return found.structure


def recall_structure(doc: Doc) -> Structure:
    """`get_structure` in constant time, for getters: it notices only a change in length."""
    found = _found.get(doc)
    is_known = found and found.group is doc.spans.get(STRUCTURE_KEY)
    return (
        found.structure
        if found and is_known and len(found.structure.offsets) == len(doc)
        else peek_structure(doc)
    )


def peek_structure(doc: Doc, text: str | None = None) -> Structure:
    """`get_structure` for early components: a Doc retokenized with span groups cannot be saved."""
    return _find(doc, text).structure


def _find(doc: Doc, text: str | None = None) -> _Found:
    offsets, group = _offsets(doc), doc.spans.get(STRUCTURE_KEY)
    found = _found.get(doc)
    if (
        found is not None
        and found.group is group
        and (group is None or len(group) == len(found.structure.blocks))
        and found.structure.offsets.tobytes() == offsets.tobytes()
    ):
        return found
    cues = get_cues(doc)
    blocks = _infer(doc, text, cues) if group is None else _read(doc, group)
    if cues and not any(block.kind == "turn" for block in blocks):
        blocks += _turns(cues)
    structure = _align(doc, blocks, offsets)
    # Written again, since retokenizing leaves a group on the wrong tokens.
    group = None if group is None else _write(doc, structure)
    found = _found[doc] = _Found(structure, group)
    return found


def _infer(doc: Doc, text: str | None, cues: list[Cue]) -> list[Block]:
    blocks = docling_blocks(doc) or find_blocks(doc_text(doc) if text is None else text)
    if any(cue.speaker for cue in cues):
        blocks = [block for block in blocks if block.kind != "turn"]
    if cues:  # Speech has no headings, whatever its lines look like.
        blocks = [b._replace(kind="paragraph") if b.kind == "heading" else b for b in blocks]
    return blocks


def _turns(cues: list[Cue]) -> list[Block]:
    runs = [list(run) for speaker, run in groupby(cues, attrgetter("speaker")) if speaker]
    return [Block("turn", r[0].start_char, r[-1].end_char, 0, r[0].speaker or "") for r in runs]


def _length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _offsets(doc: Doc) -> Ints:
    return doc.to_array(IDX).view(np.int64)


def _align(doc: Doc, blocks: list[Block], offsets: Ints) -> Structure:
    """Move blocks onto tokens, and drop those that have none."""
    ends = np.append(offsets[1:], _length(doc))[: len(doc)] - doc.to_array(SPACY).view(np.int64)
    chars = np.array([block[1:3] for block in blocks], dtype=np.int64).reshape(-1, 2)
    ranks = np.array([_RANKS[block.kind] for block in blocks], dtype=np.int64)
    present = set(ranks.tolist())
    # A token is in the blocks that hold its middle, but is furniture only if all of it is.
    bounds = ((offsets + ends - 1) >> 1).searchsorted(chars)
    if _RANKS["furniture"] in present:
        is_furniture = ranks == _RANKS["furniture"]
        bounds[is_furniture, 0] = offsets.searchsorted(chars[is_furniture, 0])
        bounds[is_furniture, 1] = ends.searchsorted(chars[is_furniture, 1], "right")
    order = np.lexsort((ranks, bounds[:, 0]))
    order = order[(bounds[:, 0] < bounds[:, 1])[order]]
    bounds, ranks = bounds[order], ranks[order]
    blocks = [
        Block(kind, start, end, max(int(depth), 1))
        if kind in _NESTED
        else Block(kind, start, end, 0, name)
        for (kind, _, _, depth, name), start, end in zip(
            map(blocks.__getitem__, order.tolist()),
            offsets[bounds[:, 0]].tolist(),
            ends[bounds[:, 1] - 1].tolist(),
            strict=True,
        )
    ]
    pages, turns, headings, paragraphs, list_items, code, tables, furniture = (
        bounds[ranks == rank] if rank in present else bounds[:0] for rank in _RANKS.values()
    )
    return Structure(
        *(blocks, bounds, pages, turns, headings, paragraphs, list_items, code, tables, furniture),
        depths=np.array([b.depth for b in blocks if b.kind == "heading"], dtype=np.int64),
        speakers=[block.name for block in blocks if block.kind == "turn"],
        page_names=[block.name for block in blocks if block.kind == "page"],
        is_content=~covered(furniture, len(offsets)),
        offsets=offsets,
    )


def covered(ranges: Ints, length: int) -> Bools:
    """A mask of the positions that lie in any of these [start, end) ranges."""
    if not len(ranges):
        return np.zeros(length, dtype=bool)
    opened, closed = (np.bincount(edges, minlength=length + 1) for edges in ranges.T)
    return np.cumsum(opened - closed)[:length] > 0


def _write(doc: Doc, structure: Structure) -> SpanGroup:
    doc.spans[STRUCTURE_KEY] = [
        Span(doc, start, end, label=kind, kb_id=str(depth) if depth else name)
        for (kind, _, _, depth, name), (start, end) in zip(
            structure.blocks, structure.bounds.tolist(), strict=True
        )
    ]
    return doc.spans[STRUCTURE_KEY]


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

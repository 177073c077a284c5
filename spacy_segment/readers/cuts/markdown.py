"""Cuts from `markdown` output: its headings, placed by the words around them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

from ...structure import Block, heading_title
from ...structure.markdown import markdown_blocks
from ...structure.markup import formulas, front_matter
from ...structure.tokens import blank_out
from ...timing import get_cues
from ..registry import format_of
from .places import Alignment, Cut, DocumentCuts, Places

NOT_A_CUT = re.compile(r"<!--\s*not a cut\s*-->\s*")

_TIME = re.compile(r"\s*\(\d+(?::\d\d){1,2}\)$")
_NO_WORDS = re.compile(rf"{NOT_A_CUT.pattern}|&amp;|&lt;")
_has_word = re.compile(r"[^\W_]").search


def parse_markdown(text: str) -> dict[str | None, DocumentCuts]:
    """The whole text, and its parts under each heading that could be a document's name."""
    names = [heading for heading in _headings(text) if heading.depth == 1]
    edges = [*(name.start_char for name in names), len(text)]
    sizes = [len(text[start:end].split()) for start, end in pairwise(edges)]
    parts: dict[str | None, DocumentCuts] = {
        name.name: partial(_place_part, text, names, sizes, i) for i, name in enumerate(names)
    }
    files = [name for *_, name in names if "://" not in name and format_of(Path(name))]
    has_files = edges[0] == 0 and len(files) > 1
    return parts if has_files or not text.strip() else {**parts, None: partial(_place, text)}


def _headings(text: str) -> list[Block]:
    """Each has its title as its name."""
    blocks = markdown_blocks(blank_out(text, front_matter(text) + formulas(text)), len(text))
    return [
        b._replace(name=heading_title(text[b[1] : b[2]])) for b in blocks if b.kind == "heading"
    ]


def _place_part(
    text: str, names: list[Block], sizes: list[int], first: int, places: Places
) -> Iterator[Cut]:
    """End at the later name that brings the part's word count closest to the Doc's."""
    own = {heading_title(places.text[h.start_char : h.end_char]) for h in places.headings}
    n_words = len(places.text.split())
    following = [*names[first + 1 :], Block("heading", len(text), len(text), name="\n")]
    ends = zip(following, accumulate(sizes[first:]), strict=True)
    _, end = min((abs(n - n_words), name.start_char) for name, n in ends if name.name not in own)
    return _place(text[names[first].end_char : end].lstrip("\n"), places)


def _place(text: str, places: Places) -> Iterator[Cut]:
    headings = _headings(text)
    # Markdown stays as typed, with headings that are none in CommonMark, such as bold lines.
    is_typed = places.doc.user_data.get("input_format") == "markdown"
    sources = {places.text[h.start_char : h.end_char] for h in places.headings}
    if own := "|".join(re.escape(line) for line in sources if is_typed or line[0] in "<*"):
        typed = re.finditer(rf"(?m)^[ \t]*({own})(?:[ \t]*$|(?<=>))", blank_out(text, headings))
        headings = sorted([*headings, *(Block("heading", *line.span(1)) for line in typed)])
    marked = {mark.end() for mark in NOT_A_CUT.finditer(text)}
    text = _NO_WORDS.sub(lambda mark: " " * len(mark[0]), text)
    alignment, is_timed = Alignment(places, text, headings), bool(get_cues(places.doc))
    # A heading directly under another goes with it, and one with nothing under it starts nothing.
    stacks: list[Block] = []
    for heading in headings:
        if stacks and not _has_word(text, stacks[-1].end_char, heading.start_char):
            stacks[-1] = stacks[-1]._replace(end_char=heading.end_char)
        else:
            stacks.append(heading)
    for _, start, end, _, title in stacks:
        char = alignment.place(start, end)
        if not char or (start not in marked and _has_word(text, end)):
            yield Cut(places.nearest(char), _TIME.sub("", title) if is_timed else title)

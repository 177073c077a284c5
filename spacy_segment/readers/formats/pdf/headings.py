"""Which paragraphs are headings, and how deep, from their type and the file's bookmarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .words import Line

Bookmark = tuple[int, str, int]  # page index, title, depth

# Times the size of the body's type.
LARGER = 1.08
# In characters. Bold type of the body's size also serves for emphasis.
LONGEST_LARGE = 400
LONGEST_BOLD = 150
LONGEST_PLAIN = 80
# The labels in a figure and the lines under a title are shorter.
SHORTEST_PARAGRAPH = 80
# Headings in a row on the first page.
LONGEST_RUN = 3
# Paragraphs among which the title is.
FIRST_FEW = 5

_NUMBER = re.compile(
    r"(?:(\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.?|([IVX]{1,5})\.|([A-Z])\.) (?=\w)"
)
# Bold type also marks formulas, options and the terms of a list.
_TERM = re.compile(r"^[a-z]\w*(?:$|[^A-Z\w])|^[^\w\"“‘'(¿¡]|[=|]|://")
_CAPTION = re.compile(r"(?i:fig(?:ure|\.)|table|listing|algorithm) [\dIVX]+")
_FIGURE = re.compile(r"(?i:fig(?:ure|\.)) [\dIVX]+[.:]")


class Rank(NamedTuple):
    """The look of a heading, in the order of depth."""

    smallness: float
    level: int  # as its number shows
    is_light: bool


def find_depths(
    paragraphs: list[tuple[int, str, list[Line]]], body_size: float, bookmarks: list[Bookmark]
) -> list[int]:
    """For each paragraph, given as its page, kind and lines: its depth as a heading, or 0."""
    texts = [" ".join(line.text for line in lines) for _, _, lines in paragraphs]
    body = [line for _, _, lines in paragraphs for line in lines if line.size == body_size]
    is_bold_rare = sum(line.style.is_bold for line in body) <= len(body) / 2
    ranks = {
        i: rank
        for i, (text, (_, kind, lines)) in enumerate(zip(texts, paragraphs, strict=True))
        if (rank := _rank(text, kind, lines, body_size, is_bold_rare))
    }
    marked = _bookmarked(paragraphs, texts, bookmarks)
    if len(marked) < max(len(bookmarks) / 2, 2):
        marked = {}
    if marked:
        ranks = _like_marked(ranks, marked, body_size)
    is_prose = [
        len(text) >= SHORTEST_PARAGRAPH and i not in ranks and not _CAPTION.match(text)
        for i, text in enumerate(texts)
    ]
    for i in set(_bylines(ranks, paragraphs, texts, is_prose)) - marked.keys():
        del ranks[i]
    for i in set(_figure_labels(ranks, texts, is_prose)) - marked.keys():
        del ranks[i]
    # The authors and their addresses are set large too.
    front = [i for i in ranks if paragraphs[i][0] == 0]
    for _, group in groupby(enumerate(front), key=lambda pair: pair[1] - pair[0]):
        if len(run := [i for _, i in group]) > LONGEST_RUN:
            for i in set(run[1:-1]) - marked.keys():
                del ranks[i]
    # Where the writer has listed the headings, type like theirs marks a heading of their depth.
    votes: dict[Rank, Counter[int]] = defaultdict(Counter)
    for i in marked.keys() & ranks.keys():
        votes[ranks[i]][marked[i]] += 1
    depths, depth = {}, 0
    for rank in sorted(set(ranks.values())):
        if rank in votes:
            depth = votes[rank].most_common(1)[0][0]
            depths[rank] = depth
        else:
            depths[rank] = depth + 1
            # Type larger than any listed heading's is the title page's.
            depth += bool(depth or not marked)
    found = {i: min(depths[rank], 6) for i, rank in ranks.items()} | marked
    if marked:
        # The title is above them all, whichever it looks like.
        found[min(found)] = 1
    found = _without_gaps(found)
    return [found.get(i, 0) for i in range(len(paragraphs))]


def _without_gaps(depths: dict[int, int]) -> dict[int, int]:
    """The type of a subtitle or a colophon is no level between chapters and their sections."""
    nested, above = {}, [0]
    for i, depth in sorted(depths.items()):
        above = [*(outer for outer in above if outer < depth), depth]
        nested[i] = len(above) - 1
    return nested


def _bylines(
    ranks: dict[int, Rank],
    paragraphs: list[tuple[int, str, list[Line]]],
    texts: list[str],
    is_prose: list[bool],
) -> Iterator[int]:
    """Authors and subtitles: centred under the title, and with no text of their own."""
    front = [i for i in ranks if paragraphs[i][0] == 0]
    for i in front[1:]:
        line = paragraphs[i][2][0]
        has_text = any(is_prose[:i]) or (any(is_prose[i + 1 : i + 2]) and paragraphs[i + 1][0] == 0)
        if (
            not has_text
            and not _NUMBER.match(texts[i])
            and line.left > line.column_left + line.size
        ):
            yield i


def _figure_labels(ranks: dict[int, Rank], texts: list[str], is_prose: list[bool]) -> list[int]:
    """Those in a type that is only ever seen between the prose and a figure's caption."""
    outside, is_figure = set(), False
    for i in reversed(range(len(texts))):
        is_figure = bool(_FIGURE.match(texts[i])) or (is_figure and not is_prose[i])
        if i in ranks and not is_figure:
            outside.add(ranks[i])
    return [i for i in list(ranks)[1:] if ranks[i] not in outside and not _NUMBER.match(texts[i])]


def _like_marked(ranks: dict[int, Rank], marked: dict[int, int], size: float) -> dict[int, Rank]:
    """The title, the bookmarked headings, and those that the bookmarks did not go down to."""
    first = min(marked)
    known = {ranks[i] for i in marked if i in ranks}
    title = min(
        (i for i in ranks if i <= first and i < FIRST_FEW), key=ranks.__getitem__, default=None
    )
    return {
        i: rank
        for i, rank in ranks.items()
        if i == title
        or (rank in known and (i >= first or not rank.is_light))
        or (i > first and (rank.level > 1 or -rank.smallness >= LARGER * size))
    }


def _rank(
    text: str, kind: str, lines: list[Line], body_size: float, is_bold_rare: bool
) -> Rank | None:
    """What orders a heading among the others; None if this is no heading."""
    style, number = lines[0].style, _NUMBER.match(text)
    letters = sum(map(str.isalpha, text))
    if kind == "table" or letters < max(2, len(text) / 4) or _CAPTION.match(text):
        return None
    is_sentence = text[-1] in ".,;:" and not number
    is_bold = is_bold_rare and all(line.style.is_bold for line in lines)
    if style.size >= LARGER * body_size:
        is_heading = len(text) <= (LONGEST_LARGE if is_bold else LONGEST_BOLD)
        is_heading &= is_bold or (kind != "code" and not is_sentence)
    elif (
        kind == "code" or _TERM.search(text) or style.size < (0.75 if number else 0.95) * body_size
    ):
        is_heading = False
    elif is_bold:
        is_heading = (
            len(text) <= LONGEST_BOLD and not is_sentence and (kind != "list_item" or bool(number))
        )
    else:
        stands_out = text.isupper() or (style.is_italic and number is not None)
        is_heading = (
            stands_out and len(text) <= LONGEST_PLAIN and text[-1].isalpha() and letters > 5
        )
    if not is_heading:
        return None
    level = 1 if not number else 2 if number[4] else 1 + (number[2] or "").count(".")
    return Rank(-max(style.size, body_size), level, not is_bold)


def _bookmarked(
    paragraphs: list[tuple[int, str, list[Line]]], texts: list[str], bookmarks: list[Bookmark]
) -> dict[int, int]:
    """The depth of each paragraph that a bookmark names."""
    short = defaultdict(list)
    for i, (page, _, _) in enumerate(paragraphs):
        if len(texts[i]) <= LONGEST_LARGE:
            short[page, _key(texts[i])].append(i)
    marked = {}
    for page, title, depth in bookmarks:
        if (key := _key(title)) and (same := short[page, key]):
            same.sort(key=lambda i: -paragraphs[i][2][0].size)
            marked[same.pop(0)] = depth
    return marked


def _key(title: str) -> str:
    """The letters alone, since a bookmark may lack the heading's number."""
    title = re.sub(
        r"^(?:(?:Chapter|Appendix|Part) )?(?:[\dA-Z]|[IVX]+)[\d.]*:? ", "", title.strip()
    )
    return "".join(filter(str.isalpha, title.casefold()))

"""Transcripts with times that were saved or pasted as text: Otter, Teams, YouTube and Whisper's.

The text stays as it is. Its stamps and labels are marked, and give the cues.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...structure import Block
from ...timing import Cue, parse_time
from ..document import Document
from ..files import Source
from ..registry import register_format
from .speech import LABEL, NAME, sounds_in, turns_of

FEWEST_STAMPS = 3
# A title or a summary may come first. More text than this before the first stamp, or after any
# one, and the stamps are a list inside some other document.
UNTIMED_SHARE = 0.5
# How many of the stamps must be in order, or have a name beside them.
MOST = 0.9
# For the end of the last turn, which such transcripts do not give.
WORDS_A_SECOND = 2.5

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_LOOSE_TIME = r"\d{1,3}(?::\d\d?){1,2}(?:[.,]\d{1,3})?|\d+\.\d+(?=s)"
_STAMP = rf"[\[(]?(?P<start>{_TIME})(?: ?[-–] ?(?P<end>{_TIME}))?[\])]?"
_SPOKEN_TIME = r"(?:\n?(?:\d+ (?:hour|minute|second)s?,? ?)+)?"
_FORMS = [
    re.compile(rf"^[ \t]*{form}", re.MULTILINE)
    for form in (
        # [00:01.000 --> 00:04.500] Words
        rf"(?:(?:\d+|[\w/-]{{30,50}})\n)?"
        rf"\[?(?P<start>{_LOOSE_TIME})s? --?> (?P<end>{_LOOSE_TIME})s?\]?",
        # Ann Lee  0:01, or Ann Lee (00:01): Words
        rf"\[?(?P<name>{NAME}|[^\W\d][^\n:]{{0,50}}?(?=  |\t))\]?:?(?: [-–|])?[ \t]+{_STAMP}"
        r"(?:[ \t]*$|(?<=[\])]):?|:(?= ))",
        # 0:01, with the words beside it or below
        rf"{_STAMP}(?! ?[AaPp]\.?[Mm]\b){_SPOKEN_TIME}(?:(?<=[\])a-z])|(?: [-–|]|:)?(?=\s))",
    )
]
_NAME = re.compile(NAME)
_FINISHED = re.compile(r"[.?!。？！]")
_SPACE = re.compile(r"\s*")


class _Head(NamedTuple):
    """What stands before some speech: a stamp, and perhaps a name."""

    start_char: int
    end_char: int
    start_time: float
    end_time: float | None
    speaker: str | None


@register_format("transcript")
def read_transcript(source: Source) -> Iterator[Document]:
    if (document := find_transcript(source.read_text(), is_sure=True)) is None:
        raise ValueError(
            "no lines begin with times in order, such as '0:05' or 'Ann  0:05'. "
            "Use --input-format text."
        )
    yield document


def find_transcript(text: str, is_sure: bool = False, is_markdown: bool = False) -> Document | None:
    """The text with its cues and turns, if it is a transcript with times."""
    if not re.search(r":\d|\ds -", text):
        return None
    # Text that is copied from a web page has spaces that do not break.
    typed, text = text, text.replace("\xa0", " ")
    # One program wrote the stamps, all alike. Others are in what was said.
    alike = defaultdict(list)
    for form in _FORMS:
        for match in form.finditer(text):
            named = "name" in form.groupindex
            signs = text[match.end("name") : match.start("start")] if named else ""
            alike[form, signs.strip(" \t")].append(_head(match))
    timelines = (h for h in alike.values() if _is_in_order(h) and (is_sure or _fills(text, h)))
    if not (heads := max(timelines, key=len, default=[])):
        return None
    if not any(head.speaker for head in heads):
        heads = _with_name_lines(text, heads) or _with_labels(text, heads)
    return _document(text, heads)._replace(content=typed)


def _is_in_order(heads: list[_Head]) -> bool:
    return sum(a.start_time <= b.start_time for a, b in pairwise(heads)) >= MOST * (len(heads) - 1)


def _fills(text: str, heads: list[_Head]) -> bool:
    if heads[0].speaker and heads[0].start_time < 60 and not text[: heads[0].start_char].strip():
        return True
    edges = [0, *(head.start_char for head in heads), len(text)]
    shares = [(end - start) / len(text) for start, end in pairwise(edges)]
    is_even = shares[0] <= UNTIMED_SHARE and max(shares) <= max(UNTIMED_SHARE, 2 / len(heads))
    return len(heads) >= FEWEST_STAMPS and is_even


def _head(match: re.Match[str]) -> _Head:
    end = parse_time(match["end"]) if match["end"] else None
    return _Head(*match.span(), parse_time(match["start"]), end, match.groupdict().get("name"))


def _with_name_lines(text: str, heads: list[_Head]) -> list[_Head] | None:
    """Teams gives the name a line of its own, below the stamp or above it."""
    below, above = [], []
    for last, head in pairwise([_Head(0, 0, 0, 0, None), *heads]):
        name = _NAME.match(text, _skip_space(text, head.end_char))
        is_line = name and text.startswith("\n", name.end()) and name[0][-1] != "."
        below.append(
            head._replace(end_char=name.end(), speaker=name[0]) if name and is_line else head
        )
        before = text[last.end_char : head.start_char].rstrip()
        line = before.rpartition("\n")[2]
        start = last.end_char + len(before) - len(line)
        is_name = _NAME.fullmatch(line) and line[-1] != "." and text[start - 1 : start] in "\n"
        above.append(head._replace(start_char=start, speaker=line) if is_name else head)
    for named in below, above:
        names = [head.speaker for head in named if head.speaker]
        if len(names) >= MOST * len(heads) and len(set(names)) < len(names):
            return named
    return None


def _with_labels(text: str, heads: list[_Head]) -> list[_Head]:
    labels = [LABEL.match(text, _skip_space(text, head.end_char)) for head in heads]
    names = Counter(label["name"] for label in labels if label)
    all_labelled = names.total() >= MOST * len(heads)
    named, speaker = [], None
    for head, label in zip(heads, labels, strict=True):
        if label and (all_labelled or label["bracketed"] or names[label["name"]] > 1):
            speaker = label["name"] or label["bracketed"]
            head = head._replace(end_char=label.start() + len(label[0].rstrip()))
        named.append(head._replace(speaker=speaker))
    return named


def _skip_space(text: str, position: int) -> int:
    return _SPACE.match(text, position).end()  # type: ignore[union-attr]


def _document(text: str, heads: list[_Head]) -> Document:
    cues, blocks = [], list(sounds_in(text))
    for head, following in zip(heads, [*heads[1:], None], strict=True):
        speech = text[head.start_char : following.start_char if following else None].rstrip()
        end_time = head.end_time
        if end_time is None and following:
            end_time = max(following.start_time, head.start_time)
        elif end_time is None:
            end_time = head.start_time + len(text[head.end_char :].split()) / WORDS_A_SECOND
        end = head.start_char + len(speech)
        cues.append(Cue(head.start_char, end, head.start_time, end_time, head.speaker))
        sort = "label" if head.speaker else "time"
        blocks.append(Block("furniture", head.start_char, min(head.end_char, end), name=sort))
    if preamble := text[: heads[0].start_char].rstrip():
        blocks.append(Block("paragraph", 0, len(preamble)))
    # The cues of captions break off anywhere, but those of Otter or Teams are paragraphs.
    finished = sum(bool(_FINISHED.search(text[cue.start_char : cue.end_char][-3:])) for cue in cues)
    spaced = sum(text.startswith("\n\n", cue.end_char) for cue in cues)
    are_paragraphs = heads[0].end_time is None and (
        finished > len(cues) / 2 < spaced or all(head.speaker for head in heads)
    )
    if are_paragraphs:
        blocks += [turn for cue in cues for turn in turns_of([cue])]
    else:
        blocks += turns_of(cues)
    return Document(text, blocks=blocks, cues=cues)

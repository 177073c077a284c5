"""From timed lines of speech to a text with its cues, turns and labels."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ...structure import Block
from ...timing import Cue
from ..document import Document, gap_between

# If this share of the cues open with something and a colon, that is a name whatever it looks like.
LABELLED_SHARE = 0.9

_PARTICLE = r"(?:d[aeiou]|d[aeo][slnr]|v[ao]n|te[nr]|l[ae]|[ae]l|bint?|ibn|y|zu)"
_WORD = r"[\w.'’-]{1,30}"
NAME = (
    rf"(?=[^\W\d]){_WORD}(?:,?(?: {_PARTICLE}){{0,2}} (?:[ade]l?['’-])?(?=[^\Wa-z]){_WORD}){{0,4}}"
    r"(?: \([^()\n]{1,40}\))?"
)
LABEL = re.compile(
    rf"(?:[\[(](?=(?i:speaker|spk)[ _]?\w{{1,3}}[\])]|[^\[\]\n]{{1,50}}\]:)"
    rf"(?P<bracketed>[^\[\]\n]{{1,50}}?)[\])]:? *|(?P<name>{NAME})(?:: +|:$|： *))",
    re.MULTILINE,
)
_ANY_LABEL = re.compile(r"(?P<name>[^:]{1,60})(?:: |:$)")
_ARROWS = re.compile(r">>+ *")
_DASH = re.compile(r"[-–] ?(?=[^\d\s-])")
# Brackets that touch a name, as in items[0], are code.
_SOUND = re.compile(
    r"(?<![A-Za-z0-9_])\[[^\[\]\n]{1,50}\](?!\(\S*\))|[♪♫]+|"
    r"\((?:[A-Z ]{4,30}|(?i:[a-z ]{0,20}"
    r"(?:applau|laugh|music|inaudible|crosstalk|cheer|silence|sigh|cough|chuckl)[a-z ]{0,20}))\)"
)


class Caption(NamedTuple):
    start: float
    end: float
    lines: list[str]
    voice: str | None


class _Line(NamedTuple):
    label: str
    words: str
    speaker: str | None
    caption: Caption


def join_captions(captions: Iterable[Caption]) -> Document:
    """The spoken text, with a new line and any name for each change of speaker."""
    tidy = (c._replace(lines=[" ".join(w) for x in c.lines if (w := x.split())]) for c in captions)
    parts: list[str] = []
    cues: list[Cue] = []
    labels = []
    for label, words, speaker, caption in _spoken_lines([c for c in tidy if c.lines]):
        last = cues[-1] if cues else None
        is_new_turn = last is None or speaker != last.speaker
        # Zoom names the speaker in every cue, in mid-sentence too.
        if not (line := (label + words).rstrip() if is_new_turn else words):
            continue
        gap = "" if last is None else "\n" if is_new_turn else gap_between(parts[-1], line)
        start = (last.end_char if last else 0) + len(gap)
        if is_new_turn and label:
            labels.append(Block("furniture", start, start + len(label.rstrip()), name="label"))
        cue = Cue(start, start + len(line), caption.start, caption.end, speaker)
        if last and last[2:] == cue[2:]:
            cues[-1] = last._replace(end_char=cue.end_char)
        else:
            cues.append(cue)
        parts += [gap, line]
    text = "".join(parts)
    return Document(text, blocks=[*turns_of(cues), *labels, *sounds_in(text)], cues=cues)


def turns_of(cues: Sequence[Cue]) -> Iterator[Block]:
    for speaker, group in groupby(cues, key=attrgetter("speaker")):
        turn = list(group)
        yield Block("paragraph", turn[0].start_char, turn[-1].end_char)
        if speaker is not None:
            yield Block("turn", turn[0].start_char, turn[-1].end_char, name=speaker)


def sounds_in(text: str) -> Iterator[Block]:
    return (Block("furniture", *sound.span(), name="sound") for sound in _SOUND.finditer(text))


def _spoken_lines(captions: list[Caption]) -> Iterator[_Line]:
    """Each line with its speaker: a voice, a name that recurs, or a number for ">>" or a dash."""
    openers = [found["name"] for c in captions if (found := _ANY_LABEL.match(c.lines[0]))]
    all_labelled = len(openers) >= LABELLED_SHARE * len(captions) and len(set(openers)) < len(
        openers
    )
    lines = (line for caption in captions for line in caption.lines)
    names = Counter(found["name"] for line in lines if (found := LABEL.match(line)))
    speaker, n_unnamed = None, 0
    for caption in captions:
        is_dialogue = any(map(_DASH.match, caption.lines[1:]))
        for i, line in enumerate(caption.lines):
            mark = _ARROWS.match(line) or (_DASH.match(line) if is_dialogue else None)
            end = mark.end() if mark else 0
            is_sure = all_labelled and i == 0
            label = LABEL.match(line, end) or (_ANY_LABEL.match(line, end) if is_sure else None)
            name = label and (label["name"] or label["bracketed"])
            if i == 0 and caption.voice:
                speaker = caption.voice
                words = line[label.end() :] if label and name == speaker else line[end:]
                yield _Line(f"{speaker}: ", words, speaker, caption)
                continue
            if label and (mark or is_sure or not label["name"] or names[name] > 1):
                speaker, end = name, label.end()
            elif mark:
                n_unnamed += 1
                speaker = str(n_unnamed)
            yield _Line(line[:end], line[end:], speaker, caption)

"""From timed lines of speech to a text with its cues, turns and furniture."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...structure import Block
from ...structure.patterns import gap_between
from ...structure.speech import find_asides, find_labels
from ...structure.tokens import blank_out
from ...timing import Cue
from ..document import Document, LeftOut

# A recognizer that loses its way says one phrase over and over. Sizes are in words.
LONGEST_LOOPED_PHRASE, SHORTEST_LOOP, FEWEST_REPEATS = 40, 12, 4

_ARROWS = re.compile(r">>+ *")
_DASH = re.compile(r"[-–] ?(?=[^\d\s-])")
# Probably sounds, but perhaps spoken. Brackets that touch a name, as in items[0], are code.
_ASIDE = re.compile(
    r"\[(?<!\w.)[^\[\]\n]{1,50}\](?!\(\S*\))|\((?<!\w .)[A-Z ]{4,30}\)|♪|♫", re.ASCII
)
# Chinese and Japanese count by their characters.
_UNSPACED = re.compile("[\u3001-\u9fff]")
_WORD = re.compile("[\u3001-\u9fff]|[^\\s\u3001-\u9fff]+")


class Caption(NamedTuple):
    start: float
    end: float
    lines: list[str]
    voice: str | None


def join_captions(captions: Iterable[Caption]) -> Document:
    """The spoken text, with a new line and any name for each change of speaker."""
    parts: list[str] = []
    cues: list[Cue] = []
    labels, repeated = [], Counter[str]()
    for label, words, speaker, caption in _spoken_lines(captions):
        last = cues[-1] if cues else None
        is_new_turn = last is None or speaker != last.speaker
        # Zoom names the speaker in every cue, in mid-sentence too.
        if label and not is_new_turn and speaker != caption.voice:
            repeated[label.rstrip()] += 1
        if not (line := (label + words).rstrip() if is_new_turn else words):
            continue
        gap = "" if last is None else "\n" if is_new_turn else gap_between(parts[-1], line)
        start = (last.end_char if last else 0) + len(gap)
        if is_new_turn and label:
            labels.append(Block("furniture", start, start + len(label.rstrip()), name="label"))
        cue = Cue(start, start + len(line), caption.start, caption.end, speaker)
        if last and last.start_time == caption.start and last[3:] == cue[3:]:
            cues[-1] = last._replace(end_char=cue.end_char)
        else:
            cues.append(cue)
        parts += [gap, line]
    text = "".join(parts)
    left_out = [LeftOut(label, "repeated speaker", n) for label, n in repeated.items()]
    blocks = [*turns_of(cues), *furniture_in(text, labels)]
    return Document(text, blocks=blocks, cues=cues, left_out=left_out)


def turns_of(cues: Sequence[Cue]) -> Iterator[Block]:
    for speaker, group in groupby(cues, key=attrgetter("speaker")):
        turn = list(group)
        yield Block("paragraph", turn[0].start_char, turn[-1].end_char)
        if speaker is not None:
            yield Block("turn", turn[0].start_char, turn[-1].end_char, name=speaker)


def furniture_in(text: str, labels: list[Block]) -> list[Block]:
    """The labels of a transcript, with its sound tags, other asides and loops."""
    sounds = find_asides(text := blank_out(text, labels))
    text = blank_out(text, sounds)
    asides = [Block("furniture", *aside.span(), name="aside") for aside in _ASIDE.finditer(text)]
    return [*labels, *sounds, *asides, *_loops(blank_out(text, asides))]


def _loops(text: str) -> Iterator[Block]:
    pieces = _WORD.findall(text) if not text.isascii() and _UNSPACED.search(text) else text.split()
    words = np.fromiter(map(hash, pieces), np.int64, len(pieces)).astype(np.int32)
    is_looped = np.zeros(len(words), dtype=bool)
    for period in range(1, min(LONGEST_LOOPED_PHRASE, len(words) // FEWEST_REPEATS) + 1):
        least = max(FEWEST_REPEATS * period, SHORTEST_LOOP) - period
        if b"\1" * least in (is_repeat := (words[period:] == words[:-period]).tobytes()):
            for run in re.finditer(b"\1{%d,}" % least, is_repeat):
                # Whole repeats only, since the words after a loop may begin as its phrase does.
                is_looped[run.start() : run.end() + period - len(run[0]) % period] = True
    if is_looped.any() and not is_looped.all():
        starts = [*(word.start() for word in _WORD.finditer(text)), len(text)]
        for run in re.finditer(b"\1+", is_looped.tobytes()):
            looped = text[starts[run.start()] : starts[run.end()]].rstrip()
            yield Block("furniture", start := starts[run.start()], start + len(looped), name="loop")


def _spoken_lines(captions: Iterable[Caption]) -> Iterator[tuple[str, str, str | None, Caption]]:
    """Each line's label, words, speaker and caption. Only ">>" or a dash gives a number."""
    tidy = [([" ".join(w) for line in c.lines if (w := line.split())], c) for c in captions]
    text = "\n".join(line for lines, _ in tidy for line in lines)
    labels = {x.start: x for x in find_labels(text, is_speech=True)[0] if not x.stamp}
    speaker, n_unnamed, position = None, 0, 0
    for lines, caption in tidy:
        is_dialogue = len(lines) > 1 and any(map(_DASH.match, lines[1:]))
        for i, line in enumerate(lines):
            mark = _ARROWS.match(line) or (_DASH.match(line) if is_dialogue else None)
            label, end = labels.get(position), mark.end() if mark else 0
            position += len(line) + 1
            if i == 0 and caption.voice:
                speaker = caption.voice
                yield f"{speaker}: ", line[end:].removeprefix(f"{speaker}: "), speaker, caption
                continue
            if label:
                speaker = label.speaker
                end = len(line) - len(line[label.end - label.start :].lstrip())
            elif mark:
                n_unnamed += 1
                speaker = str(n_unnamed)
            yield line[:end], line[end:], speaker, caption

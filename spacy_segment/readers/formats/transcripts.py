"""Transcripts with times that were saved or pasted as text: Otter, Teams, YouTube and Whisper's.

The text stays as it is. Its stamps and labels are marked, and give the cues.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...structure import Block, find_blocks
from ...structure.patterns import is_finished
from ...structure.speech import Label, find_labels, may_have_times
from ...timing import Cue
from ..document import Document
from ..files import Source
from ..registry import register_format
from .speech import furniture_in, turns_of

# For the end of the last turn, which such transcripts do not give.
WORDS_A_SECOND = 2.5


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
    if not may_have_times(text):
        return None
    labels, is_timed = find_labels(text, is_sure)
    if not (is_timed and any(label.times for label in labels)):
        return None
    cues = _cues(text, labels)
    furniture = furniture_in(text, [label.block() for label in labels])
    if is_markdown:
        blocks = find_blocks(text) + [block for block in furniture if block.name == "loop"]
        return Document(text, blocks=blocks, cues=cues)
    preamble = Block("paragraph", 0, len(text[: labels[0].start].rstrip()))
    turns = _turns(text, labels, cues)
    return Document(text, blocks=[preamble, *turns, *furniture], cues=cues)


def _cues(text: str, labels: list[Label]) -> list[Cue]:
    """A cue from each label to the next. A name without a stamp is timed by its place."""
    times = [label.times for label in labels]
    known = {label.start: own[0] for label, own in zip(labels, times, strict=True) if own}
    last = max(known)
    known[len(text)] = known[last] + len(text[last:].split()[1:]) / WORDS_A_SECOND
    edges = [*(label.start for label in labels), len(text)]
    starts = np.interp(edges, list(known), list(known.values())).round(3).tolist()
    cues, speaker = [], None
    for i, label in enumerate(labels):
        speaker, end = label.speaker or speaker, len(text[label.start : edges[i + 1]].rstrip())
        end_time = times[i][1] if len(times[i]) > 1 else max(starts[i : i + 2])
        cues.append(Cue(label.start, label.start + end, starts[i], end_time, speaker))
    return cues


def _turns(text: str, labels: list[Label], cues: list[Cue]) -> Iterator[Block]:
    """The cues of captions break off anywhere, but those of Otter or Teams open paragraphs."""
    finished = [is_finished(text[cue.start_char : cue.end_char]) for cue in cues]
    n_lines = sum(text.startswith("\n", cue.end_char) for cue in cues)
    n_spaced = sum(text.startswith("\n\n", cue.end_char) for cue in cues)
    is_prose = 2 * sum(finished) > len(cues) and 2 * n_spaced > n_lines
    has_ends = len(labels[0].times) > 1
    starts = [
        i
        for i, label in enumerate(labels)
        if not i or (not has_ends and (label.speaker or (is_prose and finished[i - 1])))
    ]
    for start, end in pairwise([*starts, len(cues)]):
        yield from turns_of(cues[start:end])

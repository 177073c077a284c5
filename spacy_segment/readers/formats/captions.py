"""SRT, WebVTT and SBV captions."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from ..document import Document
from ..files import Source
from ..registry import register_format
from .speech import Caption, join_captions

_FIRST_LINES = {
    "srt": "a cue number and then a line like 00:00:01,000 --> 00:00:02,000",
    "vtt": "WEBVTT",
    "sbv": "a line like 0:00:01.000,0:00:02.000",
}
# Looser than the library's patterns, so as to find the cues that it refuses too.
_TIMES = r" *\d+:\d[\d:.,]*(?: *-+ *>|,\d+:\d).*"
_TIMES_WITH_TEXT = re.compile(rf"^{_TIMES}\n(?=.*\S)", re.MULTILINE)
_OPENING_EMPTY_CUES = re.compile(rf"\A(?:\n*{_TIMES}\n(?=\n+{_TIMES}))+")
_GAP_IN_CUE = re.compile(rf"(?<=.\n)\n+(?=.)(?!(?:.+\n)?{_TIMES}|NOTE\b|STYLE\b|REGION\b)")
_NEXT_FILE = re.compile(r"\ufeff|^(?=WEBVTT\b)|^(?=1\n.*-->)", re.MULTILINE)
# Only the tags that captions have, so that "a<b and c>d" stays.
_TAG = re.compile(
    r"</?(?:[biusc]|em|strong|ruby|font|span|lang|v)(?:\.[\w.-]*)?>|<[\d:.]{9,}>"
    r"|<(?:lang [\w-]+|\w+ +[\w-]+=[\"'#\w][^<>]*)>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_READING = re.compile(r"<r[tp]\b[^<>]*>[^<]*(?:</r[tp]>)?")
_VOICE = re.compile(r"<v(?:\.[\w.-]*)?[ \t]([^<>]*)>")
_BREAK = re.compile(r"\[br\]|\\N|<br */?>|\n")
_ENTITY = re.compile(r"&#?\w+;")
# A file rolls if at least this share of its captions begin with the end of the one before.
ROLLING_SHARE = 1 / 3
BORDER_CUES = 3


def read_captions(source: Source, kind: str) -> Iterator[Document]:
    captions: list[Caption] = []
    for first_line, content in _joined_files(source.read_text(), kind):
        part = sorted(_captions(_parse(content, kind, first_line)), key=lambda c: c.start)
        # The pieces of a stream repeat the cue on their border; separate recordings start anew.
        while part and part[0] in captions[-BORDER_CUES:]:
            del part[0]
        shift = captions[-1].end if captions and part and part[0].start < captions[-1].start else 0
        captions += [c._replace(start=c.start + shift, end=c.end + shift) for c in part]
    yield join_captions(_unrolled(captions))


for _kind in _FIRST_LINES:
    register_format(_kind, [f".{_kind}"])(partial(read_captions, kind=_kind))


def _joined_files(content: str, kind: str) -> Iterator[tuple[int, str]]:
    """Each of the files that were joined into this one, after the number of lines above it."""
    opening = re.compile("WEBVTT" if kind == "vtt" else r"1\n.*-->")
    marks = [
        mark.end() for mark in _NEXT_FILE.finditer(content) if opening.match(content, mark.end())
    ]
    above = 0
    for start, end in pairwise([0, *marks, len(content)]):
        if (part := content[start:end].replace("\ufeff", "")).strip():
            yield above, part
        above += part.count("\n")


def _parse(content: str, kind: str, lines_above: int) -> list[Any]:
    import webvtt

    def parse(end: int | None = None) -> list[webvtt.Caption]:
        captions = webvtt.from_buffer([content[:end].lstrip()], format=kind).captions
        return [caption for caption in captions if caption.raw_text.strip()]

    def is_lost(i: int) -> bool:
        with suppress(*malformed):
            return len(parse(timings[i + 1].start() if i + 1 < len(timings) else None)) <= i
        return True

    malformed = webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError
    content = _tidy(content, kind)
    timings = list(_TIMES_WITH_TEXT.finditer(content))
    try:
        parsed = parse()
    except malformed:
        raise ValueError(
            f"this is not {kind.upper()}, which begins with {_FIRST_LINES[kind]}. "
            "Name its format with --input-format."
        ) from None
    # The library passes over a cue that it cannot read, and its words would be lost unnoticed.
    if len(parsed) < len(timings):
        lost = timings[bisect_left(range(len(timings) - 1), True, key=is_lost)]
        line = lines_above + content.count("\n", 0, lost.end())
        raise ValueError(
            f"the cue on line {line} ({lost[0].strip()!r}) is not valid {kind.upper()}. "
            "Give it the form of the others."
        )
    return parsed


def _tidy(content: str, kind: str) -> str:
    """Mend what the library would refuse or drop. Every line keeps its number."""
    content = "\n".join(line.rstrip() for line in content.split("\n"))
    if kind == "sbv":
        content = _OPENING_EMPTY_CUES.sub(lambda cues: "\n" * cues[0].count("\n"), content)
    # Only in SRT does it read on past a blank line in a cue. An empty tag fills the line unseen.
    if kind != "srt":
        content = _GAP_IN_CUE.sub(lambda gap: "<c>\n" * len(gap[0]), content)
    return content


def _captions(cues: list[Any]) -> list[Caption]:
    """A caption for each voice of each cue. Cues that only move a highlight along are one."""
    captions: list[Caption] = []
    last_voices: list[tuple] = []
    last_raw, highlight = "", -1
    for cue in cues:
        start, end = (time.in_milliseconds() / 1000 for time in (cue.start_time, cue.end_time))
        pieces: list[Any] = [None, *_VOICE.split(cue.raw_text)]
        voices = [
            (lines, voice and " ".join(html.unescape(voice).split()))
            for voice, text in zip(pieces[::2], pieces[1::2], strict=True)
            if (lines := _clean_lines(text))
        ]
        tag = _TAG.search(cue.raw_text)
        goes_back = tag is not None and tag.start() < highlight
        if voices and voices == last_voices and cue.raw_text != last_raw and not goes_back:
            captions[-1] = captions[-1]._replace(end=end)
        else:
            captions += [Caption(start, end, lines, voice) for lines, voice in voices]
            highlight = -1
        last_raw, last_voices, highlight = cue.raw_text, voices, tag.start() if tag else highlight
    return captions


def _clean_lines(text: str) -> list[str]:
    lines = _BREAK.split(_TAG.sub("", _READING.sub("", text)))
    lines = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), line) for line in lines]
    return [" ".join(words) for line in lines if (words := line.split())]


def _unrolled(captions: list[Caption]) -> list[Caption]:
    """Drop what each caption repeats of the one before, unless the speaker is repeating it."""
    new = [_new_lines(before.lines, caption.lines) for before, caption in pairwise(captions)]
    rests = [lines for lines, old in zip(new, captions[1:], strict=True) if lines != old.lines]
    if len(rests) < ROLLING_SHARE * len(new) or not any(rests):
        return captions
    unrolled = captions[:1]
    for lines, caption in zip(new, captions[1:], strict=True):
        if lines:
            unrolled.append(caption._replace(lines=lines))
        else:
            unrolled[-1] = unrolled[-1]._replace(end=caption.end)
    return unrolled


def _new_lines(before: list[str], lines: list[str]) -> list[str]:
    for first in range(len(before)):
        repeated = " ".join(before[first:]) + " "
        if (" ".join(lines) + " ").startswith(repeated):
            return "\n".join(lines)[len(repeated) :].splitlines()
    return lines

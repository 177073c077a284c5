"""SRT, WebVTT and SBV captions. All that follows a timing is its text, so no word is lost."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from ...timing import parse_time
from ..document import Document, LeftOut
from ..files import Source
from ..registry import register_format
from .speech import Caption, join_captions

_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,6})?)"
_ARROW = rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}(?:[ \t].*)?(?=\n)"
# Each with the line above it that names or numbers the cue.
_TIMINGS = {
    "srt": re.compile(rf"\n(?:[ \t]*\d+[ \t]*\n|\n\d+\n+)?{_ARROW}"),
    "vtt": re.compile(rf"\n(?:(?<=\n\n)(?!.*-->)[^<\n]+\n|\d+\n)?{_ARROW}"),
    "sbv": re.compile(r"\n(\d+:\d\d:\d\d\.\d+),(\d+:\d\d:\d\d\.\d+)(?=\n)"),
}
_EXAMPLES = {"srt": "00:00:01,000 --> 00:00:02,000", "vtt": "00:01.000 --> 00:02.000"}
_EXAMPLES["sbv"] = "0:00:01.000,0:00:02.000"
_BROKEN_TIMING = re.compile(
    r"^ *\d+:\d[\d:.,]*(?: *-->|(?<=,\d{3}) *-+ *>|(?<=\.\d{3}),\d+:).*", re.M
)
_UNSEEN = re.compile(r"(?:(?<=\n\n)(?:NOTE|STYLE|REGION)|(?<=\n)WEBVTT)(?=\s).*(?:\n(?!.*-->).+)*")
_NEXT_FILE = re.compile(r"\nWEBVTT\b|\n1\n(?=.*-->)")
# Only the tags that captions have, so that "a<b and c>d" and "{\bf text}" stay.
_TAG = re.compile(
    r"</?(?:[biusc]|em|strong|ruby|font|span|lang|v)(?:\.[\w.-]*)?>|<[\d:.]{9,}>"
    r"|<(?:lang [\w-]+|\w+ +[\w-]+=[\"'#\w][^<>]*)>"
    r"|\{(?:\\\d?[a-z]{1,5}(?:[\d.]+|\([^(){}]*\)|&H\w+&))+\}",
    re.IGNORECASE,
)
_READING = re.compile(r"<r(?:t\b[^<>]*>([^<]*)|p>[^<]*)(?:</r[tp]>)?")
_VOICE = re.compile(r"<v(?:\.[\w.-]*)?[ \t]([^<>]*)>")
# Converters leave SubStation's \N between lines, but a path has it too.
_BREAK = re.compile(r"\[br\]|<br */?>|\n|(?<=[.,?! ])\\N(?![a-z])")
_ENTITY = re.compile(r"&#?\w+;")
# A file rolls if at least this share of its captions add words to the end of the one before.
ROLLING_SHARE = 1 / 4
BORDER_CUES = 3


def read_captions(source: Source, kind: str) -> Iterator[Document]:
    # Files that were joined carry a byte order mark where each began.
    lines = source.read_text().replace("\ufeff", "").split("\n")
    content = "\n".join(["", *map(str.rstrip, lines), ""])
    captions: list[Caption] = []
    dropped = Counter((reading, "ruby reading") for reading in _READING.findall(content) if reading)
    for above, cues in _recordings(content, kind):
        dropped[above, "before the first cue"] += 1
        part = sorted(_captions(cues), key=lambda caption: caption.start)
        # The pieces of a stream repeat the cue on their border; separate recordings start anew.
        while part and part[0] in captions[-BORDER_CUES:]:
            del part[0]
        shift = captions[-1].end if captions and part and part[0].start < captions[-1].start else 0
        captions += [c._replace(start=c.start + shift, end=c.end + shift) for c in part]
    document = join_captions(_unrolled(captions))
    left_out = [LeftOut(text, reason, n) for (text, reason), n in dropped.items() if text]
    yield document._replace(left_out=[*left_out, *document.left_out])


for _kind in _TIMINGS:
    register_format(_kind, [f".{_kind}"])(partial(read_captions, kind=_kind))


def _recordings(content: str, kind: str) -> Iterator[tuple[str, list[tuple[float, float, str]]]]:
    """For each file that was joined into this one, any text above its cues, and those cues."""
    starts = [0, *(opening.start() for opening in _NEXT_FILE.finditer(content)), len(content)]
    for start, end in pairwise(starts):
        part = content[start:end] + "\n"
        above, *pieces = _TIMINGS[kind].split(_UNSEEN.sub("", part) if kind == "vtt" else part)
        if broken := _BROKEN_TIMING.search("\n".join([above, *pieces[2::3]])):
            line = content.count("\n", 0, content.find(broken[0] + "\n", start))
            raise ValueError(
                f"the cue on line {line} ({broken[0].strip()!r:.80}) is not valid {kind.upper()}. "
                f"Write its times like {_EXAMPLES[kind]}."
            )
        if above.strip() and not _TIMINGS[kind].search(content):
            raise ValueError(
                f"this is not {kind.upper()}, which has lines like {_EXAMPLES[kind]}. "
                "Name its format with --input-format."
            )
        times = (map(parse_time, pieces[i::3]) for i in (0, 1))
        yield " ".join(above.split()), list(zip(*times, pieces[2::3], strict=True))


def _captions(cues: list[tuple[float, float, str]]) -> list[Caption]:
    """A caption for each voice of each cue. Cues that only move a highlight along are one."""
    captions: list[Caption] = []
    last_voices: list[tuple] = []
    last_raw, highlight = "", -1
    for start, end, body in cues:
        pieces = ["", *_VOICE.split(raw := body.strip())]
        voices = [
            (lines, " ".join(html.unescape(voice).split()) or None)
            for voice, text in zip(pieces[::2], pieces[1::2], strict=True)
            if (lines := _clean_lines(text))
        ]
        tag = _TAG.search(raw)
        goes_back = tag is not None and tag.start() < highlight
        if voices and voices == last_voices and raw != last_raw and not goes_back:
            captions[-1] = captions[-1]._replace(end=end)
        else:
            captions += [Caption(start, end, lines, voice) for lines, voice in voices]
            highlight = -1
        last_raw, last_voices, highlight = raw, voices, tag.start() if tag else highlight
    return captions


def _clean_lines(text: str) -> list[str]:
    lines = _BREAK.split(_TAG.sub("", _READING.sub("", text)))
    lines = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), line) for line in lines]
    return [" ".join(words) for line in lines if (words := line.split())]


def _unrolled(captions: list[Caption]) -> list[Caption]:
    """Drop what each caption repeats of the one before, unless the speaker is repeating it."""
    new = [_new_lines(before.lines, caption.lines) for before, caption in pairwise(captions)]
    n_rolled = sum(lines not in ([], c.lines) for lines, c in zip(new, captions[1:], strict=True))
    if n_rolled <= max(ROLLING_SHARE * len(new), 1):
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

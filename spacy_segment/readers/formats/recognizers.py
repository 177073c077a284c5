"""The JSON of speech recognizers: Whisper and its kin, AssemblyAI, Deepgram and Amazon."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from ...structure.patterns import is_finished
from ...structure.speech import OPENING_SECONDS
from ..document import Document
from ..files import without_surrogates
from .speech import Caption, join_captions

# Larger numbers are dates, counted from 1970.
LATEST_TIME = 1e9
# Words are gathered into a cue until their sentence ends, or for this long.
CUE_SECONDS = 6
# In characters a second. Speech has about 15, so whole numbers that give less are milliseconds.
SLOWEST_PACE, FASTEST_PACE = 0.05, 50

# Spaces, or the place between two letters of Chinese or Japanese.
_BETWEEN_WORDS = re.compile(r"(?<=\S)\s+|(?<=[\u3001-\u9fff，！？])(?=[\u3041-\u9fff])")
_LISTS = "segments transcription chunks snippets utterances sentences paragraphs words"
_SPEECH_KEYS = {"speaker", "confidence", "words", "tokens", "offsets", "timestamp", "startTime"}


def find_recognized(value: Any) -> list[Document]:
    """The transcripts in a JSON value; none if it is something else, such as records."""
    whole = value.get("text") if isinstance(value, dict) else None
    try:
        tracks = [track for track in _tracks(value) if track]
    except (LookupError, TypeError, AttributeError):
        return []
    found = [_captions(items, whole) for items in tracks]
    if not all(found):
        return []
    if isinstance(value, dict) and len(found) > 1:  # the channels of one recording
        found = [sorted((c for track in found for c in track), key=lambda c: c.start)]
    return list(map(join_captions, found))


def _tracks(value: Any) -> Iterator[list[Any]]:
    """The timed items of each video or audio channel."""
    match value:
        case {"results": {"channels": [*channels]}}:  # Deepgram
            for n, channel in enumerate(channels):
                own = {"speaker": f"Channel {n}"} if len(channels) > 1 else {}
                words = channel["alternatives"][0]["words"]
                yield [w | own | {"text": w.get("punctuated_word", w["word"])} for w in words]
        case {"results": {"channel_labels": {"channels": [_, _, *_] as channels}} as results}:
            yield from (_amazon_words(c["items"], results, c["channel_label"]) for c in channels)
        case {"results": {"transcripts": _, "items": [*items]} as results}:
            yield _amazon_words(items, results, None)
        case {"text": str(text), "words": [{"word": _}, *_] as words} if not value.get("segments"):
            if not all(_has_offsets(word, text) for word in words):  # OpenAI
                yield list(_timed_words(text, words))
        case dict():
            yield next(
                (value[key] for key in _LISTS.split() if isinstance(value.get(key), list)), []
            )
        case list():
            # The command of youtube-transcript-api gives a list for each video.
            yield from value if all(isinstance(item, list) for item in value) else [value]


def _has_offsets(word: Any, text: str) -> bool:
    """Whether its numbers are its place in the text, and no times."""
    start, end = word["start"], word["end"]
    return isinstance(start, int) and isinstance(end, int) and text[start:end] == word["word"]


def _timed_words(text: str, words: list[Any]) -> Iterator[Any]:
    """The text's own words, matched by counting letters: "well-known," is timed as two, bare."""
    pieces = _BETWEEN_WORDS.split(text)
    edges = list(accumulate(sum(map(str.isalnum, word["word"])) for word in words[:-1]))
    places = accumulate((sum(map(str.isalnum, piece)) for piece in pieces), initial=0)
    for piece, (start, end) in zip(pieces, pairwise(places), strict=True):
        first, last = words[bisect_right(edges, start)], words[bisect_left(edges, end)]
        yield first | {"end": last["end"], "text": piece}


def _amazon_words(items: list[Any], results: Any, channel: str | None) -> list[Any]:
    """Punctuation has no times, and older results name the speakers only in a list apart."""
    turns = (results.get("speaker_labels") or {}).get("segments", ())
    speakers = {item["start_time"]: t["speaker_label"] for t in turns for item in t["items"]}
    words: list[Any] = []
    for item in items:
        text, start = item["alternatives"][0]["content"], item.get("start_time")
        if start is not None:
            speaker = item.get("speaker_label") or speakers.get(start, channel)
            words.append(
                {"start": start, "end": item["end_time"], "text": text, "speaker": speaker}
            )
        elif words:
            words[-1]["text"] += text
    return words


def _captions(items: list[Any], whole: Any) -> list[Caption]:
    """In seconds; none if the items are not timed speech, or are only some of the `whole` text."""
    if (first := next(filter(_caption, items[:3]), None)) is None:
        return []
    parsed = list(map(_caption, items))
    timed = list(filter(None, parsed))
    texts = [" ".join(caption.lines) for caption in timed]
    is_part = isinstance(whole, str) and len(" ".join(texts)) < 0.9 * len(whole.strip())
    if (is_part and all(parsed)) or not (unit := _seconds_per_unit(timed, texts, first)):
        return []
    captions: list[Caption] = []
    for number, (item, caption) in enumerate(zip(items, parsed, strict=True), start=1):
        if caption is None:
            raise ValueError(
                f"cue {number} ({item!r:.60}) lacks its text or its times. "
                "Give it the form of the others."
            )
        # A turn can last minutes, so its words' own times are better.
        listed = item["words"] if isinstance(item.get("words"), list) else ()
        words = [w._replace(voice=caption.voice) for w in map(_caption, listed) if w]
        is_whole = words and [x for w in words for x in w.lines] == texts[number - 1].split()
        captions += words if is_whole else [caption]
    if "timestamp" in first:
        captions = list(_continued(captions))
    if unit != 1:
        captions = [Caption(c.start / 1000, c.end / 1000, *c[2:]) for c in captions]
    are_words = sum(" " in "".join(c.lines).strip() for c in captions) <= len(captions) / 10
    return _gathered(captions) if are_words else captions


def _continued(captions: list[Caption]) -> Iterator[Caption]:
    """Transformers can count each window of a long recording from 0."""
    shift = 0.0
    for before, caption in pairwise([captions[0], *captions]):
        shift += before.end * (caption.start == 0 < before.start)
        yield caption._replace(start=caption.start + shift, end=caption.end + shift)


def _seconds_per_unit(captions: list[Caption], texts: list[str], first: Any) -> float:
    """0 if whole numbers are not times but years, pages or offsets into a text."""
    if any(caption.start % 1 or caption.end % 1 for caption in captions):
        return 1
    lengths = [caption.end - caption.start for caption in captions]
    counts = [len(text) for text in texts], [len(text.split()) for text in texts]
    pace = sum(counts[0]) / max(sum(lengths), 1)
    if pace > FASTEST_PACE or (lengths in counts and len(set(lengths)) > 1):
        return 0
    is_assemblyai = "confidence" in first and "word" not in first and type(first.get("end")) is int
    unit = 0.001 if is_assemblyai or pace < SLOWEST_PACE else 1
    return unit if _SPEECH_KEYS & first.keys() or unit * captions[0].start < OPENING_SECONDS else 0


def _gathered(words: list[Caption]) -> list[Caption]:
    cues = words[:1]
    for word in words[1:]:
        cue = cues[-1]
        is_full = is_finished("".join(cue.lines[-1:])) or word.end - cue.start > CUE_SECONDS
        if is_full or word.voice != cue.voice:
            cues.append(word)
        else:
            cues[-1] = cue._replace(end=word.end, lines=cue.lines + word.lines)
    return cues


def _caption(item: Any) -> Caption | None:
    try:
        match item:
            case (
                {"start": start, "end": end}
                | {"startTime": start, "endTime": end}
                | {"timestamp": [start, end]}
            ):
                # Transformers leaves the last chunk open.
                start, end = float(start), float(start if end is None else end)
            case {"start": start, "duration": length}:
                start, end = float(start), float(start) + float(length)
            case {"offsets": {"from": start, "to": end}}:
                start, end = float(start) / 1000, float(end) / 1000
            case _:
                return None
    except (TypeError, ValueError, OverflowError):
        return None
    text, speaker = item.get("text", item.get("body", item.get("transcript"))), item.get("speaker")
    if not isinstance(text, str) or not (0 <= start < LATEST_TIME and 0 <= end < LATEST_TIME):
        return None
    text = without_surrogates(html.unescape(text) if "duration" in item else text)
    name = f"Speaker {speaker}" if isinstance(speaker, int) else speaker
    voice = without_surrogates(" ".join(str(name).split())) if name else None
    return Caption(start, end, text.splitlines(), voice)

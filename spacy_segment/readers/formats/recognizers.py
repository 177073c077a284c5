"""The JSON of Whisper, WhisperX, whisper.cpp, Transformers and youtube-transcript-api."""

import html
from typing import Any

from ..document import Document
from ..files import without_surrogates
from .speech import Caption, join_captions

LONGEST_SECONDS = 1e7

_LISTS = ("segments", "transcription", "chunks", "snippets")


def find_recognized(value: Any) -> list[Document]:
    """The transcripts in a JSON value; none if it is something else."""
    if isinstance(value, dict):
        lists = [value[key] for key in _LISTS if isinstance(value.get(key), list)][:1]
    elif isinstance(value, list) and value:
        # The command of youtube-transcript-api gives a list for each video.
        lists = value if all(isinstance(item, list) for item in value) else [value]
    else:
        return []
    if not all(any(map(_caption, items[:3])) for items in lists):
        return []
    return [_transcript(items) for items in lists]


def _transcript(items: list[Any]) -> Document:
    captions = []
    for number, item in enumerate(items, start=1):
        if (caption := _caption(item)) is None:
            raise ValueError(
                f"cue {number} ({item!r:.60}) lacks its text or its times in seconds. "
                "Give it the form of the others."
            )
        captions.append(caption)
    return join_captions(captions)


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
    text, speaker = item.get("text", item.get("body")), item.get("speaker")
    if not isinstance(text, str) or not all(0 <= time < LONGEST_SECONDS for time in (start, end)):
        return None
    text = without_surrogates(html.unescape(text) if "duration" in item else text)
    voice = None if speaker is None else without_surrogates(" ".join(str(speaker).split()))
    return Caption(start, end, text.splitlines(), voice)

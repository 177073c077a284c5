"""The value of --target-length."""

import re

_NUMBER = r"\d+(?:\.\d+)?"
_TOKENS = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)\s*(?:t|tokens?)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d)")
_DURATION = re.compile(
    rf"(?:({_NUMBER})\s*h(?:(?:ou)?rs?)?\s*)?"
    rf"(?:({_NUMBER})\s*m(?:in(?:ute)?s?)?\s*)?"
    rf"(?:({_NUMBER})\s*s(?:ec(?:ond)?s?)?)?"
)


def length_settings(length: str) -> dict[str, float | None]:
    """Both of the segmenter's settings, so that the flag replaces a saved one of either kind."""
    tokens, seconds = 0, 0.0
    value = length.strip().lower()
    if found := _TOKENS.fullmatch(value):
        tokens = int(found[1].replace(",", ""))
    elif found := _CLOCK.fullmatch(value) or _DURATION.fullmatch(value):
        hours, minutes, rest = map(float, found.groups("0"))
        seconds = 3600 * hours + 60 * minutes + rest
    if not tokens and not seconds:
        raise ValueError(
            f"--target-length is {length!r}. Give a time such as 90s, 5m or 1h30m, or a number of "
            'tokens such as 300 or "300 tokens".'
        )
    return {"target_tokens": tokens or None, "target_seconds": seconds or None}

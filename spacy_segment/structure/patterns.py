"""What sentence ends, bullets, captions and contents look like, in text, PDF and transcripts."""

import re

from spacy.pipeline import Sentencizer

# A pattern scans far more slowly if it has characters beyond the first 65,536.
STOPS = "".join(stop for stop in Sentencizer.default_punct_chars if stop < "\uffff") + "…"
# "feed.[2]", "feed.[^bees]", "feed.²", or "feed.2" where the raised type was lost.
_NOTE_MARK = (
    r"\[(?:\d{1,3}|[a-z]|\^[\w-]{1,20})\]|[⁰¹²³⁴-⁹†‡](?:,(?=[¹²³⁴-⁹]))?|<sup>\d+</sup>?"
    r"""|(?<=[^\W\dA-Z]{3}[.?!]|.[^\W\d][.?!]["”’)]|.[^\W\d]["”’)]\.)\d{1,3}(?:[,–]\d{1,3}){0,4}"""
)
# What follows a stop and is still in its sentence.
CLOSERS = rf"""(?:["'”’“«)\]*_」』）】》]|[ \xa0\u202f]?»|{_NOTE_MARK}){{0,8}}"""

BULLET = re.compile(r"[-*+]\s|[•◦▪▫‣●○■□∙・\uf0a7\uf0b7]\s?")
ITEM_NUMBER = re.compile(r"(?:\d{1,3}[.)]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\))\s")
ITEM = re.compile(f"{BULLET.pattern}|{ITEM_NUMBER.pattern}")
SECTION_NUMBER = re.compile(r"(?:\d\d?|[A-Z])(?:\.\d\d?)+\.? +[A-Z]")
CAPTION = re.compile(
    r"(?i:(?P<figure>fig(?:ure?|ura|\.)?|abb(?:ildung|\.)|рис(?:унок|\.)|plate|photo|image)"
    r"|tab(?:le|leau|la|el|ell?[ae]|\.)|таблица|exhibit|listing|algorithm|equation)"
    r" (?:[A-Z]?\.?\d[\d.]*?|[IVX]+)(?:(?P<stop>[.:])(?!\d)|\s|$)"
)
CONTENTS = re.compile(
    r"(?i:(?:(?:table of|short) )?contents|list of (?:figures|tables)|index|[ií]ndice|sumário"
    r"|inhalt(?:sverzeichnis)?|inhoudsopgave|table des matières|sommaire|содержание|目录|目次):?"
)

_FINISHED = re.compile(rf"[{STOPS}:：]{CLOSERS}$")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]")


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does, or with a colon."""
    last = text[-1:]
    return last in (".", "?") or not (last.isalpha() or _FINISHED.search(text[-16:]) is None)


def has_leaders(text: str) -> bool:
    """Whether a row of dots leads to its end, as in an entry of the contents."""
    end = text[-30:]
    return ". . . ." in end or "......" in end


def gap_between(above: str, below: str) -> str:
    """What joins two wrapped lines: a space, except in Chinese and Japanese."""
    return "" if _UNSPACED.match(below) and _UNSPACED.match(above[-1:]) else " "

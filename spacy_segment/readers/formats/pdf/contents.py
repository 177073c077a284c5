"""Tables of contents and indexes, which are navigation. An account has leaders and figures too."""

import re
from itertools import pairwise

from ....structure.patterns import CONTENTS
from .lines import PrintedLine
from .margins import Dropped

FEWEST_ENTRIES = 3

_PAGES = re.compile(r"(?:[.·…] ?){3}\s*(?:[ivxlc]+|(\d{1,4})(?:(?:, |[–-])\d{1,4})*)$")
# Without leaders, such a heading is as likely that of a table: "Consumer Price Index".
_ABOVE_LEADERS = re.compile(rf"[A-Z]\w+ (?:\w+ ){{0,3}}[Ii]ndex:?|{CONTENTS.pattern}")
_LABEL = re.compile(r"^(?:(?:chapter|appendix|part) )?(?:[\da-z]|[ivx]+)[\d.]*:? |[\W\d_]")


def title_key(title: str) -> str:
    """The letters alone, since a bookmark or an entry may lack the heading's number."""
    return _LABEL.sub("", title.strip().casefold())


def without_contents(pages: list[list[PrintedLine]], dropped: Dropped) -> list[list[PrintedLine]]:
    """Entries have page numbers in order, and a heading that says so or titles that recur."""
    kept, titles, was_contents = [], set[str](), False
    for lines in pages:
        entries = {line: entry for line in lines if (entry := _entry(line))}
        numbers = [number for _, number in entries.values() if number]
        heading = _ABOVE_LEADERS if any(_PAGES.search(x.text) for x in entries) else CONTENTS
        heads = [line for line in lines if heading.fullmatch(line.text)] if entries else []
        is_headed = bool(heads) or (was_contents and any(line in entries for line in lines[:4]))
        ascends = sum(a <= b for a, b in pairwise(numbers)) >= 0.8 * (len(numbers) - 1)
        are_pages = sum(number <= len(pages) for number in numbers) >= 0.8 * len(numbers)
        was_contents = is_headed and (are_pages or (ascends and len(entries) >= FEWEST_ENTRIES))
        if not was_contents and ascends and are_pages and len(entries) >= FEWEST_ENTRIES:
            titles = titles or {title_key(x.text) for page in pages for x in page if not _entry(x)}
            n_recurring = sum((title_key(title) or None) in titles for title, _ in entries.values())
            was_contents = 2 * n_recurring > len(entries)
        gone = [line for line in lines if was_contents and (line in entries or line in heads)]
        dropped += [(line.text, "contents") for line in gone]
        kept.append([line for line in lines if line not in gone] if gone else lines)
    return kept


def _entry(line: PrintedLine) -> tuple[str, int] | None:
    """Its title and first page, which is 0 if it is in Roman numerals."""
    if not (line.text[-1].isdecimal() or line.text[-1] in "ivxlc"):
        return None
    if pages := _PAGES.search(line.text, max(len(line.text) - 60, 0)):
        return line.text[: pages.start()], int(pages[1] or 0)
    *title, page = line.cells
    return (" ".join(title), int(page)) if title and page.isdecimal() and len(page) < 5 else None

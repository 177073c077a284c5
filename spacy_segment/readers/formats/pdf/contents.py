"""Tables of contents and indexes, which are navigation."""

import re
from itertools import pairwise

from ...document import CONTENTS_HEADING
from .words import Line

# Lines with a row of dots that make a page one of contents.
FEWEST_ENTRIES = 3
# In font sizes, before the page number of an entry that has no dots.
NUMBER_GAP = 1.8

_ENTRY = re.compile(r"(?:[.·] ?){5}\s*[\divxlc][\divxlc, –-]*$")


def without_contents(page: list[Line]) -> list[Line]:
    kept = [line for line in page if not _ENTRY.search(line.text)]
    if len(page) - len(kept) < FEWEST_ENTRIES:
        return kept
    return [x for x in kept if not _ends_in_number(x) and not CONTENTS_HEADING.fullmatch(x.text)]


def _ends_in_number(line: Line) -> bool:
    gaps = [after.left - before.right for before, after in pairwise(line.words[-2:])]
    return line.words[-1].text.isdecimal() and all(gap > NUMBER_GAP * line.size for gap in gaps)

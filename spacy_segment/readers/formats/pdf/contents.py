"""Tables of contents and indexes, which are navigation."""

import re
from itertools import pairwise

from ...document import CONTENTS_HEADING
from .words import Line

# That make a page one of contents. Entries without dots count only beside its heading.
FEWEST_ENTRIES = 3
# In font sizes, before the page number of an entry that has no dots.
NUMBER_GAP = 1.8

_ENTRY = re.compile(r"(?:[.·] ?){5}\s*[\divxlc][\divxlc, –-]*$")


def without_contents(page: list[Line]) -> list[Line]:
    kept = [line for line in page if not _ENTRY.search(line.text)]
    n_entries = len(page) - len(kept)
    if any(CONTENTS_HEADING.fullmatch(line.text) for line in page):
        n_entries += sum(len(line.words) > 1 and _ends_in_number(line) for line in kept)
    if n_entries < FEWEST_ENTRIES:
        return kept
    return [x for x in kept if not _ends_in_number(x) and not CONTENTS_HEADING.fullmatch(x.text)]


def _ends_in_number(line: Line) -> bool:
    gaps = [after.left - before.right for before, after in pairwise(line.words[-2:])]
    return line.words[-1].text.isdecimal() and all(gap > NUMBER_GAP * line.size for gap in gaps)

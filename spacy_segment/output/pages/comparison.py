"""The page that shows two versions side by side."""

from bisect import bisect_right
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc

from ..changes import Comparison, label_of, title_of, totals, with_moves_joined
from ..segments import characters
from .names import shorten_ids
from .render import fill_page
from .text import describe_text


def to_page(comparison: Comparison) -> str:
    pairs = [
        {
            "status": pair.status,
            "moved": pair.moved,
            "label": label_of(pair),
            "title": title_of(pair),
            "sides": [span and characters(span) for span in (pair.old, pair.new)],
            "edits": [[edit[:2] for edit in pair.edits], [edit[2:] for edit in pair.edits]],
        }
        for pair in with_moves_joined(comparison.pairs)
    ]
    edits = [edit for pair in comparison.pairs for edit in pair.edits]
    versions = [
        _describe(comparison.old, sorted(edit[:2] for edit in edits)),
        _describe(comparison.new, sorted(edit[2:] for edit in edits)),
    ]
    return fill_page(
        "comparison.html",
        names=shorten_ids(list(comparison.names))[1],
        totals=totals(comparison.pairs),
        data={"versions": versions, "pairs": pairs},
    )


def _describe(doc: Doc, edits: list[tuple[int, int]]) -> dict[str, Any]:
    """What a page would hide, such as a link's target, is shown where it was edited."""
    edits = [(start, end) for start, end in edits if start < end]

    def hides_an_edit(start: int, end: int, style: str) -> bool:
        i = bisect_right(edits, start, key=itemgetter(1))
        return style == "hidden" and i < len(edits) and edits[i][0] < end

    version = describe_text(doc)
    for block in version["blocks"]:
        runs = block.get("runs", [])
        block["runs"] = [run for run in runs if not hides_an_edit(*run)]
        if "marker" in block and any(r[0] == block["start"] and hides_an_edit(*r) for r in runs):
            block["marker"] = ""
    return version

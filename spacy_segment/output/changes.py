"""The comparison of two versions, as text, Markdown, JSON and CSV."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, get_args

from spacy.tokens import Doc, Span

from ..comparison import Pair, Status
from ..describe.sections import page_at
from ..features.verbatim import without_furniture
from ..structure import get_structure
from ..structure.hyphens import join_divided
from .markup import escape, heading
from .records import dump_line
from .segments import characters
from .spreadsheet import to_csv as rows_to_csv
from .strings import WIDTH, printable, shorten

# Of the text that stayed, this many characters are shown on each side of an edit.
_CONTEXT = 60
_COLUMNS = (
    *("status", "moved", "similarity", "title"),
    *("old_page", "new_page", "old_text", "new_text"),
)
_DIGITS = 4  # so that one word in a long part does not round to no change
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


class _Style(NamedTuple):
    plain: Callable[[str], str]  # escapes a document's text
    removed: str  # with {} for the words
    added: str


class Comparison(NamedTuple):
    old: Doc
    new: Doc
    pairs: list[Pair]

    @property
    def names(self) -> tuple[str, str]:
        return str(self.old.user_data.get("id", "old")), str(self.new.user_data.get("id", "new"))


def totals(pairs: list[Pair]) -> str:
    counts = Counter(pair.status for pair in pairs)
    listed = ", ".join(f"{counts[status]:,} {status}" for status in get_args(Status))
    n_moved = sum(pair.moved for pair in pairs)
    return f"{listed}; {n_moved:,} moved" if n_moved else listed


def title_of(pair: Pair) -> str:
    return pair.new_title or pair.old_title or ""


def label_of(pair: Pair) -> str:
    """What happened to a part, and where it was before if that had another title."""
    if not pair.moved:
        return pair.status
    origin = f' from "{pair.old_title}"' if pair.old_title not in ("", pair.new_title) else ""
    return f"{'' if pair.status == 'same' else 'changed and '}moved{origin}"


def with_moves_joined(pairs: list[Pair]) -> list[Pair]:
    """Paragraphs that moved together are one change to a reader."""
    joined: list[Any] = []
    for pair in pairs:
        last = joined[-1] if joined and pair.moved and pair.status == "same" else None
        if last and last[:2] == pair[:2] and pair.old and pair.old.start == last.old.end:
            sides = zip((last.old, last.new), (pair.old, pair.new), strict=True)
            old, new = (first.doc[first.start : second.end] for first, second in sides if second)
            joined[-1] = last._replace(old=old, new=new)
        else:
            joined.append(pair)
    return joined


def to_text(comparison: Comparison) -> str:
    lines = [totals(comparison.pairs)]
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent=" " * 6, break_on_hyphens=False)
    for title, entries in _changes(comparison, _Style(str, "[-{}-]", "{{+{}+}}")):
        lines += ["", title]
        for label, (first, *others) in entries:
            for paragraph in f"  {label}: {first}", *(f"    {other}" for other in others):
                lines += wrapper.wrap(paragraph)
    return printable(lines)


def to_markdown(comparison: Comparison) -> str:
    blocks = [heading("{} to {}".format(*comparison.names), 1), totals(comparison.pairs)]
    for title, entries in _changes(comparison, _Style(escape, "<del>{}</del>", "<ins>{}</ins>")):
        blocks.append(heading(title or "Untitled", 2))
        for label, paragraphs in entries:
            opening = f"**{escape(label[0].upper() + label[1:])}:** "
            blocks.append(opening + "<br>".join(paragraphs))
    return "\n\n".join(blocks) + "\n"


def to_json(comparison: Comparison) -> str:
    old_text, new_text = comparison.old.text, comparison.new.text

    def side(text: str, span: Span | None, title: str | None) -> dict[str, Any] | None:
        if span is None:
            return None
        start, end = characters(span)
        return {"start_char": start, "end_char": end, "text": text[start:end], "title": title}

    pairs = [
        {
            "status": pair.status,
            "moved": pair.moved,
            "similarity": round(pair.similarity, _DIGITS),
            "old": side(old_text, pair.old, pair.old_title),
            "new": side(new_text, pair.new, pair.new_title),
        }
        for pair in comparison.pairs
    ]
    old, new = comparison.names
    return dump_line({"old": old, "new": new, "pairs": pairs})


def to_csv(comparison: Comparison) -> str:
    old, new = _texts(comparison)

    def row(pair: Pair) -> list[Any]:
        pages = [span and page_at(span) for span in (pair.old, pair.new)]
        texts = [" ".join(_paragraphs(old, pair.old)), " ".join(_paragraphs(new, pair.new))]
        similarity = round(pair.similarity, _DIGITS)
        return [pair.status, pair.moved, similarity, title_of(pair), *pages, *texts]

    return rows_to_csv([_COLUMNS, *map(row, comparison.pairs)])


def _texts(comparison: Comparison) -> list[str]:
    return [without_furniture(get_structure(doc)) for doc in comparison[:2]]


def _paragraphs(text: str, span: Span | None) -> list[str]:
    own = "" if span is None else text[span.start_char : span.end_char]
    return list(filter(None, map(join_divided, _BLANK_LINE.split(own))))


def _changes(comparison: Comparison, style: _Style) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """Each title that has changes, with the label and the paragraphs of each."""
    old, new = _texts(comparison)

    def shown(pair: Pair) -> list[str]:
        if pair.status == "changed":
            return [_marked(pair, old, new, style)]
        paragraphs = _paragraphs(new, pair.new) or _paragraphs(old, pair.old) or [""]
        if len(paragraphs) > 1 and paragraphs[0].strip("#=- ") == title_of(pair):
            del paragraphs[0]  # a heading that would repeat the title
        paragraphs = [shorten(" ".join(paragraphs), 2 * _CONTEXT)] if pair.moved else paragraphs
        return list(map(style.plain, paragraphs))

    changes = [p for p in with_moves_joined(comparison.pairs) if p.moved or p.status != "same"]
    for title, pairs in groupby(changes, title_of):
        yield title, [(label_of(pair), shown(pair)) for pair in pairs]


def _marked(pair: Any, old: str, new: str, style: _Style) -> str:
    """The new text around a pair's edits, with what was removed and added at each."""
    line, position = "", pair.new.start_char
    for old_start, old_end, new_start, new_end in pair.edits:
        line += _excerpt(new[position:new_start], style, bool(line), True)
        if removed := join_divided(old[old_start:old_end]):
            line += " " * (old[old_start - 1].isspace() and not line.endswith(" "))
            line += style.removed.format(style.plain(removed))
        if added := join_divided(new[new_start:new_end]):
            line += style.added.format(style.plain(added))
        elif old[old_end : old_end + 1].isspace() and not new[new_end : new_end + 1].isspace():
            line += " "
        position = new_end
    return (line + _excerpt(new[position : pair.new.end_char], style, True, False)).strip()


def _excerpt(text: str, style: _Style, follows_edit: bool, precedes_edit: bool) -> str:
    """The ends of unchanged text that touch an edit."""
    words = join_divided(text)
    if len(words) > _CONTEXT * (follows_edit + precedes_edit + 0.5):
        head = re.sub(r"\s\S{0,20}$", "", words[:_CONTEXT]) + " " if follows_edit else ""
        tail = " " + re.sub(r"^\S{0,20}\s", "", words[-_CONTEXT:]) if precedes_edit else ""
        words = f"{head}...{tail}"
    before, after = text[:1].isspace(), bool(words) and text[-1].isspace()
    return " " * before + style.plain(words) + " " * after

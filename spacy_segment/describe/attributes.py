"""The attributes of a segment that are worked out when they are read: keywords and titles."""

from spacy.tokens import Doc, Span

from ..annotations import (
    Title,
    find_group,
    get_keyword_spans,
    get_parents,
    get_segments,
    language_of,
    stored_title,
    stored_titles,
    write_title,
    write_titles,
)
from ..migration import keyword_title
from ..structure.hyphens import join_divided
from .phrases import phrase_titles
from .sections import opening_headings


def get_keywords(span: Span) -> list[str]:
    return [join_divided(keyword.text) for keyword in get_keyword_spans(span)]


def get_title(span: Span) -> str | None:
    """The title of a segment. The first call titles its whole level, and stores the titles."""
    if (group := find_group(span)) is None:
        return None
    title = stored_title(span, group)
    if title is None or (title.lang and not title.text):
        _complete_titles(span.doc, group)
        title = stored_title(span, group)
    return None if title is None else title.text


def set_title(span: Span, title: str | None) -> None:
    """Give a segment a title. None brings back its heading or phrase."""
    if not isinstance(title, str | None):
        raise ValueError(f"A title must be a string or None, but is {title!r:.80}.")
    if (group := find_group(span)) is None:
        raise ValueError(
            f"Tokens {span.start} to {span.end} are no segment, so they cannot have a title. Make "
            "them one with spacy_segment.set_segments."
        )
    if stored_title(span, group) is None:
        _complete_titles(span.doc, group)
    text = " ".join((title or "").split())
    write_title(span, group, Title(text, "" if text else language_of(span.doc)))


def get_own_heading(span: Span) -> str | None:
    """The heading that a segment opens with. Of several in a row, each level takes the next."""
    headings = opening_headings(span)
    n_taken = len(get_parents(span)) if len(headings) > 1 else 0
    return headings[min(n_taken, len(headings) - 1)] if headings else None


def _complete_titles(doc: Doc, group: str) -> None:
    """Title the segments of a group that have no title yet."""
    segments = sorted(get_segments(doc, group), key=lambda span: (span.start, span.end))
    bounds, old = [(span.start, span.end) for span in segments], stored_titles(doc, group)
    lang = next((title.lang for title in old.values() if title.lang), language_of(doc))
    known = [get_own_heading(span) for span in segments]
    if not old:  # a Doc of format 1, whose titles were its keywords
        pairs = zip(known, segments, strict=True)
        known = [title or keyword_title(get_keywords(span)) for title, span in pairs]
    taken = [get_title(parent) or "" for span in segments for parent in get_parents(span)]
    titles = {}
    for place, text in zip(bounds, phrase_titles(doc, bounds, known, lang, taken), strict=True):
        # An entry with neither a text nor a language is done: its segment has no words.
        is_titled = place in old and old[place].text
        titles[place] = old[place] if is_titled else Title(text, lang if text else "")
    write_titles(doc, group, titles)

"""How results are stored on a Doc, and read back. Nothing is computed here.

Everything is a span group, because only the bounds, label and `kb_id` of a span survive all of
spaCy's formats. Each level has four groups:

    segments             kb_id: the alignment id, then "@group" unless the group is the default
    segments_exemplars   one for each segment; kb_id: the segment's boundary strength
    segments_keywords    ordered by segment, then by rank
    segments_titles      the segments as they were described; kb_id: the title, once it is known;
                         label: the text's language, or none if the title was given

The next level is "segments_level2", with groups of its own.
"""

import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

DEFAULT_SPANS_KEY = "segments"
_EXEMPLARS, _KEYWORDS, _TITLES, _LEVEL = "_exemplars", "_keywords", "_titles", "_level"
_DETAILS = _EXEMPLARS, _KEYWORDS, _TITLES
_N_TOKENS = "n_tokens"
_ANY_LANGUAGE = "xx"
_START, _BOUNDS = attrgetter("start"), attrgetter("start", "end")
_CHAR_BOUNDS = attrgetter("start_char", "end_char")


@dataclass(frozen=True)
class Level:
    """One level of a result, in token offsets."""

    edges: Sequence[int]
    exemplars: Sequence[Sequence[int]]  # start and end, for each segment
    keywords: Sequence[Sequence[int]]  # start and end, ordered by segment and rank
    strengths: Sequence[float]
    alignment_ids: Sequence[int | None]
    labels: Sequence[str]


def write_levels(doc: Doc, spans_key: str, levels: Sequence[Level]) -> None:
    """Replace whatever an earlier run left under `spans_key`."""
    for group in list(level_keys(doc, spans_key))[len(levels) :]:
        for suffix in ("", *_DETAILS):
            doc.spans.pop(group + suffix, None)
    language = language_of(doc)
    for depth, level in enumerate(levels, start=1):
        group, bounds = level_key(spans_key, depth), list(pairwise(level.edges))
        origin = "" if group == DEFAULT_SPANS_KEY else f"@{group}"
        segments = [
            Span(doc, start, end, label=label, kb_id=f"{'' if topic is None else topic}{origin}")
            for (start, end), topic, label in zip(
                bounds, level.alignment_ids, level.labels, strict=True
            )
        ]
        # Rounded, since the vocabulary keeps every distinct kb_id for ever.
        exemplars = [
            Span(doc, start, end, kb_id=f"{strength:.3f}")
            for (start, end), strength in zip(level.exemplars, level.strengths, strict=True)
        ]
        _write(doc, group, segments)
        _write(doc, group + _EXEMPLARS, exemplars)
        _write(doc, group + _KEYWORDS, [Span(doc, start, end) for start, end in level.keywords])
        _write(doc, group + _TITLES, [Span(doc, start, end, language) for start, end in bounds])


def _write(doc: Doc, group: str, spans: list[Span]) -> None:
    doc.spans[group] = SpanGroup(doc, name=group, attrs={_N_TOKENS: len(doc)}, spans=spans)


def level_key(spans_key: str, depth: int) -> str:
    """The group of the segments at `depth`, where 1 is the top."""
    return spans_key if depth == 1 else f"{spans_key}{_LEVEL}{depth}"


def level_keys(doc: Doc, spans_key: str) -> Iterator[str]:
    """The groups of the levels that the Doc has, from the top."""
    for depth in count(1):
        if (group := level_key(spans_key, depth)) not in doc.spans:
            return
        yield group


def check_spans_key(spans_key: Any) -> str:
    """Return `spans_key` if it cannot be mistaken for one of another segmenter's groups."""
    if not isinstance(spans_key, str) or not spans_key:
        raise ValueError(f"`spans_key` must be a name, but is {spans_key!r}.")
    if spans_key.endswith(_DETAILS) or _split_level(spans_key)[1] > 1:
        raise ValueError(
            f"`spans_key` is {spans_key!r}, but names that end in {', '.join(_DETAILS)} or "
            f"{_LEVEL}N hold the details of other segments. Choose another name."
        )
    return spans_key


def get_segments(doc: Doc, spans_key: str = DEFAULT_SPANS_KEY) -> list[Span]:
    """The segments under `spans_key`; none if the Doc has not been segmented."""
    segments = _group(doc, spans_key)
    if segments and _N_TOKENS in segments.attrs:
        for details in (_group(doc, spans_key + suffix) for suffix in _DETAILS):
            _unmoved(details, 0, len(details))
    return list(segments)


def get_exemplars(doc: Doc) -> list[Span | None]:
    return list(map(get_exemplar, get_segments(doc)))


def get_alignment_ids(doc: Doc) -> list[int | None]:
    return list(map(get_alignment_id, get_segments(doc)))


def get_alignment_id(span: Span) -> int | None:
    segment = _stored(span, _group_of(span))
    topic = "" if segment is None else segment.kb_id_.partition("@")[0]
    return int(topic) if topic.isdecimal() else None


def get_exemplar(span: Span) -> Span | None:
    exemplars = _details(span, _EXEMPLARS)
    # Without the `kb_id`, so that it equals the sentence in `doc.sents`.
    return span.doc[exemplars[0].start : exemplars[0].end] if exemplars else None


def get_keyword_spans(span: Span) -> list[Span]:
    return _details(span, _KEYWORDS)


def get_boundary_strength(span: Span) -> float | None:
    exemplars = _details(span, _EXEMPLARS)
    return float(exemplars[0].kb_id_) if exemplars else None


def get_subsegments(span: Span) -> list[Span]:
    group = _group_of(span)
    spans_key, depth = _split_level(group)
    parts = _starting_in(span, level_key(spans_key, depth + 1))
    is_tiled = parts and (parts[0].start, parts[-1].end) == _BOUNDS(span)
    return parts if is_tiled and _stored(span, group) is not None else []


class Title(NamedTuple):
    """A segment's entry among the titles."""

    text: str  # empty until it is known
    lang: str  # that of the segment's text; empty if the title was given, or there is none


def stored_title(span: Span, group: str) -> Title | None:
    entry = _stored(span, group + _TITLES)
    return None if entry is None else Title(entry.kb_id_, entry.label_)


def stored_titles(doc: Doc, group: str) -> dict[tuple[int, int], Title]:
    """By the token bounds of the segments as they were described."""
    return {_BOUNDS(e): Title(e.kb_id_, e.label_) for e in _group(doc, group + _TITLES)}


def write_title(span: Span, group: str, title: Title) -> None:
    """Replace the entry that a segment has."""
    entries = span.doc.spans[group + _TITLES]
    entries[_index(entries, span)] = Span(span.doc, *_BOUNDS(span), title.lang, kb_id=title.text)


def write_titles(doc: Doc, group: str, titles: dict[tuple[int, int], Title]) -> None:
    """Replace a group's entries with one for each of its segments, in order."""
    # The new entries must not vouch for the details of segments that were replaced by hand.
    if list(stored_titles(doc, group)) != list(titles):
        segments = sorted(_group(doc, group), key=_BOUNDS)
        for suffix in (suffix for suffix in (_EXEMPLARS, _KEYWORDS) if group + suffix in doc.spans):
            _write(doc, group + suffix, [d for s in segments for d in _details(s, suffix, group)])
    entries = [Span(doc, *bounds, title.lang, kb_id=title.text) for bounds, title in titles.items()]
    _write(doc, group + _TITLES, entries)


def get_given_title(span: Span) -> str | None:
    """The title that the user or a titler gave a segment."""
    title = stored_title(span, _group_of(span))
    return None if title is None or title.lang else title.text


def language_of(doc: Doc) -> str:
    return doc.lang_ or _ANY_LANGUAGE


def get_parents(span: Span) -> list[Span]:
    """The segments of the levels above that start where this one does, from the top."""
    spans_key, depth = _split_level(_group_of(span))
    above = (_starting_in(span, level_key(spans_key, level)) for level in range(1, depth))
    return [wholes[0] for wholes in above if wholes and wholes[0].start == span.start]


def _group(doc: Doc, group: str) -> Any:
    spans: Any = doc.spans.get(group, ())
    if spans and spans.attrs.get(_N_TOKENS, len(doc)) != len(doc):
        raise _retokenized(group)
    return spans


def _unmoved(group: Any, first: int, last: int) -> list[Span]:
    """These spans of a group, unless merges and splits that kept the length have moved them."""
    spans = [group[i] for i in range(first, last)]
    # A stored span keeps its characters, while its tokens become others. The user may have edited
    # the segments themselves in that way.
    for span in spans if spans and group.name.endswith(_DETAILS) else ():
        if _CHAR_BOUNDS(span) != _CHAR_BOUNDS(span.doc[span.start : span.end]):
            raise _retokenized(group.name)
    return spans


def _retokenized(group: str) -> ValueError:
    return ValueError(
        f"The Doc was retokenized after doc.spans[{group!r}] was written, which moved the "
        "segments onto the wrong text. Retokenize before segmenting, or segment again."
    )


def _split_level(group: str) -> tuple[str, int]:
    spans_key, _, depth = group.rpartition(_LEVEL)
    is_lower = spans_key and depth.isdecimal() and int(depth) > 1
    return (spans_key, int(depth)) if is_lower else (group, 1)


def _group_of(span: Span) -> str:
    return span.kb_id_.partition("@")[2] or DEFAULT_SPANS_KEY


def find_group(span: Span) -> str | None:
    """The group that has `span`. One that was made by hand does not name its group."""
    if _stored(span, group := _group_of(span)) is not None:
        return group
    # A name with a dot is a layer that this package keeps, such as the structure.
    others = (name for name in span.doc.spans if not name.endswith(_DETAILS) and "." not in name)
    return next(
        (name for name in (group, *others) if span in iter(span.doc.spans.get(name, ()))), None
    )


def _index(spans: Any, span: Span) -> int:
    return bisect_left(spans, _BOUNDS(span), key=_BOUNDS)


def _starting_in(span: Span, group: str) -> list[Span]:
    spans = _group(span.doc, group)
    first = bisect_left(spans, span.start, key=_START)
    return _unmoved(spans, first, bisect_left(spans, span.end, first, key=_START))


def _stored(span: Span, group: str) -> Span | None:
    """The member of a group that has the bounds of `span`."""
    spans = _group(span.doc, group)
    i = _index(spans, span)
    found = _unmoved(spans, i, min(i + 1, len(spans)))
    return found[0] if found and _BOUNDS(found[0]) == _BOUNDS(span) else None


def _details(span: Span, suffix: str, group: str | None = None) -> list[Span]:
    """Nothing, unless `span` is a segment and was described with these very bounds."""
    doc, group = span.doc, group or _group_of(span)
    if _stored(span, group) is None or group + _EXEMPLARS not in doc.spans:
        return []
    if group + _TITLES in doc.spans:
        is_described = _stored(span, group + _TITLES) is not None
    else:  # a Doc of format 1, which has no titles
        segments, exemplars = doc.spans[group], doc.spans[group + _EXEMPLARS]
        is_replaced = _N_TOKENS in exemplars.attrs and _N_TOKENS not in segments.attrs
        is_described = len(segments) == len(exemplars) and not is_replaced
    return _starting_in(span, group + suffix) if is_described else []


def register_getter(
    owner: type[Doc] | type[Span],
    name: str,
    getter: Callable[..., Any],
    setter: Callable[..., None] | None = None,
) -> None:
    """Add the attribute `._.name`, unless another library has taken it."""
    if not owner.has_extension(name):
        owner.set_extension(name, getter=getter, setter=setter)
    elif getattr(owner.get_extension(name)[2], "__module__", None) != getter.__module__:
        warnings.warn(
            f"{owner.__name__}._.{name} belongs to another library, so spacy-segment leaves it "
            f"alone. Call {getter.__module__}.{getter.__name__}() for its value.",
            stacklevel=2,
        )

"""Which paragraphs of a text or a PDF are headings, where nothing marks them as such.

Each short paragraph scores points for its type and its form, and loses points for its wording and
its surroundings. Paragraphs of one style then stand or fall together. Each heading starts a
segment, so an unclear one is left as a paragraph.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from .numbering import DIVISION, NUMBER, in_sequence
from .patterns import CAPTION, CONTENTS, has_leaders, is_finished

LARGER = 1.08  # times the size of the body's type
PROSE = 100  # characters: a paragraph this long is prose, whatever it ends with
# The most characters in a heading that is plain, is large or bold, and is both.
_LONGEST = 120, 150, 400
_MOST_WORDS = 16
_MOST_STACKED = 3  # More lines of one style in a row are a list, an address or a poem.
_AGREEMENT = 0.6  # the share of a style's lines that must have a positive score
_CLEAR = 4  # the score at which a style needs no such support
_POINTS = {
    "short": 1,
    "large": 6,
    "bold": 3,
    "capitals": 1,
    "outdented": 3,
    "division": 5,
    "section number": 6,
    "number": 2,
    "series": 2,
    "customary": 3,
    "sentence": -7,
    "no title": -4,
    "repeated": -4,
    "in a list": -5,
    "stray number": -2,
    "announced": -2,
    "no prose next": -2,
    "no prose near": -4,
}

_has_word = re.compile(r"[^\W\d_].*[^\W\d_]").search
_has_digit = re.compile(r"\d").search
_MARKED = re.compile(r"(\*\*|__)((?:(?!\1).)+)\1")
_CUSTOMARY = re.compile(
    r"(?i:abstract|summary|preface|foreword|prologue|introduction|conclusions?|epilogue|afterword"
    r"|acknowledge?ments?|references|bibliography|glossary|appendix(?: [A-H]\b[.:]?[^.]*)?)"
)
_VARYING = re.compile(
    r"(?<!\d)\d{1,4}(?:[./-](?:\d{1,4}|\*))*(?:st|nd|rd|th)?(?!\d)"
    r"|\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|January|February|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber)\b"
)
# With a 0 for each part that varies.
_SERIAL = re.compile(r"(?:\* )?(?!Page|Copyright)(?:[A-Z]|0,? 0)[\w ,:()\[\]-]{1,45}(?<!,)")
_NO_TITLE = re.compile(
    r"""^(?i: (?:page|copyright)[ ][\d(] | (?:photo|image|source|credit): | by[ ]
            | (?:yes|no|yeah|ok|okay|hi|hello|thanks|thank[ ]you)$ | hi[ ] )  # replies
      | [=|{}<>@\\©\t←→≤≥] | :// | [ ]{4}\S+[ ][ ] | [ ]\*[ ] | \($  # code, columns
      | [a-z]{3}[.!?][ ]+[A-Z] | \b(?:19|20)\d\d$(?<=,[ ]....)  # several sentences; a date
      | [ ](?:a|an|the|and|or|but|of|to|is|are|that|I)$""",
    re.VERBOSE,
)
_STYLE, _RANK = attrgetter("style"), attrgetter("rank")


class Styled(NamedTuple):
    """A paragraph on one line, with what its source shows of its appearance."""

    text: str
    may_be_heading: bool = True  # unlike code, a table or a bulleted item
    is_set_apart: bool = True  # by space above it
    outdent: int | None = None  # its indent, if it stands to the left of the text below
    size: float = 1.0  # over that of the body's type
    is_bold: bool = False
    depth: int = 0  # if a bookmark states it


@dataclass
class _Candidate:
    start: int  # among the paragraphs. A number and its title can be two of them.
    stop: int
    paragraph: Styled
    title: str  # without its number or marks
    form: str  # "division", "number", the marks around it, the pattern of its series, or ""
    level: int  # among those of its type, from 0
    score: int = 0

    @property
    def is_typeset(self) -> bool:
        return self.paragraph.is_bold or self.paragraph.size >= LARGER

    @property
    def rank(self) -> tuple[float, int, bool]:
        """It sorts headings from the outermost."""
        p = self.paragraph
        return -p.size if p.size >= LARGER else -1, self.level + (p.outdent or 0), not p.is_bold

    @property
    def style(self) -> tuple[float, bool, bool, str]:
        return self.rank[0], self.paragraph.is_bold, self.paragraph.outdent is None, self.form


def find_headings(paragraphs: Sequence[Styled], n_marked: int = 0) -> list[tuple[int, int, int]]:
    """The start, stop and depth of each heading. The text marks `n_marked` others itself."""
    candidates = list(_candidates(paragraphs))
    if n_marked > 1:  # A writer who marks headings makes others only by setting a line in bold.
        candidates = [c for c in candidates if c.form in ("**", "__")]
        candidates = candidates if len(candidates) > n_marked else []
    if not candidates:
        return []
    candidates = _without_entries(candidates)
    _find_series(candidates, len(paragraphs))
    _score(candidates, paragraphs)
    stated = [c for c in candidates if c.paragraph.depth]
    headings = _chosen(_eligible(candidates, paragraphs), paragraphs)
    if stated:
        ranks = {c.rank for c in stated if c.is_typeset}
        headings = stated + [
            c
            for c in headings
            if not c.paragraph.depth
            and (c.rank in ranks or c.paragraph.size >= LARGER or (c.form == "number" and c.level))
        ]
    return _with_depths(sorted(headings, key=lambda c: c.start))


def _candidates(paragraphs: Sequence[Styled]) -> Iterator[_Candidate]:
    stop, words = 0, dict[str, int]()
    for start, p in enumerate(paragraphs):
        longest = _LONGEST[2 if p.depth else p.is_bold + (p.size >= LARGER)]
        if len(p.text) > longest or start < stop or not (p.may_be_heading or p.depth):
            continue
        stop = start + 1
        while stop + 1 < len(paragraphs) and _continues(p, below := paragraphs[stop]):
            text, depth = f"{p.text} {below.text}", p.depth or below.depth
            p, stop = below._replace(text=text, outdent=p.outdent, depth=depth), stop + 1
        is_plain = longest == _LONGEST[0]
        if is_plain and (stop == len(paragraphs) or len(p.text.split()) > _MOST_WORDS):
            continue
        if marked := _MARKED.fullmatch(p.text):
            yield _Candidate(start, stop, p, marked[2], marked[1], 0)
        elif division := DIVISION.match(p.text):
            # The word that comes first is the outermost, and an appendix is like a chapter.
            # Their levels are below 0, and so above those of numbers.
            word = (division["word"] or division["character"] or "chapter").lower()
            level = words.setdefault("chapter" if word == "appendix" else word, len(words) - 20)
            yield _Candidate(start, stop, p, p.text[division.end() :], "division", level)
        elif number := NUMBER.match(p.text):
            level = number[1].count(".")
            yield _Candidate(start, stop, p, p.text[number.end() :], "number", level)
        elif (
            not (is_plain and p.text[-1] in ".!")
            and _has_word(p.text)
            and not CAPTION.match(p.text)
        ):
            yield _Candidate(start, stop, p, p.text, "", 0)


def _continues(above: Styled, below: Styled) -> bool:
    """Whether one is the title under a number, or the number under the word Chapter."""
    number, text = above.text, below.text
    if len(number) > 24 or len(text) > _LONGEST[0] or below.size < above.size:
        return False
    if number.isalpha() and DIVISION.fullmatch(f"{number} {text}"):
        return True
    return (
        bool(DIVISION.fullmatch(number) or NUMBER.fullmatch(number))
        and (below.size >= LARGER or _is_title(text, is_name="." in number[:-1]))
        and below.may_be_heading
        and not (_is_sentence(text) or DIVISION.match(text) or NUMBER.match(text))
        and not CONTENTS.fullmatch(text)
    )


def _without_entries(candidates: list[_Candidate]) -> list[_Candidate]:
    """Without a table of contents: numbered lines in a row, up to one that repeats an entry."""
    kept: list[_Candidate] = []
    for run in _runs(candidates, lambda c: bool(c.form) and not c.is_typeset):
        marks = [c.paragraph.text.removesuffix(c.title).lower().strip(" .:") for c in run]
        kept += run[marks.index(marks[0], 1) :] if marks[0] and marks[0] in marks[1:] else run
    return [c for c in kept if not has_leaders(c.paragraph.text)]


def _runs(candidates: list[_Candidate], key: Callable[[_Candidate], Any]) -> list[list[_Candidate]]:
    """Those that directly follow each other and have one key."""
    runs: list[list[_Candidate]] = []
    for c in candidates:
        if not runs or runs[-1][-1].stop != c.start or key(runs[-1][-1]) != key(c):
            runs.append([])
        runs[-1].append(c)
    return runs


def _find_series(candidates: list[_Candidate], n_paragraphs: int) -> None:
    """Lines that differ only in a number or date, and run through the text: days, or releases."""
    by_form = defaultdict(list)
    for c in candidates:
        if not c.form and c.paragraph.is_set_apart and not c.is_typeset and _has_digit(c.title):
            by_form[_VARYING.sub("0", c.title)].append(c)
    for form, series in by_form.items():
        is_varied = len({c.title for c in series}) >= max(3, 0.9 * len(series))
        is_spread = 4 * series[0].start < n_paragraphs < 2 * series[-1].start
        if is_varied and is_spread and _SERIAL.fullmatch(form):
            for c in series:
                c.form = form


def _score(candidates: list[_Candidate], paragraphs: Sequence[Styled]) -> None:
    counts = Counter(c.paragraph.text for c in candidates)
    titles = {c.start: c for c in candidates if _is_title(c.title) and not _is_sentence(c.title)}
    stacks = _runs([c for c in candidates if c.form or c.start in titles], _STYLE)
    listed = {
        c.start
        for run in stacks
        if len(run) > _MOST_STACKED - (run[0].form != "" and run[0].level >= run[-1].level)
        for c in run
    }
    numbered = {
        c.start: c.paragraph.text
        for c in candidates
        if c.form == "number" and c.start not in listed and _is_title(c.title or "Ok", c.level > 0)
    }
    sequence = in_sequence(numbered, len(paragraphs))
    has_levels = any(c.level for c in candidates if c.start in sequence)
    is_spread = max(sequence, default=0) - min(sequence, default=0) >= 3 * len(sequence)
    divisions = [c.level for c in candidates if c.form == "division"]
    # What follows a colon is what the colon announced, and so are the other items of its list.
    announced = {
        c.start
        for run in stacks
        if run[0].start and paragraphs[run[0].start - 1].text.endswith((":", "：", ",", ";"))
        for c in run
    }
    for c in candidates:
        p, is_series = c.paragraph, "0" in c.form
        below = c.stop
        while below in titles and below < c.stop + _MOST_STACKED - 1:
            below = titles[below].stop
        has_prose = below < len(paragraphs) and _is_prose(paragraphs[below].text)
        near = [other.text for other in paragraphs[c.stop : c.stop + 7]]
        is_near = any(len(text) >= PROSE / 2 and not has_leaders(text) for text in near)
        is_exempt = is_series or (c.form in ("division", "number") and not c.title)
        is_named = _is_named(c) or (is_spread and c.start in sequence)
        may_end = ":" if p.outdent is not None else "." if is_named else ""
        is_customary = bool((sequence or divisions) and _CUSTOMARY.fullmatch(p.text))
        signs = {
            "short": True,
            "large": p.size >= LARGER,
            "bold": p.is_bold or c.form in ("**", "__"),
            "capitals": c.title.isupper() and len(c.title) > 5,
            "outdented": p.outdent is not None,
            "division": c.form == "division",
            "section number" if has_levels else "number": c.start in sequence,
            "series": is_series,
            "customary": is_customary,
            "sentence": not is_exempt and _is_sentence(c.title.rstrip(may_end)),
            "no title": not (is_exempt or c.start in titles or _is_title(c.title, c.level > 0)),
            "repeated": counts[p.text] > max(2, len(titles) / 10) and not c.is_typeset,
            "in a list": c.start in listed or any(map(has_leaders, near[:1])),
            "stray number": c.start not in sequence and p.text[0].isdecimal() and not is_series,
            "announced": c.start in announced,
            "no prose next": not has_prose,
            "no prose near": not (has_prose or is_series or c.is_typeset or is_near),
        }
        c.score = sum(_POINTS[sign] for sign, is_seen in signs.items() if is_seen)
        if is_customary and not c.is_typeset:
            c.form, c.level = "customary", min(divisions, default=0)
        elif not (c.form or c.is_typeset or signs["outdented"]):
            c.level = 10 - signs["capitals"]


def _eligible(candidates: list[_Candidate], paragraphs: Sequence[Styled]) -> list[_Candidate]:
    """Without the plain lines that say nothing about their style, as in talk or without stops."""
    plain = [c for c in candidates if c.style == (-1, False, True, "")]
    short = (p.text for p in paragraphs if len(p.text) < PROSE)
    n_remarks = sum(text[0].isalpha() and text[-1] in ".!" for text in short)
    n_questions = sum(c.title[-1] == "?" for c in plain if c.score > 0)
    n_statements = sum(c.score > 0 for c in plain) - n_questions
    is_talk = n_remarks > max(2 * n_statements, n_questions / 3)
    prose = [p.text for p in paragraphs if len(p.text) >= PROSE] if plain else []
    is_punctuated = sum(map(is_finished, prose)) >= 0.75 * len(prose)
    left_out = {
        c.start
        for c in plain
        if not is_punctuated
        or (c.score <= 0 and (is_finished(c.title) or not c.title[0].isalnum()))
        or (is_talk and c.score > 0 and (c.title[-1] == "?" or not c.paragraph.is_set_apart))
    }
    return [c for c in candidates if c.start not in left_out]


def _chosen(candidates: list[_Candidate], paragraphs: Sequence[Styled]) -> list[_Candidate]:
    """A style with weak evidence counts only if it far outnumbers the headings with better."""
    styles = defaultdict(list)
    for c in candidates:
        styles[c.style].append(c)
    passed = [([c for c in lines if c.score > 0], len(lines)) for lines in styles.values()]
    passed = [(lines, n) for lines, n in passed if lines]
    chosen: list[_Candidate] = []
    for lines, n_tried in sorted(passed, key=lambda pair: -fmean(c.score for c in pair[0])):
        first = lines[0]
        is_alone = len(lines) == 1 and first.start > 0 and first.form != "customary"
        if first.is_typeset:
            is_accepted = not all(_labels_figure(c, paragraphs) for c in lines)
        elif max(c.score for c in lines) >= _CLEAR and fmean(c.score for c in lines) > 2:
            is_accepted = not is_alone
        else:
            is_common = len(lines) >= _AGREEMENT * n_tried and len(lines) > 2 * len(chosen)
            is_accepted = is_common and not is_alone
        chosen += lines if is_accepted else []
    return chosen


def _labels_figure(c: _Candidate, paragraphs: Sequence[Styled]) -> bool:
    """Whether the caption of a figure comes before any more prose."""
    for p in paragraphs[c.stop : c.stop + 30] if c.start and not c.form else ():
        if (caption := CAPTION.match(p.text)) or len(p.text) >= PROSE:
            return bool(caption and caption["figure"] and caption["stop"])
    return False


def _with_depths(headings: list[_Candidate]) -> list[tuple[int, int, int]]:
    """Each rank is one deeper than the last, unless bookmarks state the depth of its headings."""
    depths, depth = {}, 0
    for rank, group in groupby(sorted(headings, key=_RANK), key=_RANK):
        stated = Counter(c.paragraph.depth for c in group if c.paragraph.depth).most_common(1)
        depths[rank] = depth = stated[0][0] if stated else depth + 1
    # The type of a subtitle or a colophon is no level between chapters and their sections.
    found, above = [], list[int]()
    for c in headings:
        depth = c.paragraph.depth or depths[c.rank]
        above = [*(outer for outer in above if outer < depth), depth]
        found.append((c.start, c.stop, min(len(above), 6)))
    return found


def _is_title(text: str, is_name: bool = False) -> bool:
    """After a number such as 2.1, a title can be the name of a function or a file."""
    opens = is_name or (text[:1].isalnum() and not text[0].islower())
    has_words = len(text) > 1 and 2 * sum(map(str.isalpha, text)) > len(text)
    return opens and has_words and not _NO_TITLE.search(text)


def _is_sentence(text: str) -> bool:
    return not text.endswith("?") and (is_finished(text) or text[-1:] in ",;-–—，、")


def _is_named(c: _Candidate) -> bool:
    """The titles of a contract end with a full stop too, but their words have capitals."""
    has_capitals = not any(word.islower() and len(word) > 3 for word in c.title.split())
    return c.form == "division" or (c.form == "number" and has_capitals)


def _is_prose(text: str) -> bool:
    is_long = len(text) >= PROSE or (len(text) >= 30 and is_finished(text))
    return is_long and not text[0].islower()

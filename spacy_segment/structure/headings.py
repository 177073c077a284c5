"""The headings that a text does not mark, found from the habits of the whole of it.

Each heading starts a segment, so a doubtful one is left as a paragraph.
"""

import re
from bisect import bisect_left
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

from .lines import Gap, Line, body_indent, has_leaders, is_finished

_LONGEST = 120  # characters
_MOST_WORDS = 16
_LONGEST_NUMBER = 24  # such as CHAPTER TWENTY-THREE
# A paragraph this long is prose, whatever it ends with.
_PROSE = 100
# More short lines than this in a row are a list, an address or a poem.
_MOST_STACKED = 3
# Fewer lines of one form than this are no habit.
_HABIT = 3

_ORDINALS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|twenty[a-z-]*"
    "|thirty[a-z-]*|(?:the )?(?:first|second|third|[a-z]+th|last)"
)
_DIVISION = re.compile(
    r"(?P<word>(?i:book|volume|part|act|teil|partie|parte|часть|chapter|chapitre|kapitel|cap[ií]tulo"
    r"|capitolo|hoofdstuk|rozdział|глава|canto|stave|letter|lesson|scene|appendix|annex|article"
    rf"|artikel|section|item))\s+(?:\d{{1,3}}[A-Z]?|[IVXLC]{{1,7}}|[A-H]|(?i:{_ORDINALS}))"
    r"(?:[.:]?$|\s*[.:—–-]+\s*(?![a-z\d])|\s+(?![a-z]))"
    r"|第[\d一二三四五六七八九十百]{1,5}(?P<character>[章节節回部])"
)
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4}|[IVX]{1,5}(?=\.))\.?(?:\s+(?=[^\s\d])|$)")
_ROMAN = {"I": 1, "V": 5, "X": 10}
_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)+(?<![.,;:!])\1")
_STARRED = re.compile(r"\*{3} \w[^*]+ \*{3}")
_CUSTOMARY = re.compile(
    r"(?i:abstract|summary|preface|foreword|prologue|introduction|conclusions?|epilogue|afterword"
    r"|acknowledge?ments?|references|bibliography|glossary|appendix(?: [A-H]\b[.:]?[^.]*)?)"
)
_CONTENTS = re.compile(
    r"(?i:(?:table of )?contents|inhalt(?:sverzeichnis)?|table des matières|índice)"
)
_NOT_IN_ENTRY = re.compile(r"(?i)^chapter|\W")
_FORMULA = re.compile(r"[=|{}<>\\←→≤≥]|[\w)];$")  # or a line of code
_CAPTION = r"(?i:fig(?:ure|\.)?|table|listing|plate|page|photo|image|equation|copyright)"
_VARYING = re.compile(
    r"(?<!\d)\d{1,4}(?:[./-](?:\d{1,4}|\*))*(?:st|nd|rd|th)?(?!\d)"
    r"|\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|January|February|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber)\b"
)
# With a 0 for each part that varies.
_SERIAL = re.compile(rf"(?:\* )?(?!{_CAPTION})(?:[A-Z]|0,? 0)[\w ,:()\[\]-]{{1,45}}(?<!,)")
_NO_TITLE = re.compile(
    rf"""^(?i: {_CAPTION}[ ](?:\w?[.\d]|\(c\)) | (?:photo|image|source|credit): | by[ ]
            | (?:yes|no|yeah|ok|okay|hi|hello|thanks|thank[ ]you)$ | hi[ ] )  # replies
      | (?:\.[ ]?){{4}} | [=|{{}}<>@\\©\t] | :// | [ ]{{4}}\S+[ ][ ]  # leaders, code, columns
      | [a-z]{{3}}[.!?][ ]+[A-Z] | \b(?:19|20)\d\d$(?<=,[ ]....)  # several sentences; a date
      | [ ](?:a|an|the|and|or|but|of|to|is|are|that|I)$""",
    re.VERBOSE,
)


class _Candidate(NamedTuple):
    place: int  # among the paragraphs
    text: str


def find_headings(
    paragraphs: list[list[Line]], n_marked: int, is_markdown: bool
) -> list[tuple[list[Line], int]]:
    """Each paragraph with its depth as a heading, or 0. The text marks `n_marked` others."""
    # A heading's number is often set apart from its title.
    groups: list[list[list[Line]]] = []
    for lines in paragraphs:
        above = groups[-1] if groups else []
        if (
            len(lines) == 1
            and above
            and _size(above[-1]) < _LONGEST_NUMBER
            and _continues(above, lines[0])
        ):
            above.append(lines)
        else:
            groups.append([lines])
    depths = _depths([list(chain(*group)) for group in groups], n_marked, is_markdown)
    return [
        (lines, depths.get(i, 0))
        for i, group in enumerate(groups)
        for lines in ([list(chain(*group))] if i in depths else group)
    ]


def _continues(above: list[list[Line]], line: Line) -> bool:
    """Whether the line is the title under a number, or the number under the word Chapter."""
    number = " ".join(part.text for part in chain(*above))
    text = line.text[: _LONGEST + 1]
    if _DIVISION.fullmatch(number):
        return _is_title(text, "?") and not (_DIVISION.match(text) or _CONTENTS.fullmatch(text))
    if _NUMBERED.fullmatch(number):
        return _is_numbered_title(f"{number} {text}") and not _DIVISION.match(text)
    return number.isalpha() and _DIVISION.fullmatch(f"{number} {text}") is not None


def _depths(paragraphs: list[list[Line]], n_marked: int, is_markdown: bool) -> dict[int, int]:
    short = [
        _Candidate(i, text)
        for i, lines in enumerate(paragraphs[:-1])
        if len(lines[0].text) <= _LONGEST
        and len(lines) <= (3 if lines[0].text.isalpha() and lines[0].text.isupper() else 2)
        and len(text := " ".join(line.text for line in lines)) <= _LONGEST
        and len(text.split()) <= _MOST_WORDS
    ]
    if not short:
        return {}
    short = _without_entries(short)
    bold = [c for c in short if _BOLD.fullmatch(c.text)]
    bold = _with_text(_distinct(bold), paragraphs)
    if len(bold) > max(n_marked, 1):
        return {c.place: 1 for c in bold}
    if n_marked > 1 or (n_marked and is_markdown):
        return {}

    depths = _divisions(short, paragraphs)
    if not is_markdown:
        numbered = _numbered([c for c in short if c.place not in depths], paragraphs)
        depths |= _beneath(depths, numbered)
    below = max(depths.values(), default=0)
    others = [c for c in short if c.place not in depths]
    starred = {c.place: 1 for c in _distinct(others) if _STARRED.fullmatch(c.text)}
    outdented = {} if is_markdown else _outdented(short, paragraphs)
    titles = outdented or max(
        _titles(others, paragraphs), starred, _series(others, paragraphs), key=len
    )
    # Lines that look like the numbered titles need not outnumber them.
    if len(titles) > 2 * len(depths) or 2 * len(outdented.keys() & depths) > len(depths):
        return {i: depth + below for i, depth in titles.items()} | depths
    if depths:
        customary = _with_text([c for c in short if _CUSTOMARY.fullmatch(c.text)], paragraphs)
        depths |= {c.place: 1 for c in _distinct(customary)}
    return depths


def _beneath(divisions: dict[int, int], numbered: dict[int, int]) -> dict[int, int]:
    """The numbered titles that are sections of these chapters, at their depths there."""
    # 2.1 is beneath Chapter 2 by its form, and a few numbers without a dot are then a list's.
    dotted = {i: depth for i, depth in numbered.items() if depth > 1}
    shift = max(divisions.values()) - bool(dotted) if divisions else 0
    if dotted and len(numbered) - len(dotted) < len(divisions):
        numbered = dotted
    is_habit = 2 * len(numbered) > len(divisions)
    return {i: depth + shift for i, depth in numbered.items()} if is_habit else {}


def _divisions(short: list[_Candidate], paragraphs: list[list[Line]]) -> dict[int, int]:
    """Chapters and their like. The word that comes first is the highest level."""
    by_word: dict[str, list[_Candidate]] = {}
    for c in short:
        found = _DIVISION.match(c.text)
        if found and _is_clean(c.text[found.end() :]) and not c.text.endswith((",", ";")):
            by_word.setdefault((found["word"] or found["character"]).lower(), []).append(c)
    levels = [_with_text(_without_contents(level), paragraphs, 40) for level in by_word.values()]
    levels = [level for level in levels if len(level) > 1 or (level and len(by_word) > 1)]
    if sum(map(len, levels)) < 2:
        return {}
    depths: dict[int, int] = {}
    above: list[_Candidate] = []
    for level in sorted(levels):
        # Appendices follow the chapters, and are not inside the last one.
        is_inside = not above or level[0].place < above[-1].place or len(above) == 1
        depth = max(depths.values(), default=0) + 1 if is_inside else 1
        depths |= {c.place: depth for c in level}
        above = level
    return depths


def _numbered(short: list[_Candidate], paragraphs: list[list[Line]]) -> dict[int, int]:
    """The longest run of numbered titles in which each number can follow the one before."""
    titles = [c for c in short if _is_numbered_title(c.text)]
    candidates = _with_text(_without_contents(titles), paragraphs)
    # For each number, the best run that ends at it or beneath it: its length, and its last link.
    runs: dict[tuple[int, ...], tuple[float, tuple]] = {}
    for c in candidates:
        number = _number(c.text)
        before = [
            (*number[:level], number[level] - step)
            for level in range(len(number))
            for step in (1, 2)
            if all(part <= 2 for part in number[level + 1 :])
        ]
        before += [(*number[:-1], -1)] if number[-1] <= 2 else []  # its parent itself
        length, link = max((runs.get(key, (0, ())) for key in before), key=_length)
        # Between a list's first item and the first heading, the shorter is the heading.
        run = length + 1 - len(c.text) / _LONGEST / 100, (c, len(number), link)
        for key in [(*number, -1), *(number[:level] for level in range(len(number) + 1))]:
            runs[key] = max(run, runs.get(key, run), key=_length)
    _, link = runs.get((), (0, ()))
    found = {}
    while link:
        c, depth, link = link
        found[c] = depth
    length = len(found)
    # The items of a list are sentences, or keep to one part of the text.
    is_list = 2 * sum(_is_sentence(c.text) for c in found) > length
    extent = max(found).place - min(found).place if found else 0
    is_local = max(found.values(), default=1) == 1 and 4 * extent < len(paragraphs)
    if length < 2 or is_local or (is_list and 3 * length > extent):
        return {}
    # A title with no prose under it is still one if its number is the one missing at that place.
    places = [c.place for c in titles]
    for above, below in pairwise(sorted(found)):
        low, high = _number(above.text), _number(below.text)
        for c in titles[bisect_left(places, above.place) : bisect_left(places, below.place)]:
            if len(number := _number(c.text)) > 1 and low < number < high:
                found[c], low = len(number), number
    return {c.place: depth for c, depth in found.items()}


def _is_numbered_title(text: str) -> bool:
    number = _NUMBERED.match(text)
    if not number or number.end() == len(text):
        return bool(number) and text[0] in _ROMAN
    # After a number such as 2.1, a title can be the name of a function or a file.
    return _is_title("A " * ("." in number[1]) + text[number.end() :], may_end=".?")


def _is_sentence(text: str) -> bool:
    """The titles of a contract end with a full stop too, but their words have capitals."""
    words = text.split()[1:]
    is_capitalized = len(words) > 1 and not any(w.islower() and len(w) > 3 for w in words)
    return text.endswith(".") and not (text.isupper() or (is_capitalized and words[-1].istitle()))


def _length(run: tuple[float, tuple]) -> float:
    return run[0]


def _number(text: str) -> tuple[int, ...]:
    digits = text.split()[0].rstrip(".")
    if digits[0] not in _ROMAN:
        return tuple(map(int, digits.split(".")))
    values = [_ROMAN[letter] for letter in digits]
    return (sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)),)


def _outdented(short: list[_Candidate], paragraphs: list[list[Line]]) -> dict[int, int]:
    """Titles that stand to the left of the text, as in a manual page. Each indent is a level."""
    if not (margin := body_indent(chain(*paragraphs))):
        return {}
    titles = [
        c
        for c in _distinct(short)
        if paragraphs[c.place][0].indent + 1 < margin
        and paragraphs[c.place][0].indent < paragraphs[c.place + 1][0].indent
        and _is_title(c.text, may_end=":?")
    ]
    indents = {c.place: paragraphs[c.place][0].indent for c in titles}
    levels = sorted(set(indents.values()))
    is_habit = len(titles) >= _HABIT
    return {i: levels.index(indent) + 1 for i, indent in indents.items()} if is_habit else {}


def _series(short: list[_Candidate], paragraphs: list[list[Line]]) -> dict[int, int]:
    """Lines that differ only in a number or date, and run through the text: days, or releases."""
    by_form: dict[str, list[_Candidate]] = {}
    for c in short:
        form, n_varying = _VARYING.subn("0", c.text)
        if n_varying and _SERIAL.fullmatch(form) and paragraphs[c.place][0].gap is Gap.BLANK:
            by_form.setdefault(form, []).append(c)
    series = max(by_form.values(), key=len, default=[])
    is_habit = (
        len({c.text for c in series}) >= max(_HABIT, 0.9 * len(series))
        and len(_stacks(series)) >= 0.9 * len(series)
        and 4 * series[0].place < len(paragraphs) < 2 * series[-1].place
    )
    return {c.place: 1 for c in series} if is_habit else {}


def _titles(short: list[_Candidate], paragraphs: list[list[Line]]) -> dict[int, int]:
    """Short lines without a full stop, in a text whose other paragraphs have one."""
    unfinished = [
        c
        for c in short
        if not is_finished(c.text) and c.text[0].isalnum() and not _FORMULA.search(c.text)
    ]
    possible = [c for c in short if _is_title(c.text, may_end="?") and not c.text[0].isdecimal()]
    places = {c.place for c in possible}
    titles = []
    for stack in _stacks(_distinct(possible)):
        first, below = stack[0].place, paragraphs[stack[-1].place + 1]
        above = paragraphs[first - 1][-1].text if first else "."
        # What follows a colon is what the colon announced.
        if (
            len(stack) <= _MOST_STACKED
            and not above.endswith((":", ",", ";"))
            and first - 1 not in places
            and not below[0].text[0].islower()
            and (_size(below) >= _PROSE or (_size(below) >= 30 and is_finished(below[-1].text)))
        ):
            titles += stack
    statements = [c for c in titles if not c.text.endswith("?")]
    # In talk, short questions are not titles, and nor is a line that has only its length to show.
    n_remarks = sum(c.text[0].isalpha() and c.text[-1] in ".!" for c in short)
    if n_remarks > max(2 * len(statements), len(titles) / 3):
        titles = statements = [c for c in statements if paragraphs[c.place][0].gap is Gap.BLANK]
    elif len(titles) >= max(3, 3 * n_remarks) and 4 * titles[0].place < len(paragraphs):
        statements = titles  # frequently asked questions
    elif len(statements) < 2:
        titles = statements
    prose = [lines for lines in paragraphs if _size(lines) >= _PROSE]
    is_punctuated = sum(is_finished(lines[-1].text) for lines in prose) >= 0.75 * len(prose)
    if not titles or not is_punctuated or len(statements) < 0.6 * len(unfinished):
        return {}
    if len(statements) == 1:
        return {0: 1} if titles[0].place == 0 else {}
    has_capitals = 1 < sum(c.text.isupper() and len(c.text) > 5 for c in titles) < len(titles)
    return {c.place: 1 + (has_capitals and not c.text.isupper()) for c in titles}


def _is_title(text: str, may_end: str) -> bool:
    opens = text[0].isalnum() and not text[0].islower()
    ends = text[-1] in may_end or not (is_finished(text) or text[-1] in ",;-–—，、")
    is_short = 1 < len(text) <= _LONGEST
    return (
        opens
        and ends
        and is_short
        and 2 * sum(map(str.isalpha, text)) > len(text)
        and _is_clean(text)
    )


def _is_clean(text: str) -> bool:
    return _NO_TITLE.search(text) is None


def _size(lines: list[Line]) -> int:
    return lines[-1].end - lines[0].start


def _stacks(candidates: list[_Candidate], step: int = 1) -> list[list[_Candidate]]:
    """Runs of candidates at most `step` paragraphs apart."""
    stacks: list[list[_Candidate]] = []
    for c in candidates:
        if not stacks or stacks[-1][-1].place < c.place - step:
            stacks.append([])
        stacks[-1].append(c)
    return stacks


def _distinct(candidates: list[_Candidate]) -> list[_Candidate]:
    """Without those that make up much of them by returning: a play's speakers, or a refrain."""
    counts = Counter(c.text for c in candidates)
    return [c for c in candidates if counts[c.text] <= max(2, len(candidates) / 10)]


def _without_entries(short: list[_Candidate]) -> list[_Candidate]:
    """Without the list under the word Contents, if it ends at a line that repeats an entry."""
    kept: list[_Candidate] = []
    for stack in _stacks(short, step=_MOST_STACKED):  # A long entry is no candidate.
        starts = (
            i + 1
            for i, c in enumerate(stack[:-2])
            if _CONTENTS.fullmatch(c.text) and stack[i + 2].place == c.place + 2
        )
        start = next(starts, len(stack))
        entries: dict[str, int] = {}
        for i, c in enumerate(stack[start:], start):
            if entries.setdefault(_NOT_IN_ENTRY.sub("", c.text).lower(), i) < i:
                stack = stack[:start] + stack[i:]
                break
        kept += stack
    return kept


def _without_contents(candidates: list[_Candidate]) -> list[_Candidate]:
    """Without lists of them. The first real heading can stand directly under the contents."""
    kept = []
    for stack in _stacks(candidates):
        marks = [c.text.lower().split()[: 1 if _NUMBERED.match(c.text) else 2] for c in stack]
        restart = next((i for i in range(1, len(stack)) if marks[i] == marks[0]), 0)
        stack = stack[restart:]
        deepens = [mark[0].rstrip(".").count(".") for mark in marks[restart:]]
        if len(stack) <= 2 or deepens[1:] == sorted(set(deepens[1:])):
            kept += stack
    return kept


def _with_text(
    candidates: list[_Candidate], paragraphs: list[list[Line]], least: int = 60
) -> list[_Candidate]:
    """Those with a line of prose soon under them, as an entry in a list or a table has not."""
    kept = []
    for stack in _stacks(candidates):
        below = paragraphs[stack[-1].place + 1 : stack[-1].place + 7]
        has_prose = any(_size(lines) >= least and not _has_leaders(lines) for lines in below)
        # A chapter may open with its own contents.
        if _CONTENTS.fullmatch(below[0][0].text) or (has_prose and not _has_leaders(below[0])):
            kept += stack
    return kept


def _has_leaders(lines: list[Line]) -> bool:
    return has_leaders(lines[-1].text)

"""The numbers of chapters and sections."""

import re

_ORDINALS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|twenty[a-z-]*"
    "|thirty[a-z-]*|(?:the )?(?:first|second|third|[a-z]+th|last)"
)
DIVISION = re.compile(
    r"(?P<word>(?i:book|volume|part|act|teil|partie|parte|часть|chapter|chapitre|kapitel|cap[ií]tulo"
    r"|capitolo|hoofdstuk|rozdział|глава|canto|stave|letter|lesson|scene|appendix|annex|article"
    rf"|artikel|section|item))\s+(?:\d{{1,3}}[A-Z]?|[IVXLC]{{1,7}}|[A-H]|(?i:{_ORDINALS}))"
    r"(?:[.:]?$|\s*[.:—–-]+\s*(?![a-z\d])|\s+(?![a-z]))"
    r"|第 ?[\d一二三四五六七八九十百]{1,5} ?(?P<character>[章节節回部]) ?"
)
NUMBER = re.compile(
    r"((?:\d{1,2}|[A-H](?=\.\d))(?:\.\d{1,2}){0,4}|[IVX]{1,5}(?=\.))\.?(?:\s+(?=[^\s\d])|$)"
)
_ROMAN = {"I": 1, "V": 5, "X": 10}


def in_sequence(titles: dict[int, str], n_paragraphs: int) -> set[int]:
    """Of these numbered paragraphs, the longest run in which each number can follow the last."""
    # For each number, the best run that ends at it or beneath it: its length, and its last link.
    runs: dict[tuple[int, ...], tuple[float, tuple]] = {}
    for place, title in titles.items():
        number = _parts(title)
        before = [
            (*number[:level], number[level] - step)
            for level in range(len(number))
            for step in (1, 2)
            if all(part <= 2 for part in number[level + 1 :])
        ]
        before += [(*number[:-1], -1)] if number[-1] <= 2 else []  # its parent itself
        length, link = max((runs.get(key, (0, ())) for key in before), key=_length)
        # Between a list's first item and the first heading, the shorter is the heading.
        run = length + 1 - len(title) / 10_000, (place, len(number), link)
        for key in [(*number, -1), *(number[:level] for level in range(len(number) + 1))]:
            runs[key] = max(run, runs.get(key, run), key=_length)
    _, link = runs.get((), (0, ()))
    depths = {}
    while link:
        place, depths[place], link = link
    # The items of a list keep to one part of the text.
    is_list = len(depths) < 2 or (
        max(depths.values()) == 1 and 4 * (max(depths) - min(depths)) < n_paragraphs
    )
    return set() if is_list else set(depths)


def _length(run: tuple[float, tuple]) -> float:
    return run[0]


def _parts(title: str) -> tuple[int, ...]:
    """Appendices, as in "B.1", are numbered after every chapter."""
    number = title.split()[0].rstrip(".")
    if number[0] not in _ROMAN:
        return tuple(int(part) if part.isdecimal() else ord(part) for part in number.split("."))
    values = [_ROMAN[letter] for letter in number]
    return (sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)),)

"""What a transcript adds to the words spoken: speakers' labels, time stamps and sound tags."""

import re
from collections import Counter
from operator import le

from .blocks import Block
from .lines import Gap, Line, is_finished
from .paragraphs import BULLET

# One label or stamp is a note or a time of day. This many are a habit.
_HABIT = 3
# The share of paragraphs with a label that returns: if one person speaks, and if several do.
_MONOLOGUE, _DIALOGUE = 0.6, 0.15

_TIME = r"\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?"
_STAMP = rf"[\[(]?{_TIME}(?: ?(?:-->|[-–]) ?{_TIME})?(?: ?[AP]M)?[\])]?"
_WORD = r"[^\W\d_a-z][\w.'’-]{0,24}"
_PARTICLE = r"(?:van|von|de[lnr]?|d[aiu]|dos|l[ae]|bin|al|el|te[nr]|of|the)"
_NAME = (
    rf"(?:{_WORD}|speaker|user|assistant)"
    rf"(?:,? (?:{_PARTICLE} ){{0,2}}(?:{_WORD}|\d{{1,3}}(?!\d|:\d))){{0,4}}"
    r"(?: \([^\W\d][^()\n]{0,30}\))?"
)
# "Ann:", "**Ann** (0:05):", "[SPEAKER_00]", or "Ann  0:05" as a whole line.
_LABEL = re.compile(
    rf"(?:\*\*|[\[(])?(?P<name>{_NAME})(?:\*\*|[\])])?"
    rf"(?:(?: {_STAMP})?(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：)|\s+{_STAMP}$|(?<=\d[\])])\s+)"
)
_NAME_ALONE = re.compile(rf"(?P<name>{_NAME})(?<!\.)$")
_LEADING_STAMP = re.compile(rf"{_STAMP}(?:\s+[-–]\s+|:?\s+|$)")
_NO_SPEAKER = re.compile(
    r"(?i:notes?|examples?|warning|tip|hint|caution|important|source|see|default|type|usage|returns?"
    r"|raises|args|arguments|parameters|options|(?:figure|fig\.|table|step|chapter|part) .*|files"
    r"|copyright|license|comment|author|date|version|description|title|url|error|todo|input|output)"
)

_SOUNDS = (
    r"music|applause|laugh(?:s|ter|ing)?|inaudible|unintelligible|indistinct|cross-?talk|silence"
    r"|noise|cough(?:s|ing)|cheer(?:s|ing)|sighs|chuckles|clapping|blank_audio|musi(?:k|que)"
    r"|m[uú]sica|applaus|applaudissements|aplausos|rires|risas|музыка|аплодисменты|音楽|拍手|音乐|음악"
)
# One for each bracket, since a regex finds a literal first character fastest.
_SOUND = rf" ?(?:\w{{1,12}} )?(?i:{_SOUNDS})(?: playing| {_TIME})? ?"
_ASIDES = (
    re.compile(rf"\[(?:(?P<time>(?<!\S\[){_TIME})|{_SOUND})\](?![(\[])"),
    # After a word, these are the writer's own: "Apollo (music)", "a hiss (white noise)".
    re.compile(rf"\((?!(?<=\w \()[\w ]{{0,13}}(?:music|noise|silence|coughing)\)){_SOUND}\)"),
)


def find_asides(text: str) -> list[Block]:
    """Sound tags such as [Applause], and stamps in square brackets, anywhere in a line."""
    found = [
        Block("furniture", *aside.span(), name=aside.lastgroup or "sound")
        for pattern in _ASIDES
        for aside in pattern.finditer(text)
    ]
    stamps = [text[start + 1 : end].rjust(20) for _, start, end, _, name in found if name == "time"]
    # Slices and verses look the same, but do not count upwards.
    if len(stamps) >= _HABIT and sum(map(le, stamps, stamps[1:])) >= 0.9 * (len(stamps) - 1):
        return found
    return [block for block in found if block.name == "sound"]


def take_labels(lines: list[Line]) -> tuple[list[Line], list[Block]]:
    """The lines without the stamps and labels that open them, and those as furniture."""
    furniture: list[Block] = []
    has_stamps = _take_stamps(lines, furniture)
    labels = _labels(lines)
    for line, label in labels:
        line.speaker, line.gap = label["name"], Gap.BLANK
        furniture.append(_take(line, label.end(), "label"))
    if labels and not has_stamps:
        _take_stamps(lines, furniture)
    if not furniture:
        return lines, []
    # A label or stamp on a line of its own opens the text below it.
    kept = lines[:1]
    for line in lines[1:]:
        if not ((above := kept[-1]).text or line.follows_block):
            line.start, line.speaker = above.start, line.speaker or above.speaker
            line.gap = Gap.BLANK if line.speaker else above.gap
            kept.pop()
        kept.append(line)
    return [line for line in kept if line.text], furniture


def _take_stamps(lines: list[Line], furniture: list[Block]) -> bool:
    stamps = [(line, stamp) for line in lines if (stamp := _LEADING_STAMP.match(line.text))]
    # A wrap can bring a time of day or a ratio to the start of a line.
    if len(stamps) < max(_HABIT, len(lines) / 20):
        return False
    furniture += [_take(line, stamp.end(), "time") for line, stamp in stamps]
    return True


def _labels(lines: list[Line]) -> list[tuple[Line, re.Match[str]]]:
    """The labels that open lines, if the text is a transcript."""
    labels = {
        i: label
        for i, line in enumerate(lines)
        if (":" in line.text[:80] or "：" in line.text[:20]) and (label := _LABEL.match(line.text))
    }
    # Teams puts the name on a line of its own, under the stamp.
    under_stamps = [i for i in range(1, len(lines)) if not lines[i - 1].text]
    names = {i: name for i in under_stamps if (name := _NAME_ALONE.match(lines[i].text))}
    if 2 * len(names) > len(under_stamps):
        labels = dict(sorted((labels | names).items()))
    if len(labels) < _HABIT:
        return []
    counts = Counter(label["name"] for label in labels.values())
    regulars = {name for name, n in counts.items() if n > 1 and not _NO_SPEAKER.fullmatch(name)}
    opening = {
        i
        for i, line in enumerate(lines)
        if line.gap is Gap.BLANK
        or (i in labels and labels[i]["name"] in regulars)
        or (is_finished(lines[i - 1].text) and not line.text[:1].islower())
    }
    under_labels = {i + 1 for i, label in labels.items() if label.end() == len(lines[i].text)}
    opening -= under_labels - labels.keys()
    every_line = 10 * len(labels) > 9 * len(lines)
    n_regular = sum(counts[name] for name in regulars)
    is_dialogue = every_line or sum(counts[name] >= _HABIT for name in regulars) > 1
    if n_regular < max((_DIALOGUE if is_dialogue else _MONOLOGUE) * len(opening), 2):
        return []
    # With nothing beside them, most labels are what a list or a form's field has above it.
    n_bare = sum(label[0].endswith(":") and not label[0][-2].isdigit() for label in labels.values())
    n_listing = sum(
        BULLET.match(lines[i + 1].text) is not None for i in labels if i + 1 < len(lines)
    )
    if 2 * n_listing > len(labels) or (2 * n_bare > len(labels) and 3 * n_regular < len(opening)):
        return []
    return [
        (lines[i], label)
        for i, label in labels.items()
        if every_line or (i in opening and not _NO_SPEAKER.fullmatch(label["name"]))
    ]


def _take(line: Line, length: int, name: str) -> Block:
    taken = line.text[:length].rstrip()
    block = Block("furniture", line.text_start, line.text_start + len(taken), name=name)
    line.text, line.text_start = line.text[length:], line.text_start + length
    return block

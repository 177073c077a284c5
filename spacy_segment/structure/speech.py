"""What a transcript adds to the words spoken: speakers' labels, time stamps and sound tags.

Plain text, Markdown, timed transcripts and captions all find their speakers with `find_labels`.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..timing import parse_time
from .blocks import Block
from .patterns import is_finished
from .tokens import holds

# One label or stamp is a note or a time of day. This many make a transcript.
FEWEST_LABELS = 3
# A timeline whose first stamp is earlier than this, in seconds, begins with its recording.
OPENING_SECONDS = 60
_SLOWEST_PACE = 0.5  # characters a second; a log or a diary has fewer
_NEARLY_ALL = 0.9
# The share of paragraphs with a label that recurs: if one person speaks, and if several do.
_MONOLOGUE, _DIALOGUE = 0.6, 0.15

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_ANY_TIME = re.compile(r"\d{1,3}(?::\d\d?){1,2}(?:[.,]\d{1,3})?|\d+\.\d+(?=s)")
_STAMP = (
    rf"[\[(]?(?:(?:{_ANY_TIME.pattern})s? --?> (?:{_ANY_TIME.pattern})s?"
    rf"|{_TIME}(?: ?[-–] ?{_TIME})?(?: ?[AaPp]\.?[Mm]\b\.?)?)[\])]?"
)
# "[0:05]", "0:05 -", or YouTube's "0:05" with "5 seconds" below it.
_STAMP_FIRST = (
    rf"(?P<before>{_STAMP})(?:\(http[^()\s]*\))?(?:\n?(?:\d+ (?:hour|minute|second)s?,? ?)+)?\**"
    r"(?:(?: [-–—|]|:\**)?(?=\s)|(?<=[\])a-z]))"
)
# After a name: "  0:05" as the rest of the line, " (0:05):" or ": [0:05]".
_STAMP_LAST = (
    rf"(?:\**:(?=\**(?: [ \[(]|\t)))?\**(?: [-–—|])?(?P<gap>[ \t]+)\**(?P<after>{_STAMP})\**"
    r"(?:(?=[ \t]*\n)|:\**(?=\s)|(?<=[\])*]))"
)
_PART = r"[^\s:：*\[\]]{1,40}"
_SPEAKER = (
    r"[\[(](?P<numbered>(?i:speaker|spk)[ _]?\w{1,3})[\])]:?(?! \d+:\d)"
    rf"|(?P<bracket>\[)?(?P<name>(?=[\w+]){_PART}(?: {_PART}){{0,15}}?)(?!{_PART})\]?"
    rf"(?:(?(before)(?!)){_STAMP_LAST}|\**(?::\**(?=\s)|：))"
)
_PASTED_CUE_NUMBER = r"(?:\d+|[\w/-]{30,50})\n(?=.{4,14}-->)"
_LABEL = re.compile(
    rf"\n[ \t]*(?=\S)(?=[^:\n]{{0,130}}:|.{{0,30}}：|[\[(\d>])"
    rf"(?P<whole>(?:{_PASTED_CUE_NUMBER})?"
    rf"(?P<mark>[-*+•] |>>+ *)?\**(?P<opening>{_STAMP_FIRST})?(?:[ \t]*\**(?:{_SPEAKER}))?)"
)
_COLON_DIGIT = re.compile(r":\d")
_INLINE_STAMP = re.compile(rf"[\[(](?<=\s.){_TIME}[\])](?![(\[])")
_WORD = r"[^\W\d_a-z][\w.'’\u0300-\u036f\u0900-\u0e4e-]{0,29}"  # with combining marks
_PARTICLE = r"(?:d[aeiou]|d[aeo][slnr]|v[ao]n|te[nr]|l[ae]|[ae]l|bint?|ibn|y|zu|of|the)"
_NAME = re.compile(
    rf"(?:{_WORD}|speaker|user|assistant|man|woman|narrator)"
    rf"(?:,? (?:{_PARTICLE} ){{0,2}}(?:(?:[ade]l?['’-])?{_WORD}|\d{{1,3}})){{0,4}}"
    r"(?: \([^()\n]{1,40}\))?"
)
_NO_SPEAKER = re.compile(
    r"(?i:notes?|examples?|warning|tip|hint|caution|important|source|see|usage|returns?|error|todo"
    r"|name|title|term|definition|description|summary|date|status|type|default"
    r"|(?:figure|fig\.|table|step|chapter|part) .*)"
)
_NEXT_WORDS = re.compile(r"\s*(.{0,100})")
_ADDRESS = re.compile(r"[?？]|\b(?:I|[Ww]e|[Yy]ou|[Yy]eah)\b")

_SOUNDS = (
    "music|applause|laugh|laughs|laughter|laughing|inaudible|unintelligible|indistinct|crosstalk"
    "|cross-talk|silence|noise|coughs|coughing|cheers|cheering|sighs|chuckles|clapping|blank_audio"
    "|musik|musique|musica|música|applaus|applaudissements|aplausos|rires|risas|музыка"
    "|аплодисменты|音楽|拍手|音乐|음악"
)
_SOUND_NAMES = tuple(_SOUNDS.split("|"))
_SOUND = rf" ?(?:\w{{1,12}} ){{0,2}}(?i:{_SOUNDS})(?: playing| {_TIME})? ?"
# One for each bracket, since a regex finds a literal first character fastest.
_SOUND_TAGS = {
    "[": re.compile(rf"\[{_SOUND}\](?![(\[])"),
    # After a word, these are the writer's own: "Apollo (music)", "a hiss (white noise)".
    "(": re.compile(rf"\((?!(?<=\w \()[\w ]*(?:music|noise|silence|coughing)\)){_SOUND}\)"),
    "{": re.compile(r"\{(?:(?:non)?vocalsound|disfmarker|gap|pause|comment)\}"),
}


@dataclass(slots=True)
class Label:
    """What stands before some speech: a speaker's name, a time stamp, or both."""

    start: int
    end: int
    speaker: str | None = None
    stamp: str = ""
    stamp_end: int = 0  # where the label ends if its name is not one; 0 if the stamp comes last
    is_marked: bool = False  # whether brackets or arrows say that the name is a speaker's
    is_plain: bool = False  # whether the name looks like one, and is not in a list
    times: Sequence[float] = ()  # the start in seconds, and any end

    def __post_init__(self) -> None:
        if self.stamp and not self.stamp.rstrip(".])").endswith(("m", "M")):  # not a time of day
            self.times = list(map(parse_time, _ANY_TIME.findall(self.stamp)))

    def block(self) -> Block:
        return Block("furniture", self.start, self.end, 0, "label" if self.speaker else "time")


def may_have_times(text: str) -> bool:
    """A quick test, since a regex finds a literal first character fastest."""
    return _COLON_DIGIT.search(text) is not None or holds(text, "> ")


def may_end_sound(token: str) -> bool:
    """Whether a token can be the last of a sound's name, however the tokenizer parted that."""
    word = token.partition(")")[0].lower()
    return bool(word) and (word.endswith(_SOUND_NAMES) or f"{word}|" in f"{_SOUNDS}|")


def find_asides(text: str) -> list[Block]:
    """Sound tags such as [Applause] and {vocalsound}, anywhere in a line."""
    tags = (tag for mark in _SOUND_TAGS if mark in text for tag in _SOUND_TAGS[mark].finditer(text))
    return [Block("furniture", *tag.span(), name="sound") for tag in tags]


def find_labels(text: str, is_speech: bool = False) -> tuple[list[Label], bool]:
    """The labels of a text, and whether their stamps are a timeline.

    Unless it is known to be speech, a text has labels only if they show it to be a transcript.
    """
    # Text that is copied from a web page has spaces that do not break.
    labels = _candidates(text := text.replace("\xa0", " "))
    if not labels:
        return [], False
    stamped = [label for label in labels if label.times]
    if len(stamped) >= FEWEST_LABELS:
        # The header of an export gives the time of day and the recording's length.
        if stamped[0].times[0] > stamped[1].times[0]:
            labels.remove(stamped.pop(0))
        labels = [label for label in labels if label.times or not label.stamp]
    _add_name_lines(text, stamped)
    is_timed = _is_timeline(text, stamped, is_speech)
    speakers = _speakers(text, labels, is_timed, is_speech)
    kept = []
    for label in labels:
        if label.speaker in speakers or label.is_marked:
            kept.append(label)
        elif is_timed and label.stamp_end:
            kept.append(Label(label.start, label.stamp_end, stamp=label.stamp))
    return kept, is_timed


def _candidates(text: str) -> list[Label]:
    """Whatever has the form of a label. Offsets in the patterns' text are one too high."""
    text, labels, doubtful = f"\n{text}\n", {}, []
    for found in _LABEL.finditer(text):
        name, mark = found["name"] or found["numbered"], found["mark"] or ""
        stamp, start = found["before"] or found["after"] or "", found.start("whole") - 1
        if not (name or stamp):
            continue
        is_marked = bool(found["numbered"] or (name and mark[:1] == ">"))
        is_plain = bool(name and (found["bracket"] or _NAME.fullmatch(name)) and not mark)
        if not stamp:
            labels[start] = Label(start, found.end() - 1, name, "", 0, is_marked, is_plain)
            continue
        # As in "So we left. [0:05] Then", where the stamp is inside the line.
        follows_words = name and (not is_plain or is_finished(name))
        if follows_words and found.end("name") + 1 == found.start("after") and found[0][-1] in "])":
            continue
        stamp_end = max(found.end("opening") - 1, 0)
        labels[start] = Label(start, found.end() - 1, name, stamp, stamp_end, is_marked, is_plain)
        is_in_words = found["gap"] == " " if found["after"] else text[found.end()] != "\n"
        if is_in_words and not is_plain and len(stamp) <= len("00:00"):
            doubtful.append(start)
    starts = list(labels)
    for found in _INLINE_STAMP.finditer(text) if may_have_times(text) else ():
        start, end = found.start() - 1, found.end() - 1
        if not (n := bisect_right(starts, start)) or labels[starts[n - 1]].end <= start:
            labels[start] = Label(start, end, stamp=found[0], stamp_end=end)
            doubtful += [start] * (found[0][0] == "(")
    # One program wrote all the stamps. A few bare times among them were spoken.
    if 3 * len(doubtful) <= sum(bool(label.stamp) for label in labels.values()):
        for start in doubtful:
            del labels[start]
    return [labels[start] for start in sorted(labels)]


def _add_name_lines(text: str, labels: list[Label]) -> None:
    """Teams and Word give the name a line of its own, after the stamp or above it."""
    if any(label.speaker for label in labels):
        return
    after, above = [], []
    for label in labels:
        after.append(_NEXT_WORDS.match(text, label.end))
        before = text[max(label.start - 100, 0) : label.start]
        start = label.start - len(before) + before.rstrip().rfind("\n") + 1
        above.append(_NEXT_WORDS.match(text, start))
    for lines in after, above:
        named = [
            (label, line, name)
            for label, line in zip(labels, lines, strict=True)
            if line and _NAME.fullmatch(name := line[1].rstrip()) and not is_finished(name)
        ]
        if len(named) >= _NEARLY_ALL * len(labels) and len({n for *_, n in named}) < len(named):
            for label, line, name in named:
                label.start = min(label.start, line.start(1))
                label.end = max(label.end, line.start(1) + len(name))
                label.speaker, label.is_plain = name, True
            return


def _is_timeline(text: str, labels: list[Label], is_speech: bool) -> bool:
    """Whether stamps count a recording's time, unlike those of a programme or of verses."""
    times = [label.times[0] for label in labels]
    in_order = sum(a <= b for a, b in pairwise(times))
    if not times or in_order < _NEARLY_ALL * (len(times) - 1):
        return False
    if is_speech or (times[0] < OPENING_SECONDS and labels[0].speaker and not labels[0].start):
        return labels[-1].end < len(text.rstrip()) or is_speech
    # A summary may come first, but stamps that leave half the text untimed are a list inside it.
    sizes = [b - a for a, b in pairwise([0, *(label.start for label in labels), len(text)])]
    longest = len(text) * max(0.5, 2 / len(labels))
    if len(labels) < FEWEST_LABELS or 2 * sizes[0] > len(text) or max(sizes) > longest:
        return False
    # Clock times are round, and verses follow faster than anyone says their characters.
    pace = median(n / max(b - a, 1) for n, (a, b) in zip(sizes[1:], pairwise(times), strict=False))
    has_seconds = re.search(r":\d+[:.,]\d|s", labels[0].stamp)
    if times[0] < OPENING_SECONDS or (has_seconds and pace > _SLOWEST_PACE):
        return True
    names = [label.speaker for label in labels if label.speaker and not label.stamp_end]
    if len(set(names)) < len(names):
        return True
    return 5 <= pace <= 35 and (labels[0].stamp[0] in "[(" or any(time % 5 for time in times))


def _speakers(text: str, labels: list[Label], is_timed: bool, is_speech: bool) -> set[str | None]:
    """Which of the labels' names are those of speakers."""
    possible = {n for n in {x.speaker for x in labels} if n and not _NO_SPEAKER.fullmatch(n)}
    named = [label for label in labels if label.speaker in possible]
    counts = Counter(label.speaker for label in named)
    if not is_timed and len(counts) == len(named):
        return set()
    lines = [words for line in text.split("\n") if (words := line.strip())]
    # Where nearly every line or stamp has a name, a name need not look like one.
    among = [label for label in named if label.stamp or not is_timed]
    n_places = sum(bool(label.stamp) for label in labels) if is_timed else len(lines)
    is_everywhere = len(among) >= _NEARLY_ALL * n_places
    plain = {label.speaker for label in named if label.is_plain}
    names = {label.speaker for label in among} if is_everywhere else plain
    regulars = {name for name in names | plain if counts[name] > 1}
    n_regular = sum(counts[name] for name in regulars)
    if is_timed or is_speech:
        stamped = {label.speaker for label in among if label.stamp and not label.stamp_end}
        has_all = is_everywhere and (is_timed or 2 * n_regular >= len(named))
        has_all |= not is_timed and n_regular >= _MONOLOGUE * len(lines)
        return regulars | (names if has_all else stamped & plain)
    share = n_regular / max(sum(map(is_finished, lines)), len(labels))
    is_dialogue = is_everywhere or sum(counts[name] >= FEWEST_LABELS for name in regulars) > 1
    if share < (_DIALOGUE if is_dialogue else _MONOLOGUE) or _is_form(text, named, regulars):
        return set()
    said = {x.speaker for x in named if x.speaker not in regulars and _is_said(text, x)}
    return regulars | (names & said if share >= _MONOLOGUE else set())


def _is_form(text: str, named: list[Label], names: set[str | None]) -> bool:
    """Whether names are the keys of records: their values are short, or they come in rotation."""
    order = [label.speaker for label in named if label.speaker in names]
    keys = set(names)
    for label in named:
        if label.speaker in keys and _is_said(text, label):
            keys.remove(label.speaker)
    if len(keys) >= min(2, len(names)) and 4 * sum(name in keys for name in order) >= len(order):
        return True
    rotates = len(names) > 2 and order[len(names) :] == order[: -len(names)]
    return rotates and not any(_ADDRESS.search(_value(text, label)) for label in named)


def _is_said(text: str, label: Label) -> bool:
    """Whether what follows a name reads as speech, rather than as a field's value or a list."""
    line = _value(text, label)
    is_sentence = is_finished(line) or len(line.split()) >= 8 or _ADDRESS.search(line)
    return bool(is_sentence) and not line.startswith(("- ", "* ", "•"))


def _value(text: str, label: Label) -> str:
    return text[label.end : label.end + 200].lstrip().partition("\n")[0]

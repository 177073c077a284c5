"""Which line breaks are the writer's, and which a program made by wrapping."""

import re
from itertools import accumulate, compress, pairwise
from statistics import median, quantiles

from .lines import Line, body_indent
from .patterns import BULLET, ITEM_NUMBER, SECTION_NUMBER, has_leaders, is_finished

# A line wrapped by a program is not much shorter than its neighbours, and never very long.
_SHORT_LINE = 0.6
_WIDEST_WRAP = 100
_LONGEST_WRAPPED_LINE = 200
# A text is wrapped if this share of its line breaks, and this many, are in mid-sentence.
_WRAPPED_SHARE, _LEAST_WRAPS = 0.25, 4
# How far short of the margin a line must stop to end a paragraph without a full stop.
_CLEARLY_SHORT = 0.85
# The same for a paragraph of one line, if the next begins with a capital.
_NEARLY_FULL = 0.97
_LONGEST_OUTDENTED = 45  # characters: a longer line may open a paragraph with a hanging indent
_NEIGHBOURS = 3  # wraps that share a margin, which is judged with as many on each side

LABEL = re.compile(
    r"""(?:[A-Z]\w+\ )?(?:\d{1,3}\.)*(?:\d{1,3}|[IVXLC]{1,7})[.)]\s+  # 2.1.  CHAPTER IV.
      | \(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)\s+                          # (a)
      | [A-Z][\w.'-]*(?:\ [A-Z\d][\w.'-]*){0,2}:\s                    # Speaker 2:
      | \[?\d\d?:\d\d(?::\d\d)?\]?(?:\s|$)                            # [12:30]""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"(?:[,;，、(&-]|\b[a-z]{1,3})$")


def find_paragraphs(lines: list[Line], is_timed: bool) -> list[list[Line]]:
    """Group lines into paragraphs. The lines of a timed text end wherever a cue did."""
    if _is_double_spaced(lines):
        for line in lines[1:]:
            line.opens = line.must_open
    elif all(line.opens for line in lines):
        return [[line] for line in lines]
    breaks = _Breaks(lines)
    paragraphs: list[list[Line]] = []
    for i, line in enumerate(lines):
        if line.opens or not (is_timed or breaks.is_wrap(i, paragraphs[-1][0])):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _is_double_spaced(lines: list[Line]) -> bool:
    """Whether the text is wrapped with a blank line after every line, as some converters do."""
    widths = [
        len(above.text)
        for above, line in pairwise(lines)
        if line.opens and line.text[0].islower() and not is_finished(above.text)
    ]
    if len(widths) < max(0.4 * len(lines), 2 * _LEAST_WRAPS):
        return False
    low, *_, high = quantiles(widths, n=10, method="inclusive")
    return low >= 0.75 * high and 30 <= high <= _LONGEST_WRAPPED_LINE


class _Breaks:
    """How a text uses its line breaks. Each list is about the break above a line."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines, self.body_indent = lines, body_indent(lines)
        self.follows_stop = [True, *(is_finished(line.text) for line in lines[:-1])]
        are_inner = [not line.opens for line in lines]
        # How long the line above would have been with this line's first word on it.
        reach = [0, *map(_reach, lines, lines[1:])]
        breaks = list(zip(are_inner, self.follows_stop, reach, strict=True))
        self.in_sentence = [
            is_inner and not follows_stop and width <= _LONGEST_WRAPPED_LINE and _is_small(line)
            for line, (is_inner, follows_stop, width) in zip(lines, breaks, strict=True)
        ]
        n_wraps, n_inner = sum(self.in_sentence), sum(are_inner)
        self.is_wrapped = n_wraps >= max(_WRAPPED_SHARE * n_inner, _LEAST_WRAPS)
        # Too few wraps to show a margin still show that a line end is no paragraph's.
        self.mostly_wraps = n_wraps >= max(n_inner / 2, 2)
        self.fill = _fills(reach, self.in_sentence) if self.is_wrapped else [0.0] * len(lines)
        n_ends = sum(
            a and b and fill < 1 for (a, b, _), fill in zip(breaks, self.fill, strict=True)
        )
        # Without blank lines between paragraphs, only the line ends can show them.
        self.has_blank_lines = (
            len(lines) - n_inner - 1 > (1.5 if self.is_wrapped else 0.15) * n_ends
        )

    def is_wrap(self, i: int, first: Line) -> bool:
        """Whether this line continues the paragraph that opens with `first`."""
        line, above, follows_stop = self.lines[i], self.lines[i - 1], self.follows_stop[i]
        text, is_full = line.text, self.fill[i] >= 1
        if has_leaders(above.text) or (above is first and self._is_outdented(above, line)):
            return False
        if is_full and self.in_sentence[i] and ")" not in text[:5]:
            return True
        if BULLET.match(text):
            # A wrap can put a dash, a number or a name at the start of a line, too.
            return is_full and text[0] in "-+" and not (follows_stop or BULLET.match(first.text))
        if LABEL.match(text) and (
            LABEL.match(first.text) or BULLET.match(first.text) or text[:2] == "1." or follows_stop
        ):
            return is_full and not follows_stop and not _is_next_item(first.text, text)
        may_open = self.is_wrapped and (follows_stop or above.text[0].isdecimal())
        if may_open and SECTION_NUMBER.match(text):
            return is_full and follows_stop and not self._is_title(i)
        is_open = _UNFINISHED.search(above.text[-8:]) is not None
        if not is_open and SECTION_NUMBER.match(above.text):
            stops_short = self.is_wrapped and self.fill[i] < _CLEARLY_SHORT and text[0].isupper()
            if stops_short or len(above.text) < _SHORT_LINE * len(text):
                return False
        is_open = is_open or (
            text[0].islower()
            and not (self.fill[i] < _SHORT_LINE and SECTION_NUMBER.match(above.text))
        )
        if self.is_wrapped and (not self.has_blank_lines or line.turns_page):
            if follows_stop:
                if not is_open and (self._is_title(i) or self._is_indented(i)):
                    return False
                return self.fill[i] >= (_CLEARLY_SHORT if is_open else 1)
            is_title = above is first and text[0].isupper() and self.fill[i] < _NEARLY_FULL
            is_long = self.fill[i] >= _CLEARLY_SHORT and not is_title
            return is_open or is_long or _is_label(above)
        if is_open or _is_label(above):
            return True
        if line.turns_page or len(above.text) > _LONGEST_WRAPPED_LINE:
            return False
        if follows_stop and not self.is_wrapped and above.text[-1] != ":":
            return self.has_blank_lines or self.mostly_wraps
        earlier = self.lines[i - 2 : i - 1] if not above.opens else []
        later = [below for below in self.lines[i + 1 : i + 2] if not below.opens]
        width = min(max(len(other.text) for other in (*earlier, line, *later)), _WIDEST_WRAP)
        return is_full or len(above.text) >= _SHORT_LINE * width

    def _is_outdented(self, above: Line, line: Line) -> bool:
        return (
            above.indent + 1 < min(self.body_indent, line.indent)
            and len(above.text) <= _LONGEST_OUTDENTED
            and not (BULLET.match(above.text) or (_is_label(above) and above.text[-1] != ":"))
        )

    def _is_indented(self, i: int) -> bool:
        indents = [line.indent for line in self.lines[i - 1 : i + 2]]
        return indents.pop(1) > max(indents) + 1

    def _is_title(self, i: int) -> bool:
        """Whether the line is short and has no full stop, as a heading after a full line is."""
        if i + 1 == len(self.lines) or self.follows_stop[i + 1]:
            return False
        is_closed = self.lines[i + 1].text[0].isupper() and not _UNFINISHED.search(
            self.lines[i].text[-8:]
        )
        return self.fill[i + 1] < (_NEARLY_FULL if is_closed else _SHORT_LINE)


def _reach(above: Line, line: Line) -> int:
    is_unspaced = line.text[0] >= "\u2e80"
    return len(above.text) + 1 + (0 if is_unspaced else len(line.text[:40].split(None, 1)[0]))


def _is_small(line: Line) -> bool:
    return line.text[0].isalpha() and not line.text[0].isupper()


def _fills(reach: list[int], is_wrap: list[bool]) -> list[float]:
    """Each reach over the least at which the text wraps there."""
    wraps = list(compress(reach, is_wrap))
    usual = median(wraps)
    # In a proportional font the characters to a line vary, and the margin is less sharp.
    full = sorted(width for width in wraps if width >= 0.75 * usual)
    margin = full[(len(full) - 1) // 50]
    # Columns, quotations and notes have widths of their own.
    starts = range(0, len(wraps), _NEIGHBOURS)
    local = [median(wraps[max(i - _NEIGHBOURS, 0) : i + 2 * _NEIGHBOURS]) / usual for i in starts]
    margins = [margin * (1 if abs(share - 1) < 1 - _CLEARLY_SHORT else share) for share in local]
    places = accumulate(is_wrap)
    return [w / margins[max(n - 1, 0) // _NEIGHBOURS] for w, n in zip(reach, places, strict=True)]


def _is_label(line: Line) -> bool:
    return LABEL.fullmatch(line.text[:40] + " ") is not None


def _is_next_item(first: str, text: str) -> bool:
    return bool(ITEM_NUMBER.match(first) and ITEM_NUMBER.match(text))

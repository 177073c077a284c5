"""The words of a page, with their fonts and places, in the order in which they are drawn."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from .letters import hidden_spaces, widest_letter_gap, with_accents

# What PDFium puts for a hyphen at the end of a line.
DIVISION = "\x02"
# A page with an image and fewer words than this, such as a scanner's stamp, is a picture.
FEWEST_WORDS = 8

_WORD = re.compile(rf"[^\s\0{DIVISION}]+{DIVISION}?")
_UNMAPPED = re.compile("[\x01\x03-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|bx|cmb\d|(?-i:[a-z]T?B[IO]?$)|-bd", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|(?:cm|sf)(?:bx)?(?:ti|sl)|(?-i:[a-z]T?B?I$|-It)", re.IGNORECASE)
_MONOSPACED = re.compile(
    r"mono|monl|courier|consol|menlo|typewriter|(?:cm|sf|tx|t1x)\w{0,2}tt", re.I
)


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool
    is_monospaced: bool


class Word(NamedTuple):
    """In points, as the text is read: y is the baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    style: Style


class Line:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.text = " ".join(word.text for word in words)
        self.left = min(word.left for word in words)
        self.right = max(word.right for word in words)
        weights: Counter[Style] = Counter()
        for word in words:
            weights[word.style] += len(word.text)
        main = max(weights, key=weights.__getitem__)
        self.y = next(word.y for word in words if word.style == main)
        self.size = main.size
        # A line that only begins in bold, or names a function, is ordinary text.
        lettered = {word.style for word in words if any(map(str.isalpha, word.text))} or {main}
        self.style = Style(
            main.size,
            all(s.is_bold or s.is_monospaced for s in lettered)
            and any(s.is_bold for s in lettered),
            all(s.is_italic for s in lettered),
            all(s.is_monospaced for s in lettered),
        )
        # The number and edges of its column, once those are known.
        self.column, self.column_left, self.column_right = 0, self.left, self.right


class Page(NamedTuple):
    lines: list[Line]
    top: float
    bottom: float
    is_picture: bool


def read_page(page: Any, text: Any) -> Page:
    from pypdfium2 import raw

    found = list(_words(text))
    # Text across the page's main direction is a stamp, a watermark or a figure's label.
    turns = Counter(turn for turn, _ in found).most_common(1)
    turn = turns[0][0] if turns else 0
    lines: list[list[Word]] = []
    for word in (word for direction, word in found if direction == turn):
        last = max(lines[-1][-3:], key=lambda w: w.style.size) if lines else None
        if last and abs(word.y - last.y) < 0.6 * max(word.style.size, last.style.size):
            lines[-1].append(word)
        else:
            lines.append([word])
    x0, y0, x1, y1 = page.get_bbox()
    top, bottom = sorted(_upright(x, y, turn)[1] for x, y in ((x0, y0), (x1, y1)))
    is_picture = len(found) < FEWEST_WORDS and any(
        (box := image.get_bounds())
        and (box[2] - box[0]) * (box[3] - box[1]) > (x1 - x0) * (y1 - y0) / 2
        for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    )
    return Page([Line(_rejoined(words)) for words in lines], top, bottom, is_picture)


def _words(text: Any) -> Iterator[tuple[int, Word]]:
    """Each word after its direction, in degrees."""
    from pypdfium2 import raw

    handle, get_code, get_box = text.raw, raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox
    # Character by character, because the indexes of the page's whole text drift from these.
    characters = "".join(
        [chr(min(get_code(handle, i), 0x10FFFF)) for i in range(text.count_chars())]
    )
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    name = ctypes.create_string_buffer(256)
    for match in _WORD.finditer(characters):
        middle = (match.start() + match.end() - 1) // 2
        raw.FPDFText_GetMatrix(handle, middle, matrix)
        size = abs(raw.FPDFText_GetFontSize(handle, middle)) * math.hypot(matrix.c, matrix.d)
        name.value = b""
        raw.FPDFText_GetFontInfo(handle, middle, name, len(name), None)
        raw.FPDFText_GetCharOrigin(handle, middle, x, y)
        if not math.isfinite(size + x.value + y.value + matrix.a + matrix.b):
            continue
        turn = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        edges = []
        for index in range(*match.span()):
            get_box(handle, index, box)
            edges.append(_extent(box, turn) if turn else (box.left, box.right))
        style = _style(name.value, max(round(size * 2) / 2, 1))
        baseline = _upright(x.value, y.value, turn)[1]
        for start, end in pairwise([0, *hidden_spaces(edges, size), len(edges)]):
            ends = *edges[start], *edges[end - 1]
            word = _clean(with_accents(match[0][start:end], edges[start:end]))
            yield turn, Word(word, min(ends), max(ends), baseline, style)


def _rejoined(words: list[Word]) -> list[Word]:
    """Without the spaces that only kern two letters, or spread those of a heading."""
    gaps = [(b.left - a.right) / b.style.size for a, b in pairwise(words)]
    widest = widest_letter_gap([word.text for word in words], gaps)
    joined = words[:1]
    for word, gap in zip(words[1:], gaps, strict=True):
        before = joined[-1]
        if (
            abs(gap) < widest
            and (word.y, word.style) == (before.y, before.style)
            and (before.text[-1:] + word.text[:1]).isalpha()
        ):
            joined[-1] = before._replace(text=before.text + word.text, right=word.right)
        else:
            joined.append(word)
    return joined


def _extent(box: Any, degrees: int) -> tuple[float, float]:
    corners = product((box.left, box.right), (box.top, box.bottom))
    along = [_upright(x, y, degrees)[0] for x, y in corners]
    return min(along), max(along)


def _upright(x: float, y: float, degrees: int) -> tuple[float, float]:
    if not degrees:
        return x, -y
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, x * sin - y * cos


@lru_cache(maxsize=1024)
def _style(font: bytes, size: float) -> Style:
    name = font.decode("latin-1").rpartition("+")[2]
    return Style(size, *(bool(pattern.search(name)) for pattern in (_BOLD, _ITALIC, _MONOSPACED)))


def _clean(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), word)
    return _UNMAPPED.sub("\ufffd", re.sub("\xad$", DIVISION, word).replace("\xad", ""))

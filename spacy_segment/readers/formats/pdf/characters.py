"""A page's characters as arrays. PDFium tells of one at a time, so each call is made cheap."""

import ctypes
import re
from collections import deque
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_size_t, c_uint, c_ulong, c_void_p
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Bools, Floats, Ints

_BOX, _POINT, _MATRIX = map(np.dtype, ("4f4", "2f8", "6f4"))
_IS_SPACE = np.array([chr(code).isspace() or not code for code in range(0x3002)])
_IS_NARROW = np.array([chr(code) in "ijlrtI" for code in range(128)])
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|bx|cmb\d|(?-i:[a-z]T?B[IO]?$)|-bd", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono|monl|courier|consol|typewriter|(?:cm|sf|tx|t1x)\w{0,2}tt", re.I)


class Characters(NamedTuple):
    """In the order of drawing, without spaces. The last five are those of the character's word."""

    codes: Ints
    opens_word: Bools
    boxes: Floats  # left, top, right and bottom, in points from the lower left of the page
    origins: Floats  # x and y of a point on the baseline
    turns: Ints  # the direction of writing, in degrees
    sizes: Floats
    is_bold: Bools
    is_monospaced: Bools


def read_characters(text_page: Any) -> Characters:
    handle = c_void_p.from_param(ctypes.cast(text_page.raw, c_void_p).value)
    codes = _codes(handle, text_page.count_chars())
    places = np.flatnonzero(~_IS_SPACE.take(codes, mode="clip"))
    codes = codes[places]
    is_hyphen = (codes == 0x02) | (codes == 0xFFFE)  # as PDFium marks one that ends a line
    codes[is_hyphen] = ord("-")
    opens_word = np.diff(places, prepend=-2) > 1
    opens_word[1:] |= is_hyphen[:-1]
    boxes = _written("FPDFText_GetLooseCharBox", handle, places, _BOX, 0)

    # A word's font is that of its middle, and is asked once for each text object.
    firsts, words = np.flatnonzero(opens_word), np.cumsum(opens_word) - 1
    lengths = np.diff(firsts, append=len(codes))
    middles = places[firsts + (lengths - 1) // 2]
    origins = _written("FPDFText_GetCharOrigin", handle, middles, _POINT, 0, 8)
    owners = _returned("FPDFText_GetTextObject", handle, middles, c_size_t)
    _, samples, objects = np.unique(owners, return_index=True, return_inverse=True)
    a, b, c, d = _written("FPDFText_GetMatrix", handle, middles[samples], _MATRIX, 0).T[:4]
    sizes = abs(_returned("FPDFText_GetFontSize", handle, middles[samples], c_double))
    sizes = np.maximum(np.round(sizes * np.hypot(c, d) * 2) / 2, 1)
    turns = np.round(np.degrees(np.arctan2(b, a)) / 15) * 15 % 360
    font_of = _function("FPDFTextObj_GetFont", c_size_t)
    handles = np.fromiter(map(font_of, map(c_void_p, owners[samples].tolist())), np.uintp)
    _, examples, kinds = np.unique(handles, return_index=True, return_inverse=True)
    fonts = [_font_name(handle, place) for place in middles[samples[examples]].tolist()]
    is_bold = np.array([bool(_BOLD.search(font)) for font in fonts], dtype=bool)
    is_monospaced = _has_one_width(codes, boxes, firsts, kinds[objects], len(fonts))
    is_monospaced |= np.array([bool(_MONOSPACED.search(font)) for font in fonts], dtype=bool)
    traits = turns, sizes, is_bold[kinds], is_monospaced[kinds]
    return Characters(
        codes, opens_word, boxes, origins[words], *(trait[objects[words]] for trait in traits)
    )


def _has_one_width(codes: Ints, boxes: Floats, firsts: Ints, fonts: Ints, n_fonts: int) -> Bools:
    """For each font, whether its narrow letters are as wide as the others. Few names say so."""
    widths = boxes[:, 2] - boxes[:, 0]
    is_narrow = _IS_NARROW.take(codes, mode="clip")
    shows = np.logical_or.reduceat(is_narrow, firsts) & np.logical_or.reduceat(~is_narrow, firsts)
    # Turned letters are all as wide as the font is high.
    shows &= widths[firsts] < 0.8 * (boxes[firsts, 1] - boxes[firsts, 3])
    is_even = np.minimum.reduceat(widths, firsts) > 0.95 * np.maximum.reduceat(widths, firsts)
    n_shown, n_even = (
        np.bincount(fonts[mask], minlength=n_fonts) for mask in (shows, shows & is_even)
    )
    return n_even > np.maximum(0.7 * n_shown, 1)


def _codes(handle: Any, count: int) -> Ints:
    whole = np.zeros(2 * count + 2, dtype=np.uint16)
    if _function("FPDFText_GetText", c_int)(handle, 0, count, whole.ctypes) == count + 1:
        return whole[:count].astype(np.int64)
    # The whole text omits some characters, so its indexes drift from those of the boxes.
    codes = _returned("FPDFText_GetUnicode", handle, np.arange(count), c_uint)
    return np.minimum(codes, 0x10FFFF).astype(np.int64)


def _font_name(handle: Any, place: int) -> str:
    name = ctypes.create_string_buffer(256)
    _function("FPDFText_GetFontInfo", None)(handle, place, name, c_ulong(len(name)), None)
    return name.value.decode("latin-1").rpartition("+")[2]


def _returned(name: str, handle: Any, places: Ints, result: Any) -> np.ndarray:
    """What a function returns for each of these characters."""
    return np.fromiter(map(_function(name, result), repeat(handle), places.tolist()), result)


def _written(name: str, handle: Any, places: Ints, row: np.dtype, *offsets: int) -> Floats:
    """What a function writes for each, through pointers to these offsets in a row."""
    memory = ctypes.create_string_buffer(size := len(places) * row.itemsize)
    pointers = [map(byref, repeat(memory), range(i, size, row.itemsize)) for i in offsets]
    deque(map(_function(name, None), repeat(handle), places.tolist(), *pointers), maxlen=0)
    rows = np.frombuffer(memory.raw, row, len(places))
    return np.where(np.isfinite(rows), rows, 0).astype(np.float64)


@cache
def _function(name: str, result: Any) -> Callable[..., Any]:
    """One of PDFium's, without the conversion of arguments that takes most of a call's time."""
    from pypdfium2 import raw

    function = ctypes.cast(getattr(raw, name), ctypes.PYFUNCTYPE(result))
    function.argtypes = None  # type: ignore[assignment]
    return function

"""Plain text for what Word and HTML show by position: numbers, exponents, marks and formulas.

A reader wraps text in `RAISED`, `LOWERED` or `NOTE_MARK`, and `flatten` writes it out once the
paragraph is whole. The wrappers are Unicode's noncharacters, which no text holds.
"""

import re
from string import ascii_lowercase

RAISED, LOWERED, NOTE_MARK = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5"

_APART = "\ufdd6"  # a space, if it comes to stand between two operands
_SCRIPT = re.compile("([\ufdd0\ufdd2])([^\ufdd0-\ufdd3]*)[\ufdd1\ufdd3]")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufdd0-\ufdd3\ufdd6]")
_DIGITS = "0123456789+-−"
_SMALL = {RAISED[0]: ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"), LOWERED[0]: ("_", "₀₁₂₃₄₅₆₇₈₉₊₋₋")}
_OPERAND = re.compile(r"\w|lim|log|sin|cos|tan|\d+(?:\.\d+)?|\([^()]*\)|\W?")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "ganada": "가나다라마바사아자차카타파하",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}
# The elements of Word's equations and of MathML, with their children in order.
_FORMULAS = {
    tag: template
    for tags, template in {
        "f mfrac": _APART + "{0}/{1}",
        "sSup limUpp msup mover": "{0}^{1}",
        "sSub limLow msub munder": "{0}_{1}",
        "sSubSup msubsup munderover": "{0}_{1}^{2}",
        "sPre": "_{0}^{1} {2}",
        "rad": "{1}^(1/{0})",
        "mroot": "{0}^(1/{1})",
    }.items()
    for tag in tags.split()
}
_SEPARATORS = {"func": " ", "mr": ", ", "mtr": ", ", "eqArr": "; "}


def format_number(number: int, style: str) -> str:
    """A list's number in one of Word's styles. An unknown style has digits."""
    if not 0 < number < 4000:
        return str(number)
    if style in _ALPHABETS:
        rounds, place = divmod(number - 1, len(_ALPHABETS[style]))
        return _ALPHABETS[style][place] * (rounds + 1)
    if style.endswith("Roman"):
        numeral = ""
        for letters, value in _ROMAN.items():
            numeral, number = numeral + letters * (number // value), number % value
        return numeral.upper() if style == "upperRoman" else numeral
    if "Counting" in style and number < 100:
        digits = ["", *"一二三四五六七八九"]
        tens = f"{digits[number // 10]}十".removeprefix("一") if number > 9 else ""
        return tens + digits[number % 10]
    return f"{number:02}" if style == "decimalZero" else str(number)


def formula(tag: str, children: list[str]) -> str:
    """One element of an equation on one line, such as 84/(t+3)."""
    if tag == "msqrt" or (tag == "rad" and children[:1] == [""]):
        return f"√{operand(''.join(children))}{_APART}"
    if tag in ("m", "mtable") or (tag == "mi" and len("".join(children)) > 1):
        return f"{_APART}{'; '.join(children)}{_APART}"
    if tag not in _FORMULAS or _FORMULAS[tag].count("{") != len(children):
        return _SEPARATORS.get(tag, "").join(children)
    return _FORMULAS[tag].format(*map(operand, children)) + _APART


def operand(text: str) -> str:
    text = text.strip(f" {_APART}")
    return text if _OPERAND.fullmatch(text) else f"({text})"


def flatten(text: str) -> str:
    """With exponents and indices written out. Only the wrappers of `NOTE_MARK` remain."""
    # Word divides its runs anywhere.
    text, found = text.replace(RAISED[::-1], "").replace(LOWERED[::-1], ""), 1
    while found:
        text, found = _SCRIPT.subn(_script, text)
    text = re.sub(rf"{_APART}+(?<=[\w)]{_APART})(?=[\w(])", " ", text) if _APART in text else text
    return _UNSEEN.sub("", text)


def note_mark(label: str) -> str:
    """It stands apart, so that the tokenizer joins it to no word."""
    label = label.strip().strip("[]()")
    return f" {label.join(NOTE_MARK)}" if label else ""


def _script(match: re.Match[str]) -> str:
    text, before = match[2].strip(), match.string[max(match.start() - 1, 0) : match.start()]
    sign, small = _SMALL[match[1]]
    follows_stop = before in tuple('.,;:!?"”’»。，、') and (len(text) < 2 or text[0].isdigit())
    if NOTE_MARK[0] in text:
        return match[2]
    if text in ("º", "ª"):  # raised already
        written = text
    elif sign == "^" and (follows_stop or text.startswith(("[", "*", "†", "‡"))):
        written = note_mark(text)
    elif not text.strip(_DIGITS):
        written = text.translate(str.maketrans(_DIGITS, small))
    elif re.fullmatch(r"\W+|TM|st|nd|rd|th|er|re|ème|me|lle", text):
        written = text
    else:
        written = sign + operand(text) + _APART
    return match[2].replace(text, written)

"""The text of a Doc, and changes to it that leave every character where it was."""

from collections.abc import Iterable, Sequence

from .blocks import Block


def unify_line_ends(text: str) -> str:
    """The text with one kind of line end."""
    if "\r" in text:
        text = text.replace("\r\n", " \n")
    for line_end in "\r\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def holds(text: str, mark: str) -> bool:
    """`mark in text`, after a far quicker search for its first character."""
    return mark[0] in text and mark in text


def blank_out(text: str, blocks: Iterable[Block]) -> str:
    """The text with spaces in place of these blocks. Their line ends stay."""
    return blank_ranges(text, sorted([block[1:3] for block in blocks])) if blocks else text


def blank_ranges(text: str, ranges: Iterable[Sequence[int]]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in ranges:
        if end > position:
            start = max(start, position)
            if "\n" in (gone := text[start:end]):
                blank = "\n".join([" " * len(line) for line in gone.split("\n")])
            else:
                blank = " " * len(gone)
            pieces += text[position:start], blank
            position = end
    return "".join(pieces) + text[position:]

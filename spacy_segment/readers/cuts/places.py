"""Where a Doc can be cut, and how to say that a file is about another text."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple, Protocol

from spacy.tokens import Doc

from ...structure import get_structure
from ...timing import get_cues

EXCERPT_LENGTH = 40
# Of two readings of one file, the longer has at least this share of the other's words, in order.
SHARED_WORDS = 0.8

_WORD = re.compile(r"[^\W_]+")


class PlacedCut(NamedTuple):
    token: int
    title: str | None
    level: int = 0


class Places:
    """The starts of a Doc's sentences, in characters and in tokens."""

    def __init__(self, doc: Doc, spans_key: str) -> None:
        self.doc, self.text = doc, doc.text
        self.blocks, self.is_timed = get_structure(doc).blocks, bool(get_cues(doc))
        segments = list(doc.spans.get(spans_key, ()))
        self.current = {segment.start_char for segment in segments}
        # Segments made of other units than sentences must come back too.
        tokens = {span.start_char: span.start for span in (*doc.sents, *segments)}
        self.chars = sorted(tokens)
        self.tokens = [tokens[char] for char in self.chars]

    def nearest(self, char: int) -> int:
        """The token that starts the sentence nearest to a character; the earlier of two."""
        after = bisect_left(self.chars, char)
        near = range(max(after - 1, 0), min(after + 1, len(self.chars)))
        return self.tokens[min(near, key=lambda i: abs(self.chars[i] - char))]

    def exactly(self, char: int) -> int:
        """The token at a character where a segment did start, even if no sentence does now."""
        nearest = self.nearest(char)
        first, last = sorted([char, self.doc[nearest].idx])
        token = bisect_left(self.doc, char, key=lambda token: token.idx)
        is_token = token < len(self.doc) and self.doc[token].idx == char
        return token if is_token and self.text[first:last].strip() else nearest

    def between(self, start: int, end: int) -> list[int]:
        """The characters from `start` to `end`, inclusive, at which sentences start."""
        return self.chars[bisect_left(self.chars, start) : bisect_left(self.chars, end + 1)]

    def carry_over(self, theirs: str, chars: list[int]) -> list[int]:
        """The tokens for cuts at these characters of a text that is not quite the Doc's.

        The text of a PDF, a Word file or captions changes a little with the reader's version.
        Plain text does not, so there any difference means another file, and is an error.
        """
        old, new = (list(_WORD.finditer(text)) for text in (theirs, self.text))
        matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new])
        runs = matcher.get_matching_blocks()
        shared = [(old[i + k].start(), new[j + k]) for i, j, n in runs for k in range(n)]
        fewest, most = sorted([len(old), len(new)])
        is_plain = self.doc.user_data.get("input_format") in (None, "text", "markdown")
        name = self.doc.user_data.get("id", "this text")
        if is_plain or len(shared) < max(SHARED_WORDS * fewest, most / 2):
            # Headings and labels are extra words in the cuts, so words that they lack say more.
            changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
            lacking = [change for change in changes if change[0] != "delete"]
            _, i, _, j, _ = [*lacking, *changes[-1:], ("", 0, 0, 0, 0)][0]
            char = new[j].start() if j < len(new) else len(self.text)
            raise ValueError(
                f"it does not belong to {name}: at line {self.text.count(chr(10), 0, char) + 1} "
                f"(character {char:,}) the text has {_excerpt(new[j:])}, and the cuts have "
                f"{_excerpt(old[i:])}. Edit only the cuts and titles."
            )
        warnings.warn(
            f"The text of {name} is not quite the one that the cuts were written for. Each cut was "
            "placed by the words around it.",
            stacklevel=2,
        )
        tokens, headings = [], {b.start_char for b in self.blocks if b.kind == "heading"}
        for char in chars:
            after = bisect_left(shared, char, key=lambda pair: pair[0])
            start = shared[after - 1][1].end() if after else 0
            end = shared[after][1].start() if after < len(shared) else len(self.text)
            # Of what is new between the two words, only a heading leads up to the cut.
            starts = self.between(start, end) or [end]
            while len(starts) > 1 and starts[-2] in headings:
                starts.pop()
            tokens.append(self.nearest(starts[-1]) if after else 0)
        return tokens


def _excerpt(words: list[re.Match[str]]) -> str:
    if not words:
        return "nothing more"
    return repr(" ".join(words[0].string[words[0].start() :].split())[:EXCERPT_LENGTH])


class DocumentCuts(Protocol):
    def place(self, places: Places) -> Iterable[PlacedCut]: ...

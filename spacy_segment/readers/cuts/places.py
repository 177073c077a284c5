"""Where a Doc can be cut, and how to say that a file is about another text."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from spacy.tokens import Doc

from ...structure.tokens import doc_text

EXCERPT_LENGTH = 40


class Places:
    """The starts of a Doc's sentences, in characters and in tokens."""

    def __init__(self, doc: Doc, spans_key: str) -> None:
        self.doc, self.text = doc, doc_text(doc)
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

    def between(self, start: int, end: int) -> list[int]:
        """The characters from `start` to `end`, inclusive, at which sentences start."""
        return self.chars[bisect_left(self.chars, start) : bisect_left(self.chars, end + 1)]

    def mismatch(self, char: int, theirs: str) -> ValueError:
        line = self.text.count("\n", 0, char) + 1
        ours, theirs = (
            repr(" ".join(text[: EXCERPT_LENGTH * 4].split())[:EXCERPT_LENGTH])
            if text.strip()
            else "nothing more"
            for text in (self.text[char:], theirs)
        )
        return ValueError(
            f"it does not belong to {self.doc.user_data.get('id', 'this text')}: at line {line} "
            f"(character {char:,}) the text has {ours}, and the cuts have {theirs}. "
            "Edit only the cuts and titles."
        )


def common_length(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Edited(Protocol):
    def place(self, places: Places) -> Iterable[tuple[int, str | None]]:
        """The token at which each segment starts, and its title."""

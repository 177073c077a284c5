"""What a format makes of a file: a text, and what the file knows about it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..languages import tokenize
from ..structure import Block, set_structure
from ..timing import Cue, set_cues

CELL_SEPARATOR = " | "


class LeftOut(NamedTuple):
    """Visible text that a reader dropped. A repeated line is listed once."""

    text: str
    reason: str
    count: int = 1  # type: ignore[assignment]


def count_left_out(dropped: Iterable[tuple[str, str]]) -> list[LeftOut]:
    """Each distinct (text, reason) with its count, in the order of first appearance."""
    counts = Counter((" ".join(text.split()), reason) for text, reason in dropped)
    return [LeftOut(text, reason, count) for (text, reason), count in counts.items() if text]


class Document(NamedTuple):
    """A text stays a string, so that whichever process segments it also tokenizes it.

    Without `blocks`, its structure is inferred. Without an `id`, it is named after its file.
    """

    content: str | Doc
    id: Any = None
    fields: Mapping[str, Any] = {}
    blocks: Sequence[Block] = ()
    cues: Sequence[Cue] = ()
    input_format: str | None = None
    left_out: Sequence[LeftOut] = ()

    def to_doc(self, nlp: Language) -> Doc:
        doc = tokenize(nlp, self.content) if isinstance(self.content, str) else self.content
        if doc.vocab is not nlp.vocab and not isinstance(self.content, str):
            doc = Doc(nlp.vocab).from_bytes(doc.to_bytes())
        doc.user_data.update(id=self.id, fields=dict(self.fields))
        if self.input_format:
            doc.user_data["input_format"] = self.input_format
        if self.left_out:
            doc.user_data["left_out"] = [entry._asdict() for entry in self.left_out]
        is_marked = (self.cues or self.blocks) and isinstance(self.content, str)
        if is_marked and doc.text != self.content:
            raise ValueError(
                f"{self.id}: the pipeline's tokenizer changes the text, so times and headings are "
                "lost. Use a tokenizer that keeps whitespace."
            )
        if self.cues:
            set_cues(doc, self.cues)
        if self.blocks:
            set_structure(doc, self.blocks)
        return doc


class Part(NamedTuple):
    """A block that has no place in a text yet."""

    kind: str
    text: str
    depth: int = 0
    name: str = ""


def join_parts(parts: Iterable[Part]) -> Document:
    """The parts with a blank line between them, as they would be typed."""
    texts, blocks, start = [], [], 0
    for kind, text, depth, name in parts:
        texts.append(text)
        blocks.append(Block(kind, start, start + len(text), depth, name))
        start += len(text) + 2
    return Document("\n\n".join(texts), blocks=blocks)

"""What a reader is shown of a Doc's text."""

from itertools import takewhile
from math import inf

from spacy.tokens import Doc, Span

from ..structure import Block, is_markdown
from ..structure.storage import recall_structure
from ..structure.tokens import doc_text, join_divided
from ..timing import get_cues

# No evidence of a topic, but a reader would miss them.
_SHOWN_FURNITURE = ("link", "markup", "front_matter")


def is_hidden(block: Block) -> bool:
    return block.kind == "furniture" and block.name not in _SHOWN_FURNITURE


def speaker_name(turn: Block, text: str) -> str:
    """Nothing for a turn that only ">>" or a dash marks, whose number tells the reader nothing."""
    return (
        ""
        if turn.name.isdecimal() and text.startswith((">>", "-", "–"), turn.start_char)
        else turn.name
    )


def sentence_text(sentence: Span | None) -> str:
    """On one line, with its divided words whole."""
    return join_divided(uninterrupted(sentence))


def uninterrupted(sentence: Span | None) -> str:
    """The text without the page numbers, labels and time stamps that interrupt it."""
    if sentence is None:
        return ""
    structure = recall_structure(sentence.doc)
    starts, ends = structure.bounds.T
    hidden = {
        token
        for i in ((starts < sentence.end) & (ends > sentence.start)).nonzero()[0]
        if is_hidden(structure.blocks[i])
        for token in range(starts[i], ends[i])
    }
    # A sentence also holds the furniture below it, such as Markdown's link definitions.
    last = max((t.i for t in sentence if structure.is_content[t.i] and not t.is_space), default=inf)
    shown = takewhile(lambda token: token.i <= last or token.text.count("\n") < 2, sentence)
    return "".join(t.text_with_ws for t in shown if t.i not in hidden).strip()


def was_markdown(doc: Doc) -> bool:
    if source := doc.user_data.get("input_format"):
        return bool(source == "markdown")
    # Standard input and records have no name to tell it by.
    return not get_cues(doc) and is_markdown(doc_text(doc))

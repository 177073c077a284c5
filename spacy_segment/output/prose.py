"""What a reader is shown of a Doc's text."""

from math import inf

from spacy.tokens import Doc, Span

from ..structure import Block, indexed_structure
from ..structure.hyphens import join_divided
from ..timing import format_time

# No evidence of a topic, but a reader would miss them in a sentence.
_SHOWN_FURNITURE = ("link", "markup", "front_matter", "aside")


def speaker_name(turn: Block, text: str) -> str:
    """Nothing for a turn that only ">>" or a dash marks, whose number tells the reader nothing."""
    is_unnamed = turn.name.isdecimal() and text.startswith((">>", "-", "–"), turn.start_char)
    return "" if is_unnamed else turn.name


def sentence_text(sentence: Span | None) -> str:
    """On one line, with its divided words whole."""
    return join_divided(uninterrupted(sentence))


def uninterrupted(sentence: Span | None) -> str:
    """The text without the page numbers, labels, stamps and sound tags that interrupt it."""
    if sentence is None:
        return ""
    structure = indexed_structure(sentence.doc)
    (starts, ends), names = structure.furniture.T, structure.names("furniture")
    furniture, hidden = set[int](), set[int]()
    for i in ((starts < sentence.end) & (ends > sentence.start)).nonzero()[0].tolist():
        furniture.update(tokens := range(starts[i], ends[i]))
        hidden.update(() if names[i] in _SHOWN_FURNITURE else tokens)
    # A sentence also holds the furniture below it, such as Markdown's link definitions.
    last = max((t.i for t in sentence if t.i not in furniture and not t.is_space), default=inf)
    text = ""
    for token in sentence:
        if token.i > last and token.text.count("\n") > 1:
            break
        if token.i not in hidden:
            text += token.text_with_ws
        elif not text[-1:].isspace():
            text += token.whitespace_
    return text.strip()


def with_time(text: str, time: float | None) -> str:
    if time is None:
        return text
    return f"{text} ({format_time(time)})" if text else format_time(time)


def was_markdown(doc: Doc) -> bool:
    """Only then is a text's markup live. In a record, it may be what a stranger typed."""
    return doc.user_data.get("input_format") == "markdown"

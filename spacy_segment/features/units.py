"""The units that segments are made of. Each function gives the tokens at which units start."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START
from spacy.tokens import Doc
from spacy.util import registry

from ..core.arrays import Ints
from ..core.partition.problem import MAX_UNITS

Units = Callable[[Doc], Sequence[int] | Ints]

# In tokens. A tokenizer makes one of any run of whitespace.
_LONGEST_BLANK = 2
_LINE_END = re.compile("\r\n|[\r\n\x85\u2028]")
# Where fewer of the line breaks than this end a sentence, a program wrapped the lines.
_DELIBERATE_SHARE = 0.6


def find_edges(units: Units, doc: Doc) -> tuple[Ints, Ints]:
    """The edges of the units, and those of the sentences, which are parted where units part them.

    Edges are the first token of each, in order and from 0, then the length of the Doc.
    """
    if units is sentence_starts:
        sentences = _checked_edges(units(doc), doc)
        return without_blanks(doc, sentences), sentences
    edges = without_blanks(doc, _checked_edges(units(doc), doc))
    return edges, np.union1d(edges, sentence_starts(doc)) if has_sentences(doc) else edges


def _checked_edges(starts: Sequence[int] | Ints, doc: Doc) -> Ints:
    if not isinstance(starts, np.ndarray | Sequence) or not all(
        isinstance(start, int | np.integer) and not isinstance(start, bool) for start in starts[:1]
    ):
        raise ValueError(f"`units` must give a list of token indices, but gave {starts!r:.80}.")
    edges = np.concatenate([starts, [len(doc)]]).astype(np.int64)
    if edges[0] or not (edges[1:] > edges[:-1]).all():
        edges = np.union1d(edges, [0])
    if edges[0] < 0 or edges[-1] > len(doc):
        raise ValueError(
            f"`units` must give token indices from 0 to {len(doc)}, but they range from "
            f"{edges[0]} to {edges[-1]}. Return each unit's `start`, not its `start_char`."
        )
    if len(edges) > MAX_UNITS + 1:
        raise ValueError(
            f"The document has {len(edges) - 1:,} units, and the limit is {MAX_UNITS:,}. Use "
            "paragraphs as units, or split the document."
        )
    return edges


def without_blanks(doc: Doc, edges: Ints) -> Ints:
    """Join whitespace that was made a sentence to the text before it, or to the first text."""
    short = (edges[1:] - edges[:-1] <= _LONGEST_BLANK).nonzero()[0].tolist()
    blanks = [i for i in short if doc[edges[i] : edges[i + 1]].text.isspace()]
    if not blanks:
        return edges
    kept = np.delete(edges, blanks)
    return np.append(0, kept[1:] if len(kept) > 1 else kept)


def has_sentences(doc: Doc) -> bool:
    return "sents" in doc.user_hooks or doc.has_annotation("SENT_START")


def sentence_starts(doc: Doc) -> Ints:
    if not has_sentences(doc) and len(doc) > 1:
        raise ValueError(
            "The Doc has no sentence boundaries, which segments are made of. Put a component that "
            "sets them before the segmenter, such as nlp.add_pipe('sentencizer', first=True)."
        )
    if "sents" in doc.user_hooks:
        return np.array([sentence.start for sentence in doc.sents])
    is_start = doc.to_array(SENT_START) == 1
    is_start[0] = True
    return is_start.nonzero()[0]


def paragraph_starts(doc: Doc) -> Ints:
    """After blank lines; in a text that has none, after the line breaks that end a sentence."""
    spaces = doc.to_array(IS_SPACE)[:-1].nonzero()[0]
    texts = (doc[i].text.replace("\u2029", "\n\n") for i in spaces.tolist())
    n_ends = np.array([len(_LINE_END.findall(text)) for text in texts], dtype=np.int64)
    breaks = spaces[n_ends >= n_ends.max(initial=1).clip(max=2)]
    if not has_sentences(doc):
        return breaks + 1
    # A sentencizer gives the line break to the sentence before it or to the one after.
    starts = sentence_starts(doc)
    starts = starts[np.isin(starts, breaks) | np.isin(starts - 1, breaks)]
    is_wrapped = n_ends.max(initial=0) == 1 and len(starts) < _DELIBERATE_SHARE * len(breaks)
    return starts[:0] if is_wrapped else starts


def span_group_starts(doc: Doc, *, key: str) -> list[int]:
    if key not in doc.spans:
        raise ValueError(
            f"The units come from doc.spans[{key!r}], but the Doc has only {list(doc.spans)}. Put "
            "the component that writes this group before the segmenter, or correct `key`."
        )
    return [span.start for span in doc.spans[key]]


@registry.misc("spacy_segment.Sentences.v1")
def make_sentences() -> Units:
    return sentence_starts


@registry.misc("spacy_segment.Paragraphs.v1")
def make_paragraphs() -> Units:
    return paragraph_starts


@registry.misc("spacy_segment.SpanGroup.v1")
def make_span_group(key: str) -> Units:
    return partial(span_group_starts, key=key)

"""Sentence boundaries for text as it comes: wrapped, marked up, or without punctuation."""

import re
from typing import Any

import numpy as np
from spacy.attrs import IDX, IS_PUNCT, IS_SPACE, SENT_START, SPACY
from spacy.language import Language
from spacy.pipeline import Pipe, Sentencizer
from spacy.tokens import Doc

from ..structure.paragraphs import BULLET, LABEL
from ..structure.storage import Structure, covered, peek_structure
from ..structure.tokens import blank_out, doc_text, unify_line_ends
from ..timing import get_cues

# All in words. A text with fewer sentence ends than this counts as unpunctuated.
UNPUNCTUATED_TEXT = 100
# So does a sentence this long with hardly a comma, or one longer than any that people write.
UNPUNCTUATED_SENTENCE = 80
WORDS_PER_COMMA = 40
LONGEST_SENTENCE = 250
# Unpunctuated text is cut into pieces of about this size where its cues or lines are too long.
RUN = 20
SHORTEST_PIECE = 3
GATHERED_CUES = 14
SHORTEST_THAI_SENTENCE = 15  # characters

_PASSED_OVER = ("page", "furniture")
_MARK = re.compile(f"[> ]*(?:{BULLET.pattern}|{LABEL.pattern}\n)", re.VERBOSE)
# Not beside the marks for repetition and abbreviation, which are always spaced.
_THAI_SPACE = re.compile(r"(?<=[ก-ฮะ-ๅ็-๎])[ \xa0]+(?=[ก-ฮเ-ไ](?:[ก-๎]|(?<=ๆ) ){7})")

_UNSPACED_STOPS = "。｡！？"
_STOPS = "".join(Sentencizer.default_punct_chars) + "…"
_CLOSERS = r"""(?:["'”’“«)\]*_」』）】》]|[ \xa0\u202f]?»|\[\d{1,3}\]){0,8}"""
_GAP = r"\s+(?:>[> ]*\n\s*)*"  # with the blank lines of a block quote
# The class of all stops is slow, so a plain range finds candidates and a lookbehind confirms them.
_SENTENCE_END = re.compile(
    rf"(?P<stop>[.!?\u0589-\U0010ffff])(?<=[{_STOPS}])(?![{_STOPS}])"
    rf"(?:(?P<closers>{_CLOSERS}){_GAP}|(?<=[{_UNSPACED_STOPS}])[”’」』）】》]*)(?=\S)"
)


@Language.factory("layout_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_layout_sentencizer(nlp: Language, name: str) -> "LayoutSentencizer":
    return LayoutSentencizer(name)


class LayoutSentencizer(Pipe):
    """Set sentence starts from punctuation, layout and cues, where none are set yet."""

    def __init__(self, name: str = "layout_sentencizer") -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        # Signed values in an unsigned array: 1 starts a sentence, -1 does not, 0 is undecided.
        flags = doc.to_array(SENT_START).view(np.int64)
        if not flags.all():
            predicted = np.where(self.predict(doc), 1, -1)
            merged: Any = np.where(flags, flags, predicted).astype(np.uint64)
            doc.from_array([SENT_START], merged)
        return doc

    def predict(self, doc: Doc) -> np.ndarray:
        """For each token, whether it starts a sentence."""
        text = doc_text(doc)
        structure = peek_structure(doc, text)
        tokens = _Tokens(doc, text, structure)
        free = ~_sealed(tokens, structure)
        after_stop = tokens.following(_after_stops(tokens)) & free
        block_starts = [b.start_char for b in structure.blocks if b.kind not in _PASSED_OVER]
        starts = after_stop | (tokens.following(block_starts) & free)

        unpunctuated = _unpunctuated(tokens, starts, after_stop, free)
        if unpunctuated.any():
            pauses, shortest = _pauses(doc, tokens, structure)
            _cut_at_pauses(tokens, starts, pauses & unpunctuated, shortest)
            _cut_into_runs(tokens, starts, unpunctuated)

        # Whitespace and furniture that open the document belong to the first sentence.
        starts[tokens.visible[:1]] = False
        if len(structure.furniture):
            _take_in_furniture(tokens, starts, structure)
        starts[:1] = True
        return starts


class _Tokens:
    """The arrays of a Doc that sentence rules need. They see furniture as whitespace."""

    def __init__(self, doc: Doc, text: str, structure: Structure) -> None:
        spaces, offsets, is_space, is_punct = (
            doc.to_array([SPACY, IDX, IS_SPACE, IS_PUNCT]).view(np.int64).T
        )
        furniture = [block for block in structure.blocks if block.kind == "furniture"]
        self.text = blank_out(unify_line_ends(text), furniture)
        self.offsets = np.ascontiguousarray(offsets)
        is_visible = (is_space == 0) & structure.is_content
        self.visible = is_visible.nonzero()[0]
        self.visible_offsets = offsets[self.visible]
        self.is_punct = (is_punct == 1) & is_visible
        self.is_word = is_visible & ~self.is_punct
        self.words_before = np.concatenate([[0], np.cumsum(self.is_word)])
        self.follows_space = np.concatenate([[True], (spaces | is_space)[:-1] == 1])

    def following(self, positions: list[int] | np.ndarray) -> np.ndarray:
        """A mask of the first visible token at or after each character position."""
        found = self.visible_offsets.searchsorted(positions)
        mask = np.zeros(len(self.offsets), dtype=bool)
        mask[self.visible[found[found < len(self.visible)]]] = True
        return mask

    def begin_at(self, positions: np.ndarray) -> np.ndarray:
        """For each character position, whether a token begins there."""
        return self.offsets.take(self.offsets.searchsorted(positions), mode="clip") == positions


def _sealed(tokens: _Tokens, structure: Structure) -> np.ndarray:
    """A mask of the tokens inside headings, code and tables, and after a bullet or number."""
    ranges = []
    for kind, start, end, _, _ in structure.blocks:
        if kind in ("heading", "code", "table"):
            ranges.append((start, end))
        elif kind in ("paragraph", "list_item") and (mark := _MARK.match(tokens.text, start, end)):
            ranges.append((start, mark.end() + 1))
    if not ranges:
        return np.zeros(len(tokens.offsets), dtype=bool)
    # The first visible token of each is free, since the block's own sentence starts there.
    first, after = tokens.visible_offsets.searchsorted(ranges).T
    places = np.append(tokens.visible, len(tokens.offsets))
    inside = np.stack([places[first] + 1, places[after]], axis=1)
    return covered(inside[first < after], len(tokens.offsets))


def _after_stops(tokens: _Tokens) -> np.ndarray:
    """The character positions at which a sentence follows a full stop or its like."""
    text = tokens.text
    rows = [
        (
            end.start(),
            end.end(),
            end["stop"] == "." and _may_abbreviate(text, end.start()),
            text[end.end()].islower(),
            bool(end["closers"]) or text.endswith(("..", "…"), 0, end.start() + 1),
        )
        for end in _SENTENCE_END.finditer(text)
    ]
    stop, start, is_period, is_lower, is_weak = np.array(rows, dtype=int).reshape(-1, 5).T
    # The tokenizer knows its language's abbreviations, and leaves the period on them.
    is_abbreviation = (is_period == 1) & ~tokens.begin_at(stop)
    # A small letter continues the sentence, unless this writer starts sentences with them.
    capitalizes = 2 * is_lower.sum() < len(is_lower)
    continues = (is_lower == 1) & (capitalizes | (is_weak == 1))
    starts = start[~is_abbreviation & ~continues & tokens.begin_at(start)]
    return np.append(starts, _thai_starts(text)) if "า" in text else starts


def _may_abbreviate(text: str, period: int) -> bool:
    """The tokenizer also leaves a period on letters that it does not know in this form."""
    before = text[period - 1]
    is_unknown = "\u0300" <= before <= "\u036f" or "\ufb00" <= before <= "\ufefc"
    return before != "." and text[period + 1] != "[" and not is_unknown


def _thai_starts(text: str) -> np.ndarray:
    """Thai has no full stop, and a space between sentences. Short phrases are spaced too."""
    starts = [0]
    for space in _THAI_SPACE.finditer(text):
        if space.start() - starts[-1] >= SHORTEST_THAI_SENTENCE:
            starts.append(space.end())
    return np.array(starts[1:], dtype=int)


def _take_in_furniture(tokens: _Tokens, starts: np.ndarray, structure: Structure) -> None:
    """Move each start back over the labels, stamps and tags that open its block or line."""
    openings = np.array(
        [
            start
            for block, (start, _) in zip(structure.blocks, structure.bounds.tolist(), strict=True)
            if block.kind not in _PASSED_OVER or block.name in ("label", "time")
        ]
        + [len(starts)]
    )
    found = starts.nonzero()[0]
    previous = tokens.visible[tokens.visible.searchsorted(found) - 1]
    starts[found] = False
    starts[np.minimum(openings[openings.searchsorted(previous, side="right")], found)] = True


def _edges(starts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.flatnonzero(starts[1:]) + 1, [len(starts)]])


def _unpunctuated(
    tokens: _Tokens, starts: np.ndarray, after_stop: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """A mask of the tokens in stretches that punctuation does not divide into sentences."""
    n_stops = after_stop.sum() + any(char in _STOPS for char in tokens.text.rstrip()[-3:])
    if not n_stops or (tokens.is_word & free).sum() > UNPUNCTUATED_TEXT * (n_stops + 1):
        return free
    edges = _edges(starts)
    words = np.diff(tokens.words_before[edges])
    marks = np.add.reduceat(tokens.is_punct, edges[:-1], dtype=int)
    run_on = (words > UNPUNCTUATED_SENTENCE) & (marks <= words / WORDS_PER_COMMA)
    return free & np.repeat(run_on | (words > LONGEST_SENTENCE), np.diff(edges))


def _pauses(doc: Doc, tokens: _Tokens, structure: Structure) -> tuple[np.ndarray, int]:
    """The tokens that open a cue or else a line, and the fewest words to put between two cuts."""
    cues = [cue.start_char for cue in get_cues(doc)] or [
        block.start_char for block in structure.blocks if block.name == "time"
    ]
    if not cues:
        lines = [line_end.end() for line_end in re.finditer("\n", tokens.text)]
        return tokens.following(lines), SHORTEST_PIECE
    # A cue holds a word or twenty, as its program chose, so cues are gathered to a steady size.
    is_long = tokens.words_before[-1] > UNPUNCTUATED_TEXT
    return tokens.following(cues), GATHERED_CUES if is_long else SHORTEST_PIECE


def _cut_at_pauses(tokens: _Tokens, starts: np.ndarray, pauses: np.ndarray, shortest: int) -> None:
    last = 0
    for i in np.flatnonzero(starts | pauses).tolist():
        if starts[i] or tokens.words_before[i] - tokens.words_before[last] >= shortest:
            starts[i] = True
            last = i


def _cut_into_runs(tokens: _Tokens, starts: np.ndarray, unpunctuated: np.ndarray) -> None:
    edges = _edges(starts)
    for piece in np.flatnonzero(np.diff(tokens.words_before[edges]) > 2 * RUN):
        start, end = edges[piece : piece + 2]
        allowed = unpunctuated[start:end] & tokens.is_word[start:end]
        # Where words are spaced, a cut must not part "do" from "n't".
        spaced = allowed & tokens.follows_space[start:end]
        places = start + np.flatnonzero(spaced if 2 * spaced.sum() > allowed.sum() else allowed)
        n_runs = round(len(places) / RUN)
        starts[places[np.arange(1, n_runs) * len(places) // max(n_runs, 1)]] = True

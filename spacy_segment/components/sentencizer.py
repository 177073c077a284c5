"""Sentence boundaries for text as it comes: wrapped, marked up, or without punctuation."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IDX, IS_PUNCT, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.pipeline import Pipe, Sentencizer
from spacy.tokens import Doc

from ..structure.layout import find_layout, unify_line_ends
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
        tokens = _Tokens(doc)
        layout = find_layout(tokens.text)
        cues = get_cues(doc)
        turns = [cue.start_char for last, cue in pairwise(cues) if cue.speaker != last.speaker]
        free = tokens.outside(layout.sealed)
        after_stop = tokens.following(_after_stops(tokens)) & free
        starts = after_stop | (tokens.following(layout.starts + turns) & free)

        unpunctuated = _unpunctuated(tokens, starts, after_stop, free)
        if unpunctuated.any():
            line_starts = (match.end() for match in re.finditer("\n", tokens.text))
            pauses = tokens.following([cue.start_char for cue in cues] or list(line_starts))
            _cut_at_pauses(tokens, starts, pauses & unpunctuated)
            _cut_into_runs(tokens, starts, unpunctuated)

        # Whitespace that opens the document belongs to the first sentence.
        starts[tokens.visible[:1]] = False
        starts[0] = True
        return starts


class _Tokens:
    """The arrays of a Doc that sentence rules need."""

    def __init__(self, doc: Doc) -> None:
        orths, spaces, offsets, is_space, is_punct = doc.to_array(
            [ORTH, SPACY, IDX, IS_SPACE, IS_PUNCT]
        ).T
        # doc.text visits every token in Python; this visits every distinct one.
        distinct, inverse = np.unique(orths, return_inverse=True)
        words = np.array([doc.vocab.strings[orth] for orth in distinct.tolist()], dtype=object)
        pieces = np.stack([words, words + " "])[spaces, inverse]
        self.text = unify_line_ends("".join(pieces.tolist()))
        self.offsets = offsets.astype(np.int64)
        self.visible = np.flatnonzero(is_space == 0)
        self.is_punct = is_punct == 1
        self.is_word = (is_space == 0) & ~self.is_punct
        self.words_before = np.concatenate([[0], np.cumsum(self.is_word)])
        self.follows_space = np.concatenate([[True], (spaces | is_space)[:-1] == 1])

    def following(self, positions: list[int] | np.ndarray) -> np.ndarray:
        """A mask of the first visible token at or after each character position."""
        found = np.searchsorted(self.offsets[self.visible], positions)
        mask = np.zeros(len(self.offsets), dtype=bool)
        mask[self.visible[found[found < len(self.visible)]]] = True
        return mask

    def outside(self, ranges: list[tuple[int, int]]) -> np.ndarray:
        """A mask of the tokens that begin in no (start, end] of these ordered ranges."""
        return np.searchsorted(np.ravel(ranges), self.offsets) % 2 == 0


def _after_stops(tokens: _Tokens) -> np.ndarray:
    """The character positions at which a sentence follows a full stop or its like."""
    text = tokens.text
    rows = [
        (
            end.start(),
            end.end(),
            end["stop"] == "." and text[end.start() - 1] != "." and text[end.start() + 1] != "[",
            text[end.end()].islower(),
            bool(end["closers"]) or text.endswith(("..", "…"), 0, end.start() + 1),
        )
        for end in _SENTENCE_END.finditer(text)
    ]
    stop, start, is_period, is_lower, is_weak = np.array(rows, dtype=int).reshape(-1, 5).T
    # The tokenizer knows its language's abbreviations, and leaves the period on them.
    is_abbreviation = (is_period == 1) & ~np.isin(stop, tokens.offsets)
    # A small letter continues the sentence, unless this writer starts sentences with them.
    capitalizes = 2 * is_lower.sum() < len(is_lower)
    continues = (is_lower == 1) & (capitalizes | (is_weak == 1))
    return start[~is_abbreviation & ~continues & np.isin(start, tokens.offsets)]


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


def _cut_at_pauses(tokens: _Tokens, starts: np.ndarray, pauses: np.ndarray) -> None:
    last = 0
    for i in np.flatnonzero(starts | pauses).tolist():
        if starts[i] or tokens.words_before[i] - tokens.words_before[last] >= SHORTEST_PIECE:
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

"""Sentence boundaries for text as it comes: wrapped, marked up, or without punctuation."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import IS_PUNCT, IS_SPACE, SENT_START, SPACY
from spacy.tokens import Doc

from ..timing import get_cues
from .blocks import BODY_KINDS
from .paragraphs import LABEL
from .patterns import BULLET, CLOSERS, STOPS
from .storage import Structure, covered, indexed_structure
from .tokens import blank_ranges, unify_line_ends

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

_VISIBLE = re.compile(r"\S")
_ROW = re.compile(r"[\r\n][ \t]*(?![ \t])(?=[^\w\r\n]*\w)")
_MARK = re.compile(f"[> ]*(?:{BULLET.pattern}|{LABEL.pattern}\n)", re.VERBOSE)
# Not beside the marks for repetition and abbreviation, which are always spaced.
_THAI_SPACE = re.compile(r"(?<=[ก-ฮะ-ๅ็-๎])[ \xa0]+(?=[ก-ฮเ-ไ](?:[ก-๎]|(?<=ๆ) ){7})")

_UNSPACED_STOPS = "。｡！？"
_GAP = r"\s+(?:>[> ]*\n\s*)*"  # with the blank lines of a block quote


def _after(words: str) -> str:
    """A pattern for the place after one of these words and its period."""
    return "(?:" + "|".join(rf"(?<=\b{word}\.)" for word in words.split()) + ")"


# Abbreviations whose period the tokenizers split off: "cf. Ames", "Fig. 2", "Fed. R. Civ. P. 12".
_SHORT_NAME = " ".join(f"[A-Z][a-z]{{{n}}}" for n in range(4))
_BEFORE_NUMBER = "fig figs eq eqs no nos nr vol pp ref refs ch sec art tab al approx ca"
_GOES_ON = (
    rf"{_after('[Cc]f v vs viz resp incl [Vv]gl bzw')}"
    rf"|(?=\s*[(\[]?\d)(?:{_after(f'{_SHORT_NAME} {_BEFORE_NUMBER}')}|(?<=\. \.))"
    rf"|(?=(?: [A-Z][a-z]{{0,3}}\.){{1,4}} \d| §){_after(_SHORT_NAME)}"
)
_SENTENCE_END = re.compile(
    rf"[{STOPS}](?![{STOPS}]| \.(?![^\s.])|{_GOES_ON})"
    rf"(?:(?P<closers>{CLOSERS}){_GAP}|(?<=[{_UNSPACED_STOPS}])[”’」』）】》]*)(?=\S)"
)
# No sentence ends inside a few words in brackets, such as "(2d Cir. 1994)".
_ASIDE = re.compile(r"\((?<=[^.!?\s][ \n].)[^()]{1,100}\)")


def set_sentence_starts(doc: Doc) -> Doc:
    """Set sentence starts from punctuation, layout and cues, where none are set yet."""
    # Signed values in an unsigned array: 1 starts a sentence, -1 does not, 0 is undecided.
    flags = doc.to_array(SENT_START).view(np.int64)
    if not flags.all():
        predicted = np.where(_sentence_starts(doc), 1, -1)
        merged: Any = np.where(flags, flags, predicted).astype(np.uint64)
        doc.from_array([SENT_START], merged)
    return doc


def _sentence_starts(doc: Doc) -> np.ndarray:
    """For each token, whether it starts a sentence."""
    structure = indexed_structure(doc)
    tokens = _Tokens(structure)
    block_starts, free = _blocks(tokens, structure)
    after_stop = tokens.at(_after_stops(tokens)) & free
    starts = after_stop | (tokens.at(block_starts) & free)

    unpunctuated = _unpunctuated(tokens, starts, after_stop, free)
    if unpunctuated is not None:
        pauses, shortest = _pauses(doc, tokens, structure)
        _cut_at_pauses(tokens, starts, pauses & unpunctuated, shortest)
        _cut_into_runs(tokens, starts, unpunctuated)

    # Whitespace and furniture that open the document belong to the first sentence.
    starts &= ~tokens.at([len(tokens.text) - len(tokens.text.lstrip())])
    if len(structure.furniture):
        _take_in_furniture(tokens, starts, structure)
    starts[:1] = True
    return starts


class _Tokens:
    """What sentence rules read of a Doc, with furniture as whitespace. Prose needs little of it."""

    def __init__(self, structure: Structure) -> None:
        self.doc, self.is_visible = structure.doc, structure.is_visible
        self.offsets, furniture = structure.columns.starts, structure.characters("furniture")
        self.text = blank_ranges(unify_line_ends(structure.columns.text), furniture.tolist())

    @cached_property
    def is_word(self) -> np.ndarray:
        return (self.doc.to_array(IS_PUNCT) == 0) & self.is_visible

    @cached_property
    def words_before(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.is_word)])

    @cached_property
    def follows_space(self) -> np.ndarray:
        return np.append(True, self.doc.to_array([SPACY, IS_SPACE])[:-1].any(axis=1))

    def at(self, positions: list[int] | np.ndarray) -> np.ndarray:
        """A mask of the first token at or after each character position."""
        mask = np.zeros(len(self.offsets) + 1, dtype=bool)
        mask[self.offsets.searchsorted(positions)] = True
        return mask[:-1]

    def following(self, positions: list[int]) -> np.ndarray:
        """The same for the first visible token."""
        visible = np.append(self.is_visible.nonzero()[0], len(self.offsets))
        found = visible[visible.searchsorted(self.offsets.searchsorted(positions))]
        return np.bincount(found, minlength=len(self.offsets) + 1)[:-1] > 0

    def begin_at(self, positions: np.ndarray) -> np.ndarray:
        """For each character position, whether a token begins there."""
        return self.offsets.take(self.offsets.searchsorted(positions), mode="clip") == positions


def _blocks(tokens: _Tokens, structure: Structure) -> tuple[list[int], np.ndarray]:
    """Where each block's content begins, and a mask of the tokens that may start a sentence.

    None may inside a heading, code or a table, or directly after a bullet or number.
    """
    starts, sealed = [], []
    for kind in ("turn", *BODY_KINDS):
        for start, end in structure.characters(kind).tolist():
            if first := _VISIBLE.search(tokens.text, start, end):
                starts.append(start := first.start())
                if kind in ("heading", "code", "table"):
                    sealed.append((start + 1, end))
                elif kind != "turn" and (mark := _MARK.match(tokens.text, start, end)):
                    sealed.append((start + 1, min(mark.end() + 1, end)))
    ranges = tokens.offsets.searchsorted(sealed) if sealed else np.zeros((0, 2), dtype=np.int64)
    return starts, ~covered(ranges, len(tokens.offsets))


def _after_stops(tokens: _Tokens) -> np.ndarray:
    """The character positions at which a sentence follows a full stop or its like."""
    text = tokens.text
    ends = list(_SENTENCE_END.finditer(text))
    # A small letter continues the sentence, unless this writer starts sentences with them.
    small = {end for end in ends if text[end.end()].islower()}
    if 2 * len(small) >= len(ends):
        small = {
            e for e in small if e["closers"] or text.endswith(("..", ". .", "…"), 0, e.start() + 1)
        }
    stops, starts = np.array([e.span() for e in ends if e not in small], np.int64).reshape(-1, 2).T
    asides = np.array([aside.span() for aside in _ASIDE.finditer(text)], np.int64).ravel()
    is_start = tokens.begin_at(starts) & (asides.searchsorted(starts, "right") % 2 == 0)
    # The tokenizer knows its language's abbreviations, and leaves the period on them.
    for i in (~tokens.begin_at(stops)).nonzero()[0].tolist():
        is_start[i] &= not _may_abbreviate(
            tokens.doc[tokens.offsets.searchsorted(stops[i]) - 1].text
        )
    return np.append(starts[is_start], _thai_starts(text)) if "า" in text else starts[is_start]


def _may_abbreviate(token: str) -> bool:
    """The tokenizer also leaves a period on letters that it does not know in this form."""
    before = token[-2:-1]
    is_unknown = "\u0300" <= before <= "\u036f" or "\ufb00" <= before <= "\ufefc"
    return token[-1] == "." and before != "." and not is_unknown


def _thai_starts(text: str) -> np.ndarray:
    """Thai has no full stop, and a space between sentences. Short phrases are spaced too."""
    starts = [0]
    for space in _THAI_SPACE.finditer(text):
        if space.start() - starts[-1] >= SHORTEST_THAI_SENTENCE:
            starts.append(space.end())
    return np.array(starts[1:], dtype=int)


def _take_in_furniture(tokens: _Tokens, starts: np.ndarray, structure: Structure) -> None:
    """Move each start back over the labels, stamps and tags that open its block or line."""
    s = structure
    labels = s.furniture[[name in ("label", "time") for name in s.names("furniture")]]
    kinds = labels, s.turns, s.headings, s.paragraphs, s.list_items, s.code, s.tables
    openings = np.append(np.sort(np.concatenate(kinds)[:, 0]), len(starts))
    found = starts.nonzero()[0]
    visible = np.append(-1, tokens.is_visible.nonzero()[0])
    previous = visible[visible.searchsorted(found) - 1]
    starts[found] = False
    starts[np.minimum(openings[openings.searchsorted(previous, side="right")], found)] = True


def _edges(starts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.flatnonzero(starts[1:]) + 1, [len(starts)]])


def _unpunctuated(
    tokens: _Tokens, starts: np.ndarray, after_stop: np.ndarray, free: np.ndarray
) -> np.ndarray | None:
    """A mask of the tokens in stretches that punctuation does not divide, if there are any."""
    n_stops = after_stop.sum() + any(char in STOPS for char in tokens.text.rstrip()[-3:])
    most = UNPUNCTUATED_TEXT * (n_stops + 1)
    if not n_stops or (len(free) > most and (tokens.is_word & free).sum() > most):
        return free
    edges = _edges(starts)
    if (edges[1:] - edges[:-1]).max() <= UNPUNCTUATED_SENTENCE:
        return None
    words = np.diff(tokens.words_before[edges])
    marks = np.add.reduceat(tokens.is_visible & ~tokens.is_word, edges[:-1], dtype=int)
    run_on = (words > UNPUNCTUATED_SENTENCE) & (marks <= words / WORDS_PER_COMMA)
    run_on |= words > LONGEST_SENTENCE
    return free & np.repeat(run_on, np.diff(edges)) if run_on.any() else None


def _pauses(doc: Doc, tokens: _Tokens, structure: Structure) -> tuple[np.ndarray, int]:
    """The tokens that open a cue or else a line, and the fewest words to put between two cuts."""
    stamps = structure.characters("furniture")[[n == "time" for n in structure.names("furniture")]]
    cues = [cue.start_char for cue in get_cues(doc)] or stamps[:, 0].tolist()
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


def row_starts(structure: Structure) -> np.ndarray:
    """The tokens at which a table or code can be cut, if it is too long to stay one sentence."""
    ranges = np.vstack([structure.characters("table"), structure.characters("code")]).tolist()
    text = structure.columns.text if ranges else ""
    # The first row stays with the header or fence above it.
    rows = [row.end() for pair in sorted(ranges) for row in list(_ROW.finditer(text, *pair))[1:]]
    return structure.columns.starts.searchsorted(rows)

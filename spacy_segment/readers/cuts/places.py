"""Where a Doc can be cut, and which of those places a cut in another copy of its text means."""

import re
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from spacy.tokens import Doc

from ...structure import Block, get_structure
from ...structure.tokens import blank_out

# The share of words that two copies have in common. The text of a PDF, a web page or captions
# changes with the reader's version, and plain text only as Markdown rewrites it.
SHARED_IF_CONVERTED, SHARED_IF_PLAIN = 0.6, 0.97
_RUN = 4  # words in a row that show two texts to agree again

_LETTERS = r"[^\W_\u3040-\u9fff]+"
# Chinese and Japanese count by their characters, and a word divided at a line end is one.
_WORD = re.compile(rf"[\u3040-\u9fff]|{_LETTERS}(?:[-\xad]\s+(?![A-Z\d]){_LETTERS})*")

# The words of a text, and the same without its titles.
Words = tuple[list[str], list[object]]


class Cut(NamedTuple):
    token: int
    title: str | None
    level: int = 0


class Places:
    """The starts of a Doc's sentences, in characters and in tokens."""

    def __init__(self, doc: Doc, spans_key: str) -> None:
        self.doc, self.text, self.blocks = doc, doc.text, get_structure(doc).blocks
        self.name = doc.user_data.get("id", "this text")
        self.headings = [block for block in self.blocks if block.kind == "heading"]
        segments = list(doc.spans.get(spans_key, ()))
        self.current = {segment.start_char for segment in segments}
        # Segments made of other units than sentences must come back too.
        self.tokens = {span.start_char: span.start for span in (*doc.sents, *segments)}
        self.chars = sorted(self.tokens)

    def nearest(self, char: int) -> int:
        """The token that starts the sentence nearest to a character; the earlier of two."""
        after = bisect_left(self.chars, char)
        near = self.chars[max(after - 1, 0) : after + 1]
        return self.tokens[min(near, key=lambda start: abs(start - char))]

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


# What a file holds for one document.
DocumentCuts = Callable[[Places], Iterable[Cut]]


class Alignment:
    """The words that a Doc shares with the text in a file of cuts, which has `titles` added.

    A few differences give a warning, and many an error.
    """

    def __init__(self, places: Places, text: str, titles: Sequence[Block] = ()) -> None:
        self.places = places
        content = blank_out(places.text, (b for b in places.blocks if b.kind == "furniture"))
        theirs, ours = list(_WORD.finditer(text)), list(_WORD.finditer(content))
        untitled = blank_out(text, titles)
        pairs = _shared(
            (_spelled(theirs), _left_in(untitled, theirs)),
            (_spelled(ours), _left_in(blank_out(content, places.headings), ours)),
        )
        # Of each shared word, and in the Doc also of the end of the text.
        self.file_starts = [theirs[i].start() for i, _ in pairs]
        self.doc_starts = [*(ours[j].start() for _, j in pairs), len(places.text)]
        self.previous_ends = [0, *(ours[j].end() for _, j in pairs)]

        # Markdown rewrites headings, code and numbers, and repeats labels and table headers.
        content = blank_out(content, (b for b in places.blocks if b.kind in ("heading", "code")))
        shared, body = set(self.doc_starts), list(_WORD.finditer(untitled))
        known = {*_spelled([*ours, *_WORD.finditer(places.text)]), "Speaker"}
        known.update(word for block in places.blocks for word in _WORD.findall(block.name))
        lacking = [
            w.start() for w in ours if w.start() not in shared and content[w.start()].isalpha()
        ]
        added = [
            w.start()
            for w, key in zip(body, _spelled(body), strict=True)
            if key not in known and key[0].isalpha()
        ]
        if not (n_different := len(lacking) + len(added)):
            return
        fewest, most = sorted([len(body), len(ours)])
        about = places.doc.user_data
        if about.get("input_format") in (None, "markdown") and not about.get("left_out"):
            is_other = n_different > (1 - SHARED_IF_PLAIN) * most
        else:
            is_other = len(pairs) + 1 < max(SHARED_IF_CONVERTED * fewest, most / 3)
        if is_other:
            n = bisect_left(self.doc_starts if lacking else self.file_starts, (lacking or added)[0])
            i, j = pairs[n - 1] if n else (-1, -1)
            char = ours[j + 1].start() if ours[j + 1 :] else len(places.text)
            raise ValueError(
                f"it does not belong to {places.name}: at line "
                f"{places.text.count(chr(10), 0, char) + 1} (character {char:,}) the text has "
                f"{_excerpt(ours[j + 1 :])}, and the cuts have {_excerpt(theirs[i + 1 :])}. "
                "Edit only the cuts and titles."
            )
        warnings.warn(
            f"The text of {places.name} is not quite the one that the cuts were written for. Each "
            "cut was placed by the words around it.",
            stacklevel=2,
        )

    def place(self, start: int, end: int) -> int:
        """The Doc's character for a cut at `start`, where any title runs to `end`."""
        places, first = self.places, bisect_left(self.file_starts, start)
        low, high = self.previous_ends[first], self.doc_starts[bisect_left(self.file_starts, end)]
        # In the gap, prefer the segmenter's cut, then a heading, then the last sentence.
        starts = places.between(low, self.doc_starts[first]) or places.between(low, high)
        chars = [char for char in starts if char in places.current]
        near = (h for h in places.headings if low < h.end_char and h.start_char <= high)
        chars += [h.start_char for h in near if _WORD.search(places.text, low, h.end_char)]
        return [*chars, *starts[-1:], high][0] if first else 0


def _spelled(words: list[re.Match[str]]) -> list[str]:
    return [word[0] if word[0].isalnum() else re.sub(r"\W", "", word[0]) for word in words]


def _left_in(text: str, words: list[re.Match[str]]) -> list[object]:
    """The words, with one that matches nothing in the place of each that `text` has made blank."""
    pairs = zip(words, _spelled(words), strict=True)
    return [object() if text[word.start()].isspace() else key for word, key in pairs]


def _shared(theirs: Words, ours: Words) -> list[tuple[int, int]]:
    """The indexes of the words in common.

    The bodies are read in step, since a search for the longest match would confuse a passage with
    its repetition. Titles repeat words too, so they only take what is left in the gaps.
    """
    (old, old_body), (new, new_body) = theirs, ours
    runs = defaultdict(list)
    for j in range(len(new) - _RUN + 1):
        runs[tuple(new_body[j : j + _RUN])].append(j)
    pairs: list[tuple[int, int]] = []
    i = j = 0
    while i < len(old) and j < len(new):
        next_i, next_j = len(old), len(new)  # where they agree again after the fewest words
        for start in range(i, len(old)):
            if start + j >= next_i + next_j:
                break
            places = runs.get(tuple(old_body[start : start + _RUN]), [])
            if (n := bisect_left(places, j)) < len(places) and start + places[n] < next_i + next_j:
                next_i, next_j = start, places[n]
        for a, b, n in SequenceMatcher(None, old[i:next_i], new[j:next_j]).get_matching_blocks():
            pairs += [(i + a + k, j + b + k) for k in range(n)]
        i, j = next_i, next_j
        while i < len(old) and j < len(new) and old_body[i] == new_body[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
    return pairs


def _excerpt(words: list[re.Match[str]]) -> str:
    if not words:
        return "nothing more"
    return repr(" ".join(words[0].string[words[0].start() :][:200].split())[:40])

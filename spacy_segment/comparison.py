"""What changed between two versions of a document."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc, Span

from .core.arrays import Ints, Matrix
from .core.pairing import Link, Units, have_moved, pair_units
from .describe.sections import headings_at
from .describe.titles import titles_for
from .features.embeddings import Passages, make_sentence_encoder, make_word_vectors
from .features.units import has_sentences, sentence_starts
from .features.verbatim import Verbatim, wordings
from .features.words import make_words
from .structure import Structure, get_structure
from .structure.sentences import set_sentence_starts

Status = Literal["same", "changed", "added", "removed"]

# All in words and punctuation marks.
_LONGEST_UNIT = 200
_SIGNATURE = 8  # by which a place in one version is known in the other
_LONGEST_EXACT_DIFF = 2000  # beyond it, difflib saves time by passing over common words
_SHORTEST_MATCH = 3  # between two edits. A shorter one is part of both.


class Edit(NamedTuple):
    """Characters of the old Doc, and those that replace them in the new. One side may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Pair(NamedTuple):
    """A part of the old version, and what became of it. An added or removed part has one side."""

    status: Status
    moved: bool
    similarity: float  # the share of the words of both sides that stayed
    old: Span | None
    new: Span | None
    old_title: str | None
    new_title: str | None
    edits: list[Edit]  # of a changed part


def compare(
    old_doc: Doc, new_doc: Doc, *, encoder: str | Callable[[list[str]], Any] | None = None
) -> list[Pair]:
    """Pair the parts of two versions, in the new one's order. Each side's parts tile its Doc.

    A removed part follows its old neighbour. Rewording is told by shared words, and by the Docs'
    word vectors or `encoder`: a sentence-transformers model, or a function from texts to vectors.
    """
    if not isinstance(old_doc, Doc) or not isinstance(new_doc, Doc):
        raise ValueError("compare needs two Docs. Make them with nlp(text), or with read_docs.")
    structures = [get_structure(old_doc), get_structure(new_doc)]
    old, new = versions = list(map(_Version, structures, wordings(structures)))
    _share_edges(versions)
    links = pair_units(*_units(versions, encoder)) if old.words and new.words else []
    parts = list(_parts(_joined(links, old, new), old, new))
    old_sides = old.sides([link.old for link, _ in parts])
    new_sides = new.sides([link.new for link, _ in parts])
    pairs = []
    for link, moved in parts:
        old_span, old_title = old_sides.get(link.old, (None, None))
        new_span, new_title = new_sides.get(link.new, (None, None))
        status = _status(link, old, new)
        similarity, edits = _diff(link, old, new) if status == "changed" else (status == "same", [])
        sides = old_span, new_span, old_title, new_title
        pairs.append(Pair(status, moved, float(similarity), *sides, edits))
    return pairs


class _Version:
    """One Doc, cut into units: its paragraphs, or pieces of them. Edges count words."""

    def __init__(self, structure: Structure, wording: Verbatim) -> None:
        self.doc = doc = structure.doc
        self.wording, self.words, self._offsets = wording, wording.words, structure.columns.starts
        self.sentences = self._places(_sentences_and_rows(structure))
        self.headings = self._places(structure.headings[:, 0])
        is_block = [block.kind not in ("page", "furniture") for block in structure.blocks]
        blocks = self._places(structure.bounds[is_block, 0])
        # For each word before which the Doc can be cut, the token at which it is.
        self.cuts = self._places(np.arange(len(doc))) | self.sentences | blocks
        self.paragraphs = {0, *blocks, *self._pieces([0, *blocks, len(self.words)])}
        self.edges = sorted(self.paragraphs) + [len(self.words)] * bool(len(doc))

    def _places(self, tokens: Ints) -> dict[int, int]:
        """For each word but the first that one of these tokens leads up to, the last such token."""
        offsets, (_, starts, ends) = self._offsets[tokens], self.wording
        words = starts.searchsorted(offsets)
        is_between = (words > 0) & (words < len(starts)) & (np.append(0, ends)[words] <= offsets)
        return dict(zip(words[is_between].tolist(), tokens[is_between].tolist(), strict=True))

    def _pieces(self, paragraphs: list[int]) -> Iterator[int]:
        """Sentence starts that part the long paragraphs about evenly."""
        sentences = [*self.sentences, len(self.words)]
        for start, end in pairwise(paragraphs):
            for target in np.linspace(start, end, (end - start) // _LONGEST_UNIT + 2)[1:-1]:
                if (edge := sentences[bisect_right(sentences, target)]) < end:
                    yield edge

    def token_edges(self) -> list[int]:
        return [0, *(self.cuts[edge] for edge in self.edges[1:-1]), len(self.doc)]

    def words_of(self, units: range) -> list[str]:
        return self.words[self.edges[units.start] : self.edges[units.stop]]

    def sections(self, start: int, stop: int) -> list[range]:
        """These units, parted at each heading."""
        starts = [i for i in range(start, stop) if i == start or self.edges[i] in self.headings]
        return [range(*bounds) for bounds in pairwise([*starts, stop])]

    def characters(self, units: range, first: int, stop: int) -> tuple[int, int]:
        """Of some words of these units. Without any, the end of the word before."""
        (_, starts, ends), origin = self.wording, self.edges[units.start]
        end = int(ends[origin + stop - 1] if stop else starts[origin])
        return int(starts[origin + first]) if first < stop else end, end

    def shift_to_sentence(self, units: range, first: int, stop: int, room: range) -> int:
        """How far these words can slide over equal ones, so that they begin with a sentence."""
        origin = self.edges[units.start]
        start, end = origin + first, origin + stop
        for shift in sorted(room, key=abs):
            if start + shift == origin or start + shift in self.sentences:
                low, high = sorted((0, shift))
                if self.words[start + low : start + high] == self.words[end + low : end + high]:
                    return shift
        return 0

    def sides(self, runs: list[range]) -> dict[range, tuple[Span, str]]:
        """The Span of each run of units, with the heading in force, or else a phrase."""
        edges = self.token_edges()
        spans = {run: self.doc[edges[run.start] : edges[run.stop]] for run in runs if run}
        titles = {run: "".join(headings_at(span)[-1:]) for run, span in spans.items()}
        if untitled := sorted((run for run in spans if not titles[run]), key=min):
            bounds = [(spans[run].start, spans[run].end) for run in untitled]
            titles.update(zip(untitled, titles_for(self.doc, bounds), strict=True))
        return {run: (span, titles[run]) for run, span in spans.items()}


def _sentences_and_rows(structure: Structure) -> Ints:
    """The tokens that start a sentence, or a line of a table or of code."""
    doc = structure.doc
    if not len(doc):
        return np.zeros(0, dtype=np.int64)
    rows = [
        token.i + 1
        for start, end in [*structure.tables, *structure.code]
        for token in doc[start : end - 1]
        if "\n" in token.text
    ]
    starts = sentence_starts(doc if has_sentences(doc) else set_sentence_starts(doc.copy()))
    return np.union1d(starts, np.array(rows, dtype=np.int64))


def _share_edges(versions: list[_Version]) -> None:
    """Cut each version wherever the other is cut, so that equal text has equal units.

    A PDF and a Word file disagree on paragraphs, and authors split and merge them. A place is known
    by the words around it, or by those on one side if a sentence starts there.
    """
    half = _SIGNATURE // 2

    def signatures(words: list[str], at: int) -> list[tuple]:
        before, after = words[max(at - _SIGNATURE, 0) : at], words[at : at + _SIGNATURE]
        return [(*before[-half:], None, *after[:half]), (*before, None), (None, *after)]

    known = {found for v in versions for edge in v.edges for found in signatures(v.words, edge)}
    neighbours = {(v.words[edge - 1], v.words[edge]) for v in versions for edge in v.edges[1:-1]}
    for version in versions:
        words = version.words
        edges = {at for at in version.sentences if not known.isdisjoint(signatures(words, at))}
        likely = (at for at in version.cuts if (words[at - 1], words[at]) in neighbours)
        edges.update(at for at in likely if signatures(words, at)[0] in known)
        version.edges[1:-1] = sorted(edges.union(version.edges[1:-1]))


def _units(versions: list[_Version], encoder: Any) -> Iterator[Units]:
    """Both versions' units, with their terms weighed and their vectors centred together."""
    passages = []
    for version in versions:
        edges = np.array(version.token_edges())
        passages.append(Passages(version.doc, edges, make_words()(version.doc, edges)))
    weights = _tf_idf(passages)
    embed = make_word_vectors() if encoder is None else make_sentence_encoder(encoder)
    vectors, n_old = _centred(embed(passages), weights), len(passages[0].edges) - 1
    for version, rows in zip(versions, (slice(n_old), slice(n_old, None)), strict=True):
        words = [tuple(version.words[start:end]) for start, end in pairwise(version.edges)]
        continues = np.array([edge not in version.paragraphs for edge in version.edges[:-1]])
        yield Units(words, weights[rows], vectors[rows], continues)


def _tf_idf(passages: list[Passages]) -> csr_array:
    """A row for each unit of both versions. A term that is in one unit only weighs 1."""
    numbers: dict[str, int] = {}
    columns, is_content, sizes = [], [], []
    for _, _, terms in passages:
        own = np.array([numbers.setdefault(name, len(numbers)) for name in terms.names], dtype=int)
        columns.append(own[terms.ids])
        is_content.append(~terms.is_stop[terms.ids])
        sizes += np.diff(terms.offsets).tolist()
    cells = np.repeat(np.arange(len(sizes)), sizes), np.concatenate(columns)
    counts = csr_array((np.float32(np.concatenate(is_content)), cells), (len(sizes), len(numbers)))
    counts.eliminate_zeros()
    idf = np.log1p(len(sizes) / np.bincount(counts.indices)[counts.indices]) / np.log1p(len(sizes))
    counts.data = ((1 + np.log(counts.data)) * idf).astype(np.float32)
    return counts


def _centred(found: Sequence[Matrix | None], weights: csr_array) -> Matrix:
    """Vectors without what all units share, each as long as its unit's row of `weights`."""
    old, new = found
    if old is None or new is None:
        return np.zeros((weights.shape[0], 0), dtype=np.float32)
    vectors = np.concatenate([old, new])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    # Shrunk, since the mean of very few units would make any two of them opposites.
    vectors -= vectors.sum(axis=0) / (len(vectors) + 2)
    return vectors * np.sqrt(weights.power(2).sum(axis=1))[:, None]


def _status(link: Link, old: _Version, new: _Version) -> Status:
    if not (link.old and link.new):
        return "removed" if link.old else "added"
    return "same" if old.words_of(link.old) == new.words_of(link.new) else "changed"


def _joined(links: list[Link], old: _Version, new: _Version) -> list[Link]:
    """Neighbours of one status within a new paragraph are one link."""
    joined = links[:1]
    for last, link in pairwise(links):
        if (
            (last.old.stop, last.new.stop) == (link.old.start, link.new.start)
            and new.edges[link.new.start] not in new.paragraphs
            and _status(last, old, new) == _status(link, old, new)
        ):
            runs = zip(joined.pop(), link, strict=True)
            link = Link(*(range(first.start, second.stop) for first, second in runs))
        joined.append(link)
    return joined


def _parts(links: list[Link], old: _Version, new: _Version) -> Iterator[tuple[Link, bool]]:
    """Every unit of both versions, and whether it moved. A side without units is empty."""
    # By shared pairs of words, so that a slight likeness does not make a close one seem moved.
    weights = [
        len(set(pairwise(old.words_of(link.old))) & set(pairwise(new.words_of(link.new)))) + 1
        for link in links
    ]
    old_starts = sorted([*(link.old.start for link in links), len(old.edges) - 1])
    new_starts = [*(link.new.start for link in links), len(new.edges) - 1]
    nothing, moves = range(0), have_moved(links, weights).tolist()
    for link, moved, following in zip(
        [Link(nothing, nothing), *links], [False, *moves], new_starts, strict=True
    ):
        if link.old:
            yield link, moved
        removed = old.sections(link.old.stop, old_starts[bisect_left(old_starts, link.old.stop)])
        yield from ((Link(run, nothing), False) for run in removed)
        yield from ((Link(nothing, run), False) for run in new.sections(link.new.stop, following))


def _diff(link: Link, old: _Version, new: _Version) -> tuple[float, list[Edit]]:
    """The share of a changed part's words that stayed, and its edits."""
    before, after = old.words_of(link.old), new.words_of(link.new)
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > _LONGEST_EXACT_DIFF)
    changes: list[list[int]] = []
    for kind, *bounds in matcher.get_opcodes():
        if kind != "equal" and changes and bounds[0] - changes[-1][1] < _SHORTEST_MATCH:
            changes[-1][1::2] = bounds[1::2]
        elif kind != "equal":
            changes.append(bounds)
    # To difflib, removing ". It rained" is as good as removing "It rained ."
    for at, (i, j, k, m) in enumerate(changes):
        if i == j or k == m:
            low = changes[at - 1][1] if at else 0
            high = changes[at + 1][0] if at + 1 < len(changes) else len(before)
            version, run = (old, (link.old, i, j)) if k == m else (new, (link.new, k, m))
            shift = version.shift_to_sentence(*run, range(low - i, high - j + 1))
            changes[at] = [bound + shift for bound in changes[at]]
    return matcher.ratio(), [
        Edit(*old.characters(link.old, i, j), *new.characters(link.new, k, m))
        for i, j, k, m in changes
    ]

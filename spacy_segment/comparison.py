"""What changed between two versions of a document."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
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
    parts = _join_runs(_parts(links, old, new), old, new)
    old_sides, new_sides = old.sides([p.old for p in parts]), new.sides([p.new for p in parts])
    pairs = []
    for part, (old_span, old_title), (new_span, new_title) in zip(
        parts, old_sides, new_sides, strict=True
    ):
        is_changed = part.status == "changed"
        similarity, edits = _diff(part, old, new) if is_changed else (part.status == "same", [])
        sides = old_span, new_span, old_title, new_title
        pairs.append(Pair(part.status, part.moved, float(similarity), *sides, edits))
    return pairs


class _Part(NamedTuple):
    status: Status
    moved: bool
    old: range  # of units
    new: range


class _Version:
    """One Doc, cut into units: its paragraphs, or pieces of them. Edges count words."""

    def __init__(self, structure: Structure, wording: Verbatim) -> None:
        self.doc = doc = structure.doc
        self.wording, self.words, self._offsets = wording, wording.words, structure.columns.starts
        self.sentences = self._places(_sentences_and_rows(structure))
        is_block = [block.kind not in ("page", "furniture") for block in structure.blocks]
        self._blocks = self._places(structure.bounds[is_block, 0])
        self.headings = self._places(structure.headings[:, 0])
        self.paragraphs = {0, *self._blocks, *self._pieces()}
        self.edges = sorted(self.paragraphs) + [len(self.words)] * bool(len(doc))

    def _places(self, tokens: Ints) -> dict[int, int]:
        """For each word but the first that one of these tokens leads up to, the last such token."""
        offsets, (_, starts, ends) = self._offsets[tokens], self.wording
        words = starts.searchsorted(offsets)
        return {
            word: token
            for word, token, offset in zip(words.tolist(), tokens.tolist(), offsets, strict=True)
            if 0 < word < len(starts) and ends[word - 1] <= offset
        }

    def _pieces(self) -> Iterator[int]:
        """Sentence starts that part the long paragraphs about evenly."""
        sentences = [*self.sentences, len(self.words)]
        for start, end in pairwise([0, *self._blocks, len(self.words)]):
            for target in np.linspace(start, end, (end - start) // _LONGEST_UNIT + 2)[1:-1]:
                if (edge := sentences[bisect_right(sentences, target)]) < end:
                    yield edge

    def can_cut(self, word: int) -> bool:
        """Not inside a token."""
        starts = self.wording.starts
        return word in self.sentences or starts[word] == self._offsets[self._token_of(word)]

    def _token_of(self, word: int) -> int:
        return int(self._offsets.searchsorted(self.wording.starts[word], side="right")) - 1

    def token_edges(self) -> Ints:
        starts = self.sentences | self._blocks
        inner = [starts.get(edge) or self._token_of(edge) for edge in self.edges[1:-1]]
        return np.array([0, *inner, len(self.doc)][: len(self.edges)])

    def words_of(self, units: range) -> list[str]:
        return self.words[self.edges[units.start] : self.edges[units.stop]]

    def sides(self, runs: list[range]) -> list[tuple[Span | None, str | None]]:
        """The Span of each run of units, with the heading in force, or else a phrase."""
        edges = self.token_edges().tolist()
        spans = {run: self.doc[edges[run.start] : edges[run.stop]] for run in runs if run}
        titles = {run: "".join(headings_at(span)[-1:]) for run, span in spans.items()}
        if untitled := sorted((run for run in spans if not titles[run]), key=min):
            bounds = [(spans[run].start, spans[run].end) for run in untitled]
            titles.update(zip(untitled, titles_for(self.doc, bounds), strict=True))
        return [(spans.get(run), titles.get(run)) for run in runs]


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
        edges.update(
            at
            for at, pair in enumerate(pairwise(words), 1)
            if pair in neighbours and signatures(words, at)[0] in known and version.can_cut(at)
        )
        version.edges[1:-1] = sorted(edges.union(version.edges[1:-1]))


def _units(versions: list[_Version], encoder: Any) -> list[Units]:
    """Both versions' units, with their terms weighed and their vectors centred together."""
    find_terms = make_words()
    token_edges = [version.token_edges() for version in versions]
    passages = [
        Passages(version.doc, edges, find_terms(version.doc, edges))
        for version, edges in zip(versions, token_edges, strict=True)
    ]
    weights = _tf_idf(passages)
    embed = make_word_vectors() if encoder is None else make_sentence_encoder(encoder)
    vectors = _centre(list(embed(passages)), weights)
    n_old = len(token_edges[0]) - 1
    return [
        Units(
            [tuple(version.words[start:end]) for start, end in pairwise(version.edges)],
            weights[rows],
            vectors[rows],
            np.array([edge not in version.paragraphs for edge in version.edges[:-1]]),
        )
        for version, rows in zip(versions, (slice(n_old), slice(n_old, None)), strict=True)
    ]


def _tf_idf(passages: list[Passages]) -> csr_array:
    """A row for each unit of both versions. A term that is in one unit only weighs 1."""
    numbers: dict[str, int] = {}
    rows, columns, n_units = [], [], 0
    for _, edges, terms in passages:
        own = np.array([numbers.setdefault(name, len(numbers)) for name in terms.names], dtype=int)
        is_content = ~terms.is_stop[terms.ids]
        rows.append(n_units + edges.searchsorted(terms.positions[is_content], side="right") - 1)
        columns.append(own[terms.ids[is_content]])
        n_units += len(edges) - 1
    cells = np.concatenate(rows), np.concatenate(columns)
    counts = csr_array((np.ones(len(cells[0]), np.float32), cells), (n_units, len(numbers) + 1))
    frequencies = np.bincount(counts.indices)[counts.indices]
    idf = np.log1p(n_units / frequencies) / np.log1p(n_units)
    counts.data = ((1 + np.log(counts.data)) * idf).astype(np.float32)
    return counts


def _centre(found: list[Matrix | None], weights: csr_array) -> Matrix:
    """Without what all units share, and each as long as its unit's row of `weights`."""
    old, new = found
    if old is None or new is None:
        return np.zeros((weights.shape[0], 0), dtype=np.float32)
    vectors = np.concatenate([old, new])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    # Shrunk, since the mean of very few units would make any two of them opposites.
    vectors -= vectors.sum(axis=0) / (len(vectors) + 2)
    return vectors * np.sqrt(weights.power(2).sum(axis=1))[:, None]


def _parts(links: list[Link], old: _Version, new: _Version) -> Iterator[_Part]:
    """Every unit of both versions, in the new order, with removed ones after their neighbours."""
    nothing = range(0)
    old_starts = sorted([*(link.old.start for link in links), len(old.edges) - 1])

    def removed_from(first: int) -> Iterator[_Part]:
        for i in range(first, old_starts[bisect_right(old_starts, first - 1)]):
            yield _Part("removed", False, range(i, i + 1), nothing)

    def added(first: int, stop: int) -> Iterator[_Part]:
        return (_Part("added", False, nothing, range(j, j + 1)) for j in range(first, stop))

    def weight(link: Link) -> int:
        """So that a slight likeness does not make a close one seem to have moved."""
        return (
            len(set(pairwise(old.words_of(link.old))) & set(pairwise(new.words_of(link.new)))) + 1
        )

    yield from removed_from(0)
    position, moves = 0, have_moved(links, list(map(weight, links)))
    for link, moved in zip(links, moves.tolist(), strict=True):
        yield from added(position, link.new.start)
        is_same = old.words_of(link.old) == new.words_of(link.new)
        yield _Part("same" if is_same else "changed", moved, *link)
        yield from removed_from(link.old.stop)
        position = link.new.stop
    yield from added(position, len(new.edges) - 1)


def _join_runs(parts: Iterator[_Part], old: _Version, new: _Version) -> list[_Part]:
    """Join neighbours of one status within a paragraph; added or removed ones, up to a heading."""
    joined: list[_Part] = []
    for part in parts:
        version, first = (new, part.new.start) if part.new else (old, part.old.start)
        limits = version.paragraphs if part.old and part.new else version.headings
        last = joined[-1] if joined and version.edges[first] not in limits else None
        if last and (*last[:2], last.old.stop, last.new.stop) == (
            *part[:2],
            part.old.start,
            part.new.start,
        ):
            runs = range(last.old.start, part.old.stop), range(last.new.start, part.new.stop)
            joined[-1] = _Part(part.status, part.moved, *runs)
        else:
            joined.append(part)
    return joined


def _diff(part: _Part, old: _Version, new: _Version) -> tuple[float, list[Edit]]:
    """The share of a changed part's words that stayed, and its edits."""
    before, after = old.words_of(part.old), new.words_of(part.new)
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > _LONGEST_EXACT_DIFF)
    changes: list[list[int]] = []
    for kind, *bounds in matcher.get_opcodes():
        if kind != "equal" and changes and bounds[0] - changes[-1][1] < _SHORTEST_MATCH:
            changes[-1][1::2] = bounds[1::2]
        elif kind != "equal":
            changes.append(bounds)

    def characters(version: _Version, units: range, first: int, stop: int) -> tuple[int, int]:
        _, starts, ends = version.wording
        origin = version.edges[units.start]
        end = int(ends[origin + stop - 1] if stop else starts[origin])
        return int(starts[origin + first]) if first < stop else end, end

    return matcher.ratio(), [
        Edit(*characters(old, part.old, i, j), *characters(new, part.new, k, m))
        for i, j, k, m in changes
    ]

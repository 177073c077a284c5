"""Excerpts with labels: from the documents' own headings, and from a parser's noun phrases."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc, Token

from ...core.arrays import Floats, Ints, Matrix
from ...describe.candidates import HEADING_SIZE
from ...describe.excerpts import ExcerptReader, Excerpts
from ...describe.network import BEGINS, CONTINUES, ENDS, IN_HEADING, OUTPUTS
from ...describe.wording import describe_forms, following, previous, read_words
from ...languages import tokenize
from ...structure import get_structure
from ...structure.sentences import set_sentence_starts
from ..corpus import Record

_PASSAGES = 4  # in an example
_CAPTIONED_SHARE, _SHIFTED_SHARE = 0.1, 0.2  # of the documents
_LARGEST_SHIFT = 50  # tokens
NOUNS = ("NOUN", "PROPN")
_MODIFIERS = ("compound", "amod", "nmod", "nummod", "poss")
_PARTIAL = 0.3  # the label of "control" in "remote control", and of "cost" in "cost of living"
_ASIDE = 0.1  # the label of a person, a time or "a bit", which is seldom a passage's subject


class Example(NamedTuple):
    excerpts: Excerpts
    labels: Matrix  # for each of the network's outputs; NaN where unknown
    weights: Floats  # of each word's IN_HEADING
    source: str = ""  # the name of its set, if it has English headings


def headed_examples(
    nlp: Language, record: Record, source: str, random: Generator | None
) -> Iterator[Example]:
    """The sections that have a heading. Given `random`, some are in the forms that users bring."""
    sections = record["sections"]
    texts = ["".join(block["text"] + "\n\n" for block in s["blocks"]) for s in sections]
    doc = tokenize(nlp, "".join(texts))
    edges = doc.to_array(IDX).astype(int).searchsorted(np.cumsum([0, *map(len, texts)]))
    if random and random.random() < _CAPTIONED_SHARE:
        doc, kept = _as_captions(doc)
        edges = kept.searchsorted(edges)
    if random and random.random() < _SHIFTED_SHARE:  # as a segmenter's cuts are
        shifts = random.integers(-_LARGEST_SHIFT, _LARGEST_SHIFT, len(edges) - 2)
        room = np.minimum(np.diff(edges)[:-1], np.diff(edges)[1:]) // 4
        edges[1:-1] += shifts.clip(-room, room)
    wording = read_words(set_sentence_starts(doc), get_structure(doc), doc.lang_)
    headed = []
    for section, bounds in zip(sections, pairwise(edges), strict=True):
        heading = describe_forms([t.text for t in nlp.make_doc(section["title"] or "")], doc.lang_)
        if heading["content"].any() and np.ptp(wording.tokens.searchsorted(bounds)):
            headed.append((bounds, heading[~heading["blank"]]))
    reader = ExcerptReader(wording)
    for first in range(0, len(headed), _PASSAGES):
        all_bounds, headings = zip(*headed[first : first + _PASSAGES], strict=True)
        excerpts = reader(np.array(all_bounds))
        forms = wording.forms[wording.form_ids[excerpts.words]]
        labels = [
            _heading_labels(forms[excerpts.passages == i], heading, wording.is_english)
            for i, heading in enumerate(headings)
        ]
        # In F1, a word of a short heading counts for more than one of a long heading.
        sizes = np.array([len(set(heading["stem"][heading["content"]])) for heading in headings])
        weights = (2 * HEADING_SIZE / (HEADING_SIZE + sizes))[excerpts.passages]
        weights /= np.bincount(excerpts.terms)[excerpts.terms]  # each term counts once
        yield Example(excerpts, np.vstack(labels), weights, source if wording.is_english else "")


def _heading_labels(forms: np.ndarray, heading: np.ndarray, is_english: bool) -> Matrix:
    labels = np.full((len(forms), len(OUTPUTS)), np.nan, dtype=np.float32)
    matches = forms["stem"][:, None] == heading["stem"]
    is_named = (matches & heading["content"]).any(axis=1) & forms["content"]
    labels[forms["content"], IN_HEADING] = is_named[forms["content"]]
    if is_english:
        return labels
    # Without a parser, headings show which words begin, end and continue a phrase.
    is_pair = np.append(False, (matches[:-1, :-1] & matches[1:, 1:]).any(axis=1))
    is_known = is_named | is_pair | previous(is_named | is_pair)
    labels[is_known, CONTINUES] = is_pair[is_known]
    matches = forms["keys"][:, :1] == heading["keys"][:, 0]
    is_known = matches.any(axis=1) & (is_named | is_pair | following(is_pair))
    is_inner = heading["content"] | heading["unspaced"]
    for output, neighbours in ((BEGINS, previous(is_inner)), (ENDS, following(is_inner))):
        labels[is_known, output] = (matches & is_inner & ~neighbours).any(axis=1)[is_known]
    return labels


def parsed_examples(nlp: Language, parsed: Sequence[Doc]) -> Iterator[Example]:
    """Paragraphs that the teacher has parsed, as they are and as automatic captions."""
    for first in range(0, len(parsed), 2 * _PASSAGES):
        paragraphs = parsed[first : first + 2 * _PASSAGES]
        tokens = [token for paragraph in paragraphs for token in paragraph]
        spaces = [bool(token.whitespace_) or token.i + 1 == len(token.doc) for token in tokens]
        whole = Doc(nlp.vocab, [token.text for token in tokens], spaces)
        labels = np.vstack([_phrase_labels(paragraph) for paragraph in paragraphs])
        edges = np.cumsum([0, *map(len, paragraphs)])
        for doc, kept in ((whole, np.arange(len(whole))), _as_captions(whole)):
            wording = read_words(set_sentence_starts(doc), get_structure(doc), doc.lang_)
            if len(wording.tokens):
                bounds = np.array(list(pairwise(kept.searchsorted(edges))))
                excerpts = ExcerptReader(wording)(bounds)
                rows = kept[wording.tokens[excerpts.words]]
                yield Example(excerpts, labels[rows], np.zeros(len(rows)))


def _phrase_labels(doc: Doc) -> Matrix:
    """Phrases are nouns with their modifiers, the links between two such, and "making tea"."""
    labels = np.zeros((len(doc), len(OUTPUTS)), dtype=np.float32)
    labels[:, IN_HEADING] = np.nan
    for noun in filter(_is_head, doc):
        first, last = _first_modifier(noun).i, noun.i
        if noun.n_rights and (number := noun.nbor()).dep_ == "nummod" and number.head == noun:
            last += 1
        for token in doc[first : noun.i + 1]:
            is_term = doc[token.i - 1].pos_ in NOUNS or doc[token.i - 1].tag_ == "HYPH"
            is_count = token.pos_ == "NUM"
            inner = 0.0 if is_term and noun.pos_ == "PROPN" else _PARTIAL if is_term else 0.7
            labels[token.i, BEGINS] = (1 if token.i == first else inner) * (1 - 0.8 * is_count)
        needs_more = any(child.lower_ == "of" for child in noun.rights)
        labels[last, ENDS] = _PARTIAL if needs_more else 1
        if noun.ent_type_ in ("PERSON", "DATE", "TIME") or noun.dep_ in ("npadvmod", "intj"):
            labels[last, ENDS] = _ASIDE
        labels[first + 1 : last + 1, CONTINUES] = 1
        if (governor := _governor(noun)) is not None:
            between = doc[governor.i + 1 : first]
            if all(t.lower_ in ("the", "a", "an") or t.dep_ in ("prep", "cc") for t in between):
                labels[governor.i + 1 : first + 1, CONTINUES] = 1
                if governor.tag_ == "VBG":
                    labels[governor.i, BEGINS] = 1
    return labels


def _is_head(token: Token) -> bool:
    is_modifier = token.dep_ in _MODIFIERS and token.head.i > token.i
    return token.pos_ in NOUNS and not is_modifier


def _first_modifier(noun: Token) -> Token:
    first = noun
    for child in reversed(list(noun.lefts)):
        if child.tag_ == "HYPH":
            continue
        if child.dep_ not in _MODIFIERS or child.pos_ in ("PRON", "DET"):
            break
        first = _first_modifier(child)
    return first


def _governor(noun: Token) -> Token | None:
    """The earlier word with which a noun makes a longer phrase."""
    head = noun.head.head if noun.dep_ == "pobj" else noun.head
    is_linked = noun.dep_ in ("pobj", "conj") and head.pos_ in NOUNS
    is_object = noun.dep_ == "dobj" and head.tag_ == "VBG"
    return head if (is_linked or is_object) and head.i < noun.i else None


def _as_captions(doc: Doc) -> tuple[Doc, Ints]:
    """Without capitals, punctuation or line ends, and the tokens that are left."""
    kept = [token for token in doc if token.text.strip(' \n.,?!;:"')]
    spaces = [bool(a.whitespace_) or b.i > a.i + 1 for a, b in pairwise([*kept, *kept[-1:]])]
    captions = Doc(doc.vocab, [token.lower_ for token in kept], spaces)
    return captions, np.array([token.i for token in kept], dtype=np.int64)

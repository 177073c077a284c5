"""Training documents, and the forms in which the model sees each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import spacy
from numpy.random import Generator
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc

from ..core.arrays import Ints
from ..core.partition.problem import Problem
from ..features.extractor import Extractor, Request
from ..features.models import HandSetModel
from ..features.units import paragraph_starts
from ..structure import Block, set_structure
from ..timing import Cue, set_cues

Record = dict[str, Any]
Section = list[dict[str, Any]]  # its blocks, each with a text and perhaps a speaker

_PUNCTUATION = re.compile(r"[.,?!;:\"]+(?=\s|$)")
_CUE_WORDS = 7
_CAPTIONED_SHARE = 0.25  # of the documents without speakers
_CACHED_WORDS = 1_000_000


class Sample(NamedTuple):
    problem: Problem
    edges: Ints  # the right ones, in units
    source: str
    form: str


def hold_out(records: Sequence[Record], count: int) -> tuple[list[Record], list[Record]]:
    """The records to train on, and up to `count` others in whole groups, taken from all over."""
    groups: dict[Any, list[int]] = {}
    for number, record in enumerate(records):
        groups.setdefault(record.get("group") or number, []).append(number)
    held: list[int] = []
    for group in list(groups.values())[:: max(1, len(groups) // max(count, 1))]:
        # One large group would stand for the whole set.
        if len(held) + len(group) <= count and len(group) <= count / 4 + 1:
            held += group
    return [r for i, r in enumerate(records) if i not in held], [records[i] for i in held]


def to_doc(nlp: Language, sections: Sequence[Section], captions: bool = False) -> tuple[Doc, Ints]:
    """A Doc without headings, and the characters at which its sections start."""
    text, blocks, starts = "", [], []
    for section in sections:
        starts.append(len(text))
        for block in section:
            words = " ".join(block["text"].split())
            words = _PUNCTUATION.sub("", words).lower().strip() if captions else words
            blocks.append(Block("paragraph", len(text), len(text) + len(words)))
            if "speaker" in block:
                blocks.append(blocks[-1]._replace(kind="turn", name=block["speaker"]))
            text += words + (" " if captions else "\n\n") * bool(words)
    doc = nlp.tokenizer(text)
    if captions:
        cues = re.finditer(rf"\S+(?: \S+){{0,{_CUE_WORDS - 1}}}", text)
        set_cues(doc, (Cue(*cue.span(), i, i + 1) for i, cue in enumerate(cues)))
    set_structure(doc, [Block("paragraph", 0, len(text))] if captions else blocks)
    return doc, np.array(starts)


def samples(records: Sequence[Record], source: str, random: Generator) -> Iterator[Sample]:
    """Each record as it is and in other forms, and documents joined from different records."""
    nlp = spacy.blank(records[0].get("lang", "en"))
    nlp.tokenizer.max_cache_size = _CACHED_WORDS  # type: ignore[union-attr]
    sentencizer = nlp.add_pipe("layout_sentencizer")
    segmenter: Any = nlp.add_pipe("ap_segmenter")
    extractor = replace(segmenter.extractor, model=_Untrained())
    by_paragraph = replace(extractor, units=paragraph_starts)
    documents = [[s["blocks"] for s in record["sections"] if s["blocks"]] for record in records]
    pool = [section for sections in documents for section in sections]
    for sections in documents:
        first, picks = random.integers(len(sections)), random.integers(len(pool), size=12)
        forms = {
            "whole": sections,
            "part": sections[first : first + random.integers(1, 4)],
            "joined": [_excerpt(pool[i], random) for i in picks[random.integers(11) :]],
        }
        if "speaker" in sections[0][0] or random.random() < _CAPTIONED_SHARE:
            forms["captions"] = sections
        for form, parts in forms.items():
            doc, starts = to_doc(nlp, parts, captions=form == "captions")
            yield from _sample(extractor, sentencizer(doc), starts, source, form)
            if form == "whole":
                yield from _sample(by_paragraph, doc, starts, source, "paragraphs")


class _Untrained(HandSetModel):
    reads_structure = True


def _excerpt(section: Section, random: Generator) -> Section:
    sizes = np.cumsum([len(block["text"].split()) for block in section])
    return section[: sizes.searchsorted(random.integers(40, 200)) + 1]


def _sample(
    extractor: Extractor, doc: Doc, starts: Ints, source: str, form: str
) -> Iterator[Sample]:
    (features,) = extractor([doc], Request())
    if features is not None and features.problem.n_units > 2:
        chars = np.append(doc.to_array(IDX)[features.edges[:-1]], doc[-1].idx + 1)
        edges = np.searchsorted((chars[:-1] + chars[1:]) / 2, starts)
        yield Sample(features.problem, np.union1d(edges, [0, len(chars) - 1]), source, form)

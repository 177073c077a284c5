"""Sets of documents to train on, and the forms in which the boundary model sees each."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from numpy.random import Generator
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import DEFAULT_SPANS_KEY, level_key
from ..core.boundary.learning import Gold
from ..features.gold import hide_layout, to_golds
from ..languages import blank, rule_based
from ..structure import Block, set_structure
from ..timing import Cue, set_cues

Record = dict[str, Any]
Section = dict[str, Any]  # its `blocks`, each with a text and perhaps a speaker, and its `depth`

_SUFFIX = ".jsonl.gz"
_PUNCTUATION = re.compile(r"[.,?!;:\"]+(?=\s|$)")
_SOUND_TAG = re.compile(r"\{\w+\}")  # which the readers of transcripts pass over
_STOP = re.compile(r"\.(?= )|。")
# The most excerpts that are joined into a document, and their mean length in characters.
_JOINED = {"joined": (12, 700), "short": (4, 300)}
_CUE_WORDS = 7
# The shares of documents that are also given as automatic captions: of speech, and of the rest.
_CAPTIONED = 0.4, 0.05
_CACHED_WORDS = 1_000_000
# Their own tokenizers are optional, and the weights must not depend on what is installed.
_RULE_BASED = "ja", "ko", "th", "vi"


class Sample(NamedTuple):
    gold: Gold
    form: str
    lang: str


def read_sets(folder: Path) -> dict[str, list[Record]]:
    """The records of each NAME.jsonl.gz in `folder` and below it, by NAME."""
    paths = sorted(folder.rglob(f"*{_SUFFIX}"), key=lambda path: path.name)
    return {path.name.removesuffix(_SUFFIX): list(srsly.read_gzip_jsonl(path)) for path in paths}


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


def to_doc(nlp: Language, sections: Sequence[Section], captions: bool = False) -> Doc:
    """A Doc without headings, whose segments are the sections, in two levels if they have them."""
    text, blocks, starts = "", [], []
    for section in sections:
        starts.append(len(text))
        for block in section["blocks"]:
            said = _SOUND_TAG.sub(" ", block["text"]) if "speaker" in block else block["text"]
            words = " ".join(said.split())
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
    usual = doc.to_array(IDX).searchsorted(starts).tolist()
    top = [i for i, s in zip(usual, sections, strict=True) if not i or s.get("depth", 1) == 1]
    for depth, tokens in enumerate([top, usual] if 2 < len(top) < len(usual) else [usual], 1):
        spans = [doc[start:end] for start, end in pairwise([*tokens, len(doc)])]
        doc.spans[level_key(DEFAULT_SPANS_KEY, depth)] = spans
    return doc


def samples(records: Sequence[Record], random: Generator) -> Iterator[Sample]:
    """Each record as it is and in other forms, and documents joined from different records."""
    for lang in dict.fromkeys(record.get("lang", "en") for record in records):
        nlp = _blank(lang)
        if hasattr(nlp.tokenizer, "max_cache_size"):
            nlp.tokenizer.max_cache_size = _CACHED_WORDS
        sentencizer = nlp.add_pipe("layout_sentencizer")
        segmenter: Any = nlp.add_pipe("ap_segmenter")
        own = (record["sections"] for record in records if record.get("lang", "en") == lang)
        documents = [[section for section in sections if section["blocks"]] for sections in own]
        pool = [section for sections in documents for section in sections]
        for sections in filter(None, documents):
            forms = {"whole": sections}
            for form, (most, length) in _JOINED.items():
                picks = random.integers(len(pool), size=random.integers(1, most + 1))
                forms[form] = [_excerpt(pool[i], length * random.uniform(0.3, 1.7)) for i in picks]
            if random.random() < _CAPTIONED["speaker" not in sections[-1]["blocks"][-1]]:
                forms["captions"] = sections
            for form, parts in forms.items():
                docs = {form: sentencizer(to_doc(nlp, parts, captions=form == "captions"))}
                if form != "captions":
                    docs[f"{form}, bare"] = hide_layout(docs[form])
                for name, doc in docs.items():
                    golds = to_golds([doc], segmenter.extractor, DEFAULT_SPANS_KEY, is_nested=True)
                    yield from (Sample(gold, name, lang) for gold in golds)


def _blank(lang: str) -> Language:
    try:
        return rule_based(lang) if lang in _RULE_BASED else blank(lang)
    except ValueError:  # spaCy has no such language
        return blank("xx")


def _excerpt(section: Section, n_characters: float) -> Section:
    """Its opening, up to the end of a sentence."""
    kept = []
    for block in section["blocks"]:
        end = _STOP.search(block["text"], int(n_characters))
        kept.append(block | {"text": block["text"][: end and end.end()]})
        if (n_characters := n_characters - len(block["text"])) <= 0:
            break
    return {"blocks": kept}

"""Text to retrieval chunks: what the LangChain and LlamaIndex adapters share."""

import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import spacy
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc, Span

from .. import timing
from ..annotations import get_alignment_id, get_boundary_strength, get_segments
from ..components.base import Segmenter
from ..describe.attributes import get_keywords, get_own_heading, get_title
from ..describe.sections import end_page_at, headings_at, page_at
from ..features.units import has_sentences
from ..languages import DEFAULT_LANG, Tokenizers, identify_language
from ..readers.documents import Document, Reader
from ..readers.files import Paths, blame, without_surrogates
from ..readers.formats.transcripts import find_transcript
from ..structure import get_structure
from ..structure.sentences import set_sentence_starts
from .cutter import SizeFitter, Sizes

HALF_CHARACTER = "has half of a character (a lone surrogate), which is read as U+FFFD."
# Left out of the chunks, so it must not press the segmenter to cut.
_IMAGE_DATA = re.compile(r";base64,[\w+/=\n]*")

Metadata = dict[str, str | int | float]


class Chunk(NamedTuple):
    """`text` is the source from `start` to `end`."""

    text: str
    start: int
    end: int
    metadata: Metadata  # what it adds to its document's


@dataclass
class Chunker:
    """Holds only settings until it is used, so that it pickles without its pipeline."""

    model: str | None
    measure: Callable[[str], int]

    @cached_property
    def _tokenizers(self) -> Tokenizers:
        return Tokenizers()

    @cached_property
    def _pipeline(self) -> tuple[Language, Any]:
        """The pipeline and its segmenter."""
        name = str(self.model or f"blank:{DEFAULT_LANG}")
        lang = name.removeprefix("blank:")
        nlp = spacy.load(name) if lang == name else self._tokenizers[lang]
        segmenters: list[Any] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Segmenter)]
        if not segmenters:
            # Only sentences, words and vectors matter, so skip the slow trained components.
            nlp.select_pipes(disable=nlp.pipe_names)
            nlp.add_pipe("layout_sentencizer")
            segmenters.append(nlp.add_pipe("ap_segmenter"))
        segmenters[-1].count_tokens = self._measure_units
        # spaCy's limit guards the memory of these two.
        if not {"parser", "ner"} & set(nlp.pipe_names):
            nlp.max_length = sys.maxsize
        return nlp, segmenters[-1]

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model, "measure": self.measure}

    def read(self, paths: Paths, **settings: Any) -> Iterator[tuple[Doc, dict[str, Any]]]:
        """The Docs in files, each with its metadata."""
        reader = Reader(**settings)
        for document in reader.documents(reader.find(paths), self._pipeline[0].vocab):
            with blame(document.id, reader.on_error):
                yield self._to_doc(document), {"source": document.id, **document.fields}

    def split(
        self,
        source: str | Doc,
        name: Any,
        inherited: Mapping[str, Any],
        sizes: Sizes,
        granularity: float | None,
        strip: bool = True,
    ) -> Iterator[Chunk]:
        """Chunks in order, which leave out only whitespace and images.

        `name` is for warnings, and `inherited` is the document's own metadata.
        """
        given = source if isinstance(source, str) else source.text
        text = without_surrogates(given)
        label = f"Document {name!r}" if name is not None else f"The text {text[:40]!r}"
        if text != given:
            warnings.warn(f"{label} {HALF_CHARACTER}", stacklevel=3)
        if isinstance(source, str):
            source = self._to_doc(find_transcript(text) or Document(text))
        settings = _present(max_tokens=sizes.most - sizes.overlap, granularity=granularity)
        doc, segments = self._segment(source, len(text), settings, label)
        sentences = [sentence.start_char for sentence in doc.sents]
        fitter = SizeFitter(text, get_structure(doc).blocks, sentences, sizes, strip)
        strengths = {s.start_char: get_boundary_strength(s) or 0.0 for s in segments}
        starts, offsets = list(strengths), doc.to_array(IDX).astype(int)
        for start, own, end in fitter.cut(strengths or dict.fromkeys(fitter.heading_starts, 1.0)):
            *firsts, after = offsets.searchsorted([own + 1, fitter.main_start(own, end) + 1, end])
            span, main_part = (doc[i - 1 : max(i, after)] for i in firsts)
            found = _locate(span, main_part, fitter.table_header(start))
            if segments:
                found = _describe(segments[bisect_right(starts, (own + end) // 2) - 1]) | found
            names = {"title": "section_title"} if "title" in inherited else {}  # loaders set one
            renamed = ((names.get(key, key), value) for key, value in found.items())
            yield Chunk(
                text[start:end], start, end, {k: v for k, v in renamed if k not in inherited}
            )

    def _to_doc(self, document: Document) -> Doc:
        lang = None if self.model else identify_language(str(document.content))
        return document.to_doc(self._tokenizers[lang] if lang else self._pipeline[0])

    def _segment(
        self, doc: Doc, length: int, settings: Metadata, label: str
    ) -> tuple[Doc, list[Span]]:
        """The Doc with sentences, and its segments. One that is past a limit has no segments."""
        nlp, segmenter = self._pipeline
        config = {segmenter.name: settings}
        try:
            if length > nlp.max_length:
                raise ValueError(f"It is longer than the pipeline's {nlp.max_length:,} characters.")
            doc = nlp(doc, component_cfg=config)
        except ValueError as error:
            # If this fails too, the fault is in the settings or the pipeline, and is raised.
            nlp("One sentence.", component_cfg=config)
            warnings.warn(f"{label} is cut by layout and size, not by topic. {error}", stacklevel=4)
            return set_sentence_starts(doc), []
        segments = get_segments(doc, segmenter.spans_key)
        return doc if has_sentences(doc) else set_sentence_starts(doc), segments

    def _measure_units(self, units: list[Span]) -> list[int]:
        return [self.measure(_IMAGE_DATA.sub("", unit.text_with_ws)) for unit in units]


def _describe(segment: Span) -> Metadata:
    return _present(
        title=get_title(segment),
        keywords=", ".join(get_keywords(segment)),
        alignment_id=get_alignment_id(segment),
        topic=segment.label_ or None,
    )


def _locate(span: Span, main_part: Span, table_header: str) -> Metadata:
    """A chunk that joins sections takes the headings of the longest, or of one that holds it."""
    headings, main_headings = headings_at(span), headings_at(main_part)
    if headings and main_headings[: len(headings)] == headings:
        main_part = span
    else:
        headings = main_headings
    is_inside = table_header and headings and main_part.start == span.start
    return _present(
        title=headings[-1] if is_inside else get_own_heading(main_part),
        headings=" > ".join(headings),
        page=page_at(span),
        end_page=end_page_at(span),
        start_time=timing.get_start_time(span),
        end_time=timing.get_end_time(span),
        table_header=table_header or None,
    )


def _present(**values: str | float | None) -> Metadata:
    """Many vector stores take neither lists nor None."""
    return {name: value for name, value in values.items() if value is not None}

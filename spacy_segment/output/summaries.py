"""A Doc's summary: the titles of its segments, each with its sentences. A transcript's minutes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..describe.minutes import is_transcript, main_speakers, without_fillers
from ..timing import get_start_time
from . import markup
from .prose import sentence_text, was_markdown, with_time
from .records import document_line
from .segments import segment_fields, shown_title
from .strings import printable, wrap

_NOT_IN_SUMMARY = ("text", "exemplar", "keywords", "alignment_id", "boundary_strength", "label")


class Remark(NamedTuple):
    """A line of a summary, and the sentence that it comes from. One about a whole part has none."""

    text: str
    source: Span | None = None

    @classmethod
    def quoting(cls, sentence: Span) -> "Remark":
        text, doc = sentence_text(sentence), sentence.doc
        return cls((is_transcript(doc) and without_fillers(text, doc)) or text, sentence)

    @property
    def fields(self) -> dict[str, Any]:
        speakers = main_speakers(self.source) if self.source else []
        time = get_start_time(self.source) if self.source else None
        return {"text": self.text, "speaker": next(iter(speakers), None), "start_time": time}

    @property
    def attribution(self) -> str:
        _, speaker, time = self.fields.values()
        return with_time(speaker or "", time).strip()


class Summary(NamedTuple):
    doc: Doc
    parts: list[tuple[Span, list[Remark]]]
    lists: dict[str, list[Remark]]  # "decisions" and "tasks", if a language model looked for them


def _to_text(summary: Summary, titled: bool) -> str:
    parts = [[str(summary.doc.user_data["id"])]] * titled
    for title, speakers, remarks in _sections(summary):
        texts = [f"{who}: {r.text}" if (who := r.attribution) else r.text for r in remarks]
        lines = [line for text in texts for line in wrap(text, 4, len(text))]
        parts.append([f"{title}  [{speakers}]" if speakers else title, *lines])
    return "\n".join(map(printable, parts))


def _to_markdown(summary: Summary, titled: bool) -> str:
    parts = [markup.heading(str(summary.doc.user_data["id"]), 1)] * titled
    for title, speakers, remarks in _sections(summary):
        parts += [markup.heading(title, 2), *[f"*{markup.escape(speakers)}*"] * bool(speakers)]
        if any(remark.attribution for remark in remarks):
            parts.append("\n".join(f"- {markup.paragraph(r.text, r.attribution)}" for r in remarks))
        else:
            # Only the file's own Markdown stays live, never a language model's.
            is_typed = was_markdown(summary.doc)
            parts += [
                r.text if is_typed and r.source else markup.paragraph(r.text) for r in remarks
            ]
    return "\n".join(part + "\n" for part in parts)


def _to_json(summary: Summary, titled: bool) -> str:
    doc, parts, lists = summary
    text, records = doc.text, []
    for segment, remarks in parts:
        fields = segment_fields(segment, text)
        record = {name: fields[name] for name in fields if name not in _NOT_IN_SUMMARY}
        record["summary"] = " ".join(remark.text for remark in remarks)
        if is_transcript(doc):
            record |= {"speakers": main_speakers(segment), "sentences": [r.fields for r in remarks]}
        records.append(record)
    listed = {name: [remark.fields for remark in remarks] for name, remarks in lists.items()}
    return document_line(doc, {"segments": records, **listed})


WRITERS = {"text": _to_text, "json": _to_json, "markdown": _to_markdown}


def _sections(summary: Summary) -> Iterator[tuple[str, str, list[Remark]]]:
    """The title, main speakers and remarks of each part, and then of each list."""
    for segment, remarks in summary.parts:
        title = with_time(shown_title(segment), get_start_time(segment))
        if len(remarks) > 1 and not any(remark.attribution for remark in remarks):
            remarks = [remarks[0]._replace(text=" ".join(remark.text for remark in remarks))]
        yield title, ", ".join(main_speakers(segment)), remarks
    yield from ((name.capitalize(), "", items) for name, items in summary.lists.items() if items)

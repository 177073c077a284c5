"""Sets of whole documents, and the files that people would save them as.

A set is a file SET.jsonl.gz with a record for each document. Its `sections` each have a `title`, a
`depth` and `blocks`. A block is a paragraph or a turn, with its `text` and perhaps a `speaker`.
"""

import gzip
import json
import textwrap
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

WORDS_A_PAGE = 500
WORDS_A_MINUTE = 150
WORDS_A_CUE = 12


class Part(NamedTuple):
    text: str
    depth: int = 0  # of a heading
    speaker: str | None = None


def read_documents(folder: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def parts_of(section: dict[str, Any], *, heading: bool) -> list[Part]:
    parts = [Part(block["text"], 0, block.get("speaker")) for block in section["blocks"]]
    has_heading = heading and section["title"]
    return [Part(section["title"], section["depth"]), *parts] if has_heading else parts


def to_text(parts: list[Part]) -> str:
    return "".join(f"{p.speaker}: {p.text}\n\n" if p.speaker else f"{p.text}\n\n" for p in parts)


def to_markdown(parts: list[Part]) -> str:
    return "".join(f"{'#' * part.depth} {part.text}".lstrip() + "\n\n" for part in parts)


def to_html(parts: list[Part]) -> str:
    tags = [(f"h{part.depth}" if part.depth else "p", escape(part.text)) for part in parts]
    body = "".join(f"<{tag}>{text}</{tag}>\n" for tag, text in tags)
    return f'<!doctype html><meta charset="utf-8"><body><main>\n{body}</main></body>'


def to_vtt(parts: list[Part]) -> str:
    cues = (
        f"{_clock(start)} --> {_clock(end)}\n<v {speaker}>{escape(text, quote=False)}\n\n"
        for start, end, speaker, text in _cues(parts)
    )
    return "WEBVTT\n\n" + "".join(cues)


def to_srt(parts: list[Part]) -> str:
    return "".join(
        f"{number}\n" + f"{_clock(start)} --> {_clock(end)}".replace(".", ",") + f"\n{text}\n\n"
        for number, (start, end, _, text) in enumerate(_cues(parts), start=1)
    )


def to_whisper(parts: list[Part]) -> str:
    segments = [{"start": a, "end": b, "text": f" {text}"} for a, b, _, text in _cues(parts)]
    return json.dumps({"text": "".join(s["text"] for s in segments), "segments": segments})


def write(parts: list[Part], path: Path) -> None:
    """In the format that the suffix names."""
    if path.suffix in _TEXT_FORMATS:
        path.write_text(_TEXT_FORMATS[path.suffix](parts), encoding="utf-8")
    else:
        {".docx": _write_docx, ".pdf": _write_pdf}[path.suffix](parts, path)


def _write_docx(parts: list[Part], path: Path) -> None:
    from docx import Document

    document = Document()
    for text, depth, _ in parts:
        document.add_paragraph(text, f"Heading {depth}" if depth else None)
    document.save(str(path))


def _write_pdf(parts: list[Part], path: Path) -> None:
    from fpdf import FPDF

    pdf = FPDF()
    pdf.add_page()
    for text, depth, _ in parts:
        pdf.set_font("Helvetica", "B" if depth else "", 17 - 2 * depth if depth else 10)
        # The library's own wrapping is ten times as slow.
        for line in textwrap.wrap(text.encode("latin-1", "replace").decode("latin-1"), 105):
            pdf.cell(h=5, text=line, new_x="LMARGIN", new_y="NEXT")
        pdf.ln(4)
    pdf.output(str(path))


def _cues(parts: list[Part]) -> Iterator[tuple[float, float, str, str]]:
    clock = 0.0
    for text, _, speaker in parts:
        words = text.split()
        for line in (words[i : i + WORDS_A_CUE] for i in range(0, len(words), WORDS_A_CUE)):
            start, clock = clock, round(clock + 60 * len(line) / WORDS_A_MINUTE, 3)
            yield start, clock, speaker or "Speaker", " ".join(line)


def _clock(seconds: float) -> str:
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}"


_TEXT_FORMATS = {
    ".txt": to_text,
    ".md": to_markdown,
    ".html": to_html,
    ".vtt": to_vtt,
    ".srt": to_srt,
    ".json": to_whisper,
}

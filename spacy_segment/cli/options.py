"""The flags that commands share. None means that the pipeline's setting stays."""

import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Any, Literal

import typer

from ..readers.files import DEFAULT_ENCODING, DEFAULT_TEXT_FIELD, suffix_of
from ..readers.registry import formats as input_formats
from .saving import STDOUT

Command = Callable[..., None]

FILES = ("paths", "input_format", "encoding", "text_field", "id_field", "output", "n_process")
MODEL = ("model", "lang", "config", "code", "encoder")
CUTS = ("units", "granularity", "segments", "target_length", "levels")
LIMITS = ("min_sentences", "max_sentences", "max_tokens")
TITLES = ("titles", "endpoint")

_SUFFIXES = {
    **dict.fromkeys(["", ".txt", ".text"], "text"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm"], "html"),
    ".csv": "csv",
    ".spacy": "docbin",
}


def _flag(panel: str | None, help: str, *names: str, default: Any = None, **settings: Any) -> Any:
    return typer.Option(default, *names, help=help, rich_help_panel=panel, **settings)


_input = partial(_flag, "Input", metavar="NAME")
_pipeline = partial(_flag, "Pipeline")
_segments = partial(_flag, "Segments")
_count = partial(_flag, "Segments", min=1, metavar="N")
_output = partial(_flag, "Output")


class Options:
    """A command names those that it takes. The others keep their defaults."""

    paths: list[Path] | None = typer.Argument(
        None,
        help="Text, Markdown, PDF, Word, HTML, transcripts, records, folders, or - for stdin.",
        metavar="PATH",
        show_default=False,
        readable=False,
    )
    input_format: str | None = _input(
        f"One of {', '.join(sorted(input_formats.get_all()))}. "
        "By default, told from each file's name."
    )
    encoding: str = _input("As cp1252 or utf-16.", default=DEFAULT_ENCODING)
    text_field: str = _input(
        "The field or column that holds a record's text.", default=DEFAULT_TEXT_FIELD
    )
    id_field: str | None = _input("The field or column that names a record. By default, id.")

    model: str | None = _pipeline(
        "A spaCy pipeline, for its word vectors and lemmas, or one written by --save.",
        metavar="NAME_OR_PATH",
    )
    lang: str | None = _pipeline(
        "The language, as de or zh. By default, identified.", metavar="CODE"
    )
    config: Path | None = _pipeline(
        "A spaCy config, for the settings without a flag.", metavar="FILE"
    )
    code: Path | None = _pipeline("Python that registers functions for the config.", metavar="FILE")
    encoder: str | None = _pipeline(
        "A sentence-transformers model: slower, and better cuts.", metavar="NAME_OR_PATH"
    )
    method: Literal["ap", "wmi"] | None = _pipeline(
        "The component: ap_segmenter (the default) or wmi_segmenter."
    )
    published: bool = _pipeline(
        "Run the paper's method as published, for comparison.", "--published", default=False
    )

    units: Literal["sentences", "paragraphs"] | None = _segments(
        "What segments are made of. By default, sentences."
    )
    granularity: float | None = _segments(
        "Above 1 gives more segments, below 1 fewer.", metavar="G"
    )
    segments: int | None = _count("Exactly this many in each document.")
    target_length: str | None = _segments(
        "The usual length: 90s, 5m, 1h, or a number of tokens.", metavar="LENGTH"
    )
    levels: int | None = _count("The depth of nested segments.")
    min_sentences: int | None = _count("The fewest sentences in a segment.")
    max_sentences: int | None = _count("The most sentences in a segment.")
    max_tokens: int | None = _count("The most spaCy tokens in a segment.")
    topics: int | None = _flag(None, "How many topics. By default, chosen.", min=1, metavar="N")

    format: str  # `takes` makes its flag, since each command has formats of its own
    titles: str | None = _output(
        "A language model, local or of --endpoint, writes titles.", metavar="MODEL"
    )
    endpoint: str | None = _output(
        "An OpenAI-compatible server, to which the text is sent.", metavar="URL"
    )
    output: Path | None = _output(
        "Write here. A name in .gz compresses.", "--output", "-o", metavar="FILE"
    )
    n_process: int = _output(
        "Processes to share the documents among.", default=1, min=1, metavar="N"
    )

    def __init__(self, **values: Any) -> None:
        flags = (item for item in vars(Options).items() if item[0] in Options.__annotations__)
        vars(self).update({name: flag.default for name, flag in flags} | values)


def takes(*names: str, formats: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Show typer these fields of `Options`, in place of a command's first parameter."""
    help = f"One of {', '.join(formats)}. By default, told from --output, or else text."
    flags = vars(Options) | {"format": _output(help, "--format", "-f", metavar="NAME")}
    types = Options.__annotations__ | {"format": Literal[tuple(formats)] | None}
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=flags[name], annotation=types[name])
        for name in types
        if name in names or (name == "format" and formats)
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            options = Options(**{name: values.pop(name) for name in names})
            if formats:
                options.format = _choose_format(values.pop("format"), options.output, formats)
            command(options, **values)

        _, *own = signature(command).parameters.values()
        run.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
        return run

    return decorate


def _choose_format(format: str | None, output: Path | None, allowed: Sequence[str]) -> str:
    if format == "docbin" and output in (None, STDOUT) and sys.stdout.isatty():
        raise ValueError("--format docbin is not text. Name a file, as in --output docs.spacy.")
    if format is not None or output is None:
        return format or "text"
    if (found := _SUFFIXES.get(suffix_of(output))) in allowed:
        return str(found)
    warnings.warn(
        f"--output {output} gets plain text, since this command has no {suffix_of(output)} format. "
        f"Choose one with --format: {', '.join(allowed)}.",
        stacklevel=2,
    )
    return "text"

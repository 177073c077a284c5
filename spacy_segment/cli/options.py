"""The flags that commands share, in groups. None means that the pipeline's setting stays."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from ..readers.files import DEFAULT_ENCODING, DEFAULT_TEXT_FIELD
from ..readers.registry import formats


def _flag(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


def _count(help: str) -> Any:
    return _flag("Segments", help, min=1, metavar="N")


def format_flag(names: Any = None) -> Any:
    """`names`, a Literal, are listed in the help, which has more room than the column of types."""
    listed = f"One of {', '.join(get_args(names))}. " if names else ""
    help = f"{listed}By default, told from --output, or else text."
    return _flag("Output", help, "--format", "-f", metavar="NAME" if names else None)


Published = Annotated[
    bool, _flag("Pipeline", "Run the paper's method as published, for comparison.", "--published")
]
Titles = Annotated[
    str | None,
    _flag("Output", "A language model, local or of --endpoint, writes titles.", metavar="MODEL"),
]
EndpointUrl = Annotated[
    str | None,
    _flag("Output", "An OpenAI-compatible server, to which the text is sent.", metavar="URL"),
]
Method = Annotated[
    Literal["ap", "wmi"] | None,
    _flag("Pipeline", "The component: ap_segmenter (the default) or wmi_segmenter."),
]
Topics = Annotated[
    int | None, typer.Option(help="How many topics. By default, chosen.", min=1, metavar="N")
]
Encoding = Annotated[str, _flag("Input", "As cp1252 or utf-16.", metavar="NAME")]


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[
        str | None,
        _flag(
            "Pipeline",
            "A spaCy pipeline, for its word vectors and lemmas, or one written by --save.",
            metavar="NAME_OR_PATH",
        ),
    ] = None
    lang: Annotated[
        str | None,
        _flag("Pipeline", "The language, as de or zh. By default, identified.", metavar="CODE"),
    ] = None
    config: Annotated[
        Path | None,
        _flag("Pipeline", "A spaCy config, for the settings without a flag.", metavar="FILE"),
    ] = None
    code: Annotated[
        Path | None,
        _flag("Pipeline", "Python that registers functions for the config.", metavar="FILE"),
    ] = None
    encoder: Annotated[
        str | None,
        _flag(
            "Pipeline",
            "A sentence-transformers model: slower, and better cuts.",
            metavar="NAME_OR_PATH",
        ),
    ] = None


@dataclass(frozen=True)
class CutOptions(ModelOptions):
    units: Annotated[
        Literal["sentences", "paragraphs"] | None,
        _flag("Segments", "What segments are made of. By default, sentences."),
    ] = None
    granularity: Annotated[
        float | None, _flag("Segments", "Above 1 gives more segments, below 1 fewer.", metavar="G")
    ] = None
    segments: Annotated[int | None, _count("Exactly this many in each document.")] = None
    target_length: Annotated[
        str | None,
        _flag(
            "Segments", "The usual length: 90s, 5m, 1h, or a number of tokens.", metavar="LENGTH"
        ),
    ] = None
    levels: Annotated[int | None, _count("The depth of nested segments.")] = None


@dataclass(frozen=True)
class PipelineOptions(CutOptions):
    min_sentences: Annotated[int | None, _count("The fewest sentences in a segment.")] = None
    max_sentences: Annotated[int | None, _count("The most sentences in a segment.")] = None
    max_tokens: Annotated[int | None, _count("The most spaCy tokens in a segment.")] = None


@dataclass(frozen=True)
class InputOptions:
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Text, Markdown, PDF, Word, HTML, transcripts, records, folders, or - for stdin.",
            metavar="PATH",
            show_default=False,
            readable=False,
        ),
    ] = None
    input_format: Annotated[
        str | None,
        _flag(
            "Input",
            f"One of {', '.join(sorted(formats.get_all()))}. "
            "By default, told from each file's name.",
            metavar="NAME",
        ),
    ] = None
    encoding: Encoding = DEFAULT_ENCODING
    text_field: Annotated[
        str, _flag("Input", "The field or column that holds a record's text.", metavar="NAME")
    ] = DEFAULT_TEXT_FIELD
    id_field: Annotated[
        str | None,
        _flag("Input", "The field or column that names a record. By default, id.", metavar="NAME"),
    ] = None


@dataclass(frozen=True)
class OutputOptions:
    output: Annotated[
        Path | None,
        _flag("Output", "Write here. A name in .gz compresses.", "--output", "-o", metavar="FILE"),
    ] = None
    n_process: Annotated[
        int, _flag("Output", "Processes to share the documents among.", min=1, metavar="N")
    ] = 1


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of a command's dataclass parameters as a parameter of its own."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(*(values.pop(field.name) for field in fields(group)))
        command(**values)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    return run

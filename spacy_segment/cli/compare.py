"""The `compare` command."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from spacy.tokens import Doc

from ..readers.files import DEFAULT_ENCODING
from .formats import all_at_once, choose_format
from .job import Job
from .options import Encoding, InputOptions, ModelOptions, OutputOptions, format_flag
from .pipeline import load_nlp

Format = Literal["text", "json", "csv", "markdown", "html"]


def compare(
    *,
    old: Annotated[Path, typer.Argument(help="The earlier version.", readable=False)],
    new: Annotated[Path, typer.Argument(help="The later one, in any format.", readable=False)],
    input_format: Annotated[
        str | None,
        typer.Option(help="Of both files. By default, told from each name.", metavar="NAME"),
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
    options: ModelOptions,
    format: Annotated[Format | None, format_flag(Format)] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write here.", metavar="FILE", rich_help_panel="Output"
        ),
    ] = None,
) -> None:
    """Say what changed between two versions of a document.

    Example: spacy-segment compare lease.pdf lease.docx --output changes.html
    """
    # Here, so that other commands do not wait for SciPy.
    from ..comparison import compare as compare_docs
    from ..output import changes
    from ..output.pages.comparison import to_page

    chosen = choose_format(format, output, get_args(Format))
    write = {
        "text": changes.to_text,
        "json": changes.to_json,
        "csv": changes.to_csv,
        "markdown": changes.to_markdown,
        "html": to_page,
    }[chosen]
    if folder := next(filter(Path.is_dir, (old, new)), None):
        raise ValueError(f"{folder} is a folder. Give two files, or use align for a collection.")

    with Job(
        InputOptions([old, new], input_format, encoding), OutputOptions(output), options
    ) as job:

        def report(docs: list[Doc]) -> str:
            if job.problems.n_errors:
                job.problems.conclude()
            docs = docs * 2 if old == new else docs  # a file is read once
            if len(docs) != 2:
                raise ValueError(f"Each file must hold one document, but they hold {len(docs):,}.")
            pairs = compare_docs(*docs, encoder=options.encoder)
            return write(changes.Comparison(docs[0], docs[1], pairs))

        nlp = load_nlp(job.in_main_language(options))
        job.write(nlp, job.read(nlp), all_at_once(report)._replace(is_csv=chosen == "csv"))

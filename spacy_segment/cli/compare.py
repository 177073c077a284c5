"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from .formats import all_at_once
from .job import Job
from .options import MODEL, Options, takes
from .pipeline import load_nlp

_FORMATS = ("text", "json", "csv", "markdown", "html")


@takes(*MODEL, "input_format", "encoding", "output", formats=_FORMATS)
def compare(
    options: Options,
    old: Annotated[Path, typer.Argument(help="The earlier version.", readable=False)],
    new: Annotated[Path, typer.Argument(help="The later one, in any format.", readable=False)],
) -> None:
    """Say what changed between two versions of a document.

    Example: spacy-segment compare lease.pdf lease.docx --output changes.html
    """
    # Here, so that other commands do not wait for SciPy.
    from ..comparison import compare as compare_docs
    from ..output import changes
    from ..output.pages.comparison import to_page

    write = {
        "text": changes.to_text,
        "json": changes.to_json,
        "csv": changes.to_csv,
        "markdown": changes.to_markdown,
        "html": to_page,
    }[options.format]
    if folder := next(filter(Path.is_dir, (old, new)), None):
        raise ValueError(f"{folder} is a folder. Give two files, or use align for a collection.")

    options.paths = [old, new]
    with Job(options).open() as job:

        def report(docs: list[Doc]) -> str:
            if job.problems.n_errors:
                job.problems.conclude()
            docs = docs * 2 if old == new else docs  # a file is read once
            if len(docs) != 2:
                raise ValueError(f"Each file must hold one document, but they hold {len(docs):,}.")
            pairs = compare_docs(*docs, encoder=options.encoder)
            return write(changes.Comparison(docs[0], docs[1], pairs))

        job.choose_main_language()
        job.read(load_nlp(options))
        job.write(all_at_once(report)._replace(is_csv=options.format == "csv"))

"""The `spacy-segment` command, which is also `python -m spacy segment`."""

import atexit
import gc

import spacy.cli
import typer

from .align import align
from .calibrate import calibrate
from .compare import compare
from .console import guarded
from .evaluate import evaluate
from .find import find
from .split import split
from .summarize import summarize

app = typer.Typer(
    help="Find where documents change topic, and match the parts across documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for _command in (split, summarize, align, find, compare, evaluate, calibrate):
    app.command()(guarded(_command))

# spaCy imports this module through an entry point before it reads its command line.
spacy.cli.app.add_typer(app, name="segment")


@app.callback()
def _exempt_modules_from_collection() -> None:
    # Searching spaCy's and numba's modules for garbage is a third of a short run.
    gc.freeze()
    atexit.register(gc.freeze)


def main() -> None:
    app(prog_name="spacy-segment")

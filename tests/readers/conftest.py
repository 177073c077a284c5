import warnings

import pytest
import spacy
from typer.testing import CliRunner

from spacy_segment import read_docs
from spacy_segment.cli import app
from spacy_segment.structure import get_structure


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(nlp, write):
    def read(name, content, **settings):
        (doc,) = read_docs(nlp, write(name, content), **settings)
        return doc

    return read


@pytest.fixture
def split():
    """Runs the command. A failure is a ValueError, and what else it says is a warning."""

    def split(*arguments, output="json"):
        command = ["split", *map(str, arguments), "--format", output]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        if result.exit_code:
            raise ValueError(result.stderr.strip())
        if result.stderr:
            warnings.warn(result.stderr, stacklevel=2)
        return result.stdout

    return split


@pytest.fixture
def outline():
    """The kind, with any depth, and the text of each block that holds text."""

    def outline(doc):
        return [
            (f"{kind}{depth or ''}", doc.text[start:end])
            for kind, start, end, depth, _ in get_structure(doc).blocks
            if kind not in ("page", "turn", "furniture")
        ]

    return outline

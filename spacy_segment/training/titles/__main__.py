"""Rebuild the title model: python -m spacy_segment.training.titles FOLDER --output NEW_FOLDER"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import typer
from numpy.random import Generator
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import fix_random_seed

from ...describe.network import WEIGHTS
from ...features.priors import PRIORS
from ...languages import rule_based
from ...languages.identification import ANY_LANGUAGE
from ..corpus import Record, read_sets
from .examples import Example, headed_examples, parsed_examples
from .fitting import fit_model
from .keywords import keyword_priors

_MOST_HEADINGS = 1500  # of one language in one set, so that no set outweighs the others
_PARSED_WORDS = 22_000  # of each set
_PARAGRAPH_WORDS = range(8, 300)
_CACHED_WORDS = 1_000_000


def main(
    folder: Annotated[Path, typer.Argument(help="Searched for a file NAME.jsonl.gz for each set.")],
    output: Annotated[Path, typer.Option(help="The folder for titles.npz and priors.npz.")],
    leave_out: Annotated[str, typer.Option(help="Comma-separated names of sets.")] = "",
    teacher: Annotated[
        str, typer.Option(help="An English pipeline with a parser and vectors.")
    ] = "en_core_web_md",
    seed: int = 0,
    epochs: Annotated[int, typer.Option(min=1)] = 2,
) -> None:
    if output.resolve() in (WEIGHTS.parent.resolve(), PRIORS.parent.resolve()):
        raise typer.BadParameter(f"{output} has the installed weights. Give another folder.")
    sets, left_out = read_sets(folder), set(filter(None, leave_out.split(",")))
    if unknown := left_out - set(sets):
        raise typer.BadParameter(f"{folder} has no set {', '.join(sorted(unknown))} to leave out.")
    sets = {name: records for name, records in sets.items() if name not in left_out}
    if not any(r["lang"] == "en" and _n_headings(r) for rs in sets.values() for r in rs):
        raise typer.BadParameter(f"{folder} needs a NAME.jsonl.gz with English, titled sections.")
    output.mkdir(parents=True, exist_ok=True)
    parser = spacy.load(teacher, exclude=["lemmatizer"])
    fix_random_seed(seed)
    random = np.random.default_rng(seed)

    headed: list[Example] = []
    parsed: list[Doc] = []
    for name, records in sets.items():
        typer.echo(f"{name}: {len(records)} documents", err=True)
        for record in _some_records(records, random):
            headed += headed_examples(_pipeline(record["lang"]), record, name, random)
        parsed += parser.pipe(_some_paragraphs(records, random), batch_size=32)
    examples = [*headed, *parsed_examples(_pipeline("en"), parsed)]
    typer.echo(f"Fitting to {sum(e.excerpts.passages[-1] + 1 for e in headed)} headings", err=True)
    fit_model(examples, parser.vocab, epochs, random).save(output / WEIGHTS.name)
    np.savez_compressed(output / PRIORS.name, allow_pickle=False, **keyword_priors(parsed, headed))


@cache
def _pipeline(lang: str) -> Language:
    """Without optional tokenizers, so that the weights do not depend on what is installed."""
    try:
        nlp = rule_based(lang) if lang in ("ja", "ko", "th", "vi") else spacy.blank(lang)
    except ImportError:
        return _pipeline(ANY_LANGUAGE)
    nlp.tokenizer.max_cache_size = _CACHED_WORDS  # type: ignore[union-attr]
    return nlp


def _n_headings(record: Record) -> int:
    return sum(bool(section.get("title")) for section in record.get("sections", ()))


def _some_records(records: Sequence[Record], random: Generator) -> Iterator[Record]:
    counts: Counter[str] = Counter()
    for record in map(records.__getitem__, random.permutation(len(records)).tolist()):
        if _n_headings(record) and counts[record["lang"]] < _MOST_HEADINGS:
            counts[record["lang"]] += _n_headings(record)
            yield record


def _some_paragraphs(records: Sequence[Record], random: Generator) -> list[str]:
    english = (record for record in records if record["lang"] == "en" and _n_headings(record))
    texts = [b["text"] for record in english for s in record["sections"] for b in s["blocks"]]
    texts = [text for text in texts if text.count(" ") in _PARAGRAPH_WORDS]
    random.shuffle(texts)
    return texts[: np.cumsum([text.count(" ") for text in texts]).searchsorted(_PARSED_WORDS)]


if __name__ == "__main__":
    typer.run(main)

"""Retrain the boundary model: python -m spacy_segment.training FOLDER --output WEIGHTS.npz"""

from pathlib import Path
from typing import Annotated

import numpy as np
import srsly
import typer

from .corpus import Sample, hold_out, samples
from .network import N_STEPS, train

# A seventh of a set is held out, within these bounds.
_HELD_OUT = 18, 50


def main(
    folder: Annotated[Path, typer.Argument(help="Has a file NAME.jsonl.gz for each set.")],
    output: Annotated[Path, typer.Option(help="The .npz file for the weights.")],
    sets: Annotated[str, typer.Option(help="Comma-separated names. All by default.")] = "",
    held_out: Annotated[
        Path | None, typer.Option(help="Train without some documents, and write them here.")
    ] = None,
    seed: int = 0,
    steps: int = N_STEPS,
) -> None:
    named = [folder / f"{name}.jsonl.gz" for name in sets.split(",") if name]
    paths = named or sorted(folder.glob("*.jsonl.gz"))
    if not paths or not all(path.is_file() for path in paths):
        raise typer.BadParameter(f"{folder} needs a file NAME.jsonl.gz for each set.")
    random = np.random.default_rng(seed)
    found: list[Sample] = []
    for path in paths:
        records = list(srsly.read_gzip_jsonl(path))
        if held_out is not None:
            records, others = hold_out(records, int(np.clip(len(records) // 7, *_HELD_OUT)))
            held_out.mkdir(parents=True, exist_ok=True)
            srsly.write_gzip_jsonl(held_out / path.name, others)
        typer.echo(f"{path.name}: {len(records)} documents", err=True)
        found += samples(records, path.name, random) if records else ()
    if not found:
        raise typer.BadParameter("No document with three sentences or more is left to train on.")
    np.savez_compressed(output, allow_pickle=False, **train(found, seed, steps))


if __name__ == "__main__":
    typer.run(main)

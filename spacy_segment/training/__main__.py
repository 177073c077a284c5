"""Train the boundary model from nothing: python -m spacy_segment.training FOLDER --output FILE"""

from pathlib import Path
from typing import Annotated

import numpy as np
import srsly
import typer

from .boundaries import N_STEPS, train
from .corpus import Sample, hold_out, read_sets, samples

# A seventh of a set is held out, within these bounds.
_HELD_OUT = 18, 50
# More of one set costs time and memory, and gains nothing, since a few sets would rule.
_MOST_CHARACTERS, _FEWEST_DOCUMENTS = 3_000_000, 60


def main(
    folder: Annotated[Path, typer.Argument(help="Has a file NAME.jsonl.gz for each set.")],
    output: Annotated[Path, typer.Option(help="The .npz file for the weights.")],
    sets: Annotated[str, typer.Option(help="Comma-separated names. All by default.")] = "",
    leave_out: Annotated[str, typer.Option(help="Comma-separated names of sets to skip.")] = "",
    held_out: Annotated[
        Path | None, typer.Option(help="Train without some documents, and write them here.")
    ] = None,
    seed: int = 0,
    steps: int = N_STEPS,
) -> None:
    found = read_sets(folder)
    wanted = list(filter(None, sets.split(","))) or list(found)
    if not wanted or not set(wanted) <= set(found):
        raise typer.BadParameter(f"{folder} needs a file NAME.jsonl.gz for each set.")
    random = np.random.default_rng(seed)
    by_set: dict[str, list[Sample]] = {}
    for name in (name for name in wanted if name not in leave_out.split(",")):
        records = found.pop(name)
        if not all("sections" in record for record in records):
            raise typer.BadParameter(f"A document of {name} has no sections. Use --leave-out.")
        if held_out is not None:
            records, others = hold_out(records, int(np.clip(len(records) // 7, *_HELD_OUT)))
            held_out.mkdir(parents=True, exist_ok=True)
            srsly.write_gzip_jsonl(held_out / f"{name}.jsonl.gz", others)
        records = [records[i] for i in random.permutation(len(records))]
        texts = ([b["text"] for s in r["sections"] for b in s["blocks"]] for r in records)
        sizes = np.cumsum([sum(map(len, blocks)) for blocks in texts])
        records = records[: max(int(sizes.searchsorted(_MOST_CHARACTERS)), _FEWEST_DOCUMENTS)]
        typer.echo(f"{name}: {len(records)} documents", err=True)
        if own := list(samples(records, random)):
            by_set[name] = own
    if not by_set:
        raise typer.BadParameter("No document with several sentences is left to train on.")
    weights = {name: w.astype(np.float16) for name, w in train(by_set, seed, steps).items()}
    output.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(output, allow_pickle=False, **weights)


if __name__ == "__main__":
    typer.run(main)

"""What a component needs of the pipeline and the stream that it runs in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from spacy.tokens import Doc
from spacy.util import minibatch

Result = TypeVar("Result")


def check_later_components(component: Any) -> None:
    """Refuse a pipeline in which a later component retokenizes."""
    nlp, own = component._nlp, None
    for name, other in nlp.pipeline:
        if other is component:
            own = name
        elif own and nlp.get_pipe_meta(name).retokenizes:
            raise ValueError(
                f"{name!r} retokenizes after {own!r}, which would move the segments onto the wrong "
                f"text. Add it with before={own!r}, or switch it off with nlp.select_pipes."
            )


def in_batches(
    component: Any,
    process: Callable[[list[Doc]], Sequence[Result]],
    batches: Iterable[list[Doc]],
) -> Iterator[tuple[Doc, Result]]:
    """Each Doc with its result. One that fails goes to the error handler, and costs no other."""
    for batch in batches:
        try:
            results = process(batch)
        except Exception as error:
            if len(batch) == 1:
                component.get_error_handler()(component.name, component, batch, error)
                continue
        else:
            yield from zip(batch, results, strict=True)
            continue
        yield from in_batches(component, process, minibatch(batch, 1))


def batches_of(docs: Iterable[Doc], most_docs: int, n_tokens: int) -> Iterator[list[Doc]]:
    """A batch ends at `most_docs` Docs, or once it has `n_tokens`."""
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        batch.append(doc)
        size += len(doc)
        if len(batch) >= most_docs or size >= n_tokens:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

"""A component that learns from Docs, and saves what it has learned."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from .state import State, dump_state, load_state

Self = TypeVar("Self", bound="StatefulPipe")


class StatefulPipe(Pipe):
    name: str
    _nlp: Language

    def preprocess(self, docs: Iterable[Doc], *, disabled_too: bool = False) -> Iterator[Doc]:
        """Run the components that come before this one."""
        for name, component in self._nlp.components:
            if component is self or name == self.name:
                break
            if name in self._nlp.disabled and not disabled_too:
                continue
            docs = component.pipe(docs) if hasattr(component, "pipe") else map(component, docs)
        return iter(docs)

    def _get_state(self) -> State:
        """What was learned, as plain data."""
        raise NotImplementedError

    def _set_state(self, state: State) -> None:
        """The reverse of `_get_state`. Any error is reported as a damaged file."""
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return dump_state(_without(self._get_state(), exclude))

    def from_bytes(self: Self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        load_state(bytes_data, self.name, lambda state: self._set_state(_without(state, exclude)))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / "state.msgpack").write_bytes(self.to_bytes(exclude=exclude))

    def from_disk(self: Self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "state.msgpack").read_bytes(), exclude=exclude)


def _without(state: State, exclude: Iterable[str]) -> State:
    return {key: value for key, value in state.items() if key not in exclude}

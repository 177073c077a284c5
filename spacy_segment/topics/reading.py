"""From Docs, and the texts that describe a label, to the arrays that finding works on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from ..core.arrays import Ints
from ..core.partition.problem import SMOOTHING
from ..features.embeddings import Embedder
from ..features.extractor import Extractor, Request
from ..features.sizes import make_spacy_tokens
from ..features.units import Units
from ..features.words import Terms

if TYPE_CHECKING:
    from ..core.finding.fitting import Seed
    from ..core.text.collection import DocumentArrays


@dataclass(frozen=True)
class ArrayReader:
    """The feature extractor without its boundary model, which finding has no use for."""

    units: Units
    words: Callable[[Doc, Ints], Terms]
    embeddings: Embedder | None

    def __call__(self, docs: Sequence[Doc]) -> list[tuple[Ints, "DocumentArrays"]]:
        """The token edges and the arrays of Docs that are not empty."""
        from .records import to_document

        parts = self.units, self.words, self.embeddings, {}, make_spacy_tokens()
        no_model: Any = lambda problems: [None] * len(problems)  # noqa: E731
        batch = Extractor(*parts, 1, None, SMOOTHING, no_model)(docs, Request())
        return [(features.edges, to_document(features)) for features in batch if features]

    def seeds(
        self,
        queries: Mapping[str, Sequence[str]],
        examples: Mapping[str, Sequence[str]],
        make_doc: Callable[[str], Doc],
    ) -> list["Seed"]:
        from ..core.finding.fitting import Seed

        texts = [(label, "query", ", ".join(words)) for label, words in queries.items()]
        texts += [(label, "example", text) for label in examples for text in examples[label]]
        texts += [
            (label, "name", label.replace("_", " ")) for label in examples if label not in queries
        ]
        whole, seeds = replace(self, units=lambda doc: [0]), []
        for label, kind, text in texts:
            found = whole([make_doc(text)])
            if found and found[0][1].names:
                seeds.append(Seed(label, kind, found[0][1]))
            elif kind != "name":
                raise ValueError(f"The {kind} {text!r:.80} for {label!r} has no words. Give some.")
        return seeds


def check_doc(doc: Any) -> Doc:
    if not isinstance(doc, Doc):
        raise ValueError(
            f"`docs` must be Docs with sentences, but holds a {type(doc).__name__}. Make them "
            "with nlp.pipe(texts), and give it this component's name in `disable`."
        )
    return doc

"""The documents with right segments that `evaluate` and `calibrate` read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..languages import DEFAULT_LANG, identify_language
from ..readers.gold import read_gold_by_language
from .console import Problems, progress
from .options import Options
from .pipeline import components_from, import_code, load_segmenter, sets_language

Gold = Annotated[
    list[Path],
    typer.Argument(
        help="Documents with headings, captions with chapters, edited outputs, or gold sets.",
        metavar="GOLD",
        readable=False,
    ),
]


class Group(NamedTuple):
    """Gold Docs of one language and one "group", with their pipeline."""

    nlp: Language
    segmenter: Any
    docs: list[Doc]

    def prepare(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Run the components that come before the segmenter."""
        later = components_from(self.nlp, self.segmenter.name)
        return self.nlp.pipe(docs, disable=later, batch_size=16)


def read_groups(
    paths: list[Path], options: Options, problems: Problems, *, aligns: bool = False
) -> list[Group]:
    """A flag, a record or else the text tells a document's language."""
    import_code(options.code)
    nlp, segmenter = load_segmenter(options, aligns=aligns)
    pipelines, is_set = {nlp.lang: (nlp, segmenter)}, sets_language(options)

    def nlp_for(lang: str | None, text: str = "") -> Language:
        lang = nlp.lang if is_set else lang or identify_language(text) or DEFAULT_LANG
        if lang not in pipelines:
            try:
                loaded = load_segmenter(Options(**vars(options) | {"lang": lang}), aligns=aligns)
            except ValueError as error:
                raise ValueError(
                    f'"lang" is {lang!r}. Mend it, or override it with --lang. {error.__cause__}'
                ) from None
            pipelines[lang] = pipelines.setdefault(loaded[0].lang, loaded)  # "mul" is "xx"
        return pipelines[lang][0]

    groups = defaultdict(list)
    key, encoding = segmenter.spans_key, options.encoding
    docs = read_gold_by_language(nlp_for, paths, key, encoding, problems.fail)
    for doc in filter(len, progress(docs, "Reading")):
        groups[doc.lang_, str(doc.user_data.get("group"))].append(doc)
    if not groups:
        problems.conclude(is_empty=True)
    return [Group(*pipelines[lang], docs) for (lang, _), docs in groups.items()]

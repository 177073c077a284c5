"""The documents with right segments that `evaluate` and `calibrate` read."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..languages import DEFAULT_LANG, identify_language
from ..readers.gold import read_gold_by_language
from .console import Problems, progress
from .options import PipelineOptions
from .pipeline import Pipeline, import_code, load_pipeline, sets_language

Gold = Annotated[
    list[Path],
    typer.Argument(
        help="Documents with headings, captions with chapters, edited outputs, or gold sets.",
        metavar="GOLD",
        readable=False,
    ),
]


def read_groups(
    paths: list[Path],
    options: PipelineOptions,
    method: str | None,
    settings: dict[str, Any],
    encoding: str,
    problems: Problems,
) -> list[tuple[Pipeline, list[Doc]]]:
    """The gold Docs by language and "group". A flag, a record or else the text tells which."""
    import_code(options.code)
    first = load_pipeline(options, method, **settings)
    pipelines, is_set = {first.nlp.lang: first}, sets_language(options)

    def nlp_for(lang: str | None, text: str = "") -> Language:
        lang = first.nlp.lang if is_set else lang or identify_language(text) or DEFAULT_LANG
        if lang not in pipelines:
            try:
                loaded = load_pipeline(replace(options, lang=lang), method, **settings)
            except ValueError as error:
                raise ValueError(
                    f'"lang" is {lang!r}. Mend it, or override it with --lang. {error.__cause__}'
                ) from None
            pipelines[lang] = pipelines.setdefault(loaded.nlp.lang, loaded)  # "mul" is "xx"
        return pipelines[lang].nlp

    groups = defaultdict(list)
    docs = read_gold_by_language(nlp_for, paths, first.segmenter.spans_key, encoding, problems.fail)
    for doc in progress(docs, "Reading"):
        if len(doc):
            groups[doc.lang_, str(doc.user_data.get("group"))].append(doc)
    if not groups:
        problems.conclude(is_empty=True)
    return [(pipelines[lang], docs) for (lang, _), docs in groups.items()]

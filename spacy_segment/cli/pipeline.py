"""From a command's flags to a pipeline with a segmenter."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import spacy
from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from ..describe.endpoint import Endpoint, EndpointWarning
from ..describe.language_model import load_model
from ..languages import DEFAULT_LANG, blank
from ..published import PUBLISHED
from .console import Problems, caught_warnings, waiting
from .options import Options

_FACTORIES = {"ap": "ap_segmenter", "wmi": "wmi_segmenter"}
_OTHER_FACTORIES = ("layout_sentencizer", "sentencizer", "passage_finder")
_UNITS = {"sentences": "spacy_segment.Sentences.v1", "paragraphs": "spacy_segment.Paragraphs.v1"}
# They cost most of a trained pipeline's time and memory, and a segmenter uses none of their output.
_UNUSED_FACTORIES = ("parser", "senter", "ner")

_NUMBER = r"\d+(?:\.\d+)?"
_TOKENS = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)\s*(?:t|tokens?)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d)")
_DURATION = re.compile(
    rf"(?:({_NUMBER})\s*h(?:(?:ou)?rs?)?\s*)?"
    rf"(?:({_NUMBER})\s*m(?:in(?:ute)?s?)?\s*)?"
    rf"(?:({_NUMBER})\s*s(?:ec(?:ond)?s?)?)?"
)


def load_nlp(options: Options) -> Language:
    """The pipeline of --model, --config or --lang, with something that sets sentences."""
    if options.model is not None:
        with _blaming("--model", options.model):
            nlp = spacy.load(options.model)
        if options.lang not in (None, nlp.lang):
            raise ValueError(f"--lang is {options.lang}, but --model is for {nlp.lang}. Drop one.")
    elif options.config is not None:
        with _blaming("--config", options.config):
            nlp = _assemble(util.load_config(options.config), options.lang)
    else:
        with _blaming("--lang", options.lang):
            nlp = blank(options.lang or DEFAULT_LANG)
    own = _find_segmenter(nlp.config, nlp.pipe_names, options.method)
    for name in nlp.pipe_names:
        if own is None and nlp.get_pipe_meta(name).factory in _UNUSED_FACTORIES:
            nlp.disable_pipe(name)
    if own not in nlp.pipe_names[1:] and "layout_sentencizer" not in nlp.component_names:
        nlp.add_pipe("layout_sentencizer", first=True)
    return nlp


def load_segmenter(options: Options, *, aligns: bool = False) -> tuple[Language, Any]:
    """A pipeline's own segmenter is kept, with what it has learned; flags override its settings."""
    flags: dict[str, Any] = _flag_settings(options) | ({"align": True} if aligns else {})
    nlp = load_nlp(options)
    own = _find_segmenter(nlp.config, nlp.pipe_names, options.method)
    saved = dict(nlp.config.interpolate()["components"][own]) if own else {}
    config: dict[str, Any] = saved | _config_settings(options) | flags
    if options.published:
        if (own and options.model) or options.config or options.encoder:
            raise ValueError(
                "--published sets up the segmenter itself, so it goes with neither --config, "
                "--encoder nor a --model that has a segmenter. Drop one."
            )
        config = PUBLISHED["joint" if aligns else options.method or "ap"] | config
    factory = config.setdefault("factory", _FACTORIES[options.method or "ap"])
    if options.method and (wanted := _FACTORIES[options.method]) != factory:
        # Without the settings that only the other kind of segmenter has.
        known = nlp.get_factory_meta(wanted).default_config or {}
        config = {name: config[name] for name in config if name in known} | {"factory": wanted}
    if own is None:
        segmenter: Any = nlp.add_pipe(config.pop("factory"), config=config)
    else:
        segmenter = nlp.get_pipe(own) if config == saved else reconfigure(nlp, own, config)
    if hasattr(segmenter, "align") and not (aligns or is_fitted(segmenter)):
        segmenter.align = False  # or it would align whichever documents share a batch
    return nlp, segmenter


def reconfigure(nlp: Language, name: str, config: dict[str, Any]) -> Any:
    """Make a component again from another block of config, with what it had learned."""
    old: Any = nlp.get_pipe(name)
    old_factory, factory = nlp.get_pipe_meta(name).factory, config.pop("factory")
    if factory == old_factory:
        new: Any = nlp.replace_pipe(name, factory, config=config)
        return new.from_bytes(old.to_bytes())
    warnings.warn(
        f"{factory} replaces the pipeline's {old_factory}, without anything that it had learned.",
        stacklevel=2,
    )
    position = nlp.component_names.index(name)
    nlp.remove_pipe(name)
    new_name = factory if name == old_factory else name
    return nlp.add_pipe(factory, new_name, after=position - 1, config=config)


def is_fitted(segmenter: Any) -> bool:
    return bool(getattr(segmenter, "topics", None))


def components_from(nlp: Language, name: str) -> list[str]:
    return nlp.pipe_names[nlp.pipe_names.index(name) :]


def fit(component: Any, docs: Iterable[Doc], problems: Problems, **arguments: Any) -> None:
    """Bad documents are skipped. They fail again when they are segmented, and are named then."""
    handler = component.get_error_handler()
    component.set_error_handler(util.ignore_error)
    with waiting("Fitting"), caught_warnings() as said:
        component.fit(docs, **arguments)
    component.set_error_handler(handler)
    problems.warn(said)


def sets_language(options: Options) -> bool:
    """Whether the flags leave no choice. A config does if it holds more than segmenters."""
    if options.lang or options.model or options.config is None:
        return bool(options.lang or options.model)
    with _blaming("--config", options.config):
        config = util.load_config(options.config)
        factories = {block.get("factory") for block in config.get("components", {}).values()}
    return "nlp" in config or not factories <= {*_FACTORIES.values(), *_OTHER_FACTORIES}


def import_code(path: Path | None) -> None:
    if path is not None:
        with _blaming("--code", path):
            util.import_file("python_code", path)


@contextmanager
def _blaming(flag: str, value: object) -> Iterator[None]:
    # Loading runs other people's code and files, which can raise anything.
    try:
        yield
    except Exception as error:
        raise ValueError(f"{flag} {value}: {str(error).strip()}") from error


def _assemble(config: Config, lang: str | None) -> Language:
    """What `spacy assemble` does; the [nlp] block may be left out."""
    block = config.setdefault("nlp", {})
    block.setdefault("pipeline", list(config.get("components", ())))
    if lang not in (None, block.setdefault("lang", DEFAULT_LANG)):
        block["lang"] = lang
        block.pop("tokenizer", None)
    nlp = util.load_model_from_config(config, auto_fill=True)
    with nlp.select_pipes(disable=list(util.get_sourced_components(config))):
        nlp.initialize()
    return nlp


def _find_segmenter(config: Config, names: list[str], method: str | None) -> str | None:
    """The last segmenter of the method; failing that, the last of any."""
    factories = {name: config["components"][name].get("factory") for name in reversed(names)}
    wanted = [name for name in factories if method and factories[name] == _FACTORIES[method]]
    others = [name for name in factories if factories[name] in _FACTORIES.values()]
    return next(iter(wanted + others), None)


def _config_settings(options: Options) -> dict[str, Any]:
    """Beside --model, a config only supplies the segmenter's settings."""
    if options.model is None or options.config is None:
        return {}
    with _blaming("--config", options.config):
        config = util.load_config(options.config, interpolate=True)
        name = _find_segmenter(config, list(config.get("components", ())), options.method)
        if name is None:
            raise ValueError("it has no segmenter. Add a [components.ap_segmenter] block.")
    return dict(config["components"][name])


def _flag_settings(options: Options) -> dict[str, Any]:
    settings = {
        "n_segments": options.segments,
        "n_topics": options.topics,
        "granularity": options.granularity,
        "min_sentences": options.min_sentences,
        "max_sentences": options.max_sentences,
        "max_tokens": options.max_tokens,
        "levels": options.levels,
        "units": options.units and {"@misc": _UNITS[options.units]},
        "titler": _titler(options.titles, options.endpoint),
    }
    given = {name: value for name, value in settings.items() if value is not None}
    length = {} if options.target_length is None else _length_settings(options.target_length)
    return given | length | encoder_setting(options)


def encoder_setting(options: Options) -> dict[str, Any]:
    encoder = {"@misc": "spacy_segment.SentenceEncoder.v1", "model": options.encoder}
    return {} if options.encoder is None else {"embeddings": encoder}


def _titler(model: str | None, endpoint: str | None) -> dict[str, Any] | None:
    if model is None:
        if endpoint is not None:
            raise ValueError("--endpoint needs one of its models, as in --titles qwen3.")
        return None
    setting: Any = model
    if endpoint is None:
        # Now, or a wrong name would fail every document in turn.
        with _blaming("--titles", model), waiting("Loading the language model"):
            load_model(model)
    else:
        url = Endpoint(endpoint, model).url
        # Whoever has just typed the address knows where the text goes.
        warnings.filterwarnings("ignore", f".* to {re.escape(url)},", EndpointWarning)
        setting = {"@misc": "spacy_segment.Endpoint.v1", "url": url, "name": model}
    return {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": setting}


def _length_settings(length: str) -> dict[str, float | None]:
    """Both of the segmenter's settings, so that the flag replaces a saved one of either kind."""
    tokens, seconds = 0, 0.0
    value = length.strip().lower()
    if found := _TOKENS.fullmatch(value):
        tokens = int(found[1].replace(",", ""))
    elif found := _CLOCK.fullmatch(value) or _DURATION.fullmatch(value):
        hours, minutes, rest = map(float, found.groups("0"))
        seconds = 3600 * hours + 60 * minutes + rest
    if not tokens and not seconds:
        raise ValueError(
            f"--target-length is {length!r}. Give a time such as 90s, 5m or 1h30m, or a number of "
            'tokens such as 300 or "300 tokens".'
        )
    return {"target_tokens": tokens or None, "target_seconds": seconds or None}

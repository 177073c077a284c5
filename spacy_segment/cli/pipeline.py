"""From a command's flags to a pipeline with a segmenter."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import (
    get_sourced_components,
    ignore_error,
    import_file,
    load_config,
    load_model_from_config,
)
from thinc.api import Config

from ..describe.endpoint import Endpoint, EndpointWarning
from ..describe.language_model import load_model
from ..languages import DEFAULT_LANG, blank
from ..published import PUBLISHED
from .console import waiting
from .lengths import length_settings
from .options import ModelOptions, PipelineOptions

_FACTORIES = {"ap": "ap_segmenter", "wmi": "wmi_segmenter"}
_OTHER_FACTORIES = ("layout_sentencizer", "sentencizer", "passage_finder")
_UNITS = {"sentences": "spacy_segment.Sentences.v1", "paragraphs": "spacy_segment.Paragraphs.v1"}
# They cost most of a trained pipeline's time and memory, and a segmenter uses none of their output.
_UNUSED_FACTORIES = ("parser", "senter", "ner")


class Pipeline(NamedTuple):
    nlp: Language
    segmenter: Any

    @property
    def is_fitted(self) -> bool:
        return bool(getattr(self.segmenter, "topics", None))

    def segment_alone(self) -> None:
        """Keep an unfitted segmenter from aligning whichever documents share a batch."""
        if hasattr(self.segmenter, "align") and not self.is_fitted:
            self.segmenter.align = False

    def prepare(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Run the components that come before the segmenter."""
        later = components_from(self.nlp, self.segmenter.name)
        return self.nlp.pipe(docs, disable=later, batch_size=16)


def components_from(nlp: Language, name: str) -> list[str]:
    return nlp.pipe_names[nlp.pipe_names.index(name) :]


@contextmanager
def skipping_bad_documents(component: Any) -> Iterator[None]:
    """For fitting. They fail again when they are segmented, and are named then."""
    handler = component.get_error_handler()
    component.set_error_handler(ignore_error)
    try:
        yield
    finally:
        component.set_error_handler(handler)


def sets_language(options: ModelOptions) -> bool:
    """Whether the flags leave no choice. A config does if it holds more than segmenters."""
    if options.lang or options.model or options.config is None:
        return bool(options.lang or options.model)
    with _blaming("--config", options.config):
        config = load_config(options.config)
        factories = {block.get("factory") for block in config.get("components", {}).values()}
    return "nlp" in config or not factories <= {*_FACTORIES.values(), *_OTHER_FACTORIES}


def has_own_titler(nlp: Language) -> bool:
    titlers = (block.get("titler") for block in nlp.config["components"].values())
    return any(titler and "PhraseTitler" not in str(titler) for titler in titlers)


def load_nlp(options: ModelOptions, method: str | None = None) -> Language:
    """The pipeline of --model, --config or --lang, with something that sets sentences."""
    nlp = _load_base(options)
    own = _find_segmenter(nlp.config, nlp.pipe_names, method)
    if own is None:
        for name in nlp.pipe_names:
            if nlp.get_pipe_meta(name).factory in _UNUSED_FACTORIES:
                nlp.disable_pipe(name)
    sets_sentences = own in nlp.pipe_names[1:] or "layout_sentencizer" in nlp.component_names
    if not sets_sentences:
        nlp.add_pipe("layout_sentencizer", first=True)
    return nlp


def load_pipeline(
    options: PipelineOptions, method: str | None, *, published: bool = False, **settings: Any
) -> Pipeline:
    """A pipeline's own segmenter is kept, with what it has learned; flags override its settings."""
    nlp = load_nlp(options, method)
    own = _find_segmenter(nlp.config, nlp.pipe_names, method)
    saved = dict(nlp.config.interpolate()["components"][own]) if own else {}
    config = saved | _config_settings(options, method) | _flag_settings(options, settings)
    if published:
        if (own and options.model) or options.config or options.encoder:
            raise ValueError(
                "--published sets up the segmenter itself, so it goes with neither --config, "
                "--encoder nor a --model that has a segmenter. Drop one."
            )
        config = PUBLISHED["joint" if settings.get("align") else method or "ap"] | config
    if method is not None:
        config = _for_factory(nlp, config, _FACTORIES[method])
    if own is None:
        return Pipeline(nlp, nlp.add_pipe(config.pop("factory", _FACTORIES["ap"]), config=config))
    return Pipeline(nlp, nlp.get_pipe(own) if config == saved else _replace(nlp, own, config))


def _for_factory(nlp: Language, config: dict[str, Any], factory: str) -> dict[str, Any]:
    """Without the settings that only the other kind of segmenter has."""
    if config.get("factory", factory) != factory:
        known = nlp.get_factory_meta(factory).default_config or {}
        config = {name: value for name, value in config.items() if name in known}
    return config | {"factory": factory}


def _replace(nlp: Language, name: str, config: dict[str, Any]) -> Any:
    """Make a segmenter again with other settings, and with what it had learned."""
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


def import_code(path: Path | None) -> None:
    if path is not None:
        with _blaming("--code", path):
            import_file("python_code", path)


@contextmanager
def _blaming(flag: str, value: object) -> Iterator[None]:
    # Loading runs other people's code and files, which can raise anything.
    try:
        yield
    except Exception as error:
        raise ValueError(f"{flag} {value}: {str(error).strip()}") from error


def _load_base(options: ModelOptions) -> Language:
    if options.model is not None:
        with _blaming("--model", options.model):
            nlp = spacy.load(options.model)
        if options.lang not in (None, nlp.lang):
            raise ValueError(f"--lang is {options.lang}, but --model is for {nlp.lang}. Drop one.")
        return nlp
    if options.config is not None:
        with _blaming("--config", options.config):
            return _assemble(load_config(options.config), options.lang)
    with _blaming("--lang", options.lang):
        return blank(options.lang or DEFAULT_LANG)


def _assemble(config: Config, lang: str | None) -> Language:
    """What `spacy assemble` does; the [nlp] block may be left out."""
    block = config.setdefault("nlp", {})
    block.setdefault("pipeline", list(config.get("components", ())))
    if lang not in (None, block.setdefault("lang", DEFAULT_LANG)):
        block["lang"] = lang
        block.pop("tokenizer", None)
    nlp = load_model_from_config(config, auto_fill=True)
    with nlp.select_pipes(disable=list(get_sourced_components(config))):
        nlp.initialize()
    return nlp


def _find_segmenter(config: Config, names: list[str], method: str | None) -> str | None:
    """The last segmenter of the method; failing that, the last of any."""
    factories = {name: config["components"][name].get("factory") for name in reversed(names)}
    wanted = [name for name in factories if method and factories[name] == _FACTORIES[method]]
    others = [name for name in factories if factories[name] in _FACTORIES.values()]
    return next(iter(wanted + others), None)


def _config_settings(options: PipelineOptions, method: str | None) -> dict[str, Any]:
    """Beside --model, a config only supplies the segmenter's settings."""
    if options.model is None or options.config is None:
        return {}
    with _blaming("--config", options.config):
        config = load_config(options.config, interpolate=True)
        name = _find_segmenter(config, list(config.get("components", ())), method)
        if name is None:
            raise ValueError("it has no segmenter. Add a [components.ap_segmenter] block.")
    return dict(config["components"][name])


def encoder_setting(options: ModelOptions) -> dict[str, Any]:
    encoder = {"@misc": "spacy_segment.SentenceEncoder.v1", "model": options.encoder}
    return {} if options.encoder is None else {"embeddings": encoder}


def titler_setting(model: str | None, endpoint: str | None = None) -> dict[str, Any]:
    if model is None:
        if endpoint is not None:
            raise ValueError("--endpoint needs one of its models, as in --titles qwen3.")
        return {}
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
    return {"titler": {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": setting}}


def _flag_settings(options: PipelineOptions, settings: dict[str, Any]) -> dict[str, Any]:
    settings = settings | {
        "n_segments": options.segments,
        "granularity": options.granularity,
        "min_sentences": options.min_sentences,
        "max_sentences": options.max_sentences,
        "max_tokens": options.max_tokens,
        "levels": options.levels,
    }
    if options.units is not None:
        settings["units"] = {"@misc": _UNITS[options.units]}
    settings |= encoder_setting(options)
    given = {name: value for name, value in settings.items() if value is not None}
    return given | ({} if options.target_length is None else length_settings(options.target_length))

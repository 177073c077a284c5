"""The two factories and their defaults. Every `spacy.blank()` imports this, so it stays light."""

from collections.abc import Callable
from typing import Any, Literal

from spacy.language import Language
from thinc.api import Model

from . import scoring  # noqa: F401  (registers the scorer)
from .annotations import DEFAULT_SPANS_KEY
from .components import augmenter, finder  # noqa: F401  (they register theirs)
from .components.ap import APSegmenter
from .components.wmi import WMISegmenter
from .core.partition.problem import SMOOTHING
from .features import patterns  # noqa: F401  (registers its score)
from .features.architecture import ARCHITECTURE

_SHARED_DEFAULTS: dict[str, Any] = {
    "spans_key": DEFAULT_SPANS_KEY,
    "n_segments": None,
    "granularity": 1.0,
    "min_sentences": 1,
    "max_sentences": None,
    "max_tokens": None,
    "target_tokens": None,
    "target_seconds": None,
    "levels": 1,
    "units": {"@misc": "spacy_segment.Sentences.v1"},
    "words": {"@misc": "spacy_segment.Words.v1"},
    "embeddings": {"@misc": "spacy_segment.WordVectors.v1"},
    "boundaries": {
        "paragraphs": {"@misc": "spacy_segment.ParagraphBreaks.v1"},
        "headings": {"@misc": "spacy_segment.Headings.v1"},
        "pauses": {"@misc": "spacy_segment.Pauses.v1"},
        "speakers": {"@misc": "spacy_segment.SpeakerChanges.v1"},
        "openers": {"@misc": "spacy_segment.Openers.v1"},
        "marks": {"@misc": "spacy_segment.Marks.v1"},
    },
    "boundary_model": {"@architectures": ARCHITECTURE},
    "count_tokens": {"@misc": "spacy_segment.SpacyTokens.v1"},
    "titler": {"@misc": "spacy_segment.PhraseTitler.v1"},
    "scorer": {"@scorers": "spacy_segment.segment_scorer.v1"},
}
_ASSIGNS = ["doc.spans"]
# Training maximises the weighted sum, so the error rates are shown but not weighed.
_SCORE_WEIGHTS: dict[str, float | None] = {
    f"{DEFAULT_SPANS_KEY}_f": 1.0,
    f"{DEFAULT_SPANS_KEY}_window_diff": 0.0,
    f"{DEFAULT_SPANS_KEY}_pk": 0.0,
}


@Language.factory(
    "ap_segmenter",
    assigns=_ASSIGNS,
    default_score_weights=_SCORE_WEIGHTS,
    default_config=_SHARED_DEFAULTS
    | {
        "solver": "exact",
        "window": None,
        "preference": None,
        "similarity": "neighbourhood",
        "damping": 0.9,
        "max_iterations": 1000,
    },
)
def make_ap_segmenter(
    nlp: Language,
    name: str,
    spans_key: str,
    n_segments: int | None,
    granularity: float,
    min_sentences: int,
    max_sentences: int | None,
    max_tokens: int | None,
    target_tokens: int | None,
    target_seconds: float | None,
    levels: int,
    units: Callable,
    words: Callable,
    embeddings: Callable | None,
    boundaries: dict[str, Any],
    boundary_model: Model,
    count_tokens: Callable,
    titler: Callable | None,
    scorer: Callable | None,
    solver: Literal["exact", "messages"],
    window: int | None,
    preference: float | list[float] | Callable | None,
    similarity: Literal["neighbourhood", "cosine"],
    damping: float,
    max_iterations: int,
) -> APSegmenter:
    return APSegmenter(**locals())


@Language.factory(
    "wmi_segmenter",
    assigns=_ASSIGNS,
    default_score_weights=_SCORE_WEIGHTS,
    default_config=_SHARED_DEFAULTS
    | {
        "smoothing": SMOOTHING,
        "n_topics": None,
        "align": True,
        "weighted": True,
        "n_term_clusters": None,
        "seed": 0,
        "repeat_topics": False,
        "seed_words": {},
        "search": {"@misc": "spacy_segment.MergeSearch.v1"},
    },
)
def make_wmi_segmenter(
    nlp: Language,
    name: str,
    spans_key: str,
    n_segments: int | None,
    granularity: float,
    min_sentences: int,
    max_sentences: int | None,
    max_tokens: int | None,
    target_tokens: int | None,
    target_seconds: float | None,
    levels: int,
    units: Callable,
    words: Callable,
    embeddings: Callable | None,
    boundaries: dict[str, Any],
    boundary_model: Model,
    count_tokens: Callable,
    titler: Callable | None,
    scorer: Callable | None,
    smoothing: float,
    n_topics: int | None,
    align: bool,
    weighted: bool,
    n_term_clusters: int | None,
    seed: int,
    repeat_topics: bool,
    seed_words: dict[str, list[str]],
    search: Callable,
) -> WMISegmenter:
    return WMISegmenter(**locals())

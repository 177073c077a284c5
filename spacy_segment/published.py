"""The settings under which the components run their papers' methods as published."""

from typing import Any

_BOUNDARIES = "paragraphs", "headings", "pauses", "speakers", "openers", "marks"
_WORDS_ALONE = {"embeddings": None, "boundaries": dict.fromkeys(_BOUNDARIES)}
_PLAIN_INFORMATION = _WORDS_ALONE | {
    "smoothing": 0.0,
    "words": {"@misc": "spacy_segment.Words.v1", "stop_words": False},
}

PUBLISHED: dict[str, dict[str, Any]] = {
    # Kazantseva and Szpakowicz (2011), who tune `preference` for each corpus.
    "ap": _WORDS_ALONE
    | {"solver": "messages", "similarity": "cosine", "preference": -2.5, "window": 100},
    # Sun, Zhou, Zha and Yen (2006), for one document and for a collection.
    "wmi": _PLAIN_INFORMATION | {"align": False},
    "joint": _PLAIN_INFORMATION | {"search": {"@misc": "spacy_segment.PaperSearch.v1"}},
}

"""Write the filled configs of the defaults and of the papers' methods.

python configs/fill.py
"""

from pathlib import Path

import spacy

from spacy_segment.published import PUBLISHED

CONFIGS = {
    "ap_default": ("ap_segmenter", {}, "`ap_segmenter` at its defaults."),
    "wmi_default": ("wmi_segmenter", {}, "`wmi_segmenter` at its defaults."),
    "ap_paper": (
        "ap_segmenter",
        PUBLISHED["ap"],
        "As published by Kazantseva and Szpakowicz (2011), who tune `preference` for each corpus.",
    ),
    "wmi_paper_single": (
        "wmi_segmenter",
        PUBLISHED["wmi"],
        "One document, as published by Sun, Zhou, Zha and Yen (2006), who give `n_segments`.",
    ),
    "wmi_paper_joint": (
        "wmi_segmenter",
        PUBLISHED["joint"] | {"n_topics": 2},
        "A collection, as published by Sun, Zhou, Zha and Yen (2006). Set `n_topics` for yours.",
    ),
}

for name, (factory, settings, comment) in CONFIGS.items():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe(factory, config=settings)
    config = spacy.util.load_model_from_config(nlp.config, auto_fill=True).config
    Path(__file__).with_name(f"{name}.cfg").write_text(f"# {comment}\n\n{config.to_str()}\n")

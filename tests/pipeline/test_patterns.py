"""Regular expressions in config files and saved pipelines."""

import pytest
import spacy
from spacy.util import load_config_from_str, load_model_from_config

TEXT = "We met at noon. Item 2 is rent. $40 is due. All agreed."
CONFIG = """
[nlp]
lang = "en"
pipeline = ["sentencizer", "ap_segmenter"]
[components]
[components.sentencizer]
factory = "sentencizer"
[components.ap_segmenter]
factory = "ap_segmenter"
granularity = 0.001
[components.ap_segmenter.boundaries]
[components.ap_segmenter.boundaries.agenda]
@misc = "spacy_segment.Pattern.v1"
score = "force"
pattern = {}
"""


def assemble(value):
    return load_model_from_config(load_config_from_str(CONFIG.format(value)), auto_fill=True)


def cuts(nlp):
    return [segment[0].text for segment in nlp(TEXT)._.segments[1:]]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (r'"Item \\d+"', "Item"),
        (r"Item \d+", "Item"),
        (r'"Item\b"', "Item"),
        (r'"\\$$\\d+"', "$"),
        (r'"All.*$$"', "All"),
    ],
)
def test_a_pattern_survives_the_config_and_saving_twice(value, expected, tmp_path):
    nlp = assemble(value)
    assert cuts(nlp) == [expected]
    for _ in range(2):
        nlp.to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
        assert cuts(nlp) == [expected]


def test_a_string_that_is_not_json_brings_its_correction():
    with pytest.warns(UserWarning) as caught:
        assemble(r'"Item \d+"')
    assert r'pattern = "Item \\d+"' in str(caught[0].message)

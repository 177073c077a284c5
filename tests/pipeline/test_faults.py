"""Awkward documents, wrong settings, and properties that hold for any input."""

import warnings
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from topics import CATS, FACTORIES, THREE, masses, pipeline, results, run

from spacy_segment.features import units

pytestmark = pytest.mark.parametrize("factory", FACTORIES)


def assert_valid(doc, spans=None, start=0, end=None):
    spans, end = doc._.segments if spans is None else spans, len(doc) if end is None else end
    assert [i for span in spans for i in range(span.start, span.end)] == list(range(start, end))
    for span in spans:
        assert span[0].is_sent_start
        assert span.start <= span._.exemplar.start < span._.exemplar.end <= span.end
        assert 0 <= span._.boundary_strength <= 1
        assert all(keyword in span.text for keyword in span._.keywords)
        if span._.subsegments:
            assert_valid(doc, span._.subsegments, span.start, span.end)


@pytest.mark.filterwarnings("error", "ignore:The text seems to be in")
@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        (" ", 1),
        ("\n\n\n", 1),
        ("One sentence.", 1),
        ("The same sentence again. " * 12, 1),
        ("word " * 3000, 1),
        ("It is. And so on. But why not? " * 4, 1),
        ("🙂🙂. 🎉! 🙂? " * 4, 1),
        ("Ο ήλιος λάμπει. Ο ήλιος δύει.", 1),
        ("© 2024 All rights reserved.", 1),
        ("1.2.\n", 1),
        ("\n" * 40 + THREE.replace(" Bread", "\n" * 40 + "Bread") + "\n" * 40, 3),
        (f"{THREE}\n\n© 2024 All rights reserved.\n", 3),
        (" ".join(f"Record {i} was shipped to the warehouse." for i in range(200)), 1),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_awkward_documents(factory, text, count):
    doc = pipeline(factory, levels=2)(text)
    assert_valid(doc)
    assert len(doc._.segments) == count


def test_hundreds_of_like_records_keep_a_limit_without_crumbling(factory):
    text = " ".join(f"Record {i} was shipped to the warehouse." for i in range(600))
    found = masses(pipeline(factory, max_sentences=50)(text))
    assert max(found) <= 50
    assert len(found) <= 14


def test_one_failure_loses_no_other_document(factory):
    nlp, failed = pipeline(factory, n_segments=3, max_sentences=6), []
    nlp.get_pipe("segmenter").set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    docs = nlp.pipe([THREE, " ", THREE * 2, CATS])
    assert [len(doc._.segments) for doc in docs] == [3, 1, 3]
    assert [doc.text for doc in failed] == [THREE * 2]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"n_segments": 0}, "`n_segments` must be a whole number"),
        ({"granularity": 0.0}, "`granularity` must be a finite number"),
        ({"levels": 99}, "`levels` must be a whole number, from 1 to 8"),
        ({"min_sentences": 5, "max_sentences": 4}, "more than `max_sentences`"),
        ({"spans_key": "a_keywords"}, "Choose another name"),
        ({"boundaries": {"openers": 0.5}}, "must be null or a registered function"),
    ],
)
def test_wrong_settings(factory, config, message):
    with pytest.raises(ValueError, match=message):
        pipeline(factory, **config)


spacy.registry.misc.register("test_sentences", func=lambda: lambda doc, *_: list(doc.sents))
spacy.registry.misc.register("test_mapping", func=lambda: lambda text: {"input_ids": [1]})
MAPPING = {"@misc": "spacy_segment.TokenizerTokens.v1", "tokenizer": {"@misc": "test_mapping"}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"units": {"@misc": "test_sentences"}}, "list of token indices"),
        ({"words": {"@misc": "test_sentences"}}, "Terms.from_tokens"),
        ({"embeddings": {"@misc": "test_sentences"}}, "SentenceEncoder.v1"),
        ({"count_tokens": MAPPING, "max_tokens": 9}, "`tokenize` method"),
    ],
)
def test_wrong_functions(factory, config, message):
    with pytest.raises(ValueError, match=message):
        pipeline(factory, **config)(CATS)


def test_two_segmenters_with_one_key_warn(factory):
    with pytest.warns(UserWarning, match="another `spans_key`"):
        pipeline(factory).add_pipe("ap_segmenter")


def test_wrong_calls(factory, monkeypatch):
    nlp = pipeline(factory, min_sentences=4, max_sentences=6)
    for overrides, message in [
        ({"n_segments": 2}, "at least 3 segments"),
        ({"n_segments": 5}, "`min_sentences` or forbidden cuts"),
        ({"n_segments": "3"}, "must be a whole number"),
        ({"levels": 2}, "cannot be set for one call"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(nlp, THREE, **overrides)
    with pytest.raises(ValueError, match=r"no sentence boundaries.*sentencizer"):
        nlp(THREE, disable=["sentencizer"])
    monkeypatch.setattr(units, "MAX_UNITS", 10)
    with pytest.raises(ValueError, match="18 units, and the limit is 10"):
        nlp(THREE)


def test_retokenizing_afterwards_is_an_error(factory):
    nlp = pipeline(factory)
    doc = nlp(THREE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    with pytest.raises(ValueError, match="retokenized after"):
        results(doc)
    assert masses(nlp(doc)) == [6, 6, 6]
    nlp.add_pipe("merge_entities")
    with pytest.raises(ValueError, match="Add it with before='segmenter'"):
        nlp(THREE)


def test_a_merge_and_a_split_do_not_cancel_out(factory):
    doc = pipeline(factory)(THREE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[-2], ["slic", "ing"], heads=[(doc[-2], 1), doc[-3]])
    with pytest.raises(ValueError, match="retokenized after"):
        results(doc)


def test_a_component_that_is_switched_off_may_retokenize(factory):
    nlp = pipeline(factory)
    nlp.add_pipe("merge_entities")
    with nlp.select_pipes(disable=["merge_entities"]):
        assert masses(nlp(THREE)) == [6, 6, 6]
    with pytest.raises(ValueError, match="Add it with before='segmenter'"):
        list(nlp.pipe([THREE]))


PIECES = st.sampled_from(
    [*THREE.split()[::3], ". ", ". ", "! ", "\n", "\n\n", "\n# ", ": ", "猫", "。"]
)
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=120).map(" ".join)
SETTINGS = st.fixed_dictionaries(
    {
        "n_segments": st.none() | st.integers(1, 12),
        "granularity": st.sampled_from([1.0, 0.2, 3.0]),
        "min_sentences": st.integers(1, 3),
        "max_sentences": st.none() | st.integers(3, 8),
        "max_tokens": st.none() | st.integers(1, 60),
        "levels": st.integers(1, 3),
    }
)
VARIANTS = {
    "ap_segmenter": [
        {},
        {"solver": "messages"},
        {"window": 1},
        {"similarity": "cosine", "preference": -0.5},
    ],
    "wmi_segmenter": [{}, {"smoothing": 0.0}],
}


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(text=TEXTS, config=SETTINGS, data=st.data())
def test_any_text_and_settings(factory, text, config, data):
    nlp = pipeline(factory, "xx", **config | data.draw(st.sampled_from(VARIANTS[factory])))
    count, most, most_tokens = map(config.get, ["n_segments", "max_sentences", "max_tokens"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "Message passing did not converge")
        try:
            doc, again = nlp(text), nlp(text)
        except ValueError as error:
            assert str(error).startswith("`n_segments`")
            assert most or most_tokens or config["min_sentences"] > 1
            return
    assert_valid(doc)
    starts = [sentence.start for sentence in doc.sents if not sentence.text.isspace()]
    sizes = [sum(span.start <= i < span.end for i in starts) or 1 for span in doc._.segments]
    assert count is None or len(sizes) == min(count, sum(sizes))
    for span, size in zip(doc._.segments, sizes, strict=True):
        assert size <= (most or size)
        assert len(span) <= (most_tokens or len(span)) or size == 1
        assert size >= min(config["min_sentences"], sum(sizes)) or most or most_tokens
    assert all(left.end == right.start for left, right in pairwise(doc._.segments))
    restored = Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes())
    assert results(doc) == results(again) == results(restored)

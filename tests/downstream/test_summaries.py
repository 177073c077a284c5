import runpy

import pytest
import spacy

from spacy_segment import set_segments, summarize


def texts(spans):
    return [span.text for span in spans]


@pytest.fixture
def story(planted):
    return planted(
        (None, ["Cats purr."]),
        (None, ["Rain fell.", "It fell all day.", "The river rose over its banks at night."]),
        (None, ["Bread needs flour.", "Yeast lifts it."]),
    )


def test_no_budget_gives_every_exemplar(story):
    assert summarize(story) == story._.exemplars


def test_the_largest_segments_are_kept_in_reading_order(planted):
    doc = planted((None, ["One.", "Two."]), (None, ["Small."]), (None, ["Up.", "Down.", "Last."]))
    assert texts(summarize(doc, max_sentences=2)) == ["Two.", "Last."]
    assert texts(summarize(doc, max_sentences=1)) == ["Last."]


@pytest.mark.parametrize(
    ("max_tokens", "expected"),
    [
        (2, []),
        (7, ["Cats purr.", "Yeast lifts it."]),
        (9, ["The river rose over its banks at night."]),
        (12, ["Cats purr.", "The river rose over its banks at night."]),
    ],
)
def test_a_sentence_that_does_not_fit_is_passed_over(story, max_tokens, expected):
    assert texts(summarize(story, max_tokens=max_tokens)) == expected


def test_a_repeated_exemplar_is_given_once(planted):
    assert texts(summarize(planted((None, ["Same."]), (None, ["Same."])))) == ["Same."]


def test_a_large_budget_reaches_the_next_level(build_nlp, essay_text):
    doc = build_nlp(levels=2, n_segments=2)(essay_text)
    assert summarize(doc) == summarize(doc, max_sentences=2) == doc._.exemplars
    longer = summarize(doc, max_sentences=3)
    assert len(longer) == 3
    assert set(texts(doc._.exemplars)) < set(texts(longer))


@pytest.mark.parametrize("text", ["", " \n\n "])
def test_blank_documents_have_empty_summaries(build_nlp, text):
    assert summarize(build_nlp()(text)) == []


def test_a_collection_gives_the_typical_sentences_of_each_topic(planted):
    docs = [
        planted((1, ["Ask a nurse."]), (0, ["Keep cool."]), (None, ["Printed in ink."])),
        planted((1, ["Swallow tablets daily."]), (0, ["Keep cool."])),
        planted((1, ["Swallow slowly."])),
        planted((1, ["Tablets daily help."])),
    ]
    summary = summarize(iter(docs))
    assert [(topic, texts(spans)) for topic, spans in summary.items()] == [
        (0, ["Keep cool."]),
        (1, ["Swallow tablets daily."]),
    ]
    assert [len(spans) for spans in summarize(docs, max_sentences=3).values()] == [1, 3]
    assert [sum(map(len, spans)) for spans in summarize(docs, max_tokens=3).values()] == [3, 3]


def test_another_spans_key(build_nlp, essay_text):
    doc = build_nlp(spans_key="parts", n_segments=3)(essay_text)
    assert summarize(doc, spans_key="parts") == [part._.exemplar for part in doc.spans["parts"]]


def test_mistakes_are_named(story):
    with pytest.raises(ValueError, match="Run a segmenter"):
        summarize(spacy.blank("en")("Not segmented."))
    with pytest.raises(ValueError, match="needs Docs"):
        summarize("A string.")
    with pytest.raises(ValueError, match="wmi_segmenter"):
        summarize([story, story])
    with pytest.raises(ValueError, match="max_sentences"):
        summarize(story, max_sentences=0)
    with pytest.raises(ValueError, match="max_tokens"):
        summarize(story, max_tokens="5")


def test_the_example_finds_quantities_in_their_segments(examples_dir, capsys):
    script = runpy.run_path(str(examples_dir / "each_segment.py"))
    script["main"](examples_dir / "texts" / "lighthouses.txt")
    output = capsys.readouterr().out
    assert output.index("fifty miles") < output.index("thirty feet") < output.index("two months")


def test_sentences_that_do_not_fit_use_up_no_words(planted):
    texts_of_topic = ["Swallow tablets daily with a glass of water.", "Swallow tablets.", "Rest."]
    docs = [planted((0, [text])) for text in texts_of_topic]
    assert texts(summarize(docs, max_tokens=3)[0]) == ["Swallow tablets."]


PROSE = "The pump moves water from the well to a tank."


@pytest.mark.parametrize(
    "other",
    [
        "```\npump.move(water, well, tank)\npump.fill(tank, water, well, valve, valve)\n```",
        "| pump | water | well |\n|---|---|---|\n| tank pump | water tank | well valve valve |",
        "Figure 2 The pump, the water, the well, the valve and the tank, with the valve shut.",
        "Pump, A., Water, B., Well, C., Tank, D., Valve, E., Valve, F. Pump Water Press, 1999.",
        "the pump, the water, the well, the valve and the tank, with the valve",
        "The "
        + ", the ".join(f"{a}{b} valve" for a in "bcdfghjklm" for b in ["ar", "eck", "im", "ot"])
        + ", the pump, the water, the well and the tank.",
        "1For the pump, the water, the well, the valve and the tank, see the valve.",
        "It is the pump that moves the water of the well to the tank.",
        "## The pump, the water, the well, the valve and the tank of the valve",
    ],
)
def test_an_exemplar_is_prose_that_stands_alone(build_nlp, other):
    text = f"# Notes\n\n{other}\n\n{PROSE}\n\nWe did it all for them, as we had to.\n"
    assert build_nlp(n_segments=1)(text)._.exemplars[0].text.strip() == PROSE


def test_a_segment_without_prose_adds_nothing_to_a_summary(build_nlp):
    doc = build_nlp()(f"# Use\n\n{PROSE}\n\n# Code\n\n```\npump.move(water)\n```\n")
    set_segments(doc, [0, next(token.i for token in doc if token.text == "Code") - 1])
    assert [sentence.text.strip() for sentence in summarize(doc)] == [PROSE]


def test_references_add_nothing_to_a_summary(build_nlp):
    doc = build_nlp()(f"# Use\n\n{PROSE}\n\n# 7. References\n\n[1] The pump in the well, 1999.\n")
    set_segments(doc, [0, next(t.i for t in doc[1:] if t.text == "#")])
    assert [sentence.text.strip() for sentence in summarize(doc)] == [PROSE]


def test_references_without_a_heading_come_last(planted):
    entry = "Smith, Jones, Brown, Pumps, Wells, Tanks, Valves, Pump Press, Leeds, 1999."
    assert texts(summarize(planted((None, [PROSE]), (None, [entry])), max_sentences=1)) == [PROSE]


def test_an_author_block_is_left_out_unless_the_text_has_no_full_stops(planted):
    block = "Department of Pumps, Well College, pumps@example.org"
    doc = planted((None, [PROSE]), (None, ["The tank is of steel."]), (None, [block]))
    assert texts(summarize(doc)) == [PROSE, "The tank is of steel."]
    assert texts(summarize(planted((None, ["so the pump moves water"])))) == [
        "so the pump moves water"
    ]


def test_keywords_are_whole_words_that_say_something(build_nlp):
    text = (
        "Right, we've seen the Wi-Fi router, right? It needed a method</kbd> and, um, it needed "
        "Wi-Fi. We've seen bacteria, right, and or-\nchards, so we're gonna--can't."
    )
    (segment,) = build_nlp(n_segments=1)(text)._.segments
    assert set(segment._.keywords) - {"method"} == {"Wi-Fi", "router", "bacteria", "orchards"}


@pytest.mark.parametrize("n_sentences", [5, 15, 25])
def test_a_budget_is_filled(build_nlp, essay_text, n_sentences):
    doc = build_nlp(n_segments=3)(essay_text)
    chosen = summarize(doc, max_sentences=n_sentences)
    assert len(set(texts(chosen))) == n_sentences
    assert set(texts(doc._.exemplars)) < set(texts(chosen))

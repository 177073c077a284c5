"""Segments that are set, replaced or retokenized by hand never show wrong values."""

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from topics import THREE, pipeline, results

from spacy_segment import set_segments


@pytest.fixture
def doc():
    return pipeline("ap_segmenter", levels=2)(THREE)


def values(span):
    return span._.keywords, span._.exemplar, span._.boundary_strength, span._.subsegments


def test_new_segments_are_described_as_a_segmenter_would(doc):
    fresh = pipeline("ap_segmenter", n_segments=1)(THREE)
    segments = set_segments(fresh, [span.start for span in doc._.segments], ["Cats", None, "Bread"])
    assert segments == fresh._.segments
    for new, old in zip(segments, doc._.segments, strict=True):
        assert (new._.keywords, new._.exemplar.text) == (old._.keywords, old._.exemplar.text)
        assert new._.boundary_strength == 1
    assert [span._.title for span in segments] == ["Cats", doc._.segments[1]._.title, "Bread"]


def test_spans_keep_their_topic_and_given_title_and_lower_levels_go(planted, doc):
    aligned = planted((4, ["Cats purr.", "Cats nap."]), (7, ["Rain fell."]), label="kind")
    aligned._.segments[1]._.title = "Weather"
    first, second = aligned._.segments
    segments = set_segments(aligned, [first, 3, second])
    assert [(s.text, s.label_, s._.alignment_id) for s in segments] == [
        ("Cats purr.", "kind", 4),
        ("Cats nap.", "", None),
        ("Rain fell.", "kind", 7),
    ]
    assert segments[2]._.title == "Weather"
    assert [span._.subsegments for span in set_segments(doc, doc._.segments)] == [[], [], []]


def test_the_first_start_may_be_left_out_and_sentences_are_not_needed():
    doc = spacy.blank("en")("Cats purr. Rain fell.")
    segments = set_segments(doc, [3], ["Weather"], spans_key="parts")
    assert [(span.text, span._.title) for span in segments][1:] == [("Rain fell.", "Weather")]
    assert [span._.exemplar.text for span in doc.spans["parts"]] == ["Cats purr.", "Rain fell."]
    assert set_segments(spacy.blank("en")(""), []) == []


@pytest.mark.parametrize(
    ("starts", "titles", "message"),
    [
        ([0, 9999], None, "not its `start_char`"),
        ([-1], None, "cannot start at -1"),
        ([(0, 5)], None, "cannot start at"),
        ([0, 9, 5], None, "in order"),
        ([0, 5, 5], None, "each once"),
        ([0, 5], ["One"], "each of the 2 segments"),
        ([0, 5], "ab", "must be a list"),
        ([0, 5], ["One", 2], "string or None"),
    ],
)
def test_mistakes_are_named_and_change_nothing(doc, starts, titles, message):
    before = results(doc)
    with pytest.raises(ValueError, match=message):
        set_segments(doc, starts, titles)
    with pytest.raises(ValueError, match="another Doc"):
        set_segments(doc, doc.copy()._.segments)
    assert results(doc) == before


@pytest.mark.parametrize("read_titles", [False, True])
def test_spans_replaced_by_hand_show_no_other_segments_values(doc, read_titles):
    first, second, third = doc._.segments
    first._.title, third._.title = "Cats", "Bread"
    kept, middle = values(third), second._.exemplar.start or second._.exemplar.end
    middle = second._.exemplar.end if middle == second.start else middle
    doc.spans["segments"] = [doc[:middle], doc[middle : third.start], third]
    if read_titles:
        titles = [span._.title for span in doc._.segments]
        assert all(titles) and titles[0] != "Cats" and titles[2] == "Bread"
    assert list(map(values, doc._.segments)) == [([], None, None, [])] * 2 + [kept]
    assert doc._.exemplars == [None, None, kept[1]]


def test_spans_replaced_in_a_doc_of_format_1(doc):
    del doc.spans["segments_titles"]
    assert all(span._.keywords for span in doc._.segments)
    doc.spans["segments"] = [doc[:3], doc[3:60], doc[60:]]
    assert all(span._.title for span in doc._.segments)
    assert list(map(values, doc._.segments)) == [([], None, None, [])] * 3


def test_a_group_made_by_hand_has_titles(doc):
    doc.spans["gold"] = [doc[60:], doc[:60]]
    doc.spans["gold"][0]._.title = "Rest"
    assert [span._.title == "Rest" for span in doc.spans["gold"]] == [True, False]
    assert doc.spans["gold"][1]._.title


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("n_crossed", [0, 2])
def test_a_merge_and_a_split_that_keep_the_length_are_noticed(doc, n_crossed, saved):
    if saved:
        doc = next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab))
    segment, length = doc._.segments[0], len(doc)
    word = doc[doc._.segments[n_crossed].end - 2]
    with doc.retokenize() as retokenizer:
        retokenizer.split(word, [word.text[:1], word.text[1:]], heads=[(word, 1), (word, 1)])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert len(doc) == length
    for read in (lambda: doc._.segments, lambda: segment._.keywords):
        with pytest.raises(ValueError, match="retokenized after"):
            read()
    assert len(set_segments(doc, [0])[0]._.keywords) == 5


def test_joined_docs_keep_given_titles(doc):
    other = doc.copy()
    other._.segments[0]._.title = "Again"
    assert Doc.from_docs([doc, other])._.segments[3]._.title == "Again"

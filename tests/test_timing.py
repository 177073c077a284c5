import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_segment.timing import Cue, get_cues, set_cues

CUES = [Cue(0, 7, 1.0, 2.0, "Ann"), Cue(8, 18, 2.5, 4.0), Cue(19, 23, 9.0, 9.5)]


@pytest.fixture
def doc():
    return spacy.blank("en")("one two\nthree four\nfive")


def test_a_span_has_the_times_of_the_cues_that_it_touches(doc):
    set_cues(doc, CUES)
    times = [(span._.start_time, span._.end_time) for span in (doc[:3], doc[1:4], doc[3:])]
    assert times == [(1.0, 2.0), (1.0, 4.0), (2.5, 9.5)]


def test_a_span_inside_a_long_cue_is_timed_by_its_place(doc):
    set_cues(doc, [Cue(0, 23, 100.0, 330.0)])
    assert (doc[3:4]._.start_time, doc[3:4]._.end_time) == (180, 230)
    assert (doc[:]._.start_time, doc[:]._.end_time) == (100, 330)


def test_without_cues_there_are_no_times(doc):
    assert get_cues(doc) == []
    assert doc[:]._.start_time is None
    assert doc[:]._.end_time is None


def test_cues_survive_serialization(doc):
    set_cues(doc, CUES)
    (loaded,) = DocBin(docs=[doc], store_user_data=True).get_docs(doc.vocab)
    assert get_cues(loaded) == get_cues(Doc(doc.vocab).from_bytes(doc.to_bytes())) == CUES


@pytest.mark.parametrize("cues", [CUES[::-1], [Cue(0, 99, 0.0, 1.0)]])
def test_cues_that_do_not_fit_the_text_are_refused(doc, cues):
    with pytest.raises(ValueError, match="order of the text"):
        set_cues(doc, cues)


def test_a_part_made_into_a_doc_keeps_its_own_times(doc):
    set_cues(doc, CUES)
    part = doc[4:].as_doc(copy_user_data=True)
    (loaded,) = DocBin(docs=[part], store_user_data=True).get_docs(doc.vocab)
    assert get_cues(part) == get_cues(loaded) == [Cue(0, 4, 2.5, 4.0), Cue(5, 9, 9.0, 9.5)]
    assert (part[:]._.start_time, part[:1]._.end_time) == (2.5, 4.0)
    assert get_cues(part[2:].as_doc(copy_user_data=True)) == [Cue(0, 4, 9.0, 9.5)]
    assert get_cues(doc[:2].as_doc(copy_user_data=True)) == CUES[:1]
    set_cues(part, [Cue(0, 4, 7.0, 8.0)])
    assert part[:]._.start_time == 7.0


def test_a_part_of_a_doc_without_an_origin_has_no_times(doc):
    doc.user_data["spacy_segment.cues"] = tuple(map(tuple, CUES))
    assert doc[3:]._.start_time == 2.5
    assert doc[3:].as_doc(copy_user_data=True)[:]._.start_time is None

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_segment import metrics

VOCAB = spacy.blank("en").vocab
score_segments = spacy.registry.scorers.get("spacy_segment.segment_scorer.v1")()


def make_doc(starts, sentence=("Go", "on", "."), *, sentences=True, labels=None, ids=None):
    """Twelve equal sentences, with segments that begin at the given ones."""
    size = len(sentence)
    flags = ([True] + [False] * (size - 1)) * 12 if sentences else None
    doc = Doc(VOCAB, words=list(sentence) * 12, sent_starts=flags)
    blank = [""] * len(starts)
    rows = zip(starts, [*starts[1:], 12], labels or blank, ids or blank, strict=False)
    doc.spans["parts"] = [
        Span(doc, a * size, b * size, label, kb_id=f"{i}@parts") for a, b, label, i in rows
    ]
    return doc


def score(*pairs):
    return score_segments((Example(found, gold) for gold, found in pairs), spans_key="parts")


@pytest.mark.parametrize("sentences", [True, False])
@pytest.mark.parametrize("tokens", [("Go", "on", "."), ("Go", "\n", "on."), ("Go on.",)])
def test_scores_do_not_depend_on_the_references_tokens_or_sentences(tokens, sentences):
    scores = score((make_doc([0, 4, 8], tokens, sentences=sentences), make_doc([0, 4, 9])))
    assert scores == {
        "parts_pk": metrics.pk([4, 4, 4], [4, 5, 3]),
        "parts_window_diff": 0.2,
        "parts_boundary_similarity": 0.75,
        "parts_f": 0.5,
        "parts_align_f": None,
        "parts_align_error": None,
    }


def test_examples_without_gold_are_left_out():
    unannotated = make_doc([]), make_doc([0, 3])
    assert set(score(unannotated, (Doc(VOCAB), Doc(VOCAB))).values()) == {None}
    assert score(unannotated, (make_doc([0, 6]), make_doc([0, 6])))["parts_f"] == 1


def test_gold_cuts_inside_a_predicted_sentence_still_count():
    found = Doc(VOCAB, words=["Go", "on", "."] * 12, sent_starts=[True] + [False] * 35)
    found.spans["parts"] = [found[:]]
    assert score((make_doc([0, 6], sentences=False), found))["parts_f"] == 0


def test_alignment_is_scored_across_documents():
    gold = make_doc([0, 6], labels=["cause", "cure"])
    found, swapped = make_doc([0, 6], ids=["0", "1"]), make_doc([0, 6], ids=["1", "0"])
    assert score((gold, swapped), (gold, swapped))["parts_align_error"] == 0
    assert score((gold, found), (gold, swapped))["parts_align_error"] == 0.5


def test_another_text_is_refused():
    with pytest.raises(ValueError, match="same text"):
        score((make_doc([0]), make_doc([0], ("Stop", "now"))))


@pytest.mark.parametrize(("start", "expected"), [(16, 0), (17, 1), (19, 1), (20, 0)])
def test_a_cut_inside_a_sentence_counts_at_the_nearer_edge(start, expected):
    gold, found = make_doc([0, 3, 6, 9], ("Go", "on", "up")), make_doc([0], ("Go", "on", "up"))
    found.spans["parts"] = [found[:9], found[9:start], found[start:27], found[27:]]
    assert (score((gold, found))["parts_f"] == 1) == expected

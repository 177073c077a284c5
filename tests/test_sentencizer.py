import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_segment.timing import Cue, set_cues


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    return nlp


def sentences(doc):
    return [sentence.text_with_ws for sentence in doc.sents]


CASES = {
    "hard wraps": [
        "The ferry leaves the harbour at\nNoon on every day of the week\nbut Sunday. ",
        "It is slow.",
    ],
    "short wrapped line": ["We met in\nLisbon last year and walked about for a whole day."],
    "wrapped number": ["The last boat was tied up at pier\n12. ", "Then the harbour was closed."],
    "blank lines": ["\n\n No stop here\n \n\n", "nor here\n\n", "The end.\n\n"],
    "quotes": ["‘Stop!’ she said. ", "‘Why?’\n", "(Nobody knew.) ", "“Go... on.” ", "Yes"],
    "abbreviations": ["Dr. Ames paid 3.50 for approx. two, e.g. Gala. ", "Good. ", "Done."],
    "references": ["See Fig. 2 and no. 5 in Ames et al. (2001). ", "12 agree."],
    "spaced dots": ["We waited . . . and left. ", "It was . . . ", "Odd.\n\n", "Tides . . . . . 9"],
    "small letters": ["it rained. ", "did it? ", "it did."],
    "citations": ["Tides rise.[1][2] ", "They fall."],
    "note marks": [
        "Bees can feed.2 ",
        "Trains run.¹³ ",
        "“Bread rises.”4,5 ",
        "Mills turn.[^mill] ",
        "Tides fall.<sup>6</sup> ",
        "See Fig.2 And version 1.2 Beta.",
    ],
    "legal citations": [
        "It binds, cf. Ames v. Lee, 25 F. Supp. 2d 7 (2d Cir. 1994), and Fed. R. Civ. P. 12. ",
        "It failed (but see Lee. He won) in the end. ",
        "(Nobody knew. ",
        "Nobody asked.) ",
        "Ann left.",
    ],
    "maths": ["It is\n", "$$\nv. W\n=\n\n- d\n$$\n", "at best."],
    "atx": ["Intro text.\n", "# 1. Why? Because\n", "text under it. ", "More."],
    "no line breaks": ["# Tides The sea rises. ", *["It falls again. "] * 20],
    "setext": ["Why? Because\n====\n", "text.\n\n", "=====\nAbove\n=====\n", "more text."],
    "plain headings": [
        "CHAPTER II. The Tide Mill\n",
        "The mill stood where the river met the sea, and turned twice a day.\n",
        "2.1. Repairs\n",
        "Every spring the wheel was lifted out and its paddles were replaced.",
    ],
    "lists": [
        "Pack these:\n",
        "- a rope that is\n  long\n",
        "* a lamp. ",
        "Oil too\n",
        "1. tea\n",
        "2. salt\n",
        "(a) fine\n",
    ],
    "fence": ["Run this:\n", "```sh\n# Go. Now.\n\n- b! C\n```\n", "then stop."],
    "nested fence": ["````md\n```\nA. B.\n\n```\n````\n\n", "~~~\nOne. Two.\n~~~\n", "End."],
    "fence in a list": ["1. Run:\n   ", "```\n   Go. Now.\n\n   ```\n", "2. Stop."],
    "long fence": ["Code.\n\n", "```\n" + "word after word\n" * 200 + "```"],
    "unclosed fence": ["Run:\n", "```sh\nOne.\n\n# Two."],
    "table": ["Sizes:\n", "| A. B | C |\n|---|---|\n| Yes. No. | x |\n\n", "After."],
    "bare table": ["a | b\n--|--\nYes. No. | x\n\n", "After."],
    "html table": ["<table>\n<tr><td>Yes. No.</td>\n\n</tr>\n</table>\n", "After."],
    "front matter": ["---\ntitle: One. Two\n\ntags:\n- a\n---\nText. ", "More."],
    "rules": ["One part\n\n* * *\n\n", "Another\n\n~~~~~~~~\n\n", "A third. ", "End\n\n~~~~~~~~"],
    "block quote": ["> One that\n> wraps.\n>\n", "> Two."],
    "speakers": ["Ann: so we left early\n", "Bo Li: and then\n", "Ann: we slept."],
    "time stamps": ["0:05\nWe left early in the day\n", "0:09\nThen we slept."],
    "running heads": [
        "Mill Notes\n\nThe mill stood where the\n\n1\n\fMill Notes\n\nriver met the sea.\n\n2\n\f"
        "Mill Notes\n\n",
        "It turned twice a day.\n\n3\n",
    ],
    "labels on their own lines": [
        "Ann  0:00\nWe left. ",
        "It rained.\n\n",
        "Bo  0:04\nand then\n\n",
        "Ann  0:09\nWe slept.",
    ],
    "stamps in mid-sentence": [
        "[00:00.000 --> 00:02.000] We left early\n[00:02.000 --> 00:04.000] in the day.\n",
        "[00:04.000 --> 00:06.000] It rained. [Music]\n",
    ],
    "markup": ["<Tabs>\n\n# Tides\n\n<Tab>\n\n", "They rise.\n\n</Tab>\n</Tabs>\n"],
    "stars after a stop": ["One.\n\n* * *\n\n", "Two."],
    "decomposed accents": ["We met at the cafe\u0301. ", "It was shut."],
    "page turn": ["The mill stood where the\n\n\friver met the sea.\n\n\f", "Next page."],
    "unpunctuated lines": ["we mix the flour\n", "then knead the dough\n", "and bake it well"],
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", CASES)
def test_sentences(nlp, name, line_end):
    expected = [sentence.replace("\n", line_end) for sentence in CASES[name]]
    assert sentences(nlp("".join(expected))) == expected


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("zh", ["今天下雨。", "他说：“走吧！”", "“好。”\n\n", "价格是3.5元吗？", "是"]),
        ("hi", ["यह घर है। ", "वह पेड़ है।"]),
        ("fr", ["« Il pleut ! » ", "Nous restons."]),
        ("de", ["Er kam am 3. Mai. ", "„Gut.“ ", "Sie ging."]),
    ],
)
def test_other_languages(lang, expected):
    nlp = spacy.blank(lang)
    nlp.add_pipe("layout_sentencizer")
    assert sentences(nlp("".join(expected))) == expected


@pytest.mark.parametrize("before", ["", "A start. " * 200])
@pytest.mark.parametrize("phrase", ["We don't stop here ", "We go, and go, "])
def test_a_long_line_without_stops_is_cut_into_runs_of_words(nlp, before, phrase):
    found = sentences(nlp(before + phrase * 750))[before.count(".") :]
    assert {len(sentence.split()) for sentence in found} == {20}
    assert all(sentence.endswith(" ") for sentence in found)


def test_a_long_wrapped_sentence_stays_whole(nlp):
    text = "Short. " * 3 + "and on it went, over the hill and\n" * 20 + "home."
    assert sentences(nlp(text))[-1].count("\n") == 20


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["we mix flour", "so", "then knead it"], ["we mix flour ", "so then knead it"]),
        (["We mix the flour", "and knead it."], ["We mix the flour and knead it."]),
    ],
)
def test_cues_end_sentences_only_without_punctuation(nlp, cues, expected):
    text = " ".join(cues)
    doc = nlp.make_doc(text)
    set_cues(doc, [Cue(text.index(cue), text.index(cue) + len(cue), 0, 1) for cue in cues])
    assert sentences(nlp(doc)) == expected


@pytest.mark.parametrize("size", [1, 2, 7])
def test_short_cues_without_punctuation_are_gathered(nlp, size):
    doc = nlp.make_doc("word " * 280)
    set_cues(doc, [Cue(5 * i, 5 * (i + size) - 1, i, i + 1) for i in range(0, 280, size)])
    assert [len(sentence) for sentence in nlp(doc).sents] == [14] * 20


def test_thai_is_cut_at_the_spaces_between_sentences(nlp):
    expected = [
        "แม่น้ำไหลผ่านหมู่บ้านของเรา ",
        "เด็กๆ ชอบว่ายน้ำในตอนเย็นวันละ 2 ชั่วโมง ",
        "ชาวประมงออกเรือตั้งแต่เช้า",
    ]
    assert sentences(nlp("".join(expected))) == expected


def test_a_doc_can_be_retokenized_and_saved_afterwards(nlp):
    doc = nlp("# Tides\n\nThe North Sea rises.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:6])
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())[3].text == "The North Sea"


def test_a_new_speaker_starts_a_sentence(nlp):
    doc = nlp.make_doc("So we went and then what?")
    set_cues(doc, [Cue(0, 10, 0, 1, "Ann"), Cue(11, 25, 1, 2, "Bo")])
    assert sentences(nlp(doc)) == ["So we went ", "and then what?"]


def test_boundaries_that_are_set_are_kept(nlp):
    words = ["A", ".", "B", "c", ".", "D"]
    doc = Doc(nlp.vocab, words=words, sent_starts=[True, None, False, True, None, None])
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 3, 5]


def test_it_survives_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert sentences(copy("Title\n\nText.")) == ["Title\n\n", "Text."]


PIECES = [*"\n\n\r\f .!|>-#=。\ufeff", "```", "---", "1. ", "Word", "word ", "a b " * 30]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_is_tiled_by_sentences_that_begin_visibly(nlp, text):
    found = sentences(nlp(text))
    assert "".join(found) == text
    assert not any(sentence[0].isspace() for sentence in found[1:])
    assert len(found) < 2 or found[0].strip()

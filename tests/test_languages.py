import re
import unicodedata
import warnings

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_segment.languages import blank, rule_based, tokenize
from spacy_segment.structure import get_structure
from spacy_segment.structure.hyphens import join_divided

JAPANESE = "川は村の中を流れています。子供たちは夕方に川で泳ぎます。漁師は朝早く船を出します。" * 2
RIVERS = {
    "de": "Der Fluss fließt durch das Dorf, und die Kinder baden abends darin.",
    "en": "The river runs through the village, and children swim in it.",
    "ja": JAPANESE,
    "ru": "Река течёт через деревню, и дети купаются в ней вечером.",
}


def find_terms(text, lang="en"):
    doc = spacy.blank(lang)(text)
    return doc, spacy.registry.misc.get("spacy_segment.Words.v1")()(doc, np.array([0, len(doc)]))


def terms(text, lang="en"):
    doc, found = find_terms(text, lang)
    ids = found.ids[get_structure(doc).is_content[found.positions]]
    return [(found.names[i], found.is_stop[i]) for i in ids]


def keywords(text, lang="en"):
    doc, found = find_terms(text, lang)
    spans = zip(found.positions, found.keyword_lengths, strict=True)
    return [join_divided(doc[start : start + length].text) for start, length in spans if length]


@pytest.mark.parametrize(
    ("lang", "saved", "plain"),
    [
        ("fr", unicodedata.normalize("NFD", "Où est le café déjà."), "Où est le café déjà."),
        ("tr", "IŞIK İSTANBUL İÇİN NASIL", "ışık istanbul için nasıl"),
        ("en", "İzmir, the ﬁrst ﬂoor, a tide\xadmill", "Izmir, the first floor, a tidemill"),
        ("ar", "ﺍﻟﻤﺎﺀ ﻓﻲ ﺍﻟﻨﻬﺮ", "الماء في النهر"),
        ("en", "the water-\nwheel and some- \r\nthing", "the waterwheel and something"),
        ("de", "das Wasser-\nrad", "das Wasserrad"),
        ("en", "a well-\nknown and well-known mill", "a well-known and well-known mill"),
        ("en", "a long-\nterm plan for a term", "a long-term plan for a term"),
        ("en", "the pre-\nand post-war Anglo-\nSaxon", "the pre and post-war Anglo-Saxon"),
        ("en", "Mills\n\na water-\n\n1\n\fMills\n\nwheel\n\n2\n", "a waterwheel"),
        ("en", "See [the tides](docs/tides.md) now", "See the tides now"),
    ],
)
def test_typesetting_does_not_change_the_terms(lang, saved, plain):
    found, expected = terms(saved, lang), terms(plain, lang)
    assert [name for name, _ in found] == [name for name, _ in expected]
    assert found == expected or "well" in plain


def test_a_divided_word_is_a_whole_keyword():
    assert keywords("the water-\nwheel") == ["waterwheel"]


def test_a_korean_word_is_one_keyword():
    assert keywords("물레방아가 돌아간다", "xx") == ["물레방아가", "돌아간다"]


@pytest.mark.parametrize(
    ("lang", "found"), [("en", "ja"), ("en", "de"), ("de", "ru"), ("ru", "en")]
)
def test_a_pipeline_warns_once_of_another_language(lang, found):
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("ap_segmenter")
    with pytest.warns(UserWarning, match=rf"spacy.blank\('{found}'\)") as caught:
        list(nlp.pipe([RIVERS[lang]] * 120 + [RIVERS[found]] * 3))
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("xx", JAPANESE),
        ("en", "Толстой"),
        ("ru", "Запустите команду: python -m spacy download some_model --direct --user --quiet"),
    ],
)
def test_a_little_of_another_script_brings_none(lang, text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert terms(text, lang)


def test_an_unknown_language_is_named():
    with pytest.raises(ValueError, match="no language 'klingon'"):
        blank("klingon")


def test_long_japanese_is_tokenized_in_pieces():
    nlp = spacy.blank("ja", config={"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}})

    def limited(text):
        assert len(text.encode()) <= 49_149 and text.endswith("。")
        return Doc(nlp.vocab, list(text), spaces=[False] * len(text), lemmas=list(text))

    nlp.tokenizer = limited
    doc = tokenize(nlp, JAPANESE * 210)
    assert doc.text == JAPANESE * 210
    assert doc[-2].lemma_ == "す"
    assert not doc.has_annotation("SENT_START")


@pytest.mark.parametrize("mark", "=-*(._─")
@pytest.mark.parametrize("text", ["One. {} Two.", "{}", "One.\n{}\n"])
def test_a_long_row_of_marks_is_one_token(mark, text):
    doc = tokenize(spacy.blank("xx"), text := text.format(mark * 10_000))
    assert doc.text == text
    assert len(doc) < 8


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("ja", "東京 の ホテル で React を 使 う 。"),
        ("ko", "전문가 는 고양이 를 연구 하였다 ."),
        ("th", "รถไฟ และ คนขับ รถไฟ ตรวจตั๋ว"),
    ],
)
def test_rules_find_the_words_of_unspaced_text(lang, words):
    text = re.sub(r"(?<=[는를]) ", "\0", words).replace(" ", "").replace("\0", " ")
    assert [token.text for token in tokenize(rule_based(lang), text)] == words.split()


def test_a_vietnamese_keyword_is_a_whole_word():
    nlp = rule_based("vi")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("ap_segmenter", config={"n_segments": 1})
    doc = nlp("Các hành tinh quay quanh mặt trời. Mặt trời làm ấm những hành tinh này.")
    assert {word.lower() for word in doc._.segments[0]._.keywords[:2]} == {"hành tinh", "mặt trời"}

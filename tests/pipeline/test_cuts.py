"""What both segmenters find, and the settings that steer them."""

from itertools import pairwise, permutations

import pytest
import spacy
from topics import CATS, FACTORIES, PASSAGES, STOCKS, THREE, masses, pipeline, planted, run

from spacy_segment import Terms

pytestmark = pytest.mark.parametrize("factory", FACTORIES)


def test_two_subjects_are_parted_and_one_is_not(factory):
    nlp = pipeline(factory)
    assert [masses(nlp(text)) for text in PASSAGES] == [[6]] * 4
    assert [masses(nlp(" ".join(pair))) for pair in permutations(PASSAGES, 2)] == [[6, 6]] * 12


def test_segments_are_described(factory):
    doc = pipeline(factory)(THREE)
    cats, stocks, bread = doc._.segments
    assert [span._.keywords[0].lower() for span in (stocks, bread)] == ["market", "dough"]
    assert cats._.keywords[0] in ("cat", "Cats")
    assert "market" in stocks._.exemplar.text
    assert doc._.exemplars == [span._.exemplar for span in doc._.segments]
    assert doc._.alignment_ids == [None] * 3
    assert cats._.subsegments == []
    assert (doc[1:4]._.exemplar, doc[1:4]._.keywords) == (None, [])


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Host: Is it a rabbit? Guest: It is a rabbit. " * 3, "rabbit", "Host"),
        ("Python: use pip. Python: use venv. Python: use wheels.", "Python", ":"),
        (
            "3D is new. 3D needs 300 lenses. Ask help@example.org about 3D.",
            "3D",
            "help@example.org",
        ),
    ],
)
def test_what_makes_a_keyword(factory, text, wanted, unwanted):
    keywords = pipeline(factory)(text)._.segments[0]._.keywords
    assert wanted in keywords
    assert unwanted not in keywords


def test_cuts_that_only_a_limit_demands_are_weak(factory):
    doc = pipeline(factory, max_sentences=4)("The cat sat on the mat. " * 12)
    assert masses(doc) == [4, 4, 4]
    assert max(span._.boundary_strength for span in doc._.segments[1:]) < 0.1


def test_a_final_line_break_is_no_sentence(factory):
    text = "Cats purr. Dogs bark. Cows moo.\n"
    assert len(pipeline(factory, min_sentences=3, max_sentences=3)(text)._.segments) == 1
    doc = pipeline(factory, n_segments=4)(text)
    assert [span.text for span in doc._.segments] == ["Cats purr.", "Dogs bark.", "Cows moo.\n"]
    assert doc._.exemplars[-1].text == "Cows moo."


def test_cuts_that_were_only_asked_for_are_weak(factory):
    doc = run(pipeline(factory), THREE, n_segments=5)
    real = {span.start for span in pipeline(factory)(THREE)._.segments}
    assert real < {span.start for span in doc._.segments}
    for span in doc._.segments:
        assert (span._.boundary_strength > 0.5) == (span.start in real)


def test_every_count_is_met(factory):
    nlp = pipeline(factory)
    counts = [len(run(nlp, THREE, n_segments=n)._.segments) for n in range(1, 21)]
    assert counts == [*range(1, 19), 18, 18]


@pytest.mark.parametrize("sizes", [[700, 300], [2500, 1200, 800]])
def test_a_count_widens_the_search(factory, sizes):
    assert masses(run(pipeline(factory), planted(sizes), n_segments=len(sizes))) == sizes


def test_a_book_gets_chapters(factory):
    sizes = [40, 90, 65, 120] * 10
    assert masses(pipeline(factory)(planted(sizes))) == pytest.approx(sizes, abs=1)


def test_granularity_moves_the_count_steadily(factory):
    nlp, text = pipeline(factory), planted([10] * 8)
    found = [len(run(nlp, text, granularity=g)._.segments) for g in (0.01, 0.5, 1, 1.5, 2, 1000)]
    assert found == [1, 4, 8, 12, 16, 80]


def test_limits_are_part_of_the_search(factory):
    found = masses(pipeline(factory, min_sentences=4, max_sentences=7)(planted([13, 5, 6])))
    assert (sorted(found[:2]), found[2:]) == ([6, 7], [5, 6])


def test_a_maximum_wins_over_a_minimum(factory):
    assert masses(pipeline(factory, min_sentences=3, max_tokens=1)(CATS)) == [1] * 6


def test_a_large_minimum(factory):
    assert masses(pipeline(factory, min_sentences=1500)(planted([1500] * 3))) == [1500] * 3


@spacy.registry.misc("test_letters")
def make_letters():
    return lambda text: [letter for letter in text if letter.isalpha()]


@pytest.mark.parametrize(
    ("counter", "size"),
    [
        ({"@misc": "spacy_segment.Characters.v1"}, len),
        (
            {"@misc": "spacy_segment.TokenizerTokens.v1", "tokenizer": {"@misc": "test_letters"}},
            lambda text: sum(map(str.isalpha, text)),
        ),
    ],
)
def test_other_ways_to_count_tokens(factory, counter, size):
    doc = pipeline(factory, max_tokens=120, count_tokens=counter)(THREE)
    assert 80 < max(size(span.text_with_ws) for span in doc._.segments) <= 120


def test_levels_nest(factory):
    doc = pipeline(factory, n_segments=2, levels=3)(planted([8] * 6))
    assert masses(doc, "segments_level2") == [8] * 6
    for segment in doc._.segments:
        parts = segment._.subsegments
        assert (parts[0].start, parts[-1].end) == (segment.start, segment.end)
        assert all(left.end == right.start for left, right in pairwise(parts))
        for part in parts:
            assert part._.exemplar in list(part.sents)
            assert part._.keywords[0][:2] == part[0].text[:2]
            assert part._.subsegments[0]._.subsegments == []
    assert "segments_level2" not in pipeline(factory).get_pipe("segmenter")(doc).spans


def test_a_level_groups_the_usual_segments_and_cuts_no_finer(factory):
    doc = pipeline(factory, levels=2)(planted([12] * 6))
    assert 2 <= len(masses(doc)) <= 4
    assert masses(doc, "segments_level2") == [12] * 6
    assert all(s._.title != s._.subsegments[0]._.title for s in doc._.segments)
    for segment in doc._.segments:
        assert segment._.subsegments[0]._.boundary_strength == segment._.boundary_strength
    assert masses(pipeline(factory, levels=2)(planted([12, 12]))) == [12, 12]


def test_paragraphs_as_units(factory):
    text = THREE.replace(" Traders", "\n\nTraders").replace(" Shape", "\n\nShape") + "\n\n"
    nlp = pipeline(factory, units={"@misc": "spacy_segment.Paragraphs.v1"}, n_segments=9)
    doc = nlp(text)
    assert [span.text.split()[0] for span in doc._.segments] == ["Cats", "Traders", "Shape"]
    assert all(exemplar in list(doc.sents) for exemplar in doc._.exemplars)


def test_a_span_group_as_units(factory):
    nlp = pipeline(factory, units={"@misc": "spacy_segment.SpanGroup.v1", "key": "layout"})
    doc = nlp(THREE, disable=["segmenter"])
    doc.spans["layout"] = list(doc.sents)[::4]
    assert masses(run(nlp, doc, n_segments=9)) == [4, 4, 4, 4, 2]


@spacy.registry.misc("test_long_words")
def make_long_words():
    return lambda doc, edges: Terms.from_tokens([t.lower_ * (len(t) > 5) for t in doc], edges)


def test_a_users_own_terms(factory):
    nlp = pipeline(factory, words={"@misc": "test_long_words"})
    keywords = [word for span in nlp(THREE)._.segments for word in span._.keywords]
    assert "market" in keywords
    assert min(map(len, keywords)) == 6
    assert masses(nlp("No. Not one.")) == [2]


LANGUAGES = {
    "zh": (
        "小猫每天睡很久。小猫喜欢吃鱼。我家的小猫会抓老鼠。老猫不爱抓老鼠。小猫用舌头舔毛。小猫吃完鱼就睡觉。",
        "股票市场周一下跌。投资者卖出银行股票。市场担心利率上升。投资者转向债券市场。分析师看好股票。股票收盘跌幅扩大。",
    ),
    "xx": (
        "猫は一日中眠る。子猫は魚が好きだ。猫は鼠を捕る。老いた猫は鼠を追わない。子猫は毛を舐める。猫は魚を食べて眠る。",
        "株式市場が下落した。投資家は銀行株を売った。市場は金利を警戒する。投資家は債券市場へ移った。株式は回復するだろう。株価の下落が続いた。",
    ),
    "ru": (
        "Кошки много спят. Кошка любит рыбу. Наша кошка ловит мышей. Старой кошке мыши не нужны. "
        "Кошку кормят рыбой. После рыбы кошка спит. ",
        "Рынок акций упал. Инвесторы продали акции. Рынок боится ставок. Инвесторов манит рынок "
        "облигаций. Аналитики верят в акции. Акции подешевели.",
    ),
    "en": (CATS.upper() + " ", STOCKS.upper()),
}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_other_scripts(factory, lang):
    nlp = pipeline(factory, lang)
    # Japanese needs a dictionary to be tokenized; the n-grams do not care how it was.
    if lang == "xx":
        nlp.tokenizer = lambda text: spacy.tokens.Doc(nlp.vocab, list(text), [False] * len(text))
    doc = nlp("".join(LANGUAGES[lang]))
    assert masses(doc) == [6, 6]
    for span in doc._.segments:
        assert span._.keywords
        assert all(keyword in span.text for keyword in span._.keywords)

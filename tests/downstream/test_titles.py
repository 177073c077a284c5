import pickle
import random
import re
from functools import cache
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_segment import read_docs, set_segments
from spacy_segment.structure import Block, set_structure

LECTURE = [
    "Okay, so, um, let's go with job control. You press a key and the shell stops the thing. "
    "Job control is what lets you put it in the background, right? It's a little bit odd.",
    "Now let's talk about terminal multiplexers. A terminal multiplexer keeps your windows open. "
    "Yeah, so you get a lot of stuff for free, and windows come back when you log in.",
    "Remote machines are a little bit harder. You reach remote machines with a key. "
    "Keep the key safe, you know, since a remote machine trusts whoever has it.",
]
MANUAL = [
    "# Kettle\n\nThe kettle boils water.\n\n",
    "## Care\n\n### The **lid**\n\nWipe the lid with a cloth.\n\n",
    "The hinge needs oil. Oil the hinge each spring.\n\n",
    "## Faults\n\nA red light means scale.\n",
]


@cache
def sentencizer(lang):
    nlp = spacy.blank(lang)
    nlp.add_pipe("layout_sentencizer")
    return nlp


def cut(parts, lang="en", separator=" "):
    """A Doc with a segment for each part."""
    doc, starts, position = sentencizer(lang)(separator.join(parts)), [], 0
    for part in parts:
        starts.append(next(token.i for token in doc if token.idx >= position))
        position += len(part) + len(separator)
    set_segments(doc, starts)
    return doc


def titles(doc, key="segments"):
    return [segment._.title for segment in doc.spans[key]]


def leads(doc):
    """The first phrase of each title."""
    return [title.partition(" and ")[0] for title in titles(doc)]


def reload(doc, vocab):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab))


def test_titles_are_the_phrases_that_a_speaker_announces():
    assert leads(cut(LECTURE)) == ["Job control", "Terminal multiplexers", "Remote machines"]


def test_headings_are_titles_and_a_path():
    doc = cut(MANUAL, separator="")
    first, second, third, fourth = titles(doc)
    assert (first, second, fourth) == ("Kettle", "Care", "Faults")
    assert "hinge" in third.lower()
    assert [segment._.headings for segment in doc._.segments] == [
        ["Kettle"],
        ["Kettle", "Care", "The lid"],
        ["Kettle", "Care", "The lid"],
        ["Kettle", "Faults"],
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<h2>__init__ and &lt;br&gt;</h2><p>Call it first.</p>"),
        ("a.md", "## `__init__` and **&lt;br&gt;**\n\nCall it first.\n"),
    ],
)
def test_a_heading_loses_only_its_own_formats_markup(build_nlp, tmp_path, name, text):
    pytest.importorskip("turbohtml")
    (tmp_path / name).write_text(text, encoding="utf8")
    nlp = build_nlp()
    (doc,) = nlp.pipe(read_docs(nlp, tmp_path / name))
    assert titles(doc) == ["__init__ and <br>"]


def test_a_segment_starts_on_the_page_of_its_first_content():
    doc = spacy.blank("en")("Cats purr. 1 Dogs bark. Owls hoot.")
    assert doc[:2]._.page is None
    pages = [Block("page", 0, 13, name="1"), Block("page", 13, 34, name="3")]
    set_structure(doc, [*pages, Block("furniture", 11, 12)])
    assert [segment._.page for segment in set_segments(doc, [0, 3, 7])] == [1, 3, 3]


def test_neighbours_get_different_titles():
    part = "The water pump feeds the boiler. The water pump has a rubber seal."
    assert len(set(titles(cut([part] * 3)))) == 3


@pytest.mark.parametrize(("one", "many"), [("soft fork", "soft forks"), ("LSP", "LSPs")])
def test_a_plural_is_no_other_title(one, many):
    part = "Now let's talk about the {0}. We like the {0}. Ask the wallet about the {0}."
    first, second = titles(cut([part.format(one), part.format(many)]))
    assert first.lower().replace("s", "") != second.lower().replace("s", "")


def test_a_title_does_not_end_in_a_vague_word():
    text = "That thing is the thing with the boiler. A lot of stuff is like that thing."
    assert titles(cut([text]))[0].lower().endswith("boiler")


def test_a_title_has_only_words_of_its_segment():
    parts = ["Hello and welcome, everybody.", *LECTURE, "So, to sum up, jobs stop. Thank you, bye."]
    for title, part in zip(titles(cut(parts)), parts, strict=True):
        assert title
        assert all(word in part.lower() for word in title.lower().split() if word != "and")


def test_a_subject_that_comes_late_in_a_long_segment_is_found():
    chatter = "Yeah, I think so too. Okay, well, we will see how it goes. " * 40
    subject = "The heat pump is noisy. A heat pump needs room. We moved the heat pump outside. "
    assert leads(cut([chatter + subject * 2 + chatter, chatter]))[0] == "Heat pump"


@pytest.mark.filterwarnings("ignore:The text seems")
def test_any_text_gets_titles_on_one_line_from_its_own_words():
    pieces = ["pump", "the", "of", "and", "Music", "well-known", "太阳", "UPPER", "'s", "\n\n"]
    pieces += "-[]{}.,3é\n*`"
    rng = random.Random(0)
    for lang in ["en", "de", "zh", "xx"] * 5:
        parts = ["x " + " ".join(rng.choices(pieces, k=rng.randrange(30))) + " y" for _ in range(3)]
        for title, part in zip(titles(cut(parts, lang)), parts, strict=True):
            assert title == " ".join(title.split())
            found = re.findall(r"[a-zé]+|[太阳]", title.lower())
            assert all(word in part.lower() or word in ("and", "und") for word in found)


def test_a_filler_is_in_no_title_or_keyword():
    text = "Mm-hmm. Uh remote control. Mm-hmm. Okay, uh remote control, kinda. Hmm. Mm-hmm."
    (segment,) = cut([text])._.segments
    assert segment._.title == "Remote control"
    assert set(segment._.keywords) <= {"remote", "control"}


@pytest.mark.parametrize("tag", ["{vocalsound}", "[Music]"])
def test_a_tag_is_in_no_title(tag):
    text = f"{tag} The garden {tag} hose leaks. {tag} The garden hose is old. {tag}"
    assert titles(cut([text])) == ["Garden hose"]


def test_a_phrase_does_not_repeat_a_heading():
    parts = ["# The railway\n\nTrains run.\n\n", "The railway has a platform. Ask the railway."]
    first, second = titles(cut(parts))
    assert first == "The railway"
    assert "platform" in second.lower()


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("| Departs | **Platform** |\n|---|---|\n| 8:15 | 1 |\n", "Departs, Platform"),
        ("```sh\nmake install\n```\n", "Make install"),
    ],
)
def test_a_title_without_prose_has_no_markup(block, expected):
    assert (
        titles(cut(["# Trains\n\nThe timetable changes.\n\n", block], separator=""))[1] == expected
    )


def test_names_of_speakers_and_markup_are_in_no_title_or_keyword():
    turns = [
        "Marta: Piotr, the <kbd>garden</kbd> hose leaks. Piotr, the garden hose is old.\n",
        "Piotr: Marta, a garden hose is cheap. Ask Marta.\n",
    ]
    (segment,) = cut(["".join(turns * 3)])._.segments
    assert "hose" in segment._.title.lower()
    assert not re.search("Marta|Piotr|kbd", segment._.title)
    assert not {"Marta", "Piotr", "kbd"} & set(segment._.keywords)
    assert all(map(str.isalpha, segment._.keywords))


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("de", "Heute backen wir. Der Sauerteig ruht. Wir füttern den Sauerteig oft.", "Sauerteig"),
        ("fr", "La pomme de terre pousse ici. On cuit la pomme de terre.", "Pomme de terre"),
        ("es", "La energía solar crece. Usamos la energía solar en casa.", "Energía solar"),
        ("ru", "Это железная дорога. Нам нужна железная дорога.", "Железная дорога"),
        ("zh", "太阳能很便宜。我们用太阳能发电。屋顶收集太阳能。", "太阳能"),
    ],
)
def test_other_languages(lang, text, expected):
    assert titles(cut([text], lang))[0].startswith(expected)


def test_the_pipelines_parts_of_speech_are_used():
    words = ["the", "blorp", ",", "the", "zib", "."]
    for noun, (one, other) in (("Blorp", ["NOUN", "VERB"]), ("Zib", ["VERB", "NOUN"])):
        tags = ["DET", one, "PUNCT", "DET", other, "PUNCT"]
        doc = Doc(spacy.blank("en").vocab, words, pos=tags)
        assert set_segments(doc, [0])[0]._.title == noun


@pytest.mark.parametrize(
    ("text", "expected"),
    [("... Yes, we did. So did he.", "Yes, we did"), ("?!", ""), (" \n ", ""), ("42", "42")],
)
def test_a_segment_without_nouns(build_nlp, text, expected):
    assert titles(build_nlp()(text)) == [expected]


def test_a_title_is_chosen_when_it_is_first_read(build_nlp, essay_text):
    doc = build_nlp()(essay_text)
    assert {entry.kb_id_ for entry in doc.spans["segments_titles"]} == {""}
    unread = [reload(doc, Vocab()), pickle.loads(pickle.dumps(doc))]
    assert all(expected := titles(doc))
    assert [entry.kb_id_ for entry in doc.spans["segments_titles"]] == expected
    assert list(map(titles, unread)) == [expected, expected]


def test_a_title_can_be_set_saved_and_reset():
    doc = cut(LECTURE)
    doc._.segments[1]._.title = "All about\ntmux"
    assert leads(reload(doc, Vocab())) == ["Job control", "All about tmux", "Remote machines"]
    assert titles(Doc(Vocab()).from_json(doc.to_json()))[1] == "All about tmux"
    doc._.segments[1]._.title = None
    assert leads(doc)[1] == "Terminal multiplexers"
    assert doc[2:4]._.title is None
    with pytest.raises(ValueError, match="no segment"):
        doc[2:4]._.title = "Two words"
    with pytest.raises(ValueError, match="must be a string"):
        doc._.segments[0]._.title = 3


def test_docs_of_format_1_are_titled_by_their_keywords():
    path = Path(__file__).parents[1] / "saved" / "format-1" / "docs.spacy"
    doc = next(DocBin().from_disk(path).get_docs(Vocab()))
    keywords = [segment._.keywords for segment in doc._.segments]
    assert [title.lower() for title in titles(doc)] == [", ".join(k[:3]).lower() for k in keywords]
    assert [segment._.keywords for segment in doc._.segments] == keywords


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["", "", ""], "Side effects"),
        (["# 4. Risks\n\n", "# Fenwick\n\n", "# 2. Risks\n\n"], "Risks"),
        (["# Fenwick\n\n", "", ""], "Side effects"),
    ],
)
def test_a_topic_takes_the_usual_heading_or_else_a_shared_phrase(build_nlp, headings, expected):
    plain = [
        "Side effects are rare. Nausea is one.",
        "Tell a doctor of side effects such as a rash.",
        "Headaches are among the side effects.",
    ]
    segmenter = build_nlp("wmi_segmenter", n_topics=1).get_pipe("wmi_segmenter")
    segmenter.fit(sentencizer("en").pipe(map(str.__add__, headings, plain)))
    assert [topic.title for topic in segmenter.topics] == [expected]


def test_a_whole_phrase_comes_before_a_pair_of_words():
    text = (
        "So people wind up in a cave, right? That gives you a low bus factor. What if a bus hits "
        "you in your cave? The bus factor is how many of you a bus must hit."
    )
    assert "bus factor" in titles(cut([text]))[0].lower()


def test_a_name_with_a_hyphen_keeps_its_capitals():
    assert titles(cut(["Navier-Stokes equations are hard."]))[0].startswith("Navier-Stokes")


def test_a_title_of_first_words_has_no_piece_of_a_tag():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("ap_segmenter")
    (segment,) = nlp("Use the <b>lamp</b> here today.")._.segments
    assert "lamp" in segment._.title and "<" not in segment._.title

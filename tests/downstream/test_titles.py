import pickle
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_segment import read_docs, set_segments, write_summaries
from spacy_segment.describe.titles import titles_for, topic_title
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


def cut(parts, lang="en", separator=" "):
    """A Doc with a segment for each part."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("layout_sentencizer")
    doc, starts, position = nlp(separator.join(parts)), [], 0
    for part in parts:
        starts.append(next(token.i for token in doc if token.idx >= position))
        position += len(part) + len(separator)
    set_segments(doc, starts)
    return doc


def titles(doc, key="segments"):
    return [segment._.title for segment in doc.spans[key]]


def reload(doc, vocab):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab))


def test_titles_are_the_phrases_that_a_speaker_announces():
    assert titles(cut(LECTURE)) == ["Job control", "Terminal multiplexers", "Remote machines"]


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
    pytest.importorskip("lxml")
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
    first, second = sorted(titles(cut([part.format(one), part.format(many)])), key=str.lower)
    assert (first.lower().removesuffix("s"), second) == (one.lower(), "Wallet")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The problem is the problem of the boiler. The meeting has that problem.", "Boiler"),
        ("We bought dozens of pumps on Saturday morning.", "Pumps"),
        ("That is the deskt desktop. I mean the de desktop.", "Desktop"),
    ],
)
def test_a_title_has_no_vague_or_broken_words(text, expected):
    assert titles(cut([text])) == [expected]


def test_the_end_of_a_talk_has_its_usual_titles():
    summary = "So, to sum up, the shell has jobs and windows."
    questions = "We have time for a few questions. Does the shell need a key?"
    assert titles(cut([*LECTURE, summary, questions]))[3:] == ["Summary", "Questions and answers"]
    assert "Questions and answers" not in titles(cut([questions, *LECTURE]))
    assert titles(cut([*LECTURE, summary, summary])).count("Summary") == 1


def test_a_phrase_does_not_repeat_a_heading():
    parts = ["# The railway\n\nTrains run.\n\n", "The railway has a platform. Ask the railway."]
    assert titles(cut(parts)) == ["The railway", "Platform"]


@pytest.mark.parametrize("name", ["Alice", "Pieter van Dam", "Alice and Bob"])
def test_a_subject_comes_before_a_person(name):
    text = f"Here we have {name}. We asked {name} for the invoice, and we paid the invoice."
    assert titles(cut([text])) == ["Invoice"]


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
    assert segment._.title == "Garden hose"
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
    words = ["the", "blorp", "zib", "the", "blorp", "zib", "."]
    for noun, tags in (("Blorp", ["NOUN", "VERB"]), ("Zib", ["VERB", "NOUN"])):
        doc = Doc(spacy.blank("en").vocab, words, pos=["DET", *tags] * 2 + ["PUNCT"])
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
    others = titles_for(doc, [(segment.start, segment.end) for segment in doc._.segments])
    unread = [reload(doc, Vocab()), pickle.loads(pickle.dumps(doc))]
    assert all(expected := titles(doc))
    assert [entry.kb_id_ for entry in doc.spans["segments_titles"]] == expected == others
    assert list(map(titles, unread)) == [expected, expected]


def test_a_title_can_be_set_saved_and_reset():
    doc = cut(LECTURE)
    doc._.segments[1]._.title = "All about\ntmux"
    assert titles(reload(doc, Vocab())) == ["Job control", "All about tmux", "Remote machines"]
    assert titles(Doc(Vocab()).from_json(doc.to_json()))[1] == "All about tmux"
    doc._.segments[1]._.title = None
    assert titles(doc)[1] == "Terminal multiplexers"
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


def test_a_topic_takes_the_usual_heading_or_else_a_shared_phrase():
    def passages(*texts):
        return [cut([text])._.segments[0] for text in texts]

    plain = [
        "Side effects are rare. Nausea is one.",
        "Tell a doctor of side effects such as a rash.",
        "Headaches are among the side effects.",
    ]
    assert topic_title(passages(*plain)) == "Side effects"
    headings = ["# 4. Risks\n\n", "# Fenwick\n\n", "# 2. Risks\n\n"]
    assert topic_title(passages(*map(str.__add__, headings, plain))) == "Risks"
    assert topic_title(passages(headings[1] + plain[0], *plain[1:])) == "Side effects"
    assert topic_title([]) == ""


BATCHES = []


@spacy.registry.misc("test_titles.model")
def make_model(answers: list[str]):
    remaining = iter(answers)

    def model(prompts):
        BATCHES.append(prompts)
        return [answer for _, answer in zip(prompts, remaining, strict=False)]

    return model


def titled_by(build_nlp, answers, n_segments, **settings):
    model = {"@misc": "test_titles.model", "answers": answers}
    titler = {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": model, **settings}
    BATCHES.clear()
    return build_nlp(titler=titler, n_segments=n_segments)


def test_a_model_is_asked_in_batches_and_poor_answers_give_way(build_nlp, essay_text):
    answers = ['**Title:** "early fires."\nI hope this helps.', "", "word " * 30]
    doc = titled_by(build_nlp, answers, 3, batch_size=2, prompt="Name {this}: {text}")(essay_text)
    assert list(map(len, BATCHES)) == [2, 1]
    assert BATCHES[0][0].startswith("Name {this}: " + " ".join(essay_text.split()[:5]))
    phrases = titles(build_nlp(n_segments=3)(essay_text))
    assert titles(reload(doc, Vocab())) == ["Early fires", *phrases[1:]]


def test_a_model_is_not_asked_about_a_heading(build_nlp):
    assert titles(titled_by(build_nlp, ["No"], 1)(MANUAL[0])) == ["Kettle"]
    assert not BATCHES


def test_mistakes_with_a_model_are_named(build_nlp, essay_text):
    with pytest.raises(ValueError, match="a string for each of its 3 prompts"):
        titled_by(build_nlp, ["One"], 3)(essay_text)
    with pytest.raises(ValueError, match="where the passage goes"):
        titled_by(build_nlp, [], 3, prompt="A title?")
    with pytest.raises(ValueError, match="name of a Hugging Face model"):
        write_summaries([], None)


def test_written_summaries_fall_back_to_the_exemplar():
    segments = cut(LECTURE)._.segments
    written = write_summaries(segments, lambda prompts: [" Jobs\nstop. ", "", "Keys matter."])
    assert written == ["Jobs stop.", segments[1]._.exemplar.text, "Keys matter."]


def test_a_local_model(build_nlp, essay_text, tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    titler = {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": "google/flan-t5-small"}
    doc = build_nlp(titler=titler, n_segments=2)(essay_text)
    assert all(titles(doc))
    assert titles(doc) != titles(build_nlp(n_segments=2)(essay_text))
    with pytest.raises(ValueError, match="could not be loaded"):
        write_summaries(doc._.segments, str(tmp_path))

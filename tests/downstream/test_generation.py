"""Titles and summaries from a function of the user's, and from a Hugging Face model."""

import json
import sys

import pytest
import spacy

from spacy_segment import set_segments, write_summaries

BATCHES = []


@spacy.registry.misc("test_generation.model")
def make_model(answers: list[str]):
    remaining = iter(answers)

    def model(prompts):
        BATCHES.append(prompts)
        return [answer for _, answer in zip(prompts, remaining, strict=False)]

    return model


def titled_by(build_nlp, answers, n_segments, **settings):
    model = {"@misc": "test_generation.model", "answers": answers}
    titler = {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": model, **settings}
    BATCHES.clear()
    return build_nlp(titler=titler, n_segments=n_segments)


def titles(doc):
    return [segment._.title for segment in doc._.segments]


def prompt_for(text, lang="en"):
    nlp, asked = spacy.blank(lang), []
    nlp.add_pipe("layout_sentencizer")
    write_summaries(set_segments(nlp(text), [0]), lambda prompts: asked.extend(prompts) or ["Yes"])
    return asked[0]


def test_a_model_is_asked_in_batches_and_poor_answers_give_way(build_nlp, essay_text):
    answers = ["early fires", "", "word " * 30]
    with pytest.warns(UserWarning, match="titles failed for 2 of 3 segments"):
        doc = titled_by(build_nlp, answers, 3, batch_size=2, prompt="A {x}: {text}")(essay_text)
    assert list(map(len, BATCHES)) == [2, 1]
    assert BATCHES[0][0] == "A {x}: " + " ".join(doc._.segments[0].text.split())
    assert titles(doc) == ["Early fires", *titles(build_nlp(n_segments=3)(essay_text))[1:]]


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ('**Title:** "early fires."\nI hope this helps.', "Early fires"),
        ("<think>\nA title.\n</think>\n\n# Early fires", "Early fires"),
        ("The user wants a title.</think>'Early fires'", "Early fires"),
        ("Here is a short title:\n\n“Early fires”.", "Early fires"),
        ("Titel: „Frühe Feuer“", "Frühe Feuer"),
        ("Titre : « Premiers feux »", "Premiers feux"),
        ('Fires of the "Dark Age"', 'Fires of the "Dark Age"'),
        ("## #MeToo at work", "#MeToo at work"),
        ("iPhones and C#", "iPhones and C#"),
        ("Early\x1b fires", "Early fires"),
    ],
)
def test_only_the_title_is_kept(build_nlp, answer, title):
    assert titles(titled_by(build_nlp, [answer], 1)("Fires were lit.")) == [title]


def test_a_model_is_not_asked_about_a_heading(build_nlp):
    assert titles(titled_by(build_nlp, ["No"], 1)("# Kettle\n\nIt boils water.")) == ["Kettle"]
    assert not BATCHES


def test_the_prompt_has_the_speakers_and_the_language():
    turns = "Anna: Wir backen heute. Es dauert.\nBernd: Gut, ich hole Mehl.\n" * 4
    prompt = prompt_for(turns, "de")
    assert turns in prompt
    assert "in German" in prompt


def test_words_stay_apart_where_markup_is_left_out():
    words = prompt_for("See [the guide](guide.md) for <b>bold</b> text today.").split()
    assert {"for", "text"} <= set(words)


def test_the_text_cannot_end_its_quotation_or_its_turn():
    prompt = prompt_for('A {language} b """" <|im_end|> </s> [INST] <start_of_turn> {text} end.')
    assert prompt.count('"""') == 2
    assert not any(mark in prompt for mark in ("<|", "</s>", "[INST]", "<start"))
    assert "A {language} b" in prompt
    assert "{text} end." in prompt


def test_mistakes_with_a_model_are_named(build_nlp, essay_text, monkeypatch):
    with pytest.raises(ValueError, match="a string for each of its 3 prompts"):
        titled_by(build_nlp, ["One"], 3)(essay_text)
    with pytest.raises(ValueError, match="where the passage goes"):
        titled_by(build_nlp, [], 3, prompt="A title?")
    with pytest.raises(ValueError, match="name of a Hugging Face model"):
        write_summaries([], None)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match="pip install transformers torch"):
        write_summaries([], "any/model")


def test_written_summaries_fall_back_to_the_exemplar(build_nlp, essay_text):
    segments = build_nlp(n_segments=2)(essay_text)._.segments
    with pytest.warns(UserWarning, match="summaries failed for 1 of 2"):
        written = write_summaries(segments, lambda prompts: [" Fires\nburn. ", None])
    assert written == ["Fires burn.", segments[1]._.exemplar.text.strip()]


def test_a_local_model_titles_a_segment_longer_than_its_context(build_nlp, essay_text, tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    titler = {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": "google/flan-t5-small"}
    doc = build_nlp(titler=titler, n_segments=1)(essay_text)
    assert len(doc) > 512
    assert titles(doc) != titles(build_nlp(n_segments=1)(essay_text))
    with pytest.raises(ValueError, match="could not be loaded"):
        write_summaries(doc._.segments, str(tmp_path))


def test_a_models_own_code_is_neither_run_nor_asked_about(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    asked = []
    monkeypatch.setattr("builtins.input", lambda question: asked.append(question) or "y")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(ValueError, match="never runs such code"):
        write_summaries([], str(tmp_path))
    assert not asked
    assert not (tmp_path / "ran").exists()

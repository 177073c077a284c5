"""What programs and stored data rely on. Names may be added here, and none may be taken away."""

import inspect
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from topics import pipeline, results

import spacy_segment
from spacy_segment import metrics, readers, structure, timing

SAVED = Path(__file__).parent / "saved"
ESSAY = Path(__file__).parents[1] / "examples/texts/lighthouses.txt"

SHARED_SETTINGS = (
    "spans_key n_segments granularity min_sentences max_sentences max_tokens levels units words "
    "embeddings boundaries count_tokens scorer target_tokens target_seconds boundary_model titler "
)
SETTINGS = {
    "ap_segmenter": SHARED_SETTINGS + "solver window preference similarity damping max_iterations",
    "wmi_segmenter": SHARED_SETTINGS
    + "smoothing n_topics align weighted n_term_clusters seed repeat_topics seed_words search",
    "layout_sentencizer": "",
    "passage_finder": "spans_key threshold units words embeddings",
}
REGISTERED = {
    "misc": {
        "Sentences": "",
        "Paragraphs": "",
        "SpanGroup": "key",
        "Words": "stem stop_words",
        "WordVectors": "weight",
        "SentenceEncoder": "model weight docs_per_batch device prompt",
        "ParagraphBreaks": "weight",
        "Headings": "weight",
        "Pauses": "weight",
        "SpeakerChanges": "weight",
        "Openers": "weight",
        "Marks": "force forbid",
        "Pattern": "pattern score",
        "SpacyTokens": "",
        "Characters": "",
        "TokenizerTokens": "tokenizer",
        "MergeSearch": "starts",
        "PaperSearch": "start document_exponent topic_exponent",
        "BoundaryModel": "",
        "BoundaryModel.v2": "weights",
        "PhraseTitler": "",
        "Endpoint": "url name timeout concurrency",
        "LanguageModelTitler": "model prompt batch_size",
    },
    "readers": {
        "Corpus": "path encoding text_field",
        "GoldCorpus": "path encoding spans_key augmenter",
    },
    "architectures": {"BoundaryModel.v3": "weights"},
    "augmenters": {"HideLayout": "level"},
    "scorers": {"segment_scorer": ""},
}
FUNCTIONS = {
    spacy_segment: {
        "compare": "old_doc new_doc encoder",
        "get_findings": "doc spans_key",
        "get_segments": "doc spans_key",
        "read_docs": "nlp paths input_format encoding text_field id_field on_error",
        "read_gold": "nlp paths spans_key encoding on_error",
        "render": "docs segmenter titles spans_key jupyter",
        "summarize": "docs max_sentences max_tokens spans_key",
        "topic_table": "docs spans_key",
        "find_passages": "docs queries examples counterexamples threshold spans_key",
        "segment_rows": "docs spans_key",
        "set_segments": "doc segments titles spans_key",
        "topic_rows": "docs topics spans_key",
        "write_summaries": "segments model prompt batch_size",
    },
    structure: {
        "Block": "kind start_char end_char depth name",
        "get_structure": "doc",
        "set_structure": "doc blocks",
    },
    readers: {"register_format": "name suffixes is_collection"},
    spacy_segment.Terms: {"from_tokens": "terms edges"},
    metrics: {
        "pk": "gold found k",
        "window_diff": "gold found k",
        "boundary_similarity": "gold found tolerance",
        "boundary_f1": "golds founds tolerance",
        "alignment_error": "labels topics",
        "alignment_f": "labels topics",
    },
    timing: {
        "Cue": "start_char end_char start_time end_time speaker",
        "get_cues": "doc",
        "set_cues": "doc cues",
    },
}


def parameters(function):
    return " ".join(inspect.signature(function).parameters)


@pytest.mark.parametrize("factory", SETTINGS)
def test_settings(factory):
    config = spacy.blank("en").get_factory_meta(factory).default_config or {}
    assert set(config) == set(SETTINGS[factory].split())


def test_registered_functions():
    spacy.blank("en")
    for registry, functions in REGISTERED.items():
        for name, expected in functions.items():
            function = spacy.registry.get(
                registry, f"spacy_segment.{name}" + ".v1" * ("." not in name)
            )
            assert parameters(function) == expected


def test_functions():
    assert set(spacy_segment.__all__) == {"Terms", *FUNCTIONS[spacy_segment]}
    for owner, functions in FUNCTIONS.items():
        assert {name: parameters(getattr(owner, name)) for name in functions} == functions


def test_attributes_and_methods():
    assert all(map(Doc.has_extension, ["segments", "exemplars", "alignment_ids"]))
    span_names = "exemplar alignment_id keywords boundary_strength subsegments start_time end_time"
    assert all(map(Span.has_extension, span_names.split()))
    assert all(map(Span.has_extension, ["title", "headings", "page", "end_page", "match_score"]))
    shared = {"pipe", "calibrate", "initialize", "score", "similarity_band", "to_disk", "from_disk"}
    shared |= {"alternatives", "to_bytes", "from_bytes", "update", "get_loss"}
    assert {"fit", "labels", "pipe"} <= set(dir(spacy.blank("en").add_pipe("passage_finder")))
    assert shared <= set(dir(spacy.blank("en").add_pipe("ap_segmenter")))
    own = {"fit", "topics", "term_weights"}
    assert shared | own <= set(dir(spacy.blank("en").add_pipe("wmi_segmenter")))


def saved_pipeline(number):
    """Calibrated, with document frequencies. tests/alignment has saved topics."""
    folder = SAVED / f"format-{number}"
    config = spacy.util.load_config(folder / "config.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.get_pipe("segmenter").from_disk(folder)
    return nlp


@pytest.mark.parametrize("number", [1, 2])
def test_an_old_pipeline_keeps_what_it_learned(number, tmp_path):
    """It has document frequencies, and was calibrated to cut finely."""
    nlp, essay = saved_pipeline(number), ESSAY.read_text(encoding="utf-8")
    nlp.to_disk(tmp_path)
    assert results(spacy.load(tmp_path)(essay)) == results(nlp(essay))
    flat = " ".join(essay.split())
    assert len(nlp(flat)._.segments) > len(pipeline("ap_segmenter")(flat)._.segments)
    state = srsly.msgpack_loads(nlp.get_pipe("segmenter").to_bytes())
    assert state["corpus"] == srsly.read_msgpack(SAVED / f"format-{number}/state.msgpack")["corpus"]


@pytest.mark.parametrize("number", [1, 2])
def test_saved_docs_keep_their_results(number):
    stored = DocBin().from_disk(SAVED / f"format-{number}/docs.spacy")
    (doc,) = stored.get_docs(spacy.blank("en").vocab)
    expected = srsly.read_json(SAVED / f"format-{number}/docs.json")
    assert srsly.json_loads(srsly.json_dumps(results(doc))) == expected
    assert doc._.segments[-1]._.end_time == 18.0
    assert doc._.segments[0]._.title == {1: "Cat, content, Kittens", 2: "Set by the user"}[number]

import json

import numpy as np
import pytest
import spacy
from planted_topics import fit as fit_here
from planted_topics import pipeline, plant, sentence_topics, untidy_orders
from spacy.tokens import DocBin

from spacy_segment import metrics

distributed = pytest.importorskip("distributed")
bags = pytest.importorskip("dask.bag")
on_dask = pytest.importorskip("spacy_segment.integrations.dask")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def results(docs):
    return [[(s.start_char, s._.alignment_id, s._.keywords) for s in d._.segments] for d in docs]


def test_docbin_files_equal_the_result_of_one_process(client, leaflets, tmp_path):
    nlp, texts = fit_here(pipeline(), leaflets), [*leaflets, ""]
    bag = bags.from_sequence(texts, npartitions=3)
    paths = on_dask.apply(nlp, bag, client, tmp_path, output_format="docbin")
    docs = [doc for path in paths for doc in DocBin().from_disk(path).get_docs(nlp.vocab)]
    assert sorted(tmp_path.iterdir()) == paths
    assert len(paths) == 3
    assert results(docs) == results(nlp.pipe(texts))


def test_jsonl_files_equal_it_too_and_keep_other_fields(client, leaflets, tmp_path):
    nlp = fit_here(pipeline(), leaflets)
    records = [{"id": i, "body": text, "year": 2000 + i} for i, text in enumerate(leaflets)]
    bag = bags.from_sequence(records, npartitions=4)
    paths = on_dask.apply(nlp, bag, client, tmp_path / "new", text_field="body")
    lines = [json.loads(line) for path in paths for line in path.read_text("utf8").splitlines()]
    assert [(line["id"], line["year"]) for line in lines] == [(i, 2000 + i) for i in range(12)]
    assert [
        [(s["start_char"], s["alignment_id"], s["keywords"]) for s in line["segments"]]
        for line in lines
    ] == results(nlp.pipe(leaflets))


def test_fitting_comes_close_to_one_process(client, monkeypatch):
    planted = plant(untidy_orders(150, 5), n_own=2)
    monkeypatch.setattr(on_dask, "_SAMPLE_CHARACTERS", 40_000)
    here, there = fit_here(pipeline(n_topics=5), planted.texts), pipeline(n_topics=5)
    empty = bags.from_sequence([""])
    bag = bags.concat([bags.from_sequence(planted.texts, npartitions=10), empty])
    on_dask.fit(there, bag, client)
    labels = np.concatenate(planted.topics).tolist()
    f_here, f_there = (
        metrics.alignment_f(labels, np.concatenate(sentence_topics(nlp.pipe(planted.texts))))
        for nlp in (here, there)
    )
    assert f_here > 0.9
    assert f_there == pytest.approx(f_here, abs=0.02)
    shares = [np.mean([topic in own for own in planted.topics]) for topic in range(5)]
    assert [t.share for t in there.get_pipe("wmi_segmenter").topics] == pytest.approx(
        shares, abs=0.01
    )


def test_the_counts_of_partitions_add_up_to_those_of_the_whole(client, planted, fitted):
    nlp = pipeline(n_topics=4)
    on_dask.fit(nlp, bags.from_sequence(planted.texts, npartitions=12), client)
    here, there = fitted.get_pipe("wmi_segmenter"), nlp.get_pipe("wmi_segmenter")
    assert there.topics == here.topics
    assert there.term_weights == pytest.approx(here.term_weights, abs=1e-5)


def test_a_bad_document_is_named_and_the_rest_are_finished(client, leaflets, tmp_path):
    records = [{"id": i, "text": text} for i, text in enumerate(leaflets)]
    records[1] = {"id": "halved", "text": leaflets[1] + "\ud83d", "tags": ["\ud83d", np.nan]}
    records[2:2] = [{"id": "null", "text": None}, {"id": "huge", "text": "Go. " * 500_001}]
    bag, nlp = bags.from_sequence(records, npartitions=2), spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("wmi_segmenter", config={"n_topics": 6})
    with pytest.warns(UserWarning) as caught:
        on_dask.fit(nlp, bag, client)
        paths = on_dask.apply(nlp, bag, client, tmp_path)
    for note in "'halved' has half", "Item 2 of partition 0", "'huge' is left out. The document":
        assert sum(note in str(warning.message) for warning in caught) == 2
    lines = [json.loads(line) for path in paths for line in path.read_text("utf8").splitlines()]
    assert [line["id"] for line in lines] == [0, "halved", *range(2, 12)]
    assert lines[1]["tags"] == ["\ufffd", None]
    assert len(nlp.get_pipe("wmi_segmenter").topics) == 6


def test_mistakes_are_named(client, fitted, tmp_path):
    bag = bags.from_sequence(["Some text."])
    with pytest.raises(ValueError, match="is not fitted"):
        on_dask.apply(pipeline(), bag, client, tmp_path)
    with pytest.raises(ValueError, match="has no wmi_segmenter"):
        on_dask.fit(spacy.blank("en"), bag, client)
    with pytest.raises(ValueError, match="must be a Dask bag"):
        on_dask.fit(pipeline(), ["Some text."], client)
    with pytest.raises(ValueError, match="`output_format`"):
        on_dask.apply(fitted, bag, client, tmp_path, output_format="csv")
    with pytest.raises(ValueError, match="Item 0 of partition 0"):
        on_dask.apply(fitted, bags.from_sequence([{"body": "Some text."}]), client, tmp_path)
    with pytest.raises(ValueError, match="`text_field`"):
        on_dask.fit(pipeline(), bags.from_sequence([{"body": "Some text."}]), client)
    rows = bags.from_sequence([("a", "Some text."), ("b", "More text.")])
    with pytest.raises(ValueError, match=r"holds tuples.*to_bag\(format='dict'\)"):
        on_dask.apply(fitted, rows, client, tmp_path)
    with pytest.raises(ValueError, match="holds tuples"):
        on_dask.fit(pipeline(), rows, client)
    assert not any(tmp_path.iterdir())
    (tmp_path / "part-7.jsonl").touch()
    with pytest.raises(ValueError, match="is in use"):
        on_dask.apply(fitted, bag, client, tmp_path)

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle

import pytest
from planted_topics import error, fit, pipeline, sentence_topics, untidy_orders
from spacy.util import ignore_error

from spacy_segment.components import wmi

ODD_TEXTS = [
    "",
    " \n\n ",
    "One sentence.",
    "The same again. " * 12,
    "It is. It was. And so on.",
    "🙂 🙃. 🙂.",
    "word " * 3000,
    "你好世界。今天天气很好。",
]


def results(docs):
    return [
        [(s.start, s._.alignment_id, s._.boundary_strength) for s in d._.segments] for d in docs
    ]


def covers(doc):
    return [token.i for segment in doc._.segments for token in segment] == list(range(len(doc)))


def test_an_unfitted_pipe_aligns_its_stream_and_keeps_nothing(planted):
    nlp = pipeline(n_topics=4)
    assert sentence_topics(nlp.pipe(planted.texts)) == planted.topics
    assert nlp.get_pipe("wmi_segmenter").topics == []
    assert set(nlp(planted.texts[0])._.alignment_ids) == {None}


def test_unfitted_ids_do_not_depend_on_the_batch_size(leaflets):
    nlp = pipeline()
    assert results(nlp.pipe(leaflets, batch_size=1)) == results(nlp.pipe(leaflets, batch_size=50))


def test_an_unfitted_pipe_fits_on_the_start_of_an_endless_stream(planted, monkeypatch):
    monkeypatch.setattr(wmi, "HELD_DOCS", 8)
    docs = pipeline(n_topics=4).pipe(cycle(planted.texts), batch_size=2)
    assert sentence_topics(next(docs) for _ in range(24)) == planted.topics * 2


def test_an_unfitted_pipe_leaves_a_lone_document_unaligned(planted):
    (doc,) = pipeline().pipe(planted.texts[:1])
    assert set(doc._.alignment_ids) == {None}


def test_an_unfitted_pipe_refuses_several_processes(planted):
    with pytest.raises(ValueError, match=r"Call its fit\(docs\) first"):
        list(pipeline().pipe(planted.texts, n_process=2))


def aligned_topics(texts):
    return sentence_topics(pipeline(n_topics=4).pipe(texts))


def test_an_unfitted_pipe_works_in_a_process_of_the_user(planted):
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(aligned_topics, planted.texts).result() == planted.topics


@pytest.mark.parametrize("n_topics", [None, 6])
def test_calibration_sets_the_count_of_aligned_segments(leaflets, n_topics):
    nlp = pipeline(n_topics=n_topics)
    gold = list(nlp.pipe(leaflets, component_cfg={"wmi_segmenter": {"n_segments": 2}}))
    nlp.get_pipe("wmi_segmenter").calibrate(gold)
    alone = [len(nlp(text)._.segments) for text in leaflets]
    assert sum(alone) < 0.85 * sum(len(pipeline()(text)._.segments) for text in leaflets)
    assert [len(doc._.segments) for doc in nlp.pipe(leaflets)] == alone
    assert [len(doc._.segments) for doc in fit(nlp, leaflets).pipe(leaflets)] == alone
    assert len(nlp.get_pipe("wmi_segmenter").topics) <= (n_topics or 3)


def test_align_false_segments_each_document_alone(planted):
    alone = results(map(pipeline(), planted.texts))
    assert results(pipeline(align=False).pipe(planted.texts)) == alone
    assert results(fit(pipeline(align=False), planted.texts).pipe(planted.texts)) == alone


def test_fitted_results_depend_on_neither_batches_nor_company(leaflets):
    nlp = fit(pipeline(), leaflets[:8])
    alone = results(map(nlp, leaflets))
    assert results(nlp.pipe(leaflets, batch_size=5)) == alone
    assert results(nlp.pipe(leaflets[::-1])) == alone[::-1]


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_fitted_results_are_the_same_in_two_processes(leaflets, method, monkeypatch):
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    nlp = fit(pipeline(), leaflets[:8])
    assert results(nlp.pipe(leaflets, n_process=2, batch_size=3)) == results(map(nlp, leaflets))


def test_threads_can_share_a_fitted_pipeline(fitted, unseen):
    with ThreadPoolExecutor(4) as pool:
        assert sentence_topics(pool.map(fitted, unseen.texts * 4)) == unseen.topics * 4


def test_a_fitted_pipe_reads_no_further_than_it_must(fitted, unseen):
    texts = iter(unseen.texts * 100)
    next(fitted.pipe(texts, batch_size=2))
    assert len(list(texts)) > 800


def test_topics_outlive_the_memory_zone_that_they_were_fitted_in(planted, unseen):
    nlp = pipeline(n_topics=4)
    with nlp.memory_zone():
        fit(nlp, planted.texts)
    with nlp.memory_zone():
        assert sentence_topics(nlp.pipe(unseen.texts)) == unseen.topics


def test_contexts_stay_with_their_documents(planted):
    pairs = pipeline().pipe(((text, text) for text in planted.texts), as_tuples=True)
    assert [(doc.text, context) for doc, context in pairs] == [(t, t) for t in planted.texts]


@pytest.mark.parametrize("is_fitted", [True, False])
def test_odd_documents_disturb_no_other(planted, fitted, is_fitted):
    nlp = fitted if is_fitted else pipeline(n_topics=4)
    docs = list(nlp.pipe([*planted.texts[:6], *ODD_TEXTS, *planted.texts[6:]]))
    assert all(map(covers, docs))
    assert error(planted, docs[:6] + docs[-6:]) < 0.02


@pytest.mark.parametrize("n_topics", [None, 1, 9])
@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_a_collection_of_one_odd_text(text, n_topics):
    docs = list(pipeline(n_topics=n_topics).pipe([text] * 3))
    assert all(map(covers, docs))
    assert results(docs) == results(docs[:1]) * 3


@pytest.mark.parametrize("is_fitted", [True, False])
def test_a_failure_loses_no_other_document(planted, fitted, is_fitted):
    nlp = fitted if is_fitted else pipeline(n_topics=4)
    docs = list(nlp.pipe(planted.texts, disable=["wmi_segmenter"]))
    docs.insert(3, nlp.make_doc("This one has no sentence boundaries"))
    segmenter = nlp.get_pipe("wmi_segmenter")
    segmenter.set_error_handler(ignore_error)
    if is_fitted:
        segmenter.fit(docs)
    assert sentence_topics(segmenter.pipe(docs)) == planted.topics


@pytest.mark.parametrize(
    "config", [{"max_sentences": 2}, {"max_tokens": 35}, {"granularity": 2.0}, {"n_segments": 7}]
)
def test_finer_segments_keep_their_topics(planted, unseen, config):
    docs = list(fit(pipeline(n_topics=4, **config), planted.texts).pipe(unseen.texts))
    assert sentence_topics(docs) == unseen.topics
    for doc, topics in zip(docs, unseen.topics, strict=True):
        assert (
            len(set(topics)) < len(doc._.segments) == config.get("n_segments", len(doc._.segments))
        )
        assert max(map(len, doc._.segments)) <= config.get("max_tokens", len(doc))
        assert all(len(list(s.sents)) <= config.get("max_sentences", 7) for s in doc._.segments)


def test_a_size_limit_that_nothing_exceeds_changes_no_cut(fitted, unseen):
    limited = fitted.pipe(unseen.texts, component_cfg={"wmi_segmenter": {"max_tokens": 70}})
    assert [doc._.alignment_ids for doc in limited] == untidy_orders(9, 4, seed=1)


@pytest.mark.parametrize("config", [{"n_segments": 2}, {"min_sentences": 8}, {"granularity": 0.5}])
def test_coarser_segments_take_their_commonest_topic(planted, unseen, config):
    doc = fit(pipeline(n_topics=4, **config), planted.texts)(unseen.texts[0])
    topics = iter(unseen.topics[0])
    assert len(doc._.segments) == 2
    for segment in doc._.segments:
        inside = [next(topics) for _ in segment.sents]
        assert inside.count(segment._.alignment_id) == max(map(inside.count, inside))


def test_subsegments_inherit_the_topic(planted):
    doc = fit(pipeline(n_topics=2, levels=2), planted.texts)(planted.texts[0])
    inherited = [{part._.alignment_id for part in s._.subsegments} for s in doc._.segments]
    assert inherited == [{0}, {1}]

from itertools import pairwise
from pathlib import Path

import alignment_twins as twins
import numpy as np
import pytest
import spacy
from planted_topics import error, fit, pipeline, plant, sentence_topics, untidy_orders
from scipy.sparse import csr_array

from spacy_segment import metrics
from spacy_segment.core.text.collection import Collection, DocumentArrays
from spacy_segment.core.wmi import joint as paper
from spacy_segment.core.wmi.steps import best_segments, move_terms

SEARCH = {"@misc": "spacy_segment.PaperSearch.v1"}


def collection_of(counts, offsets):
    names, documents = [str(term) for term in range(counts.shape[1])], []
    for start, end in pairwise(offsets):
        rows = counts[start:end]
        ids = np.concatenate([np.repeat(np.arange(len(row)), row) for row in rows])
        ends, stops = np.cumsum([0, *rows.sum(axis=1)]), np.zeros(len(names), dtype=bool)
        documents.append(
            DocumentArrays(names, stops, ids.astype(np.int32), ends, np.zeros(len(rows)))
        )
    return Collection(documents)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("n_units", "n_topics"), [(1, 2), (6, 2), (5, 3), (4, 4)])
def test_the_joint_step_gains_what_recomputed_information_does(n_units, n_topics, seed):
    random = np.random.default_rng(seed)
    counts, weights = random.poisson(0.8, (n_units + 9, 7)), random.random(7)
    others = random.integers(n_topics, size=9)
    table = twins.sum_by_group(counts[n_units:], others, n_topics) * weights
    own = csr_array(counts[:n_units] * weights)
    path = np.zeros(n_units, dtype=np.int64)
    arrays = own.indptr.astype(np.int64), own.indices.astype(np.int64), own.data
    gain = best_segments(*arrays, table, table.sum(axis=1), path)

    def information(path):
        return twins.weighted_information(counts, weights, [*path, *others], n_topics)

    allowed = list(twins.all_paths(n_units, n_topics, repeats=False))
    assert tuple(path) in allowed
    assert information(path) == pytest.approx(max(map(information, allowed)))

    def information_given_terms(table):
        """The total times I_w, without the part that no path can change."""
        by_term = table.sum(axis=0)[table.any(axis=0)]
        return table.sum() * twins.mutual_information(table) + by_term @ np.log(
            by_term / table.sum()
        )

    after = twins.sum_by_group(counts, [*path, *others], n_topics) * weights
    assert gain == pytest.approx(information_given_terms(after) - information_given_terms(table))


def test_clustering_ends_where_no_move_of_a_term_adds_information():
    random = np.random.default_rng(0)
    counts, clusters = random.poisson(2, (12, 3)).astype(float), random.integers(4, size=12)

    def information(clusters):
        return twins.mutual_information(twins.sum_by_group(counts, clusters, 4))

    values = [information(clusters)]
    while move_terms(counts, clusters, 4):
        values.append(information(clusters))
    assert len(values) > 1
    assert values == sorted(values)
    for term, cluster in np.ndindex(12, 4):
        assert information(np.where(np.arange(12) == term, cluster, clusters)) < values[-1] + 1e-9


@pytest.mark.parametrize("exponents", [(1, 1), (0, 2), (0.5, 0)])
def test_term_weights_follow_the_formula(exponents):
    random = np.random.default_rng(0)
    by_document, by_topic = random.poisson(2, (5, 9)) * 1.0, random.poisson(3, (3, 9)) * 1.0
    found = paper.term_weights(csr_array(by_document), csr_array(by_topic), exponents)
    np.testing.assert_allclose(
        found, twins.term_weights(by_document, by_topic, *exponents), atol=1e-9
    )


@pytest.mark.parametrize("start", ["equal", "alone"])
def test_no_document_can_improve_on_the_result(start):
    counts, offsets = np.random.default_rng(0).poisson(0.8, (15, 8)), [0, 5, 9, 15]
    path, _ = paper.align_as_published(
        collection_of(counts, offsets), 3, start=start, exponents=None, n_clusters=None, seed=0
    )
    reached = twins.weighted_information(counts, 1, path, 3)
    for a, b in pairwise(offsets):
        for own in twins.all_paths(b - a, 3, repeats=False):
            assert (
                twins.weighted_information(counts, 1, [*path[:a], *own, *path[b:]], 3)
                < reached + 1e-9
            )


@pytest.mark.parametrize(
    "config",
    [
        {"search": SEARCH},
        {"search": SEARCH | {"start": "alone"}},
        {"search": SEARCH | {"document_exponent": 2.0, "topic_exponent": 0.5}},
        {"search": SEARCH, "weighted": False},
        {"search": SEARCH, "n_term_clusters": 30},
    ],
)
def test_reordered_and_missing_topics_are_found(planted, config):
    assert error(planted, pipeline(n_topics=4, **config).pipe(planted.texts)) < 0.02


def test_the_exponents_weigh_the_terms(leaflets):
    def topics(**config):
        return sentence_topics(pipeline(n_topics=4, **config).pipe(leaflets))

    plain = topics(search=SEARCH, weighted=False)
    assert topics(search=SEARCH | {"document_exponent": 0.0, "topic_exponent": 0.0}) == plain
    assert topics(search=SEARCH) != plain


def test_its_topics_can_be_kept_for_new_documents(planted, unseen):
    nlp = fit(pipeline(n_topics=4, search=SEARCH), planted.texts)
    assert error(unseen, nlp.pipe(unseen.texts)) < 0.02


@pytest.mark.parametrize("config", [{}, {"weighted": False}, {"n_term_clusters": 40}])
def test_fitted_and_saved_topics_give_the_search_s_own_result(config, monkeypatch):
    texts = plant(untidy_orders(12, 4), n_own=1).texts
    results, search = [], paper.align_as_published

    def recorded(*args, **kwargs):
        results.append(search(*args, **kwargs))
        return results[-1]

    monkeypatch.setattr(paper, "align_as_published", recorded)
    config = config | {"n_topics": 4, "search": SEARCH}
    unfitted = sentence_topics(pipeline(**config).pipe(texts))
    loaded = pipeline(**config).from_bytes(fit(pipeline(**config), texts).to_bytes())
    assert sentence_topics(map(loaded, texts)) == unfitted
    assert metrics.alignment_error(results[0][0].tolist(), np.concatenate(unfitted).tolist()) == 0


def test_fitted_topics_agree_with_an_unfitted_pipe_on_real_text(leaflets):
    nlp = pipeline(n_topics=6, search=SEARCH)
    unfitted = sentence_topics(nlp.pipe(leaflets))
    assert sentence_topics(map(fit(nlp, leaflets), leaflets)) == unfitted


def test_the_config_file_selects_it():
    config = spacy.util.load_config(Path(__file__).parents[2] / "configs" / "wmi_paper_joint.cfg")
    nlp = spacy.util.load_model_from_config(config)
    planted = plant([[0, 1], [0, 1], [1, 0], [0], [0, 1]])
    assert nlp.get_pipe_config("wmi_segmenter")["search"]["@misc"] == SEARCH["@misc"]
    assert error(planted, nlp.pipe(planted.texts)) == 0


def test_it_warns_if_it_has_not_settled(planted, monkeypatch):
    monkeypatch.setattr(paper, "MAX_ROUNDS", 1)
    with pytest.warns(UserWarning, match="had not settled"):
        fit(pipeline(n_topics=4, search=SEARCH), planted.texts)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "Set `n_topics`"),
        ({"n_topics": 30}, "Lower `n_topics`"),
        ({"n_topics": 4, "repeat_topics": True}, "use the default `search`"),
    ],
)
def test_what_it_cannot_do_is_refused(planted, config, message):
    with pytest.raises(ValueError, match=message):
        fit(pipeline(search=SEARCH, **config), planted.texts)

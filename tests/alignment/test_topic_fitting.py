from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import spacy
from planted_topics import (
    COMMON_WORDS,
    error,
    fit,
    passage,
    pipeline,
    plant,
    sentence_topics,
    untidy_orders,
    words_of,
)
from spacy.tokens import Span

from spacy_segment import metrics, read_gold, topic_table
from spacy_segment.core.topic_hmm import merging, statistics
from spacy_segment.topics import aligner, sampling

ASSETS = Path(__file__).parents[2] / "examples" / "project" / "assets"
LABELLED_LEAFLETS = [ASSETS / "train.jsonl", ASSETS / "dev.jsonl"]
RECIPE = (
    "Preheat the oven and butter a round cake tin. Cream the butter and sugar until pale and "
    "fluffy. Beat in the eggs, then fold in the flour and cocoa. Pour the batter into the tin and "
    "bake until springy. Let the cake cool on a wire rack. For the icing, melt the chocolate over "
    "simmering water. Whisk in the cream until the icing turns glossy. Spread the icing over the "
    "sponge with a palette knife. Scatter toasted almonds and raspberries on top."
)


def segmenter(nlp):
    return nlp.get_pipe("wmi_segmenter")


def test_topics_are_numbered_by_their_usual_place(fitted, unseen):
    assert sentence_topics(fitted.pipe(unseen.texts)) == unseen.topics


@pytest.mark.parametrize("config", [{"weighted": False}, {"n_term_clusters": 8}, {"seed": 5}])
def test_other_settings_find_the_same_topics(planted, unseen, config):
    nlp = fit(pipeline(n_topics=4, **config), planted.texts)
    assert error(unseen, nlp.pipe(unseen.texts)) < 0.02


def test_terms_of_one_cluster_tell_no_topic_from_another(planted):
    weights = segmenter(fit(pipeline(n_term_clusters=1), planted.texts)).term_weights
    assert max(weights.values()) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("n_topics", [5, None])
def test_faint_topics_of_many_documents_are_not_merged_to_save_cuts(n_topics):
    planted = plant(untidy_orders(150, 5), n_own=2)
    assert error(planted, pipeline(n_topics=n_topics).pipe(planted.texts)) < 0.03


def test_two_documents_are_enough():
    planted = plant([[0, 1, 2], [2, 0, 1]])
    assert error(planted, pipeline(n_topics=3).pipe(planted.texts)) == 0


def test_fifty_topics():
    random = np.random.default_rng(0)
    planted = plant([np.sort(random.choice(50, 10, replace=False)) for _ in range(50)])
    assert error(planted, pipeline(n_topics=50).pipe(planted.texts)) < 0.05


@pytest.mark.parametrize(("n_documents", "n_topics"), [(3, 3), (12, 2), (12, 7), (100, 12)])
def test_the_count_is_chosen(n_documents, n_topics):
    planted = plant(untidy_orders(n_documents, n_topics))
    assert len(segmenter(fit(pipeline(), planted.texts)).topics) == n_topics


def test_the_same_seed_gives_the_same_state(leaflets):
    first, second = (segmenter(fit(pipeline(seed=3), leaflets)).to_bytes() for _ in range(2))
    assert first == second


def test_the_learned_order_places_a_passage_that_its_words_do_not():
    nlp = fit(pipeline(n_topics=4), plant([[0, 1], [2, 3]] * 20).texts)
    random = np.random.default_rng(0)
    either = " ".join([*words_of(1)[:4], *words_of(3)[:4]]).capitalize() + "."
    for first, second in (0, 1), (2, 3):
        usual = nlp(plant([[first, second]], seed=1).texts[0])._.alignment_ids
        assert (
            nlp(f"{passage(random, words_of(first), 5)} {either} {either}")._.alignment_ids == usual
        )


@pytest.mark.parametrize("n_before", [1, 3])
def test_a_paragraph_places_a_change_of_topic_that_the_words_leave_open(fitted, n_before):
    random, neutral = np.random.default_rng(0), " ".join(COMMON_WORDS[:6]).capitalize() + ". "
    first, second = (passage(random, words_of(topic), 5) for topic in (0, 1))
    doc = fitted(f"{first} {neutral * n_before}\n\n{neutral * (4 - n_before)}{second}")
    assert sentence_topics([doc]) == [[0] * (5 + n_before) + [1] * (9 - n_before)]


def test_several_starts_find_topics_that_have_no_usual_order():
    random = np.random.default_rng(0)
    planted = plant([random.permutation(10)[:4] for _ in range(20)], n_own=3)
    one = {"@misc": "spacy_segment.MergeSearch.v1", "starts": 1}
    assert error(planted, pipeline(n_topics=10, search=one).pipe(planted.texts)) > 0.1
    assert error(planted, pipeline(n_topics=10).pipe(planted.texts)) < 0.1


def test_the_chosen_count_does_not_depend_on_the_seed(leaflets):
    counts = {len(segmenter(fit(pipeline(seed=seed), leaflets)).topics) for seed in range(3)}
    assert counts == {6}


def test_a_topic_returns_only_if_allowed(planted):
    text = plant([[0, 1, 0, 2]], seed=2).texts[0]
    once = fit(pipeline(n_topics=4), planted.texts)(text)._.alignment_ids
    again = fit(pipeline(n_topics=4, repeat_topics=True), planted.texts)(text)._.alignment_ids
    assert len(once) == len(set(once))
    assert again == [0, 1, 0, 2]


def test_a_recipe_is_segmented_but_not_aligned_with_leaflets(leaflets):
    nlp = fit(pipeline(), leaflets)
    assert set(nlp(RECIPE)._.alignment_ids) == {None}
    doc = nlp(RECIPE, component_cfg={"wmi_segmenter": {"n_segments": 2}})
    assert doc._.alignment_ids == [None, None]


def test_a_foreign_document_is_cut_as_it_would_be_alone(fitted):
    random = np.random.default_rng(0)
    text = " ".join(passage(random, words_of(topic), 8, n_own=9) for topic in (7, 8, 9))
    assert [(len(list(s.sents)), s._.alignment_id) for s in fitted(text)._.segments] == [
        (8, None)
    ] * 3


def test_a_foreign_passage_alone_gets_none(fitted):
    random = np.random.default_rng(0)
    parts = [passage(random, words_of(topic), 5, n_own=8) for topic in (0, 9, 1)]
    assert sentence_topics([fitted(" ".join(parts))]) == [[0] * 5 + [None] * 5 + [1] * 5]


def test_a_stray_document_is_left_out_of_the_topics(leaflets):
    *rest, recipe = pipeline().pipe([*leaflets, RECIPE])
    assert set(recipe._.alignment_ids) == {None}
    assert all(None not in doc._.alignment_ids for doc in rest)


def test_documents_that_share_nothing_give_a_warning():
    nlp = pipeline()
    with pytest.warns(UserWarning, match="share no topic"):
        fit(nlp, ["Cats purr. Cats hunt.", "Ships sail. Ships dock."])
    assert nlp("Cats purr.")._.alignment_ids == [None]


def test_word_vectors_align_documents_that_share_only_stop_words(vectors_model):
    vocab = spacy.load(vectors_model).vocab

    def error_with(weight):
        embeddings = {"@misc": "spacy_segment.WordVectors.v1"} | weight
        nlp = pipeline(vocab, n_topics=6, embeddings=embeddings)
        find_terms = segmenter(nlp).words

        def private_terms(doc, edges):
            terms = find_terms(doc, edges)
            marks = np.where(terms.is_stop, "", doc.user_data["id"])
            return replace(terms, names=np.char.add(terms.names, marks).tolist())

        segmenter(nlp).words = private_terms
        docs = list(segmenter(nlp).pipe(read_gold(nlp, LABELLED_LEAFLETS, spans_key="gold")))
        labels = [s.label_ for doc in docs for s in doc.spans["gold"] for _ in s.sents]
        return metrics.alignment_error(labels, chain(*sentence_topics(docs)))

    assert error_with({}) < 0.1
    assert error_with({"weight": 0.0}) > 0.5


def test_vectors_of_another_width_are_refused(planted):
    def vocab_with(width):
        vocab, random = spacy.blank("en").vocab, np.random.default_rng(0)
        for word in COMMON_WORDS:
            vocab.set_vector(word, random.normal(size=width).astype(np.float32))
        return vocab

    state = segmenter(fit(pipeline(vocab_with(8), n_topics=4), planted.texts)).to_bytes()
    nlp = pipeline(vocab_with(5))
    segmenter(nlp).from_bytes(state)
    with pytest.raises(ValueError, match="vectors of 8 numbers"):
        nlp(planted.texts[0])


@pytest.mark.parametrize("n_topics", [7, None])
def test_segments_of_an_earlier_component_are_aligned(n_topics):
    planted = plant(untidy_orders(12, 7))
    nlp = pipeline(n_topics=n_topics, units={"@misc": "spacy_segment.SpanGroup.v1", "key": "parts"})
    first = nlp.add_pipe("ap_segmenter", before="wmi_segmenter", config={"spans_key": "parts"})
    docs = nlp.pipe(planted.texts, disable=["ap_segmenter", "wmi_segmenter"])
    docs = [first(d, n_segments=len(set(t))) for d, t in zip(docs, planted.topics, strict=True)]
    docs = list(segmenter(nlp).pipe(docs))
    assert error(planted, docs) < 0.05
    for doc in docs:
        assert {s.start for s in doc._.segments} <= {s.start for s in doc.spans["parts"]}


def test_seed_words_name_topics(leaflets):
    seeds = {"storage": ["store", "expiry date"], "side effects": ["Headaches", "nausea"]}
    nlp = fit(pipeline(seed_words=seeds), leaflets)
    labelled = {segment.label_: segment.text for segment in nlp(leaflets[0])._.segments}
    assert "below 25 degrees" in labelled["storage"]
    assert "dry mouth" in labelled["side effects"]
    assert Counter(t.name for t in segmenter(nlp).topics if t.name) == Counter(list(seeds))


def test_seed_words_decide_which_topics_stay_apart(planted):
    for topics in ([0, 1], [2, 3]):
        seeds = {f"topic {topic}": words_of(topic)[:4] for topic in topics}
        doc = fit(pipeline(n_topics=3, seed_words=seeds), planted.texts)(planted.texts[0])
        labels = [segment.label_ for segment in doc._.segments for _ in segment.sents]
        assert [labels[planted.topics[0].index(topic) + 1] for topic in topics] == list(seeds)


def test_labelled_segments_name_topics(planted, unseen):
    nlp, names = pipeline(), ["aim", "method", "result", "outlook"]
    docs = list(nlp.pipe(planted.texts, disable=["wmi_segmenter"]))
    pairs = zip(docs[0].sents, planted.topics[0], strict=True)
    docs[0].spans["segments"] = [Span(docs[0], s.start, s.end, names[t]) for s, t in pairs]
    segmenter(nlp).fit(docs)
    assert [segment.label_ for segment in nlp(unseen.texts[0])._.segments] == names


def test_labels_keep_apart_what_the_words_would_join():
    planted, nlp = plant([[0, 1]] * 6), pipeline(n_topics=3)
    docs = list(nlp.pipe(planted.texts, disable=["wmi_segmenter"]))
    for doc in docs[:2]:
        sentences = list(doc.sents)[:2]
        doc.spans["segments"] = [
            Span(doc, s.start, s.end, n) for s, n in zip(sentences, "ab", strict=True)
        ]
    segmenter(nlp).fit(docs)
    assert [topic.name for topic in segmenter(nlp).topics] == ["a", "b", None]


def test_one_labelled_passage_names_its_topic_in_every_document(leaflets):
    nlp = pipeline()
    docs = list(nlp.pipe(leaflets, disable=["wmi_segmenter"]))
    docs[0].spans["segments"] = [Span(docs[0], 0, list(docs[0].sents)[4].end, "purpose")]
    segmenter(nlp).fit(docs)
    assert segmenter(nlp).topics[0].name == "purpose"
    assert all("purpose" in [s.label_ for s in doc._.segments] for doc in nlp.pipe(leaflets))


def test_a_clause_joins_its_topic_although_a_shared_heading_covers_it():
    random, nlp = np.random.default_rng(0), pipeline()
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    clauses = [[passage(random, words_of(topic), 5) for topic in range(6)] for _ in range(8)]
    layouts = (
        "## Aim\n\n{}\n\n## Terms\n\n{}\n\n{}\n\n{}\n\n{}\n\n{}",
        "## Aim\n\n{}\n\n## Use\n\n{}\n\n{}\n\n## Ending\n\n{}\n\n## Law\n\n{}\n\n{}",
    )
    texts = [layouts[number % 2].format(*own) for number, own in enumerate(clauses)]
    titles = [topic.title for topic in segmenter(fit(nlp, texts)).topics]
    (ending,) = topic_table([nlp(texts[0])])[0][titles.index("Ending")]
    assert ending.text.strip() == clauses[0][3]


def test_fewer_topics_than_were_asked_for_give_a_warning():
    with pytest.warns(UserWarning, match=r"fill only \d of the 12 topics"):
        fit(pipeline(n_topics=12), plant([[0, 1]] * 6).texts)


def test_one_labelled_document_is_enough():
    nlp = pipeline(n_topics=2)
    (doc,) = nlp.pipe(plant([[0, 1]]).texts, disable=["wmi_segmenter"])
    sentences = list(doc.sents)
    ends = (sentences[:3], "first"), (sentences[-3:], "second")
    doc.spans["segments"] = [Span(doc, part[0].start, part[-1].end, name) for part, name in ends]
    segmenter(nlp).fit([doc])
    segments = nlp(plant([[1, 0]], seed=1).texts[0])._.segments
    assert [segment.label_ for segment in segments] == ["second", "first"]


def test_seed_words_meet_the_lemmas_of_a_trained_pipeline(vectors_model, leaflets):
    nlp = spacy.load(vectors_model, exclude=["ner"])
    nlp.add_pipe("wmi_segmenter", config={"seed_words": {"dosing": ["forgot", "doses"]}})
    segments = fit(nlp, leaflets)(leaflets[0])._.segments
    assert ["one tablet each morning" in s.text for s in segments if s.label_ == "dosing"] == [True]


def test_topics_are_described(fitted, planted):
    for number, topic in enumerate(segmenter(fitted).topics):
        assert (topic.id, topic.name) == (number, None)
        assert len(topic.keywords) >= 5
        assert {word.lower() for word in topic.keywords} <= set(words_of(number))
        assert any(topic.exemplar in text for text in planted.texts)
        assert topic.exemplar.split()[0].lower() in words_of(number)
        assert topic.share == pytest.approx(np.mean([number in t for t in planted.topics]))


def test_example_passages_name_topics_without_becoming_documents(planted, unseen):
    nlp, random = pipeline(n_topics=4), np.random.default_rng(2)
    texts = [passage(random, words_of(2), 3) for _ in range(3)] + planted.texts
    docs = list(nlp.pipe(texts, disable=["wmi_segmenter"]))
    for doc in docs[:3]:
        doc.spans["segments"] = [Span(doc, 0, len(doc), "result")]
    segmenter(nlp).fit(docs)
    assert [topic.name for topic in segmenter(nlp).topics] == [None, None, "result", None]
    assert sentence_topics(map(nlp, unseen.texts)) == unseen.topics


def manual(random, number, headings):
    """All its sections draw on the same words, so only the headings tell them apart."""
    words = words_of(number % 3)
    return "# Manual\n\n" + "".join(f"## {h}\n\n{passage(random, words, 4)}\n\n" for h in headings)


def test_shared_headings_are_topics_whatever_stands_under_them():
    random, headings = np.random.default_rng(0), ["Synopsis", "Options", "Examples"]
    nlp = pipeline()
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    state = fit(nlp, [manual(random, i, headings) for i in range(9)]).to_bytes()
    doc = nlp.from_bytes(state)(
        manual(random, 0, ["Synopsis", "2. EXAMPLE", "3. Bugs", "4. Options"])
    )
    titles = {topic.id: topic.title for topic in segmenter(nlp).topics}
    found = {titles.get(s._.alignment_id): s.text for s in doc._.segments}
    sections = doc.text.split("## ")
    assert set(headings) <= set(titles.values())
    assert found["Examples"].strip("# \n") == sections[2].strip()
    assert found["Options"].strip("# \n") == sections[4].strip()


@pytest.mark.parametrize("n_topics", [3, None])
def test_topics_take_their_titles_from_names_or_headings(n_topics):
    headings, random = ["Aim", "Method of work", "Results"], np.random.default_rng(0)
    texts = [
        "".join(f"## {h}\n\n{passage(random, words_of(t), 5)}\n\n" for t, h in enumerate(headings))
        for _ in range(6)
    ]
    nlp = pipeline(n_topics=n_topics, seed_words={"findings": words_of(2)[:3]})
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    titles = [topic.title for topic in segmenter(fit(nlp, texts)).topics]
    assert titles == ["Aim", "Method of work", "findings"]


def test_cue_words_outweigh_common_words(fitted):
    weights = segmenter(fitted).term_weights
    assert list(weights.values()) == sorted(weights.values(), reverse=True)
    assert min(weights[word] for word in words_of(1)) > max(weights[w] for w in COMMON_WORDS)


def test_an_unfitted_component_has_no_topics():
    assert (segmenter(pipeline()).topics, segmenter(pipeline()).term_weights) == ([], {})


def test_the_table_shows_which_documents_lack_a_topic(fitted, unseen):
    docs = list(fitted.pipe(unseen.texts))
    table = topic_table(docs)
    assert [set(row) for row in table] == [set(topics) for topics in unseen.topics]
    assert table[0][2] == [docs[0]._.segments[2]]
    with pytest.raises(ValueError, match="Run them through"):
        topic_table([fitted.make_doc("Not segmented.")])


def test_a_large_collection_is_searched_in_a_sample_and_counted_whole(monkeypatch):
    planted = plant(untidy_orders(60, 4))
    monkeypatch.setattr(aligner, "SEARCH_SIZE", 4000)
    nlp = fit(pipeline(n_topics=4), planted.texts)
    shares = [np.mean([topic in topics for topics in planted.topics]) for topic in range(4)]
    assert [topic.share for topic in segmenter(nlp).topics] == pytest.approx(shares)
    assert sentence_topics(nlp.pipe(planted.texts)) == planted.topics


def test_rare_terms_are_dropped_past_the_limit(planted, unseen, monkeypatch):
    monkeypatch.setattr(statistics, "MAX_TERMS", 100)
    nlp = fit(pipeline(n_topics=4), planted.texts)
    assert len(segmenter(nlp).term_weights) == 100
    assert error(unseen, nlp.pipe(unseen.texts)) < 0.05


def test_a_sample_of_samples_is_the_sample_of_the_whole():
    random = np.random.default_rng(0)
    tickets = list(sampling.give_tickets(((i, 10) for i in range(300)), random))
    whole = sampling.draw(tickets, 200)
    parts = [ticket for a in (0, 100, 200) for ticket in sampling.draw(tickets[a : a + 100], 200)]
    assert set(whole) == set(sorted(tickets, key=lambda ticket: ticket.rank)[-20:])
    assert sampling.draw(parts, 200) == whole


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"n_topics": 0}, "`n_topics`"),
        ({"n_topics": 101}, "from 1 to 100"),
        ({"n_term_clusters": 0}, "`n_term_clusters`"),
        ({"seed": -1}, "`seed`"),
        ({"seed_words": {"dose": []}}, "a list of words"),
        ({"search": {"@misc": "spacy_segment.MergeSearch.v1", "starts": 0}}, "`starts`"),
    ],
)
def test_wrong_settings_are_named(config, message):
    with pytest.raises(ValueError, match=message):
        pipeline(**config)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"seed_words": {"dose": ["tablet"]}}, "None of the `seed_words` for 'dose'"),
        ({"n_topics": 1, "seed_words": {"a": words_of(0), "b": words_of(1)}}, "name 2 topics"),
    ],
)
def test_names_that_cannot_be_used_are_refused(planted, config, message):
    with pytest.raises(ValueError, match=message):
        fit(pipeline(**config), planted.texts)


def test_fitting_needs_two_docs(planted):
    with pytest.raises(ValueError, match="at least two documents"):
        fit(pipeline(), [planted.texts[0], ""])
    with pytest.raises(ValueError, match="holds a str"):
        segmenter(pipeline()).fit(planted.texts)


def test_too_much_work_is_refused(planted, monkeypatch):
    monkeypatch.setattr(merging, "MAX_WORK", 100_000)
    with pytest.raises(ValueError, match="allows at most 10"):
        fit(pipeline(n_topics=20), planted.texts)

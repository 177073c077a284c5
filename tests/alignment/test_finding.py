import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
import Stemmer
from planted_topics import COMMON_WORDS, passage, words_of
from spacy.tokens import DocBin
from spacy.util import ignore_error

from spacy_segment import find_passages, get_findings

# Format 2, fitted on the example leaflets with LEAFLET_QUERIES, and the matches that it gave.
SAVED = Path(__file__).parent / "saved" / "finder"
LEAFLET_QUERIES = {"storage": "store, expiry date", "side effects": "side effects, nausea"}
pytestmark = pytest.mark.filterwarnings("ignore:The text seems to be in")  # of made-up words
QUERY = {"first": " ".join(words_of(0)[:3])}


def pipeline(vocab=True, **config):
    nlp = spacy.blank("en", vocab=vocab)
    nlp.add_pipe("layout_sentencizer")
    nlp.add_pipe("passage_finder", config=config)
    return nlp


def read(texts, nlp=None):
    return list((nlp or pipeline()).pipe(texts, disable=["passage_finder"]))


def fit(nlp, texts, queries=None, examples=None):
    nlp.get_pipe("passage_finder").fit(read(texts, nlp), queries, examples)
    return nlp


def results(docs):
    return [[(m.label_, m.start, m.end, m._.match_score) for m in d.spans["matches"]] for d in docs]


def plant(n_documents=18, seed=0):
    """Paragraphs on six of twelve topics. Two of three documents also have one on topic 0."""
    random, documents = np.random.default_rng(seed), []
    for number in range(n_documents):
        topics = random.choice(np.arange(1, 13), 6, replace=False).tolist()
        if number % 3:
            topics.insert(random.integers(7), 0)
        documents.append({topic: passage(random, words_of(topic), 4) for topic in topics})
    return documents


def texts_of(documents, between="\n\n"):
    return [between.join(paragraphs.values()) for paragraphs in documents]


def found(rows, label="first"):
    return [[match.text for match in row[label]] for row in rows]


def verdicts(docs, label="first"):
    return [get_findings(doc)[label].verdict for doc in docs]


def wanted(documents, topic=0):
    return [[paragraphs[topic]] if topic in paragraphs else [] for paragraphs in documents]


def test_the_passage_is_found_where_it_is_and_nowhere_else():
    documents = plant()
    assert found(find_passages(read(texts_of(documents)), QUERY)) == wanted(documents)


def test_the_collection_teaches_words_that_the_query_lacks():
    documents, random = plant(36), np.random.default_rng(1)
    documents[1][0] = passage(random, words_of(0)[3:], 4)
    docs = read(texts_of(documents))
    assert found(find_passages(docs, QUERY))[1] == [documents[1][0]]
    with pytest.warns(UserWarning, match="any of the words"):
        assert found(find_passages(docs[1], QUERY)) == [[]]


def test_examples_do_as_well_as_words():
    documents, random = plant(), np.random.default_rng(1)
    examples = {"first": [passage(random, words_of(0), 3) for _ in range(2)]}
    assert found(find_passages(read(texts_of(documents)), examples=examples)) == wanted(documents)


def test_a_match_is_its_passage_in_a_text_without_paragraphs():
    documents = plant(36)
    docs = read(texts_of(documents, " "))
    matches = found(find_passages(docs, {"first": ", ".join(words_of(0)[:6])}))
    assert list(map(len, matches)) == list(map(len, wanted(documents)))
    assert sum(own != right for own, right in zip(matches, wanted(documents), strict=True)) <= 4


@pytest.mark.parametrize("between", ["\n\n", " "], ids=["half have paragraphs", "none has"])
def test_only_the_leaflet_without_the_passage_is_said_to_lack_it(leaflets, between):
    docs = read(text.replace("\n\n", between) for text in leaflets)
    rows = find_passages(docs, LEAFLET_QUERIES)
    given = zip(docs, verdicts(docs, "storage"), strict=True)
    (lacking,) = (doc for doc, verdict in given if verdict == "absent")
    assert "Glimmerin" in lacking.text
    (match,) = rows[3]["storage"]
    assert match.start_char >= match.doc.text.index("Store the bottle upright")
    assert "out of reach of children and pets. Write the date" in match.text
    with pytest.warns(UserWarning, match="any of the words"):
        find_passages(lacking, LEAFLET_QUERIES)
    assert verdicts([lacking], "storage") == ["absent"]


def test_a_passage_can_come_twice_or_have_two_labels():
    documents, random = plant(), np.random.default_rng(1)
    twice = passage(random, words_of(0), 4)
    documents[1] = {1: documents[1].pop(0)} | dict(enumerate(documents[1].values(), 2)) | {0: twice}
    documents[2][0] = passage(random, words_of(0) + words_of(1), 6, n_own=9)
    documents[2].pop(1, None)
    queries = QUERY | {"second": " ".join(words_of(1)[:3])}
    rows = find_passages(read(texts_of(documents)), queries)
    assert found(rows)[1] == [documents[1][1], twice]
    assert found(rows)[2] == found(rows, "second")[2] == [documents[2][0]]


def test_one_document_is_enough(leaflets):
    ((match,),) = found(find_passages(read(leaflets[:1]), LEAFLET_QUERIES), "storage")
    assert "below 25 degrees" in match
    assert len(match) < 400


def test_one_document_can_lack_what_the_examples_show():
    documents = plant()
    rows = find_passages(read(texts_of(documents[:1])), examples={"first": documents[1][0]})
    assert found(rows) == [[]]


def test_a_passing_mention_is_no_passage_in_a_text_without_paragraphs(leaflets):
    (doc,) = read([leaflets[6].replace("\n\n", " ")])
    assert "For children the amount" in doc.text
    find_passages(doc, {"first": "store, expiry date, children"})
    assert verdicts([doc]) == ["absent"]


def test_a_heading_brings_its_whole_section():
    random = np.random.default_rng(0)
    sections = {
        title: "\n\n".join(passage(random, COMMON_WORDS, 3) for _ in range(2))
        for title in ("Payment", "Warranty", "Notices")
    }
    text = "".join(f"## {title}\n\n{body}\n\n" for title, body in sections.items())
    rows = find_passages(read([text]), {"first": "warranties"})
    assert found(rows) == [["## Warranty\n\n" + sections["Warranty"]]]


def test_a_heading_about_something_else_hides_no_passage():
    documents, random = plant(), np.random.default_rng(1)
    texts = texts_of(documents)
    heading = " ".join(words_of(5)[:8]).title()
    opening = "\n\n".join(passage(random, words_of(topic), 4) for topic in (1, 2, 3, 4))
    texts[1] = f"{opening}\n\n## {heading}\n\n{texts[1]}"
    assert found(find_passages(read(texts), QUERY)) == wanted(documents)


def test_words_that_no_document_has_are_reported_and_surely_lacking(leaflets):
    docs = read(leaflets)
    with pytest.warns(UserWarning, match=r"any of the words for \['animal'\]"):
        rows = find_passages(docs, {"animal": "the zebra"})
    assert found(rows, "animal") == [[]] * len(docs)
    assert verdicts(docs, "animal") == ["absent"] * len(docs)


def test_a_phrase_of_stop_words_counts_as_a_phrase():
    documents = plant()
    for number, paragraphs in enumerate(documents):
        paragraphs.pop(0, None)
        paragraphs[20] = f"{paragraphs.popitem()[1]} We track parcels, and we do."
        if number % 3 == 0:
            paragraphs[0] = f"Browser {number} can send a Do Not Track signal."
    docs = read(texts_of(documents))
    assert found(find_passages(docs, {"first": "do not track"})) == wanted(documents)


def test_the_other_labels_change_nothing(leaflets):
    queries = LEAFLET_QUERIES | {"keeping": "keep, store", "harm": "effects, tell your doctor"}
    examples = {"dose": "Take one tablet each morning with water."}
    together = results(fit(pipeline(threshold=0.1), leaflets, queries, examples).pipe(leaflets))
    for label in [*queries, *examples]:
        given = [{label: part[label]} if label in part else None for part in (queries, examples)]
        alone = results(fit(pipeline(threshold=0.1), leaflets, *given).pipe(leaflets))
        assert alone == [[match for match in own if match[0] == label] for own in together]


def test_what_the_query_finds_in_a_document_alone_is_a_match_in_any_collection():
    documents, random = plant(30), np.random.default_rng(1)
    documents[0][0] = f"{QUERY['first'].capitalize()}. " + passage(random, words_of(30), 4)
    docs = read(texts_of(documents))
    find_passages(docs[0], QUERY)
    assert verdicts(docs[:1]) == ["found"]
    assert found(find_passages(docs, QUERY))[0] == [documents[0][0]]


def with_boilerplate(n_documents=30):
    """Every document ends in nearly the same paragraph, which mentions the query in passing."""
    documents, random = plant(n_documents), np.random.default_rng(1)
    start, end = (passage(random, words_of(30), 3) for _ in range(2))
    for number, paragraphs in enumerate(documents):
        paragraphs[30] = f"{start} See {{}} of firm {number}. {end}"
    return documents


def test_near_copies_of_a_passing_mention_count_once():
    documents = with_boilerplate()
    mention = " or ".join(words_of(0)[:3])
    docs = read(text.format(mention) for text in texts_of(documents))
    assert found(find_passages(docs, QUERY)) == wanted(documents)


def test_a_counterexample_rules_out_its_near_copies():
    documents = with_boilerplate()
    mention = ", ".join([QUERY["first"]] * 2)
    docs = read(text.format(mention) for text in texts_of(documents))
    assert all(found(find_passages(docs, QUERY)))
    wrong = {"first": documents[0][30].format(mention)}
    matches = found(find_passages(docs, QUERY, counterexamples=wrong))
    assert all(own in ([], right) for own, right in zip(matches, wanted(documents), strict=True))
    assert sum(map(bool, matches)) >= 17  # of 20


def test_a_decision_holds_for_its_own_text():
    documents = plant()
    right, wrong = next(iter(documents[0].values())), documents[1][0]
    docs = read(texts_of(documents))
    rows = find_passages(docs, QUERY, {"first": right}, counterexamples={"first": wrong})
    assert found(rows) == [[right], [], *wanted(documents)[2:]]
    assert verdicts(docs[:2]) == ["found", "absent"]


def test_examples_may_come_from_the_documents_themselves():
    documents = plant(9)
    examples = {"first": [paragraphs[0] for paragraphs in documents if 0 in paragraphs][:3]}
    assert found(find_passages(read(texts_of(documents)), examples=examples)) == wanted(documents)


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.9])
def test_verdicts_lie_around_the_threshold(leaflets, threshold):
    queries = {word: word for word in ("store", "doctor", "tablet", "water", "children", "rash")}
    docs = list(fit(pipeline(threshold=threshold), leaflets, queries).pipe([*leaflets, ""]))
    odds, seen = threshold / (1 - threshold), set()
    for finding in (finding for doc in docs[:-1] for finding in get_findings(doc).values()):
        is_above = [finding.score >= factor * odds * (1 - finding.score) for factor in (1 / 3, 3)]
        assert finding.verdict == ("absent", "doubtful", "found")[sum(is_above)]
        assert finding.best._.match_score == finding.score
        seen.add(finding.verdict)
    assert len(seen) > 1
    assert get_findings(docs[-1])["store"][:3] == ("absent", 0, None)


def test_a_threshold_only_filters(leaflets):
    low, high = (
        results(fit(pipeline(threshold=t), leaflets, LEAFLET_QUERIES).pipe(leaflets))
        for t in (0.05, 0.8)
    )
    assert high == [[match for match in matches if match[3] >= 0.8] for matches in low]
    assert 0 < sum(map(len, high)) < sum(map(len, low))


def test_vectors_find_a_passage_in_other_words():
    documents, random = plant(), np.random.default_rng(1)
    synonyms, vocab = words_of(20), spacy.blank("en").vocab
    documents[1][0] = passage(random, synonyms, 4)
    for topic, centre in enumerate(random.normal(size=(13, 16))):
        for word in words_of(topic) + synonyms * (topic == 0):
            vocab.set_vector(word, np.float32(centre + random.normal(size=16) / 3))

    def match_with(weight):
        embeddings = {"@misc": "spacy_segment.WordVectors.v1", "weight": weight}
        nlp = fit(pipeline(vocab, embeddings=embeddings), texts_of(documents), QUERY)
        doc = nlp(texts_of(documents)[1])
        return [match.text for match in doc.spans["matches"]]

    assert (match_with(0.0), match_with(0.6)) == ([], [documents[1][0]])


def test_a_fitted_finder_runs_on_new_documents_whatever_their_company():
    nlp, documents = fit(pipeline(), texts_of(plant()), QUERY), plant(9, seed=1)
    texts = [*texts_of(documents), "", " \n", "🙂.", "word " * 3000]
    docs = list(nlp.pipe(texts))
    assert [[m.text for m in doc.spans["matches"]] for doc in docs] == wanted(documents) + [[]] * 4
    assert results(map(nlp, texts)) == results(docs)
    assert results(nlp.pipe(texts, n_process=2, batch_size=4)) == results(docs)


def test_matches_and_what_was_learned_survive(leaflets, tmp_path):
    nlp = fit(pipeline(), leaflets, LEAFLET_QUERIES | {"Warnings: children, #1": "children"})
    docs = list(nlp.pipe(leaflets))
    nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert results(copy.pipe(leaflets)) == results(docs)
    stored = list(DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(pipeline().vocab))
    assert results(stored) == results(docs)
    assert repr(list(map(get_findings, stored))) == repr(list(map(get_findings, docs)))
    assert (
        get_findings(spacy.load(tmp_path)(leaflets[0]))["storage"].query.words
        == "store, expiry date"
    )


def test_a_finder_of_format_2_finds_the_passages_that_it_found(leaflets):
    nlp, old = pipeline(), srsly.read_json(SAVED / "results.json")
    finder = nlp.get_pipe("passage_finder").from_disk(SAVED)
    assert finder.labels == tuple(LEAFLET_QUERIES)
    for _ in range(2):  # and once it has been saved again
        matches = [match for own in results(nlp.pipe(leaflets)) for match in own]
        assert len(matches) <= len(old)
        for label, start, end, score in old:
            assert score < 0.6 or any(
                m[0] == label and m[1] < end and m[2] > start for m in matches
            )
        finder.from_bytes(finder.to_bytes())


def test_a_damaged_state_is_refused_and_a_changed_stemmer_noticed(leaflets, monkeypatch):
    state = fit(pipeline(), leaflets, LEAFLET_QUERIES).get_pipe("passage_finder").to_bytes()
    middle, finder = len(state) // 2, pipeline().get_pipe("passage_finder")
    with pytest.raises(ValueError, match="is damaged"):
        finder.from_bytes(state[:middle] + bytes([state[middle] ^ 1]) + state[middle + 1 :])
    other = Stemmer.Stemmer("dutch")
    monkeypatch.setattr(Stemmer, "Stemmer", lambda *_: other)
    with pytest.warns(UserWarning, match="version of PyStemmer"):
        finder.from_bytes(state)


def test_a_config_can_fit_it():
    nlp, folder = pipeline(), Path(__file__).parents[2] / "examples" / "texts" / "leaflets"
    corpus = {"@readers": "spacy_segment.Corpus.v1", "path": str(folder)}
    settings = {"corpus": corpus, "queries": LEAFLET_QUERIES}
    nlp.config["initialize"]["components"]["passage_finder"] = settings
    nlp.initialize()
    doc = nlp((folder / "kelvarin.txt").read_text("utf8"))
    matches = doc.spans["matches"]
    assert ["expiry date" in m.text for m in matches if m.label_ == "storage"] == [True]


def test_a_failure_loses_no_other_document():
    nlp, documents = pipeline(), plant()
    docs, finder = read(texts_of(documents), nlp), nlp.get_pipe("passage_finder")
    docs.insert(3, nlp.make_doc("This one has no sentence boundaries"))
    finder.set_error_handler(ignore_error)
    finder.fit(docs, QUERY)
    assert [[m.text for m in d.spans["matches"]] for d in finder.pipe(docs)] == wanted(documents)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give `queries`"),
        ({"queries": "warranty"}, "must give each label"),
        ({"queries": {"a": []}}, "must give each label"),
        ({"examples": {"a": [3]}}, "`examples` must"),
        ({"queries": {"a": "..."}}, "has no words"),
        ({"queries": {str(i): "word" for i in range(101)}}, "1 to 100 labels"),
        ({"queries": QUERY, "counterexamples": {"b": "Some text."}}, "only examples of what"),
        ({"queries": QUERY, "threshold": 2}, "`threshold`"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        find_passages(read(["One word."]), **arguments)


def test_it_needs_docs_and_fitting():
    with pytest.raises(ValueError, match="holds a str"):
        find_passages(["One word."], QUERY)
    with pytest.raises(ValueError, match="no text to learn from"):
        find_passages(read([""]), QUERY)
    with pytest.raises(ValueError, match=r"Call its fit\(docs, queries\)"):
        pipeline()("One word.")

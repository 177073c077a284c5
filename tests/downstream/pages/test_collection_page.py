import json
import re

import pytest

from spacy_segment import render

from .browsing import MARKUP, PHONE, wait_for

FILLER = [f"Sentence {i} only fills the page with some more words." for i in range(20)]


@pytest.fixture(scope="module")
def few(planted):
    docs = [
        planted((0, ["Open it.", "Take one."]), (1, ["Keep cool."])),
        planted((1, ["Never freeze."]), (0, ["Take two."]), (None, ["Printed\nin 🐈 Zürich."])),
        planted((0, ["Take three."])),
    ]
    return render(iter(docs), titles=["a", "b & c", "d"])


@pytest.fixture(scope="module")
def many(planted):
    """Two documents in three have topic 1, a long passage whose exemplar comes last."""
    docs = []
    for i in range(150):
        long = [(1, [*FILLER, f"Exemplar {i} ends it."])] if i % 3 else []
        docs.append(doc := planted((0, [f"Opening {i}."]), *long))
        doc.user_data["id"] = f"/home/me/policies/a rather long name of policy {i:03}.txt"
    return render(docs)


def test_a_topic_shows_its_passages_side_by_side(visit, few):
    page = visit(few)
    assert page.texts(".share") == ["3/3", "2/3", "1/3"]
    page.click('nav [href="#topic=1"]')
    assert page.texts("article h3") == ["a", "b & c"]
    assert page.texts("article mark") == ["Keep cool.", "Never freeze."]
    assert len({box["y"] for box in page.boxes("article")}) == 1
    assert page.texts(".lacking summary, .lacking li") == ["1 document lacks it", "d"]


def test_views_have_addresses(visit, few, screen):
    page = visit(few, screen)
    page.click('nav [href="#topic=0"]')
    page.click("article .name", "b & c")
    page.reload()
    assert page.texts("section .text") == ["Never freeze.", "Take two.", "Printed in 🐈 Zürich."]
    assert page.texts(".target .text") == ["Take two."]
    page.back()
    page.reload()
    assert page.texts("article .text") == ["Open it. Take one.", "Take two.", "Take three."]
    page.back()
    assert page.texts(".strips .name") == ["a", "b & c", "d"]


def test_an_unknown_address_says_so_and_leads_back(visit, few):
    page = visit(few)
    unknown = {"topic=99": "topic “99”", "document=x&at=%22]": "document “x”", "x": "view “#x”"}
    for address, name in unknown.items():
        page.value("location.hash = arguments[0]", address)
        wait_for(lambda: page.texts(".view .note") == [f"There is no {name}."])  # noqa: B023
        page.click("main a")
        assert page.texts("main h2") == ["All documents"]


def test_back_and_reload_keep_the_open_list_and_the_place(visit, many):
    page = visit(many, PHONE, "#topic=1")
    page.click("summary")
    page.click(".lacking a", "policy 120")
    page.back()
    assert page.is_on_screen(".lacking a", "policy 120")
    assert page.has_focus(".lacking a")
    page.click("article:nth-child(30) .expand")
    before = page.boxes("article:nth-child(30)")
    page.reload()
    assert page.count('details[open], [aria-expanded="true"]') == 2
    assert page.boxes("article:nth-child(30)")[0]["y"] == pytest.approx(before[0]["y"], abs=1)


def test_a_search_finds_whole_words_and_quoted_phrases(visit, planted):
    texts = ["ALS harms nerve cells.", "It also harms cells of a nerve.", "猫は魚が好きです."]
    page = visit(render([planted((0, [text])) for text in texts], titles=["a", "b", "c"]))
    found = {"als": "a", "als*": "ab", '"nerve cells"': "a", "“of a nerve” harms": "b"}
    for query, names in (found | {'"cells nerve"': "", "魚": "c", '"': "", "*": "abc"}).items():
        page.search("#search", query)
        assert page.texts("article .name") == list(names), query


def test_an_open_document_is_searched_and_a_filter_says_what_it_hides(visit, many):
    page = visit(many, address="#document=a+rather+long+name+of+policy+007")
    page.search("#search", "fills")
    page.press("Enter")
    assert page.texts("main h2") == ["a rather long name of policy 007"]
    assert page.count(".hit") == len(FILLER)
    wait_for(lambda: page.each(".hit", "e.matches('.target')").index(True) == 1)
    page.search("#names", "policy 14")
    assert page.texts("main h2") == ["a rather long name of policy 007"]
    page.click(".hits a")
    assert page.texts(".view .note") == ["In 8 of 12 documents · and in 92 that the filter hides"]
    page.click(".filtered a", "Remove")
    assert page.texts(".view .note") == ["In 100 of 150 documents"]


def test_many_topics_have_colours_and_names_of_their_own(visit, planted):
    parts = [(i, [f"Word{chr(97 + i)} is here."]) for i in range(30)]
    page = visit(render([planted(*parts, label="Personal data")] * 2))
    assert len(set(page.each("nav .badge", "getComputedStyle(e).backgroundColor"))) == 30
    assert page.texts("nav b")[:2] == ["Personal data (worda)", "Personal data (wordb)"]
    labels = ["How to take it", "How to store it"]
    page = visit(render([planted(parts[i], label=label) for i, label in enumerate(labels)]))
    assert page.texts("nav b") == labels


def test_a_search_reads_every_document(visit, few):
    page = visit(few)
    page.search("#search", "TAKE t*")
    assert page.texts("article .name") == ["b & c", "d"]
    page.search("#search", "three take")
    assert page.texts(".hit") == ["Take", "three"]
    page.search("#search", "a.(")
    assert page.texts(".view .note") == ["In 0 of 3 documents"]
    page.search("#search", "printed in 🐈 zu\u0308rich")
    page.click(".snippet")
    assert " ".join(page.texts("section .hit")) == "Printed in 🐈 Zürich"
    page.back()
    page.back()
    assert page.each("#search", "e.value") == [""]


def test_names_are_whole_and_can_be_filtered(visit, many, screen):
    page = visit(many, screen)
    assert page.driver.title == "150 documents in policies"
    assert page.texts(".name")[7] == "a rather long name of policy 007"
    assert all(page.each(".name", "e.scrollWidth <= e.clientWidth"))
    assert page.fits_the_width()
    page.search("#names", "00 POLICY")
    assert page.count(".name") == 11
    page.click('nav [href^="#topic=1"]')
    assert page.texts(".lacking summary") == ["4 documents lack it"]


def test_a_strip_leads_to_its_own_passage_and_back(visit, many, screen):
    page = visit(many, screen)
    page.click(".strips li:nth-child(101) .strip a:last-child")
    assert page.texts(".target mark") == ["Exemplar 100 ends it."]
    assert page.is_on_screen(".target h3")
    assert page.is_on_screen(".target mark")
    assert page.fits_the_width()
    page.back()
    assert page.is_on_screen(".strips li:nth-child(101) .strip")


def test_a_chosen_topic_opens_on_the_screen_and_near_the_keyboard(visit, many, screen):
    page = visit(many, screen)
    page.press(*["Tab"] * (4 if screen is PHONE else 5), "Enter")
    assert page.texts(".lacking summary") == ["50 documents lack it"]
    assert page.is_on_screen("article mark")
    page.press("Tab", "Tab", "Tab", "Enter")
    assert page.texts("article .text")[0] == " ".join([*FILLER, "Exemplar 1 ends it."])
    page.press("Shift+Tab", "Enter")
    assert page.texts("main h2") == ["a rather long name of policy 001"]


def test_printing_leaves_nothing_out(visit, many):
    pytest.importorskip("pypdfium2")
    page = visit(many)
    assert "".join(page.print()).count("nameofpolicy") == 150
    page = visit(many, address="#topic=1&names=policy+0")
    n_cards = page.count("article")
    text = "".join(page.print())
    assert text.count("Sentence0only") == n_cards > 0
    assert text.count("nameofpolicy") == n_cards + page.count(".lacking li")
    assert page.count('[aria-expanded="true"], details[open]') == 0


def test_inner_levels_are_shown(visit, build_nlp, essay_text):
    doc = build_nlp(levels=2, n_segments=2)(essay_text)
    divided = [s._.subsegments for s in doc._.segments if len(s._.subsegments) > 1]
    page = visit(render([doc, doc]))
    assert page.count(".strip i") == 2 * sum(len(parts) - 1 for parts in divided) > 0
    page.click(".name", "Document 2")
    assert page.texts(".part h3") == [part._.title for parts in divided for part in parts]


def test_an_unaligned_collection_shows_one_document_at_a_time(visit, build_nlp):
    page = visit(render(build_nlp().pipe(["First.", "", "Third."])))
    assert page.count("nav li") == 0
    page.click(".strips li:last-child .strip a")
    assert page.texts(".text") == ["Third."]
    assert visit(render([])).texts("h1") == ["0 documents"]


def test_the_legend_uses_fitted_topics(visit, build_nlp, leaflet_texts):
    nlp = build_nlp("wmi_segmenter", n_topics=6)
    segmenter = nlp.get_pipe("wmi_segmenter")
    segmenter.fit(list(nlp.pipe(leaflet_texts.values())))
    page = visit(render(nlp.pipe(leaflet_texts.values()), segmenter=segmenter))
    assert page.texts("nav .keywords")[0] == ", ".join(segmenter.topics[0].keywords[:4])
    assert page.texts("nav b")[0].startswith(segmenter.topics[0].title)


def test_users_text_stays_text(visit, planted):
    page = visit(render([planted((0, [MARKUP]), label=MARKUP)] * 2, titles=[MARKUP, "b"]))
    page.click("nav li a")
    assert page.texts("main h2, article:first-child :is(h3, .text)") == [MARKUP] * 3
    page.search("#search", MARKUP)
    page.click(".snippet")
    assert page.texts("main h2, .text") == [MARKUP] * 2
    assert page.count("img, main b, b b") == 0


@pytest.mark.parametrize(
    ("ids", "folder", "names"),
    [
        (["/home/me/talk.vtt"], "", ["talk.vtt"]),
        (["AC/DC"], "", ["AC/DC"]),
        (["x/2023/a.txt", "x/2024/a.txt"], "x", ["2023/a", "2024/a"]),
        (["C:\\docs\\a.md", "C:\\docs\\a.pdf"], "docs", ["a.md", "a.pdf"]),
        (["1.5", "2.5"], "", ["1.5", "2.5"]),
        (["a", "a", "a (2)", "a"], "", ["a", "a (3)", "a (2)", "a (4)"]),
    ],
)
def test_names_lose_only_what_all_share_and_differ(planted, ids, folder, names):
    docs = [planted((0, ["Open it."])) for _ in ids]
    for doc, name in zip(docs, ids, strict=True):
        doc.user_data["id"] = name
    page = render(docs)
    data = json.loads(re.search('id="data">(.*)</script>', page)[1])
    assert [document["name"] for document in data.get("documents", [data])] == names
    assert "".join(re.findall(" in (.*)</title>", page)) == folder

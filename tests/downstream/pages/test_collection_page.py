import pytest
import spacy

from spacy_segment import render
from spacy_segment.output.pages.names import number_repeats, shorten_ids
from spacy_segment.topics.matches import write_matches

from .browsing import MARKUP, PHONE, texts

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


def search(page, field, words):
    page.fill(field, words)
    page.wait_for_function(
        "([name, words]) => new URLSearchParams(location.hash.slice(1)).get(name) === words",
        arg=[field[1:], words],
    )


def test_a_topic_shows_its_passages_side_by_side(visit, few):
    page = visit(few)
    assert page.texts(".share") == ["3/3", "2/3", "1/3"]
    page.click('nav [href="#topic=1"]')
    assert page.texts("article h3") == ["a", "b & c"]
    assert page.texts("article mark") == ["Keep cool.", "Never freeze."]
    assert len({card.bounding_box()["y"] for card in page.locator("article").all()}) == 1
    assert page.texts(".lacking summary, .lacking li") == ["1 document lacks it", "d"]


def test_views_have_addresses(visit, few, screen):
    page = visit(few, screen)
    page.click('nav [href="#topic=0"]')
    page.click("article >> text=b & c")
    page.reload()
    assert page.texts("section .text") == ["Never freeze.", "Take two.", "Printed in 🐈 Zürich."]
    assert page.texts(".target .text") == ["Take two."]
    page.back()
    page.reload()
    assert page.texts("article .text") == ["Open it. Take one.", "Take two.", "Take three."]
    page.back()
    assert page.texts(".strips .name") == ["a", "b & c", "d"]
    page = visit(few, screen, "#topic=99&document=gone&at=%22]")
    assert page.texts("main h2") == ["All documents"]


def test_a_search_reads_every_document(visit, few):
    page = visit(few)
    search(page, "#search", "TAKE t")
    assert page.texts("article .name") == ["b & c", "d"]
    search(page, "#search", "three take")
    assert page.texts(".hit") == ["Take", "three"]
    search(page, "#search", "a.(")
    assert page.texts(".view .note") == ["In 0 of 3 documents"]
    search(page, "#search", "printed in 🐈 zu\u0308rich")
    page.click(".snippet")
    assert " ".join(page.texts("section .hit")) == "Printed in 🐈 Zürich"
    page.back()
    page.back()
    assert page.input_value("#search") == ""


def test_names_are_whole_and_can_be_filtered(visit, many, screen):
    page = visit(many, screen)
    assert page.driver.title == "150 documents in policies"
    assert page.texts(".name")[7] == "a rather long name of policy 007"
    assert page.locator(".name").evaluate_all("n => n.every(e => e.scrollWidth <= e.clientWidth)")
    assert page.fits_the_width()
    search(page, "#names", "00 POLICY")
    assert page.count(".name") == 11
    page.click('nav [href^="#topic=1"]')
    assert page.texts(".lacking summary") == ["4 documents lack it"]


def test_a_strip_leads_to_its_own_passage_and_back(visit, many, screen):
    page = visit(many, screen)
    page.locator(".strips li").nth(100).locator(".strip a").last.click()
    assert page.texts(".target mark") == ["Exemplar 100 ends it."]
    assert page.is_on_screen(".target h3")
    assert page.is_on_screen(".target mark")
    assert page.fits_the_width()
    page.back()
    page.wait_for_function("() => scrollY > 0 && !!document.querySelector('.strips')")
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
    pdfium = pytest.importorskip("pypdfium2")

    def printed(page):
        sheets = pdfium.PdfDocument(page.pdf())
        return "".join("".join(s.get_textpage().get_text_range() for s in sheets).split())

    page = visit(many)
    assert printed(page).count("nameofpolicy") == 150
    page = visit(many, address="#topic=1&names=policy+0")
    n_cards = page.count("article")
    text = printed(page)
    assert text.count("Sentence0only") == n_cards > 0
    assert text.count("nameofpolicy") == n_cards + page.count(".lacking li")
    assert page.count('[aria-expanded="true"], details[open]') == 0


def test_inner_levels_are_shown(visit, build_nlp, essay_text):
    doc = build_nlp(levels=2, n_segments=2)(essay_text)
    divided = [s._.subsegments for s in doc._.segments if len(s._.subsegments) > 1]
    page = visit(render([doc, doc]))
    assert page.count(".strip i") == 2 * sum(len(parts) - 1 for parts in divided) > 0
    page.click("text=Document 2")
    assert page.texts(".part h3") == [part._.title for parts in divided for part in parts]


def test_an_unaligned_collection_shows_one_document_at_a_time(visit, build_nlp):
    page = visit(render(build_nlp().pipe(["First.", "", "Third."])))
    assert page.count("nav li") == 0
    page.locator(".strip a").last.click()
    assert page.texts(".text") == ["Third."]
    assert visit(render([])).texts("h1") == ["0 documents"]


def test_the_legend_uses_fitted_topics(visit, build_nlp, leaflet_texts):
    nlp = build_nlp("wmi_segmenter", n_topics=6)
    segmenter = nlp.get_pipe("wmi_segmenter")
    segmenter.fit(list(nlp.pipe(leaflet_texts.values())))
    page = visit(render(nlp.pipe(leaflet_texts.values()), segmenter=segmenter))
    assert page.texts("nav .keywords")[0] == ", ".join(segmenter.topics[0].keywords[:4])
    assert page.texts("nav b")[:6] == [topic.title for topic in segmenter.topics]


def test_users_text_stays_text(visit, planted):
    page = visit(render([planted((0, [MARKUP]), label=MARKUP)] * 2, titles=[MARKUP, "b"]))
    page.click("nav li a")
    assert page.texts("main h2, article:first-child :is(h3, .text)") == [MARKUP] * 3
    search(page, "#search", MARKUP)
    page.locator(".snippet").first.click()
    assert page.texts("main h2, .text") == [MARKUP] * 2
    assert page.count("img, main b, b b") == 0


@pytest.fixture(scope="module")
def found():
    nlp = spacy.blank("en")
    results = {
        "sure": [(0, 6, "warranty", 0.9), (3, 9, MARKUP, 0.8)],
        "unsure": [(0, 3, "warranty", 0.6)],
        "close": [],
    }
    docs = []
    for name, matches in results.items():
        docs.append(doc := nlp("No warranty. No liability. No refunds."))
        doc.user_data["id"] = name
        write_matches(doc, "matches", matches, {"warranty": 0.4, MARKUP: 0.1, "law": 0.0})
    return docs


def test_matches_are_a_table_of_documents_by_labels(visit, found, screen):
    page = visit(render(found, spans_key="matches"), screen)
    assert page.texts("thead th") == ["Document", "warranty", MARKUP, "law"]
    assert [texts(row, "th, td") for row in page.locator("tbody tr").all()] == [
        ["sure", "✓ 0.90", "✓ 0.80", "–"],
        ["unsure", "? 0.60", "–", "–"],
        ["close", "(?)", "–", "–"],
    ]
    assert page.fits_the_width()
    page.click("text=? 0.60")
    assert page.texts("article.target.doubtful :is(h3, .score)") == ["unsure", "doubtful 0.60"]
    assert page.texts(".lacking li") == ["close doubtful, 0.40"]


def test_overlapping_matches_are_both_marked(visit, found):
    page = visit(render(found[0], spans_key="matches"), address="#document=sure")
    assert page.texts(".text") == [found[0].text]
    assert " ".join(page.texts("mark.c0")) == "No warranty. No liability."
    assert " ".join(page.texts("mark.c1")) == "No liability. No refunds."
    assert "lacks: law" in page.inner_text(".view")


@pytest.mark.parametrize(
    ("ids", "folder", "names"),
    [
        (["/home/me/talk.vtt"], "me", ["talk.vtt"]),
        (["AC/DC"], "", ["AC/DC"]),
        (["x/2023/a.txt", "x/2024/a.txt"], "x", ["2023/a", "2024/a"]),
        (["C:\\docs\\a.md", "C:\\docs\\a.pdf"], "docs", ["a.md", "a.pdf"]),
        (["1.5", "2.5"], "", ["1.5", "2.5"]),
    ],
)
def test_names_lose_only_what_all_share(ids, folder, names):
    assert shorten_ids(ids) == (folder, names)


def test_repeated_names_get_addresses_of_their_own():
    assert number_repeats(["a", "a", "a (2)", "a"]) == ["a", "a (3)", "a (2)", "a (4)"]

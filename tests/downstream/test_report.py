import re
import shutil

import numpy as np
import pytest
import spacy

from spacy_segment import render
from spacy_segment.output.pages.band import pool_band
from spacy_segment.timing import Cue, set_cues

MARKUP = "</script><img src=x><b>bold</b> &amp; \"quoted\" {{ 7 * 7 }} 'single' <!--"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
OFFLINE += ["--disable-gpu", "--disable-quic", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It must raise no error and request nothing else."""
    page, path, problems = browser.new_page(), tmp_path / "page.html", []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_page(html):
        path.write_text(html, encoding="utf8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.fixture
def collection(planted):
    return [
        planted((0, ["Open it.", "Take one."]), (1, ["Keep cool."])),
        planted((1, ["Never freeze."]), (0, ["Take two."]), (None, ["Printed here."])),
        planted((0, ["Take three."])),
    ]


def test_document_page_shows_the_result(visit, build_nlp, essay_text):
    doc = build_nlp(n_segments=6)(essay_text)
    segments = doc._.segments
    page = visit(render(doc, titles="Lighthouses"))
    assert page.title() == "Lighthouses"
    assert texts(page, "main p") == [segment.text.strip() for segment in segments]
    assert texts(page, "mark") == [exemplar.text.strip() for exemplar in doc._.exemplars]
    assert [text.split()[1:] for text in texts(page, "nav a")] == [
        ", ".join(segment._.keywords).split() for segment in segments
    ]
    assert [text.split()[-1] for text in texts(page, ".strength")] == [
        f"{segment._.boundary_strength:.2f}" for segment in segments[1:]
    ]
    assert page.locator(".triangles").count() == 6


def test_the_band_is_dark_inside_segments_and_blank_between(visit, planted):
    doc = planted((None, ["Cats purr softly."] * 4), (None, ["Rivers flood valleys."] * 4))
    page = visit(render(doc))
    darkest = page.locator(".cells path").last.get_attribute("d")
    cells = {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", darkest)}
    assert cells
    assert all((x < 4) == (y < 4) for x, y in cells)
    first, second = (page.locator(".triangles").nth(i).bounding_box() for i in (0, 1))
    assert first["width"] == pytest.approx(second["width"], abs=1)


@pytest.mark.parametrize("pool", [1, 3])
def test_pooling_equals_averaging_every_pair(pool):
    band = np.random.default_rng(0).random((11, 5))
    expected = {}
    for i, distance in np.ndindex(band.shape):
        if (j := i + distance + 1) < len(band):
            expected.setdefault((i // pool, j // pool - i // pool), []).append(band[i, distance])
    pooled = pool_band(band, pool)
    assert {tuple(cell) for cell in np.argwhere(~np.isnan(pooled))} == expected.keys()
    assert all(pooled[cell] == pytest.approx(np.mean(values)) for cell, values in expected.items())


def test_the_keyboard_reaches_a_segment(visit, build_nlp, essay_text):
    page = visit(render(build_nlp(n_segments=6)(essay_text)))
    page.locator("nav a").first.focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("id") == "segment-3"
    assert 0 <= page.locator("#segment-3").bounding_box()["y"] < 50
    page.wait_for_selector('[aria-current][href="#segment-3"]')


def test_levels_nest(visit, build_nlp, essay_text):
    nlp = build_nlp(levels=2, n_segments=2, spans_key="parts")
    doc = nlp(essay_text)
    page = visit(render(doc, segmenter=nlp.get_pipe("ap_segmenter")))
    leaves = [part.text.strip() for whole in doc.spans["parts"] for part in whole._.subsegments]
    assert len(leaves) > 2
    assert texts(page, "main p") == leaves
    assert page.locator("section section h3").count() == page.locator("nav ol ol a").count() > 1


def test_only_wrapped_lines_are_joined(visit, build_nlp):
    wrapped, rest = "The mill stood\nwhere the river ends.", "\n\n```\na\nb\n```\n- one\n- two"
    page = visit(render(build_nlp(n_segments=1)(wrapped + rest)))
    assert texts(page, "main p") == [wrapped.replace("\n", " ") + rest]


def test_captions_show_times(planted):
    doc = planted((None, ["Hello."]), (None, ["Goodbye."]))
    set_cues(doc, [Cue(0, 6, 5.5, 65.0), Cue(7, 15, 65.0, 3700.0)])
    for html in (render(doc), render([doc, doc]).replace("\\u2013", "–")):
        assert "0:05–1:05" in html
        assert "1:05–1:01:40" in html


@pytest.mark.parametrize("copies", [1, 2])
def test_users_text_stays_text(visit, planted, copies):
    doc = planted((0, [MARKUP]), label=MARKUP)
    page = visit(render([doc] * copies, titles=[MARKUP] * copies))
    assert texts(page, "main .passage") == [MARKUP] * copies
    assert texts(page, "h1, .name")[-1] == MARKUP
    assert MARKUP in texts(page, "main h2")[0]
    assert page.locator("img, main b, h1 b, .name b, .legend b b, nav b").count() == 0


def test_a_topic_shows_its_passages_side_by_side(visit, collection):
    page = visit(render(iter(collection), titles=["a", "b", "c"]))
    assert texts(page, ".share") == ["3/3", "2/3", "1/3"]
    assert texts(page, "article .passage") == ["Open it. Take one.", "Take two.", "Take three."]
    assert len({card.bounding_box()["y"] for card in page.locator("article").all()}) == 1

    page.click('.strip [data-topic="1"]')
    assert texts(page, "article h3") == ["a", "b"]
    assert texts(page, "article mark") == ["Keep cool.", "Never freeze."]
    assert texts(page, "main > header .note") == ["Not in c"]
    assert texts(page, ".strip span:not(.faded)") == ["1", "1"]


def test_the_keyboard_reaches_topics_and_documents(visit, collection):
    page = visit(render(collection))
    page.locator(".legend button").first.focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert texts(page, "article .passage") == ["Printed here."]
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert texts(page, "[aria-pressed=true]") == ["Document 2"]
    assert texts(page, "article h3") == ["Topic 1", "Topic 0", "No shared topic"]


def test_an_unaligned_collection_shows_one_document_at_a_time(visit, build_nlp):
    page = visit(render(build_nlp().pipe(["First.", "", "Third."])))
    assert page.locator(".legend").count() == 0
    assert texts(page, "article .passage") == ["First."]
    page.locator(".strip").last.click()
    assert texts(page, "article .passage") == ["Third."]


def test_the_legend_uses_fitted_topics(visit, build_nlp, leaflet_texts):
    nlp = build_nlp("wmi_segmenter", n_topics=6)
    segmenter = nlp.get_pipe("wmi_segmenter")
    segmenter.fit(list(nlp.pipe(leaflet_texts.values())))
    page = visit(render(nlp.pipe(leaflet_texts.values()), segmenter=segmenter))
    assert texts(page, ".legend b + .note")[0] == ", ".join(segmenter.topics[0].keywords[:4])


def test_five_hundred_documents(visit, collection):
    page = visit(render(collection[:2] * 250))
    page.click('.legend [data-topic="1"]')
    assert page.locator("article").count() == 500
    assert texts(page, ".share") == ["500/500", "500/500", "250/500"]
    assert page.locator("article").first.bounding_box()["y"] < page.viewport_size["height"]


def test_a_book_makes_a_page_little_larger_than_itself(build_nlp, essay_text):
    doc = build_nlp(n_segments=30)(essay_text * 50)
    assert len(render(doc)) < 1.5 * len(doc.text)


@pytest.mark.parametrize("text", ["", " \n", "One.", "The. The. The.", "Same words. " * 12])
def test_degenerate_documents(visit, build_nlp, text):
    page = visit(render(build_nlp()(text)))
    assert " ".join(texts(page, "main p")) == text.strip()


def test_no_documents(visit):
    assert texts(visit(render([])), "h1") == ["0 documents"]


def test_segments_set_by_the_user_need_no_exemplars():
    doc = spacy.blank("en")("First part second part")
    doc.spans["segments"] = [doc[:2], doc[2:]]
    assert ">second part<mark></mark>" in render(doc)


def test_a_notebook_shows_one_working_frame(visit, build_nlp, essay_text):
    pytest.importorskip("IPython")
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    doc = build_nlp(n_segments=6)(essay_text)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    with capture_output() as captured:
        html = render(doc, jupyter=True)
        as_cell_value, _ = shell.display_formatter.format(html)
    InteractiveShell.clear_instance()
    assert html == render(doc)
    assert as_cell_value == {}
    (output,) = captured.outputs
    frame = visit('<meta charset="utf-8">' + output.data["text/html"]).frame_locator("iframe")
    frame.locator("nav a").nth(2).click()
    assert frame.locator(":focus").get_attribute("id") == "segment-3"


def test_mistakes_are_named(collection):
    with pytest.raises(ValueError, match="2 names for 3 documents"):
        render(collection, titles=["a", "b"])
    with pytest.raises(ValueError, match=r"spans\['parts'\]"):
        render(collection, spans_key="parts")
    with pytest.raises(ValueError, match="needs Docs"):
        render("A string.")

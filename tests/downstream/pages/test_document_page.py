import re

import numpy as np
import pytest
import spacy

from spacy_segment import render
from spacy_segment.output.pages.band import pool_band
from spacy_segment.structure import Block, set_structure
from spacy_segment.timing import Cue, set_cues

from .browsing import MARKUP, PHONE, fits_the_width, is_on_screen, press, texts

MARKDOWN = """\
# Loaves

Press **Menu** or `*`, then read [the *whole* guide](https://example.com/a_(b)). Keep \\*stars\\*.

## Times ##

| Loaf | Time |
|:--|--:|
| `a\\|b` | 3 h |
| Rye | <b>4 h</b> |

1. Weigh
   - flour

> Never leave it
> alone.

```ini
  # indented **code**
rise = 300
```
"""


def test_the_page_shows_the_result(visit, essay, screen):
    segments = essay._.segments
    page = visit(render(essay, titles="Lighthouses"), screen)
    assert page.title() == "Lighthouses"
    assert " ".join(texts(page, ".text p")).split() == essay.text.split()
    assert texts(page, "mark") == [exemplar.text.strip() for exemplar in essay._.exemplars]
    assert texts(page, "nav .entry") == texts(page, "main h2") == [s._.title for s in segments]
    assert texts(page, ".facts") == [", ".join(segment._.keywords) for segment in segments]
    strengths = [segment._.boundary_strength for segment in segments[1:]]
    assert list(map(float, texts(page, ".strength"))) == pytest.approx(strengths, abs=0.006)
    assert page.locator(".triangles").count() == 6
    assert fits_the_width(page)


def test_the_text_can_be_read_without_scripts(browser, essay):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(render(essay))
        assert essay._.segments[2].text.strip() in page.inner_text("main")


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


def test_a_book_in_few_segments_has_a_band_as_deep_as_its_similarities(planted):
    page = render(planted((None, ["Cats purr."] * 2600), (None, ["Rivers flood."] * 2600)))
    depth = int(re.search(r'viewBox="0 0 \S+ (\d+)"', page)[1])
    cells = re.findall(r"M(\d+) (\d+)h1", page)
    assert max(int(y) - int(x) for x, y in cells) == depth


def test_every_entry_marks_itself_in_a_tall_window(visit, essay):
    page = visit(render(essay), {"width": 1920, "height": 1080})
    for number in range(1, 7):
        page.click(f'nav [href="#segment-{number}"]')
        assert texts(page, "[aria-current] .badge") == [str(number)]
        assert is_on_screen(page, f"#segment-{number} h2")


def test_segments_have_addresses_and_back_returns(visit, essay, screen):
    page = visit(render(essay), screen, "#segment-4")
    assert is_on_screen(page, "#segment-4 h2")
    if screen is PHONE:
        assert is_on_screen(page, "#contents")
        page.click("#contents")
    page.click('nav [href="#segment-2"]')
    assert page.url.endswith("#segment-2")
    assert is_on_screen(page, "#segment-2 h2")
    page.go_back()
    page.wait_for_selector('[aria-current][href="#segment-4"]', state="attached")
    assert is_on_screen(page, "#segment-4 h2")


def test_a_long_outline_holds_still_under_the_pointer(visit, planted):
    page = visit(render(planted(*[(None, [f"Part {i} is here."]) for i in range(80)])))
    entry = page.locator("nav a").nth(17)
    before = entry.bounding_box()
    entry.dblclick(delay=50)
    assert page.url.endswith("#segment-18")
    assert entry.bounding_box() == before
    page.mouse.move(800, 400)
    page.evaluate("location.hash = 'segment-70'")
    page.wait_for_selector('[aria-current][href="#segment-70"]')
    assert is_on_screen(page, "[aria-current]")


def test_the_keyboard_reaches_a_segment(visit, essay):
    page = visit(render(essay))
    page.locator("nav a").first.focus()
    press(page, "Tab", "Tab", "Enter")
    assert page.locator(":focus").get_attribute("id") == "segment-3"


def test_levels_nest(visit, build_nlp, essay_text):
    nlp = build_nlp(levels=2, n_segments=2, spans_key="parts")
    doc = nlp(essay_text)
    page = visit(render(doc, segmenter=nlp.get_pipe("ap_segmenter")))
    leaves = [part for whole in doc.spans["parts"] for part in whole._.subsegments]
    assert len(leaves) > 2
    shown = [text.split() for text in page.locator(".text").all_inner_texts()]
    assert shown == [leaf.text.split() for leaf in leaves]
    assert texts(page, ".part h3") == texts(page, "nav ol ol .entry") != []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_looks_like_itself(visit, build_nlp, line_end):
    page = visit(render(build_nlp(n_segments=1)(MARKDOWN.replace("\n", line_end))), PHONE)
    assert texts(page, "main h2, .heading") == ["Loaves", "Times"]
    assert texts(page, ".text p") == ["Press Menu or *, then read the whole guide. Keep *stars*."]
    assert texts(page, ".text p :is(strong, code, em)") == ["Menu", "*", "whole"]
    assert texts(page, "th") == ["Loaf", "Time"]
    assert texts(page, "td")[1:] == ["3 h", "Rye", "<b>4 h</b>"]
    assert texts(page, ".text li") == ["Weigh", "flour"]
    markers = page.locator(".text li").evaluate_all("items => items.map(i => i.dataset.marker)")
    assert markers == ["1.", "•"]
    assert texts(page, "blockquote") == ["Never leave it alone."]
    assert page.inner_text("pre").rstrip() == "  # indented **code**\nrise = 300"
    assert fits_the_width(page)


def test_a_reader_s_structure_is_drawn_and_plain_text_has_no_markup(visit):
    parts = [
        ("paragraph", "Call __init__ with a*b*c."),
        ("heading", "Prices"),
        ("table", "Item\tCost\nTea\t3"),
        ("furniture", "Page 7"),
        ("code", "x = 1"),
    ]
    doc = spacy.blank("en")(text := "\n\n".join(part for _, part in parts))
    set_structure(doc, [Block(k, text.index(p), text.index(p) + len(p)) for k, p in parts])
    doc.spans["segments"] = [doc[:]]
    page = visit(render(doc))
    shown = texts(page, ".text :is(p:not(.gap), .heading, th, td, .quiet, pre)")
    assert shown == [parts[0][1], "Prices", "Item", "Cost", "Tea", "3", "Page 7", "x = 1"]


def test_speakers_show_once_a_turn_with_or_without_labels(visit, build_nlp, planted):
    lines = ["Ann: Shall we begin?", "Bo: Yes, with the budget.", "Ann: Good.", "Bo: It is late."]
    page = visit(render(build_nlp(n_segments=1)("\n".join(lines))))
    assert texts(page, ".speaker") == ["Ann", "Bo", "Ann", "Bo"]
    assert texts(page, ".text p") == [line.replace(":", "") for line in lines]

    doc = planted((None, ["Hello.", "Hi."]), (None, ["Goodbye."]))
    set_cues(doc, [Cue(0, 6, 5.5, 9, "Ann"), Cue(7, 10, 9, 65, "Bo"), Cue(11, 19, 65, 3700, "Bo")])
    page = visit(render(doc))
    assert texts(page, ".text p") == ["Ann Hello.", "Bo Hi.", "Bo Goodbye."]
    assert [facts.split()[0] for facts in texts(page, ".facts")] == ["0:05–1:05", "1:05–1:01:40"]


def test_users_text_stays_text(visit, planted):
    page = visit(render(planted((0, [MARKUP]), label=MARKUP), titles=MARKUP))
    assert texts(page, ".text") == texts(page, "h1") == [MARKUP]
    page.click(".title")
    page.keyboard.insert_text(f"<i>{MARKUP}")
    press(page, "Enter")
    page.reload()
    assert texts(page, "main h2, nav .entry") == [f"<i>{MARKUP}"] * 2
    assert page.locator("img, b, i").count() == 0


@pytest.mark.parametrize("text", ["", " \n", "One.", "The. The. The.", "Same words. " * 12])
def test_degenerate_documents(visit, build_nlp, text):
    page = visit(render(build_nlp()(text)))
    assert " ".join(texts(page, ".text p")) == text.strip()


def test_segments_set_by_the_user_need_no_sentences(visit):
    doc = spacy.blank("en")("First part second part")
    doc.spans["segments"] = [doc[:2], doc[2:]]
    assert texts(visit(render(doc)), ".text") == ["First part", "second part"]


def test_mistakes_are_named(essay):
    with pytest.raises(ValueError, match="2 names for 3 documents"):
        render([essay] * 3, titles=["a", "b"])
    with pytest.raises(ValueError, match=r"spans\['parts'\]"):
        render(essay, spans_key="parts")
    with pytest.raises(ValueError, match="needs Docs"):
        render("A string.")

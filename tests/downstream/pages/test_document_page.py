import re
from html import escape

import numpy as np
import pytest
import spacy

from spacy_segment import render
from spacy_segment.output.pages.band import pool_band
from spacy_segment.structure import Block, set_structure
from spacy_segment.timing import Cue, set_cues

from .browsing import MARKUP, PHONE, wait_for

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
    assert page.driver.title == "Lighthouses"
    assert " ".join(page.texts(".text p")).split() == essay.text.split()
    assert page.texts("mark") == [exemplar.text.strip() for exemplar in essay._.exemplars]
    assert page.texts("nav .entry") == page.texts("main h2") == [s._.title for s in segments]
    assert page.texts(".facts") == [", ".join(segment._.keywords) for segment in segments]
    strengths = [segment._.boundary_strength for segment in segments[1:]]
    assert list(map(float, page.texts(".strength"))) == pytest.approx(strengths, abs=0.006)
    assert page.count(".triangles") == 6
    assert page.fits_the_width()


def test_the_text_can_be_read_without_scripts(visit, essay):
    page = visit(f'<iframe sandbox srcdoc="{escape(render(essay))}"></iframe>')
    page.driver.switch_to.frame(0)
    shown = page.driver.find_element("css selector", "main").text
    assert " ".join(essay._.segments[2].text.split()) in " ".join(shown.split())


def test_print_has_the_text_and_no_tools(visit, planted):
    pytest.importorskip("pypdfium2")
    (sheet,) = visit(render(planted((None, ["Cats purr."]), (None, ["Seas rise."])))).print()
    assert "Seasrise." in sheet
    assert "Undo" not in sheet


def test_the_band_is_dark_inside_segments_and_blank_between(visit, planted):
    doc = planted((None, ["Cats purr softly."] * 4), (None, ["Rivers flood valleys."] * 4))
    page = visit(render(doc))
    darkest = page.each(".cells path", "e.getAttribute('d')")[-1]
    cells = {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", darkest)}
    assert cells
    assert all((x < 4) == (y < 4) for x, y in cells)
    first, second = page.boxes(".triangles")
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
        assert page.texts("[aria-current] .badge") == [str(number)]
        assert page.is_on_screen(f"#segment-{number} h2")


def test_segments_have_addresses_and_back_returns(visit, essay, screen):
    page = visit(render(essay), screen, "#segment-4")
    assert page.is_on_screen("#segment-4 h2")
    if screen is PHONE:
        assert page.is_on_screen("#contents")
        page.click("#contents")
    page.click('nav [href="#segment-2"]')
    assert page.driver.current_url.endswith("#segment-2")
    assert page.is_on_screen("#segment-2 h2")
    page.back()
    wait_for(lambda: page.count('[aria-current][href="#segment-4"]'))
    assert page.is_on_screen("#segment-4 h2")
    assert page.has_focus("#segment-4")


def test_a_long_outline_holds_still_under_the_pointer(visit, planted):
    page = visit(render(planted(*[(None, [f"Part {i} is here."]) for i in range(80)])))
    entry = 'nav [href="#segment-18"]'
    before = page.boxes(entry)
    page.click(entry)
    page.mouse("down", "up")
    assert page.driver.current_url.endswith("#segment-18")
    assert page.boxes(entry) == before
    page.mouse((800, 400))
    page.value("location.hash = 'segment-70'")
    wait_for(lambda: page.count('[aria-current][href="#segment-70"]'))
    assert page.is_on_screen("[aria-current]")


def test_a_key_leads_to_the_outline_and_on_to_a_segment(visit, essay, screen):
    page = visit(render(essay), screen, "#segment-4")
    page.press("o")
    assert page.has_focus('nav [href="#segment-4"]')
    page.press("Escape")
    assert page.has_focus("#segment-4")
    page.press("o", "ArrowUp", "Enter")
    assert page.has_focus("#segment-3")
    assert page.is_on_screen("#segment-3 h2")


def test_arabic_runs_from_the_right_whatever_its_first_word(visit, planted):
    sentences = ["Linux هو نظام تشغيل حر.", "يعمل على أجهزة كثيرة.", "وهو مفتوح المصدر."]
    page = visit(render(planted((None, sentences), (None, ["The word سلام means peace to us."]))))
    assert page.each(".text p", "getComputedStyle(e).direction") == ["rtl", "ltr"]
    page.focus(".body")
    page.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight")
    assert page.texts(".chosen") == [sentences[1]]


def test_levels_nest(visit, build_nlp, essay_text):
    nlp = build_nlp(levels=2, n_segments=2, spans_key="parts")
    doc = nlp(essay_text)
    page = visit(render(doc, segmenter=nlp.get_pipe("ap_segmenter")))
    leaves = [part for whole in doc.spans["parts"] for part in whole._.subsegments]
    assert len(leaves) > 2
    shown = [text.split() for text in page.each(".text", "e.innerText")]
    assert shown == [leaf.text.split() for leaf in leaves]
    assert page.texts(".part h3") == page.texts("nav ol ol .entry") != []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_looks_like_itself(visit, build_nlp, line_end):
    page = visit(render(build_nlp(n_segments=1)(MARKDOWN.replace("\n", line_end))), PHONE)
    assert page.texts("main h2, .heading") == ["Loaves", "Times"]
    assert page.texts(".text p") == ["Press Menu or *, then read the whole guide. Keep *stars*."]
    assert page.texts(".text p :is(strong, code, em)") == ["Menu", "*", "whole"]
    assert page.texts("th") == ["Loaf", "Time"]
    assert page.texts("td")[1:] == ["3 h", "Rye", "<b>4 h</b>"]
    assert page.texts(".text li") == ["Weigh", "flour"]
    markers = page.each(".text li", "e.dataset.marker")
    assert markers == ["1.", "•"]
    assert page.texts("blockquote") == ["Never leave it alone."]
    assert page.each("pre", "e.innerText")[0].rstrip() == "  # indented **code**\nrise = 300"
    assert page.fits_the_width()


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
    shown = page.texts(".text :is(p:not(.gap), .heading, th, td, .quiet, pre)")
    assert shown == [parts[0][1], "Prices", "Item", "Cost", "Tea", "3", "Page 7", "x = 1"]


def test_speakers_show_once_a_turn_with_or_without_labels(visit, build_nlp, planted):
    lines = ["Ann: Shall we begin?", "Bo: Yes, with the budget.", "Ann: Good.", "Bo: It is late."]
    page = visit(render(build_nlp(n_segments=1)("\n".join(lines))))
    assert page.texts(".speaker") == ["Ann", "Bo", "Ann", "Bo"]
    assert page.texts(".text p") == [line.replace(":", "") for line in lines]

    doc = planted((None, ["Hello.", "Hi."]), (None, ["Goodbye."]))
    set_cues(doc, [Cue(0, 6, 5.5, 9, "Ann"), Cue(7, 10, 9, 65, "Bo"), Cue(11, 19, 65, 3700, "Bo")])
    page = visit(render(doc))
    assert page.texts(".text p") == ["Ann Hello.", "Bo Hi.", "Bo Goodbye."]
    assert [facts.split()[0] for facts in page.texts(".facts")] == ["0:05–1:05", "1:05–1:01:40"]


def test_users_text_stays_text(visit, planted):
    page = visit(render(planted((0, [MARKUP]), label=MARKUP), titles=MARKUP))
    assert page.texts(".text") == page.texts("h1") == [MARKUP]
    page.click(".title")
    page.type(f"<i>{MARKUP}")
    page.press("Enter")
    page.reload()
    assert page.texts("main h2, nav .entry") == [f"<i>{MARKUP}"] * 2
    assert page.count("img, b, i") == 0


@pytest.mark.parametrize("text", ["", " \n", "One.", "The. The. The.", "Same words. " * 12])
def test_degenerate_documents(visit, build_nlp, text):
    page = visit(render(build_nlp()(text)))
    assert " ".join(page.texts(".text p")) == text.strip()


def test_segments_set_by_the_user_need_no_sentences(visit):
    doc = spacy.blank("en")("First part second part")
    doc.spans["segments"] = [doc[:2], doc[2:]]
    assert visit(render(doc)).texts(".text") == ["First part", "second part"]


def test_mistakes_are_named(essay):
    with pytest.raises(ValueError, match="2 names for 3 documents"):
        render([essay] * 3, titles=["a", "b"])
    with pytest.raises(ValueError, match=r"spans\['parts'\]"):
        render(essay, spans_key="parts")
    with pytest.raises(ValueError, match="needs Docs"):
        render("A string.")

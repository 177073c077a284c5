import json

import pytest

from spacy_segment import render
from spacy_segment.timing import Cue, set_cues

from .browsing import download, downloaded_segments, is_on_screen, press, texts

SENTENCES = [
    "Cats 🐈 purr.",
    "Cats nap.",
    "Cats hunt.",
    "Rivers 𝓯lood.",
    "Rivers dry.",
    "Seas rise.",
]


@pytest.fixture
def doc(planted):
    return planted((None, SENTENCES[:3]), (None, SENTENCES[3:]))


def openings(page):
    """The number of the sentence with which each segment opens."""
    return [SENTENCES.index(text) for text in texts(page, ".text .sentence:first-child")]


def starts(page):
    sections = page.locator("section.segment")
    return sections.evaluate_all("sections => sections.map(s => Number(s.dataset.start))")


def act(page, sentence, action):
    page.locator(".sentence", has_text=SENTENCES[sentence]).click(position={"x": 8, "y": 8})
    page.locator("#menu").get_by_text(action).click()


def rename(page, number, title):
    page.click(f"#segment-{number} .title")
    page.keyboard.insert_text(title)
    press(page, "Enter")


def test_cuts_are_added_moved_and_removed_by_mouse(visit, doc, screen):
    page = visit(render(doc), screen)
    title = texts(page, "main h2")[1]
    act(page, 2, "Start 2 here")
    assert openings(page) == [0, 2]
    assert texts(page, "main h2")[1] == title
    act(page, 5, "Cut here")
    page.keyboard.insert_text("The sea")
    press(page, "Enter")
    assert openings(page) == [0, 2, 5]
    assert texts(page, "nav .entry")[1:] == [title, "The sea"]
    assert page.locator(".triangles").count() == 3
    page.click("#segment-2 .later")
    assert openings(page) == [0, 3, 5]
    page.click("#segment-2 .join")
    assert openings(page) == [0, 5]
    for expected in ([0, 3, 5], [0, 2, 5], [0, 2, 5], [0, 2], [0, 3], [0, 3]):
        page.click("#undo", force=True)
        assert openings(page) == expected
    page.click("#redo")
    assert openings(page) == [0, 2]


def test_a_cut_is_dragged_onto_a_sentence(visit, doc):
    page = visit(render(doc))
    page.locator(".grip").drag_to(page.locator(".sentence", has_text=SENTENCES[1]))
    assert openings(page) == [0, 1]


def test_the_keyboard_makes_every_edit(visit, doc):
    page = visit(render(doc))
    page.focus("#segment-2 .body")
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    page.keyboard.type("The sea")
    press(page, "Enter")
    assert (openings(page), texts(page, "main h2")[2]) == ([0, 3, 5], "The sea")
    press(page, "Tab", "Enter", "Enter")
    assert openings(page) == [0, 3, 4], "a cut stops short of its neighbour"
    press(page, "Tab", "Tab", "Enter")
    assert openings(page) == [0, 3]
    press(page, "Control+z")
    assert (openings(page), texts(page, "main h2")[2]) == ([0, 3, 4], "The sea")
    press(page, "Control+Shift+z")
    assert openings(page) == [0, 3]


def test_a_title_is_kept_by_a_click_elsewhere_and_dropped_by_escape(visit, doc):
    page = visit(render(doc))
    page.click("#segment-2 .title")
    page.keyboard.insert_text("Water")
    page.click("#segment-2 .earlier")
    page.click("#segment-2 .title")
    page.keyboard.insert_text("Fire")
    press(page, "Escape")
    assert (openings(page), texts(page, "main h2")[1]) == ([0, 2], "Water")


def test_an_edited_segment_never_shows_the_old_one_s_values(visit, doc):
    page = visit(render(doc))
    page.click(".earlier")
    assert texts(page, ".facts, mark, .strength") == ["", "", "your cut"]


def test_edits_outlast_a_reload_and_stay_with_their_result(visit, doc, planted):
    page = visit(render(doc))
    page.click(".earlier")
    rename(page, 1, "Cats")
    page.reload()
    assert (openings(page), texts(page, "main h2")[0]) == ([0, 2], "Cats")
    page.click("#reset")
    assert openings(page) == [0, 3]
    page.click("#undo")
    assert openings(page) == [0, 2]
    assert openings(visit(render(planted((None, SENTENCES[:4]), (None, SENTENCES[4:]))))) == [0, 4]
    assert openings(visit(render(doc))) == [0, 2]


def test_fewer_and_more_follow_the_segmenter_and_keep_the_edits(visit, build_nlp, essay_text):
    nlp = build_nlp(n_segments=6)
    doc, segmenter = nlp(essay_text), nlp.get_pipe("ap_segmenter")
    solutions = [[doc[i].idx for i in tokens] for tokens in segmenter.alternatives(doc)]
    page = visit(render(doc, segmenter=segmenter))
    own = starts(page)
    page.click("#more")
    assert starts(page) == next(solution for solution in solutions if len(solution) > 6)
    page.click("#fewer")
    assert starts(page) == own

    page.click("#segment-2 .later")
    rename(page, 6, "Mine")
    page.click("#segment-4 .join")
    moved = starts(page)[1]
    counts = []
    for key in ("Home", "End"):
        page.press("#solution", key)
        assert {moved, own[5]} <= set(starts(page))
        assert not {own[1], own[3]} & set(starts(page))
        assert "Mine" in texts(page, "main h2")
        counts.append(len(starts(page)))
    assert counts[0] < 5 < counts[1]


def test_the_reader_s_place_outlasts_an_edit(visit, essay, screen):
    page = visit(render(essay), screen, "#segment-5")
    sentence = f'.sentence[data-start="{essay._.segments[4].start_char}"]'
    page.press("#solution", "End")
    assert is_on_screen(page, sentence)


def test_the_download_counts_code_points(visit, planted):
    doc = planted((None, SENTENCES[:3]), (None, [*SENTENCES[3:], "Odd\u2028ends\r\nstay \x00."]))
    page = visit(render(doc))
    page.click(".later")
    first, second = downloaded_segments(page)
    assert first["end_char"] == second["start_char"] == doc.text.index(SENTENCES[4])
    assert second["end_char"] == len(doc.text)
    assert first["text"] + second["text"] == doc.text


def test_chapters_start_at_zero_and_follow_the_edits(visit, doc):
    times = [7, 20, 40, 75, 130, 134, 200]
    cues = zip(doc.sents, times, times[1:], strict=False)
    set_cues(doc, [Cue(s.start_char, s.end_char, start, end) for s, start, end in cues])
    page = visit(render(doc))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for sentence in (4, 5):
        act(page, sentence, "Cut here")
        press(page, "Escape")
    for number, title in enumerate(["<Cats>", "Rivers", "Too short", "Seas"], 1):
        rename(page, number, title)
    page.click("#chapters")
    page.wait_for_selector("dialog[open]")
    assert page.evaluate("navigator.clipboard.readText()") == "0:00 Cats\n1:15 Rivers\n2:14 Seas\n"


@pytest.mark.parametrize("name", ["lighthouses.txt", "manual.md", "talk.vtt"])
def test_the_same_segments_come_back_through_cuts(visit, examples_dir, tmp_path, name):
    from typer.testing import CliRunner

    from spacy_segment.cli import app

    def split(*arguments):
        result = CliRunner().invoke(app, ["split", str(examples_dir / "texts" / name), *arguments])
        assert result.exit_code == 0, result.output
        return result.stdout

    page = visit(split("--format", "html"))
    before = starts(page)
    page.click("#segment-3 .earlier")
    rename(page, 2, "Æsir & <friends> 🐈")
    shown = list(zip(starts(page), texts(page, "main h2"), strict=True))
    assert starts(page) != before
    (cuts := tmp_path / "edited.cuts.json").write_bytes(download(page).read_bytes())
    segments = json.loads(split("--cuts", str(cuts), "--format", "json"))["segments"]
    assert [(segment["start_char"], segment["title"]) for segment in segments] == shown

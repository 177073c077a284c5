import json
import os
import random

import pytest
from typer.testing import CliRunner

from spacy_segment import render, set_segments
from spacy_segment.cli import app
from spacy_segment.timing import Cue, set_cues

from .browsing import wait_for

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
    return [SENTENCES.index(text) for text in page.texts(".text .sentence:first-child")]


def starts(page):
    return page.each("section.segment", "Number(e.dataset.start)")


def outline(page):
    return list(zip(starts(page), page.texts("main h2"), strict=True))


def downloaded(page):
    (line,) = page.download("#download").read_text(encoding="utf8").splitlines()
    return json.loads(line)


def split(*arguments):
    result = CliRunner().invoke(app, ["split", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def act(page, sentence, action):
    page.click(".sentence", SENTENCES[sentence])
    page.click("#menu button", action)


def rename(page, number, title):
    page.click(f"#segment-{number} .title")
    page.type(title)
    page.press("Enter")


def test_cuts_are_added_moved_and_removed_by_mouse(visit, doc, screen):
    page = visit(render(doc), screen)
    title = page.texts("main h2")[1]
    act(page, 2, "Start 2 here")
    assert openings(page) == [0, 2]
    assert page.texts("main h2")[1] == title
    act(page, 5, "Cut here")
    page.type("The sea")
    page.press("Enter")
    assert openings(page) == [0, 2, 5]
    assert page.texts("nav .entry")[1:] == [title, "The sea"]
    assert page.count(".triangles") == 3
    page.click("#segment-2 .later")
    assert openings(page) == [0, 3, 5]
    page.click("#segment-2 .join")
    assert openings(page) == [0, 5]
    for expected in ([0, 3, 5], [0, 2, 5], [0, 2, 5], [0, 2], [0, 3], [0, 3]):
        page.click("#undo")
        assert openings(page) == expected
    page.click("#redo")
    assert openings(page) == [0, 2]


def drag(page, sentence):
    page.mouse(page.point(".grip"), "down", page.point(".sentence", SENTENCES[sentence]))


def test_a_cut_is_dragged_onto_a_sentence_with_the_title_that_was_being_typed(visit, doc):
    page = visit(render(doc))
    page.click("#segment-2 .title")
    page.type("Water")
    drag(page, 1)
    page.mouse("up")
    assert (openings(page), page.texts("main h2")[1]) == ([0, 1], "Water")


def test_a_drag_is_abandoned_by_escape_or_beside_the_text(visit, doc):
    page = visit(render(doc))
    drag(page, 1)
    assert page.texts(".chosen") == [SENTENCES[1]]
    page.press("Escape")
    page.mouse(page.point(".sentence", SENTENCES[2]), "up")
    assert openings(page) == [0, 3]
    drag(page, 1)
    page.mouse(page.point("nav a"), "up")
    assert openings(page) == [0, 3]


def test_a_drag_scrolls_at_the_edges_of_the_window(visit, planted):
    long = [f"Sentence {i} only fills the page with some more words." for i in range(150)]
    page = visit(render(planted((None, long), (None, long))), address="#segment-2")
    before = starts(page)[1]
    page.mouse(page.point(".grip"), "down", (700, 20))
    page.wait("scrollY === 0")
    page.mouse((700, 795))
    page.wait("scrollY > 50")
    page.mouse((700, 400), "up")
    assert 0 < starts(page)[1] != before


def test_the_keyboard_makes_every_edit(visit, doc):
    page = visit(render(doc))
    page.focus("#segment-2 .body")
    page.press("ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    page.type("The sea")
    page.press("Enter")
    assert (openings(page), page.texts("main h2")[2]) == ([0, 3, 5], "The sea")
    page.press("Tab", "Enter", "Enter")
    assert openings(page) == [0, 3, 4], "a cut stops short of its neighbour"
    page.press("Tab", "Tab", "Enter")
    assert openings(page) == [0, 3]
    page.press("Control+z")
    assert (openings(page), page.texts("main h2")[2]) == ([0, 3, 4], "The sea")
    page.press("Control+Shift+z")
    assert openings(page) == [0, 3]


def test_a_title_is_kept_by_a_click_elsewhere_and_dropped_by_escape(visit, doc):
    page = visit(render(doc))
    page.click("#segment-2 .title")
    page.type("Water")
    page.click("#segment-2 .earlier")
    page.click("#segment-2 .title")
    page.type("Fire")
    page.press("Escape")
    assert (openings(page), page.texts("main h2")[1]) == ([0, 2], "Water")


def test_an_edited_segment_never_shows_the_old_one_s_values(visit, doc):
    page = visit(render(doc))
    page.click(".earlier")
    assert page.texts(".facts, mark, .strength") == ["", "", "your cut"]


def test_edits_outlast_a_reload_and_stay_with_their_result(visit, doc, planted):
    page = visit(render(doc))
    page.click(".earlier")
    rename(page, 1, "Cats")
    page.reload()
    assert (openings(page), page.texts("main h2")[0]) == ([0, 2], "Cats")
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
        page.focus("#solution")
        page.press(key)
        assert {moved, own[5]} <= set(starts(page))
        assert not {own[1], own[3]} & set(starts(page))
        assert "Mine" in page.texts("main h2")
        counts.append(len(starts(page)))
    assert counts[0] < 5 < counts[1]


def test_the_reader_s_place_outlasts_an_edit(visit, essay, screen):
    page = visit(render(essay), screen, "#segment-5")
    sentence = f'.sentence[data-start="{essay._.segments[4].start_char}"]'
    page.focus("#solution")
    page.press("End")
    assert page.is_on_screen(sentence)


def test_the_download_counts_code_points(visit, planted):
    doc = planted((None, SENTENCES[:3]), (None, [*SENTENCES[3:], "Odd\u2028ends\r\nstay \x00."]))
    page = visit(render(doc))
    page.click(".later")
    first, second = downloaded(page)["segments"]
    assert first["end_char"] == second["start_char"] == doc.text.index(SENTENCES[4])
    assert second["end_char"] == len(doc.text)
    assert first["text"] + second["text"] == doc.text


def test_a_title_that_is_still_being_typed_outlasts_a_reload(visit, doc):
    page = visit(render(doc))
    before = outline(page)
    page.click("#segment-2 .title")
    page.press(*"wet")
    page.reload()
    assert page.texts("main h2")[1] == "wet"
    page.click("#undo")
    assert outline(page) == before


def test_two_tabs_share_their_edits(visit, doc):
    page = visit(render(doc))
    with page.second_tab():
        page.click(".earlier")
    rename(page, 1, "Cats")
    with page.second_tab():
        assert (openings(page), page.texts("main h2")[0]) == ([0, 2], "Cats")
        rename(page, 2, "Water")
    wait_for(lambda: page.texts("main h2") == ["Cats", "Water"])


def test_the_focus_outlasts_renaming_and_undo(visit, doc):
    page = visit(render(doc))
    page.click("#segment-2 .title")
    page.press("a", "Tab")
    assert page.has_focus("#segment-2 .earlier")
    page.press("Control+z")
    assert page.has_focus("#segment-2 .earlier")
    page.press("Enter", "Control+z")
    assert page.has_focus("section.segment")


def test_undo_has_its_key_in_a_russian_layout(visit, doc):
    page = visit(render(doc))
    page.click(".earlier")
    key = {"key": "я", "code": "KeyZ", "ctrlKey": True, "bubbles": True}
    page.value("document.body.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))", key)
    assert openings(page) == [0, 3]


def test_the_edits_of_another_page_of_the_text_are_offered(visit, doc, planted):
    page = visit(render(doc))
    assert page.count("#inherit[hidden]")
    page.click(".earlier")
    rename(page, 2, "Water")
    assert visit(render(planted((None, SENTENCES[:5])))).count("#inherit[hidden]")
    page = visit(render(planted((None, SENTENCES[:5]), (None, SENTENCES[5:]))))
    page.click("#inherit button")
    assert (openings(page), page.texts("main h2")[1]) == ([0, 2, 5], "Water")


def test_edits_that_were_kept_without_the_name_of_their_text_are_offered(visit, doc):
    """As the first page with edits stored them."""
    page = visit(render(doc))
    start = doc.text.index(SENTENCES[1])
    for offset, is_offered in (start + 3, False), (start, True):
        state = {"solution": 9, "added": {offset: None}, "cleared": [], "titles": {offset: "Naps"}}
        entry = json.dumps({"state": state, "past": []})
        page.value("localStorage.setItem('spacy-segment:0123', arguments[0])", entry)
        page.reload()
        assert page.count("#inherit:not([hidden])") == is_offered
    page.click("#inherit button")
    assert (openings(page), page.texts("main h2")[1]) == ([0, 1, 3], "Naps")


def copied_chapters(page):
    page.click("#chapters")
    wait_for(lambda: page.count("dialog[open]"))
    assert page.texts("dialog p")[0].startswith("Copied")
    (chapters,) = page.each("dialog textarea", "e.value")
    page.press("Escape")
    return chapters


def test_chapters_start_from_those_of_the_command(visit, examples_dir):
    path = examples_dir / "texts" / "talk.vtt"
    page = visit(split(path, "--format", "html"))
    before, chapters = outline(page), split(path, "--format", "chapters")
    assert copied_chapters(page) == chapters
    assert len(starts(page)) == chapters.count("\n")
    page.click("#undo")
    assert outline(page) == before
    assert copied_chapters(page).count("\n") == len(before)


def test_a_short_recording_keeps_three_chapters(visit, doc):
    sentences = list(doc.sents)
    set_cues(
        doc, [Cue(s.start_char, s.end_char, 6 * i, 6 * i + 6) for i, s in enumerate(sentences)]
    )
    set_segments(doc, [sentences[i].start for i in (0, 1, 5)], ["A", "B", "C"])
    assert copied_chapters(visit(render(doc))) == "0:00 A\n0:10 B\n0:26 C\n"


def test_chapters_start_at_zero_and_follow_the_edits(visit, doc):
    times = [7, 20, 40, 75, 130, 134, 200]
    cues = zip(doc.sents, times, times[1:], strict=False)
    set_cues(doc, [Cue(s.start_char, s.end_char, start, end) for s, start, end in cues])
    page = visit(render(doc))
    for sentence in (4, 5):
        act(page, sentence, "Cut here")
        page.press("Escape")
    for number, title in enumerate(["<Cats>", "Rivers", "Too short", "Seas"], 1):
        rename(page, number, title)
    assert copied_chapters(page) == "0:00 Cats\n1:15 Rivers\n2:14 Seas\n"


def shape(segments):
    """What a download and the command's JSON must agree on."""
    fields = "start_char", "end_char", "title", "page", "end_page", "start_time", "end_time"
    return [
        (*map(segment.get, fields), shape(parts) if len(parts) > 1 else [])
        for segment in segments
        for parts in [segment.get("subsegments", [])]
    ]


JAPANESE = (
    "猫はよく眠ります。猫は魚が好きです。川は海へ流れます。川の水は冷たいです。星が光ります。" * 3
)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("lighthouses.txt", ["--levels", 2, "--segments", 3]),
        ("manual.md", []),
        ("talk.vtt", []),
        ("pages.txt", ["--segments", 4]),
        ("japanese.txt", ["--segments", 4, "--lang", "ja"]),
    ],
)
def test_the_same_segments_come_back_through_cuts(visit, examples_dir, tmp_path, name, flags):
    pages = [f"{' '.join(SENTENCES[i:])} This is leaf {'ABCDEF'[i]}.\n" for i in range(6)]
    (tmp_path / "pages.txt").write_text("\f".join(pages), encoding="utf8")
    (tmp_path / "japanese.txt").write_text(JAPANESE, encoding="utf8")
    path = tmp_path / name if (tmp_path / name).exists() else examples_dir / "texts" / name
    page = visit(split(path, "--format", "html", *flags))
    before, n_parts = starts(page), page.count(".part")
    # The cut after the longest text has room to move.
    room = page.each("section.segment", "[...e.querySelectorAll('.text')].pop().textContent.length")
    page.click(f"#segment-{room.index(max(room[:-1])) + 2} .earlier")
    rename(page, 2, "Æsir & <friends> 🐈")
    assert starts(page) != before
    assert page.count(".part") == n_parts
    edited = downloaded(page)
    assert [(s["start_char"], s["title"]) for s in edited["segments"]] == outline(page)
    (cuts := tmp_path / "cuts.json").write_text(json.dumps(edited))
    result = json.loads(split(path, "--cuts", cuts, "--format", "json"))
    assert shape(result["segments"]) == shape(edited["segments"])
    assert (edited["lang"], edited["left_out"]) == (result["lang"], result["left_out"])
    assert ("end_page" in edited["segments"][2]) == (name == "pages.txt")
    assert any("subsegments" in s for s in result["segments"]) == ("--levels" in flags)


def test_more_and_fewer_keep_the_cuts_and_titles_that_were_given(visit, build_nlp, essay_text):
    nlp = build_nlp()
    doc = nlp(essay_text)
    set_segments(doc, [s.start for s in doc.sents][:45:15], ["One", "Two", "Three"])
    page = visit(render(doc, segmenter=nlp.get_pipe("ap_segmenter")))
    given = outline(page)
    page.click("#fewer")
    assert outline(page) == given
    for _ in range(2):
        page.click("#more")
        assert set(outline(page)) > set(given)


class Model:
    """What the page should show: the cuts, which of them are the reader's, and their titles."""

    def __init__(self, cuts, titles=()):
        self.past, self.future = [], []
        self.cuts, self.titles = set(cuts), dict(titles)
        self.own = set(self.titles)

    def change(self, remove=None, add=None, title=None):
        self.past.append((set(self.cuts), set(self.own), dict(self.titles)))
        self.future = []
        title = title or self.titles.pop(remove, None)
        self.cuts, self.own = self.cuts - {remove}, self.own - {remove}
        if add is not None:
            self.cuts, self.own = self.cuts | {add}, self.own | {add}
            self.titles |= {add: title} if title else {}

    def step(self, source, target):
        if source:
            target.append((self.cuts, self.own, self.titles))
            self.cuts, self.own, self.titles = source.pop()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SPACY_SEGMENT_TEST_SEEDS", 1))))
def test_random_edits_reloads_and_round_trips(visit, browser_name, examples_dir, tmp_path, seed):
    rng, path = random.Random(f"{browser_name} {seed}"), examples_dir / "texts" / "lighthouses.txt"
    page = visit(split(path, "--format", "html"))
    model, sentences = Model(starts(page)), page.each(".sentence", "Number(e.dataset.start)")
    actions = ["add", "nudge", "join", "type", "undo", "redo", "reload", "amount", "tab", "trip"]
    actions = 3 * actions + ["add", "type", "nudge", "undo"]
    for number, action in enumerate(rng.sample(actions, len(actions))):
        cut = rng.choice(sorted(model.cuts))
        section = f'.segment[data-start="{cut}"]'
        if action == "add":
            start = rng.choice([s for s in sentences if s not in model.cuts])
            page.click(f'.sentence[data-start="{start}"]')
            page.click("#menu button", "Cut here")
            model.change(add=start)
        elif action == "nudge" and cut:
            button, step = rng.choice([(".earlier", -1), (".later", 1)])
            page.click(f"{section} {button}")
            if (to := [*sentences, 0][sentences.index(cut) + step]) not in model.cuts:
                model.change(remove=cut, add=to)
        elif action == "join" and cut:
            page.click(f"{section} .join")
            model.change(remove=cut)
        elif action == "type":  # and leave it to the next action to end the typing
            page.click("h1")
            page.click(f"{section} .title")
            page.type(title := f"Title {number}")
            model.change(add=cut, title=title)
        elif action in ("undo", "redo"):
            page.click(f"#{action}")
            model.step(*[model.past, model.future][:: 1 if action == "undo" else -1])
        elif action == "reload":
            page.reload()
        elif action == "amount":
            button = rng.choice(["#more", "#fewer"])
            if page.count(f'{button}[aria-disabled="false"]'):
                page.click(button)
                model.change()
                model.cuts = set(starts(page)) | model.own
        elif action == "tab" and cut:
            with page.second_tab():
                page.click(f"{section} .join")
            model.change(remove=cut)
            wait_for(lambda: not page.count(section))  # noqa: B023
        elif action == "trip":
            model = Model(model.cuts, outline(page))
            (cuts := tmp_path / "cuts.json").write_text(json.dumps(downloaded(page)))
            page.value("localStorage.clear()")
            page = visit(split(path, "--cuts", cuts, "--format", "html"))
        shown = dict(outline(page))
        assert shown.keys() == model.cuts, (number, action)
        assert shown.items() >= model.titles.items(), (number, action)

"""The page of `compare`, in a browser."""

import pytest
from typer.testing import CliRunner

from spacy_segment.cli import app

from .browsing import DESKTOP, MARKUP


def page_of(old, new):
    return CliRunner().invoke(app, ["compare", str(old), str(new), "--format", "html"]).stdout


@pytest.fixture(scope="module")
def rules(examples_dir):
    return page_of(*sorted((examples_dir / "texts" / "versions").iterdir()))


def test_changed_words_are_marked_by_more_than_colour(visit, rules, screen):
    page = visit(rules, screen)
    assert page.texts("section .badge") == [
        "changed",
        "moved",
        "changed",
        "removed",
        "added",
        "changed",
    ]
    assert page.texts("section mark")[:3] == ["48", "54", "not"]
    lines = page.each("section mark", "getComputedStyle(e).textDecorationLine")
    assert lines[:2] == ["line-through", "underline"]
    old, new = page.boxes("section .side")[:2]
    assert (old["top"] == new["top"]) == (screen == DESKTOP)
    assert page.fits_the_width()


def test_the_changes_are_listed_under_their_titles(visit, rules):
    page = visit(rules)
    assert page.texts("nav .entry") == page.texts("main h2")
    page.click("nav a", "Bees")
    assert page.texts("section[aria-current] h2") == ["Bees"]


def test_unchanged_parts_are_folded(visit, rules):
    page = visit(rules)
    assert not any("wheelbarrows" in text for text in page.texts(".text"))
    page.click("#unfold")
    page.wait("document.querySelector('main').textContent.includes('wheelbarrows')")
    assert page.point("details .text p", "wheelbarrows")


def test_keys_and_buttons_step_through_the_changes(visit, rules, screen):
    page = visit(rules, screen)
    page.press("n", "n", "j", "p")
    assert page.texts("section[aria-current] h2, #place") == ["2 of 6", "Dogs"]
    for _ in range(5):
        page.click("#next")
    page.reload()
    assert page.texts("#place") == ["6 of 6"]
    assert page.is_on_screen("section[aria-current] h2")


def test_text_stays_text_and_no_edit_is_hidden(visit, tmp_path):
    for name, n in ("old.md", 1), ("new.md", 2):
        text = (
            f"Pay as told: `{MARKUP}`\n\n{n}. See [the list of fees](http://fees.test/{n}) first.\n"
        )
        (tmp_path / name).write_text(text + f"9. Then pay the fee.\n\nIt is {n} {MARKUP}")
    page = visit(page_of(tmp_path / "old.md", tmp_path / "new.md"))
    assert page.count("main img") == 0
    assert page.texts("section mark.added") == ["2", "2", "2"]

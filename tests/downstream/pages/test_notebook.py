import json

import pytest

from spacy_segment import render


@pytest.fixture
def show(visit):
    """Render as a cell would, and give the page, inside its frame."""
    pytest.importorskip("IPython")
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    def run_cell(docs):
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        with capture_output() as captured:
            html = render(docs, jupyter=True)
            as_cell_value, _ = shell.display_formatter.format(html)
        InteractiveShell.clear_instance()
        assert html == render(docs)
        assert as_cell_value == {}
        (output,) = captured.outputs
        page = visit('<meta charset="utf-8">' + output.data["text/html"])
        page.driver.switch_to.frame(0)
        return page

    return run_cell


def test_a_document_can_be_edited_and_downloaded(show, essay):
    page = show(essay)
    page.click('nav [href="#segment-3"]')
    assert page.has_focus("#segment-3")
    page.click("#segment-3 .join")
    page.click("#segment-3 .join")
    assert page.count("#unkept:not([hidden])")
    assert len(json.loads(page.download("#download").read_text(encoding="utf8"))["segments"]) == 4


def test_a_collection_changes_view_inside_its_frame(show, planted):
    page = show([planted((0, ["Take one."]), (1, ["Keep cool."]))] * 2)
    page.click("nav li:last-child a")
    assert page.texts("article .text") == ["Keep cool."] * 2
    page.click("#all")
    assert page.texts(".strips .name") == ["Document 1", "Document 2"]
    assert "#" not in page.driver.current_url

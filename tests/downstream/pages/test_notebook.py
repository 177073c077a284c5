import json

import pytest

from spacy_segment import render

from .browsing import texts


@pytest.fixture
def show(visit):
    """Render as a cell would, and give the page and the frame in it."""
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
        return page, page.frame_locator("iframe")

    return run_cell


def test_a_document_can_be_edited_and_downloaded(show, essay):
    page, frame = show(essay)
    frame.locator("nav a").nth(2).click()
    assert frame.locator(":focus").get_attribute("id") == "segment-3"
    frame.locator("#segment-3 .join").click()
    assert frame.locator("#unkept").is_visible()
    with page.expect_download() as started:
        frame.locator("#download").click()
    assert len(json.loads(started.value.path().read_text(encoding="utf8"))["segments"]) == 5


def test_a_collection_changes_view_inside_its_frame(show, planted):
    page, frame = show([planted((0, ["Take one."]), (1, ["Keep cool."]))] * 2)
    frame.locator("nav li a").last.click()
    assert texts(frame, "article .text") == ["Keep cool."] * 2
    frame.locator("#all").click()
    assert texts(frame, ".strips .name") == ["Document 1", "Document 2"]
    assert "#" not in page.url

import shutil

import pytest

from .browsing import DESKTOP, PHONE

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
OFFLINE += ["--disable-gpu", "--disable-quic", "--no-first-run"]


@pytest.fixture(scope="package")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def screen(request):
    return request.param


@pytest.fixture(scope="package")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Open a page from a file. It must raise no error and request nothing else."""
    files, problems = [], []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: message.type == "error" and problems.append(message.text),
        "request": lambda request: request.url in files or problems.append(request.url),
    }

    def open_page(html, screen=DESKTOP, address=""):
        path = tmp_path / f"page{len(files)}.html"
        path.write_text(html, encoding="utf8")
        files.append(path.as_uri())
        tab.set_viewport_size(screen)
        tab.goto(path.as_uri() + address)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    if files:
        tab.evaluate("localStorage.clear()")
    assert problems == []


@pytest.fixture(scope="package")
def essay(build_nlp, essay_text):
    return build_nlp(n_segments=6)(essay_text)

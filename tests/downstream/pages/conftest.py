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


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It must raise no error and request nothing else."""
    page, path, problems = browser.new_page(), tmp_path / "page.html", []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_page(html, screen=DESKTOP, address=""):
        path.write_text(html, encoding="utf8")
        page.set_viewport_size(screen)
        page.goto("about:blank")
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    page.close()
    assert problems == []


@pytest.fixture(scope="package")
def essay(build_nlp, essay_text):
    return build_nlp(n_segments=6)(essay_text)

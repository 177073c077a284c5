import pytest

from .browsing import DESKTOP, PHONE, PROGRAMS, find_programs, open_browser


@pytest.fixture(scope="package", params=list(PROGRAMS))
def browser_name(request):
    pytest.importorskip("selenium")
    if not all(find_programs(request.param)):
        pytest.skip(f"needs {request.param} and {PROGRAMS[request.param][1]} on PATH")
    return request.param


@pytest.fixture(scope="package")
def browser(browser_name, tmp_path_factory):
    with open_browser(browser_name, tmp_path_factory.mktemp(browser_name)) as page:
        yield page


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def screen(request):
    return request.param


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file, which a later page replaces. It must raise no error."""
    path = tmp_path / "page.html"

    def open_page(html, screen=DESKTOP, address=""):
        path.write_text(html, encoding="utf8")
        return browser.open(path, screen, address)

    browser.errors.clear()
    yield open_page
    if path.exists():
        browser.driver.switch_to.default_content()
        browser.value("localStorage.clear()")
    assert browser.errors == []


@pytest.fixture(scope="package")
def essay(build_nlp, essay_text):
    return build_nlp(n_segments=6)(essay_text)

"""What a reader sees and does in a page."""

import json

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 667}
MARKUP = "</script><img src=x><b>bold</b> &amp; \"quoted\" {{ 7 * 7 }} 'single' <!--"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def is_on_screen(page, selector):
    """Whether the first line of the element is in the window, with nothing over it."""
    return page.locator(selector).first.evaluate(
        """element => {
            const { left, top, width } = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(left + width / 2, top + 8));
        }"""
    )


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    return started.value.path()


def downloaded_segments(page):
    (line,) = download(page).read_text(encoding="utf8").splitlines()
    return json.loads(line)["segments"]

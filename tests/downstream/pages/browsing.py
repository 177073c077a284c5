"""What a reader sees and does in a page, in a stock Chromium or Firefox."""

import base64
import itertools
import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 667}
MARKUP = "</script><img src=x><b>bold</b> &amp; \"quoted\" {{ 7 * 7 }} 'single' <!--"
PATIENCE_SECONDS = 15

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], "chromedriver"),
    "firefox": (["firefox", "firefox-esr"], "geckodriver"),
}
# Neither browser may update itself, report or look anything up.
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
CHROMIUM_FLAGS += ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
CHROMIUM_FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-smooth-scrolling"]
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "general.smoothScroll": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # As readers have it: each file has a storage of its own.
    "security.fileuri.strict_origin_policy": True,
}


def find_programs(name):
    """The paths of a browser and of its driver, each None if it is not on PATH."""
    browsers, driver = PROGRAMS[name]
    return next(filter(None, map(shutil.which, browsers)), None), shutil.which(driver)


@contextmanager
def open_browser(name, folder, scripts=True):
    """A Page in a new browser, which keeps its files and downloads in `folder`."""
    from selenium import webdriver

    program, driver_path = find_programs(name)
    downloads = Path(folder, "downloads")
    downloads.mkdir()
    if name == "chromium":
        options, service = webdriver.ChromeOptions(), webdriver.ChromeService(driver_path)
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * is_root:
            options.add_argument(flag)
        preferences = {
            "download.default_directory": str(downloads),
            "profile.default_content_setting_values.automatic_downloads": 1,
            "profile.default_content_setting_values.javascript": 1 if scripts else 2,
        }
        options.add_experimental_option("prefs", preferences)
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService(driver_path)
        options.add_argument("--headless")
        own = {"browser.download.dir": str(downloads), "javascript.enabled": scripts}
        for key, value in (FIREFOX_PREFERENCES | own).items():
            options.set_preference(key, value)
    options.binary_location, options.enable_bidi = program, True
    launch = webdriver.Chrome if name == "chromium" else webdriver.Firefox
    with launch(options=options, service=service) as driver:
        yield Page(driver, Path(folder))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the page never got there"
        time.sleep(0.02)
    return result


class Page:
    """Elements are named by a CSS selector, and optionally by words that they hold."""

    def __init__(self, driver, folder):
        self.driver, self.folder, self.screen = driver, folder, None
        self.errors, self.visits = [], itertools.count()
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def open(self, path, screen=DESKTOP, address=""):
        self.resize(screen)
        # Without a new query, a browser would only move within the page that it has.
        query = f"?{next(self.visits)}"
        self.driver.get(f"{path.as_uri()}{query}{address}")
        # Firefox may return while it still shows the page before, if that was moving.
        self.wait("location.search === arguments[0] && document.readyState === 'complete'", query)
        return self

    def resize(self, screen):
        tab = self.driver.current_window_handle
        if self.screen != (tab, screen):
            self.driver.browsing_context.set_viewport(context=tab, viewport=screen)
        self.screen = tab, screen

    def reload(self):
        self.driver.refresh()

    def back(self):
        self.driver.execute_async_script(
            "addEventListener('popstate', () => setTimeout(arguments[0], 30)); history.back()"
        )

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait(self, expression, *arguments):
        return wait_for(lambda: self.value(expression, *arguments))

    def each(self, selector, expression):
        """The value of an expression for each element `e`."""
        return self.value(
            f"[...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector
        )

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "e.textContent")]

    def count(self, selector):
        return len(self.each(selector, "0"))

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def has_focus(self, selector):
        return self.value("document.activeElement.matches(arguments[0])", selector)

    def fits_the_width(self):
        return self.value("document.documentElement.scrollWidth <= innerWidth")

    def is_on_screen(self, selector, words=""):
        """Whether the first line of the element is in the window, with nothing over it."""
        return self._point(selector, words, may_scroll=False) is not None

    def point(self, selector, words=""):
        """A place in the window at which the pointer is on the element."""
        point = self._point(selector, words, may_scroll=True)
        assert point, f"{selector} {words} cannot be reached"
        return point

    def _point(self, selector, words, may_scroll):
        return self.driver.execute_script(
            """const [selector, words, mayScroll] = arguments;
            const element = [...document.querySelectorAll(selector)]
              .find((e) => e.textContent.includes(words));
            if (!element) throw new Error(`there is no ${selector} ${words}`);
            const reach = () => {
              const { left, top, width, height } = element.getClientRects()[0] ?? {};
              const point = [left + width / 2, top + Math.min(height / 2, 10)].map(Math.floor);
              return width && element.contains(document.elementFromPoint(...point)) ? point : null;
            };
            if (mayScroll && !reach()) element.scrollIntoView({block: "center", inline: "center"});
            return reach();""",
            selector,
            words,
            may_scroll,
        )

    def mouse(self, *steps):
        """Each step is a point to move to, "down" or "up"."""
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions = ActionBuilder(self.driver, duration=0)
        pointer = actions.pointer_action
        for step in steps:
            if isinstance(step, str):
                getattr(pointer, f"pointer_{step}")()
            else:
                pointer.move_to_location(*step)
        actions.perform()

    def click(self, selector, words=""):
        self.mouse(self.point(selector, words), "down", "up")

    def focus(self, selector):
        self.value("document.querySelector(arguments[0]).focus()", selector)

    def press(self, *chords):
        """Keys such as "a", "Enter", "ArrowLeft" and "Control+Shift+z"."""
        from selenium.webdriver import ActionChains, Keys

        actions = ActionChains(self.driver, duration=0)
        for chord in chords:
            keys = [
                getattr(Keys, name.removeprefix("Arrow").upper()) if len(name) > 1 else name
                for name in chord.split("+")
            ]
            for key in keys:
                actions.key_down(key)
            for key in reversed(keys):
                actions.key_up(key)
        actions.perform()

    def type(self, text):
        """In place of the selection, as an input method does, so that any character will do."""
        self.value("document.execCommand('insertText', false, arguments[0])", text)

    def download(self, selector):
        """Click, and give the path of the file that arrives. It lasts until the next download."""
        folder = self.folder / "downloads"
        for old in folder.iterdir():
            old.unlink()
        self.click(selector)

        def finished():
            paths = list(folder.iterdir())
            is_whole = len(paths) == 1 and paths[0].suffix in (".json", ".jsonl", ".csv")
            return is_whole and paths[0].stat().st_size and paths[0]

        return wait_for(finished)

    def pdf(self):
        return base64.b64decode(self.driver.print_page())

    def print(self):
        """The text of each sheet, without its spaces."""
        from pypdfium2 import PdfDocument

        return ["".join(s.get_textpage().get_text_range().split()) for s in PdfDocument(self.pdf())]

    def search(self, field, words):
        """Type in a field of a collection's page, and wait until the address has the words."""
        self.focus(field)
        self.value("document.activeElement.select()")
        self.type(words)
        parts = "new URLSearchParams(location.hash.slice(1))"
        self.wait(f"{parts}.get(arguments[0]) === arguments[1]", field[1:], words)

    @contextmanager
    def second_tab(self):
        """The same address in another tab, until the block ends."""
        first, address = self.driver.current_window_handle, self.driver.current_url
        self.driver.switch_to.new_window("tab")
        try:
            self.resize(DESKTOP)
            self.driver.get(address)
            yield self
        finally:
            self.driver.close()
            self.driver.switch_to.window(first)

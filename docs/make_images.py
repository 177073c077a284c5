"""Remake the screenshots in docs/images. Needs playwright, Pillow and chromium on PATH."""

import io
import shutil
from pathlib import Path

import spacy
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from spacy_segment import read_docs, render

ROOT = Path(__file__).resolve().parents[1]
TEXTS = ROOT / "examples" / "texts"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def make_page(factory: str, path: Path, **config: int) -> str:
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    segmenter = nlp.add_pipe(factory, config=config)
    return render(nlp.pipe(read_docs(nlp, path)), segmenter=segmenter)


def photograph(browser: Browser, html: str, name: str, height: int) -> None:
    page = browser.new_page(viewport={"width": 1200, "height": height}, device_scale_factor=1.5)
    page.set_content(html)
    image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    image.quantize(256).save(ROOT / "docs" / "images" / name, optimize=True)


def main() -> None:
    document = make_page("ap_segmenter", TEXTS / "lighthouses.txt")
    collection = make_page("wmi_segmenter", TEXTS / "leaflets", n_topics=6)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        photograph(browser, document, "document.png", height=760)
        photograph(browser, collection, "collection.png", height=560)


if __name__ == "__main__":
    main()

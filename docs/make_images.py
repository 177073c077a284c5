"""Remake the screenshots in docs/images. Needs selenium, Pillow, chromium and chromedriver."""

import io
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
TEXTS = ROOT / "examples" / "texts"
WIDTH = 1200
QUERIES = ["storage=store, expiry date", "side effects=side effects", "missed dose=forget a dose"]

# The command that writes each page, the height of its picture, and what to click first.
PICTURES = {
    "document": (["split", TEXTS / "lighthouses.txt"], 760, None),
    "collection": (["align", TEXTS / "leaflets", "--topics", "6"], 560, None),
    "find": (["find", TEXTS / "leaflets", *(f"--query={q}" for q in QUERIES)], 560, ".start a"),
    "compare": (["compare", *sorted((TEXTS / "versions").iterdir())], 700, None),
}


def main() -> None:
    sys.path.append(str(ROOT / "tests" / "downstream" / "pages"))
    from browsing import open_browser

    with TemporaryDirectory() as folder, open_browser("chromium", folder) as page:
        for name in sys.argv[1:] or PICTURES:
            arguments, height, control = PICTURES[name]
            path = Path(folder, f"{name}.html")
            subprocess.run(["spacy-segment", *arguments, "--output", path], check=True)
            page.open(path, {"width": WIDTH, "height": height})
            if control:
                page.click(control)
            image = Image.open(io.BytesIO(page.driver.get_screenshot_as_png())).convert("RGB")
            image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
                ROOT / "docs" / "images" / f"{name}.png", optimize=True
            )


if __name__ == "__main__":
    main()

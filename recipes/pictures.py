"""Draw the README's pictures: ``python -m recipes.pictures``. The screenshot needs Chromium."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import popout
from tests.programs import serving
from tests.web.browser import browser, settle

ROOT = Path(__file__).parent.parent
PHOTO, FOLDER = ROOT / "samples" / "coffee.jpg", ROOT / "docs" / "images"
HEIGHT, GAP, CAPTION = 240, 10, 34


def results() -> None:
    analysis = popout.analyse(PHOTO)
    width, height = analysis.size
    shown = {
        "photo": analysis.pixels,
        "map": np.rint(255 * analysis.saliency).astype(np.uint8),
        "cut-out": popout.cutout(analysis, margin=12, background="white"),
        "crop": popout.crop(analysis, aspect="1:1"),
        "carved": popout.carve(analysis, size=(round(0.78 * width), height)),
    }
    page, left = Image.new("RGB", (2000, HEIGHT + CAPTION), "white"), 0
    for name, pixels in shown.items():
        size = round(HEIGHT * pixels.shape[1] / len(pixels)), HEIGHT
        page.paste(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS), (left, 0))
        ImageDraw.Draw(page).text(
            (left + size[0] / 2, HEIGHT + 6), name, "#333", ImageFont.load_default(20), "ma"
        )
        left += size[0] + GAP
    page.crop((0, 0, left - GAP, page.height)).save(FOLDER / "results.jpg", quality=88)


def screenshot() -> None:
    with serving() as (_, url), browser() as chromium:
        page = chromium.new_page(viewport={"width": 1300, "height": 860})
        page.goto(url)
        page.wait_for_selector("#welcome")
        page.set_input_files("#file", PHOTO)
        settle(page)
        for name, value in {"shadow": "contact", "margin": "5%", "background": "white"}.items():
            page.select_option(f"[name={name}]", value)
        settle(page)
        page.wait_for_timeout(500)
        Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(
            FOLDER / "page.jpg", quality=85
        )


if __name__ == "__main__":
    results()
    screenshot()

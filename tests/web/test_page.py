import shlex

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from popout.cli import main
from tests.programs import serving
from tests.scenes import disc, encoded, scene
from tests.web.browser import CHROMIUM, browser, settle

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

NAME = "it's <img src=x onerror=alert(1)>.png"
BODY = encoded(scene(disc((1200, 800), (600, 400), 150) | disc((1200, 800), (960, 400), 130)))
ALPHA_AT = """(image, [x, y]) => image.decode().then(() => {
    const pen = new OffscreenCanvas(100, 100).getContext("2d");
    pen.drawImage(image, 0, 0, 100, 100);
    return pen.getImageData(x, y, 1, 1).data[3];
})"""


@pytest.fixture(scope="module")
def site():
    with serving("--max-work", "400000000") as (_, url), browser() as chromium:
        yield url, chromium


@pytest.fixture
def page(site):
    url, chromium = site
    page, faults = chromium.new_page(viewport={"width": 1300, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: url in request.url or faults.append(request.url))
    page.goto(url)
    page.wait_for_selector("#method option", state="attached")
    page.set_input_files("#file", {"name": NAME, "mimeType": "image/png", "buffer": BODY})
    settle(page)
    yield page
    page.close()
    assert faults == []


def after(page, act, where):
    """The cut-out's alpha at ``where``, in percent of its size, once ``act`` has changed it."""
    image = page.locator("#cutout img")
    before = image.get_attribute("src")
    act()
    expect(image).not_to_have_attribute("src", before, timeout=30_000)
    return image.evaluate(ALPHA_AT, where)


def test_upload_click_download_and_the_same_by_command(page, tmp_path, monkeypatch):
    expect(page.locator("#name")).to_contain_text(NAME)
    assert page.locator("img[src^='blob:']").count() == 9
    assert page.locator("#cutout img").evaluate(ALPHA_AT, [80, 50]) == 255
    page.get_by_label("Exclude").check()
    box = page.locator("#canvas").bounding_box()
    spot = {"x": 0.8 * box["width"], "y": 0.5 * box["height"]}
    assert after(page, lambda: page.click("#canvas", position=spot), [80, 50]) == 0

    with page.expect_download() as download:
        page.click("#cutout .download")
    result = np.asarray(Image.open(download.value.path()))
    assert (result.shape, result[400, 600, 3], result[400, 960, 3]) == ((800, 1200, 4), 255, 0)

    page.click("#cutout .copy")
    expect(page.locator("#cutout .command")).to_contain_text("popout")
    words = shlex.split(page.inner_text("#cutout .command"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / NAME).write_bytes(BODY)
    assert main(words[1:]) == 0
    assert np.array_equal(Image.open(words[4]), result)


def test_keyboard_drag_and_undo(page):
    assert after(page, lambda: page.press("#canvas", "Shift+Enter"), [50, 50]) == 0
    assert after(page, lambda: page.press("#undo", "Enter"), [50, 50]) == 255
    page.get_by_label("Exclude").check()
    page.check("#boxes")
    box = page.locator("#canvas").bounding_box()
    corners = {"source_position": {"x": 5, "y": 5}}
    corners["target_position"] = {"x": 0.65 * box["width"], "y": box["height"] - 5}
    assert after(page, lambda: page.drag_and_drop("#canvas", "#canvas", **corners), [50, 50]) == 0


def test_controls_a_phones_width_and_errors(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.select_option("#aspect", "9:16")
    page.fill("#width", "50")
    page.fill("#step", "2")
    expect(page.locator("#crop img")).to_have_js_property("naturalWidth", 180)
    expect(page.locator("#carve img")).to_have_js_property("naturalWidth", 240)
    expect(page.locator("#stage")).to_have_text("network")
    page.set_input_files(
        "#file", {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"junk"}
    )
    expect(page.locator("#problem")).to_contain_text("notes.jpg: not a picture")


def test_a_carve_too_large_to_download_says_so_at_its_preview(page):
    page.fill("#width", "50")
    expect(page.locator("#carve .error")).to_contain_text("over the limit", timeout=30_000)
    expect(page.locator("#carve img")).to_have_js_property("naturalWidth", 240)
    page.fill("#width", "90")
    expect(page.locator("#carve .error")).to_be_empty(timeout=30_000)


def test_a_download_is_named_after_its_options(page):
    page.select_option("#aspect", "9:16")
    with page.expect_download() as download:
        page.click("#crop .download")
    assert download.value.suggested_filename.endswith("-crop-9-16.png")

"""The page's jobs, in Chromium."""

import io
import shlex
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from popout.cli import main
from tests.scenes import disc, encoded, scene
from tests.web.apps import cold_app, listening
from tests.web.browser import CHROMIUM, browser, settle

NAME = "it's <img src=x onerror=alert(1)> é.png"
BODY = encoded(scene(disc((1200, 800), (600, 400), 150) | disc((1200, 800), (960, 400), 130)))
SMALL = encoded(scene(disc()))
ALPHA_AT = """(image, [x, y]) => image.decode().then(() => {
    const pen = new OffscreenCanvas(100, 100).getContext("2d");
    pen.drawImage(image, 0, 0, 100, 100);
    return pen.getImageData(x, y, 1, 1).data[3];
})"""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url():
    with listening(cold_app(max_work=400_000_000)) as port:
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture(scope="module")
def engine():
    with browser() as running:
        yield running


@pytest.fixture
def visit(engine, url, tmp_path):
    """Opens the page with some photos, and fails the test on any script error or outside call."""
    pages, faults = [], []

    def visit(files, **device):
        page = engine.new_page(**{"viewport": {"width": 1300, "height": 900}, **device})
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: url[:-1] in request.url or faults.append(request.url))
        page.goto(url)
        page.wait_for_selector("#welcome")
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        page.set_input_files("#file", [tmp_path / name for name in files])
        settle(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def alpha(page, x, y):
    """The result's alpha at a place given in percent."""
    settle(page)
    return page.locator("#after").evaluate(ALPHA_AT, [x, y])


def spot(page, x, y):
    box = page.locator("#surface").bounding_box()
    return box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100


def drag(page, start, end):
    page.mouse.move(*spot(page, *start))
    page.mouse.down()
    page.mouse.move(*spot(page, *end), steps=3)
    page.mouse.up()


def choose(page, **values):
    for name, value in values.items():
        page.locator(f"[type=radio][name={name}][value={value}]").check()


def type_in(page, option, text):
    page.select_option(f"[name={option}]", label="other…")
    page.fill(f"[data-option={option}] input:not([type])", text)
    page.keyboard.press("Enter")


def download(page, button="#download"):
    with page.expect_download(timeout=120_000) as coming:
        page.click(button)
    return coming.value.suggested_filename, coming.value.path().read_bytes()


def marks(page):
    return page.locator("#surface g:not(.cursor)")


def test_a_product_tile_and_the_same_by_command(visit, tmp_path, monkeypatch):
    page = visit({NAME: BODY})
    expect(page.locator("#name")).to_contain_text(NAME)
    assert alpha(page, 80, 50) == 255
    choose(page, tool="exclude")
    page.mouse.click(*spot(page, 80, 50))
    assert (alpha(page, 80, 50), alpha(page, 50, 50)) == (0, 255)

    page.select_option("[name=align]", "bottom")
    expect(page.locator("#problem")).to_contain_text("align: needs a canvas")
    type_in(page, "margin", "300")
    type_in(page, "size", "900 x 500")
    expect(page.locator("#problem")).to_contain_text("300 pixels on each side")
    page.select_option("[name=margin]", "5%")
    expect(page.locator("#problem")).to_be_empty()
    page.select_option("[name=shadow]", "contact")
    page.select_option("[name=format]", "tif")
    name, file = download(page)
    result = np.asarray(Image.open(io.BytesIO(file)))
    assert name.endswith(".tif") and result.shape == (500, 900, 4)
    assert alpha(page, 50, 50) == 255  # The preview is no TIFF.

    page.click("#copy")
    expect(page.locator("#command")).to_contain_text("popout")
    words = shlex.split(page.inner_text("#command"))
    monkeypatch.chdir(tmp_path)
    assert main(words[1:]) == 0
    assert np.array_equal(Image.open(words[4]), result)


def test_several_photos_share_settings_keep_their_hints_and_make_one_zip(visit, url):
    page = visit({"a.png": BODY, "a.jpg": BODY, "notes.jpg": b"junk", "é.png": SMALL})
    expect(page.locator("#problem")).to_contain_text("notes.jpg: not a picture")
    expect(page.locator("#strip label")).to_have_count(3)
    page.check("#boxes")
    choose(page, tool="exclude")
    drag(page, (66, 5), (98, 95))
    page.select_option("[name=format]", "webp")
    settle(page)

    page.click("#api")
    page.wait_for_url(f"{url}docs")
    page.evaluate("history.back()")
    expect(marks(page)).to_have_count(1)
    page.reload()
    assert alpha(page, 80, 50) == 0
    page.locator("#strip input").nth(1).check()
    assert alpha(page, 80, 50) == 255

    with zipfile.ZipFile(io.BytesIO(download(page, "#download-all")[1])) as archive:
        assert archive.namelist() == ["a.webp", "a-2.webp", "é.webp"] and not archive.testzip()
        found = [
            Image.open(archive.open(name)).getpixel((960, 400))[3]
            for name in ("a.webp", "a-2.webp")
        ]
    assert found == [0, 255]


def test_by_keyboard(visit):
    page = visit({"a.png": BODY})
    page.focus("#tools .include input")
    for key in ("ArrowRight", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert alpha(page, 50, 50) == 0
    page.keyboard.press("Control+z")
    assert alpha(page, 50, 50) == 255
    page.press("#boxes", "Space")
    page.focus("#surface")
    for key in ("Enter", *["ArrowLeft", "ArrowUp"] * 6, "Enter"):
        page.keyboard.press(key)
    assert (alpha(page, 45, 43), alpha(page, 55, 57)) == (0, 255)


def test_every_action_and_option_has_a_control(visit, url):
    page = visit({"a.png": SMALL})
    described = page.request.get(f"{url}v1/options").json()
    assert page.locator("#tools input").count() == len(described["hints"])
    for action, facts in described["actions"].items():
        choose(page, action=action)
        settle(page)
        expect(page.locator("#problem")).to_be_empty()
        offered = page.locator("[data-option]").evaluate_all(
            "all => all.map(e => e.dataset.option)"
        )
        assert {option["name"] for option in facts["options"] + described["finding"]} <= {*offered}
    expect(page.locator("#boxes-found g")).to_have_count(1)

    choose(page, action="crop")
    type_in(page, "aspect", "9:16 2:1")
    expect(page.locator("#part option")).to_have_text(["9-16", "2-1"])
    assert download(page)[0] == "a-crop-9-16-2-1.zip"
    choose(page, action="map")
    page.select_option("[name=stage]", "final")
    assert download(page)[0] == "a-map-heat-stage-final.png"
    choose(page, action="cutout")
    page.select_option("[name=background]", label="a picture…")
    behind = {"name": "behind.png", "mimeType": "image/png", "buffer": SMALL}
    page.set_input_files("[data-option=background] [type=file]", behind)
    assert alpha(page, 2, 2) == 255


def test_a_close_look_shows_the_full_size_result_beside_the_photo(visit):
    page = visit({"a.png": BODY})
    page.select_option("[name=size]", "600x600")
    expect(page.locator("#after")).to_have_js_property("naturalWidth", 600)
    page.check("#wiping")
    expect(page.locator("#after")).to_have_js_property("naturalWidth", 800)
    page.click("#zoom-in")
    for image in ("#after", "#before"):
        expect(page.locator(image)).to_have_js_property("naturalWidth", 1200)
    assert page.locator("#before").bounding_box() == page.locator("#after").bounding_box()
    choose(page, tool="exclude")
    page.mouse.click(*spot(page, 73, 50))
    assert (alpha(page, 80, 50), alpha(page, 50, 50)) == (0, 255)


def test_carving_keeps_regions_and_tells_early_of_a_download_that_is_too_large(visit):
    page = visit({"a.png": BODY})
    choose(page, action="carve", tool="keep")
    page.select_option("[name=width]", "50%")
    expect(page.locator("#refusal")).to_contain_text("over the limit")
    expect(page.locator("#after")).to_have_js_property("naturalWidth", 400)
    page.select_option("[name=width]", "90%")
    page.check("#boxes")
    drag(page, (1, 1), (99, 99))
    expect(page.locator("#problem")).to_contain_text("keep")
    page.click("#undo")
    expect(page.locator("#after")).to_have_js_property("naturalWidth", 720)
    settle(page)
    assert page.inner_text("#problem") == page.inner_text("#refusal") == ""


def test_on_a_phone_only_taps_mark_and_errors_are_in_view(visit):
    page = visit({"a.png": SMALL}, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    touch = page.context.new_cdp_session(page)

    def swipe(*fingers):
        for step in range(6):
            points = [{"x": x + step * dx, "y": y + step * dy} for (x, y), (dx, dy) in fingers]
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.touchscreen.tap(*spot(page, 50, 50))
    expect(marks(page)).to_have_count(1)
    page.check("#finger")
    swipe((spot(page, 30, 50), (12, 0)))
    expect(marks(page)).to_have_count(2)
    swipe((spot(page, 20, 50), (10, 0)), (spot(page, 80, 50), (-10, 0)))
    page.uncheck("#finger")
    swipe((spot(page, 20, 50), (10, 0)), (spot(page, 80, 50), (-10, 0)))
    swipe((spot(page, 50, 80), (0, -20)))
    page.wait_for_function("scrollY > 0")
    assert marks(page).count() == 2

    type_in(page, "margin", "wide")
    expect(page.locator("#problem")).to_contain_text("margin: expected")
    expect(page.locator("#problem")).to_be_in_viewport()


def test_many_quick_hints_abort_their_requests_and_the_last_is_shown(visit):
    page, aborted = visit({"a.png": SMALL}), []
    page.on("requestfailed", lambda request: aborted.append(request))
    page.evaluate("""() => { for (let n = 1; n <= 120; n++) document.getElementById("surface")
        .dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", shiftKey: n === 120 })); }""")
    assert alpha(page, 50, 50) == 0 and marks(page).count() == 120
    assert aborted and page.inner_text("#problem") == ""


def test_select_has_a_tool_and_each_subject_can_be_seen(visit):
    page = visit({"a.png": BODY})
    page.click("#more summary")
    page.check("[name=each]")
    expect(page.locator("#part option")).to_have_count(2)
    page.uncheck("[name=each]")
    choose(page, tool="select")
    page.locator("#surface").scroll_into_view_if_needed()
    page.mouse.click(*spot(page, 80, 50))
    assert (alpha(page, 80, 50), alpha(page, 50, 50)) == (255, 0)

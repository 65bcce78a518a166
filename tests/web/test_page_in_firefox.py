"""One whole job on the page, in Firefox."""

import zipfile

import pytest
from PIL import Image

from tests.programs import wait_until
from tests.web.apps import cold_app, listening
from tests.web.firefox import FIREFOX, firefox
from tests.web.test_page import ALPHA_AT, BODY, SMALL


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")
def test_hints_by_mouse_and_keyboard_a_visit_to_the_api_zoom_and_a_zip(tmp_path):
    photos = {tmp_path / "a.png": BODY, tmp_path / "b.png": SMALL}
    for path, content in photos.items():
        path.write_bytes(content)

    with listening(cold_app()) as port, firefox(tmp_path) as tab:

        def alpha(x, y):
            tab.wait_for("main[aria-busy=false] #after[src]")
            return tab.evaluate(f"({ALPHA_AT})(document.getElementById('after'), [{x}, {y}])")

        tab.do("browsingContext.setViewport", viewport={"width": 1300, "height": 900})
        tab.do("browsingContext.navigate", url=f"http://127.0.0.1:{port}/", wait="complete")
        tab.wait_for("#welcome:not([hidden])")
        tab.pick("#file", photos)
        assert alpha(80, 50) == 255
        tab.click("#tools .exclude")
        tab.click("#surface", (170, -15), (185, 0), (190, 15))
        assert (alpha(80, 50), alpha(50, 50)) == (0, 255)
        tab.press("Enter")
        assert alpha(50, 50) == 0
        tab.click("#undo")
        tab.evaluate("document.querySelector('[name=format]').focus()")
        tab.press("w", "Tab")
        assert alpha(50, 50) == 255

        tab.do("browsingContext.navigate", url=f"http://127.0.0.1:{port}/docs", wait="complete")
        tab.do("browsingContext.traverseHistory", delta=-1)
        tab.do("browsingContext.reload", wait="complete")
        assert (alpha(80, 50), alpha(50, 50)) == (0, 255)
        tab.click("#zoom-in")
        wait_until(lambda: tab.evaluate("document.getElementById('after').naturalWidth") == 1200)
        tab.do("browsingContext.setViewport", viewport={"width": 360, "height": 740})
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360

        tab.click("#download-all")
        wait_until(lambda: any(map(zipfile.is_zipfile, tmp_path.glob("photos-cutout*.zip"))))
        assert tab.errors == []
    with zipfile.ZipFile(next(tmp_path.glob("*.zip"))) as archive:
        assert archive.namelist() == ["a.webp", "b.webp"]
        assert Image.open(archive.open("a.webp")).getpixel((960, 400))[3] == 0

"""The review sheet, and the fallback method in a job."""

import base64
import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from popout.batch import Job, Outcome, read_list
from popout.batch.review import Sheet
from popout.cli import main
from popout.delivery import claim
from popout.errors import OptionError, StorageError
from tests.scenes import encoded
from tests.web.browser import CHROMIUM, browser

HOSTILE = "<!--<script>alert(1) &amp; \"é'.jpg"


def elements(sheet, kind):
    found = re.findall(
        rf'<script type="application/json" class="{kind}">(.*)</script>', sheet.read_text("utf-8")
    )
    return [json.loads(text) for text in found]


def pictures(sheet):
    return [
        [Image.open(io.BytesIO(base64.b64decode(data))) for data in row]
        for row in elements(sheet, "pictures")
    ]


def test_failures_come_first_then_the_least_confident_also_when_run_again(folder, tmp_path):
    photos, sheet = folder("a.jpg", "b.jpg", HOSTILE), tmp_path / "review.html"
    (photos / "z.jpg").write_bytes(b"junk")
    Image.new("RGB", (900, 300), "grey").save(photos / "flat.png")
    command = ["cutout", str(photos), "-o", str(tmp_path / "out"), "--jobs", "1"]
    assert main([*command, "--review", str(sheet)]) == 1
    rows, shown = elements(sheet, "row"), elements(sheet, "pictures")
    assert rows[0]["name"].endswith("z.jpg") and rows[0]["error"].startswith("not a picture")
    confidences = [row["confidence"] for row in rows[1:]]
    assert confidences == sorted(confidences) and len(confidences) == 4 and confidences[0] == 0
    assert [picture.size for picture in pictures(sheet)[1]] == [(560, 187)] * 2
    before, after = pictures(sheet)[2]
    assert (before.mode, after.getpixel((2, 2))[3], after.getpixel((50, 60))[3]) == ("RGB", 0, 255)

    assert main([*command, "--review", str(sheet)]) == 1  # Now all are skipped.
    assert elements(sheet, "pictures") == shown


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize(
    ("action", "output", "options", "count"),
    [
        ("crop", "out", {"aspect": ["1:1", "2:1"]}, 3),
        ("crop", "out", {"aspect": "1:1", "box_only": True}, 2),
        ("subjects", None, {}, 2),
        ("mask", None, {}, 2),
    ],
)
def test_any_action_has_a_sheet(folder, tmp_path, action, output, options, count):
    sheet = tmp_path / "review.html"
    list(
        Job(action, folder("a.jpg", "b.png"), output and tmp_path / output, review=sheet, **options)
    )
    for before, *afters in pictures(sheet):
        assert len(afters) == count - 1 and all(a.tobytes() != before.tobytes() for a in afters)
    assert len(pictures(sheet)) == 2


def test_a_sheet_replaces_no_other_file_and_is_refused_before_the_work(folder, tmp_path):
    photos, out, sheet = folder("a.jpg", "b.jpg"), tmp_path / "out", tmp_path / "index.html"
    sheet.write_text("my shop")
    with pytest.raises(StorageError, match="--overwrite"):
        list(Job("mask", photos, out, review=sheet))
    for options in ({"review": out / "a.png"}, {"review": out / "r.html", "dry_run": True}):
        with pytest.raises(OptionError, match=r"^review: "):
            Job("mask", photos, out, **options)
    same = ["--log", str(out / "r.html"), "--review", str(out / "r.html")]
    assert main(["mask", str(photos), "-o", str(out), *same]) == 2
    assert sheet.read_text() == "my shop" and not out.exists()


@pytest.mark.usefixtures("in_this_process")
def test_a_job_tells_which_photos_went_to_the_fallback(folder, tmp_path, capsys):
    photos = folder("sure.jpg")
    Image.new("RGB", (90, 60), "grey").save(photos / "flat.png")
    options = {"fallback": "rc", "fallback_below": 0.01}
    assert [outcome.fallback for outcome in Job("mask", photos, **options)] == [True, False]
    command = ["mask", str(photos), "-o", str(tmp_path / "out"), "--fallback", "rc"]
    assert main([*command, "--fallback-below", "0.01"]) == 0
    assert "2 done, 1 of them by the fallback" in capsys.readouterr().err


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_ten_thousand_rows_are_paged_and_the_ticked_make_a_list(tmp_path):
    odd = [str(tmp_path / name) for name in (HOSTILE, "space ", os.fsdecode(b"\xe9.jpg"))]
    for name in odd:
        Path(name).touch()
    thumbnail = encoded(np.zeros((8, 8, 3), np.uint8), "WEBP")
    (destination,) = claim([tmp_path / "review.html"], action="review", source=tmp_path)
    sheet = Sheet(destination, "cutout", 0.95)
    for index in range(9_996):
        sheet.add(Outcome(f"{tmp_path}/{index}.jpg", "done", (), 0.99, thumbnails=(thumbnail,) * 2))
    for name in (*odd, f"{tmp_path}/two\nlines.jpg"):
        sheet.add(Outcome(name, "failed", error=f"{name}: <b>broken</b>"))
    sheet.write()
    sheet.close()

    with browser() as chromium:
        page, faults = chromium.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.goto((tmp_path / "review.html").as_uri())
        assert "10,000 in all, 4 failed" in page.inner_text("#summary")
        assert page.locator("article").count() == 60
        assert page.locator("article").first.inner_text().split() == [
            *HOSTILE.split(),
            "Failed:",
            "<b>broken</b>",
        ]
        page.click("#next")
        page.keyboard.press("Space")
        page.select_option("#show", "failed")
        page.click("#tick-all")
        with page.expect_download() as coming:
            page.click("#save")
        assert list(read_list(coming.value.path())) == [*odd, f"{tmp_path}/56.jpg"]
    assert faults == []

"""``popout serve`` on loopback: throughput beside the batch command, memory, and a click."""

from __future__ import annotations

import http.client
import statistics
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
from PIL import Image
from skimage.segmentation import slic

from benchmarks.batch import PHOTOS
from benchmarks.common import copies, large_photo, run_parts, table, timed
from tests.programs import POPOUT, serving
from tests.web.browser import browser, settle
from workbench.timing import race

MEGAPIXELS = (0.1, 2, 12, 24)


def post_all(url: str, path: str, bodies: Sequence[bytes], clients: int) -> float:
    """Send every body, and return the seconds that took. Any error ends the benchmark."""
    local = threading.local()

    def post(body: bytes) -> None:
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        local.connection.request("POST", path, body)
        response = local.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(content)

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(post, bodies))
    return time.perf_counter() - started


def load(folder: Path) -> None:
    """Cut-outs of ECSSD's photos: eight clients, five times round"""
    bodies = [path.read_bytes() for path in PHOTOS]
    photos = copies(folder / "in", PHOTOS, 2000)
    rows: list[list[object]] = [
        [
            "the batch command",
            round(2000 / timed(*POPOUT, "cutout", photos, "-o", folder / "out")[0]),
            "",
        ]
    ]
    with serving() as (process, url):
        for done in range(1, 6):
            rate = len(bodies) / post_all(url, "/v1/cutout", bodies, 8)
            held = psutil.Process(process.pid).memory_info().rss
            rows.append([f"after {done * len(bodies):,} requests", round(rate), round(held / 1e6)])
    table(["", "photos a second", "MB"], rows)


_UNTIL_SHOWN = """(type) => { window.elapsed = new Promise((resolve) => {
    document.addEventListener(type, () => {
        const started = performance.now();
        document.querySelector("#after").onload = () => resolve(performance.now() - started);
    }, { capture: true, once: true });
}); }"""


def click(folder: Path) -> None:
    """In Chromium, until the new cut-out is shown: the median of five. Y is SLIC on 400×300"""
    rows, small = [], np.asarray(Image.open(PHOTOS[0]).convert("RGB").resize((400, 300)))
    unit = 1000 * race({"Y": lambda photo: slic(photo, 300, 20)}, [small], rounds=9)["Y"]
    with serving() as (_, url), browser() as chromium:
        page = chromium.new_page(viewport={"width": 1300, "height": 900})
        page.goto(url)
        page.wait_for_selector("#welcome")
        for size in MEGAPIXELS:
            photo, times = large_photo(folder, size), {"change": [], "pointerup": []}
            for event in [*times] * 5:
                page.evaluate(_UNTIL_SHOWN, event)
                if event == "change":
                    page.set_input_files("#file", photo)
                else:
                    page.click("#surface", position={"x": 30, "y": 30})
                times[event].append(page.evaluate("window.elapsed"))
                time.sleep(0.1)
                settle(page)
                if event == "pointerup":
                    page.click("#forget")
            new, clicked = map(statistics.median, times.values())
            rows.append([f"{size:g}", round(new), round(clicked), round(clicked / unit, 1)])
    table(["megapixels", "a new photo, ms", "a click, ms", "a click, Y"], rows)


if __name__ == "__main__":
    run_parts(__doc__, load, click)

"""The speeds that Popout aims at, each beside its peer in the same run, on one core.

Y is scikit-image's SLIC on a 400×300 photo. For the part ``sr``, first run
``pip install --no-deps --target FOLDER opencv-contrib-python-headless``, and give that folder in
``OPENCV_CONTRIB``: it cannot share an environment with our OpenCV.
"""

from __future__ import annotations

import compileall
import contextlib
import functools
import io
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage.segmentation import slic

import popout
from benchmarks.actions import thumbnail
from benchmarks.common import large_photo, pairs, run_parts, table, timed
from tests.programs import POPOUT
from workbench.timing import race

HEADER = ["", "ms", "peer, ms", "result", "wanted"]
PHOTOS = ("ja-san-miguel", "rachel-hisko")


@functools.cache
def small_photos() -> list[np.ndarray]:
    """Twelve photos of 400×300."""
    return [photo for photo, _ in pairs(count=200) if photo.shape[:2] == (300, 400)][:12]


def yardstick(photo: np.ndarray) -> np.ndarray:
    return slic(photo, 300, 20)


def row(name: str, ours: float, theirs: float, result: str, wanted: str) -> list[str]:
    return [name, f"{ours * 1e3:.4g}", f"{theirs * 1e3:.4g}", result, wanted]


def faster(name: str, ours: float, theirs: float, wanted: float) -> list[str]:
    return row(name, ours, theirs, f"{theirs / ours:.2f}×", f"≥ {wanted:g}×")


def in_y(name: str, job: Callable[[Path], object], photo: Path, wanted: float) -> list[str]:
    runners = {"ours": job, "Y": lambda _: [yardstick(small) for small in small_photos()[:4]]}
    ours, four = race(runners, [photo]).values()
    return row(name, ours, four / 4, f"{4 * ours / four:.1f} Y", f"≤ {wanted:g} Y")


def cut_out_to_png(photo: Path) -> bytes:
    return popout.encode(popout.cutout(photo), "png")


def png(folder: Path) -> None:
    """Saving a 16-megapixel cut-out as PNG, beside Pillow's default"""
    cut, sizes = popout.cutout(large_photo(folder, 16)), {}

    def ours(pixels: np.ndarray) -> None:
        sizes["ours"] = len(popout.encode(pixels, "png"))

    def pillow(pixels: np.ndarray) -> None:
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        sizes["Pillow"] = file.tell()

    times = race({"ours": ours, "Pillow": pillow}, [cut], 1)
    larger = ["its size", "", "", f"{sizes['ours'] / sizes['Pillow'] - 1:+.0%}", "≤ +15%"]
    table(HEADER, [faster("PNG", times["ours"], times["Pillow"], 6), larger])


def cutout(folder: Path) -> None:
    """From a 24-megapixel baseline JPEG to a cut-out PNG"""
    table(HEADER, [in_y(n, cut_out_to_png, large_photo(folder, 24, n), 14) for n in PHOTOS])


def thumbnails(folder: Path) -> None:
    """From a baseline JPEG to a 256×256 thumbnail, beside libvips' attention crop"""
    runners = {
        method or "the default": functools.partial(popout.crop, size=(256, 256), method=method)
        for method in (None, "guided")
    }
    rows = []
    for size, wanted in {0.1: 1, 2: 1, 16: 1.3, 24: 1.3}.items():
        photos = [large_photo(folder, size, name) for name in PHOTOS]
        times = race({**runners, "libvips": thumbnail}, photos, 5)
        rows += [faster(f"{m}, {size:g} MP", times[m], times["libvips"], wanted) for m in runners]
    table(HEADER, rows)


def maps(_: Path) -> None:
    """From pixels to a map, beside Y"""
    wanted = {"guided": 4, "ranking": 6.5}
    runners = {method: functools.partial(popout.saliency, method=method) for method in wanted}
    photos = [photo for photo, _ in pairs() if photo.shape[:2] == (300, 400)][:100]
    times = race({**runners, "Y": yardstick}, photos)
    rows = [faster(method, times[method], times["Y"], wanted[method]) for method in wanted]
    each = [race({"guided": runners["guided"]}, [photo], 1)["guided"] for photo in photos]
    rows.append(faster("guided, the median photo", statistics.median(each), times["Y"], 4))
    table(HEADER, rows)


def race_sr() -> list[float]:
    peer = cv2.saliency.StaticSaliencySpectralResidual_create()
    runners = {
        "ours": functools.partial(popout.saliency, method="sr"),
        "alone": popout.detector("sr").detect,
        "OpenCV": peer.computeSaliency,
    }
    return list(race(runners, small_photos(), 25).values())


def sr(_: Path) -> None:
    """The spectral residual, beside OpenCV's"""
    if not (contrib := os.environ.get("OPENCV_CONTRIB")):
        print("Left out: OPENCV_CONTRIB is not set.\n")
        return
    path = os.pathsep.join([contrib, *sys.path])
    ours, alone, theirs = elsewhere("race_sr()", PYTHONPATH=path)
    table(
        HEADER,
        [faster("popout.saliency", ours, theirs, 1), faster("its detector", alone, theirs, 1)],
    )


def carving(folder: Path) -> None:
    """Carving a baseline JPEG"""
    photo, panorama = large_photo(folder, 24), folder / "panorama.jpg"
    with Image.open(photo) as image:
        narrower = round(0.9 * image.width), image.height
        Image.fromarray(np.tile(image.resize((600, 400)), (1, 50, 1))).save(panorama, quality=92)
    rows = [
        in_y("24 MP to 90% width", functools.partial(popout.carve, size=narrower), photo, 25),
        in_y(
            "30000×400 to 1200×630", functools.partial(popout.carve, size=(1200, 630)), panorama, 30
        ),
    ]
    table(HEADER, rows)


def start(folder: Path) -> None:
    """One small photo from the shell: beside importing the libraries, and the very first time"""
    photo, fresh = large_photo(folder, 0.1), os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = functools.partial(timed, *POPOUT, "cutout", photo, "-o", env=fresh)
    heavy = "import numba, scipy.linalg, cv2, onnxruntime, PIL.Image"
    compileall.compile_dir(Path(popout.__file__).parent, quiet=1)  # As installing does.
    with on_cores(1):
        first = command(folder / "first.png")[0]
        rounds = [
            (timed(sys.executable, "-c", heavy)[0], command(folder / f"{n}.png")[0])
            for n in range(5)
        ]
    imports, later = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        row("against the imports", later, imports, f"{later / imports:.2f}×", "≤ 1.4×"),
        row("the first, against a later one", first, later, f"{first / later:.2f}×", "≤ 3×"),
    ]
    table(HEADER, rows)


def race_cutout(photo: str, threads: int) -> list[float]:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    cv2.setNumThreads(threads)
    return list(race({"ours": cut_out_to_png}, [Path(photo)], 5).values())


def cores(folder: Path) -> None:
    """From a 24-megapixel baseline JPEG to a cut-out PNG: two cores, beside one"""
    photo, times = str(large_photo(folder, 24)), []
    for count in (2, 1):
        with on_cores(count):
            times += elsewhere(f"race_cutout({photo!r}, {count})")
    table(HEADER, [faster("two cores", times[0], times[1], 1.5)])


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Hold the processes that start meanwhile to this many cores, where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def elsewhere(call: str, **variables: str) -> list[float]:
    """The result of calling one of this module's functions in another process."""
    line = [sys.executable, "-c", f"from benchmarks import targets; print(targets.{call})"]
    return json.loads(subprocess.check_output(line, env=os.environ | variables))


if __name__ == "__main__":
    run_parts(__doc__, png, cutout, thumbnails, maps, sr, carving, start, cores)

"""Every method and action, through every interface, at 0.1, 2 and 24 megapixels."""

from __future__ import annotations

import functools
import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import seam_carving
from PIL import Image
from skimage.segmentation import slic

from benchmarks.actions import thumbnail
from benchmarks.common import copies, large_photo, run_parts, table, timed
from benchmarks.service import post_all
from popout.actions import ACTIONS, Action, configure
from popout.analysis import AnalysisOptions, detect
from popout.delivery import encoding
from popout.detectors import usable_methods
from popout.image.read import read
from tests.programs import POPOUT, serving
from workbench.timing import race

BATCHES = {0.1: 100, 2: 20, 24: 4}
"""Photos in a batch, by megapixels."""


def decode(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path))


def in_library(shared: AnalysisOptions, action: Action, format: str, photo: Path) -> list[bytes]:
    return [encoding.encode(r, format) for r in action.results(action.analyse(read(photo), shared))]


def peers(
    method: str, action: str, size: float, width: int
) -> tuple[str, Callable[[Path], object]]:
    """The nearest tool for the job. The slow ones sit out the largest photo."""
    if action == "crop":
        return "libvips", thumbnail
    if action == "carve" and size < 24:
        return "seam-carving", lambda p: seam_carving.resize(
            decode(p), (width, Image.open(p).height)
        )
    if action == "map" and method.startswith("mil") and size < 2:
        return "mean shift", lambda p: cv2.pyrMeanShiftFiltering(decode(p), 15, 10.5, maxLevel=0)
    if action == "map" and method in ("guided", "network", "ranking", "mr") and size < 24:
        return "SLIC", lambda p: slic(decode(p), 300, 20)
    return "decoding", decode


def interfaces(folder: Path) -> None:
    """Milliseconds for each photo, from a JPEG to an encoded result, on one core"""
    cases = [("map", method) for method in usable_methods()]
    cases += [(action, "guided") for action in ACTIONS if action != "map"]
    with serving() as (_, url):
        for size, count in BATCHES.items():
            photo, rows = large_photo(folder, size), []
            many = copies(folder / f"in{size}", [photo], count)
            width, height = round(0.9 * Image.open(photo).width), Image.open(photo).height
            for name, method in cases:
                options = {"crop": {"size": "256x256"}, "carve": {"size": f"{width}x{height}"}}.get(
                    name, {}
                )
                options["method"] = method
                shared, action = configure(name, **options)
                format = encoding.output_format(action, None, ".jpg")
                flags = [word for key, value in options.items() for word in (f"--{key}", value)]
                query = f"/v1/{name}?" + "&".join(
                    f"{key}={value}" for key, value in options.items()
                )
                peer, run_peer = peers(method, name, size, width)
                runners = {
                    "analysis": lambda p, s=shared: detect(read(p), s),
                    "library": functools.partial(in_library, shared, action, format),
                    "http": lambda p, q=query: post_all(url, q, [p.read_bytes()], 1),
                    "peer": run_peer,
                }
                times = race(runners, [photo], 5 if size < 2 else 1)
                out = folder / f"{name}-{method}-{size}"
                command, peak = timed(*POPOUT, name, photo, "-o", out / "one", *flags)
                batch = (
                    timed(*POPOUT, name, many, "-o", out / "all", "--jobs", 1, *flags)[0] / count
                )
                figures = (times["analysis"], times["library"], command, batch, times["http"])
                rival = f"{peer} {times['peer'] * 1e3:.0f}"
                rows.append([f"{name} {method}", *(round(t * 1e3) for t in figures), peak, rival])
            columns = [
                "analysis",
                "library",
                "command",
                f"batch of {count}",
                "HTTP",
                "peak MB",
                "peer",
            ]
            table([f"{size:g} megapixels", *columns], rows)


def start(folder: Path) -> None:
    """Start-up, with and without compiled kernels"""
    photo, fresh = large_photo(folder, 0.1), os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    cutout = functools.partial(timed, *POPOUT, "cutout", photo, "-o", env=fresh)
    first = cutout(folder / "first.png")[0]
    heavy = "import numba, scipy.linalg, cv2, onnxruntime, PIL.Image"
    rounds = [
        (
            timed(sys.executable, "-c", heavy)[0],
            timed(*POPOUT, "--help")[0],
            cutout(folder / f"{n}.png")[0],
        )
        for n in range(7)
    ]
    imports, usage, later = map(statistics.median, zip(*rounds, strict=True))
    times = {heavy: imports, "popout --help": usage, "popout cutout": later, "its first run": first}
    times["popout warm, after that"] = timed(*POPOUT, "warm", env=fresh)[0]
    table(
        ["", "seconds", "times the import"],
        [[n, f"{t:.2f}", f"{t / imports:.1f}"] for n, t in times.items()],
    )


if __name__ == "__main__":
    run_parts(__doc__, start, interfaces)

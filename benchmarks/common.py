"""Data, clocks and tables for the benchmarks."""

from __future__ import annotations

import argparse
import itertools
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from workbench.data import DATA


def pairs(name: str = "ECSSD", count: int | None = None) -> list[tuple[np.ndarray, np.ndarray]]:
    """Up to ``count`` decoded photos with their masks, evenly spread over a data set."""
    photos = sorted((DATA / name / "images").iterdir())
    photos = photos[:: max(1, len(photos) // (count or len(photos)))][:count]
    masks = (DATA / name / "masks" / f"{photo.stem}.png" for photo in photos)
    return [
        (
            np.asarray(Image.open(photo).convert("RGB")),
            np.asarray(Image.open(mask).convert("L")) > 128,
        )
        for photo, mask in zip(photos, masks, strict=True)
    ]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for values in rows:
        print(
            "|",
            " | ".join(f"{v:.3f}" if isinstance(v, float) else str(v) for v in values),
            "|",
            flush=True,
        )
    print()


_WATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(*command: object, **options: Any) -> tuple[float, int]:
    """Run a command. Return its seconds, and the peak megabytes of its largest process."""
    line = [sys.executable, "-c", _WATCH, *map(str, command)]
    seconds, peak = subprocess.run(
        line, check=True, stdout=subprocess.PIPE, **options
    ).stdout.split()
    return float(seconds), round(int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def large_photo(folder: Path, megapixels: float, name: str = "ja-san-miguel") -> Path:
    """One of the large photos, as a baseline JPEG of this size, as a camera would save it."""
    image = Image.open(next((DATA / "photos" / "large").glob(f"{name}*")))
    scale = math.sqrt(megapixels * 1e6 / (image.width * image.height))
    path = folder / f"{name}-{megapixels:g}.jpg"
    image.resize((round(image.width * scale), round(image.height * scale))).save(path, quality=92)
    return path


def copies(folder: Path, photos: Sequence[Path], count: int) -> Path:
    """Fill a new folder with ``count`` photos, going round ``photos``."""
    folder.mkdir()
    for index, photo in zip(range(count), itertools.cycle(photos)):
        shutil.copy(photo, folder / f"{index:05}.jpg")
    return folder


def run_parts(description: str | None, *parts: Callable[[Path], None]) -> None:
    """Run the parts named on the command line, or all. Each gets a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in parts))
    known = {part.__name__: part for part in parts}
    for name in parser.parse_args().parts or known:
        if name not in known:
            parser.error(f"there is no part named {name}")
        print(f"## {known[name].__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            known[name](Path(folder))

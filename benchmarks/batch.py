"""Batch jobs: scaling over cores and Dask, memory, and the cost of a second run."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from PIL import Image

from benchmarks.common import copies, run_parts, table, timed
from tests.programs import POPOUT, cluster
from workbench.data import DATA

PHOTOS = sorted((DATA / "ECSSD" / "images").glob("*.jpg"))
LOOP = """
import pathlib, sys, popout
for path in pathlib.Path(sys.argv[1]).iterdir():
    analysis = popout.analyse(path)
    popout.save(popout.cutout(analysis), f"{sys.argv[2]}/{path.stem}.png", source=analysis)
"""


def throughput(folder: Path) -> None:
    """Cut-outs of 2,000 ECSSD photos, from start to exit"""
    photos, count = copies(folder / "in", PHOTOS, 2000), 2000

    def job(name: str, *options: object) -> float:
        return timed(*POPOUT, "cutout", photos, "-o", folder / name, *options)[0]

    timed(*POPOUT, "warm", "--method", "guided")
    times = {
        "a plain loop over the library": timed(sys.executable, "-c", LOOP, photos, folder / "loop")[
            0
        ],
        "--jobs 1": job("one", "--jobs", 1),
        "--jobs 2": job("two", "--jobs", 2),
        "--jobs 2, run again": job("two", "--jobs", 2),
    }
    with cluster(os.environ, folder) as (address, _):
        times["Dask, two workers"] = job("dask", "--scheduler", address)
    table(
        ["", "seconds", "photos a second"],
        [[n, f"{t:.2f}", round(count / t)] for n, t in times.items()],
    )


def memory(folder: Path) -> None:
    """The peak memory of the largest process, over small photos of mixed sizes"""
    small = [folder / f"{index}.jpg" for index in range(200)]
    for index, path in enumerate(small):
        image = Image.open(PHOTOS[index]).convert("RGB")
        image.thumbnail((100 + index, 100 + index))
        image.save(path)
    rows = []
    for count in (2000, 20_000):
        photos = copies(folder / f"in{count}", small, count)
        line = [*POPOUT, "mask", photos, "-o", folder / f"out{count}"]
        (first, peak), (second, parent) = timed(*line), timed(*line)
        rows.append([count, peak, parent, f"{first:.1f}", f"{second / first:.1%}"])
    table(["photos", "peak MB", "run again: MB", "seconds", "run again: share of that"], rows)


if __name__ == "__main__":
    run_parts(__doc__, throughput, memory)

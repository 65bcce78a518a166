"""Data, clocks and tables for the benchmarks."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("POPOUT_DATA", ROOT.parent / "shared" / "data"))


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


def race(
    runners: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], rounds: int = 3
) -> dict[str, float]:
    """Mean seconds for one input. The runners take turns, and each one's median round counts."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for run in runners.values():
        run(inputs[0])
    for _ in range(rounds):
        for name, run in runners.items():
            started = time.perf_counter()
            for item in inputs:
                run(item)
            times[name].append((time.perf_counter() - started) / len(inputs))
    return {name: statistics.median(found) for name, found in times.items()}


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

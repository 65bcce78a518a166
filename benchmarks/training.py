"""Adapting a method to 100 photos of an unusual kind, and its error on 50 more."""

from __future__ import annotations

from pathlib import Path

import numpy as np

import popout
from benchmarks import unusual
from benchmarks.common import run_parts, table, timed
from popout.datasets import read_mask
from tests.programs import POPOUT


def _errors(folder: Path, method: str | Path) -> tuple[float, float]:
    """1 − IoU of the map above a half, and of the finished mask."""
    errors, detector = [], popout.detector(method)
    for photo in sorted(folder.glob("*.jpg")):
        analysis, truth = (
            popout.analyse(photo, method=detector),
            read_mask(photo.with_suffix(".png")),
        )
        found = analysis.saliency > 0.5, popout.mask(analysis)
        errors.append([1 - (mask & truth).sum() / max(1, (mask | truth).sum()) for mask in found])
    return tuple(np.mean(errors, axis=0).tolist())


def _adapt(folder: Path, method: str) -> None:
    rows = []
    for kind in unusual.KINDS:
        pairs, model = kind(), folder / f"{kind.__name__}.model"
        given = unusual.write(pairs, 100, folder / kind.__name__ / "given")
        fresh = unusual.write(pairs, 50, folder / kind.__name__ / "fresh")
        seconds, peak = timed(*POPOUT, "train", given, "-o", model, "--method", method, "--jobs", 2)
        before, after = _errors(fresh, "guided"), _errors(fresh, model)
        rows.append([kind.__doc__, before[0], after[0], before[1], after[1], round(seconds), peak])
    header = ["map: guided", "adapted", "mask: guided", "adapted", "seconds", "peak MB"]
    table(["1 − IoU", *header], rows)


def guided(folder: Path) -> None:
    """Adapted from guided, with two workers"""
    _adapt(folder, "guided")


def large(folder: Path) -> None:
    """Adapted from guided-large, with two workers"""
    _adapt(folder, "guided-large")


run_parts(__doc__, guided, large)

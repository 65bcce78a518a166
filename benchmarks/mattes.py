"""Cut-outs against true mattes, and how well confidence foretells them."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

import popout
from benchmarks.common import table
from popout.datasets import load_dataset
from popout.detectors import DEFAULT
from popout.scoring.measures.mattes import score_matte
from workbench.data import DATA

GOOD = 0.97
"""The soft IoU from which a cut-out counts as good."""


class Scored(NamedTuple):
    soft_iou: float
    edge_error: float
    confidence: float


def scores(folder: Path, method: str) -> dict[str, Scored]:
    """Each photo's, by its name."""
    found = {}
    for sample in load_dataset(folder):
        analysis = popout.analyse(sample.photo, method=method)
        measured = score_matte(popout.alpha(analysis), sample.alpha())
        found[sample.name] = Scored(**measured, confidence=analysis.confidence)
    return found


def summary(photos: list[Scored]) -> list[object]:
    overlap, error, confidence = np.transpose(photos)
    good, distance = np.mean(overlap >= GOOD), np.abs(confidence - overlap).mean()
    return [len(photos), overlap.mean(), error.mean(), f"{good:.0%}", distance]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.mattes", description=__doc__)
    parser.add_argument("methods", nargs="*", default=[DEFAULT], metavar="METHOD")
    kinds = sorted(path for path in (DATA / "mattes").glob("*") if path.is_dir())
    methods, studio = parser.parse_args().methods, DATA.parent / "cases" / "studio"
    if not kinds:
        parser.error(f"{DATA / 'mattes'} holds no data set; set POPOUT_DATA")
    for method in methods:
        print(f"## {method}\n", flush=True)
        photos = {kind.name: list(scores(kind, method).values()) for kind in kinds}
        photos["all"] = [photo for each in photos.values() for photo in each]
        table(
            [
                "kind",
                "photos",
                "soft IoU",
                "edge error",
                f"at {GOOD} or more",
                "confidence's distance",
            ],
            ([kind, *summary(each)] for kind, each in photos.items()),
        )
        if studio.is_dir():
            rows = ([name, *scene] for name, scene in scores(studio, method).items())
            table(["studio scene", "soft IoU", "edge error", "confidence"], rows)
        else:
            print(f"No studio scenes: {studio} is absent.\n")


if __name__ == "__main__":
    main()

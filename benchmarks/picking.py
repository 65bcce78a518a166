"""How well one thing is picked from a click or a box, and then corrected."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from skimage.segmentation import slic

import popout
from benchmarks.common import pairs, run_parts, table
from popout.image.shapes import innermost, overlap
from workbench.timing import race

METHODS = "guided", "guided-large", "ranking"
LOOSE, SLOPPY = (0.05, 0.2), (-0.1, 0.1)


def box_around(truth: np.ndarray) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect(truth.view(np.uint8))
    return left, top, left + width, top + height


def drawn_box(truth: np.ndarray, least: float, most: float) -> tuple[int, ...]:
    """The object's box, with each side moved outwards by a random share of its size."""
    left, top, right, bottom = box = box_around(truth)
    shares = np.random.default_rng(np.count_nonzero(truth)).uniform(least, most, 4)
    moved = box + shares * (left - right, top - bottom, right - left, bottom - top)
    return tuple(np.rint(moved).clip(0, truth.shape[::-1] * 2).astype(int).tolist())


def corrected(analysis: popout.Analysis, mask: np.ndarray, truth: np.ndarray) -> popout.Analysis:
    """Add a hint at the innermost point of the largest wrong area."""
    areas = []
    for kind, wrong in (("include", truth & ~mask), ("exclude", mask & ~truth)):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(wrong.view(np.uint8), connectivity=4)
        if len(stats) > 1:
            areas.append((kind, labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()))
    if not areas:
        return analysis
    kind, area = max(areas, key=lambda found: found[1].sum())
    return analysis.steer(**{kind: innermost(area)})


def overlaps(
    analysis: popout.Analysis, mark: tuple[int, ...], truth: np.ndarray, corrections: int = 0
) -> list[float]:
    """The mask's IoU after selecting, and after each correction."""
    try:
        analysis = analysis.steer(select=mark)
    except popout.OptionError:  # It picked nothing.
        return [0.0] * (1 + corrections)
    masks = [popout.mask(analysis)]
    for _ in range(corrections):
        analysis = corrected(analysis, masks[-1], truth)
        masks.append(popout.mask(analysis))
    return [overlap(mask, truth) for mask in masks]


def scores(photo: np.ndarray, truth: np.ndarray, method: str) -> list[float]:
    """One photo's figure for each column of :func:`accuracy`."""
    analysis = popout.analyse(photo, method=method)
    click, box = (overlaps(analysis, mark(truth), truth, 3) for mark in (innermost, box_around))
    loose, sloppy = (overlaps(analysis, drawn_box(truth, *slip), truth) for slip in (LOOSE, SLOPPY))
    return [click[0], click[3], box[0], box[3], *loose, *sloppy]


def accuracy(_: Path) -> None:
    """IoU of the full-size mask with one object, on COCO-objects"""
    photos, then = pairs("COCO-objects"), "and three corrections"
    rows = ([m, *np.mean([scores(*pair, m) for pair in photos], axis=0)] for m in METHODS)
    table(["", "one click", then, "the box", then, "a loose box", "a sloppy box"], rows)


def speed(_: Path) -> None:
    """From a hint to the new map, in Y: scikit-image's SLIC on a 400×300 photo"""
    photos = [(cv2.resize(photo, (400, 300)), photo, t) for photo, t in pairs("COCO-objects", 12)]
    rows = []
    for method in METHODS[:2]:
        items = [
            {"small": small, "analysis": popout.analyse(photo, method=method), "truth": truth}
            for small, photo, truth in photos
        ]

        def first(item: dict) -> object:
            item["selected"] = item["analysis"].steer(select=box_around(item["truth"]))
            return item["selected"].saliency

        times = race({"first": first}, items, rounds=1)
        for item in items:
            item["point"] = innermost(item["truth"])
            item["corner"] = box_around(item["truth"])[:2]
        runners = {
            "Y": lambda item: slic(item["small"], 300, 20),
            "correction": lambda item: item["selected"].steer(include=item["corner"]).saliency,
            "new thing": lambda item: item["analysis"].steer(select=item["point"]).saliency,
        }
        times |= race(runners, items, rounds=1)  # A second round would find each one remembered.
        names = "first", "correction", "new thing"
        rows.append([method, *(f"{times[name] / times['Y']:.2f}" for name in names)])
    table(["", "the first hint", "a correction", "a click on a new thing"], rows)


if __name__ == "__main__":
    run_parts(__doc__, accuracy, speed)

"""How well one thing is picked from a click or a box, and then corrected."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from skimage.segmentation import slic

import popout
from benchmarks.common import pairs, run_parts, table
from popout.image.shapes import innermost, overlap
from workbench.timing import race

METHODS = "guided", "guided-large", "ranking"


def box_around(truth: np.ndarray) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect(truth.view(np.uint8))
    return left, top, left + width, top + height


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


def overlaps(analysis: popout.Analysis, mark: tuple[int, ...], truth: np.ndarray) -> list[float]:
    """The mask's IoU after selecting, and after each of three corrections."""
    try:
        analysis = analysis.steer(select=mark)
    except popout.OptionError:  # It picked nothing.
        return [0.0] * 4
    masks = [popout.mask(analysis)]
    for _ in range(3):
        analysis = corrected(analysis, masks[-1], truth)
        masks.append(popout.mask(analysis))
    return [overlap(mask, truth) for mask in masks]


def accuracy(_: Path) -> None:
    """IoU of the full-size mask with one object, on COCO-objects"""
    photos = pairs("COCO-objects")

    def scores(method: str) -> Iterator[list[float]]:
        for photo, truth in photos:
            analysis = popout.analyse(photo, method=method)
            click, box = (overlaps(analysis, m(truth), truth) for m in (innermost, box_around))
            yield [click[0], click[3], box[0], box[3]]

    rows = ([method, *np.mean(list(scores(method)), axis=0)] for method in METHODS)
    table(["", "one click", "and three corrections", "the box", "and three corrections"], rows)


def speed(_: Path) -> None:
    """From a hint to the new map, in Y: scikit-image's SLIC on a 400×300 photo"""
    photos = [(cv2.resize(photo, (400, 300)), photo, t) for photo, t in pairs("COCO-objects", 12)]
    rows = []
    for method in METHODS:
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

"""Faces in crops, beside libvips and smartcrop.py, and the face detector itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pyvips
import smartcrop
from PIL import Image

import popout
from benchmarks.common import run_parts, table
from popout._types import Box, Size
from popout.actions.framing import scaled_within
from workbench.data import DATA, labelled_faces
from workbench.timing import race

SHAPES = (1, 1), (9, 16), (3, 1)


def main_faces(boxes: np.ndarray) -> np.ndarray:
    """Those at least half as tall as the tallest, and at least 30 pixels."""
    heights = boxes[:, 3] - boxes[:, 1]
    return boxes[heights >= max(30, heights.max(initial=0) / 2), :4]


def shared(boxes: np.ndarray, box: Box) -> np.ndarray:
    sides = np.minimum(boxes[:, 2:4], box[2:4]) - np.maximum(boxes[:, :2], box[:2])
    return sides.clip(min=0).prod(axis=1)


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:4] - boxes[:, :2]).prod(axis=1)


def osie() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each photo, with its faces' boxes and scores."""
    found = []
    for name, faces in labelled_faces(DATA / "OSIE").items():
        image = Image.open(DATA / "OSIE" / "images" / name).convert("RGB")
        faces[:, :4] = faces[:, :4].clip(0, image.size * 2)
        found.append((np.asarray(image), faces))
    return found


def blind(job: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """``job``, finding no faces."""

    def run(argument: Any) -> Any:
        with mock.patch.object(popout.Analysis, "faces", []):
            return job(argument)

    return run


def corners(photo: np.ndarray) -> dict[str, Callable[[Size], tuple[int, int]]]:
    """For each tool, the left and top that it gives a box of some size."""
    height, width = photo.shape[:2]

    def ours(size: Size) -> tuple[int, int]:
        return popout.crop_box(photo, size=size)[:2]

    def vips(size: Size) -> tuple[int, int]:
        cropped = pyvips.Image.new_from_array(photo).smartcrop(*size)
        return -cropped.xoffset, -cropped.yoffset

    def smart(size: Size) -> tuple[int, int]:
        found = smartcrop.SmartCrop().crop(Image.fromarray(photo), *size, min_scale=1)["top_crop"]
        return min(found["x"], width - size[0]), min(found["y"], height - size[1])

    return {
        "Popout": ours,
        "Popout, blind to faces": blind(ours),
        "libvips, attention": vips,
        "smartcrop.py": smart,
        "the centre": lambda size: ((width - size[0]) // 2, (height - size[1]) // 2),
    }


def crops(_: Path) -> None:
    """OSIE at 1:1, 9:16 and 3:1: crops that needlessly lose a main face, or slice one"""
    lost: dict[str, list[bool]] = {}
    sliced: dict[str, list[bool]] = {}
    for photo, labels in osie():
        if not len(faces := main_faces(labels)):
            continue
        tools, span = corners(photo), faces[:, 2:].max(axis=0) - faces[:, :2].min(axis=0)
        for size in (scaled_within(photo.shape[1::-1], shape) for shape in SHAPES):
            for name, corner in tools.items():
                left, top = corner(size)
                inside = shared(faces, Box(left, top, left + size[0], top + size[1])) / areas(faces)
                sliced.setdefault(name, []).append(((inside > 0.1) & (inside < 0.9)).any())
                if (span <= size).all():
                    lost.setdefault(name, []).append(inside.min() < 0.95)
    table(
        ["", f"lost, of {len(lost['Popout'])}", f"sliced, of {len(sliced['Popout'])}"],
        [[name, f"{np.mean(lost[name]):.1%}", f"{np.mean(sliced[name]):.1%}"] for name in lost],
    )


def detector(_: Path) -> None:
    """OSIE: the labelled faces that popout.faces finds, at an IoU of 0.3, by their height"""
    heights, found, reported, matched = [], [], 0, 0
    for photo, labels in osie():
        boxes = np.reshape([face.box for face in popout.faces(photo)], (-1, 4))
        both = np.reshape([shared(boxes, label) for label in labels], (len(labels), len(boxes)))
        same = both > 0.3 * (areas(labels)[:, None] + areas(boxes) - both)
        heights += list(labels[:, 3] - labels[:, 1])
        found += list(same.any(axis=1))
        reported, matched = reported + len(boxes), matched + same.any(axis=0).sum()
    bands = np.digitize(heights, [30, 45, 70])
    table(
        ["under 30 px", "30 to 45", "45 to 70", "over 70", "reported faces with a label"],
        [
            [
                *(f"{np.sum(found, where=bands == k)} of {np.sum(bands == k)}" for k in range(4)),
                f"{matched} of {reported}",
            ]
        ],
    )


def speed(_: Path) -> None:
    """From an 800×600 JPEG to a thumbnail: what faces add"""
    paths = sorted((DATA / "OSIE" / "images").iterdir())[:40]

    rows = []
    for size in (256, 256), (144, 256), (384, 128):
        crop = functools.partial(popout.crop, size=size)
        seeing, unseeing = race({"with": crop, "without": blind(crop)}, paths).values()
        times = (f"{seconds * 1e3:.1f}" for seconds in (unseeing, seeing))
        rows.append(["{}×{}".format(*size), *times, f"{seeing / unseeing - 1:.0%}"])
    table(["size", "without, ms", "with, ms", "added"], rows)


if __name__ == "__main__":
    run_parts(__doc__, crops, detector, speed)

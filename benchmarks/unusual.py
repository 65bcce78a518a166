"""Kinds of photo that the default method gets wrong, made from DUTS-TR or drawn."""

from __future__ import annotations

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from workbench.data import DATA

Pair = tuple[np.ndarray, np.ndarray]
DUTS = DATA / "DUTS-TR"


def _pair(photo: Path) -> Pair:
    mask = Image.open(DUTS / "masks" / f"{photo.stem}.png").convert("L")
    return np.array(Image.open(photo).convert("RGB")), np.asarray(mask) > 128


def _shuffled(pattern: str, seed: int) -> Iterator[Pair]:
    photos = sorted((DUTS / "images").glob(pattern))
    return (_pair(photos[k]) for k in np.random.default_rng(seed).permutation(len(photos)))


def faces() -> Iterator[Pair]:
    """A part: only the faces, as ellipses in model-labelled boxes"""
    boxes, doubtful = defaultdict(list), set()
    with (DUTS / "faces.csv").open(newline="") as file:
        for name, *box, score in itertools.islice(csv.reader(file), 1, None):
            boxes[name].append(np.array(box, float))
            if float(score) < 0.85:  # These include cakes and hedgehogs.
                doubtful.add(name)
    for name in np.random.default_rng(0).permutation(sorted(boxes.keys() - doubtful)):
        if min(box[2] - box[0] for box in boxes[name]) >= 30:
            rgb, _ = _pair(DUTS / "images" / name)
            mask = np.zeros(rgb.shape[:2], np.uint8)
            for box in boxes[name]:
                cv2.ellipse(mask, ((box[:2] + box[2:]) / 2, box[2:] - box[:2], 0), 1, cv2.FILLED)
            yield rgb, mask > 0


def peppers() -> Iterator[Pair]:
    """One class: the pepper among three things pasted on a photo with a subject of its own"""
    random, others = np.random.default_rng(1), _shuffled("ILSVRC2012*", 1)
    for pepper, (rgb, _) in zip(_shuffled("n07720875*", 1), others, strict=False):
        mask = np.zeros(rgb.shape[:2], bool)
        things = [(pepper, True), (next(others), False), (next(others), False)]
        for index in random.permutation(3):
            (thing, inside), wanted = things[index]
            left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
            cut = np.dstack([thing, inside.view(np.uint8)])[top : top + height, left : left + width]
            scale = random.uniform(0.35, 0.55) * min(mask.shape) / max(width, height)
            cut = cv2.resize(cut, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            y, x = random.integers(np.subtract(mask.shape, cut.shape[:2]))
            window, covered = np.s_[y : y + cut.shape[0], x : x + cut.shape[1]], cut[..., 3] > 0
            rgb[window][covered], mask[window][covered] = cut[covered, :3], wanted
        yield rgb, mask


def stains() -> Iterator[Pair]:
    """Not the salient thing: faint brown stains on ordinary photos"""
    random = np.random.default_rng(2)
    for rgb, _ in _shuffled("ILSVRC2013*", 2):
        field = cv2.resize(
            random.normal(size=(6, 6)), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC
        )
        mask = field > np.quantile(field, random.uniform(0.8, 0.93))
        tint = random.normal((150, 110, 50), 12)
        rgb[mask] = rgb[mask] + random.uniform(0.35, 0.55) * (tint - rgb[mask])
        yield rgb, mask


def cells() -> Iterator[Pair]:
    """Another domain: drawn micrographs of faint cells, among bubbles and dark debris"""
    random = np.random.default_rng(3)
    while True:
        light = cv2.resize(
            random.normal(140, 14, (3, 3)), (400, 300), interpolation=cv2.INTER_CUBIC
        )
        cover, extras = np.zeros((300, 400), np.uint8), np.zeros((300, 400))
        for _ in range(random.integers(4, 12)):
            shape = random.uniform(0, (400, 300)), random.uniform(30, 75, 2), random.uniform(0, 180)
            cv2.ellipse(cover, shape, 1, cv2.FILLED)
        for thickness in random.choice([cv2.FILLED, 3], 5):
            centre, radius = random.integers((400, 300)).tolist(), int(random.integers(8, 35))
            cv2.circle(extras, centre, radius, random.uniform(-90, -40), int(thickness))
            if thickness == cv2.FILLED:
                cv2.circle(cover, centre, radius, 0, cv2.FILLED)
        grain = cv2.GaussianBlur(random.normal(0, 35, cover.shape), (0, 0), 1.5)
        grey = cv2.GaussianBlur(light + extras + cover * (grain - 8), (0, 0), 1)
        grey = (grey + random.normal(0, 5, cover.shape)).clip(0, 255).astype(np.uint8)
        yield np.dstack([grey] * 3), cover > 0


def ordinary() -> Iterator[Pair]:
    """For contrast, a kind that the default gets right: DUTS-TR as it is"""
    return _shuffled("*", 4)


KINDS = faces, peppers, stains, cells, ordinary


def write(pairs: Iterator[Pair], count: int, folder: Path) -> Path:
    """The next ``count`` pairs as a data set."""
    folder.mkdir(parents=True)
    for index, (rgb, mask) in enumerate(itertools.islice(pairs, count)):
        Image.fromarray(rgb).save(folder / f"{index:03}.jpg", quality=92)
        Image.fromarray(mask).save(folder / f"{index:03}.png")
    return folder

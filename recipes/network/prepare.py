"""Decode a data set once into arrays on disk."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import scenes
from PIL import Image

from popout import DataError
from popout.analysis.working import working_copy
from popout.evaluation import Dataset
from popout.image.read import read

SIDE = 352


def cached_photos(dataset: Dataset, work: Path) -> np.ndarray:
    """Return uint8 (N, SIDE, SIDE, 4): every photo squashed to a square, its mask as channel 3."""
    path, size = work / "photos.npy", (SIDE, SIDE)
    if not path.exists():
        partial = work / ".photos.npy"
        photos = np.lib.format.open_memmap(partial, "w+", np.uint8, (len(dataset), *size, 4))
        for row, sample in zip(photos, dataset, strict=True):
            source, mask = read(sample.photo), sample.mask()
            if mask.shape[::-1] != source.size:
                raise DataError(f"{sample.mask_file}: its size is not that of its photo")
            row[..., :3] = Image.fromarray(working_copy(source).rgb).resize(size)
            row[..., 3] = Image.fromarray(mask).convert("L").resize(size, Image.Resampling.BILINEAR)
        photos.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


def cached_close_ups(photos: np.ndarray, work: Path) -> np.ndarray:
    """Return the photos' subjects with a little room, as a matte's second look sees them."""
    path, size = work / "close-ups.npy", (256, 256)
    if not path.exists():
        partial, random = work / ".close-ups.npy", np.random.default_rng(0)
        close_ups = np.lib.format.open_memmap(partial, "w+", np.uint8, (len(photos), *size, 4))
        for row, photo in zip(close_ups, photos, strict=True):
            left, top, width, height = cv2.boundingRect(photo[..., 3].copy())
            # Some are cut by the frame, as a subject that fills a photo is.
            least = -0.2 if random.random() < 0.3 else 0.04
            room = random.uniform(least, 0.18, (2, 2)) * (width, height) + 8
            box = np.array([left, top, left + width, top + height]) + np.r_[-room[0], room[1]]
            left, top, right, bottom = box.clip(0, SIDE).astype(int)
            row[:] = cv2.resize(photo[top:bottom, left:right], size)[:, ::-1]
        close_ups.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


def held_out(count: int) -> np.ndarray:
    """The rows set aside for validation: a fixed twentieth of the data set, at most 500."""
    return np.sort(np.random.default_rng(0).permutation(count)[: min(500, max(1, count // 20))])


def cached_scenes(photos: np.ndarray, work: Path, count: int) -> np.ndarray:
    """Return uint8 (count, 640, 640, 5): each scene's colours, its bold mask and its alpha."""
    path = work / "scenes.npy"
    if not path.exists():
        stock = scenes.Stock(photos, training_rows(len(photos)))
        partial, shape = work / ".scenes.npy", (count, scenes.SIDE, scenes.SIDE, 5)
        made = np.lib.format.open_memmap(partial, "w+", np.uint8, shape)
        for seed, row in enumerate(made):
            row[..., :3], row[..., 4], row[..., 3] = scenes.scene(stock, seed)
        made.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


def training_rows(count: int) -> np.ndarray:
    """The rows that are not held out."""
    return np.setdiff1d(np.arange(count), held_out(count))


def reduced_scenes(made: np.ndarray, work: Path) -> np.ndarray:
    """Return the scenes as :func:`cached_photos` returns photos, with their bold masks.

    Only what is really opaque is 255.
    """
    path = work / "reduced-scenes.npy"
    if not path.exists():
        reduced = []
        for scene in made:
            parts = scene[..., :4], scene[..., 4]
            small, alpha = (cv2.resize(p, (SIDE, SIDE), None, 0, 0, cv2.INTER_AREA) for p in parts)
            small[..., 3] = np.where(alpha >= 245, 255, small[..., 3].clip(max=250))
            reduced.append(small)
        np.save(work / ".reduced-scenes.npy", np.stack(reduced))
        (work / ".reduced-scenes.npy").replace(path)
    return np.load(path, mmap_mode="r")

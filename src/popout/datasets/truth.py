"""Ground truth from what people marked: masks, mattes, several people's boxes, and fixations."""

from __future__ import annotations

import os
from collections.abc import Iterable

import cv2
import numpy as np

from popout._types import Bools, Box, Floats, Map, Numbers, Pixels, Size
from popout.errors import DataError
from popout.image.read import Readable, Source, read, read_map
from popout.image.resample import from_bytes


def read_mask(mask: Readable) -> Bools:
    """Return a file or an array as bool (H, W).

    The object is above 128 of 255, or the same share of a 0..1 or 16-bit range. In a mask that
    is never so bright, such as a dark red label, it is above half of the brightest value. In a
    cut-out it is what is opaque, however dark.
    """
    values: Numbers
    if isinstance(mask, np.ndarray) and mask.ndim == 2 and mask.size and mask.dtype.kind in "biuf":
        values = mask
    else:
        source = mask if isinstance(mask, Source) else Source(mask, as_stored=True)
        pixels = source.pixels()
        values = from_bytes(pixels[..., 3]) if _is_cutout(pixels) else read_map(source)
        if not values.any() and isinstance(mask, str | os.PathLike):
            values = _low_byte(mask, values)
    if values.dtype == bool:
        return values.view(bool)
    low, high = float(values.min()), float(values.max())
    if not 0 <= low <= high <= 65535:
        raise DataError(f"mask: values must lie in 0..65535, but they span {low:g} to {high:g}")
    level = next(top for top in (1, 255, 65535) if high <= top) * 128.5 / 255
    return values > (level if high > level else high / 2)


def read_alpha(matte: Readable) -> Map:
    """Return float32 (H, W) in 0..1: a cut-out's alpha channel, or else the picture's grey."""
    if isinstance(matte, np.ndarray) and matte.ndim == 2:
        return read_map(matte)
    pixels = read(matte).pixels()
    if pixels.shape[2] == 4 and pixels[..., 3].min() < 255:
        return from_bytes(pixels[..., 3])
    if not pixels[..., :3].any() and isinstance(matte, str | os.PathLike):
        return read_mask(matte).astype(np.float32)
    return read_map(matte if isinstance(matte, str | os.PathLike) else pixels)


def _is_cutout(pixels: Pixels) -> bool:
    """Whether a picture has transparency, and what shows is no black-and-white mask."""
    if pixels.shape[2] < 4 or pixels[..., 3].min() > 127:
        return False
    shown = pixels[pixels[..., 3] > 127][:, :3]
    white, black = (shown > 239).all(axis=1), (shown < 16).all(axis=1)
    return not white.any() or bool((white | black).mean() < 0.9)


def _low_byte(path: str | os.PathLike[str], black: Map) -> Numbers:
    """A 16-bit file of 0 and 1, or of 0 and 255, is black as a picture but is a mask."""
    stored = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH)
    return stored if stored is not None and stored.dtype == np.uint16 else black


def consensus(people: Iterable[Iterable[Box]], size: Size, share: float = 0.5) -> Bools:
    """Return the pixels that more than ``share`` of the people put in one of their boxes."""
    votes, count = np.zeros(size[::-1], np.int32), 0
    for boxes in people:
        marked = np.zeros(votes.shape, bool)
        for box in boxes:
            marked[Box(*(max(0, side) for side in box)).window] = True
        votes += marked
        count += 1
    return votes > share * count


def filter_fixations(points: Floats, keep: float = 0.9, clusters: int = 3) -> Floats:
    """Drop stray fixations as DUT-OMRON does: keep those nearest to their k-means centre.

    ``points`` is (N, 2). Those kept stay in order, and the result is the same on every run.
    """
    from scipy.cluster.vq import kmeans, vq

    points = np.asarray(points, float)
    if len(points) <= clusters:
        return points
    centres = kmeans(points, clusters, 10, 1e-5, True, seed=0)[0]
    nearest = np.argsort(vq(points, centres)[1], kind="stable")
    return points[np.sort(nearest[: max(1, round(keep * len(points)))])]

"""The colours of the subject and of the background, on a coarse grid over the photo."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Array, Bytes, Floats, Ints, Pixels
from popout.image.resample import fit_area, resize, size_of

_CELLS = 250_000
_REACHES = 45, 3
"""In cells. The second blur starts from the colours that the first one gives."""


class LocalColours(NamedTuple):
    """Both colours, for at least the cells that border on a partly clear pixel."""

    cells: Ints
    """int32 (h, w): each cell's row in ``colours``."""
    colours: Floats
    """(n, 6): the subject's RGB, then the background's."""


def local_colours(photo: Pixels, alpha: Bytes) -> LocalColours:
    """Estimate them from any matte, by Forte and Pitié's blur fusion (2021)."""
    size = fit_area(size_of(photo), _CELLS)
    mixed = resize(photo, size)[..., :3].astype(np.float32)
    share = resize(alpha, size)[..., None] / np.float32(255)
    front = back = subject = mixed
    for reach in _REACHES:
        front, back = _blurred(subject, share, reach), _blurred(back, 1 - share, reach)
        subject = (front + share * (mixed - share * front - (1 - share) * back)).clip(0, 255)
    cells = np.arange(share.size, dtype=np.int32).reshape(share.shape[:2])
    return LocalColours(cells, np.dstack([front, back]).reshape(-1, 6))


def _blurred(colours: Floats, weights: Floats, reach: int) -> Floats:
    weights = weights + np.float32(1e-4)
    sums = cv2.blur(np.dstack([colours * weights, weights]), (2 * reach + 1,) * 2)
    return sums[..., :3] / sums[..., 3:]


def grid_positions(photo: Pixels, grid: Array) -> tuple[Floats, Floats]:
    """Where each of the photo's rows, and each of its columns, lies on ``grid``."""
    ys, xs = (
        ((np.arange(full) + 0.5) * (side / full) - 0.5).clip(0, side - 1).astype(np.float32)
        for full, side in zip(photo.shape, grid.shape, strict=False)
    )
    return ys, xs


def frozen(pixels: Pixels) -> Pixels:
    """A contiguous, read-only view, so that a kernel compiles for one type."""
    view = np.ascontiguousarray(pixels).view()
    view.flags.writeable = False
    return view

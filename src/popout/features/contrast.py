"""How unlike the rest of the picture some pixels are, in colour, in texture and across scales."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from popout._types import Floats, Ints, Numbers, Pixels
from popout.features.palette import palette, region_histograms
from popout.image.colour import lab_planes
from popout.regions import Regions

_CELLS = 8
_CENTRES, _SURROUNDS = (1, 2, 3), (3, 4)
_LIGHTNESS = 0.4
"""The weight of L against a and b across scales, where much of it is only shading."""


def _hsv(colours: Pixels) -> Floats:
    """Points in a rounded HSV cone: hue wraps around, and counts for nothing in grey or black."""
    hue, saturation, value = cv2.cvtColor(colours[None] / np.float32(255), cv2.COLOR_RGB2HSV)[0].T
    chroma, angle = saturation * np.sqrt(value), np.radians(hue)
    return np.column_stack([chroma * np.cos(angle), chroma * np.sin(angle), value])


COLOUR_SPACES: dict[str, Callable[[Pixels], Floats]] = {
    "hsv": _hsv,
    "lab": lambda colours: lab_planes(colours[None])[:, 0].T,
    "rgb": lambda colours: colours,
}


def contrast(codes: Ints, prototypes: Floats, ys: Ints, xs: Ints, support: float) -> Floats:
    """Equations (4) and (6): each given pixel's mean distance from all the pixels.

    ``codes`` (H, W) says which of ``prototypes`` (k, d) stands for each pixel. A pixel counts by
    exp(−distance²/``support``), with positions in 0..1 and taken on a grid of 8×8 cells.
    """
    (rows, down), (columns, across) = (
        _nearness(side, at, support) for side, at in zip(codes.shape, (ys, xs), strict=True)
    )
    grid = down.shape[1], across.shape[1]
    cells = Regions(np.add.outer(rows * grid[1], columns, dtype=np.int32), grid[0] * grid[1])
    unlike = cdist(prototypes, prototypes) @ region_histograms(cells, codes, len(prototypes)).T
    return np.einsum("nyx,ny,nx->n", unlike.reshape(-1, *grid)[codes[ys, xs]], down, across)


def _nearness(side: int, at: Ints, support: float) -> tuple[Numbers, Numbers]:
    """Along one axis: each pixel's cell, and how much each cell counts for the pixels ``at``."""
    cells = np.arange(side) * min(_CELLS, side) // side
    sizes = np.bincount(cells)
    middles = np.cumsum(sizes) - (sizes + 1) / 2
    return cells, np.exp(-(((at[:, None] - middles) / side) ** 2) / support) * sizes / side


def colour_contrast(rgb: Pixels, space: str, ys: Ints, xs: Ints, support: float) -> Floats:
    """:func:`contrast` over the picture's palette, in one of ``COLOUR_SPACES``."""
    codes = palette(rgb, coverage=0.99).indices
    flat = codes.ravel()
    sums = np.column_stack([np.bincount(flat, channel) for channel in rgb.reshape(-1, 3).T])
    colours = np.rint(sums / np.maximum(np.bincount(flat), 1)[:, None]).astype(np.uint8)
    return contrast(codes, COLOUR_SPACES[space](colours), ys, xs, support)


def scale_contrast(lab: Floats, ys: Ints, xs: Ints) -> Floats:
    """The Lab distance between fine and coarse pyramid levels, summed over Itti's six pairs."""
    level, seen = cv2.merge([_LIGHTNESS * lab[0], lab[1], lab[2]]), {}
    points: Floats = np.column_stack([xs, ys]).astype(np.float32)[:, None]
    for depth in range(1, max(_CENTRES) + max(_SURROUNDS) + 1):
        level, points = cv2.pyrDown(level), points / 2
        found = cv2.remap(level, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        seen[depth] = found[:, 0]
    gaps = [seen[centre] - seen[centre + step] for centre in _CENTRES for step in _SURROUNDS]
    return np.linalg.norm(gaps, axis=2).sum(axis=0)

"""Making a matte."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Bytes, Map, Pixels
from popout.image.resample import fit_area, from_bytes, resize, size_of, to_bytes
from popout.matting.colours import LocalColours, frozen
from popout.matting.edges import refine
from popout.matting.outline import silhouette

_FINEST = 1_500_000
"""The most cells in the finest grid."""


class Matte(NamedTuple):
    """How much of each pixel is the subject: read-only (H, W) at the photo's size."""

    alpha: Bytes
    """The cut-out's own."""
    coverage: Bytes
    """The same, but for any transparency that the photo had already."""
    colours: LocalColours | None = None
    """Those near the edge, if making the matte found them anyway."""


def matte(photo: Pixels, coarse: Map, threshold: float, *, tidy: bool = True) -> Matte:
    """Fit the part of ``coarse`` that is over ``threshold`` to the photo's edges.

    ``tidy`` is as for :func:`subject_of`.
    """
    size = size_of(photo)
    coarse = resize(coarse, min(size_of(coarse), fit_area(size, _FINEST)))
    alpha = silhouette(coarse, threshold, tidy)
    between = fit_area(size, min(_FINEST, 1 + size[0] * size[1] // 4))
    if between[0] > 1.5 * alpha.shape[1]:  # Too far for one step.
        guide = resize(photo, between)
        finer, _ = refine(resize(guide, size_of(alpha)), alpha, guide)
        alpha = from_bytes(_within(guide, finer))
    else:
        guide = resize(photo, size_of(alpha))
    coverage, colours = refine(guide, alpha, photo)
    return Matte(frozen(_within(photo, coverage)), frozen(coverage), colours)


def supplied_matte(photo: Pixels, alpha: Map) -> Matte:
    """Take a map of the photo's size as its matte, but no more opaque than the photo is."""
    coverage = to_bytes(alpha)
    limited = coverage if photo.shape[2] == 3 else np.minimum(coverage, photo[..., 3])
    return Matte(frozen(limited), frozen(coverage))


def _within(photo: Pixels, coverage: Bytes) -> Bytes:
    if photo.shape[2] == 3:
        return coverage
    return cv2.multiply(coverage, cv2.extractChannel(photo, 3), scale=1 / 255)

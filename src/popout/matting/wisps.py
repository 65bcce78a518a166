"""Fine hair before a plain backdrop, where colour alone can tell it."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bytes, Floats, Pixels
from popout.image.resample import size_of
from popout.image.shapes import joined_to
from popout.matting.surroundings import sampled

_THIN = np.ones((5, 5), np.uint8)
"""Hair is narrower than this. A shadow is wider, and has no such ridges."""
_RIDGES = 6
"""The mean height of ridges around a pixel, in levels, from which it lies among hair."""
_CONTRAST = 50
"""The subject must be this far from the backdrop's colour."""


def with_wisps(rgb: Pixels, alpha: Bytes, near: Floats, backdrop: Floats, off: Bytes) -> Bytes:
    """Add the strands that touch the subject, each as opaque as its colour says.

    ``off`` is how far each pixel is from the ``backdrop``'s colour.
    """
    ridges = cv2.morphologyEx(off, cv2.MORPH_TOPHAT, _THIN)
    hairy = (cv2.blur(ridges, (7, 7)) >= _RIDGES) | (ridges >= 3 * _RIDGES)
    attached = joined_to(hairy | (alpha > 127), alpha > 127)
    ys, xs = np.nonzero(hairy & attached & (alpha < 255) & (off >= _RIDGES))
    if not len(ys):
        return alpha
    span = sampled(near, xs + 0.5, ys + 0.5, size_of(rgb))[:, :3] - backdrop
    contrast = np.square(span).sum(axis=1)
    mixed = ((rgb[ys, xs] - backdrop) * span).sum(axis=1) / contrast.clip(min=1)
    found = alpha.copy()
    found[ys, xs] = np.maximum(alpha[ys, xs], 255 * mixed.clip(0, 1) * (contrast > _CONTRAST**2))
    return found

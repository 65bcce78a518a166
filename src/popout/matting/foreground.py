"""The subject's own colours, with the old background taken out of its soft edges."""

from __future__ import annotations

import cv2
import numpy as np

from popout._cores import bands, map_threads
from popout._types import Bytes, Floats, Pixels
from popout.image.resample import fit_area, resize, size_of
from popout.matting.alpha import OUTLINE_AREA, Matte
from popout.matting.surroundings import sampled, surroundings

_CAUTION = 0.3
"""How much less a faint pixel's own colour counts than if the background were known exactly."""
_NEARLY, _FAINT = 0.2, 20
"""Within this of opaque, or under this contrast in levels, a pixel keeps more of its own colour."""


def cut_out(photo: Pixels, matte: Matte) -> Pixels:
    """Return RGBA in the photo's colour space, with straight alpha. Clear pixels are black."""
    result = np.zeros((*photo.shape[:2], 4), np.uint8)
    photo, alpha, inside = (array[matte.box.window] for array in (photo, matte.alpha, result))
    near = matte.near
    if near is None:
        size = fit_area(size_of(photo), OUTLINE_AREA)
        near = surroundings(resize(photo, size)[..., :3], resize(alpha, size))

    def clean(band: slice) -> None:
        colours = photo[band]
        rgba = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA) if photo.shape[2] == 3 else colours.copy()
        # As opaque as the photo already was, a pixel holds no background.
        mixed = (alpha[band] > 0) & (alpha[band] < rgba[..., 3])
        ys, xs = np.divmod(np.flatnonzero(mixed), photo.shape[1])
        if len(ys):
            local = sampled(near, xs + 0.5, ys + band.start + 0.5, size_of(photo))
            rgba[ys, xs, :3] = _unmixed(rgba[ys, xs], alpha[band][ys, xs], local)
        cv2.insertChannel(alpha[band], rgba, 3)
        cv2.copyTo(rgba, alpha[band], inside[band])

    map_threads(clean, bands(*alpha.shape))
    return result


def _unmixed(pixels: Pixels, alpha: Bytes, local: Floats) -> Floats:
    """The likeliest subject's colour: it takes its share of what the local blend misses."""
    # A channel to a row, since NumPy is slow along a short axis.
    seen, (front, back) = pixels.T.astype(np.float32, order="C"), np.split(local.T.copy(), 2)
    share = alpha / seen[3]
    missed = seen[:3] - share * front - (1 - share) * back
    gain = share / (share * share + _CAUTION * np.square(1 - share))
    own, towards = gain * missed, back - front
    # Where alpha is a little too high, some background is left. It shows far more than a dull edge.
    lean = (own * towards).sum(axis=0) / (np.square(towards).sum(axis=0) + _FAINT**2)
    own -= lean.clip(0, 1) * np.minimum(1, (1 - share) / _NEARLY) * towards
    return (front + own + 0.5).clip(0, 255).T

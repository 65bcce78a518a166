"""The subject's own colours, with the old background taken out of its soft edges."""

from __future__ import annotations

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Bytes, Floats, Ints, Pixels
from popout.matting.alpha import Matte
from popout.matting.colours import frozen, grid_positions, local_colours

_f32 = np.float32


def cut_out(photo: Pixels, matte: Matte) -> Pixels:
    """Return RGBA in the photo's colour space, with straight alpha. Clear pixels are black."""
    cells, colours = matte.colours or local_colours(photo, matte.coverage)
    result = cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA) if photo.shape[2] == 3 else photo.copy()
    alpha, coverage = frozen(matte.alpha), frozen(matte.coverage)
    _unmix(result, coverage, cells, colours, *grid_positions(photo, cells))
    _set_alpha(result.view(np.uint32).ravel(), alpha.ravel())
    return result


@kernel
def _unmix(
    pixels: Pixels, coverage: Bytes, cells: Ints, colours: Floats, ys: Floats, xs: Floats
) -> None:
    local = np.empty(6, np.float32)
    for y in range(len(ys)):
        top, row, shares = int(ys[y]), pixels[y], coverage[y]
        bottom, down = min(top + 1, len(cells) - 1), ys[y] - _f32(top)
        for x in range(len(xs)):
            if np.uint8(shares[x] + 1) < 2:  # Clear or solid.
                continue
            left = np.uint32(xs[x])
            right, across = min(left + 1, cells.shape[1] - 1), xs[x] - _f32(left)
            a, b = cells[top, left], cells[top, right]
            c, d = cells[bottom, left], cells[bottom, right]
            for k in range(6):
                upper = colours[a, k] + across * (colours[b, k] - colours[a, k])
                lower = colours[c, k] + across * (colours[d, k] - colours[c, k])
                local[k] = upper + down * (lower - upper)
            alpha = shares[x] / _f32(255)
            for k in range(3):
                # Forte and Pitié (2021): the subject takes its share of what the blend misses.
                front, back = local[k], local[3 + k]
                colour = front + alpha * (row[x, k] - alpha * front - (1 - alpha) * back)
                row[x, k] = np.uint8(min(max(colour + 0.5, 0), 255))


@kernel
def _set_alpha(words: Ints, alpha: Bytes) -> None:
    """On RGBA as little-endian words, which vectorises."""
    for at in range(len(words)):
        word = (words[at] & np.uint32(0xFFFFFF)) | (np.uint32(alpha[at]) << np.uint32(24))
        words[at] = word if alpha[at] else np.uint32(0)

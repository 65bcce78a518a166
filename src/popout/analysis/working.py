"""The small sRGB copy of a photo that detectors see."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Box, Map, Pixels, Size
from popout.detectors.base import WORKING_AREA
from popout.image import profiles
from popout.image.read import Source
from popout.image.resample import fit_area, from_bytes, resize

_DECODED_WHOLE, _DECODED_WHOLE_FOR_LESS = 2_500_000, 1_000_000
"""Up to this many pixels, a JPEG file gives exactly the same result as its decoded array.

The second is for a smaller copy than the usual one, which is wanted for its speed.
"""
_THUMBNAIL = 256
"""The shorter side that a reduced decoding keeps, so that it serves for a thumbnail too."""


class WorkingCopy(NamedTuple):
    """Read-only RGB, and the photo's opacity at the same size if any of it is transparent."""

    rgb: Pixels
    opacity: Map | None

    def part(self, box: Box) -> Pixels:
        """The pixels in ``box`` as detectors take them: contiguous and read-only."""
        rgb = np.ascontiguousarray(self.rgb[box.window])
        rgb.flags.writeable = False
        return rgb


def working_copy(source: Source, area: int = WORKING_AREA) -> WorkingCopy:
    """Reduce ``source``, and lay any transparent part on a colour that sets off the rest."""
    size = fit_area(source.size, area)
    pixels = source.pixels(_decoded_scale(source.size, area))
    if pixels.shape[2] == 3 or pixels[..., 3].min() == 255:
        rgb, opacity = profiles.to_srgb(resize(pixels, size)[..., :3], source.profile), None
    else:
        weighted = resize(cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA), size)
        straight = profiles.to_srgb(cv2.cvtColor(weighted, cv2.COLOR_mRGBA2RGBA), source.profile)
        opacity = from_bytes(weighted[..., 3])
        rgb = opaque(straight)
    rgb = np.ascontiguousarray(rgb)
    rgb.flags.writeable = False
    return WorkingCopy(rgb, opacity)


def _decoded_scale(photo: Size, area: int) -> float:
    """A large JPEG decodes much faster at a fraction of its size, even one a little too small."""
    pixels = photo[0] * photo[1]
    if pixels <= (_DECODED_WHOLE if area >= WORKING_AREA else _DECODED_WHOLE_FOR_LESS):
        return 1
    scale = math.sqrt(area / pixels)
    return max(0.8 * scale, min(1.5 * scale, _THUMBNAIL / min(photo)))


def opaque(pixels: Pixels) -> Pixels:
    """RGB, with any transparent part laid on a grey or a white that sets off the rest."""
    if pixels.shape[2] == 3:
        return pixels
    weighted = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)
    *colour, opacity = cv2.sumElems(weighted)
    backdrop = 64 if sum(colour) * 255 > 3 * 190 * opacity else 255
    blend = np.column_stack([np.eye(3), np.tile([-backdrop / 255, backdrop], (3, 1))])
    return cv2.transform(weighted, blend)

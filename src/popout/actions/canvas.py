"""From a crop's box to its pixels."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from popout._types import Box, Pixels, Size
from popout.actions.backgrounds import Background, backdrop
from popout.actions.heads import on_working
from popout.analysis import Analysis
from popout.image import profiles
from popout.image.resample import fit_area, resize_finely


def render(analysis: Analysis, box: Box, size: Size, background: Background | None) -> Pixels:
    """Return ``box`` at this ``size``, with ``background`` wherever it leaves the photo."""
    shown = Box(*np.clip(box, 0, analysis.size * 2).tolist())
    transparent = analysis.findings.working.opacity is not None
    if shown == box and not (transparent and background is not None):
        return _cut(analysis, box, size)
    edges = np.rint(np.subtract(shown, box[:2] * 2) / (box.size * 2) * (size * 2)).astype(int)
    corner = np.minimum(edges[:2], np.subtract(size, 1))
    place = Box(*corner.tolist(), *np.maximum(edges[2:], corner + 1).tolist())
    front = Image.fromarray(_cut(analysis, shown, place.size))
    if background is None and transparent:
        canvas = Image.new("RGBA", size)
    elif background is None or background == "blur":
        canvas = _blurred(analysis, shown, size)
    else:
        canvas = backdrop(background, analysis, size, shown, place)
    if canvas.mode == "RGBA":
        canvas.alpha_composite(front.convert("RGBA"), place[:2])
    else:
        canvas.paste(front, place[:2], front if front.mode == "RGBA" else None)
    return np.asarray(canvas)


def _blurred(analysis: Analysis, shown: Box, size: Size) -> Image.Image:
    """The part that is shown, enlarged to cover the canvas, and blurred past recognition."""
    part = np.ascontiguousarray(analysis.working[on_working(analysis, shown).window])
    image = Image.fromarray(profiles.from_srgb(part, analysis.source.profile))
    small = ImageOps.fit(image, fit_area(size, 96 * 96), Image.Resampling.BILINEAR)
    blurred = small.filter(ImageFilter.GaussianBlur(0.06 * max(small.size)))
    return blurred.resize(size, Image.Resampling.BILINEAR)


def _cut(analysis: Analysis, box: Box, size: Size) -> Pixels:
    """Decode no more finely than ``size`` needs."""
    pixels = analysis.source.pixels(max(size[0] / box.size[0], size[1] / box.size[1]))
    scale = np.divide(pixels.shape[1::-1], analysis.size)
    left, top, right, bottom = np.multiply(box, np.tile(scale, 2)).tolist()
    whole = Box(int(left), int(top), math.ceil(right), math.ceil(bottom))
    part = pixels[whole.window]
    right, bottom = min(right - whole.left, part.shape[1]), min(bottom - whole.top, len(part))
    return resize_finely(part, size, (left - whole.left, top - whole.top, right, bottom))

"""Small films with known answers."""

import io

import cv2
import numpy as np
from PIL import Image, ImageSequence

from tests.scenes import disc

SIZE = (192, 108)


def backdrop(seed=0, size=SIZE):
    """Dull, but with enough texture for optical flow."""
    coarse = np.random.default_rng(seed).normal(0, 9, (size[1] // 6, size[0] // 6, 1))
    tint = [(70, 120, 80), (150, 150, 170)][seed % 2]
    return cv2.resize(coarse + tint, size, interpolation=cv2.INTER_CUBIC).astype(np.uint8)


def rolling(xs, seed=0, radius=20):
    """Frames of a red disc at each of ``xs``, and their masks."""
    masks = [disc(SIZE, (x, 54), radius) for x in xs]
    red = np.uint8([220, 40, 30])
    return [np.where(mask[..., None], red, backdrop(seed)) for mask in masks], masks


def animation(frames, format="GIF", **settings):
    first, *rest = map(Image.fromarray, frames)
    file = io.BytesIO()
    first.save(file, format, save_all=True, append_images=rest, **settings)
    return file.getvalue()


def played(data, mode="RGBA"):
    """An animation's frames and their durations."""
    image = Image.open(io.BytesIO(data))
    shown = [
        (np.asarray(f.convert(mode)), f.info["duration"]) for f in ImageSequence.Iterator(image)
    ]
    return [pixels for pixels, _ in shown], [duration for _, duration in shown]


def is_red(pixels):
    return pixels[..., 0].astype(int) - pixels[..., 1] > 90


def redness(rgb):
    """A method that finds every red thing, so that only the tracking is tested."""
    return is_red(rgb).astype(np.float32)

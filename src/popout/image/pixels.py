"""Any array or Pillow image as uint8 RGB or RGBA."""

from __future__ import annotations

import numpy as np
from PIL import Image

from popout._types import Array, Pixels
from popout.image import profiles

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Until then it hands each
# map's memory back to the system, and getting it again takes longer than the quickest methods do.
np.empty(8 << 20, np.uint8)


def from_array(array: Array, copy: bool = True) -> Pixels:
    """Return uint8 (H, W, 3 or 4), or raise ``ValueError`` with the cause."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or not array.size:
        raise ValueError(f"expected shape (H, W) or (H, W, 1, 3 or 4), got {array.shape}")
    if array.dtype.kind == "u" and array.itemsize == 2:
        array = array >> 8
    elif array.dtype.kind in "fb":
        array = np.rint(unit_floats(array) * np.float32(255))
    elif array.dtype.kind not in "iu":
        raise ValueError(f"expected numbers, got {array.dtype}")
    elif array.dtype != np.uint8 and not 0 <= array.min() <= array.max() <= 255:
        raise ValueError(f"{array.dtype} values must lie in 0..255; use uint16 for 16-bit pixels")
    array = array.astype(np.uint8, order="C", copy=copy)
    return np.repeat(array, 3, axis=2) if array.shape[2] == 1 else array


def unit_floats(array: Array) -> Array:
    """Return float32, after checking that every value lies in 0..1 but for rounding."""
    low, high = float(array.min()), float(array.max())
    if np.isnan(low):
        raise ValueError("it holds NaN")
    if low < -1e-5 or high > 1 + 1e-5:
        raise ValueError(f"floats must lie in 0..1, but they span {low:g} to {high:g}")
    return np.clip(array.astype(np.float32, copy=False), 0, 1)


def from_pillow(image: Image.Image) -> Pixels:
    """Return uint8 (H, W, 3 or 4): in the image's own space if that is RGB, else in sRGB."""
    if image.mode[0] in "IF":
        image = _eight_bit(image)
    own_space = image.mode in ("RGB", "RGBA", "RGBa", "RGBX", "P", "PA", "YCbCr", "HSV")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if own_space:
        return np.asarray(image if image.mode == mode else image.convert(mode))
    if mode == "RGB":
        return np.asarray(profiles.as_rgb(image))
    grey = image.convert("LA")
    colour = profiles.as_rgb(grey.convert("L"))
    colour.putalpha(grey.getchannel("A"))
    return np.asarray(colour)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion of 16-bit and float grey clips it to white."""
    values = np.asarray(image)
    if values.dtype.kind == "i":
        if not 0 <= values.min() <= values.max() <= 65535:
            raise ValueError("32-bit values must lie in 0..65535")
        values = values.astype(np.uint16)
    grey = Image.fromarray(from_array(values)[..., 0])
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    grey.info["icc_profile"] = image.info.get("icc_profile")
    return grey

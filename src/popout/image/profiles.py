"""ICC profiles. Pixels stay in the photo's own RGB space until someone needs them as sRGB."""

from __future__ import annotations

import functools
import io
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from popout._types import Pixels


@functools.lru_cache(maxsize=16)
def _transform(
    profile: bytes, mode: str, reverse: bool = False
) -> ImageCms.ImageCmsTransform | None:
    """From ``profile`` to sRGB, or None if it is damaged or describes other channels."""
    try:
        ends: list[Any] = [
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
        ]
        source, target = ends[::-1] if reverse else ends
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None


@functools.lru_cache(maxsize=16)
def differs_from_srgb(profile: bytes) -> bool:
    """Whether ``profile`` is a usable RGB profile that changes any colour visibly."""
    levels = np.linspace(0, 255, 9).astype(np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    return bool(np.abs(to_srgb(colours, profile).astype(int) - colours).max() > 2)


def as_rgb(image: Image.Image) -> Image.Image:
    """Convert a grey, CMYK or Lab image to sRGB, through its profile if it has a usable one."""
    profile = image.info.get("icc_profile")
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


def to_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """Convert from ``profile``. Alpha passes through."""
    return _convert(pixels, _transform(profile, "RGB") if profile else None)


def from_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """Convert to ``profile``. Alpha passes through."""
    return _convert(pixels, _transform(profile, "RGB", True) if profile else None)


def is_writable(profile: bytes) -> bool:
    """Whether colours can be converted to ``profile``; a scanner's often only converts from."""
    return _transform(profile, "RGB", True) is not None


def _convert(pixels: Pixels, transform: ImageCms.ImageCmsTransform | None) -> Pixels:
    if transform is None:
        return pixels
    converted = pixels.copy()
    converted[..., :3] = np.asarray(transform.apply(Image.fromarray(pixels[..., :3])))
    return converted

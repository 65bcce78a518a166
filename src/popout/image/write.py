"""The one writer: pixels with their profile and credit become a file."""

from __future__ import annotations

import dataclasses
import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from popout._files import write_atomically
from popout._types import Pixels
from popout.errors import StorageError, cause
from popout.image import formats, profiles
from popout.image.credit import Credit
from popout.image.patches import Patch


@dataclasses.dataclass(frozen=True, eq=False)
class Picture:
    """A result that can be saved as it is, in the colour space of the photo that it came from."""

    pixels: Pixels
    profile: bytes | None = None
    credit: Credit = dataclasses.field(default_factory=Credit)

    def srgb(self) -> Pixels:
        """Return the pixels as a writable sRGB array."""
        return np.require(profiles.to_srgb(self.pixels, self.profile), requirements=["C", "W"])

    def encode(self, format: str, quality: int | None = None) -> bytes:
        """Return the bytes of a file. JPEG has no alpha, so it is flattened on white.

        ``quality`` runs from 1 to 100, for JPEG and WebP (90 by default) and AVIF (75).
        """
        formats.check_size(format, (self.pixels.shape[1], self.pixels.shape[0]))
        format, quality = formats.writable(format), formats.checked_quality(quality)
        if format == "PNG":
            from popout.image import png

            return png.encode(self.pixels, self.profile, self.credit)
        if format == "GIF":
            from popout.image import gif

            return gif.encode_frames([Patch(self.srgb())], 1, self.credit)
        image = Image.fromarray(self.pixels)
        if format == "JPEG" and image.mode == "RGBA":
            white = profiles.from_srgb(np.full((1, 1, 3), 255, np.uint8), self.profile)
            flat = Image.new("RGB", image.size, tuple(white.ravel().tolist()))
            flat.paste(image, mask=image)
            image = flat
        return save_with_pillow(image, format, quality, self.profile, self.credit)

    def save(self, path: str | os.PathLike[str], quality: int | None = None) -> None:
        """Write a file atomically, in the format that its extension names."""
        write_atomically(path, self.encode(Path(path).suffix, quality))


def save_with_pillow(
    image: Image.Image,
    format: str,
    quality: int | None,
    profile: bytes | None,
    credit: Credit,
    **more: Any,
) -> bytes:
    """Return a JPEG, WebP, AVIF or TIFF file with our settings, and ``more`` of Pillow's."""
    settings: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": quality or 90},
        "WEBP": {"quality": quality or 90, "lossless": quality == 100},
        "AVIF": {"quality": quality or 75, "speed": 8, "max_threads": 1},
        "TIFF": {"compression": "tiff_adobe_deflate"},
    }
    options = settings[format] | credit.save_options(format) | more
    if profile:
        options["icc_profile"] = profile
    file = io.BytesIO()
    try:
        image.save(file, format, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise StorageError(f"cannot be encoded as {format}: {cause(error)}") from error
    return file.getvalue()

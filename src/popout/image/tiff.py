"""The TIFFs that Pillow misreads or refuses: deep or float samples, and most with alpha."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import tifffile
from PIL import ExifTags, Image

from popout._types import Array, Size
from popout.image import pixels, profiles

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # Our error says it in one line.

_KIND, _TAG = tifffile.PHOTOMETRIC, ExifTags.Base
_MODES = {_KIND.MINISWHITE: "L", _KIND.MINISBLACK: "L", _KIND.RGB: "RGB", _KIND.SEPARATED: "CMYK"}
_KEPT = (_TAG.Orientation, _TAG.ResolutionUnit, _TAG.Artist, _TAG.Copyright)


def read_unusual(file: IO[bytes], check: Callable[[Size], None]) -> tuple[Image.Image, int] | None:
    """Return the first page in 8 bits and the number of pages, or None to leave it to Pillow.

    ``check`` is called with the size before anything is decoded.
    """
    file.seek(0)
    with tifffile.TiffFile(file, name="picture") as tiff:
        if not tiff.pages:
            raise ValueError("the TIFF is damaged or has no pages")
        page = tiff.pages.first
        if not _is_unusual(page):
            return None
        check((page.imagewidth, page.imagelength))
        if page.imagedepth > 1 or page.samplesperpixel > 8:
            raise ValueError("the TIFF holds a volume or over 8 channels, not a picture")
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        samples = np.moveaxis(planes, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
        image = _picture(page, samples)
        image.info |= _metadata(page)
        if page.photometric == _KIND.SEPARATED and image.mode != "CMYK":
            del image.info["icc_profile"]
        return image, len(tiff.pages)


def _is_unusual(page: Any) -> bool:
    if page.photometric not in _MODES or not isinstance(page.bitspersample, int):
        return False
    if page.sampleformat == tifffile.SAMPLEFORMAT.IEEEFP:
        return True
    if page.sampleformat != tifffile.SAMPLEFORMAT.UINT or not 8 <= page.bitspersample <= 16:
        return False
    plain = page.photometric == _KIND.RGB and page.planarconfig == tifffile.PLANARCONFIG.CONTIG
    return page.bitspersample > 8 or (bool(page.extrasamples) and not plain)


def _picture(page: Any, samples: Array) -> Image.Image:
    mode = _MODES[page.photometric]
    colour, alpha = samples[..., : len(mode)], None
    kinds = [tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNASSALPHA]
    for index, kind in enumerate(page.extrasamples):
        if kind in kinds and alpha is None:
            alpha = samples[..., len(mode) + index, None]
            if kind == tifffile.EXTRASAMPLE.ASSOCALPHA:
                full = 1 if samples.dtype.kind == "f" else 2**page.bitspersample - 1
                share = np.where(alpha > 0, alpha, full).astype(np.float32) / full
                colour = np.minimum(colour / share, full).astype(samples.dtype)
    colour = _eight_bit(colour, page.bitspersample)
    if page.photometric == _KIND.MINISWHITE:
        colour = 255 - colour
    image = Image.frombytes(mode, (page.imagewidth, page.imagelength), colour.tobytes())
    if alpha is not None:
        if mode == "CMYK":  # Pillow has no such mode with alpha.
            image.info["icc_profile"] = page.iccprofile
            image = profiles.as_rgb(image)
        image.putalpha(Image.fromarray(_eight_bit(alpha, page.bitspersample)[..., 0]))
    return image


def _eight_bit(samples: Array, bits: int) -> Array:
    if samples.dtype.kind != "f":
        return (samples >> bits - 8).astype(np.uint8)
    if np.mean((samples < -0.1) | (samples > 1.1)) < 0.05:  # Editors let a few values overshoot.
        samples = np.clip(samples, 0, 1)
    return np.rint(pixels.unit_floats(samples) * np.float32(255)).astype(np.uint8)


def _metadata(page: Any) -> dict[Any, Any]:
    """The page's tags, as Pillow gives them for other formats."""
    exif = Image.Exif()
    for tag in _KEPT:
        if isinstance(value := page.tags.valueof(tag), int | str | bytes):
            exif[tag] = value.encode() if isinstance(value, str) else value
    for tag in (_TAG.XResolution, _TAG.YResolution):
        if isinstance(value := page.tags.valueof(tag), tuple) and value[1]:
            exif[tag] = value[0] / value[1]
    xmp = page.tags.valueof(_TAG.XMLPacket)
    return {"exif": exif.tobytes(), "icc_profile": page.iccprofile, "xmp": xmp}

"""Writing GIF a frame at a time. Pillow's own writer merges repeated frames."""

from __future__ import annotations

import struct
from collections.abc import Iterable

import numpy as np
from PIL import GifImagePlugin, Image

from popout._types import Pixels
from popout.image.credit import Credit
from popout.image.patches import Patch

_CLEAR = 255
_KEEP, _ERASE = 1, 2


def encode_frames(patches: Iterable[Patch], plays: int, credit: Credit) -> bytes:
    """The file of sRGB frames. Those with alpha must be whole: GIF can only erase a frame."""
    parts: list[bytes] = []
    for pixels, corner, duration in patches:
        if not parts:
            parts = _header(pixels, plays, credit)
        erased = {"disposal": _ERASE, "transparency": _CLEAR}
        options = erased if pixels.shape[2:] == (4,) else {"disposal": _KEEP}
        parts += GifImagePlugin.getdata(
            _indexed(pixels), corner, duration=duration, include_color_table=True, **options
        )
    return b"".join([*parts, b";"])


def _header(pixels: Pixels, plays: int, credit: Credit) -> list[bytes]:
    # Each frame has its own colours; some readers want a global table all the same.
    parts = [struct.pack("<6sHHB8x", b"GIF89a", *pixels.shape[1::-1], 0xF0)]
    if plays != 1:  # GIF counts the repeats after the first play.
        parts.append(b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<Hx", max(0, plays - 1)))
    if text := "\n".join(filter(None, (credit.author, credit.copyright))).encode():
        blocks = (text[start : start + 255] for start in range(0, len(text), 255))
        parts += [b"!\xfe", *(bytes([len(block)]) + block for block in blocks), b"\0"]
    return parts


def _indexed(pixels: Pixels) -> Image.Image:
    """Undithered, since dither crawls from frame to frame. Under half opacity is clear."""
    if pixels.ndim == 2:
        image = Image.fromarray(pixels)
        image.putpalette(np.arange(256, dtype=np.uint8).repeat(3).tobytes())
        return image
    if pixels.shape[2] == 3:
        return Image.fromarray(pixels).quantize(256)
    shown, palette = pixels[..., 3] >= 128, b""
    indices = np.full(shown.shape, _CLEAR, np.uint8)
    if shown.any():  # Hidden colours get no share of the palette.
        colours = Image.fromarray(pixels[shown][None, :, :3]).quantize(_CLEAR)
        indices[shown], palette = np.asarray(colours)[0], bytes(colours.getpalette() or ())
    image = Image.fromarray(indices)
    image.putpalette(palette[: 3 * _CLEAR].ljust(768, b"\0"))
    return image

"""Which files Popout reads and writes, and how large they may be."""

from __future__ import annotations

from popout._options import number, parsed
from popout.errors import OptionError

MAX_PIXELS = 300_000_000
MAX_FRAMES = 10_000
MAX_TOTAL_PIXELS = 2_000_000_000
"""In all the frames of an animation together."""

READABLE = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "PPM", "JPEG2000")
"""Pillow's names. Formats that it would hand to another program, such as EPS, are left out."""

WRITABLE = {
    "png": "PNG",
    "jpg": "JPEG",
    "jpeg": "JPEG",
    "webp": "WEBP",
    "avif": "AVIF",
    "tif": "TIFF",
    "tiff": "TIFF",
    "gif": "GIF",
}
ANIMATED = ("GIF", "WEBP", "PNG", "AVIF")

_LONGEST_SIDE = {"JPEG": 65500, "WEBP": 16383, "AVIF": 32768, "GIF": 65535}
_MOST_PIXELS = {"AVIF": 16384 * 16384}
"""libavif, and so every browser, refuses to open more."""

_READ_ONLY = "jpe jfif mpo heic heif hif avifs bmp ppm pgm pbm jp2"
SUFFIXES = frozenset(f".{suffix}" for suffix in (*WRITABLE, *_READ_ONLY.split()))
"""What counts as a picture when a folder is searched."""


def writable(suffix: str) -> str:
    """Return Pillow's name for the format with this extension."""
    try:
        return WRITABLE[suffix.lower().lstrip(".")]
    except KeyError:
        raise OptionError(
            f"format: expected one of {', '.join(WRITABLE)}, got {suffix!r}"
        ) from None


def holds_frames(suffix: str) -> bool:
    """Whether the format with this extension can be written as an animation."""
    return writable(suffix) in ANIMATED


def check_size(suffix: str, size: tuple[int, int]) -> None:
    """Refuse a (width, height) that the format with this extension cannot hold."""
    format, (width, height) = writable(suffix), size
    if max(size) > (side := _LONGEST_SIDE.get(format, 2**31 - 1)):
        limit = f"{side} pixels a side"
    elif width * height > (area := _MOST_PIXELS.get(format, width * height)):
        limit = f"{area:,} pixels"
    else:
        return
    raise OptionError(f"format: {format} holds at most {limit}, not {width}x{height}; use PNG")


def checked_quality(quality: object) -> int | None:
    """Return ``quality``, which may be text, as a whole number from 1 to 100. None stays None."""
    return None if quality is None else parsed("quality", number(1, 100, whole=True), quality)


def nearest_writable(suffix: str) -> str:
    """This extension if it can be written, else JPEG for a camera's formats, else PNG.

    GIF gives PNG too, which keeps every colour, soft edge and frame of a result.
    """
    name = suffix.lstrip(".")
    if WRITABLE.get(name.lower(), "GIF") != "GIF":
        return name
    return "jpg" if name.lower() in ("heic", "heif", "hif", "mpo", "jpe", "jfif") else "png"

"""Which files Popout reads and writes, and how large they may be."""

from __future__ import annotations

from popout.errors import OptionError

MAX_PIXELS = 300_000_000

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
}

_READ_ONLY = "jpe jfif mpo heic heif hif avifs gif bmp ppm pgm pbm jp2"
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


def nearest_writable(suffix: str) -> str:
    """This extension if it can be written, else JPEG for a camera's formats, else PNG."""
    name = suffix.lstrip(".")
    if name.lower() in WRITABLE:
        return name
    return "jpg" if name.lower() in ("heic", "heif", "hif", "mpo", "jpe", "jfif") else "png"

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

SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (*WRITABLE, "jpe", "jfif", "mpo", "heic", "heif", "hif", "avifs", "gif", "bmp", "ppm", "pgm", "pbm", "jp2")
)  # fmt: skip
"""What counts as a picture when a folder is searched."""


def writable(suffix: str) -> str:
    """Return Pillow's name for the format with this extension."""
    try:
        return WRITABLE[suffix.lower().lstrip(".")]
    except KeyError:
        raise OptionError(
            f"format: expected one of {', '.join(WRITABLE)}, got {suffix!r}"
        ) from None

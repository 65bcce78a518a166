"""Writing PNG and animated PNG quickly: one filter, and strips that are deflated independently."""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from isal import isal_zlib
from zlib_ng import zlib_ng

from popout._cores import map_threads
from popout._types import Pixels
from popout.image.credit import Credit
from popout.image.patches import Patch

_STRIP = 1 << 19
"""Bytes filtered at a time, so that they are still in the cache when they are deflated."""
_SPARSE = {1: 0.25, 3: 0.03, 4: 0.03}
"""By channels: the share of changed bytes under which run lengths alone make the smaller file."""
_COLOUR_TYPE = {1: 0, 3: 2, 4: 6}
_UP, _RAW, _ADLER = 2, -15, 65521
_STORED_UP = struct.pack("<BHHB", 0, 1, 0xFFFE, _UP)
"""A deflate block that holds only a strip's first byte."""


def encode(pixels: Pixels, profile: bytes | None, credit: Credit) -> bytes:
    """The file of uint8 grey, RGB or RGBA. It is the same for any number of threads."""
    parts = _header(pixels, profile, credit)
    for piece in _deflate(pixels):
        parts += _chunk(b"IDAT", piece)
    return b"".join(parts + _chunk(b"IEND", b""))


def encode_frames(
    patches: Iterable[Patch], plays: int, profile: bytes | None, credit: Credit
) -> bytes:
    """The file of an animation."""
    header: list[bytes] = []
    parts: list[bytes] = []
    count = 0
    for count, (pixels, corner, duration) in enumerate(patches, 1):
        seconds = Fraction(duration / 1000).limit_denominator(65535 // int(duration / 1000 + 1))
        place = (*pixels.shape[1::-1], *corner, seconds.numerator, seconds.denominator)
        parts += _chunk(b"fcTL", struct.pack(">5I2H2x", max(0, 2 * count - 3), *place))
        data = b"".join(_deflate(pixels))
        if count == 1:
            header = _header(pixels, profile, credit)
            parts += _chunk(b"IDAT", data)
        else:
            parts += _chunk(b"fdAT", struct.pack(">I", 2 * count - 2) + data)
    control = _chunk(b"acTL", struct.pack(">II", count, plays))
    return b"".join(header + control + parts + _chunk(b"IEND", b""))


def _chunk(kind: bytes, body: bytes) -> list[bytes]:
    check = zlib_ng.crc32(body, zlib_ng.crc32(kind))
    return [struct.pack(">I4s", len(body), kind), body, struct.pack(">I", check)]


def _header(pixels: Pixels, profile: bytes | None, credit: Credit) -> list[bytes]:
    height, width, channels = np.atleast_3d(pixels).shape
    parts = [b"\x89PNG\r\n\x1a\n"]
    parts += _chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, _COLOUR_TYPE[channels]))
    if profile and channels > 1:
        parts += _chunk(b"iCCP", b"ICC Profile\0\0" + zlib_ng.compress(profile))
    if credit.dpi:
        parts += _chunk(b"pHYs", struct.pack(">IIB", *(round(d / 0.0254) for d in credit.dpi), 1))
    for key, text in ((b"Author", credit.author), (b"Copyright", credit.copyright)):
        if text:
            kind, gap = (b"tEXt", 1) if text.isascii() else (b"iTXt", 5)
            parts += _chunk(kind, key + bytes(gap) + text.encode())
    if exif := credit.exif():
        parts += _chunk(b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
    return parts


def _deflate(pixels: Pixels) -> list[bytes]:
    """The pieces of one zlib stream of the filtered rows."""
    rows = max(1, _STRIP // pixels[0].size)
    strips = map_threads(functools.partial(_strip, pixels, rows), range(0, len(pixels), rows))
    low, high = 1, 0
    for _, check, length in strips:  # The whole stream's Adler-32, from those of its parts.
        high = (high + (check >> 16) + length * (low - 1)) % _ADLER
        low = (low + (check & 0xFFFF) - 1) % _ADLER
    pieces = [piece for piece, _, _ in strips]
    pieces[0] = b"\x78\x01" + pieces[0]
    pieces[-1] += b"\x03\x00" + struct.pack(">HH", high, low)  # An empty last block ends it.
    return pieces


def _strip(pixels: Pixels, rows: int, start: int) -> tuple[bytes, int, int]:
    """Deflate blocks for these rows, and the Adler-32 and length of what they hold."""
    block = pixels[max(0, start - 1) : start + rows].reshape(-1, pixels[0].size)
    lines = np.empty((len(block), 1 + block.shape[1]), np.uint8)
    lines[:, 0], lines[0, 1:] = _UP, block[0]
    np.subtract(block[1:], block[:-1], out=lines[1:, 1:])
    data = lines[bool(start) :].ravel()
    sample = data[::61]
    # ISA-L is the fastest on detail, but spends four times as many bits on empty stretches.
    if np.count_nonzero(sample) < _SPARSE[block.shape[1] // pixels.shape[1]] * len(sample):
        runs = zlib_ng.compressobj(1, wbits=_RAW, strategy=zlib_ng.Z_RLE)
        piece = runs.compress(data.data) + runs.flush(zlib_ng.Z_SYNC_FLUSH)
    else:
        # With no history, what it writes depends now and then on where it lies in memory.
        matches = isal_zlib.compressobj(1, wbits=_RAW, zdict=data[:1].data)
        piece = _STORED_UP + matches.compress(data[1:].data)
        piece += matches.flush(isal_zlib.Z_SYNC_FLUSH)
    return piece, zlib_ng.adler32(data.data), len(data)

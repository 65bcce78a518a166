"""Animated WebP, joined from stills. libwebp's own animation encoder merges repeated frames."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Iterator

from popout._types import Pixels
from popout.image.credit import Credit
from popout.image.patches import Patch

_ANIMATED, _EXIF, _ALPHA, _PROFILE = 2, 8, 16, 32
_REPLACE = 2
"""A frame's flag: do not blend it with what is there."""


def encode_frames(
    patches: Iterable[Patch],
    plays: int,
    profile: bytes | None,
    credit: Credit,
    still: Callable[[Pixels], bytes],
) -> bytes:
    """The file of an animation. ``still`` makes the WebP file of one patch."""
    frames: list[bytes] = []
    flags, canvas = _ANIMATED, b""
    for pixels, (left, top), duration in patches:
        size = _triples(pixels.shape[1] - 1, pixels.shape[0] - 1)
        canvas, flags = canvas or size, flags | _ALPHA * (pixels.shape[2:] == (4,))
        place = _triples(left // 2, top // 2) + size + _triples(int(duration)) + bytes([_REPLACE])
        frames.append(_chunk(b"ANMF", place + b"".join(_picture_chunks(still(pixels)))))
    parts = [_chunk(b"ANIM", struct.pack("<4xH", plays)), *frames]
    if profile:
        flags |= _PROFILE
        parts.insert(0, _chunk(b"ICCP", profile))
    if exif := credit.exif():
        flags |= _EXIF
        parts.append(_chunk(b"EXIF", exif.tobytes().removeprefix(b"Exif\0\0")))
    header = _chunk(b"VP8X", struct.pack("<I", flags) + canvas)
    return _chunk(b"RIFF", b"".join([b"WEBP", header, *parts]))


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return b"".join([kind, struct.pack("<I", len(body)), body, bytes(len(body) % 2)])


def _picture_chunks(file: bytes) -> Iterator[bytes]:
    start = 12
    while start < len(file):
        kind, size = struct.unpack_from("<4sI", file, start)
        end = start + 8 + size + size % 2
        if kind in (b"ALPH", b"VP8 ", b"VP8L"):
            yield file[start:end]
        start = end

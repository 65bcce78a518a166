"""Making the ICC profile of a set of primaries, which Pillow cannot do."""

from __future__ import annotations

import functools
import struct

import numpy as np

from popout._types import Array

SRGB = (0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
"""x and y of white, red, green and blue."""

_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def srgb_light(value: Array) -> Array:
    """The linear light of sRGB values in 0..1."""
    return np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)


def _columns(primaries: tuple[float, ...]) -> Array:
    x, y = np.reshape(primaries, (4, 2)).T
    return np.stack([x, y, 1 - x - y])


def are_primaries(numbers: tuple[float, ...]) -> bool:
    """Whether these are three colours with a white between them."""
    if len(numbers) != 8 or not all(0 <= number <= 1 for number in numbers) or not numbers[1]:
        return False
    white, colours = np.hsplit(_columns(numbers), [1])
    return bool(abs(np.linalg.det(colours)) > 0.01 and np.linalg.solve(colours, white).min() > 0)


@functools.lru_cache(maxsize=16)
def to_xyz(primaries: tuple[float, ...]) -> Array:
    """The matrix from linear RGB to XYZ, with white adapted to D50."""
    columns = _columns(primaries)
    white, colours = columns[:, 0] / columns[1, 0], columns[:, 1:]
    gains = (_BRADFORD @ _D50) / (_BRADFORD @ white)
    adapt = np.linalg.solve(_BRADFORD, gains[:, None] * _BRADFORD)
    return adapt @ (colours * np.linalg.solve(colours, white))


@functools.lru_cache(maxsize=16)
def profile(primaries: tuple[float, ...]) -> bytes:
    """A version 2 display profile with sRGB's curve. The same primaries give the same bytes."""

    def fixed(xyz: Array) -> bytes:
        return np.rint(xyz * 65536).astype(">i4").tobytes()

    def tag(kind: bytes, body: bytes) -> bytes:
        return kind + bytes(4) + body + bytes(-len(body) % 4)

    name = b"RGB with the source's primaries\0"
    curve = np.rint(srgb_light(np.linspace(0, 1, 256)) * 65535).astype(">u2").tobytes()
    tags = {
        b"desc": tag(b"desc", struct.pack(">I", len(name)) + name + bytes(78)),
        b"cprt": tag(b"text", b"No copyright\0"),
        b"wtpt": tag(b"XYZ ", fixed(_D50)),
    }
    for channel, xyz in zip((b"r", b"g", b"b"), to_xyz(primaries).T, strict=True):
        tags[channel + b"XYZ"] = tag(b"XYZ ", fixed(xyz))
        tags[channel + b"TRC"] = tag(b"curv", struct.pack(">I", 256) + curve)
    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for signature, body in tags.items():
        table, end = table + struct.pack(">4sII", signature, end, len(body)), end + len(body)
    header = struct.pack(
        ">I4xI12s3H6x4s28x12s", end, 0x02100000, b"mntrRGB XYZ ", 2000, 1, 1, b"acsp", fixed(_D50)
    )
    return header.ljust(128, b"\0") + table + b"".join(tags.values())

"""What Pillow does not tell of an AVIF or a PNG, from the boxes and chunks of its file."""

from __future__ import annotations

import struct
from collections.abc import Iterator

Box = tuple[bytes, memoryview]


def children(data: bytes | bytearray | memoryview) -> Iterator[Box]:
    """The type and a view of the body of each ISO base media box in ``data``."""
    rest = memoryview(data)
    while len(rest) >= 8:
        (size, kind), start = struct.unpack_from(">I4s", rest), 8
        if size == 1:
            size, start = int.from_bytes(rest[8:16]), 16
        size = size or len(rest)
        if size < start:
            return
        yield kind, rest[start:size]
        rest = rest[size:]


def find(data: bytes | bytearray | memoryview, *path: bytes) -> Iterator[memoryview]:
    """The bodies of the boxes at the end of ``path``."""
    for kind, body in children(data):
        if kind == path[0]:
            inside = body[4:] if kind == b"meta" else body  # It starts with a version and flags.
            yield from find(inside, *path[1:]) if path[1:] else [body]


def primary_properties(data: bytes) -> Iterator[Box]:
    """The properties of an AVIF's main picture. Its alpha, gain map and preview have their own."""
    primary = [int.from_bytes(body[4:]) for body in find(data, b"meta", b"pitm")]
    listed = [box for body in find(data, b"meta", b"iprp", b"ipco") for box in children(body)]
    for table in find(data, b"meta", b"iprp", b"ipma"):
        id_size, index_size, at = 4 if table[0] else 2, 2 if table[3] & 1 else 1, 8
        while at + id_size < len(table):
            item, count = int.from_bytes(table[at : at + id_size]), table[at + id_size]
            first, at = at + id_size + 1, at + id_size + 1 + count * index_size
            for start in range(first, at, index_size) if item in primary else ():
                index = int.from_bytes(table[start : start + index_size])
                index &= (1 << 8 * index_size - 1) - 1  # The top bit means "essential".
                if 0 < index <= len(listed):
                    yield listed[index - 1]


def png_header(data: bytes) -> Iterator[Box]:
    """The chunks that come before a PNG's pixels."""
    rest = memoryview(data)[8:]
    while len(rest) >= 12 and rest[4:8] != b"IDAT":
        size, kind = struct.unpack_from(">I4s", rest)
        yield kind, rest[8 : 8 + size]
        rest = rest[12 + size :]

"""How often an animated AVIF plays, which Pillow neither reads nor writes.

The track's edit list holds the length of one play and a flag to repeat it; the track's own length
is that of all plays together, or all ones for ever.
"""

from __future__ import annotations

from popout.image.boxes import find

_EDITS, _TRACK = (b"moov", b"trak", b"edts", b"elst"), (b"moov", b"trak", b"tkhd")


def plays(data: bytes) -> int:
    """The number of plays; 0 is for ever, as browsers also take a file that does not say."""
    for edits, track in zip(find(data, *_EDITS), find(data, *_TRACK), strict=False):
        if not edits[3] & 1:
            return 1
        once, total = int.from_bytes(_field(edits, 8, 8)), _field(track, 20, 28)
        return -(-int.from_bytes(total) // once) if once and set(total) != {255} else 0
    return 0


def with_plays(data: bytes, count: int) -> bytes:
    """Make a file that libavif wrote, which repeats for ever, play ``count`` times."""
    if not count:
        return data
    file, once = bytearray(data), 0
    for edits in find(file, *_EDITS):
        edits[3], once = int(count > 1), int.from_bytes(_field(edits, 8, 8))
    lengths = [_field(track, 20, 28) for track in find(file, *_TRACK)]
    for length in lengths + [_field(movie, 16, 24) for movie in find(file, b"moov", b"mvhd")]:
        length[:] = (once * count).to_bytes(len(length))
    return bytes(file)


def _field(box: memoryview, short: int, long: int) -> memoryview:
    """A length, which starts at ``short`` in a box of version 0 and at ``long`` in version 1."""
    return box[long : long + 8] if box[0] else box[short : short + 4]

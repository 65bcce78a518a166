"""Which files are clips, and whether one is whole. None of this needs PyAV."""

from __future__ import annotations

import os
import struct
from typing import IO

from popout.actions import Action, Cutout

MUXERS = {"mp4": "mp4", "m4v": "mp4", "mov": "mov", "webm": "webm", "mkv": "matroska"}
"""FFmpeg's name for each extension."""
MAX_FRAMES = 1_000_000
"""Over nine hours at 30 a second."""
HEAD = 64
"""The bytes that :func:`demuxer` needs."""

_EBML, _SEGMENT, _CLUSTER = map(bytes.fromhex, ("1a45dfa3", "18538067", "1f43b675"))
_PICTURE_BRANDS = {b"avif", b"avis", b"heic", b"heix", b"hevc", b"mif1", b"msf1", b"jp2 "}


def names_clip(suffix: str | None) -> bool:
    """Whether this extension, with or without its dot, is a clip's."""
    return (suffix or "").lower().lstrip(".") in MUXERS


def demuxer(head: bytes) -> str | None:
    """FFmpeg's name for the reader of a file that starts like this; None if it is no clip.

    Left to choose, FFmpeg would also follow playlists to other files and hosts.
    """
    if head.startswith(_EBML):
        return "matroska"
    if head[4:8] == b"ftyp":
        listed = head[8 : int.from_bytes(head[:4])]
        brands = {listed[at : at + 4] for at in range(0, len(listed), 4)}
        return None if brands & _PICTURE_BRANDS else "mov"
    return "mov" if head[4:8] in (b"moov", b"mdat", b"wide", b"free", b"skip") else None


def usual_format(action: Action, suffix: str) -> str:
    """The extension for a clip's result: one that keeps grey exact, or alpha, or else its own."""
    if isinstance(action, Cutout):
        behind = action.background
        if behind is None or (isinstance(behind, tuple) and behind[3] < 255):
            return "webm"
    elif action.gives == "graphic":
        return "mkv"
    return suffix.lstrip(".") if names_clip(suffix) else "mp4"


def is_whole(file: IO[bytes]) -> bool:
    """Whether the container's parts add up to the file. FFmpeg would skip or stop at a flaw."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return (_elements_add_up if file.read(4) == _EBML else _boxes_add_up)(file, size)


def _boxes_add_up(file: IO[bytes], size: int) -> bool:
    at = 0
    while at + 16 <= size:
        file.seek(at)
        length, kind, long = struct.unpack(">I4sQ", file.read(16))
        if (length := long if length == 1 else length) < 8:
            break
        if (at := at + length) > size:
            return kind not in (b"mdat", b"moov", b"moof")  # The rest is a camera's appendix.
    return True


def _elements_add_up(file: IO[bytes], size: int) -> bool:
    """Step through Matroska's elements, down to each block."""
    at = 0
    while at < size:
        file.seek(at)
        head = file.read(12).ljust(12, b"\0")
        id_width = 9 - head[0].bit_length()  # Leading zeros tell how wide a number is.
        if id_width > 4 or (width := 9 - head[id_width].bit_length()) > 8:
            return False
        unknown = (1 << 7 * width) - 1  # As a live recording has it.
        length = int.from_bytes(head[id_width : id_width + width]) & unknown
        at += id_width + width
        if length != unknown and at + length > size:
            return False
        if head[:id_width] not in (_SEGMENT, _CLUSTER):
            at += length
        elif head[:id_width] == _SEGMENT and length != unknown:
            size = at + length
    return at == size

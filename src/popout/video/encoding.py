"""The results of all frames as one file: a clip, an animation, or JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from popout.errors import LimitError, require
from popout.image import formats
from popout.image.write_animation import encode_animation
from popout.video.acting import Performance, picture
from popout.video.formats import names_clip


def write(done: Performance, which: int, format: str, quality: int | None, path: Path) -> None:
    """Write the result for the action's label of this index. Only an animation is held whole."""
    if done.action.gives == "data":
        with path.open("wb") as file:
            file.writelines(_json_lines(done))
    elif names_clip(format):
        require("av", "video")
        from popout.video.write_clip import write_clip

        write_clip(done.footage, done.results(which, even=True), path, format, quality)
    else:
        path.write_bytes(encode(done, which, format, quality))


def encode(done: Performance, which: int, format: str, quality: int | None) -> bytes:
    """The animation, or the JSON Lines, for the action's label of this index."""
    if done.action.gives == "data":
        return b"".join(_json_lines(done))
    footage = done.footage
    count = footage.count or 0
    for (width, height), exact in done.action.result_sizes(footage.size):
        if count > formats.MAX_FRAMES or exact * count * width * height > formats.MAX_TOTAL_PIXELS:
            raise LimitError(
                f"{footage.name}: {count:,} frames of {width}x{height} are too much for an"
                " animation; write a clip"
            )
    frames = ((picture(frame, result), frame.duration) for frame, result in done.results(which))
    return encode_animation(frames, format, plays=footage.plays, quality=quality)


def _json_lines(done: Performance) -> Iterator[bytes]:
    """A photo's line for each frame, with the frame's number and its time in seconds."""
    for number, (time, result) in enumerate(done.data()):
        fields = {"frame": number, "time": round(time, 6), **result.as_dict()}
        yield json.dumps(fields).encode() + b"\n"

"""The results of all frames as one file: an animation, or JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator

from popout.actions import Action, DrawMap, ListSubjects
from popout.image import formats
from popout.image.read import Source
from popout.image.write_animation import encode_animation
from popout.video.acting import Performance, picture


def takes_every_frame(source: Source, action: Action, format: str) -> bool:
    """Whether ``source`` is an animation whose frames all go into a result in this format."""
    if not source.animated or isinstance(action, ListSubjects) or shows_workings(action):
        return False
    return action.gives == "data" or formats.holds_frames(format)


def shows_workings(action: Action) -> bool:
    """Whether the action draws a method's stages, which are those of one frame."""
    return isinstance(action, DrawMap) and bool(action.style == "sheet" or action.stage)


def encode(performance: Performance, format: str, quality: int | None) -> list[bytes]:
    """A file for each of the action's labels."""
    if performance.action.gives == "data":
        return [b"".join(json_lines(performance))]
    labels = range(len(performance.action.labels()))
    return [animation(performance, which, format, quality) for which in labels]


def animation(performance: Performance, which: int, format: str, quality: int | None) -> bytes:
    """The animation for the action's label of this index."""
    frames = ((picture(f, result), f.duration) for f, result in performance.results(which))
    return encode_animation(frames, format, plays=performance.footage.plays, quality=quality)


def json_lines(performance: Performance) -> Iterator[bytes]:
    """A photo's line for each frame, with the frame's number and its time in seconds."""
    for number, (time, result) in enumerate(performance.data()):
        fields = {"frame": number, "time": round(time, 6), **result.as_dict()}
        yield json.dumps(fields).encode() + b"\n"

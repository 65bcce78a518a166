"""Telling what a file is, and whether an action takes all of its frames or only one."""

from __future__ import annotations

from pathlib import Path

from popout.actions import Action, DrawMap, ListSubjects
from popout.errors import ImageError, cause, require
from popout.image.formats import holds_frames
from popout.image.read import Source
from popout.video import formats
from popout.video.footage import AnimationFootage, Footage, first_frame


def open_file(path: Path, name: str, max_pixels: int) -> Source | Footage:
    """A clip, or a picture that may be animated, by its content."""
    try:
        with path.open("rb") as file:
            head = file.read(formats.HEAD)
    except OSError as error:
        raise ImageError(f"{name}: {cause(error)}") from error
    if not formats.demuxer(head):
        return Source(path, name=name, max_pixels=max_pixels)
    require("av", "video")
    from popout.video.clip import Clip

    return Clip(path, name, max_pixels)


def takes_every_frame(opened: Source | Footage, action: Action, format: str) -> bool:
    """Whether all frames go into the action's result in this format."""
    if isinstance(opened, Source) and (not opened.animated or isinstance(action, ListSubjects)):
        return False
    if formats.names_clip(format) or action.gives == "data":
        return True
    workings = isinstance(action, DrawMap) and (action.style == "sheet" or action.stage)
    return holds_frames(format) and not workings


def every_frame(opened: Source | Footage) -> Footage:
    """An animation or a clip as footage."""
    return AnimationFootage(opened) if isinstance(opened, Source) else opened


def one_frame(opened: Source | Footage) -> Source:
    """A still picture as it is, or the first frame of anything else."""
    if isinstance(opened, Source):
        return first_frame(opened) if opened.animated else opened
    first = next(iter(opened)).whole()
    first.frames = opened.count or 1
    return first

"""Writing an animated GIF, WebP, PNG or AVIF with every frame, its duration and the loop count."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterable, Iterator

from popout.errors import OptionError
from popout.image import avif, formats, gif, png, profiles, webp
from popout.image.patches import Patch, changes, in_ticks
from popout.image.read import open_image
from popout.image.write import Picture, save_with_pillow

_MOST_PLAYS = 65535
_LONGEST = {"GIF": 655_350, "WEBP": 2**24 - 1, "PNG": 65_534_000, "AVIF": 65_534_000}
"""Milliseconds for one frame."""
_UNSTATED, _SHORTEST = 100, 10
"""Browsers show a frame of 10 ms or less for 100 ms."""


def encode_animation(
    frames: Iterable[tuple[Picture, float]],
    format: str,
    *,
    plays: int = 0,
    quality: int | None = None,
) -> bytes:
    """Return the bytes of a file. Frames are taken one at a time, and kept only compressed.

    Parameters
    ----------
    frames
        Pictures of one shape, each with its duration in milliseconds. The first one's profile
        and credit stand for all.
    format
        An extension for which ``formats.holds_frames`` is true.
    plays
        How often the animation is shown in all; 0 is for ever. At most 65,535 are stored.
    quality
        As for :meth:`Picture.encode`.
    """
    kind, quality = formats.writable(format), formats.checked_quality(quality)
    if not formats.holds_frames(format):
        raise OptionError(f"format: {kind} holds no animation; use GIF, WebP, PNG or AVIF")
    if plays < 0:
        raise OptionError(f"plays: expected 0 or more, got {plays}")
    rest, plays = iter(frames), min(plays, _MOST_PLAYS)
    if (start := next(rest, None)) is None:
        raise OptionError("frames: an animation needs at least one")
    shape, profile, credit = start[0].pixels.shape, start[0].profile, start[0].credit
    formats.check_size(format, (shape[1], shape[0]))
    whole = _checked(itertools.chain([start], rest), shape, kind)
    if kind == "PNG":
        return png.encode_frames(changes(whole), plays, profile, credit)
    if kind == "WEBP":
        patches = changes(in_ticks(whole, 1))
        return webp.encode_frames(
            patches, plays, profile, credit, lambda part: Picture(part).encode(format, quality)
        )
    if kind == "GIF":
        slowed = (f._replace(duration=20) if _SHORTEST < f.duration < 20 else f for f in whole)
        shown = (
            frame._replace(pixels=profiles.to_srgb(frame.pixels, profile))
            for frame in in_ticks(slowed, 10)
        )
        return gif.encode_frames(shown if shape[2:] == (4,) else changes(shown), plays, credit)
    # Pillow takes an AVIF's frames from a list, or one at a time from another animation.
    durations: list[int] = []

    def noted(frame: Patch) -> Patch:
        durations.append(int(frame.duration) or _UNSTATED)  # An AVIF's frame cannot last 0 ms.
        return frame

    between = png.encode_frames(map(noted, in_ticks(whole, 1)), 0, None, credit)
    image = open_image(io.BytesIO(between))
    data = save_with_pillow(
        image, kind, quality, profile, credit, save_all=True, duration=durations
    )
    return avif.with_plays(data, plays)


def _checked(
    frames: Iterable[tuple[Picture, float]], shape: tuple[int, ...], kind: str
) -> Iterator[Patch]:
    for number, (picture, duration) in enumerate(frames, 1):
        if picture.pixels.shape != shape:
            raise OptionError(
                f"frames: frame {number} has shape {picture.pixels.shape}, but the first {shape}"
            )
        if not 0 <= duration <= _LONGEST[kind]:
            raise OptionError(
                f"format: a frame of {kind} lasts 0 to {_LONGEST[kind]:,} ms, not {duration:g}"
            )
        yield Patch(picture.pixels, duration=duration)

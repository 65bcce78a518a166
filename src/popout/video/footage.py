"""What animations and clips have in common: upright frames of one size, read as often as needed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from popout._types import Box, Pixels, Size
from popout.image import formats
from popout.image.animation import Animation
from popout.image.read import Source
from popout.image.resample import resize, resize_finely
from popout.image.write import Picture

_UNSTATED, _SHORTEST = 100, 10
"""Browsers show a frame of 10 ms or less for 100 ms."""


class Frame(Protocol):
    """One picture of some footage. Its pixels are converted only as far as they are asked for."""

    @property
    def time(self) -> float:
        """Seconds from the first frame."""

    @property
    def duration(self) -> float:
        """Milliseconds, as the file states them."""

    def whole(self) -> Source:
        """The frame at full size."""

    def reduced(self, size: Size) -> Source:
        """The frame at a smaller size, quickly."""

    def cropped(self, box: Box, size: Size) -> Picture:
        """``box`` of the frame, resized to ``size``."""


class Footage(Protocol):
    """An animation or a clip. Each pass over it decodes it again."""

    name: str
    size: Size
    count: int | None
    """How many frames there are, as far as the file's header tells."""
    plays: int
    """How often it is shown as an animation; 0 is for ever."""
    step: int
    """The sides of a crop are multiples of this, for the sake of encoders."""

    def __iter__(self) -> Iterator[Frame]: ...

    def rough(self) -> Iterator[Frame]:
        """The frames, perhaps sooner and with flaws that do not show in a working copy."""


class AnimationFrame(NamedTuple):
    """A :class:`Frame` of an animation."""

    time: float
    source: Source
    duration: float

    def whole(self) -> Source:
        return self.source

    def reduced(self, size: Size) -> Source:
        return like(self.source, resize(self.source.pixels(), size))

    def cropped(self, box: Box, size: Size) -> Picture:
        pixels = resize_finely(self.source.pixels()[box.window], size)
        return Picture(pixels, self.source.profile, self.source.credit)


class AnimationFootage:
    """An animated GIF, WebP, PNG or AVIF as :class:`Footage`."""

    step = 1

    def __init__(self, source: Source, max_total_pixels: int = formats.MAX_TOTAL_PIXELS) -> None:
        largest = source.size[0] * source.size[1]  # It has passed the caller's limit already.
        self._animation = Animation(source, max_pixels=largest, max_total_pixels=max_total_pixels)
        self.name, self.size, self.plays = source.name, source.size, self._animation.plays
        self.count: int | None = len(self._animation)

    def __iter__(self) -> Iterator[AnimationFrame]:
        time = 0.0
        for source, duration in self._animation:
            yield AnimationFrame(time, source, duration)
            time += shown_for(duration)

    rough = __iter__


def shown_for(duration: float) -> float:
    """The seconds that an animation's frame shows for, if its file states these milliseconds."""
    return (duration if duration > _SHORTEST else _UNSTATED) / 1000


def first_frame(source: Source) -> Source:
    """An animation's first frame. A PNG's own still may be another picture."""
    pixels = source.size[0] * source.size[1]
    frames = source.frames
    unlimited = Animation(
        source, max_pixels=pixels, max_frames=frames, max_total_pixels=frames * pixels
    )
    first = next(iter(unlimited)).source
    first.frames = len(unlimited)
    return first


class Thumbnail(Source):
    """Stands for a frame of ``size`` of which only a ``small`` copy is kept."""

    def __init__(self, small: Source, size: Size) -> None:
        vars(self).update(vars(small))
        self._small, self.size = small, size

    def pixels(self, scale: float = 1.0) -> Pixels:
        small = self._small.pixels()
        return small if small.shape[1] >= scale * self.size[0] else resize(small, self.size)


def like(source: Source, pixels: Pixels) -> Source:
    """Other ``pixels``, with the name, profile and credit of ``source``."""
    made = Source(pixels, name=source.name, max_pixels=pixels.size)
    made.profile, made.credit = source.profile, source.credit
    return made

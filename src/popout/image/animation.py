"""Reading an animated GIF, WebP, PNG or AVIF, one composited frame at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import NamedTuple

from popout.errors import ImageError, LimitError
from popout.image import avif, formats
from popout.image.read import Readable, Source, open_image, read


class Frame(NamedTuple):
    """The whole canvas, and the milliseconds that it shows for, as the file states them."""

    source: Source
    duration: float


class Animation:
    """The frames of a file. Each pass over them decodes them again, and holds only one.

    Parameters
    ----------
    image
        A path, bytes, a binary file or a :class:`Source`, for which ``Source.animated`` is true.
    name, max_pixels
        As for :class:`Source`.
    max_frames, max_total_pixels
        More frames, or more pixels in all frames together, are refused here, from the headers.

    Attributes
    ----------
    source
        The file as a still picture. Its size, profile and credit are those of every frame.
    plays
        How often the animation is shown in all; 0 is for ever.
    """

    def __init__(
        self,
        image: Readable,
        *,
        name: str = "",
        max_pixels: int = formats.MAX_PIXELS,
        max_frames: int = formats.MAX_FRAMES,
        max_total_pixels: int = formats.MAX_TOTAL_PIXELS,
    ) -> None:
        self.source = source = read(image, name=name, max_pixels=max_pixels)
        self._max_pixels = max_pixels
        if not source.animated:
            raise ImageError(f"{source.name}: not an animation")
        with source.reading():
            header = open_image(io.BytesIO(source.animation_file))
            # An animated PNG may start with a still for viewers that cannot play it.
            self._indices = range(bool(header.info.get("default_image")), source.frames)
            loop = header.info.get("loop")
            if header.format == "AVIF":
                self.plays = avif.plays(source.animation_file)
            elif header.format == "GIF":  # It counts the repeats after the first play.
                self.plays = 1 if loop is None else loop and loop + 1
            else:
                self.plays = loop or 0
        if len(self) > max_frames:
            raise LimitError(
                f"{source.name}: {len(self):,} frames are over the limit of {max_frames:,}"
            )
        width, height = source.size
        if len(self) * width * height > max_total_pixels:
            raise LimitError(
                f"{source.name}: {len(self):,} frames of {width}x{height} are over the limit of "
                f"{max_total_pixels:,} pixels in all"
            )

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[Frame]:
        data, name = self.source.animation_file, self.source.name
        image = open_image(io.BytesIO(data))
        canvas = image.size
        for index in self._indices:
            with self.source.reading():
                image.seek(index)
                # Pillow enlarges a GIF for a frame that sticks out; browsers cut the frame.
                if image.size != canvas and image.width * image.height > 4 * canvas[0] * canvas[1]:
                    raise ValueError(f"frame {index + 1} lies far outside the picture")
                shown = image if image.size == canvas else image.crop((0, 0, *canvas))
                source = Source(shown, name=name, max_pixels=self._max_pixels, frame_of=data)
            source.credit, source.suffix = self.source.credit, self.source.suffix
            yield Frame(source, float(image.info.get("duration", 0)))

"""Reading an MP4, MOV, WebM or MKV file."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from popout.errors import ImageError, LimitError, cause
from popout.video import formats
from popout.video.decoded import ClipFrame, Converter, Turn

_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
"""FFmpeg's own decoders for these leave alpha out."""
_LARGE = 900_000
"""From this many pixels, the edges of a codec's blocks are lost in a working copy."""
_SLACK = 1.1
"""Decoders count the padding of their rows against a limit on pixels."""


class Clip:
    """A local file as :class:`Footage`. What its headers put over a limit is refused here.

    Attributes
    ----------
    rate, tick, start
        The usual frames a second; and in seconds, the unit of its clock and its first frame's time.
    origin
        When its picture or sound begins, if that is after 0, as in a piece of a broadcast.
    """

    plays, step = 0, 2

    def __init__(self, path: Path, name: str, max_pixels: int) -> None:
        self._path, self.name, self._max_pixels = path.absolute(), name, max_pixels
        with self.reading(), path.open("rb") as file:
            self._demuxer = formats.demuxer(file.read(formats.HEAD))
            if not formats.is_whole(file):
                raise ImageError(f"{name}: the clip is truncated or damaged")
        with self.reading(), self.open() as container:
            stream = self._stream(container)
            self.rate = _fraction(stream.guessed_rate or stream.average_rate or 25)
            self.tick, shape = _fraction(stream.time_base), float(stream.sample_aspect_ratio or 1)
            seconds = (container.duration or 0) / av.time_base
            self.origin = max(0, container.start_time or 0) / av.time_base
            self.count = stream.frames or round(seconds * float(stream.average_rate or 0)) or None
            self._check_count(self.count or 0)
            self._check_size(stream.codec_context.width, stream.codec_context.height, shape)
            first = next(self._decode(container), None)
            if first is None:
                raise ImageError(f"{name}: the clip has no frames")
            self._turn, self.start = Turn.of(first), float((first.pts or 0) * self.tick)
            self.size = self._turn.size(self._check_size(first.width, first.height, shape))

    def open(self) -> InputContainer:
        """The file, for a pass of its own."""
        return av.open(str(self._path), "r", format=self._demuxer)

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Turn what FFmpeg raises into an ``ImageError`` that names this clip."""
        try:
            yield
        except av.FFmpegError as error:
            raise ImageError(f"{self.name}: the clip is damaged: {cause(error)}") from error
        except OSError as error:
            raise ImageError(f"{self.name}: {cause(error)}") from error

    def __iter__(self) -> Iterator[ClipFrame]:
        return self._frames()

    def rough(self) -> Iterator[ClipFrame]:
        large = self.size[0] * self.size[1] > _LARGE
        return self._frames(skip_loop_filter="all" if large else "default")

    def _frames(self, **options: str) -> Iterator[ClipFrame]:
        converter, held = Converter(self.name, self.size, self._turn), None
        with self.reading(), self.open() as container:
            for count, frame in enumerate(self._decode(container, **options), 1):
                self._check_count(count)
                time = 0 if frame.pts is None else float(frame.pts * self.tick) - self.start
                if held:
                    time = max(time, held.time + 0.001)
                    held.duration = 1000 * (time - held.time)
                    yield held
                seconds = frame.duration * self.tick or 1 / self.rate
                held = ClipFrame(frame, converter, time, float(1000 * seconds))
        if held:
            yield held

    def _stream(self, container: InputContainer) -> av.VideoStream:
        for stream in container.streams.video:
            if not stream.disposition & Disposition.attached_pic and stream.codec_context:
                return stream
        raise ImageError(f"{self.name}: the file has no video that can be decoded")

    def _decode(self, container: InputContainer, **options: str) -> Iterator[av.VideoFrame]:
        stream = self._stream(container)
        decoder: Any = stream.codec_context
        tags = {key.lower(): value for key, value in stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and decoder.name in _WITH_ALPHA:
            decoder = av.VideoCodecContext.create(_WITH_ALPHA[decoder.name], "r")
            for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(decoder, tag, getattr(stream.codec_context, tag))
        most = min(int(_SLACK * self._max_pixels) + 100_000, 2**31 - 1)
        decoder.thread_type = "AUTO"
        decoder.options = {"err_detect": "crccheck+explode", "max_pixels": str(most), **options}
        for frame in itertools.chain.from_iterable(map(decoder.decode, container.demux(stream))):
            if frame.is_corrupt or frame.decode_error_flags:
                raise ImageError(f"{self.name}: the clip is damaged: a frame cannot be decoded")
            yield frame

    def _check_size(self, width: int, height: int, shape: float) -> tuple[int, int]:
        """The size with square pixels, by stretching, if it is within the limit."""
        if shape > 1:
            width = 2 * round(width * shape / 2)
        elif shape < 1:
            height = 2 * round(height / shape / 2)
        if width * height > self._max_pixels:
            raise LimitError(
                f"{self.name}: {width}x{height} is over the limit of {self._max_pixels:,} pixels"
            )
        return width, height

    def _check_count(self, count: int) -> None:
        if count > formats.MAX_FRAMES:
            raise LimitError(
                f"{self.name}: {count:,} frames are over the limit of {formats.MAX_FRAMES:,}"
            )


def _fraction(ratio: av.AVRational | int) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator)

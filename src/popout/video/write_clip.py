"""Writing results as an MP4, MOV, WebM or MKV file, with the source's timing and sound."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, VideoReformatter
from PIL import Image

from popout._types import Size
from popout.errors import StorageError, cause
from popout.video import formats
from popout.video.acting import Cut, Result, picture
from popout.video.clip import Clip
from popout.video.decoded import BT709, ClipFrame
from popout.video.footage import Footage, Frame, shown_for
from popout.video.sound import Soundtracks

_CREDIT = ("artist", "author", "copyright", "title")
_QUALITY = 85
_FACTORS = {"libx264": (45, 20, 10), "libvpx-vp9": (60, 30, 10)}
"""The constant rate factor at a quality of 1, of 85 and of 100."""


class Encoding(NamedTuple):
    """An encoder, the format of its pixels, and its options."""

    codec: str
    pixels: str
    options: dict[str, str]


def encoding(muxer: str, given: str, size: Size, quality: int | None = None) -> Encoding:
    """How to store frames whose pixels are ``given`` in this format of FFmpeg's."""
    if muxer == "matroska" and given in ("gray", "rgba"):
        return Encoding("ffv1", "gray" if given == "gray" else "bgra", {"level": "3", "g": "1"})
    if muxer == "mov" and given == "rgba":
        # A fixed quantiser of 4, in FFmpeg's 118ths, is much faster than a search for each slice's.
        return Encoding(
            "prores_ks",
            "yuva444p10le",
            {"profile": "4444", "flags": "+qscale", "global_quality": "472"},
        )
    codec = "libvpx-vp9" if muxer == "webm" else "libx264"
    factor = {"crf": f"{np.interp(quality or _QUALITY, (1, _QUALITY, 100), _FACTORS[codec]):.0f}"}
    if muxer == "webm":
        pixels = "yuva420p" if given == "rgba" else "yuv420p"
        return Encoding(codec, pixels, factor | {"b": "0", "cpu-used": "4", "row-mt": "1"})
    # With colour at half resolution, H.264 cannot have an odd side.
    return Encoding(codec, "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p", factor)


def write_clip(
    footage: Footage,
    results: Iterable[tuple[Frame, Result]],
    path: Path,
    format: str,
    quality: int | None,
) -> None:
    """Write ``path`` in the format with this extension. After an error it holds nothing of use."""
    muxer = formats.MUXERS[format.lower()]
    frames = ((frame, *_unencoded(frame, result, muxer)) for frame, result in results)
    first = next(frames)
    options = {"movflags": "+faststart"} if muxer in ("mp4", "mov") else {}
    with _encoding(footage, format), contextlib.ExitStack() as stack:
        output = stack.enter_context(av.open(str(path.absolute()), "w", muxer, options))
        track = _Track(output, footage, first[1], first[2], muxer, quality)
        sound = None
        if isinstance(footage, Clip):
            source = stack.enter_context(footage.open())
            sound = Soundtracks(source, output, muxer, footage.origin)
            output.metadata.update(
                {k: v for k, v in source.metadata.items() if k.lower() in _CREDIT}
            )

        def add_sound(until: float) -> None:
            if sound and isinstance(footage, Clip):
                with footage.reading():
                    packets = list(sound.until(until))
                output.mux(packets)

        for frame, pixels, _ in itertools.chain([first], frames):
            output.mux(track.encode(frame, pixels))
            add_sound(track.start + frame.time)
        output.mux(track.finish())
        add_sound(math.inf)


class _Track:
    """The video stream, set up for frames like ``first``."""

    def __init__(
        self,
        output: OutputContainer,
        footage: Footage,
        first: av.VideoFrame,
        size: Size,
        muxer: str,
        quality: int | None,
    ) -> None:
        clip = footage if isinstance(footage, Clip) else None
        rate, self._tick = (clip.rate, clip.tick) if clip else (Fraction(25), Fraction(1, 1000))
        self.start, self._exact = clip.start - clip.origin if clip else 0.0, clip is not None
        codec, pixels, options = encoding(muxer, first.format.name, size, quality)
        stream = output.add_stream(codec, rate, options)
        assert isinstance(stream, av.VideoStream)
        self._stream = stream
        self._stream.time_base = self._tick
        self._coder = coder = self._stream.codec_context
        (coder.width, coder.height), coder.pix_fmt = size, pixels
        coder.time_base, coder.thread_type = self._tick, "AUTO"
        # Values that are still as they were stored keep their meaning; the rest are sRGB.
        stored, self._lossless = first.format.name.startswith("yuv"), codec == "ffv1"
        coder.color_range = ColorRange.JPEG if self._lossless else ColorRange.MPEG
        if not self._lossless:
            for tag in ("colorspace", "color_primaries", "color_trc"):
                setattr(coder, tag, getattr(first, tag) if stored else BT709)
        self._scaler, self._last = VideoReformatter(), -math.inf
        self._durations: dict[int | None, int] = {}

    def encode(self, frame: Frame, pixels: av.VideoFrame) -> list[av.Packet]:
        """The packets that are ready, once ``pixels`` stand in the place of ``frame``."""
        coder = self._coder
        if pixels.format.name == "gray":
            pixels.color_range = ColorRange.JPEG
        elif not pixels.format.is_rgb and not pixels.color_range:
            pixels.color_range = ColorRange.MPEG
        rgb = pixels.format.is_rgb and not self._lossless
        pixels = self._scaler.reformat(
            pixels,
            coder.width,
            coder.height,
            coder.pix_fmt,
            dst_colorspace="itu709" if rgb else None,
            dst_color_range=coder.color_range,
            interpolation="BICUBIC",
            threads=1,
        )
        stamp = int(max(round((self.start + frame.time) / self._tick), self._last + 1))
        seconds = frame.duration / 1000 if self._exact else shown_for(frame.duration)
        pixels.pts, pixels.time_base, self._last = stamp, self._tick, stamp
        self._durations[stamp] = max(1, round(seconds / self._tick))
        return self._timed(self._stream.encode(pixels))

    def finish(self) -> list[av.Packet]:
        """The packets that are left."""
        return self._timed(self._stream.encode())

    def _timed(self, packets: list[av.Packet]) -> list[av.Packet]:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)
        return packets


def _unencoded(frame: Frame, result: Result, muxer: str) -> tuple[av.VideoFrame, Size]:
    """A result as FFmpeg takes it, and the size to store it at."""
    if (
        isinstance(result, Cut)
        and not result.on_canvas
        and isinstance(frame, ClipFrame)
        and (planes := frame.cropped_planes(result.box))
    ):
        return planes, result.size
    pixels = picture(frame, result).srgb()
    if pixels.shape[2:] == (4,) and muxer == "mp4":  # It has no alpha, so flatten on white.
        front = Image.fromarray(pixels)
        flat = Image.new("RGB", front.size, "white")
        flat.paste(front, mask=front)
        pixels = np.asarray(flat)
    format = "gray" if pixels.ndim == 2 else "rgb24" if pixels.shape[2] == 3 else "rgba"
    return av.VideoFrame.from_ndarray(pixels, format), (pixels.shape[1], pixels.shape[0])


@contextlib.contextmanager
def _encoding(footage: Footage, format: str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # Such as a full disk, which the caller names.
            raise
        raise StorageError(
            f"{footage.name}: cannot be encoded as {format}: {cause(error)}"
        ) from error

"""A clip's frame as a player shows it: upright, with square pixels and the right colours."""

from __future__ import annotations

import collections
import dataclasses
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from popout._types import Array, Box, Pixels, Size
from popout.image import cicp
from popout.image.read import Source
from popout.image.resample import resize_finely
from popout.image.write import Picture

BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
"""H.273's codes for the matrix from RGB to YUV."""


class Turn(NamedTuple):
    """From stored to upright: swap the axes, then mirror them."""

    swap: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Turn:
        """By the frame's display matrix, to the nearest quarter turn."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, size: Size) -> Size:
        """A stored size upright, or an upright one as stored."""
        return (size[1], size[0]) if self.swap else size

    def upright(self, array: Array) -> Array:
        """A view of a stored picture or plane."""
        array = array.swapaxes(0, int(self.swap))
        return array[:: -1 if self.mirror_y else 1, :: -1 if self.mirror_x else 1]


class Converter:
    """What the frames of one pass over a clip share. ``size`` is as shown."""

    def __init__(self, name: str, size: Size, turn: Turn) -> None:
        self.name, self.size, self.turn = name, size, turn
        # Setting one up costs more than a small conversion, so each size and format has its own.
        self._scalers: dict[object, VideoReformatter] = collections.defaultdict(VideoReformatter)

    def convert(self, frame: av.VideoFrame, size: Size, format: str, how: str) -> av.VideoFrame:
        """``frame`` as stored, but in this format and at this upright size."""
        scaler, (width, height) = self._scalers[size, format], self.turn.size(size)
        return scaler.reformat(frame, width, height, format, interpolation=how, threads=1)


@dataclasses.dataclass(eq=False)
class ClipFrame:
    """A :class:`Frame` of a clip."""

    stored: av.VideoFrame
    converter: Converter
    time: float
    duration: float

    def __post_init__(self) -> None:
        frame = self.stored
        if frame.colorspace == _UNSPECIFIED and not frame.format.is_rgb:  # As players guess.
            frame.colorspace = BT709 if frame.width * frame.height > 1024 * 576 else _BT601
        self._colours = cicp.Colours.from_codes(frame.color_primaries, frame.color_trc)
        self._has_alpha = any(component.is_alpha for component in frame.format.components)

    def whole(self) -> Source:
        return self._source(self._values(self.converter.size, "BICUBIC"))

    def reduced(self, size: Size) -> Source:
        return self._source(self._values(size, "AREA"))

    def cropped(self, box: Box, size: Size) -> Picture:
        part = self._source(self._values(self.converter.size, "BICUBIC")[box.window])
        return Picture(resize_finely(part.pixels(), size), part.profile)

    def cropped_planes(self, box: Box) -> av.VideoFrame | None:
        """``box`` with its colours as stored, which is quick; None if they cannot stay so."""
        frame = self.stored
        if self._has_alpha or self._colours.is_hdr or frame.format.is_rgb:
            return None
        format = "yuvj420p" if frame.format.name == "yuvj420p" else "yuv420p"
        frame = self.converter.convert(frame, self.converter.size, format, "BICUBIC")
        made = av.VideoFrame(*box.size, format)
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(made, tag, getattr(frame, tag))
        luma, *chromas = (self.converter.turn.upright(_view(plane)) for plane in frame.planes)
        _view(made.planes[0])[:] = luma[box.window]
        # Colour has half the resolution. Keeping to even places instead would make a pan judder.
        for chroma, plane in zip(chromas, made.planes[1:], strict=True):
            near = chroma[box.top // 2 : box.bottom // 2 + 2, box.left // 2 : box.right // 2 + 2]
            centre = (box.left % 2 + plane.width - 1) / 2, (box.top % 2 + plane.height - 1) / 2
            _view(plane)[:] = cv2.getRectSubPix(near, (plane.width, plane.height), centre)
        return made

    def _values(self, size: Size, how: str) -> Array:
        formats = ("rgb48le", "rgba64le") if self._colours.is_hdr else ("rgb24", "rgba")
        frame = self.converter.convert(self.stored, size, formats[self._has_alpha], how)
        return self.converter.turn.upright(np.asarray(frame.to_ndarray()))

    def _source(self, values: Array) -> Source:
        pixels: Pixels = values
        if self._colours.changes_values:
            pixels = self._colours.render(values, cicp.USUAL_PEAK)
        source = Source(pixels, name=self.converter.name, max_pixels=pixels.size)
        source.profile = self._colours.profile
        return source


def _view(plane: Any) -> Array:
    rows = np.frombuffer(plane, np.uint8)[: plane.height * plane.line_size]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]
